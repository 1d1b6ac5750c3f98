"""The action that plays a scene, by changing one of its options on a timer."""

from typing import Generic

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.gui.controls.sections import StoreT
from scoreviz.gui.widgets.buttons import IconButton, bare_icon, shortcut_text

FRAME_MS, REST_MS = 33, 700


class Player(QAction, Generic[StoreT]):
    """An action that is checked while it plays. A subclass names `option` and writes `advance`.

    Setting the option by hand stops the player, and a whole play undoes as one step.
    """

    option: str

    def __init__(self, store: StoreT, window: QWidget, text: str, name: str, keys: str) -> None:
        super().__init__(text, window, checkable=True)
        self.setObjectName(name)
        self.setShortcut(keys)
        self.store, self._gesture = store, object()
        self._value: object = None
        self.starting = False  # until the first value of a play is shown
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.advance)
        self.toggled.connect(self._start_or_stop)
        store.edited.connect(self._stop_if_set_by_hand)

    def advance(self) -> None:
        """Work out the option's next value, and pass it to `show_value`."""
        raise NotImplementedError

    def show_value(self, value: object, milliseconds: int) -> None:
        """Set the option to this value, and advance again after this time."""
        self._value, self.starting = value, False
        self.timer.start(milliseconds)
        self.store.edit(self._gesture, **{self.option: value})

    def button(self, name: str, purpose: str) -> IconButton:
        """Make a small button that plays and pauses."""
        button = bare_icon("play", f"{purpose} ({shortcut_text(self)})", self.toggle, name)
        self.toggled.connect(lambda playing: button.show_as("pause" if playing else "play", ""))
        return button

    def _start_or_stop(self, playing: bool) -> None:
        self.timer.stop()
        if playing:
            self._gesture, self.starting = object(), True
            self._value = getattr(self.store.scene, self.option)
            self.advance()

    def _stop_if_set_by_hand(self) -> None:
        if getattr(self.store.scene, self.option) != self._value:
            self.setChecked(False)
