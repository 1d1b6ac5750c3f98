"""The protocol between the main window and a workspace. The window knows nothing else of one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.export.save import Sheet
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.store import Store


class Exportable(NamedTuple):
    titles: Mapping[str, str]  # of every plot that could be exported, by name
    shown: Sequence[str]
    sheet: Callable[[list[str]], Sheet]
    protected: Path | None = None  # the data file, which no export may replace


class SidePanel(NamedTuple):
    title: str
    widget: QWidget
    shortcut: str


class PresenterKeys(NamedTuple):
    """Keys that stand in for a control while presenting."""

    hint: str
    actions: Mapping[str, Callable[[], object]]
    part: str = ""  # while a lesson hides this, the keys work but their hint is left out


class Workspace(QObject):
    """A subclass sets the five attributes and gives its `sheet`. All else is optional.

    Undo, zoom and the choice of plots need nothing more: they work on the store's scene.
    """

    told = Signal(str)  # news for the top bar
    handed = Signal(object)  # a scene, for whichever workspace shows its kind

    store: Store[Any, Any]
    controls: QWidget  # for the controls dock
    status: QWidget  # goes above the stage
    stage: QWidget  # the plots, or something that holds them
    plots: PlotGrid[Any]

    view_actions: Sequence[QAction] = ()
    side_panels: Sequence[SidePanel] = ()

    def sheet(self, scene: Any, result: Any) -> Sheet:
        """The figure of a result, with the plots that the scene shows."""
        raise NotImplementedError

    def exportable(self) -> Exportable | None:
        """What is on screen now, or None while there is nothing to export."""
        scene, result, veil = self.store.solved, self.store.result, self.store.veil

        def sheet(names: list[str]) -> Sheet:
            chosen = scene if tuple(names) == scene.shown else scene.showing(names)
            whole = self.sheet(chosen, result)
            return whole._replace(plots=[veil.over(plot) for plot in whole.plots])

        return Exportable(self.plots.registry.titles, scene.shown, sheet)

    def scene_text(self) -> str:
        """The content of a scene file; empty if this workspace saves none."""
        return ""

    def command(self) -> str:
        """The command line that gives what is on screen; empty if there is none."""
        return ""

    def open(self, path: Path) -> None:
        """Open a data file, if this kind of workspace takes any."""
        raise NotImplementedError

    def presenter_keys(self) -> list[PresenterKeys]:
        return []

    def present(self, scale: float | None) -> None:
        """Adapt to being shown to a room, with type this much larger; or go back, for None."""

    def pause(self) -> None:
        """Stop whatever moves by itself."""

    def escape(self) -> None:
        self.store.replace(replace(self.store.scene, enlarged=None))


class DataFiles(NamedTuple):
    """The files that a workspace opens, and the File menu's entry for them."""

    action_name: str
    menu_text: str
    shortcut: str
    name_filter: str
    takes: Callable[[Path], bool]


@dataclass(frozen=True)
class WorkspaceKind:
    """All that the window needs before the workspace is built, which is on first use."""

    title: str
    build: Callable[[QWidget, Any], Workspace]  # given the window, and a first scene or None
    scene_kind: str | None = None  # of the scenes that it takes from files and lessons
    files: DataFiles | None = None
    slow_imports: tuple[str, ...] = ()  # modules without Qt, to be imported while the user is idle
