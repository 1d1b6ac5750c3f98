"""What to say: results as numbers, sentences and JSON."""
