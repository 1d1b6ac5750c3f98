"""Which columns are the scores and the labels, when the classes may be more than two."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import softmax

from scoreviz.core.errors import quoted
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.intake.heads import count_named
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice
from scoreviz.workspaces.calibration.intake.spellings import (
    class_named,
    in_order,
    listed,
    whole_number,
)
from scoreviz.workspaces.calibration.reading import names as words
from scoreviz.workspaces.calibration.reading.classes.cells import spellings_in
from scoreviz.workspaces.calibration.reading.classes.families import (
    FEWEST,
    Families,
    headed_for,
    plain_family,
)
from scoreviz.workspaces.calibration.reading.classes.family import Family
from scoreviz.workspaces.calibration.reading.names import plain_name, says

_FEATURES = re.compile(r"x|f|v|feat(ure)?s?|emb(ed(ding)?)?s?|pca?|dim|pixels?|hidden|inputs?")
_SAME_MODEL = 0.011  # how far rounding may part probabilities from the softmax of their logits
_ROWS_A_CLASS = 3  # with fewer, any column is a function of another

Classes = dict[str, list[str]]  # by column


def is_stated(name: str) -> bool:
    return plain_name(name) in words.LABEL_NAMES or plain_name(name) == "obs"  # as R's caret has it


def is_truth(name: str) -> bool:
    return is_stated(name) or says(words.TRUTH_WORDS, name) or says(words.LABEL_WORDS, name)


def label_candidates(
    families: Families, free: Collection[str], progress: Progress
) -> tuple[Classes, bool]:
    """The columns that could hold labels, with their classes; and whether their names say so."""
    in_families = {name for each in families.alike for name in each.columns}
    names = [
        name
        for name in families.discrete
        if name in free and not says(words.WEIGHT_WORDS, name)
        if says(words.TRUTH_WORDS, name) or not says(words.OUTPUT_WORDS, name)
    ]
    hinted = [name for name in names if is_truth(name) and name not in in_families]
    others = [
        name
        for name in names
        if name not in in_families and not words.INDEX_NAMES.fullmatch(plain_name(name))
    ]
    if hinted:  # a twin of the label may show that the label is only a prediction
        known = {cell for name in hinted for cell in families.values[name]}
        others = [n for n in others if n in hinted or known.issuperset(families.values[n])]
    return classes_in(families, list(dict.fromkeys(hinted + others)), progress), bool(hinted)


def classes_in(families: Families, names: Sequence[str], progress: Progress) -> Classes:
    found = spellings_in(families.table, names, progress)
    return {name: in_order(set(filter(None, map(class_named, found[name])))) for name in found}


def _stem(family: Family) -> str:
    """What its columns' names share."""
    head = "" if family.is_list else family.heads[0]
    return re.sub(r"\d+", "", "_".join(family.columns[0].rsplit(head or "\0", 1)))


def is_output(family: Family) -> bool:
    stem = _stem(family)
    return says(words.SCORE_WORDS, stem) or "softmax" in stem.casefold()


def _is_ranking(families: Families, family: Family) -> bool:
    """Whether these are each row's best few scores, with their classes in other columns."""
    discrete, width = set(families.discrete), len(family.heads)
    beside = (
        each
        for each in families.alike
        if len(each.columns) == width and each.columns[0] in discrete
    )
    has_classes = any(says(words.PREDICTION_WORDS, _stem(each)) for each in beside)
    if not (has_classes or re.search("(^|_)(top|rank)", plain_name(_stem(family)))):
        return False
    scores = families.first_scores(family)
    return bool((scores[:, 1:] <= scores[:, :-1]).all())


def is_named_by(family: Family, classes: Sequence[str]) -> bool:
    """Whether most of the labels are words that are found in the columns' names."""
    is_worded = any(whole_number(name) is None for name in classes)
    return is_worded and 2 * count_named(family.heads, classes) > len(classes)


def score_candidates(
    families: Families, names: Collection[str], classes: list[str], kept: list[str]
) -> list[Family]:
    """The likeliest families among these columns, for labels of which some are `kept`."""
    free = set(names)
    loose, count = set(families.loose(free)), len(classes)
    bare = families.named_after(classes, free)
    every = [*families.alike, *([bare] if bare else families.runs(free, count))]
    distinct = {
        frozenset(each.columns): headed_for(each, classes)
        for each in reversed(every)
        if all(name in free for name in each.columns)
        if is_output(each) or not families.is_one_hot(each)
        if not _is_ranking(families, each)
    }
    found = list(distinct.values())[::-1]

    def is_sure(each: Family) -> bool:
        has_fractions = each.is_list or not loose.isdisjoint(each.columns)
        is_prediction = says(words.PREDICTION_WORDS, _stem(each)) and not has_fractions
        by_name = (is_output(each) and not is_prediction) or is_named_by(each, classes)
        return by_name or (each == bare and has_fractions) or families.adds_up(each)

    def has_no_rival(each: Family) -> bool:
        rest = loose.difference(each.columns)
        return (
            (each.is_list or len(rest) < len(loose))
            and len(rest) < FEWEST
            and not any(says(words.SCORE_WORDS, name) for name in rest)
            and not _FEATURES.fullmatch(plain_name(_stem(each)))
        )

    def is_whole(each: Family) -> bool:
        """A list or an array, whose width is not a matter of choice."""
        return each.is_list or each.parts[0].endswith("]")

    if count < FEWEST:  # three models' probabilities of one class are no family
        pairs = [each for each in found if each.is_list and len(each.heads) == 2]
        whole = [each for each in found if each.is_list or len(each.heads) >= FEWEST]
        return list(filter(families.adds_up, whole)) or list(filter(is_sure, pairs))
    found = [each for each in found if len(each.heads) >= FEWEST]
    sure, possible = list(filter(is_sure, found)), list(filter(has_no_rival, found))
    shortlists = (
        [
            each
            for each in sure
            if len(each.heads) in (count, len(kept)) or is_named_by(each, classes)
        ],
        [each for each in sure if len(each.heads) > count],
        [each for each in possible if len(each.heads) in (count, len(kept))],
        sure,
        [each for each in possible if is_whole(each)],
    )
    best = next(filter(None, shortlists), [])
    return [f for f in best if not any(_is_part(families, f, other) for other in best)]


def _is_part(families: Families, family: Family, other: Family) -> bool:
    """Whether `other` is the better reading of some of the same columns."""
    ours, theirs = set(family.columns), set(other.columns)
    if families.adds_up(family) != families.adds_up(other):
        return families.adds_up(other) and not ours.isdisjoint(theirs)
    has_pattern = "*" in family.title, "*" in other.title
    if has_pattern[0] != has_pattern[1]:
        return has_pattern[1] and not ours.isdisjoint(theirs)
    return ours < theirs


def likeliest_labels(
    families: Families, fits: dict[str, list[Family]], candidates: Classes, *, hinted: bool
) -> dict[str, list[Family]]:
    """Of the columns that some family could go with, those that are plausible as labels."""
    if hinted:
        return fits if any(map(is_truth, fits)) else {}
    named = {n: found for n, found in fits.items() if is_named_by(found[0], candidates[n])}
    exact = {n: found for n, found in fits.items() if len(candidates[n]) == len(found[0].heads)}
    if named or len(candidates) == 1:
        return named or fits
    # Beside a column of two classes, one of three may be a fold, and the scores three models'.
    if any(len(classes) == 2 for classes in candidates.values()):
        exact = {name: found for name, found in exact.items() if families.adds_up(found[0])}
    return exact


def plain_families(families: Families) -> list[Family]:
    """Those that look like scores of several classes, whatever the labels may be."""
    return [
        each
        for each in families.alike
        if len(each.heads) >= FEWEST
        if each.columns in families.table.arrays or is_output(each) or families.adds_up(each)
    ]


def no_label(families: Families, candidates: Classes) -> NeedsChoice:
    if candidates:
        problem = f"The label could be any of {listed(list(candidates))}. Say which."
        return NeedsChoice(problem, "label")
    return NeedsChoice(
        "There is a score for each class, but no column looks like the label. The labels can be "
        "in a second file.",
        "label_file",
    )


def lone_label(families: Families, so_far: str | None) -> str:
    """The label, in a file that holds no scores. `so_far` is a guess that settles a doubt."""
    names = [n for n in families.discrete if not words.INDEX_NAMES.fullmatch(plain_name(n))]
    names = [name for name in names if name != "column 1"] or names or families.table.names
    names = list(filter(is_stated, names)) or list(filter(is_truth, names)) or names
    if len(names) == 1:
        return names[0]
    if so_far not in names:
        raise NeedsChoice(f"The label could be any of {listed(names)}. Say which.", "label")
    return so_far


def only_family(families: Families, found: list[Family]) -> tuple[Family, list[str]]:
    """With notes. Logits are preferred to their own softmax, which has been rounded."""
    if len(found) == 1:
        return found[0], []
    for logits, others in (found, found[::-1]) if len(found) == 2 else ():
        ours, theirs = families.first_scores(logits), families.first_scores(others)
        if len(ours) and ours.shape == theirs.shape and np.isfinite(ours.max(axis=1)).all():
            gaps = np.sort(softmax(ours, axis=1), axis=1) - np.sort(theirs, axis=1)
            if np.abs(gaps).max() <= _SAME_MODEL:
                return logits, [f"{others} are just the softmax of {logits}, which were used."]
    raise NeedsChoice(
        f"The scores could be any of {listed([str(each) for each in found])}. Say which.",
        "score",
        value=found[0].title,
    )


def passed_over(families: Families, family: Family, free: Collection[str]) -> list[str]:
    """A note on columns beside bare logits, which could be those of a class with no row."""
    if family.heads != family.columns or families.adds_up(family):
        return []
    before, after = families.neighbours(family.columns, free)
    names = [name for name in before + after if not says(words.SCORE_WORDS, name)]
    note = f"No label is {listed(names)}, so no such class was counted. --score can list one."
    return [note] if names else []


def _follows(first: Sequence[object], second: Sequence[object]) -> bool:
    """Whether the first settles the second, on enough rows to mean something."""
    distinct = len(set(first))
    is_function = len(set(zip(first, second, strict=True))) == distinct
    return is_function and len(first) >= _ROWS_A_CLASS * distinct


def _is_prediction(families: Families, name: str, family: Family) -> bool:
    scores, cells = families.first_scores(family), families.table.column(name)
    return len(scores) == len(cells) and _follows(scores.argmax(axis=1).tolist(), cells)


def only_label(
    families: Families, fitting: dict[str, Family], classes: Classes
) -> tuple[str, list[str]]:
    """Of columns that each fit a family, the true label; and notes."""
    column = families.table.column
    # Of an index and a name for the same thing, the one that names the columns.
    ranked = sorted(
        fitting, key=lambda n: (not is_truth(n), -count_named(fitting[n].heads, classes[n]))
    )
    names: list[str] = []
    for name in ranked:
        if not any(
            _follows(column(name), column(n)) and _follows(column(n), column(name)) for n in names
        ):
            names.append(name)
    tops = [n for n in names if len(names) > 1 and _is_prediction(families, n, fitting[n])]
    truths = [name for name in names if is_truth(name)]
    left = [name for name in truths if name not in tops]
    if len(left) == 1 or len(names) == 1:
        label = (left or names)[0]
        return label, [
            f"{quoted(name)} is just the class with the top score, as a prediction is, so "
            f"{quoted(label)} was taken as the true label."
            for name in truths
            if name != label
        ]
    raise NeedsChoice(f"The label could be any of {listed(names)}. Say which.", "label")


def one_hot_labels(families: Families, *, alone: bool = False) -> Family | None:
    """A family that is named as labels are, or has the scores' classes, or is `alone` in a file."""
    hot = [each for each in families.alike if not is_output(each) and families.is_one_hot(each)]
    if alone and not hot:
        names = [n for n in families.table.names if not words.INDEX_NAMES.fullmatch(plain_name(n))]
        names = [name for name in names if len(families.values[name]) <= 2]
        hot = list(
            filter(families.is_one_hot, [plain_family(names)] if len(names) >= FEWEST else [])
        )
    others = [set(each.heads) for each in families.alike if each not in hot]
    found = [each for each in hot if alone or is_truth(_stem(each))] or [
        each
        for each in hot
        if set(each.heads) in others or set(each.heads) <= set(families.numeric)
    ]
    return found[0] if len(found) == 1 else None


def predicted_column(families: Families, free: Collection[str], classes: list[str]) -> str | None:
    """The one column that is named as predictions are, and holds the labels' classes."""
    found = [
        name
        for name in families.discrete
        if name in free and says(words.PREDICTION_WORDS, name)
        if (said := set(filter(None, map(class_named, families.values[name]))))
        if 2 * len(said.intersection(classes)) > len(said)
    ]
    return found[0] if len(found) == 1 else None
