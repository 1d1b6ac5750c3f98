"""Lessons, their questions, and practice."""
