"""The one list of workspaces. The window, the commands and the file readers are handed it."""

from scoreviz.core.workspaces import Workspaces
from scoreviz.workspaces import calibration, explore, multiclass, training

WORKSPACES = Workspaces([explore.ENTRY, training.ENTRY, multiclass.ENTRY, calibration.ENTRY])

# The window and `export` take the flags of the first workspace.
SCENE_OPTIONS = WORKSPACES[0].module("api").OPTIONS
