"""The pictures of a model in training."""
