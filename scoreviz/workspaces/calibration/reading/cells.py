"""Numbers as files spell them."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.workspaces.calibration.intake.labels import MISSING_NUMBER

_DIGITS = r"\d+(\.\d*|,\d+)?|[.,]\d+|[1-9]\d{0,2}([.,'’\s]\d{3})+(\.\d*|,\d+)?"
_NUMBER = re.compile(
    rf"[\"'(]*[+\-−]?\s?(({_DIGITS})(e[+\-−]?\d+)?|inf|infinity)\s?%?[\")]*", re.IGNORECASE
)
_GROUPED = re.compile(r"[+\-−]?[1-9]\d{0,2},\d{3}")
_LIST_START = re.compile(
    r"""([\w.]+\()?[\[({][\[{\s"']*([\w.]+\()?([-+.]*\d|-?inf|nan|[^"']+["']:)"""
)


def is_list(cell: str) -> bool:
    """Whether this holds several numbers in brackets, as JSON, Python or NumPy prints them."""
    return (
        cell.endswith(("]", ")", "}"))
        and _LIST_START.match(cell) is not None
        and re.search(r"\d.*?[,;\s]|[,;\s].*?\d", cell[:200], re.DOTALL) is not None
    )


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_NUMBER


def decimal_mark(cells: Iterable[str], *, strict: bool = True) -> str:
    """The mark that most of these numbers have last. If `strict`, doubt is an error."""
    marked = [cell.strip() for cell in cells if is_number(cell) and ("," in cell or "." in cell)]
    commas = [cell for cell in marked if cell.rfind(",") > cell.rfind(".")]
    if 2 * len(commas) <= len(marked):
        return "."
    if strict and all(map(_GROUPED.fullmatch, commas)):
        raise InputError(
            f"The comma in {quoted(commas[0])} could mark decimals or thousands. "
            "Save the scores with a decimal point and no grouping."
        )
    return ","


def as_numbers(cells: pl.Series, mark: str) -> tuple[pl.Series, pl.Series]:
    """The numbers, null where missing or bad; and which cells are bad."""
    none_bad = pl.Series(np.zeros(len(cells), bool))  # pl.zeros would start a query for each column
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).fill_nan(None), none_bad
    text = cells.cast(pl.String)
    if (
        mark == "."
        and (plain := text.cast(pl.Float64, strict=False)).null_count() == text.null_count()
    ):
        return plain.fill_nan(None), none_bad
    text = text.str.strip_chars().str.strip_chars("\"'").str.to_lowercase()
    missing = text.is_in(MISSING_NUMBER).fill_null(True)
    group = r"[ \u00a0\u202f'’" + (".]" if mark == "," else ",]")
    text = text.str.replace_all("−", "-", literal=True).str.replace(r"^\((.*)\)$", "-$1")
    percent, text = text.str.ends_with("%"), text.str.strip_suffix("%").str.strip_chars()
    # Digits count as grouped only before a decimal mark: alone, 1.234 could mean either.
    grouped = text.str.contains(rf"^[+-]?\d{{1,3}}({group}\d{{3}})+\{mark}\d*$".replace(r"\,", ","))
    text = text.str.replace_all(group, "").zip_with(grouped.fill_null(False), text)
    if mark == ",":
        text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    numbers = text.cast(pl.Float64, strict=False).fill_nan(None)
    numbers = (numbers / 100).zip_with(percent.fill_null(False), numbers)
    return numbers, numbers.is_null() & ~missing
