"""Lays a figure out, and draws it with matplotlib or as pgfplots code."""
