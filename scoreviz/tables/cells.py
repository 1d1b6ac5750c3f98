"""Reads numbers, and lists of numbers, as files spell them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, quoted

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n"}
MISSING |= {"?", ".", "-", "--", "–", "—"}
MISSING |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}  # a spreadsheet's errors

_DIGITS = r"\d+(\.\d*|,\d+)?|[.,]\d+|[1-9]\d{0,2}([.,'’\s]\d{3})+(\.\d*|,\d+)?"
_NUMBER = re.compile(
    rf"[\"'(]*[+\-−]?\s?(({_DIGITS})(e[+\-−]?\d+)?|inf|infinity)\s?%?[\")]*", re.IGNORECASE
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+\-−]?[1-9]\d{0,2},\d{3}")
_LIST_START = re.compile(
    r"""([\w.]+\()?[\[({][\[{\s"']*([\w.]+\()?([-+.]*\d|-?inf|nan|[^"']+["']:)"""
)
# Brackets, quotes, "tensor(", "np.float32(", and what follows the list, as in "], dtype=float32)".
_LIST_WRAPPING = r"""\][^\]]*$|[A-Za-z_][\w.]*\(|[\[\](){}"']"""


def is_number(cell: str) -> bool:
    """Return whether a cell spells a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    """Return whether a cell, in a column of numbers, says that its number is missing."""
    return cell.strip().casefold() in MISSING


def is_list(cell: str) -> bool:
    """Return whether a cell has several numbers in brackets, as JSON or NumPy prints them."""
    return (
        cell.endswith(("]", ")", "}"))
        and _LIST_START.match(cell) is not None
        and re.search(r"\d.*?[,;\s]|[,;\s].*?\d", cell[:200], re.DOTALL) is not None
    )


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of most of these numbers, or None if none has one.

    Raises
    ------
    InputError
        If every comma could as well mark thousands.
    """
    marked = [cell.strip() for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    commas = [cell for cell in marked if cell.rfind(",") > cell.rfind(".")]
    if 2 * len(commas) <= len(marked):
        return "." if marked else None
    if all(map(_THOUSANDS_OR_DECIMALS.fullmatch, commas)):
        raise InputError(
            f"The comma in {quoted(commas[0])} could mark decimals or thousands. "
            "Save the scores with a decimal point and no grouping."
        )
    return ","


def as_numbers(cells: pl.Series, mark: str) -> tuple[pl.Series, pl.Series]:
    """Return the cells as float64, null where missing or bad, and a mask of the bad ones."""
    none_bad = pl.Series(np.zeros(len(cells), bool))  # pl.zeros would start a query for each column
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).fill_nan(None), none_bad
    text = cells.cast(pl.String)
    if mark == ".":
        plain = text.cast(pl.Float64, strict=False)
        if plain.null_count() == text.null_count():
            return plain.fill_nan(None), none_bad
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
    return numbers, numbers.is_null() & ~missing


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
