"""The workspaces, one folder each. They never import each other.

The manual's page on the architecture lists the files that each one has.
"""
