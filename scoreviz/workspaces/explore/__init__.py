"""Explore: follow η to the minimizer of a loss, and on to the probability that a link reports."""

from scoreviz.core.workspaces import WorkspaceEntry

ENTRY = WorkspaceEntry(
    kind="explore", title="Explore", package=__name__, commands={"explain": "api"}
)
