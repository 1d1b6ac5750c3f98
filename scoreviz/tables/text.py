"""Reads delimited text.

polars splits each piece of the file in which every line is one whole row. Any other piece is split
row by row, which finds the row that is wrong and copes with blank lines and stray quotes.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.tables import SEPARATORS
from scoreviz.tables.cells import Grid, Layout, find_layout, find_separator
from scoreviz.tables.table import HEAD_ROWS, MOST_COLUMNS, PIECE_BYTES, Piece, Table, TextFormat

LONGEST_ROW = 10_000_000  # bytes
_SMALL_PIECE_BYTES = 250_000  # splitting row by row is ten times slower than polars
_HEAD_BYTES = 2_000_000


class _Row(NamedTuple):
    cells: list[str]
    start: int  # its place in the file
    end: int


def read_text(
    content: bytes, saved_as: TextFormat, separator: str | None, progress: Progress
) -> Table:
    """Return the table in some UTF-8 text. The separator is found unless it is given."""
    first_end = re.search(rb"\r*+\n|\r", content[:LONGEST_ROW])
    line_end = "\r\n" if first_end and len(first_end[0]) > 1 else "\n"
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    content = content if content.endswith(b"\n") else content + b"\n"

    def grids() -> Iterator[tuple[str, Grid]]:
        # Separators that the file lacks all leave its lines whole, so the first stands for all.
        lacking = [each for each in ",;\t|" if each.encode() not in content]
        for name, each in SEPARATORS.items():
            progress.check()
            if each not in lacking[1:]:
                yield name, [row.cells for row in _Splitter(content, each).top()]

    separator = find_separator(dict(grids())) if separator is None else _named_separator(separator)
    top = list(_Splitter(content, separator).top())
    layout = find_layout([row.cells for row in top], short_header=separator in " \t")
    while layout.start and not layout.has_title and set(top[layout.start - 1].cells) == {""}:
        layout = layout._replace(start=layout.start - 1)  # with no header, empty cells are data
    header_row = top[layout.start - 1] if layout.start else _Row([], 0, 0)
    starts = range(header_row.end, len(content), PIECE_BYTES)  # one call would stall the window
    lines = sum(content.count(b"\n", start, start + PIECE_BYTES) for start in starts)
    body = _Body(_Splitter(content, separator, len(layout.header)), layout, header_row)
    saved_as = saved_as._replace(separator=separator, line_end=line_end)
    return Table(layout.header, lines, body.pieces, layout.has_title, layout.notes, saved_as)


def _named_separator(typed: str) -> str:
    separator = SEPARATORS.get(typed.lower(), typed.replace("\\t", "\t"))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(
            f"A separator is one ASCII character, or one of {', '.join(SEPARATORS)}; "
            f"not {quoted(typed)}."
        )
    return separator


@dataclass(frozen=True)
class _Splitter:
    """Splits rows as CSV does, except that a quote which encloses no whole cell is just text."""

    content: bytes  # it ends with a newline
    separator: str  # a space stands for any run of spaces and tabs
    width: int = 0  # the number of cells in a whole row, once that is known

    @cached_property
    def _cell(self) -> re.Pattern[bytes]:
        """A pattern with groups for a quoted cell, for a plain cell and for the row's end."""
        in_quotes, gap = rb'"((?:[^"]++|"")*+)"', re.escape(self.separator.encode())
        if self.separator == " ":
            return re.compile(rb"[ \t]*+(?:%b|([^ \t\n]*?))(?:[ \t]*+(\r*\n)|[ \t])" % in_quotes)
        return re.compile(rb"(?: *+%b *+|([^%b\n]*?))(?:%b|(\r*\n))" % (in_quotes, gap, gap))

    def top(self) -> Iterator[_Row]:
        """Yield the rows from which the layout is found."""
        for count, row in enumerate(self.rows(0), start=1):
            yield row
            if count == HEAD_ROWS or (row.end > _HEAD_BYTES and count > 2):
                return

    def rows(self, start: int) -> Iterator[_Row]:
        """Yield each row from a place in the file. A blank line has no cells."""
        while start < len(self.content):
            end = self.content.find(b"\n", start, start + LONGEST_ROW) + 1
            if not end:
                raise InputError(f"A row is longer than the limit of {LONGEST_ROW // 10**6} MB.")
            line = self.content[start:end]
            if b'"' in line:
                row = self._quoted_row(start, start + LONGEST_ROW)
                if row.end > end and self._has_only_whole_lines(row):
                    row = self._quoted_row(start, end)  # stray quotes would have joined the rows
            else:
                row = _Row(self._plain_cells(line), start, end)
            yield row
            start = row.end

    def _plain_cells(self, line: bytes) -> list[str]:
        if self.separator == " ":
            return [cell.decode() for cell in line.split(None, MOST_COLUMNS + 1)]
        text = line.decode().rstrip("\r\n")
        return text.split(self.separator, MOST_COLUMNS + 1) if text.strip(" ") else []

    def _quoted_row(self, start: int, limit: int) -> _Row:
        cells, end = [], start
        while match := self._cell.match(self.content, end, limit):
            in_quotes, plain, row_end = match.groups()
            cells.append((plain if in_quotes is None else in_quotes.replace(b'""', b'"')).decode())
            end = match.end()
            if row_end or len(cells) > MOST_COLUMNS + 1:
                return _Row(cells, start, self.content.find(b"\n", end - 1) + 1)
        raise InputError(f"A row is longer than the limit of {LONGEST_ROW // 10**6} MB.")

    def _has_only_whole_lines(self, row: _Row) -> bool:
        lines = self.content[row.start : row.end - 1].split(b"\n")
        widths = {len(self._plain_cells(line)) for line in lines} - {0}
        return len(widths) == 1 and widths.pop() == (self.width or len(row.cells)) > 1


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    splitter: _Splitter
    layout: Layout
    header_row: _Row

    def pieces(self) -> Iterator[Piece]:
        content, start, number = self.splitter.content, self.header_row.end, self.layout.start + 1
        tail = content[-PIECE_BYTES:]
        stop = len(content) - len(tail) + len(tail.rstrip(b" \r\n"))  # without blank lines
        small_until = start  # the end of a piece that polars could not split whole
        while start < stop:
            size = _SMALL_PIECE_BYTES if start < small_until else PIECE_BYTES
            end = content.find(b"\n", min(start + size, stop)) + 1
            if (cells := self._whole_lines(content[start:end])) is not None:
                piece = Piece(cells, range(number, number + len(cells)), end / len(content))
                number += len(cells)
            elif start >= small_until:
                small_until = end
                continue
            else:
                piece, end, number = self._row_by_row(start, end, number)
            yield piece
            start = end

    def _whole_lines(self, lines: bytes) -> pl.DataFrame | None:
        """Return the cells if every line is one whole, well-formed row, and otherwise None."""
        separator, width = self.splitter.separator, self.splitter.width
        has_quotes = b'"' in lines
        if has_quotes:
            gap = rf"\x{ord(separator):02x}"
            cell = rf'(?:"(?:[^"\n]|"")*"|[^"{gap}\n]{"+" if separator == " " else "*"})'
            well_formed = rf"\A(?:{cell}(?:{gap}|\r?\n))*\z"
            if not pl.Series([lines.decode()]).str.contains(well_formed).item():
                return None
        elif separator == " ":
            lines = _single_spaced(lines)
        if len(lines) > LONGEST_ROW or b"\r\r" in lines[:_SMALL_PIECE_BYTES]:
            return None
        # With a header, polars cannot take the first cell for the start of a compressed file.
        header = separator.join(f'"{k}"' for k in range(width)).encode() + b"\n"
        try:
            cells = pl.read_csv(io.BytesIO(header + lines), separator=separator, infer_schema=False)
        except pl.exceptions.PolarsError:
            return None
        if cells[:, -1].has_nulls():  # polars fills a short row with nulls
            inside = [each.str.count_matches(separator, literal=True) for each in cells]
            between = lines.count(separator.encode()) - sum(int(each.sum()) for each in inside)
            if between != (width - 1) * len(cells):
                return None
        return cells

    def _row_by_row(self, start: int, end: int, number: int) -> tuple[Piece, int, int]:
        """Return the rows that start before `end`, and the next row's place and number."""
        width, rows, numbers = self.splitter.width, [], []
        for row in self.splitter.rows(start):
            if row.cells or width == 1:  # in one column, a blank line is an empty cell
                rows.append(row.cells if len(row.cells) == width else self._fitted(row, number))
                numbers.append(number)
            number += 1
            if row.end >= end:
                break
        cells = pl.DataFrame(rows, {str(k): pl.String for k in range(width)}, orient="row")
        return Piece(cells, numbers, row.end / len(self.splitter.content)), row.end, number

    def _fitted(self, row: _Row, number: int) -> list[str]:
        """Return the cells of a row of the wrong length, if they are all there, or else raise."""
        header, width = self.layout.header, self.splitter.width
        cells = row.cells
        if not "".join([*cells[width:], *header[len(cells) :]] if any(cells) else []).strip():
            return (cells + [""] * width)[:width]  # only blanks are spare or lacking
        line = self.splitter.content[row.start : row.end].decode()
        if self.splitter.separator == " " and len(cells) < width:
            above = self.splitter.content[self.header_row.start : self.header_row.end].decode()
            if len(aligned := _under_names(line, above)) == width:
                return aligned
        if any(cell.startswith('"') for cell in cells):
            raise InputError(f"Row {number} has a quote that is out of place.")
        if len(cells) > width:
            raise InputError(f"Row {number} has more cells than the table's {width} columns.")
        raise InputError(
            f"Row {number} has too few cells: {len(cells)} for the table's {width} columns. "
            f"It reads {quoted(line.strip())}."
        )


def _single_spaced(lines: bytes) -> bytes:
    lines = lines.replace(b"\t", b" ").replace(b"\r", b"")
    while b"  " in lines:
        lines = lines.replace(b"  ", b" ")
    return lines.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")


def _under_names(line: str, header: str) -> list[str]:
    """Return the cells of a line in aligned columns, of which some in the middle are blank.

    The list is empty unless each word lies under one name of its own, the last name included.
    """
    names = [match.span() for match in re.finditer(r"\S+", header)]
    cells = [""] * len(names)
    for word in re.finditer(r"\S+", line):
        under = [k for k, (a, b) in enumerate(names) if a < word.end() and word.start() < b]
        if len(under) != 1 or cells[under[0]]:
            return []
        cells[under[0]] = word[0]
    return cells if cells and cells[-1] else []
