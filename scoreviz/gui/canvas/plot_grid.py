"""Lays out a workspace's plots, in one font size and with their axes lined up."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, Generic

from PySide6.QtCore import QEvent, QRect, QSize, Signal
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.gui.canvas.plot_view import PlotView
from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.gui.store import Store
from scoreviz.gui.theme import body_font, current_theme
from scoreviz.plotting.layout.frame import Box, Frame
from scoreviz.plotting.layout.grid import cells, lined_up
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.registry import PlotRegistry, SceneT
from scoreviz.plotting.style import Space, Type

_SMALLEST_TYPE = 9  # pixels
_SMALLEST_CELL = (29, 16.5)  # in ems: type shrinks in a smaller one
_GROWTH = 0.55  # type grows once this share of the largest that would fit exceeds the usual
_LARGE_CELL_WIDTH = 26  # in ems
_LARGE_TYPE = 1.11  # pixels, over the root of a cell's height: the data get most of any extra
_DEFERRED = QEvent.Type.LayoutRequest  # Qt merges these while they wait
_RESTYLING_EVENTS = (
    QEvent.Type.PaletteChange,
    QEvent.Type.FontChange,
    QEvent.Type.StyleChange,
    QEvent.Type.DevicePixelRatioChange,
    QEvent.Type.Resize,
    QEvent.Type.Show,
)


def type_size(width: float, height: float, usual: int, *, large: bool) -> int:
    """Return the font size in pixels for a cell of this size. `large` is for presenting."""
    if large:
        size = min(width / _LARGE_CELL_WIDTH, _LARGE_TYPE * math.sqrt(height))
    else:
        room = min(width / _SMALLEST_CELL[0], height / _SMALLEST_CELL[1])
        size = min(room, max(usual, _GROWTH * room))
    return round(max(size, _SMALLEST_TYPE))


class PlotGrid(QWidget, Generic[SceneT]):
    """Keeps one `PlotView` for each plot name, made when that plot is first shown."""

    clicked = Signal(str, float, float)  # the name of a plot whose kind has a `click`, x and y

    def __init__(self, store: Store[SceneT, Any], registry: PlotRegistry[SceneT, Any]) -> None:
        self._plots: Sequence[Plot] = ()
        self._deferred = False
        super().__init__()
        self._store, self.registry = store, registry
        self.views: dict[str, PlotView] = {}
        self._arranged_for: object = None
        self._style: CanvasStyle | None = None
        self._frames: list[Frame] = []
        self._large_type = False

    def show_plots(self, plots: Sequence[Plot]) -> None:
        """Show these plots, and hide the others."""
        self._plots = [self._store.hidden_parts.over(plot) for plot in plots]
        for plot in plots:
            if plot.name not in self.views:
                self._add_view(plot.name)
        self._refresh()

    def set_large_type(self, large: bool) -> None:
        """Switch to or from the large font that is used for presenting."""
        self._large_type = large
        self._refresh()

    def _refresh(self) -> None:
        if not (self._plots and self.isVisible()):  # it catches up when it is shown
            return
        if not self.updatesEnabled():  # the window is being rearranged, so wait for the end of that
            QApplication.postEvent(self, QEvent(_DEFERRED))
            self._deferred = True
            return
        self._deferred = False
        frames = [
            (p.name, p.title, p.x_title, p.y_title, p.view, p.log_y, p.x_names, p.y_names)
            for p in self._plots
        ]
        state = frames, self.size(), current_theme(), self.font(), self._large_type
        if state != self._arranged_for:
            self._arranged_for = state
            self._arrange()
        assert self._style is not None
        for plot, frame in zip(self._plots, self._frames, strict=True):
            self.views[plot.name].show_plot(plot, self._style, frame)
        shown = {plot.name for plot in self._plots}
        for name, view in self.views.items():
            if view.isHidden() == (name in shown):
                view.setVisible(name in shown)

    def _add_view(self, name: str) -> None:
        view = self.views[name] = PlotView(self._store, self.registry.kinds[name])
        view.setObjectName(f"{self._store.prefix}plot_{name}")
        view.setParent(self)
        view.hide()  # until it has its place
        view.log_button.setObjectName(f"{self._store.prefix}log_{name}")
        if self.registry.kinds[name].click:
            view.clicked.connect(partial(self.clicked.emit, name))

    def _arrange(self) -> None:
        """Give each view its cell, and choose one font size and frames that line up."""
        plots, margin = self._plots, 0 if self._large_type else Space.MEDIUM
        boxes = cells(plots, max(self.width() - margin, 1), max(self.height(), 1))
        places = [
            QRect(int(b.left) + margin, int(b.top), int(b.width), int(b.height)) for b in boxes
        ]
        usual, theme = max(self.fontInfo().pixelSize(), Type.BODY_PIXELS), current_theme()
        em = min(type_size(box.width, box.height, usual, large=self._large_type) for box in boxes)
        if self._style is None or (self._style.theme, self._style.em) != (theme, em):
            self._style = CanvasStyle(theme, body_font(), em)
        in_ems = [self._style.in_ems(Box(p.x(), p.y(), p.width(), p.height())) for p in places]
        numbers = [str(index + 1) if len(plots) > 1 else "" for index in range(len(plots))]
        self._frames = lined_up(plots, in_ems, self._style.measure, numbers)
        for plot, place in zip(plots, places, strict=True):
            self.views[plot.name].setGeometry(place)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in _RESTYLING_EVENTS or (event.type() == _DEFERRED and self._deferred):
            self._refresh()
        return handled

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 160)
