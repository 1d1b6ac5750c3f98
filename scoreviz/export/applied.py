"""Writes a score file's rows again, with a column of probabilities."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scoreviz.check.reading.cells import decimal_mark
from scoreviz.check.reading.checked_file import CheckedFile
from scoreviz.check.reading.layout import WHITESPACE
from scoreviz.check.reading.rows import blank_rows, scores_in
from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input, replacing
from scoreviz.core.progress import Progress
from scoreviz.model.links.link import Link

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")


def check_destination(source: Path, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name in {', '.join(SUFFIXES)}.")
    refuse_input(source, path)


def write_applied(checked: CheckedFile, score_map: Link, path: Path, progress: Progress) -> None:
    table, suffix = checked.table, path.suffix.lower()
    check_destination(table.path, path)
    name = "probability"
    while name in table.names:
        name += "_scoreviz"

    def pieces() -> Iterator[pl.DataFrame]:
        for piece in table.pieces():
            probabilities = score_map.probability(scores_in(table, piece, checked.columns))
            added = pl.Series(name, probabilities, nan_to_null=True)
            yield piece.cells.with_columns(added).filter(~blank_rows(piece.cells))
            progress.reach(piece.done)

    separator = "\t" if suffix == ".tsv" else table.separator
    separator = "," if suffix == ".csv" and separator in ("\t", WHITESPACE) else separator
    comma = decimal_mark(table.column(checked.columns.score)) == ","
    with replacing(path) as stream:
        try:
            if suffix == ".parquet":
                pl.concat(pieces()).write_parquet(stream)
                return
            for number, cells in enumerate(map(_inert, pieces())):
                cells.write_csv(
                    stream, include_header=not number, separator=separator, decimal_comma=comma
                )
        except pl.exceptions.PolarsError as error:
            raise InputError(f"Cannot write {path}: {str(error).splitlines()[0]}.") from None


def _inert(cells: pl.DataFrame) -> pl.DataFrame:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def guarded(column: pl.Series) -> pl.Series:
        if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return column
        text = column.cast(pl.String)
        risky = text.str.contains(r"^\s*(?:[=@]|[+-].*[^\d\s.,eE+%-])")
        return ("'" + text).zip_with(risky.fill_null(False), text) if risky.any() else text

    safe = pl.DataFrame([guarded(column).alias(column.name) for column in cells])
    safe.columns = guarded(pl.Series(cells.columns)).to_list()
    return safe
