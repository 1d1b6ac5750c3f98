"""Check a model: test whether a real model's probabilities are calibrated."""

SCORE_FILES = (
    "Tables (*.csv *.tsv *.txt *.dat *.gz *.xlsx *.parquet *.feather *.arrow *.json *.jsonl "
    "*.ndjson *.npy *.npz);;All files (*)"
)
