"""Lays out a workspace's plots, and writes every gesture on them to the workspace's store."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Generic

from PySide6.QtCore import QEvent, QRect, QSize, Signal
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.view import View
from scoreviz.gui.canvas.plot_view import PlotView
from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.gui.store import Store
from scoreviz.gui.theme import body_font, current_theme
from scoreviz.plotting.layout.frame import Box, Frame
from scoreviz.plotting.layout.grid import cells, lined_up
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.registry import Drag, Grip, Hold, PlotRegistry, SceneT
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

    def __init__(
        self, store: Store[SceneT, Any], registry: PlotRegistry[SceneT, Any], prefix: str = ""
    ) -> None:
        """Make an empty grid. `prefix` keeps two workspaces' widget names apart."""
        self._plots: Sequence[Plot] = ()
        self._deferred = False
        super().__init__()
        self._store, self.registry, self.prefix = store, registry, prefix
        self.views: dict[str, PlotView] = {}
        self._arranged_for: object = None
        self._style: CanvasStyle | None = None
        self._frames: list[Frame] = []
        self._large_type = False
        store.edited.connect(self._note_zooms)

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
        if not self._plots:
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
            self.views[plot.name].reads_out = not self._store.hidden_parts.answers
            self.views[plot.name].show_plot(plot, self._style, frame)
        shown = {plot.name for plot in self._plots}
        for name, view in self.views.items():
            if view.isHidden() == (name in shown):
                view.setVisible(name in shown)

    def _add_view(self, name: str) -> None:
        view = self.views[name] = PlotView(takes_log=bool(self.registry.kinds[name].build_log))
        view.setObjectName(f"{self.prefix}plot_{name}")
        view.setParent(self)
        view.set_zoom(self._store.scene.view_of(name))
        view.log_button.setObjectName(f"{self.prefix}log_{name}")
        view.log_toggled.connect(partial(self._set_log, name))
        view.view_chosen.connect(partial(self._set_zoom, name))
        view.enlarge_toggled.connect(partial(self._toggle_enlarged, name))
        kind, hints = self.registry.kinds[name], []
        if kind.grip:
            hints.append(f"Drag a dot to {kind.grip.purpose}.")
            view.gripped.connect(partial(self._grip, kind.grip))
        if kind.click:
            hints.append(f"Click to {kind.click}.")
            view.clicked.connect(partial(self.clicked.emit, name))
        if (drag := kind.drag) is None:
            view.drag_pans = True
            hints = [*hints, "Scroll to zoom.", "Drag to pan."]
            view.setStatusTip(
                "   ".join(hints if kind.click else ["Hover to read a curve.", *hints])
            )
            return
        keys = "← → ↑ ↓" if drag.by_steps_up else "← →"
        hints.append(f"Drag{' elsewhere' if kind.grip else ''} or press {keys} to {drag.purpose}.")
        view.setStatusTip(
            "   ".join([*hints, "Scroll to zoom.", "Right-drag or Shift-drag to pan."])
        )
        view.followers = drag.points
        view.dragged.connect(partial(self._drag, drag))
        view.nudged.connect(partial(self._nudge, drag))

    def _note_zooms(self) -> None:
        for name, view in self.views.items():
            view.set_zoom(self._store.scene.view_of(name))

    def _drag(self, drag: Drag[SceneT], x: float, y: float, view: View, gesture: object) -> None:
        self._store.replace(drag.to_point(self._store.scene, x, y, view), gesture)

    def _grip(
        self, grip: Grip[SceneT], handle: int, x: float, y: float, view: View, gesture: object
    ) -> None:
        hold = Hold(handle, x, y, view, self._store.result)
        self._store.replace(grip.to_point(self._store.scene, hold), gesture)

    def _nudge(self, drag: Drag[SceneT], across: int, up: int, view: View, gesture: object) -> None:
        step = drag.by_steps_up if up and drag.by_steps_up else drag.by_steps
        self._store.replace(step(self._store.scene, across + up, view), gesture)

    def _set_zoom(self, name: str, view: View | None, gesture: object) -> None:
        with suppress(InputError):  # the zoom simply stops at its limits
            self._store.replace(self._store.scene.zoomed(name, view), gesture)

    def _toggle_enlarged(self, name: str) -> None:
        scene = self._store.scene
        self._store.replace(replace(scene, enlarged=None if scene.enlarged else name))

    def _set_log(self, name: str, log: bool) -> None:
        self._store.replace(self._store.scene.with_log(name, log))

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
        in_ems = [Box(p.x() / em, p.y() / em, p.width() / em, p.height() / em) for p in places]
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
