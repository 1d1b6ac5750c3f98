"""What to say of the explorer's scene."""
