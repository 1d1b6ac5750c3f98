"""The check's controls: the file or sample, its columns, the map in use and the threshold."""

from collections.abc import Callable, Sequence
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
from scoreviz.gui.widgets.basic import column, container, digits_wide, row
from scoreviz.gui.widgets.buttons import Button, Fold, IconButton
from scoreviz.gui.widgets.fields import ChoiceBox, TextField
from scoreviz.gui.widgets.labels import ErrorLabel, ProgressBar, ThemedLabel, heading, small_print
from scoreviz.gui.worker import Worker
from scoreviz.model.link_choice import parse_link_choice
from scoreviz.model.multiclass.catalogue import CLASS_LINKS
from scoreviz.model.scene import parse_threshold
from scoreviz.model.specs import MATCHED, Spec, link_parameters, link_title, parse_spec
from scoreviz.plotting.style import Space, Type
from scoreviz.tables import SEPARATORS
from scoreviz.workspaces.calibration import SCORE_FILES
from scoreviz.workspaces.calibration.gui.store import CheckStore, Outcome
from scoreviz.workspaces.calibration.scene import NO_COLUMN, joined_names, samples

_IN_VIEW = ("sheet", "score", "label", "weights")
_FOLDED = ("positive", "skip_labels", "predicted", "separator")
_LONGEST_NAME = 30


class SourcePanel(ControlPanel):
    def __init__(self, store: CheckStore, writer: Worker) -> None:
        super().__init__()
        self._store, self._workers = store, (store.worker, writer)
        self._roles = {role: RolePicker(role, store) for role in _IN_VIEW + _FOLDED}
        self._using, self.threshold = UsingPicker(store), ThresholdSection(store)
        self._notes = ThemedLabel(hue="orange", scale=Type.SMALL)
        in_view = [self._roles[role] for role in _IN_VIEW]
        self._form = container(column(*in_view, self._using, self._notes, spacing=Space.LARGE))
        hint = "Select a row under the plots to draw, copy, save or apply its map."
        self.maps_fold = Fold("Details", "maps_fold", ThemedLabel(hint, "muted"))
        threshold = Fold("&Decision threshold", "threshold_fold", self.threshold)
        shift = Fold("Scale and offset in use", "using_fold", self._using.shift)
        self._two_class_folds = threshold, shift
        self._temperature = Fold("Temperature in use", "temperature_fold", self._using.temperature)
        self._reading_fold = Fold("How the file was &read", "reading_fold", self._make_reading())
        folds = [threshold, self.maps_fold, shift, self._temperature, self._reading_fold]
        form = as_part("link", container(column(self._form)))
        self.set_sections([as_part("data", self._make_opening()), form], folds)
        for worker in self._workers:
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
        titles = {name: each.title for name, each in samples().items()}
        self._samples = ChoiceBox("sample", "Sample model", titles, "Or try a sample…")
        self._samples.chosen.connect(lambda name: self._store.open(samples()[name].path))
        self._name, self._facts, self._refusal = ThemedLabel(bold=True), small_print(), ErrorLabel()
        progress = ProgressBar("Progress of the check", *self._workers)
        self._busy = container(row(progress, Button("Cancel", self._cancel, "cancel_check")))
        about = column(self._name, self._facts, spacing=0)
        parts = opener, self._samples, self._busy, self._refusal, about
        return container(column(*parts, spacing=Space.MEDIUM))

    def _make_reading(self) -> QWidget:
        self._how_read = ThemedLabel(hue="muted")
        labels = Button("Labels from another file…", self.ask_for_labels, "label_file")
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
        self._samples.show_choice(sample)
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


_LONGEST_ORDER = 2_000_000  # characters

# By role: its heading, and the first item's text and value.
_ROLES: dict[str, tuple[str, str, str | None]] = {
    "sheet": ("Shee&t", "Choose…", None),
    "score": ("&Score", "Choose…", None),
    "label": ("True l&abel", "Choose…", None),
    "weights": ("Row &weights", "none", NO_COLUMN),
    "positive": ("&Positive class", "Choose…", None),
    "skip_labels": ("S&kip rows labelled", "none", None),
    "predicted": ("Score is confidence in &class", "none", NO_COLUMN),
    "separator": ("Separat&or", "as it appears", None),
    "using": ("&You read the score as", "Choose…", None),
}
_ITEM_TITLES = {
    ("score", "[*]"): "all columns",
    ("using", "none"): "a ranking only",
    ("using", "identity:scale=0.01"): "a percentage",
    ("using", "logistic"): "log-odds, with σ(t)",
}


def _choices(outcome: Outcome) -> dict[str, Sequence[str | None]]:
    """Return what each role could be in the file that was read."""
    if (reader := outcome.reader) is None:
        return {}
    table, source, classes = reader.table, reader.source, reader.classes
    dataset = outcome.checked and outcome.checked.dataset
    by_class = reader.scores.names if outcome.heads else ()
    taken = () if source.label_file else by_class
    if dataset and (dataset.top_class_of or by_class):
        classes = () if dataset.top_class_of else dataset.column_classes or dataset.class_names
    return {
        "sheet": table.sheets,
        "separator": list(SEPARATORS) if table.text_format else (),
        "score": [source.score, *reader.score_options],
        "label": [name for name in (source.label, *reader.label_table.names) if name not in taken],
        "weights": [name for name in table.names if name not in taken],
        "predicted": () if by_class else table.names,
        "positive": classes,
        "skip_labels": [*source.skip_labels, *reader.classes],
    }


def _chosen(role: str, outcome: Outcome) -> object:
    if role == "sheet" and outcome.reader:
        return outcome.reader.table.sheet
    if role == "positive" and outcome.checked:
        return outcome.checked.dataset.positive
    return getattr(outcome.source, role)


class RolePicker(QWidget):
    def __init__(self, role: str, store: CheckStore, name: str = "") -> None:
        super().__init__()
        self.role, title = role, _ROLES[role][0]
        self.box = ChoiceBox(name or f"{role}_column", title, {})
        self.box.chosen.connect(partial(store.choose, role))
        self.setLayout(column(heading(title, self.box), self.box))

    def show_outcome(self, outcome: Outcome) -> None:
        suggested, others = outcome.answers.get(self.role, ()), _choices(outcome).get(self.role, ())
        choices = dict.fromkeys(filter(None, [*suggested, *others]))
        self.setVisible(bool(choices))
        if not choices:
            return
        chosen = _chosen(self.role, outcome)
        self.box.clear()
        self.box.addItem(*_ROLES[self.role][1:])
        if self.role == "positive" and len(outcome.heads) > 2:
            self.box.setItemText(0, "none: judge every class")
        is_asked = self.role in outcome.answers
        if is_asked and self.box.itemText(0) != "Choose…":
            self.box.insertItem(0, "Choose…")
        for name in choices:
            if self.box.findData(name) < 0:
                self.box.addItem(_ITEM_TITLES.get((self.role, name), name), name)
        if isinstance(chosen, tuple):
            if len(chosen) > 1:
                self.box.addItem(", ".join(chosen), chosen[-1])
            place = self.box.findText(", ".join(chosen))
        else:
            place = self.box.findData(chosen)
        self.box.setCurrentIndex(0 if is_asked else max(place, 0))


class ClassOrder(QWidget):
    """The label of each column of scores, typed with commas between."""

    def __init__(self, store: CheckStore, name: str) -> None:
        super().__init__()
        self._store = store
        self._field = TextField(name, "The classes, in the order of the columns")
        self._field.setMaxLength(_LONGEST_ORDER)
        self._field.returnPressed.connect(self._choose)
        title = heading("The columns are for th&ese labels", self._field)
        use = Button("Use this order", self._choose, f"{name}_use")
        self.setLayout(column(title, self._field, use))

    def _choose(self) -> None:
        self._store.choose("classes", self._field.text().strip() or None)

    def show_outcome(self, outcome: Outcome) -> None:
        self.setVisible(bool(outcome.heads))
        if outcome.heads and outcome.source:
            dataset = outcome.checked and outcome.checked.dataset
            known = (dataset.column_classes or dataset.class_names) if dataset else outcome.heads
            suggested = next(iter(outcome.answers.get("classes", ())), None)
            self._field.show_text(suggested or outcome.source.classes or joined_names(known))


class ProblemQuestion(QWidget):
    """What would settle a problem, to stand right under its words."""

    def __init__(self, store: CheckStore, ask_for_labels: Callable[[], object]) -> None:
        super().__init__()
        self._pickers = {role: RolePicker(role, store, f"ask_{role}") for role in _ROLES}
        self._labels = Button("Open the file of labels…", ask_for_labels, "ask_labels", "primary")
        self._order = ClassOrder(store, "ask_classes")
        parts = *self._pickers.values(), self._order, self._labels
        self.setLayout(column(*parts, spacing=Space.LARGE))
        self.setFixedWidth(digits_wide(36))

    def show_outcome(self, outcome: Outcome) -> None:
        self._labels.setVisible("label_file" in outcome.answers)
        pickers: dict[str, RolePicker | ClassOrder] = {**self._pickers, "classes": self._order}
        for role, picker in pickers.items():
            picker.hide()
            if role in outcome.answers:
                picker.show_outcome(outcome)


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
        note = ThemedLabel("If your link reads scale × t + offset:", "muted")
        self.shift = container(column(note, *shift_rows(self._selector)))
        self._of_one = self._under("&You read the score as", self._selector)
        choices = [(name, title, "") for name, title in _OF_CLASSES.items()]
        box = self._class_selector = SpecSelector(
            "classes_using", "The map in use", choices, _CLASS_PARAMETERS, _parse_class_map
        )
        row = box.row_elsewhere("temperature", _TEMPERATURE["temperature"], RatioSlider(0.1, 10))
        note = ThemedLabel("If you divide the logits by one:", "muted")
        self.temperature = container(column(note, row))
        self._of_several = self._under("&You read the scores as", box)
        self.setLayout(column(self._of_one, self._of_several, spacing=0))

    def _under(self, title: str, selector: SpecSelector) -> QWidget:
        selector.chosen.connect(lambda spec, _: self._store.choose("using", str(spec)))
        return container(column(heading(title, selector), selector))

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
        box = NumberBox("Decision threshold", parse_threshold, 0, 1, 0.05)
        self._row = NumberRow("threshold", box, NumberSlider(0.01, 0.99, 0.01), "check_threshold")
        self._row.chosen.connect(self._choose)
        self.outcome = ThemedLabel(hue="muted")
        self.setLayout(column(self._row, self.outcome))
        store.edited.connect(self._refresh)
        self._refresh()

    def _choose(self, threshold: Fraction, gesture: object) -> None:
        self._store.replace(replace(self._store.scene, threshold=float(threshold)), gesture)

    def _refresh(self) -> None:
        self._row.show_number(self._store.scene.cut)
