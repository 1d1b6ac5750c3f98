"""The main window and its menus. They know workspaces only by their protocol."""
