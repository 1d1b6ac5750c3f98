"""Describes plots as plain data, which both the window and the exporters draw."""
