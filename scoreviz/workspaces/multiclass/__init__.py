"""Three classes: losses and links for two to ten classes."""
