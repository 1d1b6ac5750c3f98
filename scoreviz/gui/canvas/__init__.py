"""Plots on screen."""

from scoreviz.gui.canvas.quick_import import import_pyqtgraph

import_pyqtgraph()
