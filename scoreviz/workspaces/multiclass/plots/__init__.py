"""The plots of three or more classes."""
