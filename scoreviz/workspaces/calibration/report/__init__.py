"""What is said of a real model's scores."""
