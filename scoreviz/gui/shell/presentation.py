"""Presentation mode: full screen, large type, and single keys in place of the controls."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QFont, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow

from scoreviz.gui.lessons.panel import LessonPanel
from scoreviz.gui.shell.docks import Docks
from scoreviz.gui.shell.tabs import Tabs
from scoreviz.gui.shell.workspace import PresenterKeys, Workspace
from scoreviz.gui.widgets.basic import column, holder
from scoreviz.gui.widgets.words import Words


class Presentation(QObject):
    def __init__(self, window: QMainWindow, tabs: Tabs, docks: Docks, lessons: LessonPanel) -> None:
        super().__init__(window)
        self._window, self._tabs, self._docks, self._lessons = window, tabs, docks, lessons
        self._before: tuple[QByteArray, Qt.WindowState] | None = None
        self._presented: Workspace | None = None
        self._caption, self._hints = Words(), Words(hue="muted")
        for line in (self._caption, self._hints):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.banner = holder(column(self._caption, self._hints, margin=6, spacing=0))
        self.banner.hide()
        self._shortcuts: list[QShortcut] = []
        tabs.switched.connect(self._follow_workspace)
        tabs.changed.connect(self._describe)

    @property
    def active(self) -> bool:
        return self._before is not None

    def toggle(self) -> None:
        window = self._window
        if self._before is None:
            self._before = window.saveState(), window.windowState()
            self._dress()
            self._docks.controls.hide()
            window.showFullScreen()
            if self._lessons.lesson is None:  # else the answer field keeps the keys
                self._tabs.current.plots.setFocus()
        else:
            (layout, state), self._before = self._before, None
            self._dress()
            window.setWindowState(state)
            self._docks.restore(layout)

    def _dress(self) -> None:
        window, font = self._window, QFont()
        if self.active:
            screen = window.screen().size()
            scale = max(1.2, min(screen.height() / 480, screen.width() / 860))
            font.setPixelSize(round(window.font().pixelSize() * scale))
        sides = [dock.widget() for dock in self._docks.sides]
        for panel in (self._tabs.status, self._caption, *filter(None, sides)):
            panel.setFont(font)
        window.menuBar().setVisible(not self.active)
        window.statusBar().setVisible(not self.active)
        self.banner.setVisible(self.active)
        self._follow_workspace()
        self._describe()
        self._docks.fit_sides()

    def _follow_workspace(self) -> None:
        for shortcut in self._shortcuts:
            shortcut.setEnabled(False)
            shortcut.deleteLater()
        if self._presented:
            self._presented.plots.set_large_type(False)
            self._presented.present(False)
        self._shortcuts, self._presented = [], self._tabs.current if self.active else None
        if self._presented:
            self._presented.plots.set_large_type(True)
            self._presented.present(True)
            self._bind([*self._presented.presenter_keys(), *self._common_keys()])

    def _describe(self) -> None:
        if self.active:
            self._caption.setText(self._tabs.current.caption())

    def _common_keys(self) -> list[PresenterKeys]:
        names = list(self._tabs.current.plots.registry.kinds)
        one = {str(k): partial(self._enlarge, name) for k, name in enumerate(names[:9], start=1)}
        turn = self._lessons.turn
        return [
            PresenterKeys(f"1–{len(one)} one plot", one),
            PresenterKeys("0 all", {"0": partial(self._enlarge, None)}),
            PresenterKeys(
                "PgUp PgDn lesson", {"PgUp": partial(turn, -1), "PgDown": partial(turn, 1)}
            ),
            PresenterKeys("Esc leave", {"Esc": self.toggle}),
        ]

    def _bind(self, groups: list[PresenterKeys]) -> None:
        self._hints.setText("    ".join(group.hint for group in groups))
        for group in groups:
            for key, run in group.actions.items():
                self._shortcuts.append(shortcut := QShortcut(QKeySequence(key), self._window))
                shortcut.activated.connect(run)

    def _enlarge(self, name: str | None) -> None:
        store = self._tabs.current.store
        store.replace(replace(store.scene, enlarged=name))
