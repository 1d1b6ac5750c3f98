"""Score files in and out. `files.open_table` reads one, and `files.write_table` writes one.

Every module here imports polars, so the names that start-up needs are in this one.
"""

from pathlib import Path

STANDARD_INPUT = Path("-")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
