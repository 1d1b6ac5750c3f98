"""The lesson panel and its menu."""
