"""The File menu: opening and saving scenes, the recent ones, and data for a workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import DataFiles, Workspaces
from scoreviz.gui.dialogs.common import ask_for_file, settings, show_warning
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.widgets.buttons import add_action, add_menu
from scoreviz.gui.worker import Worker
from scoreviz.scenes.files import SCENE_SUFFIXES
from scoreviz.scenes.kind import any_scene_from, kind_named

_MOST_RECENT = 8


def _recent() -> list[str]:
    return [line for line in str(settings().value("recent", "")).split("\n") if line]


def _open_and_check(path: Path, workspaces: Workspaces) -> BaseScene:
    scene = any_scene_from({"scene": path}, workspaces)
    with located(str(path)):
        kind_named(scene.kind, workspaces).solve(scene)
    return scene


class FileMenu(QMenu):
    """Opens and saves scenes, and keeps track of the file that belongs to each."""

    opened = Signal(object)  # a scene
    notified = Signal(str)

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&File", window)
        self._tabs, self._window = tabs, window
        self._files: dict[object, Path] = {}  # by the origin of the scene that each belongs to
        self.reader = Worker(self, "formula")
        self.reader.failed.connect(partial(show_warning, window))
        add_action(self, "&Open a scene…", self._ask_to_open, "Ctrl+O", name="open_scene")
        self.recent_menu = add_menu(self, "Open &recent")
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._savers = [
            add_action(self, "&Save the scene", self._save, "Ctrl+S", name="save_scene"),
            add_action(
                self, "Save the scene &as…", self._ask_to_save, "Ctrl+Shift+S", name="save_as"
            ),
        ]
        self.addSeparator()
        for index, entry in enumerate(tabs.entries):
            if files := entry.files:
                ask = partial(self._ask_for_data, index, files)
                add_action(self, files.menu_text, ask, files.shortcut, name=files.action_name)
        tabs.switched.connect(self._enable_saving)
        tabs.changed.connect(self._show_title)

    @property
    def _path(self) -> Path | None:
        """Return the file that the scene on screen came from, or was last saved to."""
        return self._files.get(self._tabs.current.store.origin)

    def _show_title(self) -> None:
        self._window.setWindowTitle(f"{self._path.name} – scoreviz" if self._path else "scoreviz")

    def _enable_saving(self) -> None:
        for action in self._savers:
            action.setEnabled(bool(self._tabs.current.scene_text()))

    def _ask_for_data(self, index: int, files: DataFiles) -> None:
        title = files.menu_text.replace("&", "").removesuffix("…")
        self._tabs.show_at(index)
        ask_for_file(self._window, title, files.name_filter, partial(self._tabs.open_at, index))

    def _ask_to_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SCENE_SUFFIXES)
        kinds = f"Scenes and exported figures ({patterns})"
        ask_for_file(self._window, "Open a scene", kinds, self._open_scene)

    def open(self, path: Path) -> None:
        """Open a scene or, for any other suffix, a data file."""
        if path.suffix.lower() in SCENE_SUFFIXES:
            self._open_scene(path)
        else:
            self._tabs.open_data(path)

    def _open_scene(self, path: Path) -> None:
        self.reader.start(
            lambda _: _open_and_check(path, self._tabs.entries), partial(self._show, path)
        )

    def _show(self, path: Path, scene: BaseScene) -> None:
        self.opened.emit(scene)
        self._remember(path, "Opened")

    def _save(self) -> None:
        if self._path:
            self._save_to(self._path)
        else:
            self._ask_to_save()

    def _ask_to_save(self) -> None:
        ask_for_file(
            self._window, "Save the scene", "Scenes (*.scoreviz)", self._save_to, "scene.scoreviz"
        )

    def _save_to(self, path: Path) -> None:
        try:
            with replacing(path) as stream:
                stream.write(self._tabs.current.scene_text().encode())
        except InputError as error:
            show_warning(self._window, str(error))
        else:
            self._remember(path, "Saved")

    def _remember(self, path: Path, verb: str) -> None:
        # Saving must never write JSON over the picture that a scene came from.
        if path.suffix.lower() == ".scoreviz":
            self._files = {
                origin: file
                for origin, file in self._files.items()
                if file.resolve() != path.resolve()  # a file belongs to one scene
            }
            self._files[self._tabs.current.store.origin] = path.absolute()
        self._show_title()
        names = list(dict.fromkeys([str(path.absolute()), *_recent()]))
        settings().setValue("recent", "\n".join(names[:_MOST_RECENT]))
        self.notified.emit(f"{verb} {path}")

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for name in _recent():
            add_action(
                self.recent_menu, name.replace("&", "&&"), partial(self._open_scene, Path(name))
            )
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("No scene has been opened or saved yet").setEnabled(False)
