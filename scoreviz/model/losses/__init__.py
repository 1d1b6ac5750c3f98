"""Losses: the `Loss` type, the built-in catalogue, and searches for a loss's properties."""
