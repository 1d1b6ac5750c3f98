"""The plots of a real model's scores. They draw groups of rows, so size does not slow them."""
