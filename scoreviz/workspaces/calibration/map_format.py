"""A calibration map as a JSON file, which holds names, numbers and formulas but never code.

Saved maps must open in every later release. So a type or key here never changes its meaning,
however the classes move, and a new shape of map gets a new name.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import astuple, dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scoreviz.core.documents import check_format, check_keys, check_size, located, parse_json
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.files import replacing
from scoreviz.model.calibration import maps
from scoreviz.model.calibration.class_maps import RANGES, READINGS, ClassMap
from scoreviz.model.calibration.maps import Isotonic
from scoreviz.model.link_choice import link_for, parse_link_formula
from scoreviz.model.links import families
from scoreviz.model.links.function import Clipped, LinkFunction, Shifted, Unweighted
from scoreviz.model.links.link import Link
from scoreviz.model.links.typed import TypedLink
from scoreviz.workspaces.calibration.score_map import ScoreMap

NEWEST_FORMAT = 2
_MOST_BYTES = 10_000_000
_DEEPEST = 40  # maps inside one another
_TWO_CLASS, _MANY_CLASS = "two_class_map", "many_class_map"


class ValueRule(NamedTuple):
    """What a value in a map file must be."""

    expected: str
    holds: Callable[[Any], bool]


def _number(low: float = -1e300, high: float = 1e300) -> ValueRule:
    expected = f"a number from {low:g} to {high:g}"
    return ValueRule(expected, lambda v: type(v) in (int, float) and low <= v <= high)


def _one_of(names: Collection[str]) -> ValueRule:
    return ValueRule(f"one of {', '.join(names)}", lambda v: isinstance(v, str) and v in names)


def _or_null(rule: ValueRule) -> ValueRule:
    return ValueRule(f"{rule.expected} or null", lambda v: v is None or rule.holds(v))


def _list_of(rule: ValueRule) -> ValueRule:
    expected = f"a list in which each entry is {rule.expected}"
    return ValueRule(expected, lambda v: isinstance(v, list) and all(map(rule.holds, v)))


def _isotonic(*lists: tuple[float, ...]) -> Isotonic:
    steps = Isotonic(*map(np.array, lists))
    if (steps.low > steps.high).any() or (steps.high[:-1] >= steps.low[1:]).any():
        raise InputError("The map's steps must be in order of score, and must not overlap.")
    if not (steps.positives + steps.negatives).all() or (np.diff(steps.levels) < 0).any():
        raise InputError("The map's steps must each hold some rows, and must never go down.")
    return steps


def _curve(knots: tuple[float, ...], log_odds: tuple[float, ...]) -> maps.PiecewiseLinearLogit:
    if (np.diff(knots) <= 0).any() or (np.diff(log_odds) < 0).any():
        raise InputError("The map's knots must be in order, and its log-odds must never go down.")
    return maps.PiecewiseLinearLogit(knots, log_odds)


def _typed(formula: str) -> LinkFunction:
    return link_for(parse_link_formula(formula)).function


@dataclass(frozen=True)
class MapType:
    """One type of two-class map. By default its keys stand for the shape's fields, in order."""

    shape: type[LinkFunction]
    keys: dict[str, ValueRule]
    build: Callable[..., LinkFunction] | None = None  # makes the shape from the keys' values
    values: Callable[[Any], Any] = lambda shape: [getattr(shape, f.name) for f in fields(shape)]


_NUMBERS, _COUNTS = _list_of(_number()), _list_of(_number(0))
_COEFFICIENTS = _list_of(_number(-1e6, 1e6))
_FLAG = ValueRule("true or false", lambda v: isinstance(v, bool))
_TEXT = ValueRule("text", lambda v: isinstance(v, str))
_LINE = ValueRule("a line of text", lambda v: isinstance(v, str) and v.isprintable())
_MAP = ValueRule(
    'an object with a "type"', lambda v: isinstance(v, dict) and _TEXT.holds(v.get("type"))
)
_ROLES = ValueRule(
    'an object of names, as in {"score": "margin"}',
    lambda v: isinstance(v, dict) and all(map(_TEXT.holds, v.values())),
)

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
    "clipped": MapType(Clipped, {"map": _MAP, "floor": _number(0, 0.5)}),
    "scaled": MapType(Shifted, {"map": _MAP, "scale": _number(), "offset": _number()}),
    "unweighted": MapType(Unweighted, {"map": _MAP, "weight": _number(1e-300)}),
    "on_axis": MapType(
        maps.OnAxis,
        {"map": _MAP, "logit": _FLAG, "floor": _number(0, 0.5), "limit": _or_null(_number(0))},
        build=lambda inner, *axis: maps.OnAxis(inner, maps.Axis(*axis)),
        values=lambda shape: (shape.inner, *astuple(shape.axis)),
    ),
    "isotonic": MapType(
        Isotonic,
        {"low": _NUMBERS, "high": _NUMBERS, "positives": _COUNTS, "negatives": _COUNTS},
        build=_isotonic,
    ),
}
_SOFTMAX_KEYS = {  # the fields of ClassMap with these names
    "reading": _one_of(READINGS),
    "temperature": _number(1e-6, 1e6),
    "offsets": _or_null(_COEFFICIENTS),
    "least_log": _or_null(_number(high=0)),
    "even_share": _number(0, 1),
    "matrix": _or_null(_list_of(_COEFFICIENTS)),
}
_RECORDED = {  # by kind of map, the optional keys that are fields of ScoreMap
    _TWO_CLASS: {
        "columns": _ROLES,
        "positive": _or_null(_TEXT),
        "negative": _or_null(_TEXT),
        "classes": _list_of(_TEXT),
        "from_logits": _FLAG,
    },
    _MANY_CLASS: {"classes": _list_of(_TEXT), "columns": _list_of(_TEXT)},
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
        if (kind := document.pop("kind", None)) not in (_TWO_CLASS, _MANY_CLASS):
            raise InputError(f"The kind of map must be '{_TWO_CLASS}' or '{_MANY_CLASS}'.")
        if int(document.pop("format")) == 1:
            _upgrade_format_1(document)
        return _score_map(document, kind)


def _upgrade_format_1(value: Any) -> None:
    """Give each map within a document the keys that format 2 requires."""
    while _MAP.holds(value := value.get("map")):
        if added := {"softmax": "matrix", "on_axis": "limit"}.get(value["type"]):
            value.setdefault(added, None)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"The key {quoted(key)} is given twice.")
    return dict(pairs)


def _read(
    found: dict[str, Any], owner: str, rules: dict[str, ValueRule], optional: Collection[str] = ()
) -> dict[str, Any]:
    """Check an object's keys and values, and return them in the order of the rules."""
    check_keys(found, owner, [key for key in rules if key not in optional], optional)
    for key, value in found.items():
        if not rules[key].holds(value):
            raise InputError(f"The {owner}'s '{key}' must be {rules[key].expected}.")
    return {key: _frozen(found[key]) for key in rules if key in found}


def _frozen(value: Any) -> Any:
    """Return a checked value with its lists as tuples, and its numbers as floats."""
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    return float(value) if type(value) is int else value


def _score_map(document: dict[str, Any], kind: str) -> ScoreMap:
    optional = {"title": _LINE, "formula": _LINE, **_RECORDED[kind]}
    values = _read(
        document, "map", {"input": _one_of(_INPUTS[kind]), "map": _MAP} | optional, optional
    )
    takes, description = values.pop("input"), values.pop("map")
    title, formula = values.pop("title", "Saved map"), values.pop("formula", "")
    if kind == _MANY_CLASS:
        class_map = _class_map(description, values.get("classes", ()), takes, title)
        return ScoreMap(class_map, takes, **{"columns": (), **values})
    link = Link(title, formula, _shape(description))
    if takes == "log_probabilities" and maps.takes_probabilities(link.function):
        raise InputError("The map's 'input' is log_probabilities, but it reads probabilities.")
    saved = replace(ScoreMap.of_link(link), **values)
    if saved.columns:
        check_keys(saved.columns, "map's 'columns'", ("score",), ("minus", "predicted", "among"))
    if saved.classes and (len(saved.classes) < 2 or saved.positive not in saved.classes):
        raise InputError("The map's 'classes' must hold its 'positive' class and another.")
    return saved if takes == "scores" else replace(saved, takes=takes)


def _shape(description: dict[str, Any], depth: int = 1) -> LinkFunction:
    if depth > _DEEPEST:
        raise InputError(f"The map is nested more than {_DEEPEST} deep.")
    map_type = look_up("type of map,", name := description.pop("type"), MAP_TYPES)
    values = _read(description, f"{name} map", map_type.keys)
    lengths = {len(each) for each in values.values() if isinstance(each, tuple)}
    if len(lengths) > 1 or 0 in lengths:
        raise InputError("The map's lists must be of one length, and not empty.")
    if "map" in values:
        values["map"] = _shape(values["map"], depth + 1)
    return (map_type.build or map_type.shape)(*values.values())


def _class_map(
    description: dict[str, Any], classes: tuple[str, ...], takes: str, title: str
) -> ClassMap:
    if description.pop("type") != "softmax":
        raise InputError('A map of many classes must have "type": "softmax".')
    values = _read(description, "softmax map", _SOFTMAX_KEYS)
    offsets, matrix = values["offsets"], values["matrix"]
    if len(classes) < 2 or (offsets is not None and len(offsets) != len(classes)):
        raise InputError("The map needs two 'classes' or more, and an offset for each or none.")
    if matrix is not None and {len(matrix), *map(len, matrix)} != {len(classes)}:
        raise InputError("The map's 'matrix' must have a row and a column for each class.")
    return ClassMap(classes, takes, title=title, **values)
