"""What to say of a model with more than two classes."""
