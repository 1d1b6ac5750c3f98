"""The drop-downs that say what each column of a score file is."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from scoreviz.gui.widgets.basic import TextField, button, column, combo_box, digits_wide
from scoreviz.gui.widgets.labels import heading
from scoreviz.plotting.style import Space
from scoreviz.tables import SEPARATORS
from scoreviz.workspaces.calibration.gui.store import CheckStore, Outcome
from scoreviz.workspaces.calibration.scene import NO_COLUMN, joined_names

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


def _choices(role: str, outcome: Outcome) -> Sequence[str]:
    """Return what a role could be, with the answers that a question suggests first."""
    suggested = outcome.answers.get(role, ())
    if (reader := outcome.reader) is None or role == "using":
        return suggested
    table, source, scores = reader.table, reader.source, reader.scores
    dataset = outcome.checked and outcome.checked.dataset
    others: Sequence[str]
    if role == "sheet":
        others = table.sheets
    elif role == "separator":
        others = list(SEPARATORS) if table.text_format else ()
    elif role == "positive" and dataset and (dataset.top_class_of or (scores and scores.heads)):
        others = () if dataset.top_class_of else dataset.column_classes or dataset.class_names
    elif role in ("positive", "skip_labels"):
        others = [*(source.skip_labels if role == "skip_labels" else ()), *reader.classes]
    elif role == "score":
        others = [*filter(None, [source.score]), *reader.score_options]
    elif role == "predicted" and scores and scores.heads:
        others = ()
    elif role == "label":
        others = [*filter(None, [source.label]), *reader.label_table.names]
    else:
        others = table.names
    if role in ("label", "weights") and scores and scores.heads:
        others = [name for name in others if name not in scores.names or source.label_file]
    return list(dict.fromkeys([*suggested, *others]))


def _chosen(role: str, outcome: Outcome) -> object:
    if role == "sheet" and outcome.reader:
        return outcome.reader.table.sheet
    if role == "positive" and outcome.checked:
        return outcome.checked.dataset.positive
    return getattr(outcome.source, role)


class RolePicker(QWidget):
    def __init__(self, role: str, store: CheckStore, name: str = "") -> None:
        super().__init__()
        self.role, self._store, title = role, store, _ROLES[role][0]
        self.box = combo_box(name or f"{role}_column", title)
        self.box.activated.connect(self._choose)
        self.setLayout(column(heading(title, self.box), self.box))

    def _choose(self) -> None:
        self._store.choose(self.role, self.box.currentData())

    def show_outcome(self, outcome: Outcome) -> None:
        choices = _choices(self.role, outcome)
        self.setVisible(bool(choices))
        if not choices:
            return
        chosen = _chosen(self.role, outcome)
        self.box.clear()
        self.box.addItem(*_ROLES[self.role][1:])
        scores = outcome.reader and outcome.reader.scores
        if self.role == "positive" and scores and len(scores.heads) > 2:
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
        self._store, self._field = store, TextField()
        self._field.setObjectName(name)
        self._field.setAccessibleName("The classes, in the order of the columns")
        self._field.setMaxLength(_LONGEST_ORDER)
        self._field.returnPressed.connect(self._choose)
        title = heading("The columns are for th&ese labels", self._field)
        use = button("Use this order", self._choose, f"{name}_use")
        self.setLayout(column(title, self._field, use))

    def _choose(self) -> None:
        self._store.choose("classes", self._field.text().strip() or None)

    def show_outcome(self, outcome: Outcome) -> None:
        scores = outcome.reader and outcome.reader.scores
        self.setVisible(bool(scores and scores.heads))
        if scores and scores.heads and outcome.source:
            dataset = outcome.checked and outcome.checked.dataset
            known = (dataset.column_classes or dataset.class_names) if dataset else scores.heads
            suggested = next(iter(outcome.answers.get("classes", ())), None)
            self._field.setText(suggested or outcome.source.classes or joined_names(known))
            self._field.setCursorPosition(0)


class ProblemQuestion(QWidget):
    """What would settle a problem, to stand right under its words."""

    def __init__(self, store: CheckStore, ask_for_labels: Callable[[], object]) -> None:
        super().__init__()
        self._pickers = {role: RolePicker(role, store, f"ask_{role}") for role in _ROLES}
        self._labels = button("Open the file of labels…", ask_for_labels, "ask_labels", "primary")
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
