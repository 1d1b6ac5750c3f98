"""A workspace's plots side by side, with every gesture on them written to its store."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Generic

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.view import View
from scoreviz.gui.appearance import theme_of
from scoreviz.gui.canvas.plot_view import PlotView
from scoreviz.gui.store import Store
from scoreviz.plots.layout.grid import grid_shape
from scoreviz.plots.marks import Plot
from scoreviz.plots.registry import Drag, Registry, SceneT


class PlotGrid(QWidget, Generic[SceneT]):
    """Keeps one view for each plot name, made when first shown."""

    def __init__(self, store: Store[SceneT, Any], registry: Registry[SceneT, Any]) -> None:
        super().__init__()
        self._store, self.registry = store, registry
        self.views: dict[str, PlotView] = {}
        self._names: list[str] = []
        self._large_type = False
        store.edited.connect(self._note_zooms)

    def show_plots(self, plots: Sequence[Plot]) -> None:
        names = [plot.name for plot in plots]
        if names != self._names:
            self._names = names
            for name in names:
                if name not in self.views:
                    self._add_view(name)
            self._arrange()
            self._note_zooms()
        for plot in plots:
            self.views[plot.name].reads_out = not self._store.concealed
            self.views[plot.name].show_plot(plot)

    def shape(self, count: int) -> tuple[int, int]:
        return grid_shape(count, max(self.width(), 1), max(self.height(), 1))

    def set_large_type(self, large: bool) -> None:
        self._large_type = large
        for view in self.views.values():
            view.large_type = large
            view.refresh()

    def _add_view(self, name: str) -> None:
        view = self.views[name] = PlotView()
        view.setObjectName(f"plot_{name}")
        view.setParent(self)
        view.large_type = self._large_type
        view.view_chosen.connect(partial(self._look, name))
        view.enlarge_toggled.connect(partial(self._toggle_enlarged, name))
        if (drag := self.registry.kinds[name].drag) is None:
            view.drag_pans = True
            view.setStatusTip("Hover to read a curve.   Scroll to zoom.   Drag to pan.")
            return
        view.setStatusTip(
            f"Drag or press ← → to {drag.purpose}.   Scroll to zoom.   "
            "Right-drag or Shift-drag to pan."
        )
        view.dragged.connect(partial(self._drag, drag))
        view.nudged.connect(partial(self._nudge, drag))

    def _note_zooms(self) -> None:
        for name, view in self.views.items():
            view.set_zoom(self._store.scene.view_of(name))

    def _drag(self, drag: Drag[SceneT], x: float, y: float, view: View, gesture: object) -> None:
        self._store.replace(drag.to_point(self._store.scene, x, y, view), gesture)

    def _nudge(self, drag: Drag[SceneT], steps: int, view: View, gesture: object) -> None:
        self._store.replace(drag.by_steps(self._store.scene, steps, view), gesture)

    def _look(self, name: str, view: View | None, gesture: object) -> None:
        with suppress(InputError):  # the zoom simply stops at its limits
            self._store.replace(self._store.scene.zoomed(name, view), gesture)

    def _toggle_enlarged(self, name: str) -> None:
        scene = self._store.scene
        self._store.replace(replace(scene, enlarged=None if scene.enlarged else name))

    def _arrange(self) -> None:
        if not self._names:
            return
        rows, columns = self.shape(len(self._names))
        width, height = self.width() // columns, self.height() // rows
        for index, name in enumerate(self._names):
            row, column = divmod(index, columns)
            self.views[name].setGeometry(QRect(column * width, row * height, width, height))
        for name, view in self.views.items():
            view.setVisible(name in self._names)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme_of(self).background))

    def minimumSizeHint(self) -> QSize:
        return QSize(480, 300)
