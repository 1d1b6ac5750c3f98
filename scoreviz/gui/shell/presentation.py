"""Presentation mode: full screen, large type, and single keys in place of the controls."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QFont, QKeySequence, QShortcut

from scoreviz.gui.widgets.basic import column, holder
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.gui.widgets.words import Words
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import MATCHED, STANDARD_LINKS
from scoreviz.model.view import PLOTS
from scoreviz.report.summary import caption

if TYPE_CHECKING:
    from scoreviz.gui.shell.window import MainWindow

_KEYS = (
    "← → η    ↑ ↓ loss    L link    M matching link    C compare    Space play    "
    "1–7 one plot    0 all    PgUp PgDn lesson    Esc leave"
)


def _after(names: Sequence[str], present: str, steps: int) -> str:
    return names[(names.index(present) + steps) % len(names)] if present in names else names[0]


class Presentation(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store, self._burst = window, window.store, Burst()
        self._before: tuple[QByteArray, Qt.WindowState] | None = None
        self._caption, keys = Words(), Words(_KEYS, "muted")
        for line in (self._caption, keys):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.banner = holder(column(self._caption, keys, margin=6, spacing=0))
        self.banner.hide()
        self._shortcuts: list[QShortcut] = []
        self._store.changed.connect(self._describe)

    @property
    def active(self) -> bool:
        return self._before is not None

    def toggle(self) -> None:
        window = self._window
        if self._before is None:
            window.workspaces.show_explorer()
            self._before = window.saveState(), window.windowState()
            self._dress(True)
            window.controls_dock.hide()
            window.status_dock.show()
            window.showFullScreen()
            if window.lessons.lesson is None:  # else the answer field keeps the keys
                window.plots.setFocus()
        else:
            (layout, state), self._before = self._before, None
            self._dress(False)
            window.setWindowState(state)
            window.restore_docks(layout)

    def _dress(self, on: bool) -> None:
        window, font = self._window, QFont()
        if on:
            screen = window.screen().size()
            scale = max(1.2, min(screen.height() / 480, screen.width() / 860))
            font.setPointSizeF(window.font().pointSizeF() * scale)
            self._shortcuts = self._shortcuts or self._make_shortcuts()
        for shortcut in self._shortcuts:
            shortcut.setEnabled(on)
        window.status.set_brief(on)
        for panel in (window.status, window.lessons, window.derivation, self._caption):
            panel.setFont(font)
        window.plots.set_large_type(on)
        window.menuBar().setVisible(not on)
        window.statusBar().setVisible(not on)
        self.banner.setVisible(on)
        self._describe()
        window.fit_docks()

    def _describe(self) -> None:
        if self.active:
            self._caption.setText(caption(self._store.analysis, self._store.concealed))

    def _make_shortcuts(self) -> list[QShortcut]:
        store, window = self._store, self._window
        keys: dict[str, Callable[[], object]] = {
            "Left": partial(self._step_eta, -1),
            "Right": partial(self._step_eta, 1),
            "Home": partial(store.edit, eta=0),
            "End": partial(store.edit, eta=1),
            "Up": partial(self._step_loss, -1),
            "Down": partial(self._step_loss, 1),
            "L": self._next_link,
            "M": partial(store.edit, link=MATCHED),
            "C": lambda: store.edit(
                compare=None if store.scene.compare else store.scene.other_loss
            ),
            "Space": window.player.toggle,
            "0": partial(store.edit, enlarged=None),
            "PgUp": partial(window.lessons.turn, -1),
            "PgDown": partial(window.lessons.turn, 1),
            "Esc": self.toggle,
        }
        keys |= {
            str(k): partial(store.edit, enlarged=name) for k, name in enumerate(PLOTS, start=1)
        }
        shortcuts = [QShortcut(QKeySequence(key), window) for key in keys]
        for shortcut, run in zip(shortcuts, keys.values(), strict=True):
            shortcut.activated.connect(run)
        return shortcuts

    def _step_eta(self, hundredths: int) -> None:
        self._window.plots.step_eta(hundredths, self._burst.token())

    def _step_loss(self, steps: int) -> None:
        self._store.edit(loss=_after(list(LOSSES), self._store.scene.loss.name, steps))

    def _next_link(self) -> None:
        self._store.edit(link=_after([MATCHED, *STANDARD_LINKS], self._store.scene.link.name, 1))
