"""Which columns a saved map should read, in a file that needs no labels."""

from dataclasses import replace
from typing import NamedTuple

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import Scores, are_probabilities
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration import column_names as names
from scoreviz.workspaces.calibration.column_names import counted, is_nameless, says
from scoreviz.workspaces.calibration.labels import finder, split_names
from scoreviz.workspaces.calibration.roles import find_scores
from scoreviz.workspaces.calibration.score_columns import ScoreColumns, optional_column
from scoreviz.workspaces.calibration.score_map import ScoreMap
from scoreviz.workspaces.calibration.survey import Survey

MANY_SCORES = 20  # so many raw scores would hardly all fall in [0, 1]


class MapColumns(NamedTuple):
    """A table's scores as a map takes them."""

    table: Table
    scores: ScoreColumns
    description: str = ""
    order: list[int] | None = None  # the place among the scores of each of the map's classes

    @property
    def columns(self) -> tuple[str, ...]:
        return self.scores.columns

    def read(self, piece: Piece) -> Scores:
        scores = self.scores.read(self.table, piece)
        return scores if self.order is None else scores[:, self.order]


def scores_for_map(
    table: Table, saved: ScoreMap, score: str | None, predicted: str | None
) -> MapColumns:
    """Return the columns that `score` names, or else those that the map was fitted on.

    Raises NeedsChoice if the file has others, since they may hold another kind of score.
    """
    survey = Survey(table, Progress())
    if not saved.many_classes:
        return _of_one_score(survey, saved, score, predicted)
    if predicted:
        raise InputError("This map needs a score for every class, not a predicted one.")
    fitted_on = tuple(saved.columns)
    if score is None and (same := _with_names(survey, fitted_on)):
        return MapColumns(
            table, same[0], f"Scores: {same[0]}, which the map was fitted on.", same[1]
        )
    found = survey.named(score, saved.classes) if score else _unnamed(survey, saved, fitted_on)
    if len(found.heads) != len(saved.classes):
        count = max(len(found.heads), 1)
        raise InputError(
            f"The map is for {len(saved.classes):,} classes, but {found} has {count:,}."
        )
    only_counts = found.heads in (counted(len(found.heads)), counted(len(found.heads) + 1)[1:])
    if not only_counts and (order := _order(found.heads, saved.classes)):
        return MapColumns(table, found, f"Scores: {found}, matched to the classes by name.", order)
    if not (only_counts or "," in (score or "") or saved.classes == counted(len(found.heads))):
        raise NeedsChoice(
            f"The map is for {quoted_list(saved.classes)}, but the columns are for "
            f"{quoted_list(found.heads)}. List the columns in the order of the map's classes.",
            score=(),
        )
    return MapColumns(
        table, found, f"Scores: {found}, taken as {quoted_list(saved.classes)} in turn."
    )


def _order(given: tuple[str, ...], wanted: tuple[str, ...]) -> list[int]:
    """Return the place among `given` of each of `wanted`, or nothing if one is not there."""
    places = [place for place in map(finder(given), wanted) if place is not None]
    return places if len(set(places)) == len(wanted) else []


def _with_names(survey: Survey, parts: tuple[str, ...]) -> tuple[ScoreColumns, list[int]] | None:
    """Return the list or the columns that have these names, and the place of each name."""
    for found in survey.lists:
        if (order := _order(found.parts, parts)) and len(parts) in (1, len(found.parts)):
            return found, order
    columns = [survey.table.names[k] for k in _order(tuple(survey.table.names), parts)]
    if not columns or (
        len(parts) != 2 and parts[0].startswith("column ") and is_nameless(parts[0])
    ):
        return None  # a column's place means nothing in another file
    found = ScoreColumns.of(columns) if columns[1:] else ScoreColumns(tuple(columns))
    return found, list(range(len(columns)))


def _unnamed(survey: Survey, saved: ScoreMap, fitted_on: tuple[str, ...]) -> ScoreColumns:
    """Return the scores by the check's rule, unless their names say that they may differ."""
    has_names = not all(map(is_nameless, fitted_on))
    is_only = len(survey.table.names) == 1 and not fitted_on[1:]
    try:
        found = survey.named("1", saved.classes) if is_only else find_scores(survey, saved.classes)
    except NeedsChoice as question:
        if not has_names:
            raise
        options = list(question.answers["score"])
    else:
        if not has_names or is_only or all(map(is_nameless, found.parts)):
            _check_kind(survey, found, saved)
            return found
        options = [found.option]
    raise NeedsChoice(
        f"The map was fitted on {quoted_list(fitted_on)}, but this file has "
        f"{quoted_list(survey.table.names)}. "
        f"Say which {'are the scores' if saved.many_classes else 'is the score'}.",
        score=options,
    )


def _check_kind(survey: Survey, found: ScoreColumns, saved: ScoreMap) -> None:
    """Ask before probabilities go through a map of raw scores. The reverse is out of range."""
    scores = survey.scores(found)
    if (saved.takes in ("scores", "logits") or saved.from_logits) and (
        says(found.stem or found.option, names.PROBABILITY)
        or (len(scores) >= MANY_SCORES and are_probabilities(scores))
    ):
        raise NeedsChoice(
            f"The map is for raw scores, but {quoted(str(found))} seems to hold probabilities. "
            "Name it as the score if it is of the kind that was checked.",
            score=[found.option],
        )


def _of_one_score(
    survey: Survey, saved: ScoreMap, score: str | None, predicted: str | None
) -> MapColumns:
    roles, table, why = dict(saved.columns), survey.table, ""  # type: ignore[arg-type]
    own = tuple(roles[role] for role in ("score", "minus") if role in roles)
    fitted_on = tuple(split_names(roles["among"])) if "among" in roles else own
    if score is None and own and own[0] in fitted_on and (same := _with_names(survey, fitted_on)):
        found, why = same[0], ", which the map was fitted on"
        if "minus" in roles:
            found = ScoreColumns(found.columns[:1], minus=found.columns[1])
        elif found.heads:
            place = same[1][fitted_on.index(own[0])]
            found = replace(found, one_class=place, are_logits="among" in roles)
    else:
        found = survey.named(score, saved.classes) if score else _unnamed(survey, saved, fitted_on)
        found = _positive_of(found, saved) if found.heads else found
    if found.minus in found.columns:
        raise InputError("The same column is used twice. Each role needs its own.")
    wanted = roles.get("predicted")
    if predicted is None and wanted and finder(table.names)(wanted) is None:
        raise NeedsChoice(
            f"The map was fitted on the confidence in the class that {quoted(wanted)} names, and "
            "this file has no such column. Say which holds the predicted class.",
            predicted=(),
        )
    if name := optional_column(table, predicted or wanted):
        if saved.positive is None:
            raise InputError(
                "The map names no positive class, so predicted classes cannot be read."
            )
        found = replace(found, predicted=name, classes=(saved.negative or "", saved.positive))
        why += f", read as the confidence in {name}"
    positive = f" Positive class: {saved.positive}." if saved.positive else ""
    return MapColumns(table, found, f"Score: {found}{why}.{positive}")


def _positive_of(found: ScoreColumns, saved: ScoreMap) -> ScoreColumns:
    """Return the positive class's part of a score for each class."""
    is_in_turn = found.heads == counted(len(saved.classes))
    place = finder(saved.classes if is_in_turn else found.heads)(saved.positive or "1")
    if place is None:
        raise NeedsChoice(
            f"The map takes one score. Say which of {quoted_list(found.parts)} it is.",
            score=() if found.is_list else found.columns,
        )
    return replace(found, one_class=place, are_logits=saved.from_logits)
