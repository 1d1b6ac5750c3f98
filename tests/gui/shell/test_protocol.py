"""A workspace that the window has never heard of gets all that the window offers."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from helpers.driver import CONTROL
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.core.scene import BaseScene
from scoreviz.core.view import View
from scoreviz.core.workspaces import DataFiles, WorkspaceEntry, Workspaces
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.store import Store
from scoreviz.gui.workspace import Workspace
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.marks import Curve, Plot, Role
from scoreviz.plotting.registry import Drag, PlotKind, PlotRegistry


@dataclass(frozen=True, kw_only=True)
class LevelScene(BaseScene):
    kind = "level"
    level: float = 0.5
    plots: tuple[str, ...] = ("level",)


def level_plot(scene, *_):
    line = Curve("level", Role.MAIN, np.array([0.0, 1]), np.full(2, scene.level))
    return Plot("x", "y", View(0, 1, 0, 1), (line,))


RAISE = Drag("raise it", lambda scene, x, y, _: replace(scene, level=round(y, 1)), None)
PLOTS = PlotRegistry(PlotKind("level", "A level line", level_plot, RAISE))


class LevelStore(Store):
    def solve_at_once(self, scene):
        return scene


class Level(Workspace):
    def __init__(self, window, _scene):
        super().__init__(window)
        self.store = LevelStore(LevelScene(), LevelScene(), self)
        self.controls, self.status = QLabel("Its controls"), QLabel("Its status")
        self.plot_area = self.plots = PlotGrid(self.store, PLOTS)
        self.store.changed.connect(self.draw)
        self.draw()

    def draw(self):
        self.plots.show_plots(PLOTS.plots(self.store.solved, self.store.result))

    def figure_spec(self, scene, result):
        return FigureSpec(PLOTS.plots(scene, result), f"At {result.level}")

    def open(self, path):
        self.store.replace(LevelScene(level=float(path.read_text())))


FILES = DataFiles("open_level", "Open a level…", "Ctrl+L", "*")


class LevelEntry(WorkspaceEntry):
    def build(self, window, scene):
        return Level(window, scene)


LEVEL = LevelEntry("level", "Level", "level", "Level", {}, FILES)
KINDS = Workspaces([WORKSPACES[0], LEVEL, *WORKSPACES[1:]])


def test_drop_drag_undo_export_and_present(open_window, tmp_path):
    app = open_window(kinds=KINDS)
    (tmp_path / "a.level").write_text("0.3")
    app.drop(tmp_path / "a.level")
    assert "Its controls" in app.text and "Its status" in app.text and not app["eta"].isVisible()
    app.wait(app.plot("level").isVisible)
    app.drag("level", (0.5, 0.6), (0.5, 0.8))
    assert app.scene.level == 0.8
    app.press(Qt.Key.Key_Z, CONTROL)
    assert app.scene.level == 0.3
    app.menu("export")
    app.dialog(ExportDialog).save_to(tmp_path / "a.svg")
    app.wait(lambda: "Saved" in app.text)
    assert "At 0.3" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    app.menu("present")
    assert app.plot("level").isVisible() and "Its controls" not in app.text
