"""Times frames of both windows, interleaved in one process, and prints them as JSON."""

import gc
import json
import sys
import time
from functools import partial

import numpy as np
from peer_window import PeerWindow
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QAction, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QSlider

import scoreviz
from scoreviz.model.multiclass.catalogue import CLASS_LOSSES
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.training.demonstrations import FIRST_SCENE
from scoreviz.model.training.scene import MODELS

application = QApplication([])
application.setStyle("Fusion")
peer = PeerWindow()
peer.show()


def explorer(link="logistic", **options):
    window = scoreviz.show(link=link, **(options or {"loss": "exponential"}))
    window.resize(1400, 900)
    return window


def pause(milliseconds):
    """QTest.qWait would hold the interpreter lock, and so stall the typesetting thread."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def timed(cases, rounds):
    """Each case is a window and a function of the frame's number. Times run to the paint's end."""
    pause(2500)
    gc.freeze()  # as the command does
    peer.remember_background()
    times = {name: [] for name in cases}
    for start in range(0, 10 * rounds, 10):
        for name, (window, act) in cases.items():
            window.raise_()
            pause(40)
            for frame in range(start, start + 10):
                began = time.perf_counter()
                act(frame)
                for _ in range(3):  # a layout posts a paint, so one pass is not enough
                    application.processEvents()
                times[name].append(1000 * (time.perf_counter() - began))
            while window is not peer and window.workspace.store.draft:
                pause(20)  # or the thread that verifies it would slow the next case
    return {name: np.percentile(each[10:], [50, 95]).tolist() for name, each in times.items()}


def eta_at(frame):
    return round(0.5 + 0.45 * np.sin(frame / 48 + 0.1), 3)


def steps():
    windows = {
        "plain": explorer(),
        "typed loss": explorer(formula="exp(-t)"),
        "derivation open": explorer(),
    }
    windows["derivation open"].findChild(QAction, "toggle_derivation").trigger()
    cases = {"peer": (peer, lambda frame: peer.step(eta_at(frame)))}
    for name, window in windows.items():
        box = window.findChild(QDoubleSpinBox, "eta")
        cases[name] = window, lambda frame, box=box: box.setValue(eta_at(frame))
    return timed(cases, 31)


def training():
    window = explorer()
    box = window.findChild(QDoubleSpinBox, "eta")
    cases = {"peer": (window, lambda frame: box.setValue(eta_at(frame)))}
    for model in MODELS:
        window = explorer()
        workspace = window.tabs.show_scene(FIRST_SCENE.changed(model=model))
        while not workspace.store.complete:
            pause(50)
        slider = window.findChild(QSlider, "train_step_slider")
        cases[model] = window, lambda frame, s=slider: s.setValue(frame % s.maximum())
    return timed(cases, 13)


def triangle():
    """η is dragged round the triangle by the mouse, and set by a slider for ten classes."""
    window = explorer()
    box = window.findChild(QDoubleSpinBox, "eta")
    cases = {"peer": (window, lambda frame: box.setValue(eta_at(frame)))}

    def drag(frame, plot):
        spot = plot.to_screen(0.5 + 0.24 * np.sin(frame / 12), 0.29 + 0.24 * np.cos(frame / 12))
        left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        kind = QEvent.Type.MouseMove if frame else QEvent.Type.MouseButtonPress
        application.sendEvent(plot.viewport(), QMouseEvent(kind, spot, spot, left, left, plain))

    for loss in CLASS_LOSSES:
        window = explorer()
        workspace = window.tabs.show_scene(ClassScene().changed(loss=loss, link="softmax"))
        cases[loss] = window, partial(drag, plot=workspace.plots.views["simplex"])
    window = explorer()
    window.tabs.show_scene(ClassScene().changed(eta=range(10, 0, -1), loss="focal", link="softmax"))
    slider = window.findChild(QSlider, "classes_eta_A_slider")
    cases["focal, ten classes"] = window, lambda frame: slider.setValue(10 + abs(frame % 120 - 60))
    return timed(cases, 16)


SLIDERS = {  # the scene, the control and its first value
    "γ of focal": ({"loss": "focal"}, "loss_gamma", 0.5),
    "γ of smooth_hinge": ({"loss": "smooth_hinge"}, "loss_gamma", 0.5),
    "q of dwd": ({"loss": "dwd"}, "loss_q", 0.5),
    "ε of smoothed_logistic": ({"loss": "smoothed_logistic"}, "loss_epsilon", 0.1),
    "γ of asymmetric": ({"loss": "asymmetric"}, "loss_gamma", 2),
    "a of a typed loss": ({"formula": "sigmoid(-t)^a * softplus(-t)"}, "loss_a", 0.5),
    "γ of the focal link": ({"loss": "exponential", "link": "focal"}, "link_gamma", 0.5),
    "a of a typed link": ({"loss": "exponential", "link": "0.5 + 0.5*tanh(a*t)"}, "link_a", 0.4),
    "weight, with focal": ({"loss": "focal"}, "weight", 1.5),
    "scale, with focal": ({"loss": "focal"}, "link_scale", 1.5),
    "offset, with focal": ({"loss": "focal"}, "link_offset", 0.5),
}


def parameters():
    """Each slider rises by a sixtieth of its first value a frame, so no value is seen twice."""
    cases = {"peer": (peer, lambda frame: peer.step(eta_at(frame)))}
    for name, (options, control, first) in SLIDERS.items():
        window = explorer(**options)
        box = window.findChild(QDoubleSpinBox, control)
        cases[name] = window, lambda frame, b=box, v=first: b.setValue(round(v + v * frame / 60, 3))
    return timed(cases, 7)


def views():
    window = explorer()
    plots = list(window.workspace.plots.views.values())

    def zoom(frame):
        plot, turn = plots[frame // 10 % 4], QPoint(0, 120 if frame % 10 < 6 else -119)
        buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        event = QWheelEvent(
            plot.axes.center(),
            QPointF(),
            QPoint(),
            turn,
            *buttons,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        application.sendEvent(plot.viewport(), event)

    def pan(frame):
        key = (Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Right)[frame % 3]
        QTest.keyClick(plots[frame // 10 % 4], key, Qt.KeyboardModifier.ShiftModifier)

    def redraw(frame):
        peer.look(frame // 10 % 4, 0.1 + frame / 1000, 0.9)

    return timed({"peer": (peer, redraw), "zoom": (window, zoom), "pan": (window, pan)}, 13)


CASES = {
    "step": steps,
    "view": views,
    "parameter": parameters,
    "training": training,
    "triangle": triangle,
}
print(json.dumps(CASES[sys.argv[1]]()))
