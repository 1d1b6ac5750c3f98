"""Train: fit a model to data whose true probability is known."""

from scoreviz.core.workspaces import WorkspaceEntry

ENTRY = WorkspaceEntry(kind="train", title="Train", package=__name__, commands={"train": "api"})
