"""The maps that compete for a set of scores: fitting them, scoring them, and the rule."""
