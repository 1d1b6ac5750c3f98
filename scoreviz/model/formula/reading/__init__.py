"""Parses a loss as people write it: text becomes tokens, a tree, and two partial losses."""
