"""Opening and saving scenes, and the list of recent ones."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.export.open_scene import SCENE_SUFFIXES, open_scene
from scoreviz.gui.dialogs.files import ask_for_file, settings
from scoreviz.gui.store import Store
from scoreviz.gui.widgets.basic import complain
from scoreviz.gui.widgets.menus import add_action, add_menu
from scoreviz.gui.worker import Worker
from scoreviz.model.scene import Scene
from scoreviz.model.scene_file import scene_json
from scoreviz.plots.explore.build import warmed

_MOST_RECENT = 8


def _recent() -> list[str]:
    return [line for line in str(settings().value("recent", "")).split("\n") if line]


class SceneFiles(QObject):
    opened = Signal()
    told = Signal(str)

    def __init__(self, store: Store, window: QWidget, menu: QMenu) -> None:
        super().__init__(window)
        self._store, self._window = store, window
        self._path: Path | None = None
        self._reader = Worker(self, "formula")
        self._reader.failed.connect(partial(complain, window))
        add_action(menu, "&Open a scene…", self._ask_to_open, "Ctrl+O", name="open_scene")
        self.recent_menu = add_menu(menu, "Open &recent")
        self.recent_menu.aboutToShow.connect(self._list_recent)
        add_action(menu, "&Save the scene", self._save, "Ctrl+S", name="save_scene")
        add_action(menu, "Save the scene &as…", self._ask_to_save, "Ctrl+Shift+S", name="save_as")

    def _ask_to_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SCENE_SUFFIXES)
        ask_for_file(
            self._window, "Open a scene", f"Scenes and exported figures ({patterns})", self.open
        )

    def open(self, path: Path) -> None:
        self._reader.start(lambda _: warmed(open_scene(path)), partial(self._show, path))

    def _show(self, path: Path, scene: Scene) -> None:
        self.opened.emit()
        self._store.replace(scene)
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
                stream.write(scene_json(self._store.scene).encode())
        except InputError as error:
            complain(self._window, str(error))
        else:
            self._remember(path, "Saved")

    def _remember(self, path: Path, verb: str) -> None:
        # Saving must never write JSON over the picture that a scene came from.
        self._path = path if path.suffix.lower() == ".scoreviz" else None
        self._window.setWindowTitle(f"{path.name} – scoreviz" if self._path else "scoreviz")
        names = list(dict.fromkeys([str(path.absolute()), *_recent()]))
        settings().setValue("recent", "\n".join(names[:_MOST_RECENT]))
        self.told.emit(f"{verb} {path}")

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for name in _recent():
            add_action(self.recent_menu, name.replace("&", "&&"), partial(self.open, Path(name)))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("No scene has been opened or saved yet").setEnabled(False)
