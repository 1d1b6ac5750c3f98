"""Presentation mode: full screen, large type, and single keys in place of the controls."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QWindowStateChangeEvent
from PySide6.QtWidgets import QMainWindow

from scoreviz.gui.dialogs.common import ToolWindow
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.shell.centre import Centre
from scoreviz.gui.shell.docks import Docks
from scoreviz.gui.shell.presenter_bar import PresenterBar
from scoreviz.gui.tabs import Tabs, batched_layout
from scoreviz.gui.workspace import PresenterKeys, TypedOption
from scoreviz.plotting.style import Type

_PLAIN_SIZE = (960, 540)  # of a screen on which the usual type would be large enough


class Presentation(QObject):
    """Switches the window into and out of presentation mode, and binds its keys."""

    toggled = Signal(bool)

    def __init__(self, window: QMainWindow, tabs: Tabs, docks: Docks, lessons: Course) -> None:
        super().__init__(window)
        self._window, self._tabs, self._docks, self._lessons = window, tabs, docks, lessons
        self._saved_state: tuple[QByteArray, Qt.WindowState] | None = None
        self._bar = PresenterBar(tabs)
        self._bar.toggled.connect(self._bind_keys)
        self.hints, self.centre = self._bar.hints, Centre(tabs, lessons, self._bar)
        self._shortcuts: list[QShortcut] = []
        tabs.switched.connect(self._bar.close_field)
        tabs.switched.connect(self._follow_workspace)
        tabs.switched.connect(self._focus_plots)
        lessons.staged.connect(self._follow_step)
        lessons.begun.connect(self._refit)
        self.toggled.connect(lessons.present)
        window.installEventFilter(self)

    @property
    def active(self) -> bool:
        return self._saved_state is not None

    def toggle(self) -> None:
        """Enter presentation mode, or leave it and bring back the layout from before."""
        with batched_layout(window := self._window):
            if self._saved_state is None:
                self._saved_state = window.saveState(), window.windowState()
                self._apply_mode()
                self._docks.controls.hide()
                self._focus_plots()
            else:
                (layout, state), self._saved_state = self._saved_state, None
                self._bar.close_field()
                self._apply_mode()
                window.setWindowState(state)
                self._docks.restore(layout)
        if self.active:
            # Asked for last: a busy Qt misses it if X11 grants full screen and takes it away again.
            window.repaint()
            window.showFullScreen()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Follow the window's size, and stop if the window manager takes away full screen."""
        if event.type() == QEvent.Type.Resize:
            self._refit()
        elif isinstance(event, QWindowStateChangeEvent) and self.active:
            was_full = Qt.WindowState.WindowFullScreen in event.oldState()
            if was_full and not self._window.isFullScreen():
                self.toggle()
        return False

    def _escape(self) -> None:
        """Close a window such as the table if one is open, and otherwise stop presenting."""
        tools = [each for each in self._window.findChildren(ToolWindow) if each.isVisible()]
        if tools:
            max(tools, key=ToolWindow.isActiveWindow).close()
            self._window.activateWindow()
        else:
            self.toggle()

    def _focus_plots(self) -> None:
        """Focus the plots, or a hidden field would take the presenter's keys as text."""
        if self.active:
            self._tabs.current.plots.setFocus()

    @property
    def scale(self) -> float | None:
        """The factor on font sizes that keeps text the same share of any window, if presenting."""
        fit = min(self._window.width() / _PLAIN_SIZE[0], self._window.height() / _PLAIN_SIZE[1])
        return max(1, fit) if self.active else None

    def _refit(self) -> None:
        if self.active:
            with batched_layout(self._window):
                self._apply_mode()

    def _apply_mode(self) -> None:
        large = f"* {{ font-size: {round((self.scale or 1) * Type.BODY_PIXELS)}px }}"
        for dock in self._docks.sides:
            dock.setStyleSheet(large if self.active else "")
        self._window.menuBar().setVisible(not self.active)
        self._bar.setVisible(self.active)
        self.toggled.emit(self.active)
        self._follow_workspace()
        self._docks.fit_sides(self.scale or 1)

    def _follow_workspace(self) -> None:
        workspace = self._tabs.current
        if workspace.scale != self.scale:
            workspace.scale = self.scale
            workspace.plots.set_large_type(self.active)
            workspace.present(self.scale)
        self._follow_step()

    def _follow_step(self) -> None:
        is_shown = self.centre.show_step(self.scale)
        self._docks.fold_lesson(is_shown and self.active)
        self._bind_keys()

    def _plot_keys(self) -> list[PresenterKeys]:
        numbers = range(1, min(len(self._tabs.current.plots.registry.kinds), 9) + 1)
        one = {str(number): partial(self._enlarge, number) for number in numbers}
        every = {"0": partial(self._enlarge, 0)}
        return [PresenterKeys(f"1–{len(one)} one plot", one), PresenterKeys("0 all", every)]

    def _bind_keys(self) -> None:
        for shortcut in self._shortcuts:
            shortcut.setEnabled(False)
            shortcut.deleteLater()
        self._shortcuts = []
        if (scale := self.scale) is None:
            return
        if self._bar.typing:  # every other key belongs to the field
            self._shortcuts = [QShortcut(QKeySequence("Esc"), self._window, self._bar.close_field)]
            return
        groups = [
            *(self._lessons.presenter_keys() or [PresenterKeys("F2 workspace", {})]),
            PresenterKeys("Esc leave", {"Esc": self._escape}),
        ]
        if self._tabs.current.plot_area.isVisibleTo(self._window):
            groups = [*self._tabs.current.presenter_keys(), *self._plot_keys(), *groups]
        hidden = self._tabs.current.store.hidden_parts.parts
        hints = (each.hint.replace(" ", "\xa0") for each in groups if each.part not in hidden)
        self.hints.setText("      ".join(hints))
        for group in groups:
            for key, run in group.actions.items():
                if isinstance(run, TypedOption):
                    run = partial(self._bar.open_field, run, scale)
                self._shortcuts.append(QShortcut(QKeySequence(key), self._window, run))

    def _enlarge(self, number: int) -> None:
        """Enlarge a plot by its number, or none for 0. The shown plots are counted first."""
        store, kinds = self._tabs.current.store, self._tabs.current.plots.registry.kinds
        names = [None, *dict.fromkeys((*store.scene.plots, *kinds))]
        store.replace(replace(store.scene, enlarged=names[number]))
