"""The lesson panel, the Lessons menu, and the dialog that adds a step to a lesson."""
