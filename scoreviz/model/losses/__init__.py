"""The losses, and what can be established about each."""
