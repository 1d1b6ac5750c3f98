"""Reads JSON and JSON Lines. Cells become text, to be read as strictly as those of a CSV file."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.tables.table import LONGEST_SPREAD_LIST, Table, check_shape, sliced_table

LARGEST_JSON = 200_000_000  # bytes. As Python's objects it takes several times as much memory
_GAP = re.compile(r"\s*")

Values = list[Any]  # a number is kept as bytes, so that it keeps its digits and is no string


def read_json(content: bytes, progress: Progress) -> Table:
    """Return the table in some UTF-8 JSON."""

    def text_of(value: object) -> str | None:
        progress.check()
        return None if value is None else _text(value)

    if len(content) > LARGEST_JSON:
        raise InputError(f"The limit for JSON is {LARGEST_JSON // 10**6} MB. Save it as CSV.")
    names: list[str] = []
    columns: list[pl.Series] = []
    try:
        documents = list(_documents(content.decode(), progress))
        for key, values in _columns(documents[0] if len(documents) == 1 else documents).items():
            for name, cells in _spread(key, values):
                check_shape(len(cells), len(columns) + 1)
                names.append(name.encode().decode())  # an escape can spell half a character
                columns.append(pl.Series(str(len(names)), list(map(text_of, cells)), pl.String))
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
    except (RecursionError, UnicodeError):
        raise InputError("The JSON is nested too deeply, or its text is damaged.") from None
    frame = pl.DataFrame(columns)
    return sliced_table(names, len(frame), frame.slice)


def _documents(text: str, progress: Progress) -> Iterator[object]:
    def number(digits: str) -> bytes:
        progress.check()
        return digits.encode()

    decoder, end = json.JSONDecoder(parse_float=number, parse_int=number, parse_constant=number), 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        yield document


def _columns(document: object) -> dict[str, Values]:
    """Return the columns of a list of rows or an object of columns, in any of pandas's forms."""
    if isinstance(document, list):
        return {"": document}
    if isinstance(document, dict):
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        if {"columns", "data"} <= lists.keys() and _all_are(list, lists["data"]):
            names = [_text(name) for name in lists["columns"]]
            for number, row in enumerate(lists["data"], start=1):
                if len(row or []) != len(names):
                    raise InputError(f"Row {number} does not have a cell for each column.")
            return {"": [dict(zip(names, row, strict=True)) for row in lists["data"]]}
        if lists:
            return _longest(lists)
        if _all_are(dict, list(document.values())):
            rows = _keys(list(document.values()))
            if len(rows) < len(document):  # a table has more rows than columns
                return {"": list(document.values())}
            return {key: [(cells or {}).get(r) for r in rows] for key, cells in document.items()}
    raise InputError("The JSON holds neither a list of rows nor an object of columns.")


def _longest(lists: dict[str, Values]) -> dict[str, Values]:
    """Return the lists that are columns. A much shorter one, such as of class names, is not."""
    rows = max(map(len, lists.values()))
    columns = {key: values for key, values in lists.items() if 2 * len(values) >= rows}
    if any(len(values) < rows for values in columns.values()):
        lengths = ", ".join(f"{len(values):,} in {key!r}" for key, values in columns.items())
        raise InputError(f"The lists differ in length: {lengths[:200]}.")
    if len(columns) == 1 and _all_are(dict, only := next(iter(columns.values()))):
        return {"": only}
    return columns


def _all_are(kind: type, values: Values) -> bool:
    return set(map(type, values)) - {type(None)} == {kind}


def _keys(objects: Values) -> list[str]:
    return list(dict.fromkeys(key for each in objects if each for key in each))


def _spread(name: str, values: Values) -> Iterator[tuple[str, Values]]:
    """Yield a column for each key of objects, and for each place in short lists of one length."""
    if _all_are(dict, values):
        check_shape(0, len(keys := _keys(values)))
        for key in keys:
            inner = [each.get(key) if each else None for each in values]
            yield from _spread(f"{name}.{key}" if name else key, inner)
        return
    lengths = {len(each) for each in values if each} if _all_are(list, values) else set()
    length = lengths.pop() if len(lengths) == 1 else 0
    if 0 < length <= LONGEST_SPREAD_LIST and not _are_ranked_classes(values, length):
        for k in range(length):
            yield from _spread(f"{name}[{k}]", [each[k] if each else None for each in values])
    else:
        yield name, values


def _are_ranked_classes(lists: Values, length: int) -> bool:
    """Return whether these are Hugging Face's lists, in which a place stands for no one class."""
    firsts = [each[0] for each in lists if each]
    if not all(isinstance(each, dict) and each.keys() == {"label", "score"} for each in firsts):
        return False
    return length > 2 or (length == 2 and len({str(each["label"]) for each in firsts}) > 1)


def _text(value: object, *, nested: bool = False) -> str:
    """Return a value as JSON, but for a string on its own, which is left bare."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list):
        return f"[{', '.join(_text(item, nested=True) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{_text(k, nested=True)}: {_text(v, nested=True)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    return value if isinstance(value, str) and not nested else json.dumps(value, ensure_ascii=False)
