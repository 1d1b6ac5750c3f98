"""The main window and its parts. They know a workspace only through `Workspace`."""
