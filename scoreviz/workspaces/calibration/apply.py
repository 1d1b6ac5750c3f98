"""Writes a score file's rows again, with their probabilities."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import file_name, refuse_input, replacing
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.tables.table import Table
from scoreviz.tables.writing import SUFFIXES, write_array, write_table
from scoreviz.workspaces.calibration.map_columns import MANY_SCORES, MapColumns
from scoreviz.workspaces.calibration.score_map import ScoreMap


class Applied(NamedTuple):
    """What `write_probabilities` added to the file, in words, and what the user should know."""

    added: str
    notes: tuple[str, ...]


def check_destination(path: Path, *inputs: Path | None) -> None:
    """Raise InputError if probabilities cannot be written to `path`, or it is one of the inputs."""
    for source in filter(None, inputs):
        refuse_input(source, path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name in {', '.join(SUFFIXES)}.")


def write_probabilities(
    table: Table, columns: MapColumns, score_map: ScoreMap, path: Path, progress: Progress
) -> Applied:
    """Write every row of a table with its probabilities. A .npy file gets only those."""
    check_destination(path, table.path)
    rows = missing = 0
    all_in_unit = True

    def mapped() -> Iterator[tuple[pl.DataFrame, Floats]]:
        nonlocal rows, missing, all_in_unit
        with located(file_name(table.path)):
            for piece in table.pieces(progress, keep_empty=True):
                scores = columns.read(piece)
                found = score_map.probabilities(scores)
                rows += len(found)
                missing += int(np.isnan(found if found.ndim == 1 else found[:, 0]).sum())
                all_in_unit &= not ((scores < 0) | (scores > 1)).any()
                yield piece.cells, found

    notes = []
    with replacing(path) as stream:
        if path.suffix.lower() == ".npy":
            added = f"probabilities of shape {write_array(stream, (p for _, p in mapped()))}"
        else:
            names = _new_names(table, score_map.classes if score_map.many_classes else ())
            frames = (_joined(cells, names, found) for cells, found in mapped())
            comma = any(table.has_decimal_comma(name) for name in columns.columns[:10])
            notes = write_table(stream, path, table, names, frames, comma, progress)
            first, last = quoted(names[0]), quoted(names[-1])
            added = f"the column {first}" if len(names) == 1 else f"the columns {first} to {last}"
    if missing:
        notes.append(f"No score, and so no probability, in {missing:,} of the rows.")
    if all_in_unit and score_map.takes in ("scores", "logits") and rows - missing >= MANY_SCORES:
        notes.append("Every score lies in [0, 1], but this map is for raw scores.")
    return Applied(added, tuple(notes))


def _new_names(table: Table, classes: tuple[str, ...]) -> list[str]:
    stem, taken = "probability", set(table.names)
    while not taken.isdisjoint(names := [f"{stem}_{name}" for name in classes] or [stem]):
        stem += "_scoreviz"
    return names


def _joined(cells: pl.DataFrame, names: list[str], probabilities: Floats) -> pl.DataFrame:
    columns = zip(names, probabilities.reshape(-1, len(names)).T, strict=True)
    return cells.hstack([pl.Series(name, each, nan_to_null=True) for name, each in columns])
