"""Opens each workspace, a lesson and the dialogs, and prints where their frames lie, as JSON.

It does so on each of SCREENS, under Xvfb and openbox. Given a folder, it saves screenshots there.
"""

import gc
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.gui.shell.window import MainWindow
from scoreviz.model.scene import Scene
from scoreviz.workspaces.calibration.scene import samples

SCREENS = ((1366, 768, 1), (1280, 720, 1), (1920, 1080, 2))  # width, height and scale
DIALOGS = ("export", "manual", "pair_table", "add_step", "open_scene")
frames = {}


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def measure(name, window):
    wait(900 if sys.argv[1:] else 20)
    # Until the window manager has placed it, with its title bar.
    while not window.windowHandle().isExposed() or window.frameGeometry() == window.geometry():
        wait(10)
    frames[name] = window.frameGeometry().getRect()
    for folder in sys.argv[1:]:
        screen = window.screen()
        screen.grabWindow(0).save(f"{folder}/{name} {screen.size().width()}.png")


def open_window():
    window = MainWindow(WORKSPACES, Scene())
    window.show()
    return window


def measure_all(**environment):
    os.environ.update(environment, QT_QPA_PLATFORM="xcb")
    application = QApplication([])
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
    measure("remembered", open_window())
    print(json.dumps(frames), flush=True)
    os._exit(0)


def use_screen(width, height, scale):
    """Measures in a fork of this process, since Qt can be given a screen only once."""
    command = ["Xvfb", "-displayfd", "1", "-terminate", "-screen", "0", f"{width}x{height}x24"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with server, tempfile.TemporaryDirectory() as settings:
        display = {"DISPLAY": f":{server.stdout.readline().strip()}", "XDG_CONFIG_HOME": settings}
        command = ["openbox", "--startup", "echo ready"]
        with subprocess.Popen(command, env=os.environ | display, stdout=subprocess.PIPE) as manager:
            try:
                assert b"ready\n" in manager.stdout
                environment = display | {"QT_SCALE_FACTOR": str(scale)}
                fork = multiprocessing.get_context("fork")
                (child := fork.Process(target=measure_all, kwargs=environment)).start()
                child.join()
            finally:
                manager.terminate()  # and Xvfb ends with its last client


if __name__ == "__main__":
    gc.disable()  # a collection would make each fork copy the memory that they share
    # Imported once, for all the forks.
    import scipy.optimize  # noqa: F401

    import scoreviz.plotting.export.figure  # noqa: F401

    for entry in WORKSPACES:
        entry.module("gui.workspace")
    for screen in SCREENS:
        use_screen(*screen)
