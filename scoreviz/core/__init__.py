"""Errors, numbers, options, progress and files. Nothing here knows any mathematics."""
