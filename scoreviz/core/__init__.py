"""Errors, numbers, progress and files. Nothing here knows any mathematics."""
