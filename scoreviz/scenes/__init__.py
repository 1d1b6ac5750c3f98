"""Scenes as files, keywords and command lines."""
