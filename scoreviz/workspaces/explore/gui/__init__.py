"""The workspace that explores one loss and one link at one η."""
