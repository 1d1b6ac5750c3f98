"""Three classes: losses and links for two to ten classes."""

from scoreviz.core.workspaces import WorkspaceEntry

ENTRY = WorkspaceEntry(
    kind="classes", title="Three classes", package=__name__, commands={"classes": "api"}
)
