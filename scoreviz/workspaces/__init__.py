"""One folder for each tab of the window. Workspaces do not import each other."""
