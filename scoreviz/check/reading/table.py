"""Opens a text, Parquet or Excel file as a table that is read a piece at a time."""

import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from scoreviz.check.pool import MOST_ROWS
from scoreviz.check.reading.layout import (
    HEAD_ROWS,
    WHITESPACE,
    Grid,
    Layout,
    find_layout,
    find_separator,
    split_lines,
)
from scoreviz.model.documents import check_size
from scoreviz.model.errors import InputError

LARGEST_FILE = 1_000_000_000
LARGEST_WORKBOOK = 300_000_000  # unpacked
MOST_COLUMNS = 2000
_PIECE_BYTES = 8_000_000
_PIECE_CELLS = 2_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # given more, the detector garbles rows of digits


class Piece(NamedTuple):
    cells: pl.DataFrame
    first_row: int  # as an editor or a spreadsheet numbers it
    done: float  # the share of the file read, with this piece


@dataclass(frozen=True)
class Table:
    path: Path
    names: list[str]
    head: Grid  # the first data rows, as text
    pieces: Callable[[], Iterator[Piece]]
    notes: tuple[str, ...] = ()
    separator: str = ","

    def column(self, name: str) -> list[str]:
        index = self.names.index(name)
        return [row[index] for row in self.head if index < len(row)]


def open_table(path: Path) -> Table:
    check_size(path, LARGEST_FILE)
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".gz", ".zip", ".json", ".jsonl", ".npy", ".npz", ".pkl"):
        raise InputError(f"{suffix} files are not read. Save the table as CSV, Parquet or xlsx.")
    reader = {".parquet": _parquet, ".pq": _parquet, ".xlsx": _workbook, ".xlsm": _workbook}
    table = reader.get(suffix, _text)(path)
    if len(table.names) > MOST_COLUMNS:
        raise InputError(
            f"The table has {len(table.names):,} columns, and the limit is {MOST_COLUMNS:,}."
        )
    return table


def _check_rows(count: int) -> None:
    if count > MOST_ROWS + HEAD_ROWS:  # titles and a header do not count
        raise InputError(f"The file has {count:,} rows, and the limit is {MOST_ROWS:,}.")


def _data_rows(grid: Grid, layout: Layout) -> Grid:
    return [row for row in grid[layout.start :] if any(row)]


def _as_grid(cells: pl.DataFrame) -> Grid:
    return [
        ["" if cell is None else str(cell).strip() for cell in row]
        for row in cells.head(HEAD_ROWS).rows()
    ]


def _utf8(path: Path) -> bytes:
    from charset_normalizer import from_bytes

    match = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError("This is not text in UTF-8, UTF-16 or Windows-1252.")
    text = str(match)
    del match  # it holds the file's bytes, and the file may be large
    return text.encode()


def _text(path: Path) -> Table:
    content = _utf8(path)
    if b"\0" in content[:4096]:
        raise InputError("This is not a text file. Scores are read from CSV, TSV, Parquet or xlsx.")
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    _check_rows(content.count(b"\n"))
    raw_lines = content[:4_000_000].split(b"\n", HEAD_ROWS)
    if len(raw_lines) > HEAD_ROWS or len(content) > 4_000_000:
        raw_lines.pop()  # the rest of the file, or a line cut short
    lines = [line.decode().rstrip("\r") for line in raw_lines]
    if not any(map(str.strip, lines)):
        raise InputError(
            "The file is empty." if not content.strip() else "No table starts near the top."
        )
    separator = find_separator(lines)
    grid = split_lines(lines, separator)
    layout = find_layout(grid, short_header=separator in (WHITESPACE, "\t"))
    start = sum(len(line) + 1 for line in raw_lines[: layout.start])

    def pieces() -> Iterator[Piece]:
        return _text_pieces(content, start, layout, separator)

    return Table(path, layout.names, _data_rows(grid, layout), pieces, layout.notes, separator)


def _text_pieces(content: bytes, start: int, layout: Layout, separator: str) -> Iterator[Piece]:
    gap, width, row = separator.encode(), len(layout.names), layout.start + 1
    # A quote inside a cell, as in 5", is just a character.
    quoting = b'"' in content and any(mark + b'"' in content for mark in (gap, b"\n"))
    quoting |= content.startswith(b'"', start)
    header = gap.join(b"%d" % k for k in range(width + 1)) + b"\n"  # one more, to catch long rows
    while start < len(content):
        end = content.find(b"\n", start + _PIECE_BYTES) + 1 or len(content)
        while quoting and end < len(content) and content.count(b'"', start, end) % 2:
            end = content.find(b"\n", content.find(b'"', end) % (len(content) + 1)) + 1 or len(
                content
            )
        lines = (
            _single_spaced(content[start:end]) if separator == WHITESPACE else content[start:end]
        )
        try:
            cells = pl.read_csv(
                header + lines,
                separator=separator,
                quote_char='"' if quoting else None,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError:
            odd = (k for k, line in enumerate(lines.split(b"\n")) if _misquoted(line, gap))
            raise InputError(
                f"Row {row + next(odd, 0)} has a quote that is out of place."
            ) from None
        if (extra := cells[str(width)]).null_count() < len(cells):
            for index in (extra.str.strip_chars() != "").arg_true()[:1]:
                raise InputError(
                    f"Row {row + index} has more cells than the table's {width} columns."
                )
        cells = cells.drop(str(width))
        cells.columns = layout.names
        yield Piece(cells, row, end / len(content))
        start, row = end, row + len(cells)


def _misquoted(line: bytes, gap: bytes) -> bool:
    edge = re.escape(gap)
    return b'"' in re.sub(
        rb'(^|%b)"[^"]*"(?=%b|$)' % (edge, edge), b"", line.strip().replace(b'""', b"")
    )


def _single_spaced(lines: bytes) -> bytes:
    lines = lines.replace(b"\t", b" ").replace(b"\r", b"")
    while b"  " in lines:
        lines = lines.replace(b"  ", b" ")
    return lines.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _sliced(
    fetch: Callable[[int, int], pl.DataFrame], rows: int, width: int, first_row: int
) -> Iterator[Piece]:
    size = max(_PIECE_CELLS // max(width, 1), 1)
    for start in range(0, rows, size):
        yield Piece(fetch(start, size), first_row + start, min((start + size) / rows, 1))


def _parquet(path: Path) -> Table:
    def collected(query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise InputError("The Parquet file is damaged.") from None

    frame = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    _check_rows(rows := collected(frame.select(pl.len())).item())
    head = collected(frame.head(HEAD_ROWS))

    def pieces() -> Iterator[Piece]:
        return _sliced(lambda start, size: collected(frame.slice(start, size)), rows, head.width, 1)

    return Table(path, head.columns, _as_grid(head), pieces)


def _workbook(path: Path) -> Table:
    import fastexcel

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_WORKBOOK:
                raise InputError(
                    f"The workbook unpacks to over {LARGEST_WORKBOOK // 10**6} MB. Save it as CSV."
                )
        book = fastexcel.read_excel(path)
        problems = []
        for name in book.sheet_names:
            texts, numbers = (
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
                for kind in ("string", "float")
            )
            try:
                notes = (f"Read the sheet “{name}”.",) * (len(book.sheet_names) > 1)
                return _sheet(path, texts, numbers, notes)
            except InputError as problem:
                problems.append(problem)
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        raise InputError("The workbook is damaged, or protected by a password.") from None
    raise problems[0] if problems else InputError("The workbook has no sheet.")


def _sheet(path: Path, texts: pl.DataFrame, numbers: pl.DataFrame, notes: tuple[str, ...]) -> Table:
    def exact(text: pl.Series, number: pl.Series) -> pl.Series:
        """As text, a number has been cut to nine decimals."""
        whole = (number == number.round()).fill_null(True)
        return text.zip_with(
            whole | text.cast(pl.Float64, strict=False).is_null(), number.cast(pl.String)
        )

    cells = pl.DataFrame([exact(*pair) for pair in zip(texts, numbers, strict=True)])
    grid = _as_grid(cells)
    layout = find_layout(grid)
    data = cells.slice(layout.start)
    data.columns = layout.names

    def pieces() -> Iterator[Piece]:
        return _sliced(data.slice, len(data), data.width, layout.start + 1)

    return Table(path, layout.names, _data_rows(grid, layout), pieces, notes + layout.notes)
