"""A calibration map as a JSON file, which holds names, numbers and formulas but never code.

Saved maps must open in every later release. So a type or key here never changes its meaning,
however the classes move, and a new shape of map gets a new name.
"""

import json
from collections.abc import Callable, Collection
from dataclasses import astuple, dataclass, fields, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from scoreviz.core.documents import check_format, check_keys, check_size, located, parse_json
from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.files import replacing
from scoreviz.model.calibration import maps
from scoreviz.model.calibration.class_maps import RANGES, READINGS, ClassMap
from scoreviz.model.calibration.isotonic import Staircase
from scoreviz.model.link_choice import link_for, parse_link_formula
from scoreviz.model.links import families
from scoreviz.model.links.function import LinkFunction, Shifted, Unweighted
from scoreviz.model.links.link import Link
from scoreviz.model.links.typed import TypedLink
from scoreviz.workspaces.calibration.score_map import ScoreMap

NEWEST_FORMAT = 2
_MOST_BYTES = 10_000_000
_DEEPEST = 40  # objects and lists inside one another
_TWO_CLASS, _MANY_CLASS = "two_class_map", "many_class_map"

Reader = Callable[[Any], Any]  # checks a value from JSON, and raises `_Expected` if it is wrong


class _Expected(Exception):
    """Says what a value should have been."""


def _number(low: float = -1e300, high: float = 1e300) -> Reader:
    def read(value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise _Expected("a number")
        if not low <= value <= high:
            raise _Expected(f"a number from {low:g} to {high:g}")
        return float(value)

    return read


def _such_that(test: Callable[[Any], bool], expected: str) -> Reader:
    def read(value: object) -> object:
        if not test(value):
            raise _Expected(expected)
        return value

    return read


def _one_of(names: Collection[str]) -> Reader:
    return _such_that(lambda v: isinstance(v, str) and v in names, f"one of {', '.join(names)}")


def _or_none(read: Reader) -> Reader:
    return lambda value: None if value is None else read(value)


def _list_of(each: Reader, *, may_be_empty: bool = False) -> Reader:
    def read(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list) or not (value or may_be_empty):
            raise _Expected("a list" if may_be_empty else "a list that is not empty")
        try:
            return tuple(map(each, value))
        except _Expected as expected:
            raise _Expected(f"a list in which each entry is {expected}") from None

    return read


def _read_keys(found: dict[str, Any], owner: str, readers: dict[str, Reader]) -> dict[str, Any]:
    """Return the checked value of each of these keys that is present."""
    values = {}
    for key in filter(found.__contains__, readers):
        try:
            values[key] = readers[key](found[key])
        except _Expected as expected:
            raise InputError(f"The {owner}'s '{key}' must be {expected}.") from None
    return values


def _read_shape(description: object) -> LinkFunction:
    if not isinstance(description, dict) or "type" not in description:
        raise InputError('Each map must be an object with a "type", as in {"type": "logistic"}.')
    name = description["type"]
    if not isinstance(name, str) or name not in MAP_TYPES:
        raise unknown_name("type of map,", name, MAP_TYPES)
    map_type = MAP_TYPES[name]
    check_keys(description, f"{name} map", required=("type", *map_type.keys))
    values = _read_keys(description, f"{name} map", map_type.keys).values()
    if len({len(each) for each in values if isinstance(each, tuple)}) > 1:
        raise InputError("The map's lists must be of one length.")
    return (map_type.build or map_type.shape)(*values)


def _isotonic(*lists: tuple[float, ...]) -> maps.Isotonic:
    steps = Staircase(*map(np.array, lists))
    if (steps.low > steps.high).any() or (steps.high[:-1] >= steps.low[1:]).any():
        raise InputError("The map's steps must be in order of score, and must not overlap.")
    if not (steps.positives + steps.negatives).all() or (np.diff(steps.levels) < 0).any():
        raise InputError("The map's steps must each hold some rows, and must never go down.")
    return maps.Isotonic(steps)


def _curve(knots: tuple[float, ...], log_odds: tuple[float, ...]) -> maps.PiecewiseLinearLogit:
    if any(a >= b for a, b in pairwise(knots)) or any(a > b for a, b in pairwise(log_odds)):
        raise InputError("The map's knots must be in order, and its log-odds must never go down.")
    return maps.PiecewiseLinearLogit(knots, log_odds)


def _typed(formula: str) -> LinkFunction:
    return link_for(parse_link_formula(formula)).function


@dataclass(frozen=True)
class MapType:
    """One type of two-class map. By default its keys stand for the shape's fields, in order."""

    shape: type[LinkFunction]
    keys: dict[str, Reader]
    build: Callable[..., LinkFunction] | None = None  # makes the shape from the keys' values
    values: Callable[[Any], Any] = lambda shape: [getattr(shape, f.name) for f in fields(shape)]


_NUMBERS, _COUNTS, _COEFFICIENTS = (
    _list_of(_number(*limits)) for limits in ((), (0,), (-1e6, 1e6))
)
_FLAG = _such_that(lambda v: isinstance(v, bool), "true or false")
_LINE = _such_that(lambda v: isinstance(v, str) and v.isprintable(), "a line of text")
_LABEL = _such_that(lambda v: isinstance(v, str | None), "text or null")
_NAMES = _list_of(_such_that(lambda v: isinstance(v, str), "text"), may_be_empty=True)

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
    "typed": MapType(TypedLink, {"formula": _LINE}, _typed, lambda shape: [shape.text]),
    "identity": MapType(maps.AsProbability, {}),
    "double_sigmoid": MapType(maps.DoubleSigmoid, {}),
    "log_probability": MapType(maps.FromLogarithm, {}),
    "curve": MapType(maps.PiecewiseLinearLogit, {"knots": _NUMBERS, "log_odds": _NUMBERS}, _curve),
    "clipped": MapType(maps.Floored, {"map": _read_shape, "floor": _number(0, 0.5)}),
    "scaled": MapType(Shifted, {"map": _read_shape, "scale": _number(), "offset": _number()}),
    "unweighted": MapType(Unweighted, {"map": _read_shape, "weight": _number(1e-300)}),
    "on_axis": MapType(
        maps.OnAxis,
        {
            "map": _read_shape,
            "logit": _FLAG,
            "floor": _number(0, 0.5),
            "limit": _or_none(_number(0)),
        },
        build=lambda inner, *axis: maps.OnAxis(inner, maps.Axis(*axis)),
        values=lambda shape: (shape.inner, *astuple(shape.axis)),
    ),
    "isotonic": MapType(
        maps.Isotonic,
        {"low": _NUMBERS, "high": _NUMBERS, "positives": _COUNTS, "negatives": _COUNTS},
        build=_isotonic,
        values=lambda shape: shape.steps,
    ),
}
_SOFTMAX_KEYS = {  # the fields of ClassMap with these names
    "reading": _one_of(READINGS),
    "temperature": _number(1e-6, 1e6),
    "offsets": _or_none(_COEFFICIENTS),
    "least_log": _or_none(_number(high=0)),
    "even_share": _number(0, 1),
    "matrix": _or_none(_list_of(_COEFFICIENTS)),
}


def _read_roles(columns: object) -> object:
    if not isinstance(columns, dict) or not all(isinstance(n, str) for n in columns.values()):
        raise InputError('The map\'s "columns" must hold names, as in {"score": "margin"}.')
    if columns:
        check_keys(columns, "map's 'columns'", ("score",), ("minus", "predicted", "among"))
    return columns


_RECORDED = {  # by kind of map, the optional keys that are fields of ScoreMap
    _TWO_CLASS: {
        "columns": _read_roles,
        "positive": _LABEL,
        "negative": _LABEL,
        "classes": _NAMES,
        "from_logits": _FLAG,
    },
    _MANY_CLASS: {"classes": _NAMES, "columns": _NAMES},
}
_INPUTS = {_TWO_CLASS: ("scores", "probabilities", "log_probabilities"), _MANY_CLASS: RANGES}


def path_of(path: object) -> Path:
    """Return a user's argument as a Path, or raise InputError."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"path must be the path of a file, not {quoted(path)}.")
    return Path(path)


def check_map_name(path: Path) -> None:
    """Raise InputError unless a map may be saved under this name."""
    if path.suffix.lower() != ".json":
        raise InputError(f"Cannot write {path}: end a map's name in .json.")


def save_map(saved: ScoreMap, path: Path) -> None:
    """Write a map, whole or not at all."""
    check_map_name(path)
    kind = _MANY_CLASS if saved.many_classes else _TWO_CLASS
    document = {
        "format": NEWEST_FORMAT,
        "kind": kind,
        "title": saved.function.title,
        "formula": saved.function.formula,
        "input": saved.takes,
        **{key: getattr(saved, key) for key in _RECORDED[kind]},
        "map": saved.function,
    }
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False, default=_described)
    with replacing(path) as stream:
        stream.write(f"{text}\n".encode(errors="replace"))


def _described(value: Any) -> Any:
    """Return the JSON form of a map, or of NumPy's numbers within one."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Link):
        return value.function
    if isinstance(value, ClassMap):
        return {"type": "softmax", **{key: getattr(value, key) for key in _SOFTMAX_KEYS}}
    for name, each in MAP_TYPES.items():
        if type(value) is each.shape:
            return {"type": name, **dict(zip(each.keys, each.values(value), strict=True))}
    raise InputError("Only the catalogue's links and the check's fitted maps can be saved.")


def read_map(path: Path) -> ScoreMap:
    """Read the map in a file. Raise InputError, naming the file, if anything in it is wrong."""
    with located(str(path)):
        check_size(path, _MOST_BYTES)
        document = parse_json(path.read_bytes(), "map", object_pairs_hook=_without_repeats)
        if not isinstance(document, dict):
            raise InputError("This is not a map. 'scoreviz check FILE --save-map' writes one.")
        if "map" not in document and ("eta" in document or document.get("kind") == "explore"):
            raise InputError("This is a scene, not a map. 'scoreviz check --save-map' writes one.")
        check_format(document.get("format"), "map", NEWEST_FORMAT)
        if "kind" not in document:
            raise InputError(f"This is not a map: it needs a 'kind', such as '{_TWO_CLASS}'.")
        if document["kind"] not in (_TWO_CLASS, _MANY_CLASS):
            raise unknown_name("kind of map,", document["kind"], [_TWO_CLASS, _MANY_CLASS])
        _check_depth(document)
        return _score_map(_from_format_1(document) if int(document["format"]) == 1 else document)


def _from_format_1(value: Any) -> Any:
    """Give a document, or a map within it, the keys that format 2 requires."""
    if not isinstance(value, dict):
        return value
    added = {"softmax": {"matrix": None}, "on_axis": {"limit": None}}.get(
        str(value.get("type")), {}
    )
    return added | value | ({"map": _from_format_1(value["map"])} if "map" in value else {})


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"The key {quoted(key)} is given twice.")
        found[key] = value
    return found


def _check_depth(value: object, room: int = _DEEPEST) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise InputError(f"The map is nested more than {_DEEPEST} deep.")
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, room - 1)


def _score_map(document: dict[str, Any]) -> ScoreMap:
    kind = document["kind"]
    required = ("format", "kind", "input", "map", *(["classes"] if kind == _MANY_CLASS else []))
    check_keys(document, "map", required, optional=("title", "formula", *_RECORDED[kind]))
    words = {"title": _LINE, "formula": _LINE, "input": _one_of(_INPUTS[kind])}
    defaults = {"title": "Saved map", "formula": ""}
    title, formula, takes = _read_keys(defaults | document, "map", words).values()
    recorded = _read_keys(document, "map", _RECORDED[kind])
    if kind == _MANY_CLASS:
        class_map = _class_map(document["map"], recorded["classes"], takes, title)
        return ScoreMap(class_map, takes, **{"columns": (), **recorded})
    link = Link(title, formula, _read_shape(document["map"]))
    if takes == "log_probabilities" and link.function.takes_probabilities:
        raise InputError("The map's 'input' is log_probabilities, but it reads probabilities.")
    saved = replace(ScoreMap.of_link(link), **recorded)
    if saved.classes and (len(saved.classes) < 2 or saved.positive not in saved.classes):
        raise InputError(
            "The map's 'classes' must hold its 'positive' class and at least one more."
        )
    return saved if takes == "scores" else replace(saved, takes=takes)


def _class_map(description: object, classes: tuple[str, ...], takes: str, title: str) -> ClassMap:
    if not isinstance(description, dict) or description.get("type") != "softmax":
        raise InputError('A map of many classes must be an object with "type": "softmax".')
    check_keys(description, "softmax map", required=("type", *_SOFTMAX_KEYS))
    values = _read_keys(description, "softmax map", _SOFTMAX_KEYS)
    if len(classes) < 2 or len(values["offsets"] or classes) != len(classes):
        raise InputError("The map needs two classes or more, and an offset for each or none.")
    if (matrix := values["matrix"]) and {len(matrix), *map(len, matrix)} != {len(classes)}:
        raise InputError("The map's 'matrix' must have a row and a column for each class.")
    return ClassMap(classes, takes, title=title, **values)
