"""Which columns a saved map should read, in a file that needs no labels."""

import re

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice, class_of
from scoreviz.workspaces.calibration.intake.spellings import listed, split_names
from scoreviz.workspaces.calibration.map_file import ScoreMap
from scoreviz.workspaces.calibration.reading.choose import pick_score, require_numbers
from scoreviz.workspaces.calibration.reading.classes.families import Families
from scoreviz.workspaces.calibration.reading.classes.family import OneOfFamily
from scoreviz.workspaces.calibration.reading.classes.unlabelled import fitted_on
from scoreviz.workspaces.calibration.reading.columns import Columns, find_column, optional_column
from scoreviz.workspaces.calibration.reading.survey import Survey
from scoreviz.workspaces.calibration.reading.table import Table

_BY_POSITION = re.compile(r"column \d+")  # of a file with no header: in another it means nothing


def columns_to_map(
    table: Table, score_map: ScoreMap, score: str | None, predicted: str | None
) -> tuple[Columns, str]:
    """The columns, and a sentence that names them. Raises NeedsChoice if they are not clear."""
    require_numbers(table)
    if score is None and (found_among := _among(table, score_map)):
        return found_among, f"Score: {found_among.score_text}, which the map was fitted on."
    table = table.in_full()
    wanted = [score_map.columns[role] for role in ("score", "minus") if role in score_map.columns]
    if len(wanted) == 1 and _BY_POSITION.fullmatch(wanted[0]):
        wanted = []
    found = [name for each in wanted if (name := _same_name(table, each))]
    why = ""
    if score is not None or not wanted or len(table.names) == len(wanted) == 1 > len(found):
        columns = pick_score(table, score)
    elif len(found) == len(wanted):
        columns = Columns(found[0], minus=next(iter(found[1:]), None))
        why = ", which the map was fitted on"
    else:
        raise NeedsChoice(
            f"The map was fitted on {' minus '.join(map(quoted, wanted))}, but this file has "
            f"{', '.join(map(quoted, table.names[:12]))}. Say which is the score.",
            "score",
        )
    if columns.score == columns.minus:
        raise InputError("The same column is used twice. Each role needs its own.")
    if name := _predicted(table, score_map, predicted):
        columns = columns._replace(predicted=name, classes=_classes(table, name, score_map))
        why += f", read as the confidence in {name}"
    return columns, f"Score: {columns.score_text}{why}."


def _among(table: Table, score_map: ScoreMap) -> Columns | None:
    """If the map was fitted on one class's share of a softmax, or on one place in a list."""
    score, among = score_map.columns.get("score", ""), score_map.columns.get("among")
    if not among and (not score or _same_name(table, score)):
        return None
    families = Families(table)
    if not among:
        lists = (each for each in families.lists if score in each.parts)
        places = (OneOfFamily(each, each.parts.index(score), logits=False) for each in lists)
        return next((Columns(score, among=place) for place in places), None)
    parts = tuple(split_names(among))
    if score not in parts or (found := fitted_on(families, parts)) is None:
        raise NeedsChoice(
            f"The map was fitted on the log-odds of {quoted(score)} among {listed(parts)}, but "
            f"this file has {listed(table.names)}. Say which column holds such log-odds.",
            "score",
        )
    return Columns(score, among=OneOfFamily(found.family, found.order[parts.index(score)], True))


def _same_name(table: Table, wanted: str) -> str | None:
    """A column of this name in any letter case, but never the one of this number."""
    name = find_column(table, wanted)
    return name if name and name.casefold() == wanted.casefold() else None


def _predicted(table: Table, score_map: ScoreMap, given: str | None) -> str | None:
    if given is not None:
        return optional_column(table, given)
    wanted = score_map.columns.get("predicted")
    if wanted and not _same_name(table, wanted):
        raise NeedsChoice(
            f"The map was fitted on the confidence in the class that {quoted(wanted)} names, and "
            "this file has no such column. Say which holds the predicted class.",
            "predicted",
        )
    return wanted and _same_name(table, wanted)


def _classes(table: Table, predicted: str, score_map: ScoreMap) -> tuple[str, ...]:
    """The positive class, and then the other."""
    if (positive := class_of(score_map.positive)) is None:
        raise InputError("The map names no positive class, so predicted classes cannot be read.")
    others = [name for name in Survey(table, Progress()).classes(predicted) if name != positive]
    if len(others) > 1:
        raise InputError(
            f"Column {quoted(predicted)} holds {quoted(others[0])} and {quoted(others[1])}, but "
            f"the map is for {quoted(positive)} and one other class."
        )
    return positive, *others
