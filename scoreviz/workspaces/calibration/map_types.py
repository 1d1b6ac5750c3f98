"""Each type of map that a file can hold: its public name, its keys and their limits.

Saved maps must open in every later release. So a name or key here never changes its meaning,
however the classes move, and a new shape gets a new name.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np

from scoreviz.core.documents import check_keys
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.model.calibration.advice.shapes import Floored, FromLogarithm, PiecewiseLinearLogit
from scoreviz.model.calibration.classes.maps import RANGES, ClassMap
from scoreviz.model.calibration.classes.readings import READINGS
from scoreviz.model.calibration.fitting.isotonic import Staircase
from scoreviz.model.calibration.fitting.shapes import (
    AsProbability,
    Axis,
    DoubleSigmoid,
    Isotonic,
    OnAxis,
)
from scoreviz.model.links import families
from scoreviz.model.links.function import LinkFunction, Shifted, Unweighted

Reader = Callable[[object], Any]  # a value from JSON, checked. Raises `_Expected` if it is wrong

_LARGEST = 1e300
_TINY = 1e-300


class _Expected(Exception):
    """What a value should have been."""


def _number(low: float = -_LARGEST, high: float = _LARGEST) -> Reader:
    def read(value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise _Expected("a number")
        if not low <= value <= high:
            raise _Expected(f"a number from {low:g} to {high:g}")
        return float(value)

    return read


def _or_none(read: Reader) -> Reader:
    return lambda value: None if value is None else read(value)


def _list_of(each: Reader) -> Reader:
    def read(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list) or not value:
            raise _Expected("a list that is not empty")
        try:
            return tuple(map(each, value))
        except _Expected as expected:
            raise _Expected(f"a list in which each entry is {expected}") from None

    return read


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Expected("true or false")
    return value


def _inner(value: object) -> LinkFunction:
    return shape_from(value)


def _field_values(shape: Any) -> list[Any]:
    return [getattr(shape, field.name) for field in fields(shape)]


@dataclass(frozen=True)
class MapType:
    """By default the keys stand for the shape's fields, in order."""

    shape: type[LinkFunction]
    keys: dict[str, Reader]
    build: Callable[..., LinkFunction] | None = None  # the shape, from the keys' values
    values: Callable[[Any], Any] = _field_values  # the keys' values, from the shape


def _same_length(*lists: tuple[Any, ...]) -> None:
    if len(set(map(len, lists))) > 1:
        raise InputError("The map's lists must be of one length.")


def _isotonic(*lists: tuple[float, ...]) -> Isotonic:
    _same_length(*lists)
    steps = Staircase(*map(np.array, lists))
    if (steps.low > steps.high).any() or (steps.high[:-1] >= steps.low[1:]).any():
        raise InputError("The map's steps must be in order of score, and must not overlap.")
    if not (steps.positives + steps.negatives).all() or (np.diff(steps.levels) < 0).any():
        raise InputError("The map's steps must each hold some rows, and must never go down.")
    return Isotonic(steps)


def _bent(knots: tuple[float, ...], log_odds: tuple[float, ...]) -> PiecewiseLinearLogit:
    _same_length(knots, log_odds)
    if any(a >= b for a, b in pairwise(knots)) or any(a > b for a, b in pairwise(log_odds)):
        raise InputError("The map's knots must be in order, and its log-odds must never go down.")
    return PiecewiseLinearLogit(knots, log_odds)


_NUMBERS, _COUNTS = _list_of(_number()), _list_of(_number(0))

MAP_TYPES = {
    "logistic": MapType(families.Logistic, {}),
    "probit": MapType(families.Probit, {}),
    "linear": MapType(families.Linear, {}),
    "raw_score": MapType(families.Identity, {}),
    "matsushita": MapType(families.Matsushita, {}),
    "tangent": MapType(families.Tangent, {}),
    "cloglog": MapType(families.ComplementaryLogLog, {}),
    "least_squares": MapType(families.ClippedScore, {}),
    "focal": MapType(families.Focal, {"gamma": _number(0, 100)}),
    "smoothed_logistic": MapType(families.SmoothedLogistic, {"epsilon": _number(0, 0.99)}),
    "smooth_hinge": MapType(families.SmoothHinge, {"gamma": _number(1e-6, 100)}),
    "dwd": MapType(families.DistanceWeighted, {"q": _number(1e-6, 100)}),
    "identity": MapType(AsProbability, {}),
    "double_sigmoid": MapType(DoubleSigmoid, {}),
    "log_probability": MapType(FromLogarithm, {}),
    "curve": MapType(PiecewiseLinearLogit, {"knots": _NUMBERS, "log_odds": _NUMBERS}, build=_bent),
    "clipped": MapType(Floored, {"map": _inner, "floor": _number(0, 0.5)}),
    "scaled": MapType(Shifted, {"map": _inner, "scale": _number(), "offset": _number()}),
    "unweighted": MapType(Unweighted, {"map": _inner, "weight": _number(_TINY)}),
    "on_axis": MapType(
        OnAxis,
        {"map": _inner, "logit": _flag, "floor": _number(0, 0.5)},
        build=lambda inner, is_logit, floor: OnAxis(inner, Axis(is_logit, floor)),
        values=lambda shape: (shape.inner, shape.axis.is_logit, shape.axis.floor),
    ),
    "isotonic": MapType(
        Isotonic,
        {"low": _NUMBERS, "high": _NUMBERS, "positives": _COUNTS, "negatives": _COUNTS},
        build=_isotonic,
        values=lambda shape: shape.steps,
    ),
}
_NAMES = {each.shape: name for name, each in MAP_TYPES.items()}


def described(shape: LinkFunction) -> dict[str, Any]:
    """Plain values that `shape_from` turns back into this shape."""
    if (name := _NAMES.get(type(shape))) is None:
        raise InputError("Only the catalogue's links and the check's fitted maps can be saved.")
    values = map(_plain, MAP_TYPES[name].values(shape))
    return {"type": name, **dict(zip(MAP_TYPES[name].keys, values, strict=True))}


def _plain(value: Any) -> Any:
    if isinstance(value, LinkFunction):
        return described(value)
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def shape_from(description: object) -> LinkFunction:
    """The shape that a file describes. Raises InputError at the first thing wrong with it."""
    if not isinstance(description, dict) or "type" not in description:
        raise InputError('Each map must be an object with a "type", as in {"type": "logistic"}.')
    name = description["type"]
    if not isinstance(name, str) or name not in MAP_TYPES:
        raise unknown_name("type of map,", name, MAP_TYPES)
    map_type = MAP_TYPES[name]
    check_keys(description, f"{name} map", required=("type", *map_type.keys))
    return (map_type.build or map_type.shape)(*_values(description, f"{name} map", map_type.keys))


def _values(description: dict[str, Any], noun: str, keys: dict[str, Reader]) -> list[Any]:
    values = []
    for key, read in keys.items():
        try:
            values.append(read(description[key]))
        except _Expected as expected:
            raise InputError(f"The {noun}'s '{key}' must be {expected}.") from None
    return values


def _one_of(names: Collection[str]) -> Reader:
    def read(value: object) -> str:
        if not isinstance(value, str) or value not in names:
            raise _Expected(f"one of {', '.join(names)}")
        return value

    return read


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise _Expected("text")
    return value


_CLASS_KEYS = {
    "classes": _list_of(_text),
    "input": _one_of(RANGES),
    "columns": lambda value: () if value == [] else _list_of(_text)(value),
}
_SOFTMAX_KEYS = {  # ClassMap's fields of these names, in order
    "reading": _one_of(READINGS),
    "temperature": _number(1e-6, 1e6),
    "offsets": _or_none(_list_of(_number(-1e6, 1e6))),
    "least_log": _or_none(_number(high=0)),
    "even_share": _number(0, 1),
}


def described_class_map(saved: ClassMap) -> dict[str, Any]:
    """Plain values that `class_map_from` turns back into this map."""
    softmax = {key: _plain(getattr(saved, key)) for key in _SOFTMAX_KEYS}
    return {
        "input": saved.takes,
        "classes": list(saved.classes),
        "columns": list(saved.columns),
        "map": {"type": "softmax", **softmax},
    }


def class_map_from(document: dict[str, Any], title: str) -> ClassMap:
    """The map of K classes in a file. Raises InputError at the first thing wrong with it."""
    classes, takes, columns = _values({"columns": []} | document, "map", _CLASS_KEYS)
    description = document["map"]
    if not isinstance(description, dict) or description.get("type") != "softmax":
        raise InputError('A map of many classes must be an object with "type": "softmax".')
    check_keys(description, "softmax map", required=("type", *_SOFTMAX_KEYS))
    reading, temperature, offsets, *floors = _values(description, "softmax map", _SOFTMAX_KEYS)
    if len(classes) < 2 or len(offsets or classes) != len(classes):
        raise InputError("The map needs two classes or more, and an offset for each or none.")
    least_log, share = floors
    return ClassMap(classes, takes, reading, temperature, offsets, least_log, share, title, columns)
