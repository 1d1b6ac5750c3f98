"""Scenes as files, as keywords and as command lines."""
