"""The bar across the top: workspace tabs, a line for hints and messages, and main actions."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMenu, QSizePolicy, QTabBar, QToolBar

from scoreviz.gui.widgets.basic import container, row
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.plotting.style import Space, Type

_MESSAGE_MS = 10_000
_BETWEEN_HINTS = "   "  # the last of several are left out where room is short


class TopBar(QToolBar):
    """Holds the tabs, the line for hints and messages, and the three main buttons."""

    def __init__(
        self,
        tabs: QTabBar,
        lessons: QMenu,
        present: Callable[[], object],
        export: Callable[[], object],
    ) -> None:
        super().__init__("Top bar")
        self.setObjectName("top_bar")
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.line = ThemedLabel(hue="muted", scale=Type.SMALL, wrap=False)
        self.line.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hint, self._busy = "", False
        self._message_timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._message_timer.timeout.connect(self._show_hint)
        learn = IconButton("graduation-cap", "Lessons", lambda: None, "lessons_button")
        learn.setMenu(lessons)
        buttons = (
            learn,
            IconButton("presentation", "Present", present, "present_button"),
            IconButton("download", "Export…", export, "export_button"),
        )
        parts = row(tabs, self.line, *buttons, spacing=Space.MEDIUM, growing=[self.line])
        parts.setContentsMargins(Space.SMALL, 0, Space.LARGE, 0)
        self.addWidget(whole := container(parts))
        whole.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def show_message(self, message: str) -> None:
        """Confirm an action, for a few seconds."""
        self._show_line(message, "green", Qt.TextElideMode.ElideMiddle)  # keeps a file's name
        self._message_timer.start()

    def hint(self, text: str) -> None:
        """Show a hint, as soon as no message is showing."""
        self._hint = text
        if not self._message_timer.isActive():
            self._show_hint()

    def show_busy(self, busy: bool) -> None:
        if busy != self._busy:
            self._busy = busy
            self._message_timer.stop()
            self._show_hint()

    def _show_hint(self) -> None:
        text, width = self._hint, self.line.fontMetrics().horizontalAdvance
        while _BETWEEN_HINTS in text and width(text) > self.line.width():
            text = text.rpartition(_BETWEEN_HINTS)[0]
        self._show_line("Solving…" if self._busy else text, "muted", Qt.TextElideMode.ElideRight)

    def _show_line(self, text: str, hue: str, cut: Qt.TextElideMode) -> None:
        self.line.set_hue(hue)
        self.line.setText(self.line.fontMetrics().elidedText(text, cut, self.line.width()))
