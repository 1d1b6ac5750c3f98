"""The peer GIF: the peer window's figure at 41 values of η, through matplotlib's PillowWriter."""

import sys

import numpy as np
from peer_window import PeerWindow
from PySide6.QtWidgets import QApplication

# isort: split
from matplotlib.animation import PillowWriter

application = QApplication([])
window = PeerWindow()
figure = window.canvas.figure
figure.set_size_inches(1003 / 150, 742 / 150)
window.remember_background()
with PillowWriter(fps=8).saving(figure, sys.argv[1], dpi=150) as writer:
    for eta in np.linspace(0.01, 0.99, 41):
        window.move_to(eta)
        writer.grab_frame()
