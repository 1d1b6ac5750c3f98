"""The classes' names, as the columns of scores or their cells give them."""

import ast
import json
import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from scoreviz.workspaces.calibration.intake.spellings import finder

_EDGE = re.compile(r"(?<=[\W_])(?=[^\W_])|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")
_END = re.compile(r"(?<=[^\W_])(?=[\W_])|(?<=[a-z])(?=[A-Z])")
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")


def counted(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def patterns_of(name: str) -> set[tuple[str, str]]:
    """Each start and end that could stand round a class's name."""
    closing = name[-1] if name.endswith((")", "]")) else ""
    starts = {(name[: edge.start()], closing) for edge in _EDGE.finditer(name)}
    ends = {("", name[edge.start() :]) for edge in _END.finditer(name)}
    around = {(name[: run.start()], name[run.end() :]) for run in re.finditer(r"\d+", name)}
    return {each for each in starts | ends | around if any(each) and each != ("", closing)}


def readings_of(names: Sequence[str]) -> list[tuple[str, ...]]:
    """What could be the classes' part of these names, shortest first."""
    shared = sorted(set.intersection(*map(patterns_of, names)) | {("", "")})
    shared.sort(key=lambda each: -len("".join(each)))
    return [
        tuple(name[len(start) : len(name) - len(end)] for name in names) for start, end in shared
    ]


def count_named(heads: Sequence[str], classes: Collection[str]) -> int:
    find = finder(heads)
    return sum(find(name) is not None for name in classes)


def in_natural_order(name: str) -> list[str]:
    """A key that puts logit_10 after logit_9."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def pairs_in(cell: object) -> dict[str, float] | None:
    """From {class: score} or [{"label": class, "score": score}]. None if it is neither."""
    try:
        if isinstance(cell, str):
            try:
                cell = json.loads(cell)
            except ValueError:
                cell = ast.literal_eval(_NUMPY_NUMBER.sub(r"\1", cell.strip()))  # runs nothing
        if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], list):
            cell = cell[0]  # a batch of one
        items = cell.items() if isinstance(cell, dict) else ((e["label"], e["score"]) for e in cell)  # type: ignore[attr-defined]
        return {str(name): np.nan if score is None else float(score) for name, score in items}
    except (
        ValueError,
        TypeError,
        KeyError,
        SyntaxError,
        RecursionError,
        MemoryError,
        OverflowError,
    ):
        return None


def keys_in_order(rows: Iterable[dict[str, float]]) -> tuple[str, ...]:
    """The order that all rows have, or else that of the names."""
    orders = list(dict.fromkeys(map(tuple, rows)))
    if len(orders) == 1:
        return orders[0]
    return tuple(sorted({name for order in orders for name in order}, key=in_natural_order))


def likeliest_heads(
    names: Sequence[str], classes: Collection[str], *, first: Sequence[str] = ()
) -> tuple[str, ...]:
    """In p_Iris-setosa, the class is 'setosa' or 'Iris-setosa', as the labels have it."""
    readings = [*([tuple(first)] if first else []), *readings_of(names)]
    return max(readings, key=lambda heads: count_named(heads, classes))
