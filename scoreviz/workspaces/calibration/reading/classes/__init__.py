"""Files whose labels are of more than two classes."""
