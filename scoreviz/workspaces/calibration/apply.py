"""Finds the scores that a map takes, and writes a file's rows again with their probabilities."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.core.files import file_name, refuse_input, replacing
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import Scores, are_probabilities, log_odds
from scoreviz.model.functions import Floats
from scoreviz.tables.files import SUFFIXES, write_array, write_table
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration.reading.columns import (
    Called,
    Columns,
    is_nameless,
    optional_column,
    says,
)
from scoreviz.workspaces.calibration.reading.dataset import (
    CONFIDENCE_RULE,
    UNIT_RANGE,
    of_positive_class,
    refuse_outside,
)
from scoreviz.workspaces.calibration.reading.labels import counted, finder
from scoreviz.workspaces.calibration.reading.roles import find_scores
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile
from scoreviz.workspaces.calibration.reading.survey import Survey
from scoreviz.workspaces.calibration.scene import joined_names, split_names
from scoreviz.workspaces.calibration.score_map import ScoreMap

_MANY_SCORES = 20  # so many raw scores would hardly all fall in [0, 1]


class Applied(NamedTuple):
    """What `Applier.write` added to the file, in words, and what the user should know."""

    added: str
    notes: tuple[str, ...]


def map_of(file: ScoreFile, name: str | None) -> ScoreMap:
    """Return the named or else the advised map of a check, with a record of its columns."""
    scores, dataset = file.scores, file.dataset
    assert scores is not None
    place = dataset.column_classes.index(dataset.class_names[1]) if dataset.column_classes else 0
    roles = {
        "score": scores.parts[place],
        "minus": scores.minus,
        "predicted": None if dataset.top_class_of else file.predicted,
        "among": joined_names(scores.parts) if dataset.from_logits else None,
    }
    used = {role: column for role, column in roles.items() if column}
    return ScoreMap.of(file.calibration, dataset, name, used if dataset.is_binary else scores.parts)


def apply_to_own_rows(file: ScoreFile, name: str | None, path: Path, progress: Progress) -> Applied:
    """Write the rows of a checked file with their probabilities under one of its maps."""
    check_destination(path, *file.inputs)
    return Applier(file.table, map_of(file, name), file.scores).write(path, progress)


def check_destination(path: Path, *inputs: Path) -> None:
    """Raise InputError if probabilities cannot be written to `path`, or it is one of the inputs."""
    for source in inputs:
        refuse_input(source, path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name in {', '.join(SUFFIXES)}.")


class Applier:
    """Puts a table's scores through a map.

    The scores are those given, or else those that the map was fitted on. NeedsChoice is raised if
    the file has only others, since they may be of another kind.
    """

    def __init__(
        self, table: Table, saved: ScoreMap, scores: Columns | None, predicted: str | None = None
    ) -> None:
        self._table, self._map = table, saved
        self._roles = roles = saved.columns if isinstance(saved.columns, dict) else {}
        # The names of the columns whose order the map knows: one for each class, or just the score.
        own = [roles["score"]] if roles else list(saved.columns)
        self._fitted_on = split_names(roles["among"]) if "among" in roles else own
        self._scores = found = scores or self._find(Survey(table, Progress()))
        self._places, how = self._match(own)
        if found.minus in found.names:
            raise InputError("The same column is used twice. Each role needs its own.")
        wanted = roles.get("predicted")
        if predicted is None and wanted and finder(table.names)(wanted) is None:
            raise NeedsChoice(
                f"The map was fitted on the confidence in the class that {quoted(wanted)} names, "
                "and this file has no such column.",
                **({"predicted": ()} if table.names[1:] else {}),
            )
        self._predicted = optional_column(table, predicted or wanted)
        if self._predicted and saved.positive is None:
            raise InputError(
                "The map names no positive class, so predicted classes cannot be read."
            )
        how += f", read as the confidence in {self._predicted}" if self._predicted else ""
        title = found.parts[self._places[0]] if found.heads and len(self._places) == 1 else found
        positive = f" Positive class: {saved.positive}." if saved.positive else ""
        self.description = f"Score{'s' * saved.many_classes}: {title}{how}.{positive}"

    def _find(self, survey: Survey) -> Columns:
        names, saved, minus = survey.table.names, self._map, self._roles.get("minus")
        wanted = [*self._fitted_on, *filter(None, [minus])]
        for found in survey.lists:
            if _places(found.parts, wanted) and len(wanted) in (1, len(found.parts)):
                return found
        has_names = not all(map(is_nameless, wanted))
        # The place of a nameless column means nothing in another file, unless it is of a pair.
        if (has_names or len(wanted) == 2) and (same := [names[k] for k in _places(names, wanted)]):
            return Columns((same[0],), minus=same[1]) if minus else Columns.of(*same)
        is_only = len(names) == 1 and not wanted[1:]
        problem = (
            f"The map was fitted on {quoted_list(wanted)}, but this file has {quoted_list(names)}. "
            f"Say which {'are the scores' if saved.many_classes else 'is the score'}."
        )
        try:
            found = (
                survey.named("1", saved.classes) if is_only else find_scores(survey, saved.classes)
            )
        except NeedsChoice as question:
            raise NeedsChoice(problem if has_names else str(question), **question.answers) from None
        if has_names and not is_only and not all(map(is_nameless, found.parts)):
            raise NeedsChoice(problem, score=[found.option])
        scores = survey.scores(found)
        if (saved.takes in ("scores", "logits") or saved.from_logits) and (
            says(found.stem, Called.PROBABILITY)
            or (len(scores) >= _MANY_SCORES and are_probabilities(scores))
        ):
            raise NeedsChoice(
                f"The map is for raw scores, but {quoted(str(found))} seems to hold probabilities. "
                "Name it as the score if it is of the kind that was checked.",
                score=[found.option],
            )
        return found

    def _match(self, own: list[str]) -> tuple[list[int], str]:
        """Return the place among the scores of each that the map takes, and how that is known."""
        found, saved, width = self._scores, self._map, len(self._scores.heads)
        if saved.many_classes and width != len(saved.classes):
            problem = f"The map is for {len(saved.classes):,} classes"
            raise InputError(f"{problem}, but {found} has {width or 1:,}.")
        places = _places(found.parts, own)
        is_as_fitted = _places(found.parts, self._fitted_on) == list(range(len(found.parts)))
        if places and (
            is_as_fitted or found.is_list or not (saved.many_classes or is_nameless(own[0]))
        ):
            return places, ", which the map was fitted on"
        if not width:
            return [], ""
        wanted = saved.classes if saved.many_classes else [saved.positive or "1"]
        is_counted = found.heads in (counted(width), counted(width + 1)[1:])
        is_in_turn = is_counted and width == len(saved.classes)
        if not is_in_turn and (places := _places(found.heads, wanted)):
            return places, ", matched to the classes by name"
        is_listed = saved.many_classes and (
            not (found.pattern or found.keys) or saved.classes == counted(width)
        )
        if is_in_turn or is_listed:
            return _places(
                saved.classes, wanted
            ), f", taken as {quoted_list(saved.classes)} in turn"
        raise NeedsChoice(
            f"The map is for {quoted_list(wanted)}, but the columns are for "
            f"{quoted_list(found.heads)}. Name the column of each, in the map's order.",
            **({} if found.is_list else {"score": ()}),
        )

    def _read(self, piece: Piece) -> Scores:
        saved, scores = self._map, self._scores.read(self._table, piece)
        if saved.many_classes:
            return scores[:, self._places]
        if self._scores.heads:
            place, are_logits = self._places[0], saved.from_logits or "among" in self._roles
            scores = log_odds(scores, place) if are_logits else scores[:, place]
        if self._predicted:
            name = self._scores.option
            refuse_outside(scores, *UNIT_RANGE, lambda row: piece.place(row, name), CONFIDENCE_RULE)
            said = Columns.of(self._predicted).read_labels(self._table, piece)
            scores = of_positive_class(scores, said, (saved.negative or "", saved.positive or ""))
        return scores

    def write(self, path: Path, progress: Progress) -> Applied:
        """Write every row of the table with its probabilities. A .npy file gets only those."""
        table, score_map = self._table, self._map
        rows = missing = 0
        all_in_unit = True

        def mapped() -> Iterator[tuple[pl.DataFrame, Floats]]:
            nonlocal rows, missing, all_in_unit
            with located(file_name(table.path)):
                for piece in table.pieces(progress, keep_empty=True):
                    scores = self._read(piece)
                    found = score_map.probabilities(scores)
                    rows += len(found)
                    missing += int(np.isnan(found if found.ndim == 1 else found[:, 0]).sum())
                    all_in_unit &= not ((scores < 0) | (scores > 1)).any()
                    yield piece.cells, found

        notes = []
        with replacing(path) as stream:
            if path.suffix.lower() == ".npy":
                added = f"probabilities of shape {write_array(stream, (p for _, p in mapped()))}"
            else:
                names = _new_names(table, score_map.classes if score_map.many_classes else ())
                frames = (_joined(cells, names, found) for cells, found in mapped())
                comma = any(table.has_decimal_comma(name) for name in self._scores.names[:10])
                notes = write_table(stream, path, table, names, frames, comma, progress)
                first, last = quoted(names[0]), quoted(names[-1])
                added = (
                    f"the column {first}" if len(names) == 1 else f"the columns {first} to {last}"
                )
        if missing:
            notes.append(f"No score, and so no probability, in {missing:,} of the rows.")
        if (
            all_in_unit
            and score_map.takes in ("scores", "logits")
            and rows - missing >= _MANY_SCORES
        ):
            notes.append("Every score lies in [0, 1], but this map is for raw scores.")
        return Applied(added, tuple(notes))


def _places(given: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Return the place among `given` of each of `wanted`, or nothing if one is not there."""
    places = [place for place in map(finder(given), wanted) if place is not None]
    return places if len(set(places)) == len(wanted) else []


def _new_names(table: Table, classes: tuple[str, ...]) -> list[str]:
    stem, taken = "probability", set(table.names)
    while not taken.isdisjoint(names := [f"{stem}_{name}" for name in classes] or [stem]):
        stem += "_scoreviz"
    return names


def _joined(cells: pl.DataFrame, names: list[str], probabilities: Floats) -> pl.DataFrame:
    columns = zip(names, probabilities.reshape(-1, len(names)).T, strict=True)
    return cells.hstack([pl.Series(name, each, nan_to_null=True) for name, each in columns])
