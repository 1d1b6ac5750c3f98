"""Chooses the file or sample, and its columns."""

import tomllib
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtWidgets import QWidget

from scoreviz.gui.check.session import Session
from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.widgets.basic import (
    ProgressBar,
    button,
    column,
    combo,
    digits_wide,
    heading,
    holder,
    row,
    scrolling,
)
from scoreviz.gui.widgets.words import Complaint, Words

_KINDS = "Tables (*.csv *.tsv *.txt *.dat *.parquet *.xlsx);;All files (*)"
_ROLES = {
    "sheet": ("Shee&t", "Choose…"),
    "score": ("&Score", "Choose…"),
    "minus": ("&Minus, for a pair of logits", "nothing"),
    "label": ("L&abel", "Choose…"),
    "positive": ("&Positive class", "Choose…"),
}


class SourcePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._folder = Path(str(files("scoreviz_resources") / "samples"))
        self._samples = combo("sample", "Sample model")
        self._samples.setPlaceholderText("Or try a sample…")
        self._about = tomllib.loads((self._folder / "samples.toml").read_text(encoding="utf-8"))
        for name, sample in self._about.items():
            self._samples.addItem(sample["title"], name)
        self._samples.activated.connect(self._open_sample)
        self._name, self._refusal = Words(hue="muted"), Complaint()
        self._boxes = {role: combo(f"{role}_column", title) for role, (title, _) in _ROLES.items()}
        form = column()
        self._rows: dict[str, QWidget] = {}
        for role, box in self._boxes.items():
            box.activated.connect(partial(self._choose, role))
            self._rows[role] = holder(column(heading(_ROLES[role][0], box), box))
            form.addWidget(self._rows[role])
        self._form = holder(form)
        self._progress = ProgressBar("Progress of the check")
        self._busy = holder(row(self._progress, button("Cancel", session.cancel, "cancel_check")))
        self._notes = Words(hue="orange")
        opener = button("Open a score file…", self.ask_for_file, "open_scores")
        parts = (
            heading("Held-out scores and labels"),
            opener,
            self._samples,
            self._busy,
            self._refusal,
        )
        self.setLayout(
            column(
                scrolling(
                    column(*parts, self._name, self._form, self._notes, None, margin=10, spacing=7)
                )
            )
        )
        self.setFixedWidth(digits_wide(self, 34))
        self.setFocusProxy(opener)
        session.worker.progressed.connect(self._progress.show_fraction)
        session.changed.connect(self._refresh)
        self._refresh()

    def ask_for_file(self) -> None:
        ask_for_file(self, "Open a score file", _KINDS, self._session.open)

    def _open_sample(self) -> None:
        self._session.open(self._folder / f"{self._samples.currentData()}.csv")

    def _choose(self, role: str, _index: int) -> None:
        self._session.choose(role, self._boxes[role].currentData())

    def _refresh(self) -> None:
        state, busy = self._session.state, self._session.worker.busy
        self._progress.await_news()
        self._busy.setVisible(busy)
        self._refusal.say(self._session.refusal)
        self._form.setVisible(state is not None)
        if state is None or busy:
            return
        path, facts, notes = state.table.path, [], []
        sample = path.stem if path.parent == self._folder else None
        self._samples.setCurrentIndex(self._samples.findData(sample) if sample else -1)
        facts.append(self._about[sample]["about"] if sample else self._elided(path.name))
        if state.checked:
            from scoreviz.report.check import sentences  # loaded by now, with SciPy

            facts.append(sentences.counts_sentence(state.checked.verdict))
            notes = sentences.notes(state.checked.verdict)
        self._name.say("\n".join(facts))
        self._notes.say("\n\n".join(f"⚠ {note}" for note in notes))
        table = state.table
        choices = {"sheet": table.sheets, "positive": state.classes}
        for role, box in self._boxes.items():
            box.clear()
            box.addItem(_ROLES[role][1], None)
            for name in choices.get(role, table.names):
                box.addItem(name, name)
            chosen = table.sheet if role == "sheet" else getattr(state, role)
            box.setCurrentIndex(max(box.findData(chosen), 0))
            # Columns mean nothing until the sheet is known.
            shown = table.sheets if role == "sheet" else table.sheet or not table.sheets
            self._rows[role].setVisible(bool(shown))

    def _elided(self, name: str) -> str:
        return name if len(name) <= 30 else f"{name[:18]}…{name[-11:]}"
