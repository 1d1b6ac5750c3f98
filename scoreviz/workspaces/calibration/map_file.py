"""A map from score to probability as a JSON file, which holds names and numbers but never code."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.console import prints_anywhere
from scoreviz.core.documents import check_format, check_keys, check_size, located, parse_json
from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.files import refuse_input, replacing
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.model.calibration.fitting.maps import IN_USE, MARGIN_LINKS
from scoreviz.model.calibration.validation import HAIR
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.workspaces.calibration.map_types import (
    class_map_from,
    described,
    described_class_map,
    shape_from,
)

NEWEST_FORMAT = 1
LARGEST = 10_000_000  # bytes
_DEEPEST = 40  # objects and lists inside one another
_TWO_CLASS, _MANY_CLASS = "two_class_map", "many_class_map"
_REQUIRED, _OPTIONAL = ("format", "kind", "input", "map"), ("title", "formula", "columns")
_RANGES = {"scores": (-np.inf, np.inf), "probabilities": (0, 1), "log_probabilities": (-np.inf, 0)}


@prints_anywhere
@dataclass(frozen=True, eq=False)
class ScoreMap:
    """What `scoreviz.load_map` returns: a map from a model's score to a probability."""

    link: Link = field(repr=False)
    takes: str  # a key of `_RANGES`
    columns: dict[str, str] = field(default_factory=dict)  # that it was fitted on, by role
    positive: str | None = None  # the label of the class whose probability it gives

    @classmethod
    def of(cls, verdict: Verdict, name: str | None = None) -> "ScoreMap":
        """A verdict's advised map, or the candidate named."""
        chosen = verdict.candidate(name)
        takes = cls.of_link(chosen.map).takes
        if chosen.name == "log_probability":
            takes = "log_probabilities"
        elif verdict.pool.in_unit and chosen.name not in (*MARGIN_LINKS, IN_USE):
            takes = "probabilities"
        return cls(chosen.map, takes)

    @classmethod
    def of_link(cls, link: Link) -> "ScoreMap":
        return cls(link, "probabilities" if link.function.takes_probabilities else "scores")

    def probabilities(self, scores: ArrayLike) -> Floats:
        """Put scores through the map.

        Parameters
        ----------
        scores : array-like
            Of any shape, and of the kind that the map was fitted on. A NaN stays NaN.

        Returns
        -------
        numpy.ndarray
            The probability of the positive class, as float64 in the shape of `scores`.

        Raises
        ------
        InputError
            If the scores are not numbers, or the map is for probabilities and these are not.
        """
        try:
            given: Floats = np.ma.filled(np.ma.asarray(scores, float), np.nan)
        except (TypeError, ValueError, OverflowError):
            raise InputError("scores must be an array of numbers.") from None
        low, high = _RANGES[self.takes]
        for stray in given[(given < low - HAIR) | (given > high + HAIR)][:1]:
            raise InputError(
                f"This map is for {self.takes.replace('_', '-')}, which lie in [{low:g}, {high:g}]"
                f", but one score is {stray:g}. Give it the kind of score that was checked."
            )
        return self.link.probability(given.clip(low, high))

    def __str__(self) -> str:
        return f"{self.link.title}: {self.link.formula}".removesuffix(": ")


def check_map_destination(source: Path, path: Path) -> None:
    """Refuse a bad place for the map of the file `source`, before the work of reading that."""
    _check_name(path)
    refuse_input(source, path)


def _check_name(path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise InputError(f"Cannot write {path}: end a map's name in .json.")


def path_of(path: object) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"path must be the path of a file, not {quoted(path)}.")
    return Path(path)


def _document(saved: ScoreMap | ClassMap) -> dict[str, Any]:
    if isinstance(saved, ClassMap):
        words = {"kind": _MANY_CLASS, "title": saved.title, "formula": saved.formula}
        return words | described_class_map(saved)
    return {
        "kind": _TWO_CLASS,
        "title": saved.link.title,
        "formula": saved.link.formula,
        "input": saved.takes,
        "columns": saved.columns,
        "positive": saved.positive,
        "map": described(saved.link.function),
    }


def save_map(saved: Link | ScoreMap | ClassMap, path: Path) -> None:
    """Write a map, whole or not at all. All but a Link also record what they were fitted on."""
    _check_name(path)
    if isinstance(saved, Link):
        saved = ScoreMap.of_link(saved)
    document = {"format": NEWEST_FORMAT, **_document(saved)}
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    with replacing(path) as stream:
        stream.write(text.encode(errors="replace"))


def read_map(path: Path) -> ScoreMap | ClassMap:
    """The map in a file. Raises InputError, naming the file, if anything in it is wrong."""
    with located(str(path)):
        check_size(path, LARGEST)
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
        return (_two_class_map if document["kind"] == _TWO_CLASS else _many_class_map)(document)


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


def _title_and_formula(document: dict[str, Any]) -> tuple[str, str]:
    title, formula = document.get("title", "Saved map"), document.get("formula", "")
    if not all(isinstance(text, str) and text.isprintable() for text in (title, formula)):
        raise InputError("The map's 'title' and 'formula' must each be a line of text.")
    return title, formula


def _many_class_map(document: dict[str, Any]) -> ClassMap:
    check_keys(document, "map", required=(*_REQUIRED, "classes"), optional=_OPTIONAL)
    return class_map_from(document, _title_and_formula(document)[0])


def _two_class_map(document: dict[str, Any]) -> ScoreMap:
    check_keys(document, "map", required=_REQUIRED, optional=(*_OPTIONAL, "positive"))
    title, formula = _title_and_formula(document)
    columns, positive = document.get("columns", {}), document.get("positive")
    if not isinstance(positive, str | None):
        raise InputError("The map's 'positive' must be text or null.")
    if not isinstance(columns, dict) or not all(isinstance(n, str) for n in columns.values()):
        raise InputError('The map\'s "columns" must hold names, as in {"score": "margin"}.')
    if columns:
        check_keys(
            columns,
            "map's 'columns'",
            required=("score",),
            optional=("minus", "predicted", "among"),
        )
    if not isinstance(takes := document["input"], str) or takes not in _RANGES:
        raise InputError(f"The map's 'input' must be one of {', '.join(_RANGES)}.")
    link = Link(title, formula, shape_from(document["map"]))
    if takes == "log_probabilities" and link.function.takes_probabilities:
        raise InputError("The map's 'input' is log_probabilities, but it reads probabilities.")
    takes = ScoreMap.of_link(link).takes if takes == "scores" else takes
    return ScoreMap(link, takes, columns, positive)
