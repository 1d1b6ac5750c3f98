"""Trains models on data whose true η(x) is known, and measures their errors."""
