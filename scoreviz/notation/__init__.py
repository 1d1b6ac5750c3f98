"""Writes the model's numbers, names and formulas as plain text and LaTeX."""
