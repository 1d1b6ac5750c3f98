"""Buttons with an icon that follows the theme, the fold, and helpers for menu actions."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from scoreviz.gui.theme import current_theme, icon
from scoreviz.gui.widgets.basic import button, column, scroll_to
from scoreviz.plotting.style import Space


class IconButton(QPushButton):
    """A button with a Lucide icon. `kind` is '', 'primary' or 'quiet', as for `button`."""

    def __init__(
        self, glyph: str, text: str, action: Callable[[], object], name: str = "", kind: str = ""
    ) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.clicked.connect(lambda: action())
        self.show_as(glyph, text)

    def show_as(self, icon_name: str, text: str) -> None:
        self._icon_name = icon_name
        self.setText(text and f" {text}")  # Qt leaves no gap after an icon
        self._recolour()

    def with_tooltip(self, purpose: str) -> "IconButton":
        """Set the tooltip and the accessible name, and return the button."""
        self.setToolTip(purpose)
        self.setAccessibleName(purpose)
        return self

    def _recolour(self) -> None:
        theme = current_theme()
        colours = {"primary": theme.background, "quiet": theme.blue} if self.text() else {}
        self.setIcon(icon(self._icon_name, colours.get(self.property("kind"), theme.muted)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_icon_name"):
            self._recolour()
        super().changeEvent(event)


class Fold(QWidget):
    """A heading that hides its contents until they are wanted."""

    def __init__(self, title: str, name: str, contents: QWidget) -> None:
        super().__init__()
        self.button = button(title, self._bring_into_view, name, "fold")
        self.button.setCheckable(True)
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


Shortcut = str | QKeySequence


def make_action(
    owner: QObject, text: str, run: Callable[[], object], *shortcuts: Shortcut, name: str = ""
) -> QAction:
    """Make an action that calls `run`, with any number of shortcuts."""
    action = QAction(text, owner)
    action.setObjectName(name)
    keys = [QKeySequence(each) for each in shortcuts]
    # A key listed twice would be ambiguous, and fire nothing.
    action.setShortcuts(list({key.toString(): key for key in keys}.values()))
    action.triggered.connect(lambda: run())
    return action


def add_action(
    menu: QMenu, text: str, run: Callable[[], object], *shortcuts: Shortcut, name: str = ""
) -> QAction:
    """Make an action as `make_action` does, and add it to the menu."""
    menu.addAction(action := make_action(menu, text, run, *shortcuts, name=name))
    return action


def add_menu(parent: QMenu, title: str) -> QMenu:
    menu = QMenu(title, parent)
    parent.addMenu(menu)
    return menu


def shortcut_text(action: QAction) -> str:
    """Return an action's shortcut as this system writes it, such as Ctrl+P or ⌘P."""
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
