"""Writes a score file's rows again, with a column of probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from scoreviz.check.map_file import ScoreMap
from scoreviz.check.reading.cells import decimal_mark
from scoreviz.check.reading.checked_file import CheckedFile
from scoreviz.check.reading.columns import Columns
from scoreviz.check.reading.layout import WHITESPACE
from scoreviz.check.reading.rows import blank_rows, scores_in
from scoreviz.check.reading.table import Table
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.core.files import file_name, refuse_input, replacing
from scoreviz.core.progress import Progress
from scoreviz.model.links.link import Link

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_MANY = 20  # raw scores, which would hardly all fall in [0, 1]
_FORMULA = r"^\s*(?:[=@]|[+-].*[^\d\s.,eE+%-])"
_NUMBER_IN_WORDS = r"(?i)^\s*[+-](?:inf|infinity|nan)\s*$"


def check_destination(source: Path, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name in {', '.join(SUFFIXES)}.")
    refuse_input(source, path)


@dataclass
class Applied:
    """What was written."""

    column: str
    rows: int = 0
    missing: int = 0  # rows with no score, and so with no probability
    in_unit: bool = True  # whether every score lay in [0, 1]

    def notes(self, score_map: ScoreMap) -> Iterator[str]:
        if self.missing:
            yield f"No score, and so no probability, in {self.missing:,} of the rows."
        if self.in_unit and score_map.takes == "scores" and self.rows - self.missing >= _MANY:
            yield "Every score lies in [0, 1], but this map is for raw scores, not probabilities."


def write_applied(checked: CheckedFile, link: Link, path: Path, progress: Progress) -> None:
    """The checked file's rows, through one of its candidates."""
    write_probabilities(checked.table, checked.columns, ScoreMap.of_link(link), path, progress)


def write_probabilities(
    table: Table, columns: Columns, score_map: ScoreMap, path: Path, progress: Progress
) -> Applied:
    suffix = path.suffix.lower()
    check_destination(table.path, path)
    applied = Applied("probability")
    while applied.column in table.names:
        applied.column += "_scoreviz"

    def pieces() -> Iterator[pl.DataFrame]:
        for piece in table.pieces():
            with located(file_name(table.path)):
                scores = scores_in(table, piece, columns)
                added = pl.Series(applied.column, score_map.probabilities(scores), nan_to_null=True)
            cells = piece.cells.with_columns(added).filter(~blank_rows(piece.cells))
            applied.rows += len(cells)
            applied.missing += cells.to_series(-1).null_count()
            applied.in_unit &= not ((scores < 0) | (scores > 1)).any()
            yield cells
            progress.reach(piece.done)

    separator = "\t" if suffix == ".tsv" else table.separator
    separator = "," if suffix == ".csv" and separator in ("\t", WHITESPACE) else separator
    comma = decimal_mark(table.column(columns.score)) == ","
    with replacing(path) as stream:
        try:
            if suffix == ".parquet":
                pl.concat(pieces()).write_parquet(stream)
                return applied
            names = [*table.header, *table.names[len(table.header) :], applied.column]
            header = pl.DataFrame([[name or None] for name in names], orient="col")
            for cells in map(_inert, chain([header], pieces())):
                cells.write_csv(
                    stream, include_header=False, separator=separator, decimal_comma=comma
                )
        except pl.exceptions.PolarsError as error:
            raise InputError(f"Cannot write {path}: {str(error).splitlines()[0]}.") from None
    return applied


def _inert(cells: pl.DataFrame) -> pl.DataFrame:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def guarded(column: pl.Series) -> pl.Series:
        if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return column
        text = column.cast(pl.String)
        risky = text.str.contains(_FORMULA)
        if not risky.any():
            return text
        risky &= ~text.str.contains(_NUMBER_IN_WORDS)
        return ("'" + text).zip_with(risky.fill_null(False), text).alias(text.name)

    return pl.DataFrame([guarded(each.alias(str(k))) for k, each in enumerate(cells)])
