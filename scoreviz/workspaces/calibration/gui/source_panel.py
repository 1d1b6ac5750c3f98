"""The check's controls: the file or sample, its columns, and the map in use."""

from functools import partial

from PySide6.QtWidgets import QWidget

from scoreviz.gui.controls.sections import ControlPanel, as_part
from scoreviz.gui.dialogs.common import ask_for_file
from scoreviz.gui.widgets.basic import (
    ProgressBar,
    button,
    column,
    combo_box,
    container,
    row,
    set_font,
)
from scoreviz.gui.widgets.buttons import Fold, IconButton
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.gui.worker import Worker
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.calibration import SCORE_FILES
from scoreviz.workspaces.calibration.gui.roles import ClassOrder, RolePicker
from scoreviz.workspaces.calibration.gui.store import CheckStore
from scoreviz.workspaces.calibration.gui.threshold import ThresholdSection
from scoreviz.workspaces.calibration.gui.using import UsingPicker
from scoreviz.workspaces.calibration.scene import samples

_IN_VIEW = ("sheet", "score", "label", "weights")
_FOLDED = ("positive", "skip_labels", "predicted", "separator")
_LONGEST_NAME = 30


class SourcePanel(ControlPanel):
    def __init__(self, store: CheckStore, writer: Worker) -> None:
        super().__init__()
        self._store, self._workers = store, (store.worker, writer)
        self._roles = {role: RolePicker(role, store) for role in _IN_VIEW + _FOLDED}
        self._using, self.threshold = UsingPicker(store), ThresholdSection(store)
        self._notes = ThemedLabel(hue="orange")
        set_font(self._notes, scale=Type.SMALL)
        in_view = [self._roles[role] for role in _IN_VIEW]
        self._form = container(column(*in_view, self._using, self._notes, spacing=Space.LARGE))
        hint = ThemedLabel(
            "Select a row under the plots to draw, copy, save or apply its map.", "muted"
        )
        self.maps_fold = Fold("Details", "maps_fold", hint)
        self._two_class_folds = (
            Fold("&Decision threshold", "threshold_fold", self.threshold),
            Fold("Scale and offset in use", "using_fold", self._using.shift),
        )
        self._temperature = Fold("Temperature in use", "temperature_fold", self._using.temperature)
        self._reading_fold = Fold("How the file was &read", "reading_fold", self._make_reading())
        threshold, shift = self._two_class_folds
        folds = [threshold, self.maps_fold, shift, self._temperature, self._reading_fold]
        form = as_part("link", container(column(self._form)))
        self.set_sections([as_part("data", self._make_opening()), form], folds)
        for worker in self._workers:
            worker.progressed.connect(self._progress.show_fraction)
            worker.busy_changed.connect(self._show_work)
        for failure in (store.refused, writer.failed):
            failure.connect(self._refusal.show_text)
        store.changed.connect(self._refresh)
        store.edited.connect(self._refresh_if_idle)
        self._show_work()
        self._refresh()

    def _make_opening(self) -> QWidget:
        opener = IconButton("folder-open", "Open a score file…", self.ask_for_file, "open_scores")
        self.setFocusProxy(opener)
        self._samples = combo_box("sample", "Sample model")
        self._samples.setPlaceholderText("Or try a sample…")
        for name, each in samples().items():
            self._samples.addItem(each.title, name)
        self._samples.activated.connect(self._open_sample)
        self._name, self._facts, self._refusal = (
            ThemedLabel(),
            ThemedLabel(hue="muted"),
            ErrorLabel(),
        )
        set_font(self._name, bold=True)
        set_font(self._facts, scale=Type.SMALL)
        self._progress = ProgressBar("Progress of the check")
        self._busy = container(row(self._progress, button("Cancel", self._cancel, "cancel_check")))
        about = column(self._name, self._facts, spacing=0)
        parts = opener, self._samples, self._busy, self._refusal, about
        return container(column(*parts, spacing=Space.MEDIUM))

    def _make_reading(self) -> QWidget:
        self._how_read = ThemedLabel(hue="muted")
        labels = button("Labels from another file…", self.ask_for_labels, "label_file")
        roles = [self._roles[role] for role in _FOLDED]
        self._order = ClassOrder(self._store, "class_order")
        return container(column(self._how_read, self._order, *roles, labels, spacing=Space.MEDIUM))

    def _cancel(self) -> None:
        if self._store.worker.busy:
            self._store.cancel()
        else:
            self._workers[1].cancel()

    def _show_work(self) -> None:
        if busy := any(worker.busy for worker in self._workers):
            self._refusal.show_text("")
        self._progress.show_busy()
        self._busy.setVisible(busy)

    def _refresh_if_idle(self) -> None:
        self._using.refresh()
        if self._store.scene == self._store.solved:  # as after Cancel
            self._refresh()

    def ask_for_file(self) -> None:
        ask_for_file(self, "Open a score file", SCORE_FILES, self._store.open)

    def ask_for_labels(self) -> None:
        then = partial(self._store.choose, "label_file")
        ask_for_file(self, "Open the file of labels", SCORE_FILES, then)

    def _open_sample(self) -> None:
        self._store.open(samples()[self._samples.currentData()].path)

    def _refresh(self) -> None:
        outcome = self._store.result
        table, checked = outcome.reader and outcome.reader.table, outcome.checked
        self._form.setVisible(table is not None)
        self._reading_fold.setVisible(outcome.source is not None)
        self.maps_fold.setVisible(checked is not None)
        self._temperature.setVisible(checked is not None and outcome.is_of_every_class)
        for fold in self._two_class_folds:
            fold.setVisible(checked is not None and not outcome.is_of_every_class)
        path = table.path if table else None
        sample = next((name for name, each in samples().items() if each.path == path), None)
        self._samples.setCurrentIndex(self._samples.findData(sample) if sample else -1)
        self._name.show_text(_elided(path.name) if path and not sample else "")
        facts, notes = [samples()[sample].about] if sample else [], []
        if outcome.source and outcome.source.origin:
            facts.append(outcome.source.origin)
        if checked:
            from scoreviz.workspaces.calibration import findings, summary

            facts += summary.facts(checked.calibration, checked.dataset)
            notes = findings.notes(checked.calibration, checked.dataset)
        self._facts.show_text("\n".join(facts))
        self._notes.show_text("\n".join(f"⚠ {note}" for note in notes))
        self._how_read.show_text("\n".join(checked.how_read if checked else ()))
        self._using.refresh()
        self._order.show_outcome(outcome)
        for picker in self._roles.values():
            picker.show_outcome(outcome)


def _elided(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:18]}…{name[-11:]}"
