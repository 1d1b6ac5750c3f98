"""Dialogs that any workspace can open."""
