"""The entry points, and the one list of workspaces."""
