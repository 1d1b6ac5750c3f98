"""Finds the separator, the header and the first data row, from the top of a table."""

import csv
import re
from collections import Counter
from typing import NamedTuple

from scoreviz.check.reading.cells import is_missing, is_number
from scoreviz.core.errors import InputError

HEAD_ROWS = 300
WHITESPACE = " "
LABEL_NAMES = {"label", "labels", "y", "y_true", "ytrue", "y_test", "target", "class", "truth"}
LABEL_NAMES |= {"true_label", "true", "actual", "outcome", "ground_truth", "observed"}
SCORE_NAMES = {"score", "scores", "y_score", "margin", "raw_score", "decision_function", "logit"}

Grid = list[list[str]]


class Layout(NamedTuple):
    names: list[str]
    start: int  # the index of the first data row
    notes: tuple[str, ...] = ()


def plain_name(name: str) -> str:
    return re.sub(r"\W+", "_", name.casefold()).strip("_")


def split_lines(lines: list[str], separator: str) -> Grid:
    if separator == WHITESPACE:
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator)
    grid: Grid = []
    try:
        for cells in reader:
            grid.append([cell.strip() for cell in cells])
            grid += [[]] * (reader.line_num - len(grid))  # so that an index stays a line number
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} cannot be read as a table ({error}).") from None
    return grid


def _body(grid: Grid) -> Grid:
    """Rows that are surely data: the later ones of the commonest length."""
    filled = [row for row in grid if any(row) and not row[0].startswith("#")]
    later = filled[len(filled) // 3 :]
    width = Counter(map(len, later[::-1])).most_common(1)[0][0] if later else 0
    return [row for row in later if len(row) == width]


def _numeric_columns(body: Grid) -> list[int]:
    columns = enumerate(zip(*body, strict=True))
    return [
        k
        for k, cells in columns
        if 2 * sum(map(is_number, cells)) > sum(not is_missing(c) for c in cells)
    ]


def find_separator(lines: list[str]) -> str:
    """The one that gives most numeric columns. A comma may be decimal, so it loses ties."""

    def merit(separator: str) -> tuple[bool, int, int]:
        body = _body(split_lines(lines, separator))
        filled = sum(bool(line.strip()) for line in lines)
        steady = bool(body) and len(body[0]) > 1 and len(body) >= 0.3 * filled
        numeric = len(_numeric_columns(body))
        # Splitting at a decimal comma strands the real separator inside a cell.
        stranded = sum(bool(re.match(r"[\d.]+\s*[;|\t ]\s*\S", c)) for c in body[0]) if body else 0
        return steady and numeric > 0, numeric - 2 * stranded, -stranded

    return max(("\t", ";", "|", ",", WHITESPACE), key=merit)


def find_layout(grid: Grid, *, short_header: bool = False) -> Layout:
    """`short_header` allows a header with no name for the first column, as R writes."""
    body = _body(grid)
    numeric = _numeric_columns(body)
    if not numeric:
        raise InputError(
            "No column of numbers was found. The file needs a score and a label in each row."
        )
    width = len(body[0])
    if width < 2:
        raise InputError("The file has only one column. It needs a score and a label in each row.")

    def fits(row: list[str]) -> bool:
        cells = [row[k] for k in numeric if k < len(row) and not is_missing(row[k])]
        return len(row) > numeric[-1] and bool(cells) and all(map(is_number, cells))

    filled = [index for index, row in enumerate(grid) if any(row)]
    runs = (k for k in range(len(filled)) if all(fits(grid[index]) for index in filled[k : k + 3]))
    above = filled[: next(runs, len(filled) // 3 + 1)]
    header = _header_among(above, grid, body, numeric)
    notes: tuple[str, ...] = ()
    if header is None:
        # A lone cell above the data is a title. Anything more is data, and must be read as such.
        start = next(
            (i for i in above if sum(map(bool, grid[i])) > 1 and any(map(is_number, grid[i]))), None
        )
        start = filled[len(above)] if start is None else start
        if not _numbers_its_columns(grid[start], body):
            return Layout(_named([], width), start)
        header, notes = (
            start,
            (f"Row {start + 1} numbers the columns, and was taken as the header.",),
        )
    names = list(grid[header])
    if names[0].startswith("#"):  # as numpy.savetxt writes it
        names = (
            names[1:]
            if names[0] == "#" and len(names) > width
            else [names[0].lstrip("# "), *names[1:]]
        )
    if short_header and len(names) == width - 1:
        names.insert(0, "")
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) < width and any(any(row[len(names) :]) for row in body):
        raise InputError(
            f"The header in row {header + 1} has {len(names)} names, but the rows have {width} "
            "cells. If decimal commas are the cause, save the file with semicolons between cells."
        )
    return Layout(_named(names, max(width, len(names))), header + 1, notes)


def _header_among(above: list[int], grid: Grid, body: Grid, numeric: list[int]) -> int | None:
    wide = [index for index in above if sum(map(bool, grid[index])) > 1]
    for index in reversed(wide):
        known = {plain_name(cell) for cell in grid[index]} & (
            LABEL_NAMES - {"true", "y"} | SCORE_NAMES
        )
        if known and len(grid[index]) >= len(body[0]) - 1:
            return index
    values = [{cell.casefold() for cell in cells if cell} for cells in zip(*body, strict=True)]
    for index in reversed(wide):
        row = grid[index]
        like_data = any(is_number(row[k]) for k in numeric if k < len(row))
        like_data |= any(cell.casefold() in seen for cell, seen in zip(row, values, strict=False))
        if not like_data and len(row) >= len(body[0]) - 1:
            return index
    return None


def _numbers_its_columns(row: list[str], body: Grid) -> bool:
    """Whether this is the header 0, 1, … that pandas gives unnamed columns, or 0, 1, y."""
    counted = [cell for cell in row if is_number(cell)]
    if not counted or counted != [str(k) for k in range(len(counted))]:
        return False
    if any(cell and not is_number(cell) for cell in row):
        # A word is a name if it is a stranger in a column of labels.
        values = [{cell.casefold() for cell in cells} for cells in zip(*body, strict=True)]
        return any(
            not (is_number(cell) or is_missing(cell) or cell.casefold() in seen) and len(seen) == 2
            for cell, seen in zip(row, values, strict=False)
        )
    if len(counted) < 2 or len(counted) < len(row) - (not row[0]):
        return False
    # It could be a data row, unless some column otherwise never holds a whole number.
    columns = zip(*body, strict=True)
    return not row[0] or any(
        not any(cell.lstrip("-").isdigit() for cell in each) for each in columns
    )


def _named(names: list[str], width: int) -> list[str]:
    """Every column gets a name of its own."""
    unique: list[str] = []
    for number, name in enumerate([*names, *[""] * (width - len(names))], start=1):
        name = " ".join(name.split()) or f"column {number}"
        while name in unique:
            name += f" ({number})"
        unique.append(name)
    return unique
