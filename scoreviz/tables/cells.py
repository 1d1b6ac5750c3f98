"""Reads numbers and lists as files spell them, and by them finds where a table's rows begin."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import polars as pl

from scoreviz.core.errors import InputError, NeedsChoice, quoted
from scoreviz.tables import SEPARATORS

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n"}
MISSING |= {"?", ".", "-", "--", "–", "—"}
MISSING |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}  # a spreadsheet's errors

_DIGITS = r"\d+(\.\d*|,\d+)?|[.,]\d+|[1-9]\d{0,2}([.,'’\s]\d{3})+(\.\d*|,\d+)?"
_NUMBER = re.compile(
    rf"[\"'(]*[+\-−]?\s?(({_DIGITS})(e[+\-−]?\d+)?|inf|infinity)\s?%?[\")]*", re.IGNORECASE
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
_CLEAR_DECIMAL_COMMA = re.compile(r"[+\-−]?(0,\d+|[\d.]+,(\d\d?|\d{4,}))")
_LIST_START = re.compile(
    r"""([\w.]+\()?[\[({][\[{\s"']*([\w.]+\()?([-+.]*\d|-?inf|nan|[^"']+["']:)"""
)
# Brackets, quotes, "tensor(", "np.float32(", and what follows the list, as in "], dtype=float32)".
# A flag beside a score, as in [-2.5, false], is no score either.
_LIST_WRAPPING = r"""\][^\]]*$|[A-Za-z_][\w.]*\(|[\[\](){}"']|(?i:\b(?:true|false)\b)"""


def is_number(cell: str) -> bool:
    """Return whether a cell spells a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    """Return whether a cell, in a column of numbers, says that its number is missing."""
    return cell.strip().casefold() in MISSING


def are_mostly_numbers(cells: Sequence[str]) -> bool:
    """Return whether most of the cells that are not missing spell numbers."""
    return 2 * sum(map(is_number, cells)) > sum(not is_missing(cell) for cell in cells)


def is_list(cell: str) -> bool:
    """Return whether a cell has several numbers in brackets, as JSON or NumPy prints them."""
    return (
        cell.endswith(("]", ")", "}"))
        and _LIST_START.match(cell) is not None
        and re.search(r"\d.*?[,;\s]|[,;\s].*?\d", cell[:200], re.DOTALL) is not None
    )


def decimal_mark(cells: Iterable[str], beside: Iterable[str] = ()) -> str | None:
    """Return the decimal mark of most of these numbers, or None if none has one.

    Raises
    ------
    InputError
        If every comma could as well mark thousands; or every point, where a cell `beside` these
        has a decimal comma.
    """
    marked = [cell.strip() for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    if not marked:
        return None
    commas = [cell for cell in marked if cell.rfind(",") > cell.rfind(".")]
    mark, found = (",", commas) if 2 * len(commas) > len(marked) else (".", marked)
    other_commas = filter(_CLEAR_DECIMAL_COMMA.fullmatch, beside)
    if all(map(_THOUSANDS_OR_DECIMALS.fullmatch, found)) and (mark == "," or any(other_commas)):
        raise InputError(
            f"The {'comma' if mark == ',' else 'point'} in {quoted(found[0])} could mark decimals "
            "or thousands. Save the numbers with a decimal point and no grouping."
        )
    return mark


def as_numbers(cells: pl.Series, mark: str) -> tuple[pl.Series, list[int]]:
    """Return the cells as float64, null where missing or bad, and any first bad one's place."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).fill_nan(None), []
    text = cells.cast(pl.String)
    if mark == ".":
        plain = text.cast(pl.Float64, strict=False)
        if plain.null_count() == text.null_count():
            return plain.fill_nan(None), []
    text = text.str.strip_chars().str.strip_chars("\"'").str.to_lowercase()
    missing = text.is_in(MISSING).fill_null(True)
    text = text.str.replace_all("−", "-", literal=True).str.replace(r"^\((.*)\)$", "-$1")
    percent, text = text.str.ends_with("%"), text.str.strip_suffix("%").str.strip_chars()
    # Digits count as grouped only before a decimal mark: alone, 1.234 could mean either.
    group = r"[ \u00a0\u202f'’" + (".]" if mark == "," else ",]")
    grouped = text.str.contains(rf"^[+-]?\d{{1,3}}({group}\d{{3}})+[{mark}]\d*$")
    text = text.str.replace_all(group, "").zip_with(grouped.fill_null(False), text)
    if mark == ",":
        text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    numbers = text.cast(pl.Float64, strict=False).fill_nan(None)
    numbers = (numbers / 100).zip_with(percent.fill_null(False), numbers)
    return numbers, (numbers.is_null() & ~missing).arg_true()[:1].to_list()


def as_lists(cells: pl.Series) -> pl.Series:
    """Return the cells as lists. Text is split into its items, which stay text."""
    if isinstance(cells.dtype, pl.Array | pl.List):
        return cells.cast(pl.List(cells.dtype.inner))
    text = cells.cast(pl.String).str.strip_chars()
    text = text.set(text.str.to_lowercase().is_in(MISSING).fill_null(True), None)
    # Beside semicolons, a comma is a decimal mark.
    semicolons = text.str.contains(";", literal=True).fill_null(False)
    text = text.str.replace_all(",", ".", literal=True).zip_with(semicolons, text)
    return text.str.replace_all(_LIST_WRAPPING, " ").str.extract_all(r"[^\s,;]+")


def list_length(cells: Sequence[str]) -> int:
    """Return the commonest length of the lists in these cells, or 0 if most are not plain lists."""
    filled = [cell for cell in cells if not is_missing(cell)]
    lists = [cell for cell in filled if is_list(cell) and ":" not in cell.partition("]")[0]]
    if 2 * len(lists) <= len(filled):
        return 0
    lengths: Counter[int] = Counter(as_lists(pl.Series(lists)).list.len())
    return lengths.most_common(1)[0][0]


Grid = list[list[str]]

# A row with one of these in it is the header, whatever stands below it.
_HEADER_WORD = re.compile(
    r"(y.?)?(label|score|target|class|truth|actual|outcome|logit|margin)s?|y.?(true|test)",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    """Where a table lies among the rows of its file."""

    header: list[str]  # a name for each column, as the file spells it
    start: int  # the index of the first data row
    has_title: bool
    notes: tuple[str, ...] = ()


def find_separator(grids: dict[str, Grid]) -> str:
    """Return the separator that gives a clean header, and then the most digits in numbers.

    Parameters
    ----------
    grids : dict
        The top of the file as it is split at each separator, by its name in `SEPARATORS`.

    Raises
    ------
    NeedsChoice
        If two separators do equally well.
    """

    def merit(name: str) -> tuple[bool, bool, bool, bool, int]:
        grid = _stripped(grids[name])
        body = _body(grid)
        if not body or 3 * len(body) < sum(map(any, grid)):
            return False, False, False, False, -1
        width = len(body[0])
        top = next(row for row in grid if len(row) == width and any(row))
        clean = not any(map(is_number, top)) and (width > 1 or not re.search("[,;|\t]", top[0]))
        digits = sum(len(row[k]) for k in _numeric_columns(body) for row in body)
        digits += sum(len(cell) for row in body for cell in row if is_list(cell))
        return digits > 0, clean and name != "space", clean, width > 1, digits

    merits = {name: merit(name) for name in grids}
    best = max(merits.values())
    first, *others = (name for name in merits if merits[name] == best)
    has_numbers, _, _, splits, _ = best
    if others and has_numbers and splits and others != ["space"]:  # spaces may only be padding
        raise NeedsChoice(
            f"The cells could be split at each {first} or each {others[0]}. Say which.",
            separator=[first, *others],
        )
    return SEPARATORS[first]


def find_layout(rows: Grid, *, short_header: bool = False) -> Layout:
    """Return the layout of a table from its first rows.

    With `short_header`, the header may lack a name for the first column, as R writes it.
    """
    grid = _stripped(rows)
    if not (body := _body(grid)):
        raise InputError("No table starts near the top.")
    width, notes = len(body[0]), list[str]()
    start, has_header = _find_top(grid, body)
    if not has_header and _is_numbered_header(grid[start], body):
        has_header = True
        notes.append(f"Row {start + 1} numbers the columns, and was taken as the header.")
    has_title = any(map(any, grid[:start]))
    if not has_header:
        return Layout([f"column {k + 1}" for k in range(width)], start, has_title)
    header = list(rows[start])
    if header[0].strip() == "#" and len(header) > width:  # as numpy.savetxt writes it
        del header[0]
    if short_header and len(header) == width - 1:
        header.insert(0, "")
    while len(header) > width and not header[-1].strip():
        header.pop()
    if len(header) < width and any(any(row[len(header) :]) for row in body):
        raise InputError(
            f"The header in row {start + 1} has {len(header)} names, but the rows have {width} "
            "cells. If decimal commas are the cause, save the file with semicolons between cells."
        )
    return Layout(header + [""] * (width - len(header)), start + 1, has_title, tuple(notes))


def _stripped(rows: Grid) -> Grid:
    return [[cell.strip() for cell in row] for row in rows]


def _body(grid: Grid) -> Grid:
    """Return rows that are surely data: the later ones of the commonest length."""
    filled = [row for row in grid if any(row) and not row[0].startswith("#")]
    filled = filled or [row for row in grid if any(row)]
    later = filled[max(len(filled) // 3, 1) :] or filled
    width = Counter(map(len, later[::-1])).most_common(1)[0][0] if later else 0
    return [row for row in later if len(row) == width]


def _numeric_columns(body: Grid) -> list[int]:
    return [k for k, cells in enumerate(zip(*body, strict=True)) if are_mostly_numbers(cells)]


def _find_top(grid: Grid, body: Grid) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that row is a header of words."""
    numeric, width = _numeric_columns(body), len(body[0])
    filled = [index for index, row in enumerate(grid) if any(row)]
    wide = [index for index in filled if sum(map(bool, grid[index])) >= min(width, 2)] or filled
    if not numeric:  # as in a file of labels, whose header is the one row that does not recur
        first, *rest = (grid[index] for index in wide)
        recurs = any(cell == row[k] for row in rest for k, cell in enumerate(first[: len(row)]))
        return wide[0], not recurs

    def values(index: int) -> list[bool]:
        """Return whether each cell that should be a number is one."""
        cells = (grid[index][k] for k in numeric if k < len(grid[index]))
        return [is_number(cell) for cell in cells if not is_missing(cell)]

    def is_data(index: int) -> bool:
        return len(grid[index]) > numeric[-1] and set(values(index)) == {True}

    # The data have surely begun where three rows running have numbers in all the right places.
    runs = (index for k, index in enumerate(filled) if all(map(is_data, filled[k : k + 3])))
    surely_data = next(runs, filled[min(len(filled) // 3 + 1, len(filled) - 1)])
    above = [index for index in wide if index < surely_data]
    candidates = [index for index in reversed(above) if len(grid[index]) >= width - 1]
    named = (index for index in candidates if any(map(_HEADER_WORD.fullmatch, grid[index])))
    wordy = (index for index in candidates if 2 * sum(values(index)) < len(values(index)))
    if (header := next(chain(named, wordy), None)) is not None:
        return header, True
    # A lone cell above the data is a title. Anything more is data, and must be read as such.
    valued = (i for i in above if any(is_number(c) or (c and is_missing(c)) for c in grid[i]))
    return next(valued, surely_data), False


def _is_numbered_header(row: list[str], body: Grid) -> bool:
    """Return whether a row of numbers names the columns, as pandas's 0, 1, … does."""
    columns = list(zip(*body, strict=True))
    over_fractions = [
        name
        for name, cells in zip(row, columns, strict=False)
        if is_number(name) and any(is_number(c) and re.search(r"[.,]0*[1-9]", c) for c in cells)
    ]
    if len(over_fractions) > 2 and all(re.fullmatch("-?[0-9]{1,9}", n) for n in over_fractions):
        return all(int(a) < int(b) for a, b in pairwise(over_fractions))  # classes, as 3, 5, 8
    counted = [cell for cell in row if is_number(cell)]
    if not counted or counted != [str(k) for k in range(len(counted))]:
        return False
    if any(cell and not is_number(cell) for cell in row):
        # A word is a name if it is a stranger in a column of two labels.
        labels = [{cell.casefold() for cell in cells} for cells in columns]
        return any(
            not (is_number(cell) or is_missing(cell) or cell.casefold() in seen) and len(seen) == 2
            for cell, seen in zip(row, labels, strict=False)
        )
    if len(counted) < 2 or len(counted) < len(row) - (not row[0]):
        return False
    # It could be a data row, unless some column otherwise never holds a whole number.
    return not row[0] or any(not any(c.lstrip("-").isdigit() for c in cells) for cells in columns)
