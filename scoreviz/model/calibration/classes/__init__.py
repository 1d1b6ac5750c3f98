"""The check of a model with more than two classes."""
