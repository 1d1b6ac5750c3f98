"""A random user of the real window, what the window must then show, and what it holds."""
