"""The window: the only part of scoreviz that uses Qt."""
