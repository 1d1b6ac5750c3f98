"""Switches the window between the explorer and the check of a real model."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar, QWidget

if TYPE_CHECKING:
    from scoreviz.gui.check.workspace import CheckWorkspace


class Workspaces(QStackedWidget):
    made_check = Signal(object)

    def __init__(self, explorer: QWidget, window: QMainWindow) -> None:
        super().__init__()
        self._window = window
        self._check: CheckWorkspace | None = None
        self._put_away: list[QDockWidget] = []
        self.addWidget(explorer)
        self.tabs = QTabBar()
        self.tabs.setObjectName("workspace")
        self.tabs.setAccessibleName("Workspace")
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.addTab("Explore")
        self.tabs.addTab("Check a model")
        self.tabs.currentChanged.connect(self._switch)
        window.menuBar().setCornerWidget(self.tabs, Qt.Corner.TopRightCorner)

    @property
    def checking(self) -> bool:
        return self.tabs.currentIndex() == 1

    def show_explorer(self) -> None:
        self.tabs.setCurrentIndex(0)

    def show_check(self) -> "CheckWorkspace":
        self.tabs.setCurrentIndex(1)
        assert self._check is not None
        return self._check

    def toggle(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())

    def _switch(self, index: int) -> None:
        if self._check is None:
            from scoreviz.gui.check.workspace import CheckWorkspace  # start-up has no need of it

            self._check = CheckWorkspace()
            self.made_check.emit(self._check)
        if index:
            self._put_away = [d for d in self._window.findChildren(QDockWidget) if not d.isHidden()]
            self.addWidget(self._check)
        for dock in self._put_away:
            dock.setVisible(not index)
        self.setCurrentIndex(index)
        if index:
            self._check.source.setFocus()
        else:  # a hidden page would still claim its room from the docks
            self.removeWidget(self._check)
        self._window.statusBar().clearMessage()
