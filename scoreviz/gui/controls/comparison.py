"""The controls for the losses, links and values of η that are drawn beside the main ones."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QBoxLayout, QWidget

from scoreviz.gui.controls.pickers import LossPicker
from scoreviz.gui.controls.sections import FoldedSection, Section, StoreT
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import column, row, scroll_to
from scoreviz.gui.widgets.buttons import IconButton, bare_icon
from scoreviz.model.loss_choice import Formula, LossChoice, another_loss, unused_like
from scoreviz.plotting.mark_style import role_of, style_of
from scoreviz.plotting.marks import AnyRole, Role
from scoreviz.plotting.style import Space


class _Swatch(QWidget):
    """A short stretch of a compared curve."""

    def __init__(self) -> None:
        super().__init__()
        self.role: AnyRole = Role.REFERENCE
        self.setFixedWidth(Space.WIDE)

    def paintEvent(self, event: QPaintEvent) -> None:
        style, middle = style_of(current_theme(), self.role), self.height() / 2
        pen = QPen(QColor(style.colour), Space.HAIR, c=Qt.PenCapStyle.FlatCap)
        pen.setDashPattern(style.dashes)
        with QPainter(self) as painter:
            painter.setPen(pen)
            painter.drawLine(QLineF(0, middle, self.width(), middle))


# The control of one value, its top line, which gets a swatch and a button, and what shows a value.
RowEditor = tuple[QWidget, QBoxLayout, Callable[[Any], object]]


class ComparedRows(Section[StoreT]):
    """Edits one of a scene's lists of compared values, with a row for each and a button to add.

    `noun` says what the list holds.
    """

    def __init__(self, store: StoreT, field: str, noun: str, add: IconButton) -> None:
        super().__init__(store)
        self.field, self._noun, self.add = field, noun, add
        self._rows: list[tuple[QWidget, Callable[[Any], object], _Swatch]] = []
        self._column = column(row(add, None), spacing=Space.MEDIUM)
        self.setLayout(self._column)

    def editor(self, index: int, name: str) -> RowEditor:
        """Make the control of one row."""
        raise NotImplementedError

    def roles(self) -> Sequence[AnyRole]:
        """Return the role in which each value is drawn."""
        raise NotImplementedError

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(getattr(self.store.scene, self.field))

    def refresh(self) -> None:
        values, roles = self.values, self.roles()
        while len(self._rows) < len(values):
            self._add_row(len(self._rows))
        for index, (widget, show, swatch) in enumerate(self._rows):
            widget.setVisible(index < len(values))
            if index < len(values):
                show(values[index])
                swatch.role = roles[index]
                swatch.update()

    def _add_row(self, index: int) -> None:
        name = f"{self.store.prefix}{self.field}_{index + 1}"
        (widget, top_line, show), swatch = self.editor(index, name), _Swatch()
        purpose, remove = f"Stop comparing this {self._noun}", partial(self._remove, index)
        top_line.insertWidget(0, swatch)
        top_line.addWidget(bare_icon("x", purpose, remove, f"remove_{name}"))
        self._column.insertWidget(index, widget)
        self._rows.append((widget, show, swatch))

    def append(self, value: object) -> None:
        """Compare one more value, and bring its row into view."""
        self.write(self.field, [*self.values, value])
        scroll_to(self)

    def _remove(self, index: int) -> None:
        self.write(self.field, self.values[:index] + self.values[index + 1 :])

    def scene_with(self, index: int, value: object) -> Any:
        """Return the scene with one row's value replaced."""
        values = [*self.values[:index], value, *self.values[index + 1 :]]
        return self.store.scene.changed(**{self.field: values})

    def choose(self, index: int, value: Any, gesture: object) -> None:
        """Set one row's value, unless another row has it."""
        # Equal values would merge, and take away the row whose slider is being dragged.
        if value not in self.values:
            self.store.replace(self.scene_with(index, value), gesture)
        elif gesture is None:
            self.refresh()


class ComparedLosses(ComparedRows[StoreT]):
    """Edits a scene's `compare`. `solve` tries a typed loss off the window's thread."""

    def __init__(self, store: StoreT, solve: Callable[[Any], object]) -> None:
        name = f"{store.prefix}add_compared"
        add = IconButton("plus", "Add a loss", self._add_loss, name, "quiet")
        super().__init__(store, "compare", "loss", add)
        self._solve = solve

    def editor(self, index: int, name: str) -> RowEditor:
        def solve(typed: Formula) -> object:
            return self._solve(self.scene_with(index, typed))

        picker = LossPicker(name, f"Compared loss {index + 1}", self.store, solve)
        picker.chosen.connect(partial(self.choose, index))
        return picker, picker.top_line, picker.show_spec

    def roles(self) -> Sequence[AnyRole]:
        return [role_of(loss, index) for index, loss in enumerate(self.values)]

    def _add_loss(self) -> None:
        self.append(another_loss((self.store.scene.loss, *self.values)))

    def choose(self, index: int, value: LossChoice, gesture: object) -> None:
        others = self.values[:index] + self.values[index + 1 :]
        if value.name != self.values[index].name:
            value = unused_like(value, (self.store.scene.loss, *others)) or value
        super().choose(index, value, gesture)


class ComparisonSection(FoldedSection[StoreT]):
    """The fold that holds the lists of compared values, which have room for `most` in all."""

    def __init__(self, title: str, lists: Sequence[ComparedRows[StoreT]], most: int) -> None:
        self._lists, self._most, store = lists, most, lists[0].store
        super().__init__(store, title, f"{store.prefix}compare_fold", self._compared)
        self.setLayout(column(*lists, spacing=Space.SMALL))

    def _compared(self, scene: Any) -> list[object]:
        return [value for each in self._lists for value in getattr(scene, each.field)]

    def refresh(self) -> None:
        super().refresh()
        for each in self._lists:
            each.refresh()
            each.add.setVisible(len(self._compared(self.store.scene)) < self._most)
