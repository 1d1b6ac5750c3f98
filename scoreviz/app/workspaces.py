"""The one list of workspaces. The window, the commands and the file readers are handed it."""

from scoreviz.core.workspaces import DataFiles, WorkspaceEntry, Workspaces
from scoreviz.workspaces.calibration import SCORE_FILES

_CHECKS = {"check": "command", "apply": "apply_command"}
_SCORES = DataFiles("check_file", "&Check a score file…", "Ctrl+Shift+O", SCORE_FILES)
_ENTRIES = (
    WorkspaceEntry("explore", "Explore", "explore", "Explorer", {"explain": "api"}),
    WorkspaceEntry("train", "Train", "training", "TrainWorkspace", {"train": "api"}),
    WorkspaceEntry("classes", "Three classes", "multiclass", "ClassWorkspace", {"classes": "api"}),
    WorkspaceEntry("check", "Check a model", "calibration", "CheckWorkspace", _CHECKS, _SCORES),
)
WORKSPACES = Workspaces(_ENTRIES)

# The window and `export` take the flags of the first workspace.
SCENE_OPTIONS = WORKSPACES[0].module("api").OPTIONS
