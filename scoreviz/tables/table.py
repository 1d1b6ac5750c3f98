"""A table that is read a piece at a time, whatever its file, and the limits on its size."""

import gzip
import io
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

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

Result = TypeVar("Result")


class Piece(NamedTuple):
    """Some neighbouring rows of a table."""

    cells: pl.DataFrame
    row_numbers: Sequence[int] | NDArray[np.int64]  # as a spreadsheet would show them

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
        return Piece(cells, np.asarray(self.row_numbers)[~empty])


class TextFormat(NamedTuple):
    """How a text file was saved, so that it can be written back in the same way."""

    separator: str = ","
    encoding: str = "utf-8"
    byte_order_mark: bytes = b""
    line_end: str = "\n"


@dataclass(frozen=True)
class Table:
    """A table whose file has been read into memory and closed.

    Attributes
    ----------
    path : Path
        The file that it came from.
    names : list of str
        A distinct name for each column.
    read : callable
        Yields each piece with the share of the table that is then done. Use `pieces`.
    rows : int
        The number of rows. For text it is the number of lines, which may be more.
    header : tuple of str
        The names as the file spells them, with any that are blank or repeated.
    has_title : bool
        Whether there is any text above the table.
    notes : tuple of str
        What the user should know about how the file was read.
    text_format : TextFormat or None
        How the file was saved, if it was delimited text.
    sheets : tuple of str
        A workbook's sheets that hold numbers, if there are several.
    sheet : str or None
        The sheet that was read.
    arrays : dict
        Each NumPy array that is too wide to be spread, by the name of its one column.
    """

    path: Path
    names: list[str]
    read: Callable[[], Iterator[tuple[Piece, float]]]
    rows: int
    header: tuple[str, ...] = ()
    has_title: bool = False
    notes: tuple[str, ...] = ()
    text_format: TextFormat | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def pieces(self, progress: Progress, keep_empty: bool = False) -> Iterator[Piece]:
        """Yield all the rows, but for those with nothing in them unless `keep_empty`.

        A table of one column always keeps them, since there an empty row is a missing value.
        """
        keep_empty |= len(self.names) == 1
        for piece, done in self.read():
            progress.check()
            yield piece if keep_empty else piece.without_empty_rows()
            progress.reach(done)

    @cached_property
    def _samples(self) -> dict[str, list[str]]:
        samples: dict[str, list[str]] = {name: [] for name in self.names}
        filled = (piece.without_empty_rows() for piece, _ in self.read())
        if first := next((piece for piece in filled if len(piece.cells)), None):
            for name in self.names:
                column = first.column(name).head(HEAD_ROWS)
                is_huge = column.dtype.is_nested() and column.estimated_size() > PIECE_BYTES // 16
                cells = column.head(5 if is_huge else HEAD_ROWS).to_list()
                samples[name] = ["" if cell is None else str(cell).strip() for cell in cells]
        return samples

    def sample(self, name: str) -> list[str]:
        """Return a column's first cells as text."""
        return self._samples[name]

    @property
    def has_numbers(self) -> bool:
        """Whether any of the first rows holds a number or a list of them."""
        return any(is_number(c) or is_list(c) for cells in self._samples.values() for c in cells)

    def has_decimal_comma(self, name: str) -> bool:
        """Return whether a column's first numbers have a decimal comma."""
        return decimal_mark(self.sample(name)) == ","

    def numbers(self, piece: Piece, name: str) -> Floats:
        """Return a piece's column as numbers, with NaN where one is missing.

        Raises
        ------
        InputError
            If a cell is neither a number nor missing.
        """
        cells, mark = piece.column(name), None
        with _plain_cells(name):
            if cells.dtype == pl.String and not (mark := decimal_mark(self.sample(name))):
                mark = decimal_mark(cells.filter(cells.str.contains("[.,]")).head(HEAD_ROWS))
            numbers, bad = as_numbers(cells, mark or ".")
        for index in bad.arg_true()[:1]:
            cell = str(cells[index])
            mixed = f" with the decimal mark '{mark or '.'}'" if is_number(cell) else ""
            raise piece.error(index, name, f"{quoted(cell)} is not a number{mixed}")
        return numbers.to_numpy()

    def lists(self, piece: Piece, name: str, length: int) -> NDArray[np.floating]:
        """Return a piece's column of lists as an array, with a row of NaN where one is missing.

        Raises
        ------
        InputError
            If a list does not have `length` numbers.
        """
        with _plain_cells(name):
            lists = as_lists(piece.column(name))
            lengths = lists.list.len().fill_null(0).to_numpy()
            if not lengths.any():
                return np.full((len(lists), length), np.nan)
            items = lists.filter(lengths > 0).explode()
            numbers, bad = (items, None) if items.dtype == pl.Float32 else as_numbers(items, ".")
        if items.dtype == pl.String and (items == "...").any():
            problem = "the list was cut short with '...' when it was printed. Save it with tolist()"
            raise piece.error(lists.list.contains("...").arg_true()[0], name, problem)
        for index in np.flatnonzero((lengths > 0) & (lengths != length))[:1].tolist():
            problem = f"the list has {lengths[index]:,} scores, but the first rows have {length:,}"
            raise piece.error(index, name, f"the rows have different numbers of scores: {problem}")
        for place in [] if bad is None else bad.arg_true()[:1]:
            index = int(np.flatnonzero(lengths)[place // length])
            raise piece.error(index, name, f"{quoted(items[place])} is not a number")
        found = numbers.to_numpy().reshape(-1, length)
        if lengths.all():
            return found
        scores = np.full((len(lists), length), np.nan, found.dtype)
        scores[lengths > 0] = found
        return scores


@contextmanager
def _plain_cells(name: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError:
        raise InputError(f"Column {quoted(name)} holds neither plain numbers nor text.") from None


def check_shape(rows: int, columns: int) -> None:
    """Raise InputError if a table has too many rows or columns."""
    if rows > MOST_ROWS:
        raise InputError(f"The file has {rows:,} rows, and the limit is {MOST_ROWS:,}.")
    if columns > MOST_COLUMNS:
        raise InputError(f"The table has too many columns: the limit is {MOST_COLUMNS:,}.")


def unique_names(header: Sequence[str]) -> list[str]:
    """Return the header with a name for each blank, and with repeated names numbered."""
    unique: dict[str, None] = {}
    for number, given in enumerate(header, start=1):
        name = " ".join(given.split()) or f"column {number}"
        while name in unique:
            name += f" ({number})"
        unique[name] = None
    return list(unique)


def sliced_table(
    path: Path,
    header: Sequence[str],
    rows: int,
    fetch: Callable[[int, int], pl.DataFrame],
    first_row: int = 1,
) -> Table:
    """Return the table of which `fetch(start, size)` gives that many rows, under any names."""
    check_shape(rows, len(header))
    names = unique_names(header)
    row_bytes = max(int(fetch(0, 1).estimated_size()), 8 * len(names), 1)
    size = max(2 * PIECE_BYTES // row_bytes, 1)

    def read() -> Iterator[tuple[Piece, float]]:
        for start in range(0, rows, size):
            cells, end = fetch(start, size), min(start + size, rows)
            cells.columns = names
            yield Piece(cells, range(first_row + start, first_row + end)), end / rows

    return Table(path, names, read, rows, tuple(header))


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


def blocks(stream: IO[bytes] | gzip.GzipFile, limit: int, progress: Progress) -> Iterator[bytes]:
    """Yield a stream's bytes, and raise InputError once there are more than `limit`."""
    size = 0
    while block := stream.read(PIECE_BYTES):
        progress.check()
        if (size := size + len(block)) > limit:
            raise InputError(f"The content is longer than the limit of {limit // 10**6:,} MB.")
        yield block


def read_all(stream: IO[bytes] | gzip.GzipFile, limit: int, progress: Progress) -> bytes:
    """Return a stream's bytes, of which there may be at most `limit`."""
    content = io.BytesIO()  # joining a list of blocks would hold everything twice
    content.writelines(blocks(stream, limit, progress))
    return content.getvalue()


def archive_parts(
    content: bytes, kind: str, limit: int, progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each part of a ZIP archive, which unpacks to at most `limit`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limit:
                raise InputError(f"The file unpacks to over the limit of {limit // 10**6:,} MB.")
            for part in archive.infolist():
                with archive.open(part) as stream:
                    yield part.filename, read_all(stream, limit, progress)
    except InputError:
        raise
    # zipfile raises RuntimeError for a password, and for a version or method that it lacks.
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise InputError(f"The {kind} is damaged, or protected by a password.") from None
