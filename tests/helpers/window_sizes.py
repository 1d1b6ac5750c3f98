"""Opens each workspace, a lesson and the dialogs, and prints where their frames lie, as JSON.

It needs a display with a window manager. Given a folder, it saves a screenshot of each there.
"""

import json
import sys

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.gui.shell.window import MainWindow
from scoreviz.model.scene import Scene
from scoreviz.workspaces.calibration.scene import samples

DIALOGS = ("export", "manual", "pair_table", "add_step", "open_scene")


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def measure(name, window):
    wait(900 if sys.argv[1:] else 100)
    while window.frameGeometry() == window.geometry():  # until it has its title bar
        wait(20)
    frames[name] = window.frameGeometry().getRect()
    for folder in sys.argv[1:]:
        window.screen().grabWindow(0).save(f"{folder}/{name}.png")


def open_window():
    window = MainWindow(WORKSPACES, Scene())
    window.show()
    return window


if __name__ == "__main__":
    application, frames = QApplication([]), {}
    application.setStyle("Fusion")
    window = open_window()
    measure("first", window)
    for name in DIALOGS:
        window.findChild(QAction, name).trigger()
        (dialog,) = (each for each in window.findChildren(QDialog) if each.isVisible())
        measure(name, dialog)
        dialog.close()
    for index in range(1, len(WORKSPACES)):
        window.tabs.show_at(index)
        measure(f"workspace_{index}", window)
    window.open(next(iter(samples().values())).path)
    while not window.workspace.exportable():
        wait(20)
    measure("checked", window)
    window.lessons_menu.aboutToShow.emit()
    window.findChild(QAction, "mistake_1").trigger()
    while not window.docks.lesson.isVisible():
        wait(20)
    measure("lesson", window)
    window.hide()
    window.setGeometry(300, 200, 2400, 1300)  # as on a larger screen
    window.close()
    measure("remembered", second := open_window())
    print(json.dumps(frames))
