"""Typed losses: from text to a tree, a survey of its shape, and a Loss."""
