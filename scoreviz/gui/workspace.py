"""The protocol between the main window and a workspace. The window knows nothing else of one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.store import Store
from scoreviz.plotting.export.figure_spec import FigureSpec


class Exportable(NamedTuple):
    """Describes what the export dialog can make of a workspace."""

    titles: Mapping[str, str]  # of every plot that could be exported, by name
    shown: Sequence[str]
    figure_spec: Callable[[list[str]], FigureSpec]
    protected: tuple[Path, ...] = ()  # the data files, which no export may replace


class SidePanel(NamedTuple):
    """A panel that a workspace docks on the right, with the shortcut that shows it."""

    title: str
    widget: QWidget
    shortcut: str


class TypedOption(NamedTuple):
    """An option of the scene that can be typed while presenting."""

    option: str
    prompt: str
    example: str
    titles: Mapping[str, str] = {}  # of the choices that can be found, by name
    parse: Callable[[str], object] = str  # reads any other text


class PresenterKeys(NamedTuple):
    """Keys that stand in for a control while presenting."""

    hint: str
    actions: Mapping[str, Callable[[], object] | TypedOption]
    part: str = ""  # while a lesson hides this, the keys work but their hint is left out


class Workspace(QObject):
    """The base class of a workspace's widgets, as the main window sees them.

    A subclass sets `store`, `controls`, `status`, `plot_area` and `plots`, and implements
    `figure_spec`. All else is optional. Undo, zoom and the choice of plots work on the store's
    scene.
    """

    notified = Signal(str)  # a message for the top bar
    scene_requested = Signal(str, object)  # another workspace's kind, and options to open in it

    store: Store[Any, Any]
    controls: QWidget  # for the controls dock
    status: QWidget  # goes above the plot_area
    plot_area: QWidget  # the plots, or something that holds them
    plots: PlotGrid[Any]

    view_actions: Sequence[QAction] = ()
    side_panels: Sequence[SidePanel] = ()
    scale: float | None = None  # the factor on font sizes while it is presented

    @property
    def parts(self) -> tuple[QWidget, QWidget, QWidget]:
        return self.controls, self.status, self.plot_area

    def figure_spec(self, scene: Any, result: Any) -> FigureSpec:
        """Return the figure of a result, with the plots that the scene shows."""
        raise NotImplementedError

    def exportable(self) -> Exportable | None:
        """Return what is on screen now, or None while there is nothing to export."""
        scene, result, hidden_parts = self.store.solved, self.store.result, self.store.hidden_parts

        def figure_spec(names: list[str]) -> FigureSpec:
            chosen = scene if tuple(names) == scene.shown else scene.showing(names)
            return self.figure_spec(chosen, result).without(hidden_parts)

        return Exportable(self.plots.registry.titles, scene.shown, figure_spec)

    def command(self) -> str:
        """Return the command line that gives what is on screen, or '' if there is none."""
        return ""

    def open(self, path: Path) -> None:
        """Open a data file, if this kind of workspace takes any."""
        raise NotImplementedError

    def presenter_keys(self) -> list[PresenterKeys]:
        """List the keys that replace this workspace's controls in presentation mode."""
        return []

    def present(self, scale: float | None) -> None:
        """Enter presentation mode with text `scale` times as large, or leave it for None."""

    def pause(self) -> None:
        """Stop any animation."""

    def escape(self) -> None:
        """Respond to the Esc key. By default, show all plots again."""
        self.store.replace(replace(self.store.scene, enlarged=None))
