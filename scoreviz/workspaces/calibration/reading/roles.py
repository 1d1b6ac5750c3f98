"""Which columns hold the label, the scores, the predicted class and the weights.

A role is taken when a well-known name, or the lack of any rival, settles it. Otherwise the user is
asked. The manual's page on columns has the rule as a table.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from scoreviz.core.errors import NeedsChoice, quoted, quoted_list
from scoreviz.model.calibration.dataset import (
    ROUNDING,
    are_distributions,
    are_probabilities,
)
from scoreviz.workspaces.calibration.reading.columns import (
    Called,
    Columns,
    count_named,
    plain_name,
    says,
)
from scoreviz.workspaces.calibration.reading.dataset import always_fall
from scoreviz.workspaces.calibration.reading.labels import (
    are_whole_numbers,
    have_usual_names,
)
from scoreviz.workspaces.calibration.reading.survey import Survey, Taken
from scoreviz.workspaces.calibration.scene import NO_COLUMN, joined_names

_FEWEST_ROWS = 20  # with fewer, a pattern may be chance
_SIGMOID_OF_ONE = 0.74  # a sigmoid applied twice gives scores from 0.5 up to this


def find_label(survey: Survey, widest: int, taken: Taken, skip: Sequence[str]) -> Columns:
    """Return the column of true labels, or their one-hot columns, of at most `widest` scores."""
    binary = [name for name in survey.discrete if name not in taken and survey.distinct(name) <= 2]
    sets = [*survey.lists, *(each for each in survey.patterns if {*each.names} <= {*binary})]
    if binary[2:] or (binary[1:] and binary == survey.table.names):
        sets += [] if any({*each.names} == {*binary} for each in sets) else [Columns.of(*binary)]
    one_hot = [e for e in sets if not says(e.stem, Called.OUTPUT) and survey.is_one_hot(e)]
    taken = {*taken, *(name for each in one_hot for name in each.names)}
    free = [name for name in survey.discrete if name not in taken and _may_be_label(name)]
    known = [name for name in free if says(name, Called.LABEL, Called.TRUTH)]
    # A passenger's `class` has three values, and is not what a lone score predicts.
    known = [n for n in known if plain_name(n) != "class" or widest > 2 or survey.distinct(n) < 3]
    if not known and survey.fractional[1:]:  # soft labels, which get their own message
        known = [n for n in survey.fractional if says(n, Called.LABEL) and n not in taken]
    rows = len(survey.sample.cells)
    # A label may have a stray third value, and a feature must not then win by default.
    most = max(3, widest) if rows >= _FEWEST_ROWS else 2
    rivals = [
        name
        for name in free
        if name not in known
        if says(name, Called.LIKE_LABEL)
        or 2 <= len(survey.classes(name, skip, complete=not known and len(free) > 1)) <= most
    ]
    is_doubtful = len(known) == 1 and bool(rivals) and _is_prediction(survey, known[0])
    if len(known) == 1 and not is_doubtful:
        return Columns.of(known[0])
    found = [*map(Columns.of, rivals + known if is_doubtful else known + rivals), *one_hot]
    varied = [name for name in free if 1 < survey.distinct(name) < rows]
    if len(found := found or list(map(Columns.of, varied or free))) == 1:
        return found[0]
    if not found:
        problem = (
            f"No column looks like the true label: there are {quoted_list(survey.table.names)}"
        )
        raise NeedsChoice(f"{problem}. It may be in a file of labels.", label_file=(), label=())
    doubt = f"{quoted(known[0])} is just the class that the scores predict. " if is_doubtful else ""
    options = [each.option for each in found]
    problem = f"{doubt}The label could be any of {quoted_list(options)}. Say which."
    raise NeedsChoice(problem, label=options)


def _may_be_label(name: str) -> bool:
    """Return whether a name is not that of a model's output or a weight, as `y_pred` is."""
    if says(name, Called.PREDICTION):
        return says(name, Called.TRUTH)
    is_other = says(name, Called.OUTPUT, Called.SCORE, Called.LIKE_WEIGHT)
    return not is_other or says(plain_name(name).removeprefix("y_"), Called.LIKE_LABEL)


def _is_prediction(survey: Survey, name: str, score: Columns | None = None) -> bool:
    """Return whether a column is just the scores' top class, or a score cut at a threshold."""
    if len(survey.sample.cells) < 2 * _FEWEST_ROWS or name not in survey.discrete:
        return False
    classes = survey.classes(name)
    y = Columns.of(name).read_labels(survey.table, survey.sample).places(classes)
    singles = [each for each in survey.fractional if says(each, Called.LIKE_SCORE)]
    candidates = chain(map(Columns.of, singles or survey.fractional), survey.sets(classes, {name}))
    for values in map(survey.scores, [score] if score else candidates):
        if values.ndim == 2:
            top = values.argmax(axis=1)
            if 1 < len(set(zip(top, y, strict=True))) == len(set(top)) == len(set(y)) < len(y) / 3:
                return True
        elif len(classes) == 2:
            low, high = (values[(y == k) & ~np.isnan(values)] for k in (0, 1))
            if len(low) and len(high) and (low.max() <= high.min() or high.max() <= low.min()):
                return True
    return False


def find_scores(survey: Survey, classes: Sequence[str] = (), taken: Taken = ()) -> Columns:
    """Return the scores for labels of these `classes`, among the columns that are not `taken`."""
    sets = fitting_sets(survey, classes, taken)
    singles = _single_scores(survey, {*taken, *(name for each in sets for name in each.names)})
    known = [each for each in sets if _is_well_known(each, classes)]
    summing = [each for each in sets if are_distributions(survey.scores(each))]
    named = _well_known_singles(survey, singles)
    if known or summing:  # one more number can only summarise a score for each of many classes
        named = [n for n in named if not (says(n, Called.CONFIDENCE) or (known and classes[2:]))]
    if known or named:
        sets, singles = known or [each for each in sets if len(each.heads) == len(classes)], named
    elif summing:  # a submission's `target` may hold scores too
        sets, singles = summing, [name for name in singles if says(name, Called.LABEL)]
    found = [*sets, *map(Columns.of, singles)]
    if len(found) == 1 and not (found[0].heads and says(found[0].stem, Called.FEATURE)):
        return found[0]
    if not (options := [each.option for each in found or survey.lists]):
        problem = f"No column looks like the score: there are {quoted_list(survey.table.names)}."
        raise NeedsChoice(problem, score=())
    problem = (
        f"The score could be {'any of ' * (len(options) > 1)}{quoted_list(options)}. Say which"
    )
    fractional = [name for name in singles if name in survey.fractional]
    if 2 < len(classes) == len(fractional):
        problem += ", or list a column for each class"
        options.insert(0, joined_names(fractional))
    elif pairs := [e for e in survey.differences() if e in map("-".join, (options, options[::-1]))]:
        problem += ", or take their difference if they are a pair of logits"
        options += pairs
    raise NeedsChoice(f"{problem}.", score=options)


def _single_scores(survey: Survey, taken: Taken) -> list[str]:
    """Return the columns of numbers, without those that are plainly something else."""
    free = [name for name in survey.numbers if name not in taken]
    likely = [
        name
        for name in free
        if name not in survey.indices and not says(name, Called.DERIVED)
        if says(name, Called.LIKE_SCORE, Called.LABEL)
        or (survey.distinct(name) > 2 and not says(name, Called.LIKE_WEIGHT))
    ]
    return likely or (free if len(survey.table.names) == 2 else [])


def _well_known_singles(survey: Survey, singles: list[str]) -> list[str]:
    """Return the columns of fractions that are named as scores, with any that rival them."""
    fractional = [name for name in singles if name in survey.fractional]
    named = [n for n in fractional if says(n, Called.LIKE_SCORE) and not says(n, Called.TRUTH)]
    if any(says(name, Called.OUTPUT, Called.SCORE) for name in named) or not named:
        return named
    # A name such as credit_score is not enough beside what looks like probabilities.
    return [name for name in fractional if name in named or survey.is_in_unit(name)]


def _names_classes(found: Columns, classes: Sequence[str]) -> bool:
    """Return whether the columns' names spell most of the labels, other than by counting."""
    if have_usual_names(found.heads) and have_usual_names(classes):
        return not are_whole_numbers(found.heads)
    return not are_whole_numbers(classes) and 2 * count_named(found.heads, classes) > len(classes)


def _is_well_known(found: Columns, classes: Sequence[str]) -> bool:
    if found.heads == found.names:
        return _names_classes(found, classes)
    return says(found.stem, Called.LIKE_SCORE) and not says(found.stem, Called.TRUTH)


def fitting_sets(survey: Survey, classes: Sequence[str], taken: Taken) -> list[Columns]:
    """Return the sets of columns that could be a score for each of these classes."""
    found = [each for each in survey.sets(classes, taken) if _fits(survey, each, classes)]

    def rank(each: Columns) -> tuple[bool, bool, int]:
        return (
            are_distributions(survey.scores(each)),
            _is_well_known(each, classes),
            len(each.names),
        )

    def is_outranked(each: Columns) -> bool:
        return any(rank(o) > rank(each) for o in found if {*o.names} & {*each.names})

    return [each for each in found if not is_outranked(each)]


def _fits(survey: Survey, found: Columns, classes: Sequence[str]) -> bool:
    scores, width, count = survey.scores(found), len(found.heads), len(classes)
    is_known, is_array = _is_well_known(found, classes), found.parts[0].endswith("]")
    if width > 2 and len(scores) >= _FEWEST_ROWS and always_fall(scores):
        return False
    if found.keys or are_distributions(scores):
        return is_known or not np.isin(scores, (0, 1)).all()
    if width == 2:  # two logits, unless they could be the scores of two models
        are_sides = count_named(found.heads, classes) == 2 or _names_classes(found, classes)
        is_pair = (is_array and is_known) or (says(found.stem, Called.LOGIT) and are_sides)
        return count < 3 and (is_pair or found.is_list) and not are_probabilities(scores)
    if count < 3:  # three models' probabilities of one class are no set
        return is_known and (is_array or not classes)
    if width == count or _names_classes(found, classes):
        return True
    is_counted = are_whole_numbers(classes) and are_whole_numbers(found.heads)
    return (is_array and (is_known or width > count)) or (is_known and is_counted)


def find_predicted(
    survey: Survey, score: Columns, label: str, classes: Sequence[str], taken: Taken
) -> str | None:
    """Return the column of predicted classes, if the score is the confidence in them."""
    name, is_binary = score.option, len(classes) == 2
    is_called_so = says(name, Called.CONFIDENCE)
    if score.heads or len(classes) < 2 or says(label, Called.CORRECT):
        return None
    values = survey.scores(score)
    if not (is_called_so or survey.is_in_unit(name)) or (is_binary and len(values) < _FEWEST_ROWS):
        return None
    alike = [
        each
        for each in survey.discrete
        if each not in taken and 1 < survey.distinct(each) <= 2 * len(classes)
        if len(said := survey.classes(each)) < 2 * count_named(classes, said)
        if not is_binary or said == list(classes)
    ]
    if any(_is_prediction(survey, each, score) for each in alike):
        return None
    named = [each for each in alike if says(each, Called.PREDICTION)]
    is_likeliest = not (values < 1 / len(classes) - ROUNDING).any()  # as the top class always is
    if len(named) == 1 and (is_likeliest or is_called_so):
        return named[0]
    # Hugging Face and PyCaret call the predicted class `label`.
    own = [label] if plain_name(label) == "label" and label in survey.discrete else []
    is_alone = is_binary and own and (is_called_so or not are_whole_numbers(classes))
    if is_likeliest and (values > _SIGMOID_OF_ONE).any() and (alike or is_alone):
        problem = f"{quoted(name)} is never below {1 / len(classes):.2g}"
    elif is_binary and named:
        problem = f"No cut of {quoted(name)} gives the class that {quoted(named[0])} names"
    else:
        return None
    raise NeedsChoice(
        f"{problem}, so it may be the confidence in a predicted class. Say which column holds that "
        "class, or that the score is the positive class's.",
        predicted=[*(named or alike), *(own if alike and not named else ()), NO_COLUMN],
    )


def find_weights(survey: Survey, taken: Taken) -> tuple[str | None, list[str]]:
    """Return the column of row weights, and notes. A mere `weight` may be in kilograms."""
    free = [name for name in survey.table.names if name not in taken]
    for name in free:
        if says(name, Called.WEIGHT):
            return name, [f"Rows are weighted by {quoted(name)}. --row-weights none ignores it."]
    return None, [
        f"{quoted(name)} looks like row weights, but was not used. If it is, choose it with "
        "--row-weights."
        for name in free
        if says(name, Called.LIKE_WEIGHT) and (survey.numbers.get(name, np.array(-1)) >= 0).all()
    ][:1]
