"""Writes plots to files. It needs neither Qt nor a display."""
