"""Reads JSON and JSON Lines. Cells become text, to be read as strictly as those of a CSV file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from scoreviz.core.errors import InputError
from scoreviz.workspaces.calibration.reading.table import (
    LONGEST_LIST,
    Table,
    check_columns,
    frame_table,
)

LARGEST_JSON = 200_000_000  # as Python's objects, it takes several times as much memory
_GAP = re.compile(r"\s*")

Values = list[Any]


def read_json(path: Path, content: bytes) -> Table:
    if len(content) > LARGEST_JSON:
        raise InputError(f"The limit for JSON is {LARGEST_JSON // 10**6} MB. Save it as CSV.")
    try:
        documents = list(_documents(content.decode()))
        if not documents:
            raise InputError("The file is empty.")
        columns = _columns(documents[0] if len(documents) == 1 else documents)
        cells = [each for name, values in columns.items() for each in _spread(name, values)]
        "".join(name for name, _ in cells).encode()  # an escape can spell half a character
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
    except (RecursionError, UnicodeError):
        raise InputError("The JSON is nested too deeply, or its text is damaged.") from None
    return frame_table(path, cells)


def _documents(text: str) -> Iterator[object]:
    decoder, end = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        yield document


def _columns(document: object) -> dict[str, Values]:
    """From a list of rows, or an object of columns, as `json.dump` and pandas write them."""
    if isinstance(document, list):
        return {"": document}
    if isinstance(document, dict):
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        if {"columns", "data"} <= lists.keys() and _all_are(list, lists["data"]):
            names = list(map(str, lists["columns"]))
            return {"": [dict(zip(names, row or [], strict=False)) for row in lists["data"]]}
        if lists:
            return _longest(lists)
        if _all_are(dict, list(document.values())):
            rows = _keys(list(document.values()))
            if len(rows) < len(document):  # a table has more rows than columns
                return {"": list(document.values())}
            return {
                key: [(cells or {}).get(row) for row in rows] for key, cells in document.items()
            }
    raise InputError("The JSON holds neither a list of rows nor an object of columns.")


def _longest(lists: dict[str, Values]) -> dict[str, Values]:
    """A much shorter list, such as the classes' names, is not a column."""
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


def _spread(name: str, values: Values) -> Iterator[tuple[str, pl.Series]]:
    """A column for each key of objects, and for each place in short lists of one length."""
    if _all_are(dict, values):
        check_columns(len(keys := _keys(values)))
        for key in keys:
            inner = [each.get(key) if each else None for each in values]
            yield from _spread(f"{name}.{key}" if name else key, inner)
        return
    lengths = {len(each) for each in values if each} if _all_are(list, values) else set()
    length = lengths.pop() if len(lengths) == 1 else 0
    if 0 < length <= LONGEST_LIST and not _are_ranked_classes(values, length):
        for k in range(length):
            yield from _spread(f"{name}[{k}]", [each[k] if each else None for each in values])
        return
    texts = [each if each is None or isinstance(each, str) else json.dumps(each) for each in values]
    yield name, pl.Series(texts, dtype=pl.String)


def _are_ranked_classes(lists: Values, length: int) -> bool:
    """Whether these are Hugging Face's lists of label and score, in which a place is no class."""
    firsts = [each[0] for each in lists if each]
    if not all(isinstance(each, dict) and each.keys() == {"label", "score"} for each in firsts):
        return False
    return length > 2 or (length == 2 and len({str(each["label"]) for each in firsts}) > 1)
