"""A table that is read a piece at a time, whatever its file, and the limits on its size."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.tables.cells import as_lists, as_numbers, decimal_mark, is_list, is_number

LARGEST_FILE = 1_000_000_000  # bytes, after unpacking
MOST_ROWS = 20_000_000
MOST_COLUMNS = 2000
HEAD_ROWS = 300  # the layout and the kind of each column are found from so many
LONGEST_SPREAD_LIST = 100  # a longer list, such as an embedding, stays in one column
PIECE_BYTES = 8_000_000
NOT_PLAIN = "holds neither plain numbers nor text."

Result = TypeVar("Result")


class Piece(NamedTuple):
    """Some neighbouring rows of a table."""

    cells: pl.DataFrame
    row_numbers: Sequence[int] | NDArray[np.int64]  # as a spreadsheet would show them
    done: float = 1  # the share of the table that has been read with this piece

    def column(self, name: str) -> pl.Series:
        """Return a column without its name, since polars takes one such as ^a$ for a pattern."""
        return self.cells.get_column(name).alias("")

    def place(self, index: int, name: str) -> str:
        """Return a cell's row and column, in words."""
        return f"Row {self.row_numbers[index]}, column {quoted(name)}"

    def error(self, index: int, name: str, problem: str) -> InputError:
        """Return the error that names a bad cell's row and column."""
        return InputError(f"{self.place(index, name)}: {problem}.")

    def without_empty_rows(self) -> "Piece":
        """Return the rows that have anything in any cell."""
        empty = np.ones(len(self.cells), bool)
        for column in map(self.column, self.cells.columns):
            # Blanks sort before "!", and comparing is much quicker than matching.
            may_be_blank = column.dtype == pl.String and (column < "!").any()
            blank = column.str.contains(r"^\s*$") if may_be_blank else column.is_null()
            empty &= blank.fill_null(True).to_numpy()
            if not empty.any():
                return self
        cells = pl.DataFrame([column.filter(~empty) for column in self.cells])
        return Piece(cells, np.asarray(self.row_numbers)[~empty], self.done)


class TextFormat(NamedTuple):
    """How a text file was saved, so that it can be written back in the same way."""

    separator: str = ","
    encoding: str = "utf-8"
    byte_order_mark: bytes = b""
    line_end: str = "\n"


@dataclass
class Table:
    """A table whose file has been read into memory and closed. Raises InputError if too large."""

    header: Sequence[str]  # as the file spells it, with any names that are blank or repeated
    rows: int  # for text, the number of lines, which may be more
    read: Callable[[], Iterator[Piece]]  # under any names: use `pieces`
    has_title: bool = False  # whether there is any text above the table
    notes: tuple[str, ...] = ()  # what the user should know about how the file was read
    text_format: TextFormat | None = None  # if the file was delimited text
    path: Path = field(default_factory=Path)
    sheets: tuple[str, ...] = ()  # a workbook's sheets that hold numbers, if there are several
    sheet: str | None = None  # the one that was read
    # Each NumPy array that is too wide to be spread, by the name of its one column.
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_shape(self.rows, len(self.header))

    @cached_property
    def names(self) -> list[str]:
        """The header with a name for each blank, and with repeated names numbered."""
        unique: dict[str, None] = {}
        for number, given in enumerate(self.header, start=1):
            is_comment = number == 1 and self.text_format and given.lstrip("# ")
            name = " ".join((is_comment or given).split()) or f"column {number}"
            while name in unique:
                name += f" ({number})"
            unique[name] = None
        return list(unique)

    def pieces(self, progress: Progress, keep_empty: bool = False) -> Iterator[Piece]:
        """Yield all the rows, but for those with nothing in them unless `keep_empty`.

        A table of one column always keeps them, since there an empty row is a missing value.
        """
        for piece in self.read():
            progress.check()
            piece.cells.columns = self.names
            yield piece if keep_empty or len(self.names) == 1 else piece.without_empty_rows()
            progress.reach(piece.done)

    def first_piece(self) -> Piece | None:
        """Return the first rows that have anything in them, if any do."""
        filled = (piece.without_empty_rows() for piece in self.pieces(Progress(), keep_empty=True))
        return next((piece for piece in filled if len(piece.cells)), None)

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        """Each column's first cells, as text."""
        samples: dict[str, list[str]] = {name: [] for name in self.names}
        for column in first.cells.head(HEAD_ROWS) if (first := self.first_piece()) else ():
            is_huge = column.dtype.is_nested() and column.estimated_size() > PIECE_BYTES // 16
            cells = (column.head(5) if is_huge else column).to_list()
            samples[column.name] = ["" if cell is None else str(cell).strip() for cell in cells]
        return samples

    @property
    def has_numbers(self) -> bool:
        """Whether any of the first rows holds a number or a list of them."""
        return any(is_number(c) or is_list(c) for cells in self.samples.values() for c in cells)

    def numbers(self, piece: Piece, name: str) -> Floats:
        """Return a piece's column as numbers, with NaN for a missing one. Refuse any other cell."""
        cells, mark, beside = piece.column(name), None, chain(*self.samples.values())
        with failing_as(f"Column {quoted(name)} {NOT_PLAIN}", pl.exceptions.PolarsError):
            if cells.dtype == pl.String and not (mark := decimal_mark(self.samples[name], beside)):
                marked = cells.filter(cells.str.contains("[.,]")).head(HEAD_ROWS)
                mark = decimal_mark(marked, beside)
            numbers, bad = as_numbers(cells, mark or ".")
        for index in bad:
            cell = str(cells[index])
            mixed = f" with the decimal mark '{mark or '.'}'" if is_number(cell) else ""
            raise piece.error(index, name, f"{quoted(cell)} is not a number{mixed}")
        return numbers.to_numpy()

    def lists(self, piece: Piece, name: str, length: int) -> NDArray[np.floating]:
        """Return a piece's lists of `length` numbers as rows, of NaN where a list is missing."""
        with failing_as(f"Column {quoted(name)} {NOT_PLAIN}", pl.exceptions.PolarsError):
            lists = as_lists(piece.column(name))
            lengths = lists.list.len().fill_null(0).to_numpy()
            if not lengths.any():
                return np.full((len(lists), length), np.nan)
            items = lists.filter(lengths > 0).explode()
            numbers, bad = (items, []) if items.dtype == pl.Float32 else as_numbers(items, ".")
        if items.dtype == pl.String and (items == "...").any():
            problem = "the list was cut short with '...' when it was printed. Save it with tolist()"
            raise piece.error(lists.list.contains("...").arg_true()[0], name, problem)
        for index in np.flatnonzero((lengths > 0) & (lengths != length))[:1].tolist():
            problem = f"the list has {lengths[index]:,} scores, but the first rows have {length:,}"
            raise piece.error(index, name, f"the rows have different numbers of scores: {problem}")
        for place in bad:
            index = int(np.flatnonzero(lengths)[place // length])
            raise piece.error(index, name, f"{quoted(items[place])} is not a number")
        found = numbers.to_numpy().reshape(-1, length)
        scores = np.full((len(lists), length), np.nan, found.dtype)
        scores[lengths > 0] = found
        return scores


def check_shape(rows: int, columns: int) -> None:
    """Raise InputError if a table has too many rows or columns."""
    if rows > MOST_ROWS:
        raise InputError(f"The file has {rows:,} rows, and the limit is {MOST_ROWS:,}.")
    if columns > MOST_COLUMNS:
        raise InputError(f"The table has too many columns: the limit is {MOST_COLUMNS:,}.")


def sliced_table(
    header: Sequence[str], rows: int, fetch: Callable[[int, int], pl.DataFrame], first_row: int = 1
) -> Table:
    """Return the table of which `fetch(start, size)` gives that many rows."""

    def read() -> Iterator[Piece]:
        row_bytes = max(int(fetch(0, 1).estimated_size()), 8 * len(header), 1)
        size = max(2 * PIECE_BYTES // row_bytes, 1)
        for start in range(0, rows, size):
            end = min(start + size, rows)
            yield Piece(fetch(start, size), range(first_row + start, first_row + end), end / rows)

    return Table(header, rows, read)


@contextmanager
def failing_as(message: str, *errors: type[BaseException]) -> Iterator[None]:
    """Turn a library's `errors` into an InputError with this message."""
    try:
        yield
    except errors as error:
        raise error if isinstance(error, InputError) else InputError(message) from None


def cancellable(work: Callable[[], Result], progress: Progress) -> Result:
    """Return the result of a library call that cannot be stopped, or abandon it on Cancel."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # a panic in a Rust library is no Exception
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.05).done:
        progress.check()
    return future.result()
