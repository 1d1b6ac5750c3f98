"""The three starts that the first screen offers, until one of them is taken."""

from functools import partial
from typing import cast

from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy

from scoreviz.gui.dialogs.common import settings
from scoreviz.gui.shell.window import MainWindow
from scoreviz.gui.widgets.basic import button, named, row, styled
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.gui.widgets.labels import heading
from scoreviz.model.scene import Scene
from scoreviz.plotting.style import Space

_TAKEN = "start_taken"  # the key in the settings
_SCENES: dict[str, tuple[str, dict[str, object]]] = {
    "mismatch": ("See a mismatched link", {"loss": "exponential", "link": "logistic"}),
    "endpoint": ("See the endpoint η = 1", {"loss": "exponential", "eta": 1}),
}


def offer_starts(window: MainWindow) -> None:
    """Put the starts above the plots, unless one was taken or declined in an earlier run."""
    if not settings().contains(_TAKEN):
        cast(QBoxLayout, window.presentation.centre.layout()).insertWidget(0, _Starts(window))


class _Starts(QFrame):
    """A bar that offers the lessons, a mismatch and an endpoint, on the window's first tab."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        named(styled(self, tint="blue"), "starts", "Ways to start")
        self._window, self._home = window, window.workspace
        starts = [button("Take the lessons", self._begin_lessons, "start_lessons", "primary")]
        for name, (text, options) in _SCENES.items():
            starts.append(button(text, partial(self._open, options), f"start_{name}"))
        close = IconButton("x", "", self._retire, "close_starts", "quiet")
        parts = heading("New here?"), *starts, None, close.with_tooltip("Do not offer these again")
        margin = Space.WIDE, Space.SMALL, Space.LARGE, Space.SMALL
        self.setLayout(row(*parts, margin=margin, spacing=Space.MEDIUM))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        window.lessons.begun.connect(self._retire)
        window.file_menu.opened.connect(self.deleteLater)
        window.tabs.switched.connect(self._follow_window)
        window.presentation.toggled.connect(self._follow_window)

    def _follow_window(self) -> None:
        window = self._window
        self.setVisible(window.workspace is self._home and not window.presentation.active)

    def _retire(self) -> None:
        settings().setValue(_TAKEN, True)
        self.hide()
        self.deleteLater()

    def _begin_lessons(self) -> None:
        from scoreviz.lessons import shipped

        self._window.lessons.begin(list(shipped.course_titles()), 0)

    def _open(self, options: dict[str, object]) -> None:
        self._retire()
        self._window.tabs.show_scene(Scene().changed(**options))
