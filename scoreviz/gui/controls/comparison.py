"""The controls for the losses, links and values of η that are drawn beside the main ones."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QBoxLayout, QWidget

from scoreviz.gui.controls.pickers import LossPicker
from scoreviz.gui.controls.sections import FoldedSection, Section, StoreT
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import column, row, scroll_to
from scoreviz.gui.widgets.buttons import IconButton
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


def with_main_loss(scene: Any, loss: LossChoice) -> Any:
    """Return the scene with this main loss. If it was a compared one, the two swap places."""
    swap = {loss: scene.loss} if loss.name != scene.loss.name else {}
    return scene.changed(loss=loss, compare=[swap.get(each, each) for each in scene.compare])


class RowEditor(NamedTuple):
    """The control that edits one compared value."""

    widget: QWidget
    top_line: QBoxLayout  # which gets the swatch and the button that removes the row
    show: Callable[[Any], object]


class ComparedRows(Section[StoreT]):
    """Edits one of a scene's lists of compared values, with a row for each and a button to add.

    `name` starts the object names of the rows. `noun` says what the list holds.
    """

    def __init__(self, store: StoreT, field: str, name: str, noun: str, add: IconButton) -> None:
        super().__init__(store)
        self._field, self._name, self._noun, self.add = field, name, noun, add
        self._rows: list[tuple[RowEditor, _Swatch]] = []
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
        return tuple(getattr(self.store.scene, self._field))

    def refresh(self) -> None:
        values, roles = self.values, self.roles()
        while len(self._rows) < len(values):
            self._add_row(len(self._rows))
        for index, (editor, swatch) in enumerate(self._rows):
            editor.widget.setVisible(index < len(values))
            if index < len(values):
                editor.show(values[index])
                swatch.role = roles[index]
                swatch.update()

    def _add_row(self, index: int) -> None:
        name = f"{self._name}_{index + 1}"
        editor, swatch = self.editor(index, name), _Swatch()
        remove = IconButton("x", "", partial(self._remove, index), f"remove_{name}", "quiet")
        editor.top_line.insertWidget(0, swatch)
        editor.top_line.addWidget(remove.with_tooltip(f"Stop comparing this {self._noun}"))
        self._column.insertWidget(index, editor.widget)
        self._rows.append((editor, swatch))

    def append(self, value: object) -> None:
        """Compare one more value, and bring its row into view."""
        self.write(self._field, [*self.values, value])
        scroll_to(self)

    def _remove(self, index: int) -> None:
        self.write(self._field, self.values[:index] + self.values[index + 1 :])

    def scene_with(self, index: int, value: object) -> Any:
        """Return the scene with one row's value replaced."""
        values = [*self.values[:index], value, *self.values[index + 1 :]]
        return self.store.scene.changed(**{self._field: values})

    def choose(self, index: int, value: Any, gesture: object) -> None:
        """Set one row's value, unless another row has it."""
        # Equal values would merge, and take away the row whose slider is being dragged.
        if value not in self.values:
            self.store.replace(self.scene_with(index, value), gesture)
        elif gesture is None:
            self.refresh()


class ComparedLosses(ComparedRows[StoreT]):
    """Edits a scene's `compare`. `solve` tries a typed loss off the window's thread."""

    def __init__(self, store: StoreT, solve: Callable[[Any], object], prefix: str = "") -> None:
        add = IconButton("plus", "Add a loss", self._add_loss, f"{prefix}add_compared", "quiet")
        super().__init__(store, "compare", f"{prefix}compare", "loss", add)
        self._solve = solve

    def editor(self, index: int, name: str) -> RowEditor:
        def solve(typed: Formula) -> object:
            return self._solve(self.scene_with(index, typed))

        picker = LossPicker(name, f"Compared loss {index + 1}", solve)
        picker.chosen.connect(partial(self.choose, index))
        line = picker.top_line
        return RowEditor(picker, line, lambda loss: picker.show_choice(loss, self.store.scene.link))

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

    def __init__(
        self, title: str, lists: Sequence[ComparedRows[StoreT]], most: int, prefix: str = ""
    ) -> None:
        super().__init__(lists[0].store, title, f"{prefix}compare_fold")
        self._lists, self._most = lists, most
        self.setLayout(column(*lists, spacing=Space.SMALL))

    def refresh(self) -> None:
        compared = [value for each in self._lists for value in each.values]
        for each in self._lists:
            each.refresh()
            each.add.setVisible(len(compared) < self._most)
        self.reveal(compared, [])
