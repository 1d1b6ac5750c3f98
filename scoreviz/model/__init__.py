"""What is true: losses, links, minimizers and the analysis of a scene."""
