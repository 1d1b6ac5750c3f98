"""Reads a table of delimited text."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.workspaces.calibration.reading.layout import (
    HEAD_ROWS,
    WHITESPACE,
    Layout,
    find_layout,
    find_separator,
    split_lines,
)
from scoreviz.workspaces.calibration.reading.table import Piece, Table, check_rows, data_rows
from scoreviz.workspaces.calibration.scene import SEPARATORS

_PIECE_BYTES = 8_000_000
_ANY_MESS = 1e9  # a table is not prose, so no text is refused for looking odd
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # given more, the detector garbles rows of digits


def as_utf8(content: bytes) -> bytes:
    if content.isascii() and b"\0" not in content[:4096]:
        return content  # decoding ten million rows would take as long as parsing them
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=_ANY_MESS).best()
    if match is None or "\0" in (text := str(match))[:4096]:
        raise InputError("This is not text in UTF-8, UTF-16 or Windows-1252.")
    if match.encoding == "utf_8" and not match.bom:
        return content  # not a copy, since the file may be large
    return text.encode()


def _separator(typed: str) -> str:
    separator = SEPARATORS.get(typed.lower(), typed.replace("\\t", "\t"))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(
            f"A separator is one ASCII character, or one of {', '.join(SEPARATORS)}; "
            f"not {quoted(typed)}."
        )
    return separator


def read_text(path: Path, content: bytes, given_separator: str | None) -> Table:
    """`content` is in UTF-8."""
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    check_rows(line_count := content.count(b"\n"))
    raw_lines = content[:4_000_000].split(b"\n", HEAD_ROWS)
    if len(raw_lines) > HEAD_ROWS or len(content) > 4_000_000:
        raw_lines.pop()  # the rest of the file, or a line cut short
    lines = [line.decode().rstrip("\r") for line in raw_lines]
    if not any(map(str.strip, lines)):
        raise InputError(
            "The file is empty." if not content.strip() else "No table starts near the top."
        )
    separator = find_separator(lines) if given_separator is None else _separator(given_separator)
    grid = split_lines(lines, separator)
    layout = find_layout(grid, short_header=separator in (WHITESPACE, "\t"))
    start = sum(len(line) + 1 for line in raw_lines[: layout.start])

    def pieces() -> Iterator[Piece]:
        return _text_pieces(content, start, layout, separator)

    head = data_rows(grid, layout)
    return Table(
        path,
        layout.names,
        head,
        pieces,
        layout.notes,
        separator,
        delimited=True,
        header=layout.header,
        rows=0 if b'"' in content else line_count - layout.start,  # a quoted cell may span lines
    )


def _text_pieces(content: bytes, start: int, layout: Layout, separator: str) -> Iterator[Piece]:
    gap, width, row = separator.encode(), len(layout.names), layout.start + 1
    # A quote inside a cell, as in 5", is just a character.
    quoting = b'"' in content and any(mark + b'"' in content for mark in (gap, b"\n"))
    quoting |= content.startswith(b'"', start)
    while start < len(content):
        end = content.find(b"\n", start + _PIECE_BYTES) + 1 or len(content)
        while quoting and end < len(content) and content.count(b'"', start, end) % 2:
            end = content.find(b"\n", content.find(b'"', end) % (len(content) + 1)) + 1 or len(
                content
            )
        lines = (
            _single_spaced(content[start:end]) if separator == WHITESPACE else content[start:end]
        )
        if (cells := _cells(lines, separator, width, quoting=quoting)) is None:
            odd = (k for k, line in enumerate(lines.split(b"\n")) if _misquoted(line, gap))
            raise InputError(f"Row {row + next(odd, 0)} has a quote that is out of place.")
        if (extra := cells[str(width)]).null_count() < len(cells):
            for index in (extra.str.strip_chars() != "").arg_true()[:1]:
                raise InputError(
                    f"Row {row + index} has more cells than the table's {width} columns."
                )
        cells = cells.drop(str(width))
        cells.columns = layout.names
        yield Piece(cells, row, end / len(content))
        start, row = end, row + len(cells)


def _cells(lines: bytes, separator: str, width: int, *, quoting: bool) -> pl.DataFrame | None:
    """With one column more than `width`, to catch long rows. None if a quote is out of place."""
    gap = separator.encode()

    def read(quote: str | None) -> pl.DataFrame | None:
        header = gap.join(b"%d" % k for k in range(width + 1)) + b"\n"
        try:
            return pl.read_csv(
                header + lines,
                separator=separator,
                quote_char=quote,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError:
            return None

    cells = read('"' if quoting else None)
    if not quoting or (cells is not None and len(cells) > lines.count(b"\n", 0, -1)):
        return cells
    # Stray quotes in free text would join rows. If every line is a whole row, they are just text.
    whole = all(line.count(gap) == width - 1 for line in lines.split(b"\n") if line.strip())
    if whole and (plain := read(None)) is not None:
        return plain.select(pl.all().str.replace(r'^"([^"]*)"$', "$1"))
    return cells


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
