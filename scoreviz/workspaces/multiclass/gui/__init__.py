"""The workspace for three or more classes."""
