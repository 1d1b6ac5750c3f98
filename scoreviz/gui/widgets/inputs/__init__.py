"""Controls for numbers, losses and links. They are the same in every workspace."""
