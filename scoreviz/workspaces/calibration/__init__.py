"""Check a model: test whether a real model's probabilities are calibrated."""

from scoreviz.core.workspaces import DataFiles, WorkspaceEntry

SCORE_FILES = (
    "Tables (*.csv *.tsv *.txt *.dat *.gz *.xlsx *.parquet *.feather *.arrow *.json *.jsonl "
    "*.ndjson *.npy *.npz);;All files (*)"
)
ENTRY = WorkspaceEntry(
    kind="check",
    title="Check a model",
    package=__name__,
    commands={"check": "command", "apply": "apply_command"},
    saves_scenes=False,
    files=DataFiles("check_file", "&Check a score file…", "Ctrl+Shift+O", SCORE_FILES),
)
