"""Chooses the file or sample, and its columns."""

from functools import partial

from PySide6.QtWidgets import QWidget

from scoreviz.check.samples import samples
from scoreviz.gui.check.store import CheckStore
from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.widgets.basic import ProgressBar, button, column, combo, holder, row
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.gui.widgets.panel import ControlPanel
from scoreviz.gui.widgets.words import Complaint, Words, heading
from scoreviz.gui.worker import Worker
from scoreviz.plots.design import Space

_KINDS = "Tables (*.csv *.tsv *.txt *.dat *.parquet *.xlsx);;All files (*)"
_ROLES = {
    "sheet": ("Shee&t", "Choose…"),
    "score": ("&Score", "Choose…"),
    "minus": ("&Minus, for a pair of logits", "nothing"),
    "label": ("L&abel", "Choose…"),
    "positive": ("&Positive class", "Choose…"),
}


class SourcePanel(ControlPanel):
    def __init__(self, store: CheckStore, writer: Worker) -> None:
        super().__init__()
        self._store, self._workers = store, (store.worker, writer)
        self._samples = combo("sample", "Sample model")
        self._samples.setPlaceholderText("Or try a sample…")
        for name, each in samples().items():
            self._samples.addItem(each.title, name)
        self._samples.activated.connect(self._open_sample)
        self._name, self._refusal = Words(hue="muted"), Complaint()
        self._boxes = {role: combo(f"{role}_column", title) for role, (title, _) in _ROLES.items()}
        form = column(spacing=Space.LARGE)
        self._rows: dict[str, QWidget] = {}
        for role, box in self._boxes.items():
            box.activated.connect(partial(self._choose, role))
            self._rows[role] = holder(column(heading(_ROLES[role][0], box), box))
            form.addWidget(self._rows[role])
        self._form = holder(form)
        self._progress = ProgressBar("Progress of the check")
        self._busy = holder(row(self._progress, button("Cancel", self._cancel, "cancel_check")))
        self._notes = Words(hue="orange")
        opener = IconButton("folder-open", "Open a score file…", self.ask_for_file, "open_scores")
        file = column(
            opener, self._samples, self._busy, self._refusal, self._name, spacing=Space.MEDIUM
        )
        self.fill([file, self._form, self._notes])
        self.setFocusProxy(opener)
        for worker in self._workers:
            worker.progressed.connect(self._progress.show_fraction)
            worker.busy_changed.connect(self._show_work)
        for failure in (store.refused, writer.failed):
            failure.connect(self._refusal.say)
        store.changed.connect(self._refresh)
        store.edited.connect(self._refresh_if_idle)
        self._show_work()
        self._refresh()

    def _cancel(self) -> None:
        if self._store.worker.busy:
            self._store.cancel()
        else:
            self._workers[1].cancel()

    def _show_work(self) -> None:
        if busy := any(worker.busy for worker in self._workers):
            self._refusal.say("")
        self._progress.await_news()
        self._busy.setVisible(busy)

    def _refresh_if_idle(self) -> None:
        if self._store.scene == self._store.solved:  # as after Cancel
            self._refresh()

    def ask_for_file(self) -> None:
        ask_for_file(self, "Open a score file", _KINDS, self._store.open)

    def _open_sample(self) -> None:
        self._store.open(samples()[self._samples.currentData()].path)

    def _choose(self, role: str, _index: int) -> None:
        self._store.choose(role, self._boxes[role].currentData())

    def _refresh(self) -> None:
        state = self._store.result
        self._form.setVisible(state.table is not None)
        if (table := state.table) is None:
            for words in (self._name, self._notes):
                words.say("")
            self._samples.setCurrentIndex(-1)
            return
        path, facts, notes = table.path, [], []
        sample = next((name for name, each in samples().items() if each.path == path), None)
        self._samples.setCurrentIndex(self._samples.findData(sample) if sample else -1)
        facts.append(samples()[sample].about if sample else self._elided(path.name))
        if state.checked:
            from scoreviz.report.check import sentences  # loaded by now, with SciPy

            facts.append(sentences.counts_sentence(state.checked.verdict))
            notes = sentences.notes(state.checked.verdict)
        self._name.say("\n".join(facts))
        self._notes.say("\n\n".join(f"⚠ {note}" for note in notes))
        choices = {"sheet": table.sheets, "positive": state.classes}
        for role, box in self._boxes.items():
            box.clear()
            box.addItem(_ROLES[role][1], None)
            for name in choices.get(role, table.names):
                box.addItem(name, name)
            chosen = table.sheet if role == "sheet" else getattr(state.source, role)
            box.setCurrentIndex(max(box.findData(chosen), 0))
            # Columns mean nothing until the sheet is known.
            shown = table.sheets if role == "sheet" else table.sheet or not table.sheets
            self._rows[role].setVisible(bool(shown))

    def _elided(self, name: str) -> str:
        return name if len(name) <= 30 else f"{name[:18]}…{name[-11:]}"
