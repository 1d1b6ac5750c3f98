"""The map to advise: smooth fits, their average, and how they do on rows left out."""
