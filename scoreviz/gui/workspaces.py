"""The workspaces, in the order of their tabs. Each is imported when it is first shown."""

from typing import Any

from PySide6.QtWidgets import QWidget

from scoreviz.core.framing import Framed
from scoreviz.gui.dialogs.files import SCORE_FILES
from scoreviz.gui.shell.workspace import DataFiles, Workspace, WorkspaceKind
from scoreviz.model.scene import Scene


def _explorer(window: QWidget, scene: Scene | None) -> Workspace:
    from scoreviz.gui.explore.workspace import Explorer

    return Explorer(window, scene or Scene())


def _train(window: QWidget, scene: Any) -> Workspace:
    from scoreviz.gui.train.workspace import TrainWorkspace

    return TrainWorkspace(window, scene)


def _classes(window: QWidget, scene: Any) -> Workspace:
    from scoreviz.gui.classes.workspace import ClassWorkspace

    return ClassWorkspace(window, scene)


def _check(window: QWidget, _scene: object) -> Workspace:
    from scoreviz.gui.check.workspace import CheckWorkspace

    return CheckWorkspace(window)


_SCORES = DataFiles(
    "check_file",
    "&Check a score file…",
    "Ctrl+Shift+O",
    SCORE_FILES,
    takes=lambda _: True,  # a table of text can have any name
)
WORKSPACES = (
    WorkspaceKind("Explore", _explorer, scene_kind=Scene.kind),
    WorkspaceKind(
        "Train", _train, scene_kind="train", slow_imports=("scoreviz.export.train_sheet",)
    ),
    WorkspaceKind(
        "Three classes",
        _classes,
        scene_kind="classes",
        slow_imports=("scoreviz.export.classes_sheet",),
    ),
    WorkspaceKind("Check a model", _check, scene_kind=Framed.kind, files=_SCORES),
)
