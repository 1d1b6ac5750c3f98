"""The controls for the losses that are drawn beside the main one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from scoreviz.gui.controls.pickers import LossPicker
from scoreviz.gui.controls.sections import FoldedSection, StoreT
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import column, row, scroll_to
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.model.loss_choice import Formula, LossChoice, another_loss, unused_like
from scoreviz.plotting.mark_style import role_of, style_of
from scoreviz.plotting.marks import AnyRole, Role
from scoreviz.plotting.style import Space


class _Swatch(QWidget):
    """A short stretch of the loss's curve."""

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


def _with_compared(scene: Any, index: int, loss: LossChoice) -> Any:
    return scene.changed(compare=[*scene.compare[:index], loss, *scene.compare[index + 1 :]])


class ComparisonSection(FoldedSection[StoreT]):
    """Edits a scene's `compare`. `solve` tries a typed loss off the window's thread."""

    def __init__(
        self, store: StoreT, title: str, solve: Callable[[Any], object], most: int, prefix: str = ""
    ) -> None:
        super().__init__(store, title, f"{prefix}compare_fold")
        self._solve, self._most, self._prefix = solve, most, prefix
        self._rows: list[tuple[LossPicker, _Swatch]] = []
        self._add = IconButton(
            "plus", "Add a loss", self._add_loss, f"{prefix}add_compared", "quiet"
        )
        self._column = column(row(self._add, None), spacing=Space.MEDIUM)
        self.setLayout(self._column)

    def refresh(self) -> None:
        compared = self.store.scene.compare
        while len(self._rows) < len(compared):
            self._add_row(len(self._rows))
        for index, (picker, swatch) in enumerate(self._rows):
            picker.setVisible(index < len(compared))
            if index < len(compared):
                picker.show_choice(compared[index])
                swatch.role = role_of(compared[index], index)
                swatch.update()
        self._add.setVisible(len(compared) < self._most)
        self.reveal(compared, ())

    def _add_row(self, index: int) -> None:
        def solve(typed: Formula) -> object:
            return self._solve(_with_compared(self.store.scene, index, typed))

        name = f"{self._prefix}compare_{index + 1}"
        picker, swatch = LossPicker(name, f"Compared loss {index + 1}", solve), _Swatch()
        picker.chosen.connect(partial(self._choose, index))
        remove = IconButton("x", "", partial(self._remove, index), f"remove_{name}", "quiet")
        picker.selector.top_line.insertWidget(0, swatch)
        picker.selector.top_line.addWidget(remove.with_tooltip("Stop comparing this loss"))
        self._column.insertWidget(index, picker)
        self._rows.append((picker, swatch))

    def _add_loss(self) -> None:
        scene = self.store.scene
        self.write("compare", [*scene.compare, another_loss((scene.loss, *scene.compare))])
        scroll_to(self)

    def _remove(self, index: int) -> None:
        compared = self.store.scene.compare
        self.write("compare", compared[:index] + compared[index + 1 :])

    def _choose(self, index: int, loss: LossChoice, gesture: object) -> None:
        scene = self.store.scene
        others = scene.compare[:index] + scene.compare[index + 1 :]
        if loss.name != scene.compare[index].name:
            loss = unused_like(loss, (scene.loss, *others)) or loss
        # Equal losses would merge, and take away the row whose slider is being dragged.
        if loss not in others:
            self.store.replace(_with_compared(scene, index, loss), gesture)
