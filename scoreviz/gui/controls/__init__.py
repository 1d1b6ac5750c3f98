"""The controls that edit a scene, shared by the workspaces."""
