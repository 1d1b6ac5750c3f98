"""Links: the maps from a score to a probability."""
