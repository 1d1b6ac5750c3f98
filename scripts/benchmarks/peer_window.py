"""The peer: the explorer's four plots and a status line, in matplotlib's QtAgg."""

import numpy as np
from PySide6.QtWidgets import QLabel, QMainWindow, QVBoxLayout, QWidget

# isort: split
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure

T = np.linspace(-4, 4, 201)
ETAS = np.linspace(0.001, 0.999, 201)


def sigmoid(t):
    return 1 / (1 + np.exp(-t))


class PeerWindow(QMainWindow):
    def __init__(self):
        super().__init__()
        self.canvas, self.status = FigureCanvasQTAgg(Figure()), QLabel()
        self.setCentralWidget(QWidget())
        layout = QVBoxLayout(self.centralWidget())
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.status)
        # The canvas gets about the area that scoreviz's plots have between its docks.
        layout.setContentsMargins(266, 30, 0, 120)
        self.axes = risk, link, best, recovery = self.canvas.figure.subplots(2, 2).ravel()
        half_log_odds = np.log(ETAS / (1 - ETAS)) / 2
        link.plot(T, sigmoid(2 * T), T, sigmoid(T), "--")
        best.plot(ETAS, half_log_odds)
        recovery.plot(ETAS, ETAS, ETAS, sigmoid(half_log_odds), "--")
        risk.set(xlim=(-4, 4), ylim=(0, 3))
        self.curves = [risk.plot([], [], style, animated=True)[0] for style in ("-", "--", ":")]
        self.points, self.guides, self.labels = [], [], []
        for axes in self.axes:
            axes.set(title="A title", xlabel="x", ylabel="y", autoscale_on=False)
            axes.grid()
            self.points += axes.plot([], [], "o", animated=True)
            self.guides += axes.plot([], [], ":", animated=True)
            self.labels.append(axes.text(0, 0, "", animated=True))
        self.resize(1400, 900)

    def remember_background(self):
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.canvas.figure.bbox)

    def move_to(self, eta):
        score = np.log(eta / (1 - eta)) / 2
        terms = eta * np.exp(-T), (1 - eta) * np.exp(T)
        for curve, y in zip(self.curves, (sum(terms), *terms), strict=True):
            curve.set_data(T, y)
        least, read = 2 * np.sqrt(eta * (1 - eta)), sigmoid(score)
        places = (score, [least]), (score, [eta, read]), (eta, [score]), (eta, [eta, read])
        for (x, ys), point, guide, label in zip(
            places, self.points, self.guides, self.labels, strict=True
        ):
            point.set_data([x] * len(ys), ys)
            guide.set_data([x, x], [point.axes.get_ylim()[0], ys[0]])
            label.set(position=(x, ys[-1]), text=f"value = {ys[-1]:.3f}")
        self.status.setText(f"η = {eta:.3f}, t* = {score:.3f}, read as {read:.3f}")

    def step(self, eta):
        """Blits: redraws only what moves."""
        self.move_to(eta)
        self.canvas.restore_region(self.background)
        for artist in (*self.curves, *self.guides, *self.points, *self.labels):
            artist.axes.draw_artist(artist)
        self.canvas.blit(self.canvas.figure.bbox)

    def look(self, index, left, right):
        self.axes[index].set_xlim(left, right)
        self.canvas.draw()
