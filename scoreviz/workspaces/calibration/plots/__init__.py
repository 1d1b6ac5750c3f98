"""The pictures of a real model's scores."""
