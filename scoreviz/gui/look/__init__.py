"""The window's theme, style sheet and icons, all from `plots/design.py`."""
