"""What the rest of scoreviz knows about a workspace before any of its code is imported."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from scoreviz.core.errors import look_up


class DataFiles(NamedTuple):
    """The data files that a workspace opens, and the File menu's entry for them."""

    action_name: str
    menu_text: str
    shortcut: str
    name_filter: str


class WorkspaceEntry(NamedTuple):
    """One workspace in the list. Its modules are imported on first use, to keep start-up short."""

    kind: str  # its name in scene files and lessons
    title: str  # of its tab
    folder: str  # in scoreviz/workspaces
    tab: str  # the name of its class in the folder's gui/workspace.py
    commands: Mapping[str, str]  # the module of each command
    files: DataFiles | None = None  # with these it opens data files, and saves no scenes

    def module(self, name: str) -> Any:
        """Import one of the workspace's modules, such as 'lesson' or 'gui.workspace'."""
        return import_module(f"scoreviz.workspaces.{self.folder}.{name}")

    def build(self, window: object, scene: object) -> Any:
        """Build the workspace's tab in `window`, showing `scene` or, for None, the default."""
        return getattr(self.module("gui.workspace"), self.tab)(window, scene)


class Workspaces(tuple[WorkspaceEntry, ...]):
    """The list of workspaces, in the order of their tabs. The first is the default."""

    def named(self, kind: object) -> WorkspaceEntry:
        """Return the workspace for this kind of scene, or raise InputError."""
        return look_up("kind of scene,", kind, {entry.kind: entry for entry in self})

    def with_scene_files(self) -> "Workspaces":
        """Return the workspaces whose scenes can be saved."""
        return Workspaces(entry for entry in self if not entry.files)
