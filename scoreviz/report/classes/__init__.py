"""What to say about a loss with more than two classes."""
