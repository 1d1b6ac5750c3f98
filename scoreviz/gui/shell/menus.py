"""The Edit and View menus, and the pop-up menu that goes to a control."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QMainWindow, QMenu, QWidget

from scoreviz.gui.dialogs.common import settings
from scoreviz.gui.dialogs.export import copy_picture
from scoreviz.gui.store import Store
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.theme import SYSTEM, choose_theme, current_theme
from scoreviz.gui.widgets.basic import scroll_to
from scoreviz.gui.widgets.buttons import add_action, add_menu
from scoreviz.gui.worker import Worker
from scoreviz.plotting.export.page import parse_page


class EditMenu(QMenu):
    """Offers undo, redo, and copying the figure or its command."""

    notified = Signal(str)

    def __init__(self, tabs: Tabs, window: QWidget) -> None:
        super().__init__("&Edit", window)
        self._tabs, self._window = tabs, window
        self._copier = Worker(self, "matplotlib")
        undo = QKeySequence.keyBindings(QKeySequence.StandardKey.Undo)
        redo = QKeySequence("Ctrl+Y"), *QKeySequence.keyBindings(QKeySequence.StandardKey.Redo)
        self._undo = add_action(self, "&Undo", lambda: self._store.undo(), *undo, name="undo")
        self._redo = add_action(self, "&Redo", lambda: self._store.redo(), *redo, name="redo")
        self.addSeparator()
        add_action(self, "Copy &figure", self._copy_figure, "Ctrl+Shift+C", name="copy_figure")
        add_action(self, "Copy as &command", self._copy_command, "Ctrl+K", name="copy_command")
        tabs.changed.connect(self._refresh)

    @property
    def _store(self) -> Store[Any, Any]:
        return self._tabs.current.store

    def _refresh(self) -> None:
        self._undo.setEnabled(self._store.can_undo)
        self._redo.setEnabled(self._store.can_redo)

    def _copy_figure(self) -> None:
        if (source := self._tabs.current.exportable()) is None:
            return
        figure_spec = source.figure_spec(list(source.shown))
        page = parse_page(
            {},
            len(figure_spec.plots),
            saved={"theme": current_theme().name} | figure_spec.saved_options,
        )

        def done(png: bytes) -> None:
            copy_picture(png)
            self.notified.emit("Copied the figure.")

        self._copier.start(lambda _: figure_spec.image_bytes("png", page), done)

    def _copy_command(self) -> None:
        if command := self._tabs.current.command():
            QApplication.clipboard().setText(command)
            self.notified.emit(f"Copied: {command}")


def _plot_keys() -> list[str]:
    """List the keys that toggle plots: Ctrl with a digit, then, except on macOS, Alt with one."""
    digits = range(1, 10)
    alts = [QKeySequence.mnemonic(f"&{digit}").toString() for digit in digits]
    return [*(f"Ctrl+{digit}" for digit in digits), *alts]


class ViewMenu(QMenu):
    """Offers the choice of plots and of theme."""

    def __init__(self, tabs: Tabs, parent: QWidget) -> None:
        super().__init__("&View", parent)
        self._tabs = tabs
        self._toggles = [
            add_action(self, "", partial(self._toggle, index), key)
            for index, key in enumerate(_plot_keys())
        ]
        for action in self._toggles:
            action.setCheckable(True)
        self.addSeparator()
        self._reset = add_action(self, "Reset &zoom", self._reset_zoom, "Ctrl+0", name="reset_zoom")
        self._add_themes(add_menu(self, "&Theme"))
        self.addSeparator()
        tabs.switched.connect(self._label_plot_actions)
        # A result may bring plots of another kind.
        self.aboutToShow.connect(self._label_plot_actions)
        tabs.changed.connect(self._check_shown_plots)

    def add_workspace_actions(self, actions: Sequence[QAction]) -> None:
        """Add the actions that a workspace brings."""
        self.insertActions(self._reset, actions)

    @property
    def _titles(self) -> dict[str, str]:
        return self._tabs.current.plots.registry.titles

    def _reset_zoom(self) -> None:
        store = self._tabs.current.store
        store.replace(replace(store.scene, zoom=()))

    def _add_themes(self, menu: QMenu) -> None:
        group, saved = QActionGroup(menu), str(settings().value("theme", SYSTEM))
        for name, title in ((SYSTEM, "Follow the &system"), ("light", "&Light"), ("dark", "&Dark")):
            action = add_action(
                menu, title, partial(self._choose_theme, name), name=f"theme_{name}"
            )
            action.setCheckable(True)
            action.setChecked(name == saved)
            group.addAction(action)
        if saved != SYSTEM:
            choose_theme(saved)

    def _choose_theme(self, name: str) -> None:
        settings().setValue("theme", name)
        choose_theme(name)

    def _toggle(self, index: int) -> None:
        store, registry = self._tabs.current.store, self._tabs.current.plots.registry
        store.replace(registry.toggled(store.scene, list(self._titles)[index]))
        self._check_shown_plots()

    def _label_plot_actions(self) -> None:
        for index, action in enumerate(self._toggles):
            action.setVisible(index < len(self._titles))
        for action, (name, title) in zip(self._toggles, self._titles.items(), strict=False):
            action.setText(title)
            action.setObjectName(f"show_{name}")

    def _check_shown_plots(self) -> None:
        shown = self._tabs.current.store.scene.plots
        for action, name in zip(self._toggles, self._titles, strict=False):
            action.setChecked(name in shown)


_MNEMONIC = re.compile(r"(?<!&)&\w")


def show_go_to_menu(window: QMainWindow) -> None:
    """Pop up a menu of all that Alt with a letter reaches, since macOS has no such keys."""
    menu = QMenu(window)
    menu.setObjectName("places")
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, go in _reachable_controls(window):
        add_action(menu, text, go)
    menu.addSeparator()
    menu.addActions(window.menuBar().actions())
    menu.popup((window.centralWidget() or window).mapToGlobal(QPoint()))
    menu.setActiveAction(menu.actions()[0])


def _reachable_controls(window: QWidget) -> Iterator[tuple[str, Callable[[], None]]]:
    showing = [each for each in window.findChildren(QWidget) if each.isVisible()]
    usable = [each for each in showing if each.window() is window and each.isEnabled()]
    for widget in sorted(usable, key=lambda each: each.mapTo(window, QPoint()).y()):
        if isinstance(widget, QLabel) and widget.buddy() and _MNEMONIC.search(widget.text()):
            yield widget.text(), partial(_focus, widget.buddy())
        elif isinstance(widget, QAbstractButton) and _MNEMONIC.search(widget.text()):
            yield widget.text().strip(), partial(_press, widget)


def _focus(control: QWidget) -> None:
    control.setFocus(Qt.FocusReason.ShortcutFocusReason)
    scroll_to(control)


def _press(button: QAbstractButton) -> None:
    _focus(button)
    button.click()
