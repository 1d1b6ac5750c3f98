"""Reads a loss as people write it: from text to tokens, a tree, and the two class losses."""
