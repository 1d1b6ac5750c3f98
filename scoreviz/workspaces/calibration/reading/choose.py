"""Gives a column a role only when no other reading is plausible, and otherwise asks."""

from itertools import pairwise

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.validation import HAIR, PAIR_SLACK
from scoreviz.model.functions import Floats
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice, class_of, usual_sign
from scoreviz.workspaces.calibration.reading import names as words
from scoreviz.workspaces.calibration.reading.cells import as_numbers, decimal_mark, is_number
from scoreviz.workspaces.calibration.reading.columns import Columns, named_score
from scoreviz.workspaces.calibration.reading.names import plain_name, says
from scoreviz.workspaces.calibration.reading.survey import Survey
from scoreviz.workspaces.calibration.reading.table import Table

_SURE_OF_THE_WINNER = (0.5 - HAIR, 1 + HAIR)  # of two classes, the likelier has at least a half


def _only(role: str, table: Table, *shortlists: list[str]) -> str:
    """The one name on the first list that has any."""
    names = next((names for names in shortlists if names), [])
    if len(names) == 1:
        return names[0]
    listed = ", ".join(map(quoted, (names or table.names)[:12]))
    problem = (
        f"The {role} could be any of {listed}"
        if names
        else f"No column looks like the {role}: there are {listed}"
    )
    elsewhere = ", or give a file of labels" if role == "label" and not names else ""
    raise NeedsChoice(f"{problem}. Say which is the {role}{elsewhere}.", role)


def require_sheet(table: Table) -> None:
    if table.sheets and table.sheet is None:
        sheets = ", ".join(map(quoted, table.sheets[:12]))
        raise NeedsChoice(f"The sheets {sheets} each hold a table. Say which to read.", "sheet")


def require_numbers(table: Table) -> None:
    require_sheet(table)
    if not table.has_numbers:
        raise InputError("No column of numbers was found. The file needs a score in each row.")


def _label_candidates(survey: Survey, free: list[str]) -> tuple[list[str], list[str]]:
    """The columns that are named as labels, and the others that could hold them."""
    counts = {
        name: len(survey.classes(name))
        for name in free
        if name in survey.repetitive and plain_name(name) not in words.SCORE_NAMES
        if not says(words.OUTPUT_WORDS, name) and not says(words.WEIGHT_WORDS, name)
    }
    named = [
        name
        for name, count in counts.items()
        if plain_name(name) in words.LABEL_NAMES or (count > 1 and says(words.TRUTH_WORDS, name))
    ]
    # A label may have a stray third value, and a feature must not then win by default.
    plausible = (2,) if survey.is_tiny else (2, 3)
    others = [
        name
        for name, count in counts.items()
        if name not in named and (count in plausible or says(words.LABEL_WORDS, name))
    ]
    return named, others


def guess_label(survey: Survey, free: list[str], score: Columns | None) -> tuple[str, list[str]]:
    """The label among the `free` columns, and notes. A known `score` exposes predicted labels."""
    few = [name for name in free if name in survey.repetitive]
    stated = [name for name in free if plain_name(name) in words.LABEL_NAMES]
    if len(few) == 1 and (len(free) == 1 or few == stated):
        return few[0], []
    named, others = _label_candidates(survey, free)
    rivals = named + others
    binary = [name for name in named if len(survey.classes(name)) == 2]
    suspects = binary if len(rivals) > 1 and not survey.is_tiny else []
    cut = [name for name in suspects if score and survey.is_cut(name, score)]
    left = [name for name in named if name not in cut]
    if cut:
        remark = f"{quoted(cut[0])} is just the score cut at a threshold, as a prediction is"
        if len(left) == 1:
            return left[0], [f"{remark}, so {quoted(left[0])} was taken as the true label."]
        listed = ", ".join(map(quoted, rivals[:12]))
        raise NeedsChoice(f"{remark}. The label could be any of {listed}. Say which.", "label")
    many_classes = [name for name in stated if name not in few]
    last = few if len(free) <= 2 else []
    return _only("label", survey.table, named if binary else many_classes + rivals, last), []


def _numbers(cells: list[str]) -> Floats:
    text = pl.Series(cells, dtype=pl.String)
    return as_numbers(text, decimal_mark(cells, strict=False))[0].to_numpy()


def _is_index(table: Table, name: str) -> bool:
    if words.INDEX_NAMES.fullmatch(plain_name(name)):
        return True
    cells = table.column(name)
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 19 for cell in cells):
        return False
    counts_up = len(cells) > 2 and all(int(b) == int(a) + 1 for a, b in pairwise(cells))
    unnamed = name == "column 1" and len(set(cells)) == len(cells) and len(table.names) > 2
    return counts_up or unnamed


def _of_a_pair(table: Table, names: list[str], positive: str | None) -> str:
    """The score, when two columns could be it: perhaps they are one for each class."""
    ends = [plain_name(name).rpartition("_")[2] for name in names]
    signs = [usual_sign(end) for end in ends]
    first, second = names[::-1] if signs[0] > signs[1] else names
    both = f"{quoted(first)} and {quoted(second)}"
    totals = _numbers(table.column(first)) + _numbers(table.column(second))
    if np.isnan(totals).all() or (np.abs(totals - 1) > PAIR_SLACK).any():
        raise NeedsChoice(
            f"The score could be either of {both}. Say which, or, if they are a pair of logits, "
            f"take their difference, {second}-{first}.",
            "score",
        )
    if (wanted := class_of(positive)) in ends:
        return names[ends.index(wanted or "")]
    if sorted(signs) == [-1, 1] and (wanted is None or usual_sign(wanted) > 0):
        return second
    raise NeedsChoice(
        f"{both} add up to 1. Say which is the probability of the positive class.", "score"
    )


def guess_score(survey: Survey, free: list[str], positive: str | None = None) -> str:
    table = survey.table
    labels = [name for name in survey.repetitive if plain_name(name) in words.LABEL_NAMES]
    free = [name for name in free if name not in labels] or free
    if len(free) == 1:
        return free[0]
    cells = {name: survey.values(name) for name in free if not _is_index(table, name)}
    numbers = {
        name: _numbers(found)
        for name, found in cells.items()
        if 2 * sum(map(is_number, found)) > len(found) or plain_name(name) in words.SCORE_NAMES
    }
    varied = [n for n in numbers if len(cells[n]) > 2 or plain_name(n) in words.SCORE_NAMES]
    hinted = [name for name in numbers if says(words.SCORE_WORDS, name)]
    varied = [name for name in varied if name in hinted or not says(words.WEIGHT_WORDS, name)]
    likely = [name for name in varied if name in hinted]
    if len(likely) == 1:
        likely += _rivals(likely[0], {name: numbers[name] for name in varied})
    if len(likely or varied) == 2:
        return _of_a_pair(table, likely or varied, positive)
    # With no likely one, predicted classes are as plausible as a feature.
    return _only("score", table, likely, hinted + varied, list(numbers))


def _rivals(hinted: str, numbers: dict[str, Floats]) -> list[str]:
    """Columns that look more like a model's output than a name such as `credit_score` does."""
    finite = {name: values[np.isfinite(values)] for name, values in numbers.items()}
    fractional = [name for name, values in finite.items() if (values % 1).any()]
    if hinted not in fractional:
        return fractional
    if says(words.OUTPUT_WORDS, hinted) or plain_name(hinted) in words.SCORE_NAMES:
        return []
    return [n for n in fractional if n != hinted and 0 <= finite[n].min() <= finite[n].max() <= 1]


def guess_weights(table: Table, free: list[str]) -> tuple[str | None, list[str]]:
    """Only scikit-learn's name is sure: a `weight` may be in kilograms."""
    for name in free:
        if plain_name(name) in words.WEIGHT_NAMES:
            return name, [f"Rows are weighted by {quoted(name)}. --row-weights none ignores it."]
    for name in free:
        cells = table.column(name) if says(words.WEIGHT_WORDS, name) else []
        if any(map(is_number, cells)) and not (_numbers(cells) < 0).any():
            return None, [
                f"{quoted(name)} looks like row weights, but was not used. If it is, choose it "
                "with --row-weights."
            ]
    return None, []


def guess_predicted(
    survey: Survey, free: list[str], columns: Columns
) -> tuple[str | None, list[str]]:
    """The column of predicted classes, if the score can only be the confidence in them."""
    assert columns.label is not None
    few = [name for name in free if name in survey.repetitive]
    if columns.minus or not few or not survey.within(columns, *_SURE_OF_THE_WINNER):
        return None, []
    classes = survey.classes(columns.label)
    alike = [
        name
        for name in few
        if len(classes) == 2 and survey.classes(name) == classes
        if not survey.is_cut(name, columns)
    ]
    named = [name for name in alike if says(words.PREDICTION_WORDS, name)]
    if len(named) == 1 and not survey.is_tiny:
        return named[0], [
            f"{quoted(columns.score)} is never below 0.5, so it was read as the confidence in the "
            f"class that {quoted(named[0])} names. --predicted none reads it as it is."
        ]
    return None, [
        f"{quoted(columns.score)} is never below 0.5. If it is the confidence in the class that "
        f"{quoted(name)} names, choose that column with --predicted."
        for name in (named or alike)[:1]
    ]


def pick_score(table: Table, score: str | None = None) -> Columns:
    """The score of a table that needs no label. Raises NeedsChoice if it is not clear."""
    require_numbers(table)
    if score is None:
        return Columns(guess_score(Survey(table, Progress()), table.names))
    first, minus = named_score(table, score)
    return Columns(first, minus=minus)
