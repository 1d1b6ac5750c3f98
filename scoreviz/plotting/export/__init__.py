"""Plots as files. Needs neither Qt nor a display."""
