"""Uses a real window, and prints how long each action kept it from answering, as JSON."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QDoubleSpinBox
from shiboken6 import isValid

from scoreviz.app.launch import launch
from scoreviz.gui.shell.window import MainWindow
from scoreviz.gui.worker import Worker

application = QApplication([])
application.setStyle("Fusion")
window = None  # until the event loop runs
folder = tempfile.TemporaryDirectory()
_QUIET = 0.5  # seconds without work on any thread, after which an action is over


def longest_stall(action):
    """The longest gap between a timer's ticks, in milliseconds: by the clock, and of own work."""
    loop, workers = QEventLoop(), []
    ticks, busy_at = [(time.perf_counter(), time.thread_time())], [time.perf_counter()]

    def tick():
        ticks.append((now := time.perf_counter(), time.thread_time()))
        if len(ticks) % 20 == 2:
            workers[:] = window.findChildren(Worker)
        if any(each.busy for each in workers if isValid(each)) or now - ticks[-2][0] > _QUIET / 10:
            busy_at.append(now)
        elif now - busy_at[-1] > _QUIET:
            loop.quit()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    return (1000 * np.diff(ticks, axis=0).max(axis=0)).round().tolist()


def menu(name):
    return lambda: window.findChild(QAction, name).trigger()


def edit(**options):
    return lambda: window.workspace.store.replace(window.workspace.store.scene.changed(**options))


def close_dialogs():
    for dialog in window.findChildren(QDialog):
        dialog.close()


def save(name):
    def start():
        (dialog,) = [each for each in window.findChildren(QDialog) if each.isVisible()]
        dialog.save_to(Path(folder.name) / name)

    return start


ACTIONS = [
    (None, lambda: None),
    ("stay idle after the start", lambda: None),
    (None, lambda: None),
    ("open the loss × link table", menu("pair_table")),
    ("change η with the table open", lambda: window.findChild(QDoubleSpinBox, "eta").setValue(0.6)),
    (None, close_dialogs),
    ("choose focal loss", edit(loss="focal")),
    ("type a loss", edit(formula="sigmoid(-t)^2*softplus(-t)")),
    ("compare five losses", edit(compare=["hinge", "squared", "savage", "focal", "probit"])),
    (None, edit(loss="exponential", compare=[])),
    ("open the derivation", menu("toggle_derivation")),
    (None, menu("toggle_derivation")),
    ("change the theme", menu("theme_dark")),
    ("present", menu("present")),
    ("leave presenting", menu("present")),
    ("open the manual", menu("manual")),
    (None, close_dialogs),
    ("open the export dialog", menu("export")),
    ("export a GIF", save("figure.gif")),
    (None, close_dialogs),
    ("copy the figure", menu("copy_figure")),
    ("open Train", menu("switch")),
    ("train a network on 100,000 points", edit(model="network", points=100_000)),
    ("open Three classes", menu("switch")),
    ("open the check", menu("switch")),
    ("check ten million rows", lambda: window.open(Path(sys.argv[1]))),
    ("open the Lessons menu", lambda: window.lessons_menu.aboutToShow.emit()),
    ("start a lesson", menu("lesson_1")),
]


def use_window():
    global window
    try:
        (window,) = [each for each in application.topLevelWidgets() if isinstance(each, MainWindow)]
        window.resize(1400, 900)
        stalls = [(name, longest_stall(action)) for name, action in ACTIONS]
        print(json.dumps({name: stall for name, stall in stalls if name}))
    finally:
        application.exit()


QTimer.singleShot(0, use_window)
launch({"loss": "exponential", "link": "logistic"}, wait=True)  # as the command does
