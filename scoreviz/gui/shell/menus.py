"""The File, Edit and View menus, and the pop-up menu that goes to a control."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMainWindow, QMenu, QWidget

from scoreviz.core.documents import located
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import DataFiles
from scoreviz.gui.dialogs.common import ask_for_file, settings, show_warning
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.theme import SYSTEM, choose_theme, current_theme
from scoreviz.gui.widgets.basic import named, scroll_to
from scoreviz.gui.widgets.buttons import add_action, add_menu
from scoreviz.gui.widgets.labels import reporting
from scoreviz.gui.worker import Worker
from scoreviz.plotting.export.page import parse_page
from scoreviz.scenes.files import SCENE_SUFFIXES, scene_json
from scoreviz.scenes.kind import any_scene_from, kind_named

_MOST_RECENT = 8
_THEMES = {SYSTEM: "Follow the &system", "light": "&Light", "dark": "&Dark"}
_MNEMONIC = re.compile(r"(?<!&)&\w")


def _recent() -> list[str]:
    return [line for line in str(settings().value("recent", "")).split("\n") if line]


class FileMenu(QMenu):
    """Opens, saves and exports scenes, and keeps track of the file that belongs to each."""

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&File", window)
        self._tabs, self._window = tabs, window
        self._files: dict[object, Path] = {}  # by the origin of the scene that each belongs to
        self.reader = Worker(self, "formula", partial(show_warning, window))
        add = partial(add_action, self)
        add("&Open a scene…", self._ask_to_open, "Ctrl+O", name="open_scene")
        self.recent_menu = add_menu(self, "Open &recent")
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._savers = [
            add("&Save the scene", self._save, "Ctrl+S", name="save_scene"),
            add("Save the scene &as…", self._ask_to_save, "Ctrl+Shift+S", name="save_as"),
        ]
        self.addSeparator()
        for index, entry in enumerate(tabs.entries):
            if files := entry.files:
                ask = partial(self._ask_for_data, index, files)
                add(files.menu_text, ask, files.shortcut, name=files.action_name)
        add("&Export figure…", self.export, "Ctrl+E", name="export")
        self.addSeparator()
        add("&Quit", window.close, "Ctrl+Q")
        tabs.changed.connect(self._refresh)

    @property
    def _path(self) -> Path | None:
        """Return the file that the scene on screen came from, or was last saved to."""
        return self._files.get(self._tabs.current.store.origin)

    def _refresh(self) -> None:
        self._window.setWindowTitle(f"{self._path.name} – scoreviz" if self._path else "scoreviz")
        for action in self._savers:
            action.setEnabled(not self._tabs.entries[self._tabs.index].files)

    def _ask_for_data(self, index: int, files: DataFiles) -> None:
        title = files.menu_text.replace("&", "").removesuffix("…")
        self._tabs.show_at(index)
        ask_for_file(self._window, title, files.name_filter, partial(self._tabs.open_at, index))

    def _ask_to_open(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SCENE_SUFFIXES)
        kinds = f"Scenes and exported figures ({patterns})"
        ask_for_file(self._window, "Open a scene", kinds, self.open_scene)

    def open_scene(self, path: Path) -> None:
        """Read and solve a scene file on another thread, and then show it or say why not."""
        workspaces = self._tabs.entries

        def read(_: Progress) -> BaseScene:
            scene = any_scene_from({"scene": path}, workspaces)
            with located(str(path)):
                kind_named(scene.kind, workspaces).solve(scene)
            return scene

        def show(scene: BaseScene) -> None:
            self._tabs.open_scene(scene)
            self._remember(path, "Opened")

        self.reader.start(read, show)

    def _save(self) -> None:
        if self._path:
            self._save_to(self._path)
        else:
            self._ask_to_save()

    def _ask_to_save(self) -> None:
        kinds = "Scenes (*.scoreviz)"
        ask_for_file(self._window, "Save the scene", kinds, self._save_to, "scene.scoreviz")

    def _save_to(self, path: Path) -> None:
        with reporting(partial(show_warning, self._window)):
            with replacing(path) as stream:
                stream.write(scene_json(self._tabs.current.store.scene).encode())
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
        self._refresh()
        names = list(dict.fromkeys([str(path.absolute()), *_recent()]))
        settings().setValue("recent", "\n".join(names[:_MOST_RECENT]))
        self._tabs.notified.emit(f"{verb} {path}")

    def _list_recent(self) -> None:
        menu = self.recent_menu
        menu.clear()
        for name in _recent():
            add_action(menu, name.replace("&", "&&"), partial(self.open_scene, Path(name)))
        if menu.isEmpty():
            menu.addAction("No scene has been opened or saved yet").setEnabled(False)

    def export(self) -> None:
        """Open the export dialog on what the current workspace shows."""
        from scoreviz.gui.dialogs.export import ExportDialog  # it is too slow for start-up

        self._tabs.current.pause()
        if (source := self._tabs.current.exportable()) is None:
            self._tabs.notified.emit("There is nothing here to export yet.")
            return
        dialog = ExportDialog(self._window, source)
        dialog.exported.connect(self._tabs.notified)
        dialog.open()


class EditMenu(QMenu):
    """Offers undo, redo, and copying the figure or its command."""

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&Edit", window)
        self._tabs, self._copier = tabs, Worker(self, "matplotlib")
        add = partial(add_action, self)
        undo = QKeySequence.keyBindings(QKeySequence.StandardKey.Undo)
        redo = QKeySequence("Ctrl+Y"), *QKeySequence.keyBindings(QKeySequence.StandardKey.Redo)
        self._undo = add("&Undo", lambda: tabs.current.store.undo(), *undo, name="undo")
        self._redo = add("&Redo", lambda: tabs.current.store.redo(), *redo, name="redo")
        self.addSeparator()
        add("Copy &figure", self._copy_figure, "Ctrl+Shift+C", name="copy_figure")
        add("Copy as &command", self._copy_command, "Ctrl+K", name="copy_command")
        tabs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self._undo.setEnabled(self._tabs.current.store.can_undo)
        self._redo.setEnabled(self._tabs.current.store.can_redo)

    def _copy_figure(self) -> None:
        from scoreviz.gui.dialogs.export import copy_picture

        if (source := self._tabs.current.exportable()) is None:
            return
        make, theme = partial(source.figure_spec, list(source.shown)), current_theme().name

        def draw(_: Progress) -> bytes:
            figure_spec = make()
            saved = {"theme": theme} | figure_spec.saved_options
            return figure_spec.image_bytes("png", parse_page({}, len(source.shown), saved=saved))

        def done(png: bytes) -> None:
            copy_picture(png)
            self._tabs.notified.emit("Copied the figure.")

        self._copier.start(draw, done)

    def _copy_command(self) -> None:
        if command := self._tabs.current.command():
            QApplication.clipboard().setText(command)
            self._tabs.notified.emit(f"Copied: {command}")


class ViewMenu(QMenu):
    """Offers the choice of plots and of theme. A workspace's own actions go before `reset_zoom`."""

    def __init__(self, tabs: Tabs, parent: QWidget) -> None:
        super().__init__("&View", parent)
        self._tabs, add = tabs, partial(add_action, self)
        # Ctrl with a digit toggles a plot. So, except on macOS, does Alt with one.
        keys = [QKeySequence(f"Ctrl+{digit}") for digit in range(1, 10)]
        keys += [QKeySequence.mnemonic(f"&{digit}") for digit in range(1, 10)]
        self._toggles = [add("", partial(self._toggle, k), key) for k, key in enumerate(keys)]
        self.addSeparator()
        self.reset_zoom = add("Reset &zoom", self._reset_zoom, "Ctrl+0", name="reset_zoom")
        self._add_themes(add_menu(self, "&Theme"))
        self.addSeparator()
        tabs.switched.connect(self._list_plots)
        self.aboutToShow.connect(self._list_plots)

    def _reset_zoom(self) -> None:
        store = self._tabs.current.store
        store.replace(replace(store.scene, zoom=()))

    def _add_themes(self, menu: QMenu) -> None:
        group, saved = QActionGroup(menu), str(settings().value("theme", SYSTEM))
        for name, title in _THEMES.items():
            choose = partial(self._choose_theme, name)
            action = group.addAction(add_action(menu, title, choose, name=f"theme_{name}"))
            action.setCheckable(True)
            action.setChecked(name == saved)
        if saved != SYSTEM:
            choose_theme(saved)

    def _choose_theme(self, name: str) -> None:
        settings().setValue("theme", name)
        choose_theme(name)

    def _toggle(self, index: int) -> None:
        store, registry = self._tabs.current.store, self._tabs.current.plots.registry
        store.replace(registry.toggled(store.scene, list(registry.titles)[index]))

    def _list_plots(self) -> None:
        scene, titles = self._tabs.current.store.scene, self._tabs.current.plots.registry.titles
        for index, action in enumerate(self._toggles):
            action.setVisible(index < len(titles))
        for action, (name, title) in zip(self._toggles, titles.items(), strict=False):
            action.setText(title)
            action.setObjectName(f"show_{name}")
            action.setCheckable(True)
            action.setChecked(name in scene.plots)


def show_go_to_menu(window: QMainWindow) -> None:
    """Pop up a menu of all that Alt with a letter reaches, since macOS has no such keys."""
    menu = named(QMenu(window), "places")
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    showing = [each for each in window.findChildren(QWidget) if each.isVisible()]
    usable = [each for each in showing if each.window() is window and each.isEnabled()]
    for widget in sorted(usable, key=lambda each: each.mapTo(window, QPoint()).y()):
        if isinstance(widget, QLabel) and widget.buddy() and _MNEMONIC.search(widget.text()):
            add_action(menu, widget.text(), partial(_go_to, widget.buddy()))
        elif isinstance(widget, QAbstractButton) and _MNEMONIC.search(widget.text()):
            add_action(menu, widget.text().strip(), partial(_go_to, widget))
    menu.addSeparator()
    menu.addActions(window.menuBar().actions())
    menu.popup((window.centralWidget() or window).mapToGlobal(QPoint()))
    menu.setActiveAction(menu.actions()[0])


def _go_to(control: QWidget) -> None:
    control.setFocus(Qt.FocusReason.ShortcutFocusReason)
    scroll_to(control)
    if isinstance(control, QAbstractButton):
        control.click()
