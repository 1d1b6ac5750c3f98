"""What is true of a real model's scores: reading them, fitting maps, and the verdict."""
