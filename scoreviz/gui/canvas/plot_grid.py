"""Plots side by side, and what a drag on each of the explorer's plots means."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.view import View
from scoreviz.gui.appearance import theme_of
from scoreviz.gui.canvas.plot_view import PlotView
from scoreviz.gui.store import Store
from scoreviz.plots.explore.build import shown_plots
from scoreviz.plots.layout.frame import grid_shape
from scoreviz.plots.layout.navigation import snapped
from scoreviz.plots.marks import Plot

_PROBED = ("risk", "loss")


class PlotGrid(QWidget):
    """Keeps one view for each plot name, made when first shown."""

    def __init__(self) -> None:
        super().__init__()
        self.views: dict[str, PlotView] = {}
        self._names: list[str] = []
        self._large_type = False

    def show_plots(self, plots: Sequence[Plot]) -> None:
        names = [plot.name for plot in plots]
        if names != self._names:
            self._names = names
            for name in names:
                if name not in self.views:
                    view = self.views[name] = PlotView()
                    view.setObjectName(f"plot_{name}")
                    view.setParent(self)
                    view.large_type = self._large_type
                    self.adopt(name, view)
            self._arrange()
        for plot in plots:
            self.views[plot.name].show_plot(plot)

    def adopt(self, name: str, view: PlotView) -> None:
        """Connect a new view's signals."""

    def shape(self, count: int) -> tuple[int, int]:
        return grid_shape(count, max(self.width(), 1), max(self.height(), 1))

    def set_large_type(self, large: bool) -> None:
        self._large_type = large
        for view in self.views.values():
            view.large_type = large
            view.refresh()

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


class ExplorerPlots(PlotGrid):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        scene = self._store.scene
        self.show_plots(shown_plots(self._store.analysis, concealed=self._store.concealed))
        for name in scene.shown:
            self.views[name].reads_out = not self._store.concealed
            self.views[name].reset_button.setVisible(scene.view_of(name) is not None)

    def adopt(self, name: str, view: PlotView) -> None:
        action = "move the probe (Esc removes it)" if name in _PROBED else "set η"
        view.setStatusTip(
            f"Drag or press ← → to {action}.   Scroll to zoom.   Right-drag or Shift-drag to pan."
        )
        view.dragged.connect(partial(self._drag, name))
        view.nudged.connect(partial(self._nudge, name))
        view.view_chosen.connect(partial(self._look, name))
        view.enlarge_toggled.connect(partial(self._toggle_enlarged, name))

    def _view(self, name: str) -> View:
        plot = self.views[name].content
        assert plot is not None
        return plot.view

    def _drag(self, name: str, x: float, y: float, gesture: object) -> None:
        view = self._view(name)
        if name in _PROBED:
            self._store.edit(gesture, probe=snapped(x, view.width))
            return
        eta = snapped(y, view.height) if name == "link" else snapped(x, view.width)
        if name == "psi":  # its axis is |2η − 1|
            eta = (1 + (self._store.analysis.bayes_class or 1) * max(eta, Fraction(0))) / 2
        self._store.edit(gesture, eta=min(max(eta, Fraction(0)), Fraction(1)))

    def _nudge(self, name: str, direction: int, gesture: object) -> None:
        view, scene = self._view(name), self._store.scene
        if name in _PROBED:
            step = 4 * snapped(view.width / 200, view.width)
            self._store.edit(
                gesture, probe=snapped(scene.probe or 0, view.width) + direction * step
            )
        else:
            self.step_eta(direction, gesture)

    def step_eta(self, hundredths: int, gesture: object) -> None:
        position = round(100 * self._store.scene.eta) + hundredths
        self._store.edit(gesture, eta=Fraction(min(max(position, 0), 100), 100))

    def _look(self, name: str, view: View | None, gesture: object) -> None:
        with suppress(InputError):  # the zoom simply stops at its limits
            self._store.replace(self._store.wanted.zoomed(name, view), gesture)

    def _toggle_enlarged(self, name: str) -> None:
        self._store.edit(enlarged=None if self._store.scene.enlarged else name)
