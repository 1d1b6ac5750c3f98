"""Finds the separator, the header and the first data row, from the top of a table."""

import csv
import re
from collections import Counter
from itertools import chain, pairwise
from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice
from scoreviz.workspaces.calibration.reading.cells import is_list, is_missing, is_number
from scoreviz.workspaces.calibration.reading.names import LABEL_NAMES, SCORE_NAMES, plain_name
from scoreviz.workspaces.calibration.scene import SEPARATORS

HEAD_ROWS = 300
WHITESPACE = SEPARATORS["space"]
_SURE_NAMES = LABEL_NAMES - {"true", "y", "gold"} | SCORE_NAMES  # which no cell of data holds

Grid = list[list[str]]


class Layout(NamedTuple):
    names: list[str]
    start: int  # the index of the first data row
    notes: tuple[str, ...] = ()
    header: tuple[str, ...] = ()  # as the file has it, with any blank or repeated names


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
    """One that splits a header cleanly; among equals, the one that puts most text in numbers."""

    def merit(separator: str) -> tuple[bool, bool, bool, bool, int]:
        grid = split_lines(lines, separator)
        body = _body(grid)
        if not body or 3 * len(body) < sum(map(any, grid)):
            return False, False, False, False, -1
        width = len(body[0])
        top = next(row for row in grid if len(row) == width and any(row))
        clean = not any(map(is_number, top)) and (width > 1 or not re.search("[,;|\t]", top[0]))
        digits = sum(len(row[k]) for k in _numeric_columns(body) for row in body)
        digits += sum(len(cell) for row in body for cell in row if is_list(cell))
        return digits > 0, clean and separator != WHITESPACE, clean, width > 1, digits

    merits = {name: merit(separator) for name, separator in SEPARATORS.items()}
    best = max(merits.values())
    first, *others = (name for name in merits if merits[name] == best)
    has_numbers, _, _, splits, _ = best
    if others and has_numbers and splits and others != ["space"]:  # spaces may only be padding
        raise NeedsChoice(
            f"The cells could be split at each {first} or each {others[0]}. Say which.", "separator"
        )
    return SEPARATORS[first]


def find_layout(grid: Grid, *, short_header: bool = False) -> Layout:
    """`short_header` allows a header with no name for the first column, as R writes."""
    if not (body := _body(grid)):
        raise InputError("No table starts near the top.")
    numeric, width = _numeric_columns(body), len(body[0])
    filled = [index for index, row in enumerate(grid) if any(row)]
    if not numeric:  # as in a file of labels, whose header is the one row that does not recur
        first, *rest = (grid[index] for index in filled)
        recurs = any(cell == row[k] for row in rest for k, cell in enumerate(first[: len(row)]))
        return Layout(_named([] if recurs else first, width), filled[0] + (not recurs))

    def fits(row: list[str]) -> bool:
        cells = [row[k] for k in numeric if k < len(row) and not is_missing(row[k])]
        return len(row) > numeric[-1] and bool(cells) and all(map(is_number, cells))

    runs = (k for k in range(len(filled)) if all(fits(grid[index]) for index in filled[k : k + 3]))
    above = filled[: next(runs, len(filled) // 3 + 1)]
    header = _header_among(above, grid, numeric, width)
    notes: tuple[str, ...] = ()
    if header is None:
        # A lone cell above the data is a title. Anything more is data, and must be read as such.
        data = (
            i for i in above if sum(map(bool, grid[i])) >= min(width, 2) and _has_value(grid[i])
        )
        start = next(data, filled[min(len(above), len(filled) - 1)])
        if not (_numbers_its_columns(grid[start], body) or _numbers_classes(grid[start], body)):
            return Layout(_named([], width), start)
        header = start
        notes = (f"Row {start + 1} numbers the columns, and was taken as the header.",)
    names = list(grid[header])
    if names[0].startswith("#"):  # as numpy.savetxt writes it
        alone = names[0] == "#" and len(names) > width
        names = names[1:] if alone else [names[0].lstrip("# "), *names[1:]]
    if short_header and len(names) == width - 1:
        names.insert(0, "")
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) < width and any(any(row[len(names) :]) for row in body):
        raise InputError(
            f"The header in row {header + 1} has {len(names)} names, but the rows have {width} "
            "cells. If decimal commas are the cause, save the file with semicolons between cells."
        )
    return Layout(_named(names, width), header + 1, notes, tuple(names))


def _has_value(row: list[str]) -> bool:
    return any(is_number(cell) or (cell and is_missing(cell)) for cell in row)


def _header_among(above: list[int], grid: Grid, numeric: list[int], width: int) -> int | None:
    """The last row with a well-known name, or else the last with words where numbers belong."""
    wide = [
        index
        for index in reversed(above)
        if sum(map(bool, grid[index])) >= min(width, 2) and len(grid[index]) >= width - 1
    ]
    known = (i for i in wide if not _SURE_NAMES.isdisjoint(map(plain_name, grid[i])))

    def wordy(row: list[str]) -> bool:
        cells = [row[k] for k in numeric if k < len(row) and not is_missing(row[k])]
        return 2 * sum(map(is_number, cells)) < len(cells)

    return next(chain(known, (index for index in wide if wordy(grid[index]))), None)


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


def _numbers_classes(row: list[str], body: Grid) -> bool:
    """Whether this has rising whole numbers over three or more columns of fractions."""
    over_fractions = [
        name
        for name, cells in zip(row, zip(*body, strict=True), strict=False)
        if is_number(name) and any(is_number(c) and re.search(r"[.,]0*[1-9]", c) for c in cells)
    ]
    if len(over_fractions) < 3 or not all(re.fullmatch("-?[0-9]{1,9}", n) for n in over_fractions):
        return False
    return all(int(a) < int(b) for a, b in pairwise(over_fractions))


def _named(names: list[str], width: int) -> list[str]:
    return unique_names([*names, *[""] * (width - len(names))])


def unique_names(names: list[str]) -> list[str]:
    """Every column gets a name of its own."""
    unique: dict[str, None] = {}
    for number, given in enumerate(names, start=1):
        name = " ".join(given.split()) or f"column {number}"
        while name in unique:
            name += f" ({number})"
        unique[name] = None
    return list(unique)
