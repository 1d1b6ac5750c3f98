"""Buttons, the fold, and helpers for menu actions."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from scoreviz.gui.theme import current_theme, icon
from scoreviz.gui.widgets.basic import column, scroll_to
from scoreviz.plotting.style import Space

Action = Callable[[], object]


class Button(QPushButton):
    """A push button whose `kind` is '', 'primary' or 'quiet'. Keywords are Qt's properties."""

    def __init__(
        self, text: str, action: Action, name: str = "", kind: str = "", **properties: Any
    ) -> None:
        properties = {"objectName": name, "autoDefault": False, **properties}
        super().__init__(text, **properties)
        self.setProperty("kind", kind)
        self.clicked.connect(lambda: action())


class IconButton(Button):
    """A button with a Lucide icon that follows the theme. Its other arguments are a Button's."""

    def __init__(self, glyph: str, text: str, *arguments: Any, **properties: Any) -> None:
        super().__init__(text, *arguments, **properties)
        self.show_as(glyph, text)

    def show_as(self, icon_name: str, text: str) -> None:
        self._icon_name = icon_name
        self.setText(text and f" {text}")  # Qt leaves no gap after an icon
        self._recolour()

    def _recolour(self) -> None:
        theme = current_theme()
        colours = {"primary": theme.background, "quiet": theme.blue} if self.text() else {}
        self.setIcon(icon(self._icon_name, colours.get(self.property("kind"), theme.muted)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_icon_name"):
            self._recolour()
        super().changeEvent(event)


def bare_icon(glyph: str, purpose: str, action: Action, name: str = "") -> IconButton:
    """Make a quiet button that is only an icon, with its purpose as a tooltip."""
    return IconButton(glyph, "", action, name, "quiet", toolTip=purpose, accessibleName=purpose)


class Fold(QWidget):
    """A heading that hides its contents until they are wanted."""

    def __init__(self, title: str, name: str, contents: QWidget) -> None:
        super().__init__()
        self.button = Button(title, self._bring_into_view, name, "fold", checkable=True)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.toggled.connect(contents.setVisible)
        self.setLayout(column(self.button, contents, spacing=0))
        contents.setContentsMargins(0, 0, 0, Space.LARGE)
        contents.hide()

    def unfold(self) -> None:
        self.button.setChecked(True)

    def _bring_into_view(self) -> None:
        if self.button.isChecked():
            scroll_to(self)


def add_action(
    owner: QWidget, text: str, run: Action, *shortcuts: str | QKeySequence, name: str = ""
) -> QAction:
    """Give a menu or a window an action that calls `run`, with any number of shortcuts."""
    owner.addAction(action := QAction(text, owner))
    action.setObjectName(name)
    keys = [QKeySequence(each) for each in shortcuts]
    # A key listed twice would be ambiguous, and fire nothing.
    action.setShortcuts(list({key.toString(): key for key in keys}.values()))
    action.triggered.connect(lambda: run())
    return action


def add_menu(parent: QMenu, title: str) -> QMenu:
    menu = QMenu(title, parent)
    parent.addMenu(menu)
    return menu


def shortcut_text(action: QAction) -> str:
    """Return an action's shortcut as this system writes it, such as Ctrl+P or ⌘P."""
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
