"""Which columns hold the scores, the predicted class and the weights.

A role is taken when a well-known name, or the lack of any rival, settles it. Otherwise the user is
asked. The manual's page on columns has the rule as a table.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import expit, softmax

from scoreviz.core.errors import NeedsChoice, quoted, quoted_list
from scoreviz.model.calibration.dataset import (
    ROUNDING,
    Indices,
    Scores,
    are_distributions,
    are_probabilities,
)
from scoreviz.workspaces.calibration import column_names as names
from scoreviz.workspaces.calibration.column_names import count_named, says
from scoreviz.workspaces.calibration.labels import (
    are_whole_numbers,
    finder,
    have_usual_names,
    joined_names,
    usual_sign,
)
from scoreviz.workspaces.calibration.make_dataset import always_fall
from scoreviz.workspaces.calibration.scene import NO_COLUMN
from scoreviz.workspaces.calibration.score_columns import ScoreColumns
from scoreviz.workspaces.calibration.survey import Survey

FEWEST_ROWS = 20  # with fewer, a pattern may be chance
_ROUNDED = 0.011  # how far rounding may part probabilities from those of their logits
_SIGMOID_OF_ONE = 0.74  # a sigmoid applied twice gives scores from 0.5 up to this

Taken = Collection[str | None]


def find_scores(survey: Survey, classes: Sequence[str] = (), taken: Taken = ()) -> ScoreColumns:
    """Return the scores for labels of these `classes`, among the columns that are not `taken`."""
    sets = fitting_sets(survey, classes, taken)
    singles = _single_scores(survey, {*taken, *(name for each in sets for name in each.columns)})
    known = [each for each in sets if _is_well_known(each, classes)]
    summing = [each for each in sets if are_distributions(survey.scores(each))]
    named = _well_known_singles(survey, singles)
    if known and len(classes) > 2:  # one more number can only summarise a score for each class
        named = []
    elif known or summing:
        named = [name for name in named if not says(name, names.CONFIDENCE)]
    if known or named:
        sets, singles = known or [e for e in sets if len(e.heads) == len(classes)], named
    elif summing:  # a submission's `target` may hold scores too
        sets, singles = summing, [name for name in singles if says(name, names.LABEL)]
    found = _without_repeats(survey, [*sets, *(ScoreColumns((name,)) for name in singles)])
    if len(found) == 1 and not says(found[0].stem, names.FEATURE):
        return found[0]
    raise _score_question(survey, found, classes)


def _single_scores(survey: Survey, taken: Taken) -> list[str]:
    """Return the columns of numbers, without those that are plainly something else."""
    free = [name for name in survey.numbers if name not in taken]
    likely = [
        name
        for name in free
        if not survey.is_index(name) and not says(name, names.DERIVED)
        if says(name, names.LIKE_SCORE, names.LABEL)
        or (survey.distinct(name) > 2 and not says(name, names.LIKE_WEIGHT))
    ]
    return likely or (free if len(survey.table.names) == 2 else [])


def _well_known_singles(survey: Survey, singles: list[str]) -> list[str]:
    """Return the columns of fractions that are named as scores, with any that rival them."""
    fractional = [name for name in singles if name in survey.fractional]
    named = [n for n in fractional if says(n, names.LIKE_SCORE) and not says(n, names.TRUTH)]
    if any(says(name, names.OUTPUT, names.SCORE) for name in named) or not named:
        return named
    # A name such as credit_score is not enough beside what looks like probabilities.
    return [name for name in fractional if name in named or survey.is_in_unit(name)]


def names_classes(found: ScoreColumns, classes: Sequence[str]) -> bool:
    """Return whether the columns' names spell most of the labels, other than by counting."""
    if have_usual_names(found.heads) and have_usual_names(classes):
        return not are_whole_numbers(found.heads)
    return not are_whole_numbers(classes) and 2 * count_named(found.heads, classes) > len(classes)


def _is_well_known(found: ScoreColumns, classes: Sequence[str]) -> bool:
    if found.heads == found.columns:
        return names_classes(found, classes)
    return says(found.stem, names.LIKE_SCORE) and not says(found.stem, names.TRUTH)


def fitting_sets(survey: Survey, classes: Sequence[str], taken: Taken) -> list[ScoreColumns]:
    """Return the sets of columns that could be a score for each of these classes."""
    found = [each for each in survey.sets(classes, taken) if _fits(survey, each, classes)]

    def rank(each: ScoreColumns) -> tuple[bool, bool, int]:
        return (
            are_distributions(survey.scores(each)),
            _is_well_known(each, classes),
            len(each.columns),
        )

    def is_outranked(each: ScoreColumns) -> bool:
        return any(rank(o) > rank(each) for o in found if {*o.columns} & {*each.columns})

    return [each for each in found if not is_outranked(each)]


def _fits(survey: Survey, found: ScoreColumns, classes: Sequence[str]) -> bool:
    scores, width, count = survey.scores(found), len(found.heads), len(classes)
    is_known, is_array = _is_well_known(found, classes), found.parts[0].endswith("]")
    if width > 2 and len(scores) >= FEWEST_ROWS and always_fall(scores):
        return False
    if found.keys or are_distributions(scores):
        return is_known or not np.isin(scores, (0, 1)).all()
    if width == 2:  # two logits, unless they could be the scores of two models
        are_sides = count_named(found.heads, classes) == 2 or names_classes(found, classes)
        is_pair = (is_array and is_known) or (says(found.stem, names.LOGIT) and are_sides)
        return count < 3 and (is_pair or found.is_list) and not are_probabilities(scores)
    if count < 3:  # three models' probabilities of one class are no set
        return is_known and (is_array or not classes)
    if width == count or names_classes(found, classes):
        return True
    is_counted = are_whole_numbers(classes) and are_whole_numbers(found.heads)
    return (is_array and (is_known or width > count)) or (is_known and is_counted)


def _without_repeats(survey: Survey, found: list[ScoreColumns]) -> list[ScoreColumns]:
    """Leave out copies, and the probabilities of logits, which have lost digits."""
    for each in found[::-1] if len(found) <= 4 else ():
        if any(_repeats(survey.scores(each), survey.scores(o)) for o in found if o != each):
            found = [other for other in found if other != each]
    return found


def _repeats(scores: Scores, original: Scores) -> bool:
    slack = 0.0
    if are_probabilities(scores) and not are_probabilities(original):
        original = np.nan_to_num(original, nan=np.nan, posinf=1e30, neginf=-1e30)
        original, slack = expit(original) if original.ndim == 1 else softmax(original, 1), _ROUNDED
    if scores.ndim == 1:
        views = list(original.T) if original.shape[1:] == (2,) else [original]
    else:
        scores, views = np.sort(scores), [np.sort(original)]
    return not np.isnan(scores).all() and any(
        view.shape == scores.shape and np.allclose(scores, view, 0, slack, equal_nan=True)
        for view in views
    )


def _score_question(
    survey: Survey, found: list[ScoreColumns], classes: Sequence[str]
) -> NeedsChoice:
    if not (found := found or survey.lists):
        problem = f"No column looks like the score: there are {quoted_list(survey.table.names)}."
        return NeedsChoice(f"{problem} Say which it is.", score=())
    options = [each.option for each in found]
    problem = f"The score could be {'any of ' * (len(found) > 1)}{quoted_list(options)}. Say which"
    singles = [each.option for each in found if not each.heads and each.option in survey.fractional]
    if 2 < len(classes) == len(singles):
        problem += ", or list a column for each class"
        options.insert(0, joined_names(singles))
    elif len(found) == len(singles) == 2 and all((survey.numbers[n] < 0).any() for n in singles):
        first, second = sorted(singles, key=lambda name: usual_sign(name.rpartition("_")[2]))
        problem += ", or take their difference if they are a pair of logits"
        options.append(f"{second}-{first}")
    return NeedsChoice(f"{problem}.", score=options)


def is_prediction(survey: Survey, name: str, scores: ScoreColumns | None) -> bool:
    """Return whether a column is just the scores' top class, or a score cut at a threshold."""
    if len(survey.sample.cells) < 2 * FEWEST_ROWS or name not in survey.discrete:
        return False
    labels, classes = survey.labels(name), survey.classes(name, complete=False)
    y = labels.places(classes)
    singles = [ScoreColumns((each,)) for each in survey.fractional]
    singles = [each for each in singles if says(each.option, names.LIKE_SCORE)] or singles
    for each in [scores] if scores else [*singles, *fitting_sets(survey, classes, {name})]:
        values = survey.scores(each)
        if values.ndim == 2:
            top = values.argmax(axis=1)
            if 1 < len(set(zip(top, y, strict=True))) == len(set(top)) == len(set(y)) < len(y) / 3:
                return True
        elif len(classes) == 2:
            low, high = (values[(y == k) & ~np.isnan(values)] for k in (0, 1))
            if len(low) and len(high) and (low.max() <= high.min() or high.max() <= low.min()):
                return True
    return False


def find_predicted(
    survey: Survey, score: ScoreColumns, label: str, classes: Sequence[str], taken: Taken
) -> tuple[str | None, list[str]]:
    """Return the column of predicted classes if the score is the confidence in them, and notes."""
    values, name, is_binary = survey.scores(score), score.option, len(classes) == 2
    if score.heads or len(classes) < 2 or says(label, names.CORRECT):
        return None, []
    is_called_so = says(name, names.CONFIDENCE)
    alike = [
        each
        for each in survey.discrete
        if each not in taken and 1 < survey.distinct(each) <= 2 * len(classes)
        if len(said := survey.classes(each, complete=False)) < 2 * count_named(classes, said)
        if not is_binary or said == list(classes)
    ]
    if not (is_called_so or survey.is_in_unit(name)) or (is_binary and len(values) < FEWEST_ROWS):
        return None, []
    if any(is_prediction(survey, each, score) for each in alike):
        return None, []
    named = [each for each in alike if says(each, names.PREDICTION)]
    is_likeliest = not (values < 1 / len(classes) - ROUNDING).any()  # as the top class always is
    if len(named) == 1 and (is_likeliest or is_called_so):
        note = (
            f"{quoted(name)} was read as the confidence in the class that {quoted(named[0])} "
            "names. --predicted none reads it as it is."
        )
        return named[0], [note] if is_binary else []
    # Hugging Face and PyCaret call the predicted class `label`.
    own = [label] if names.plain_name(label) == "label" and label in survey.discrete else []
    is_alone = is_binary and own and (is_called_so or not are_whole_numbers(classes))
    if is_likeliest and (values > _SIGMOID_OF_ONE).any() and (alike or is_alone):
        problem = f"{quoted(name)} is never below {1 / len(classes):.2g}"
    elif is_binary and named and not _follows(survey.labels(named[0]).places(classes), values):
        problem = f"{quoted(name)} does not tell which class {quoted(named[0])} names"
    else:
        return None, []
    raise NeedsChoice(
        f"{problem}, so it may be the confidence in a predicted class. Say which column holds that "
        "class, or that the score is the positive class's.",
        predicted=[*(named or alike), *(own if alike and not named else ()), NO_COLUMN],
    )


def _follows(y: Indices, values: Scores) -> bool:
    """Return whether a threshold on the scores tells most rows of two classes apart."""
    sides = [values[(y == k) & np.isfinite(values)] for k in (0, 1)]
    quartiles = sorted(tuple(np.quantile(each, (0.25, 0.75))) for each in sides if len(each))
    return len(quartiles) < 2 or bool(quartiles[0][1] <= quartiles[1][0])


def find_positive(score: ScoreColumns, classes: Sequence[str]) -> str | None:
    """Return the class that a lone score's name spells, as `p_spam` does."""
    words = names.plain_name(score.option).split("_")
    rest = "".join(word for word in words if not says(word, names.LIKE_SCORE) and word != "is")
    if score.heads or score.minus or len(rest) < 2 or says(rest, names.TRUTH):
        return None
    place = None if rest.isdecimal() else finder(classes)(rest)
    return None if place is None else classes[place]


def find_weights(survey: Survey, taken: Taken) -> tuple[str | None, list[str]]:
    """Return the column of row weights, and notes. A mere `weight` may be in kilograms."""
    free = [name for name in survey.table.names if name not in taken]
    for name in free:
        if says(name, names.WEIGHT):
            return name, [f"Rows are weighted by {quoted(name)}. --row-weights none ignores it."]
    return None, [
        f"{quoted(name)} looks like row weights, but was not used. If it is, choose it with "
        "--row-weights."
        for name in free
        if says(name, names.LIKE_WEIGHT) and (survey.numbers.get(name, np.array(-1)) >= 0).all()
    ][:1]
