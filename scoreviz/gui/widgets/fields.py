"""Text fields and drop-down lists."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit

from scoreviz.gui.widgets.basic import named

_SIZE_POLICY = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon


def is_menu_key(event: QEvent, *more: Qt.Key) -> bool:
    """Return whether this event offers a text field a shortcut that belongs to our menus."""
    if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
        return False
    control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return bool(control) and event.key() in (Qt.Key.Key_E, Qt.Key.Key_D, Qt.Key.Key_K, *more)


class TextField(QLineEdit):
    """A line edit that leaves the menus' shortcuts to the menus. Keywords are Qt's properties."""

    def __init__(self, name: str = "", accessible_name: str = "", **properties: Any) -> None:
        super().__init__(**properties)
        named(self, name, accessible_name)

    def show_text(self, text: str) -> None:
        """Show a text from its start, unless it is here already."""
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        return not is_menu_key(event) and super().event(event)


class ChoiceBox(QComboBox):
    """A drop-down list of `titles`, by key, whose longest item does not widen its panel."""

    chosen = Signal(object)  # the key that the user picked, even if it was showing already

    def __init__(
        self, name: str, accessible_name: str, titles: Mapping[str, str], placeholder: str = ""
    ) -> None:
        super().__init__(sizeAdjustPolicy=_SIZE_POLICY, placeholderText=placeholder)
        named(self, name, accessible_name)
        for key, title in titles.items():
            self.addItem(title, key)
        self.activated.connect(lambda: self.chosen.emit(self.currentData()))

    def show_choice(self, key: str | None) -> None:
        """Show the item with this key, or the placeholder for None."""
        self.setCurrentIndex(self.findData(key) if key else -1)
