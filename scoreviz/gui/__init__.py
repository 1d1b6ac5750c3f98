"""The Qt window: its frame, plots, controls, widgets and dialogs."""
