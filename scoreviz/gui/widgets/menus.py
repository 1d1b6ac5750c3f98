"""One-line makers of menu actions."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

Shortcut = str | QKeySequence.StandardKey


def make_action(
    owner: QObject, text: str, run: Callable[[], object], *shortcuts: Shortcut, name: str = ""
) -> QAction:
    action = QAction(text, owner)
    action.setObjectName(name)
    keys = [
        sequence
        for shortcut in shortcuts
        for sequence in (
            [QKeySequence(shortcut)]
            if isinstance(shortcut, str)
            else QKeySequence.keyBindings(shortcut)
        )
    ]
    # A key listed twice would be ambiguous, and fire nothing.
    action.setShortcuts(list({key.toString(): key for key in keys}.values()))
    action.triggered.connect(lambda: run())
    return action


def add_action(
    menu: QMenu, text: str, run: Callable[[], object], *shortcuts: Shortcut, name: str = ""
) -> QAction:
    menu.addAction(action := make_action(menu, text, run, *shortcuts, name=name))
    return action


def add_menu(parent: QMenu, title: str) -> QMenu:
    menu = QMenu(title, parent)
    parent.addMenu(menu)
    return menu


def keys_of(action: QAction) -> str:
    """Its shortcut as this system writes it: Ctrl+P, or ⌘P."""
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
