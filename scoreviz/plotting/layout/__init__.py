"""Decides where the parts of a plot go, for both the window and the exporters."""
