"""Data that ships with scoreviz."""
