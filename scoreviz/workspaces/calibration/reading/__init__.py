"""From a file, as people really save one, to scores and labels."""
