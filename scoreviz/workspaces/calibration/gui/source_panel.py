"""The check's controls: the file or sample, its columns, the map in use and the threshold."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.controls.pickers import LinkPicker, SpecSelector, shift_rows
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
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading
from scoreviz.gui.worker import Worker
from scoreviz.model.link_choice import parse_link_choice
from scoreviz.model.multiclass.catalogue import CLASS_LINKS
from scoreviz.model.scene import Scene
from scoreviz.model.specs import MATCHED, Spec, link_parameters, link_title, parse_spec
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.calibration import SCORE_FILES
from scoreviz.workspaces.calibration.gui.roles import ClassOrder, RolePicker
from scoreviz.workspaces.calibration.gui.store import CheckStore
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

            facts += summary.facts(checked.calibration)
            notes = findings.notes(checked.calibration)
        self._facts.show_text("\n".join(facts))
        self._notes.show_text("\n".join(f"⚠ {note}" for note in notes))
        self._how_read.show_text("\n".join(checked.how_read if checked else ()))
        self._using.refresh()
        self._order.show_outcome(outcome)
        for picker in self._roles.values():
            picker.show_outcome(outcome)


def _elided(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:18]}…{name[-11:]}"


_LOGARITHM, _NO_MAP = "log_probability", "none"
_USUAL = {
    "identity": "a probability, as it is",
    "logistic": "log-odds, with σ(t)",
    "exponential": "half-log-odds, with σ(2t)",
    _LOGARITHM: "a log-probability",
    _NO_MAP: "a ranking only",
}
_OF_CLASSES = {
    "softmax": "logits, with softmax",
    "identity": "probabilities, as they are",
    "sigmoid": "logits, with a sigmoid each",
}
_TEMPERATURE = CLASS_LINKS["softmax"].parameters
_CLASS_PARAMETERS = {"softmax": _TEMPERATURE, "identity": _TEMPERATURE, "sigmoid": {}}


def _parse_class_map(text: object) -> Spec:
    return parse_spec(text, "map", _CLASS_PARAMETERS)


class UsingPicker(QWidget):
    """The control for the map in use."""

    def __init__(self, store: CheckStore) -> None:
        super().__init__()
        self._store = store
        choices = [(name, title, "") for name, title in _USUAL.items()]
        others = [name for name in link_parameters() if name not in (MATCHED, *_USUAL)]
        choices += [(name, link_title(name), "Through another link") for name in others]
        self._selector = LinkPicker("using", "The map in use", choices)
        self._selector.chosen.connect(lambda spec, _: store.choose("using", str(spec)))
        note = ThemedLabel("If your link reads scale × t + offset:", "muted")
        self.shift = container(column(note, *shift_rows(self._selector)))
        title = heading("&You read the score as", self._selector)
        self._of_one = container(column(title, self._selector))
        self._of_several = self._make_for_classes()
        self.setLayout(column(self._of_one, self._of_several, spacing=0))

    def _make_for_classes(self) -> QWidget:
        choices = [(name, title, "") for name, title in _OF_CLASSES.items()]
        box = self._class_selector = SpecSelector(
            "classes_using", "The map in use", choices, _CLASS_PARAMETERS, _parse_class_map
        )
        box.chosen.connect(lambda spec, _: self._store.choose("using", str(spec)))
        row = box.row_elsewhere("temperature", _TEMPERATURE["temperature"], RatioSlider(0.1, 10))
        self.temperature = container(
            column(ThemedLabel("If you divide the logits by one:", "muted"), row)
        )
        return container(column(heading("&You read the scores as", box), box))

    def refresh(self) -> None:
        """Show what the user has chosen, or else what the check assumed."""
        source, checked = self._store.scene.source, self._store.result.checked
        using = (source and source.using) or (checked and checked.calibration.using)
        self.setVisible(bool(using))
        self._of_several.setVisible(several := self._store.result.is_of_every_class)
        self._of_one.setVisible(not several)
        with suppress(InputError):  # the map of one kind of check, while the other is worked out
            if using and several:
                self._class_selector.show_spec(_parse_class_map(using))
            elif using:
                is_link = using not in (_LOGARITHM, _NO_MAP)
                self._selector.show_spec(parse_link_choice(using) if is_link else Spec(using))


class ThresholdSection(QWidget):
    """The control for the threshold at which decisions are compared."""

    def __init__(self, store: CheckStore) -> None:
        super().__init__()
        self._store = store
        box = NumberBox(
            "Decision threshold", lambda v: Scene().changed(threshold=v).threshold, 0, 1, 0.05
        )
        box.setObjectName("check_threshold")
        self._row = NumberRow("threshold", box, NumberSlider(0.01, 0.99, 0.01))
        self._row.chosen.connect(self._choose)
        self.outcome = ThemedLabel(hue="muted")
        self.setLayout(column(self._row, self.outcome))
        store.edited.connect(self._refresh)
        self._refresh()

    def _choose(self, threshold: Fraction, gesture: object) -> None:
        self._store.replace(replace(self._store.scene, threshold=float(threshold)), gesture)

    def _refresh(self) -> None:
        self._row.show_number(Fraction(repr(self._store.scene.cut)))
