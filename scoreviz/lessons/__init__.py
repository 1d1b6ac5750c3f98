"""Lesson files, their questions, and the answers that a student saves."""
