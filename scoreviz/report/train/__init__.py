"""What to say about a training run."""
