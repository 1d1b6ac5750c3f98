"""The drop-downs that say what each column of a score file is."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from scoreviz.gui.widgets.basic import TextField, button, column, combo_box, digits_wide
from scoreviz.gui.widgets.labels import heading
from scoreviz.plotting.style import Space
from scoreviz.workspaces.calibration.gui.store import CheckStore, Outcome
from scoreviz.workspaces.calibration.scene import NO_COLUMN, SEPARATORS

_LONGEST_ORDER = 2_000_000  # characters

# By role: its heading, and the first item's text and value.
_ROLES: dict[str, tuple[str, str, str | None]] = {
    "sheet": ("Shee&t", "Choose…", None),
    "score": ("&Score", "Choose…", None),
    "label": ("True l&abel", "Choose…", None),
    "weights": ("Row &weights", "none", NO_COLUMN),
    "positive": ("&Positive class", "Choose…", None),
    "skip_labels": ("S&kip rows labelled", "none", None),
    "minus": ("&Minus, for a pair of logits", "nothing", None),
    "predicted": ("Score is confidence in &class", "none", NO_COLUMN),
    "separator": ("Separat&or", "as it appears", None),
}


def _choices(role: str, outcome: Outcome) -> Sequence[str]:
    table, source = outcome.table, outcome.source
    if table is None or source is None:
        return list(SEPARATORS) if role == outcome.asking == "separator" else ()
    if role == "sheet":
        return table.sheets
    if table.sheets and not table.sheet:  # columns mean nothing until the sheet is known
        return ()
    if role == "separator":
        return list(SEPARATORS) if table.delimited else ()
    if role == "positive":
        return () if outcome.checked and outcome.checked.top_class else outcome.classes
    if role in ("minus", "predicted") and outcome.family:
        return ()
    if role == "skip_labels":
        return list(dict.fromkeys([*source.skip_labels, *outcome.classes]))
    names = (outcome.labels if role == "label" and outcome.labels else table).names
    if role == "score":
        return list(dict.fromkeys([*outcome.families, *names]))
    if role == "label" and source.label:  # which may be several one-hot columns
        names = names if source.label in names else [source.label, *names]
    scores = set(outcome.family.columns if outcome.family else ())
    return [name for name in names if name not in scores or (role == "label" and outcome.labels)]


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
        chosen = getattr(outcome.table if self.role == "sheet" else outcome.source, self.role)
        self.box.clear()
        self.box.addItem(*_ROLES[self.role][1:])
        if self.role == "positive" and outcome.family and len(choices) > 2:
            self.box.setItemText(0, "none: judge every class")
        for name in choices:
            self.box.addItem("all columns" if name == "[*]" else name, name)
        if isinstance(chosen, tuple):
            if len(chosen) > 1:
                self.box.addItem(", ".join(chosen), chosen[-1])
            place = self.box.findText(", ".join(chosen))
        else:
            place = self.box.findData(chosen)
        self.box.setCurrentIndex(max(place, 0))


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
        self.setVisible(outcome.family is not None)
        if outcome.family and outcome.source:
            from scoreviz.workspaces.calibration.intake.spellings import joined_names

            suggested = outcome.suggested if outcome.asking == "classes" else ""
            known = joined_names(outcome.classes if outcome.checked else outcome.family.heads)
            self._field.setText(suggested or outcome.source.classes or known)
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
        self._labels.setVisible(outcome.asking == "label_file")
        pickers: dict[str, RolePicker | ClassOrder] = {**self._pickers, "classes": self._order}
        for role, picker in pickers.items():
            picker.hide()
            if role in (outcome.asking, outcome.or_else):
                picker.show_outcome(outcome)
