"""A menu of all that Alt with a letter reaches, since macOS has no such keys."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QMainWindow, QMenu, QWidget

from scoreviz.gui.widgets.basic import scroll_to
from scoreviz.gui.widgets.menus import add_action

_MARKED_LETTER = re.compile(r"(?<!&)&\w")


def offer_places(window: QMainWindow) -> None:
    """Pop up the controls that are showing, and then the window's menus."""
    menu = QMenu(window)
    menu.setObjectName("places")
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, go in _places(window):
        add_action(menu, text, go)
    menu.addSeparator()
    menu.addActions(window.menuBar().actions())
    menu.popup((window.centralWidget() or window).mapToGlobal(QPoint()))
    menu.setActiveAction(menu.actions()[0])


def _places(window: QWidget) -> Iterator[tuple[str, Callable[[], None]]]:
    showing = [each for each in window.findChildren(QWidget) if each.isVisible()]
    usable = [each for each in showing if each.window() is window and each.isEnabled()]
    for widget in sorted(usable, key=lambda each: each.mapTo(window, QPoint()).y()):
        if isinstance(widget, QLabel) and widget.buddy() and _MARKED_LETTER.search(widget.text()):
            yield widget.text(), partial(_focus, widget.buddy())
        elif isinstance(widget, QAbstractButton) and _MARKED_LETTER.search(widget.text()):
            yield widget.text().strip(), partial(_press, widget)


def _focus(control: QWidget) -> None:
    control.setFocus(Qt.FocusReason.ShortcutFocusReason)
    scroll_to(control)


def _press(button: QAbstractButton) -> None:
    _focus(button)
    button.click()
