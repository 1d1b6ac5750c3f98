"""Writes a score file's rows again, with their probabilities."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import file_name, refuse_input, replacing
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.workspaces.calibration.intake.spellings import listed
from scoreviz.workspaces.calibration.map_file import ScoreMap
from scoreviz.workspaces.calibration.reading.cells import decimal_mark
from scoreviz.workspaces.calibration.reading.checked_file import CheckedClasses, CheckedFile
from scoreviz.workspaces.calibration.reading.classes.family import Family, scores_of
from scoreviz.workspaces.calibration.reading.columns import Columns
from scoreviz.workspaces.calibration.reading.layout import WHITESPACE
from scoreviz.workspaces.calibration.reading.rows import blank_rows, scores_in
from scoreviz.workspaces.calibration.reading.table import Piece, Table

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".npy")
_PART_CELLS = 2_000_000
_MANY = 20  # raw scores, which would hardly all fall in [0, 1]
_FORMULA = r"^\s*(?:[=@]|[+-].*[^\d\s.,eE+%-])"
_NUMBER_IN_WORDS = r"(?i)^\s*[+-](?:inf|infinity|nan)\s*$"


def check_destination(source: Path, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name in {', '.join(SUFFIXES)}.")
    refuse_input(source, path)


class Mapping(NamedTuple):
    """How a table's rows become probabilities."""

    table: Table
    columns: tuple[str, ...]  # of scores
    classes: tuple[str, ...]  # none, if there is just the positive one
    scores: Callable[[Table, Piece], ArrayLike]
    probabilities: Callable[[ArrayLike], Floats]


def of_one_score(table: Table, columns: Columns, score_map: ScoreMap) -> Mapping:
    return Mapping(
        table if columns.among else table.in_full(),
        columns.among.family.columns if columns.among else (columns.score,),
        (),
        partial(scores_in, columns=columns),
        score_map.probabilities,
    )


def of_classes(
    table: Table, family: Family, class_map: ClassMap, order: list[int] | None = None
) -> Mapping:
    """`order` gives the place in the family of each of the map's classes."""

    def scores(table: Table, piece: Piece) -> ArrayLike:
        return scores_of(table, piece, family)[:, order or slice(None)]

    return Mapping(table, family.columns, class_map.classes, scores, class_map.probabilities)


@dataclass
class Applied:
    """What was written."""

    added: str = ""  # in words
    rows: int = 0
    missing: int = 0  # rows with no score, and so with no probability
    in_unit: bool = True  # whether every score lay in [0, 1]

    def notes(self, saved: ScoreMap | ClassMap) -> Iterator[str]:
        if self.missing:
            yield f"No score, and so no probability, in {self.missing:,} of the rows."
        is_for_raw = saved.takes in ("scores", "logits")
        if self.in_unit and is_for_raw and self.rows - self.missing >= _MANY:
            yield "Every score lies in [0, 1], but this map is for raw scores, not probabilities."


def write_applied(
    checked: CheckedFile | CheckedClasses, chosen: Link | ClassMap, path: Path, progress: Progress
) -> None:
    """The checked file's rows, through one of its candidates."""
    if isinstance(checked, CheckedClasses):
        assert isinstance(chosen, ClassMap)
        mapping = of_classes(checked.table, checked.family, chosen)
    else:
        assert isinstance(chosen, Link)
        mapping = of_one_score(checked.table, checked.columns, ScoreMap.of_link(chosen))
    write_rows(mapping, path, progress)


def write_rows(mapping: Mapping, path: Path, progress: Progress) -> Applied:
    """A table keeps its columns and gains one a class. A .npy file has just the probabilities."""
    table, suffix, applied = mapping.table, path.suffix.lower(), Applied()
    check_destination(table.path, path)

    def pieces() -> Iterator[tuple[Piece, Floats, NDArray[np.bool_]]]:
        """With their probabilities, and which rows are not blank."""
        for whole in table.pieces():
            for piece in _in_parts(whole, _PART_CELLS // max(len(mapping.classes), 1)):
                with located(file_name(table.path)):
                    scores = np.asarray(mapping.scores(table, piece))
                    found = mapping.probabilities(scores)
                filled = ~blank_rows(piece.cells).to_numpy()
                applied.rows += int(filled.sum())
                applied.missing += int(
                    np.isnan(found[:, 0] if found.ndim > 1 else found)[filled].sum()
                )
                applied.in_unit &= not ((scores < 0) | (scores > 1)).any()
                yield piece, found[filled], filled
                progress.reach(piece.done)

    if suffix == ".npy":
        with replacing(path) as stream:
            shape = _write_array(stream, (found for _, found, _ in pieces()), len(mapping.classes))
        applied.added = f"probabilities of shape {shape}"
        return applied

    added = _new_names(table, mapping.classes)
    applied.added = (
        f"the column {added[0]!r}" if len(added) == 1 else f"the columns {listed(added)}"
    )

    kept = [name for name in table.names if name not in _stand_ins(table)]

    def frames() -> Iterator[pl.DataFrame]:
        for piece, found, filled in pieces():
            columns = found.reshape(len(found), len(added)).T
            new = [pl.Series(*each, nan_to_null=True) for each in zip(added, columns, strict=True)]
            yield pl.DataFrame([*(piece.cells.get_column(n).filter(filled) for n in kept), *new])

    with replacing(path) as stream:
        try:
            if suffix == ".parquet":
                pl.concat(frames()).write_parquet(stream)
            else:
                _write_text(stream, mapping, frames(), added, suffix)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"Cannot write {path}: {str(error).splitlines()[0]}.") from None
    return applied


def _in_parts(piece: Piece, size: int) -> Iterator[Piece]:
    for start in range(0, len(piece.cells), size):
        yield Piece(piece.cells.slice(start, size), piece.first_row + start, piece.done)


def _stand_ins(table: Table) -> set[str]:
    """The columns that stand for a wide array, which is not written again."""
    return {names[0] for names in table.arrays if len(names) == 1}


def _new_names(table: Table, classes: tuple[str, ...]) -> list[str]:
    stem, taken = "probability", set(table.names)
    while not taken.isdisjoint(names := [f"{stem}_{name}" for name in classes] or [stem]):
        stem += "_scoreviz"
    return names


def _write_array(stream: BinaryIO, parts: Iterator[Floats], classes: int) -> tuple[int, ...]:
    """NumPy's header leaves room for any number of rows, and so can be written again at the end."""

    def write_header(rows: int) -> tuple[int, ...]:
        shape = (rows, classes) if classes else (rows,)
        stream.seek(0)
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        return shape

    write_header(rows := 0)
    for part in parts:
        stream.write(part.astype("<f8", copy=False).tobytes())
        rows += len(part)
    return write_header(rows)


def _write_text(
    stream: BinaryIO,
    mapping: Mapping,
    frames: Iterator[pl.DataFrame],
    added: list[str],
    suffix: str,
) -> None:
    table = mapping.table
    separator = "\t" if suffix == ".tsv" else table.separator
    separator = "," if suffix == ".csv" and separator in ("\t", WHITESPACE) else separator
    comma = (
        decimal_mark(cell for name in mapping.columns[:10] for cell in table.column(name)) == ","
    )
    names = [*table.header, *table.names[len(table.header) :], *added]
    header = pl.DataFrame([[n or None] for n in names if n not in _stand_ins(table)], orient="col")
    for cells in map(_inert, chain([header], frames)):
        cells.write_csv(stream, include_header=False, separator=separator, decimal_comma=comma)


def _inert(cells: pl.DataFrame) -> pl.DataFrame:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def guarded(column: pl.Series) -> pl.Series:
        if column.dtype.is_nested():
            lists = (each and json.dumps(each, default=str) for each in column.to_list())
            return pl.Series(column.name, [each or None for each in lists], pl.String)
        if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return column
        text = column.cast(pl.String)
        risky = text.str.contains(_FORMULA)
        if not risky.any():
            return text
        risky &= ~text.str.contains(_NUMBER_IN_WORDS)
        return ("'" + text).zip_with(risky.fill_null(False), text).alias(text.name)

    return pl.DataFrame([guarded(each.alias(str(k))) for k, each in enumerate(cells)])
