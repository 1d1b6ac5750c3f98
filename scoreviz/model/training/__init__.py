"""What is true of a model trained on data whose η(x) is known."""
