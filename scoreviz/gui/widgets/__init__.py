"""Controls and labels that several workspaces use."""
