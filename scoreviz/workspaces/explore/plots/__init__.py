"""The explorer's plots."""
