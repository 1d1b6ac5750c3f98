"""Where things go on a plot. The window and the exporters share it."""
