"""Links: the functions that turn a score into a probability."""
