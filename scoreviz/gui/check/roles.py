"""The drop-downs that say what each column of a score file is."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from scoreviz.check.scene import NO_COLUMN, SEPARATORS
from scoreviz.gui.check.store import CheckStore, Outcome
from scoreviz.gui.widgets.basic import button, column, combo, digits_wide
from scoreviz.gui.widgets.words import heading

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
        return outcome.classes
    if role == "skip_labels":
        return list(dict.fromkeys([*source.skip_labels, *outcome.classes]))
    return (outcome.labels if role == "label" and outcome.labels else table).names


class RolePicker(QWidget):
    def __init__(self, role: str, store: CheckStore, name: str = "") -> None:
        super().__init__()
        self.role, self._store, title = role, store, _ROLES[role][0]
        self.box = combo(name or f"{role}_column", title)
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
        for name in choices:
            self.box.addItem(name, name)
        if isinstance(chosen, tuple):
            if len(chosen) > 1:
                self.box.addItem(", ".join(chosen), chosen[-1])
            place = self.box.findText(", ".join(chosen))
        else:
            place = self.box.findData(chosen)
        self.box.setCurrentIndex(max(place, 0))


class Question(QWidget):
    """The one drop-down that would settle a problem, to stand right under its words."""

    def __init__(self, store: CheckStore, ask_for_labels: Callable[[], object]) -> None:
        super().__init__()
        self._pickers = {role: RolePicker(role, store, f"ask_{role}") for role in _ROLES}
        self._labels = button("Open the file of labels…", ask_for_labels, "ask_labels", "primary")
        self.setLayout(column(*self._pickers.values(), self._labels))
        self.setFixedWidth(digits_wide(36))

    def show_outcome(self, outcome: Outcome) -> None:
        self._labels.setVisible(outcome.asking == "label_file")
        for role, picker in self._pickers.items():
            picker.hide()
            if role == outcome.asking:
                picker.show_outcome(outcome)
