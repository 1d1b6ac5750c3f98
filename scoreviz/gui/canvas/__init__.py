"""Shows plots in the window with pyqtgraph, and handles the mouse and keys on them."""
