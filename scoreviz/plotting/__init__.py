"""What to draw, as plain data that the window and the exporter both render."""
