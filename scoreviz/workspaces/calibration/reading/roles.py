"""Which columns hold the label, the scores, the predicted class and the weights.

A `Survey` finds what kind of cells each column holds. A role is then taken when a well-known name,
or the lack of any rival, settles it. Otherwise the user is asked. The manual's page on columns has
the rule as a table.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, pairwise

import numpy as np
import polars as pl

from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import (
    ROUNDING,
    Scores,
    are_distributions,
    are_probabilities,
)
from scoreviz.tables.cells import are_mostly_numbers, as_numbers, is_missing
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration.reading.columns import (
    Called,
    Columns,
    class_parts,
    count_named,
    find_column,
    is_nameless,
    list_column,
    name_patterns,
    named_column,
    natural_order,
    plain_name,
    says,
)
from scoreviz.workspaces.calibration.reading.dataset import always_fall
from scoreviz.workspaces.calibration.reading.labels import (
    FEWEST_ROWS,
    MOST_CLASSES,
    are_whole_numbers,
    classes_of,
    finder,
    have_usual_names,
    is_plain,
    usual_sign,
)
from scoreviz.workspaces.calibration.scene import NO_COLUMN, joined_names, split_names

_SAMPLE_ROWS = (100, 2000)  # the fewest and the most
_SAMPLE_CELLS = 200_000
_GAME_RESULTS = {"0", "0.5", "0,5", "1"}
_SIGMOID_OF_ONE = 0.74  # a sigmoid applied twice gives scores from 0.5 up to this

Taken = Collection[str | None]


class Survey:
    """The kinds of a table's columns, judged from rows spread over its first piece.

    Attributes
    ----------
    numbers : dict
        The sampled values of each column of numbers, with NaN where a cell is missing or bad.
    fractional : list of str
        The columns of numbers that are not all whole.
    discrete : list of str
        The columns that could hold classes: words, whole numbers, or the 0, ½ and 1 of games.
    indices : set of str
        The columns that only number or group the rows.
    lists : list of Columns
        The columns that hold several scores in each cell.
    """

    def __init__(self, table: Table, progress: Progress, *, is_of_labels: bool = False) -> None:
        if (first := table.first_piece()) is None or not (is_of_labels or table.has_numbers):
            raise InputError(f"No {'label' if is_of_labels else 'column of numbers'} was found.")
        self.table, self._progress, self._first = table, progress, first
        size = int(np.clip(_SAMPLE_CELLS // len(table.names), *_SAMPLE_ROWS))
        step = -(-len(first.cells) // size)
        self.sample = Piece(first.cells[::step], first.row_numbers[::step])
        self.lists = [found for name in table.names if (found := list_column(table, name))]
        plain = [name for name in table.names if all(name not in e.names for e in self.lists)]
        self.indices = set(filter(self._is_index, plain))
        self.numbers = {name: self._numbers(name) for name in filter(self._is_numeric, plain)}
        self.fractional = [n for n, x in self.numbers.items() if (x[np.isfinite(x)] % 1).any()]
        self.discrete = [n for n in plain if n not in self.indices and self._is_discrete(n)]
        self.patterns = name_patterns(plain)

    def _is_numeric(self, name: str) -> bool:
        cells = [cell for cell in self.table.samples[name][:30] if not is_missing(cell)]
        cells = cells or [str(cell) for cell in self.sample.column(name).drop_nulls()[:30]]
        return are_mostly_numbers(cells)

    def _numbers(self, name: str) -> Scores:
        with suppress(InputError):  # a bad cell is named if the column is read
            return self.table.numbers(self.sample, name)
        cells = self.sample.column(name).cast(pl.String).str.replace(",", ".")
        return as_numbers(cells, ".")[0].to_numpy()

    def _is_index(self, name: str) -> bool:
        cells = self.table.samples[name]
        fewest = 30 if says(name, Called.LABEL) else 3  # a few labels may count up by chance
        if len(cells) < fewest or not all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells):
            return says(name, Called.INDEX)
        is_unnamed_first = name == "column 1" and len(set(cells)) == len(cells)
        counts_up = np.mean(np.diff(list(map(int, cells))) == 1).item() > 0.9
        return is_unnamed_first or counts_up or says(name, Called.INDEX)

    def _is_discrete(self, name: str) -> bool:
        if name not in self.fractional:
            return is_plain(self.sample.column(name))
        values = _values(self.sample, name)
        return len(values) < 8 and {*classes_of(values)} <= _GAME_RESULTS

    def distinct(self, name: str) -> int:
        """Count a column's distinct values among the sampled rows."""
        return self.sample.column(name).drop_nulls().n_unique()

    def scores(self, columns: Columns) -> Scores:
        """Return the sampled rows' scores, with NaN where a cell is missing or bad."""
        if not columns.minus and all(name in self.numbers for name in columns.names):
            found = np.stack([self.numbers[name] for name in columns.names], axis=1)
            return found if columns.heads else found[:, 0]
        with suppress(InputError):
            return columns.read(self.table, self.sample)
        return np.full((len(self.sample.cells), len(columns.heads) or 1), np.nan)

    def is_in_unit(self, name: str) -> bool:
        values = self.numbers.get(name)
        return values is not None and are_probabilities(values[np.isfinite(values)])

    def is_one_hot(self, columns: Columns) -> bool:
        with suppress(InputError):
            codes = columns.read_labels(self.table, self.sample).codes
            return bool(2 * np.count_nonzero(codes == len(columns.heads)) < len(codes))
        return False

    @property
    def widest(self) -> int:
        """The most classes that could each have a score."""
        return max([len(self.fractional), *(len(each.heads) for each in self.lists)])

    def classes(self, name: str, skip: Sequence[str] = (), *, complete: bool = False) -> list[str]:
        """Return a column's classes: in all rows if `complete`, since a sorted file misleads."""
        if complete and name in self.discrete and self._first.done < 1:
            return classes_of(self._all_values[name], skip)
        return classes_of(_values(self._first, name), skip)

    @cached_property
    def _all_values(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {name: set() for name in self.discrete}
        for piece in self.table.pieces(self._progress):
            for name, seen in found.items():
                seen.update(_values(piece, name) if len(seen) <= MOST_CLASSES else ())
        return found

    def sets(self, classes: Sequence[str], taken: Taken) -> list[Columns]:
        """Return each set of columns, but those `taken`, that could be a score for each class."""
        free = [name for name in self.numbers if name not in taken and name not in self.indices]
        found = [self._for_classes(each, classes, free) for each in self.patterns]
        found += [Columns.of(*each, classes=classes) for each in self._neighbours(classes, free)]
        fractional = set(self.fractional)
        found = [each for each in found if each.heads and fractional.intersection(each.names)]
        found = list({frozenset(each.names): each for each in reversed(found)}.values())[::-1]
        lists = [self._for_classes(e, classes, ()) for e in self.lists if e.stem not in taken]
        return [*lists, *found]

    def _for_classes(
        self, found: Columns, classes: Sequence[str], free: Collection[str]
    ) -> Columns:
        """Return a set with the heads that the labels spell, and without a summary like p_max."""
        if found.is_list:
            return replace(found, heads=class_parts(found.keys, classes)) if found.keys else found
        find, free = finder(classes), set(free)
        kept = tuple(
            name
            for name, head in zip(found.names, found.heads, strict=True)
            if name in free
            if find(head) is not None
            or head.isdecimal()
            or (name in self.fractional and not says(head, Called.SUMMARY))
        )
        return replace(found, names=kept, heads=class_parts(kept, classes) if kept[1:] else ())

    def _neighbours(self, classes: Sequence[str], free: list[str]) -> Iterator[list[str]]:
        """Yield the columns that are named as classes, that have no names, or that add up to 1."""
        find = finder(classes)
        nameless = [k for k, n in enumerate(free) if is_nameless(n) and n in self.fractional]
        yield free[nameless[0] : nameless[-1] + 1] if nameless else []
        numbered = [name for name in free if are_whole_numbers([name])]
        named = [name for name in free if find(name) is not None]
        is_score = {*named, *self.fractional}.intersection(free).__contains__
        for names in (list(run) for ok, run in groupby(self.table.names, is_score) if ok):
            inside = [k for k, name in enumerate(names) if name in named]
            # A gap is a class with no row, and then the columns beyond may be such classes too.
            if inside and inside[-1] - inside[0] >= len(named) == len(inside) and not numbered:
                yield names
        yield numbered or named
        for names in (list(run) for in_unit, run in groupby(free, self.is_in_unit) if in_unit):
            # One more column in [0, 1], such as the confidence, may adjoin.
            for each in names, names[1:], names[:-1]:
                if each[1:] and are_distributions(self.scores(Columns.of(*each))):
                    yield each

    def differences(self) -> list[str]:
        """Return B-A, as `--score` takes it, for neighbours that could be a pair of logits."""
        signed = [name for name in self.fractional if (self.numbers[name] < 0).any()]
        pairs = (
            sorted(two, key=lambda n: usual_sign(n.split("_")[-1])) for two in pairwise(signed)
        )
        return [f"{second}-{first}" for first, second in pairs]

    def named(self, wanted: str, classes: Sequence[str] = ()) -> Columns:
        """Return what `--score` names: a column, a difference, a pattern or several columns."""
        if name := find_column(self.table, wanted):
            found = next((each for each in self.lists if each.stem == name), None)
            return self._for_classes(found, classes, ()) if found else Columns.of(name)
        for dash in re.finditer("[-−]", wanted):
            first = find_column(self.table, wanted[: dash.start()])
            if first and (second := find_column(self.table, wanted[dash.end() :])):
                return Columns((first,), minus=second)
        spellings = {f"{wanted}{end}".casefold() for end in ("", "[*]", ".*")}
        for found in self.patterns:
            if found.pattern.casefold() in spellings:
                scores = self._for_classes(found, classes, self.numbers)
                return scores if scores.heads else found
        names = [name for each in split_names(wanted) or [""] for name in self._matching(each)]
        if len(set(names)) < len(names):
            raise InputError("The same column is used twice. Each class needs its own.")
        return Columns.of(*names, classes=classes)

    def _matching(self, typed: str) -> list[str]:
        start, star, end = typed.casefold().partition("*")
        if not star or find_column(self.table, typed):
            return [named_column(self.table, typed)]
        pattern = re.compile(f"{re.escape(start)}.*{re.escape(end)}")
        if len(found := [name for name in self.numbers if pattern.fullmatch(name.casefold())]) < 2:
            raise InputError(f"{quoted(typed)} matches fewer than two columns of numbers.")
        return sorted(found, key=natural_order) if are_whole_numbers(class_parts(found)) else found


def _values(piece: Piece, name: str) -> list[str]:
    distinct = piece.column(name).drop_nulls().unique().head(MOST_CLASSES + 1)
    return distinct.cast(pl.String).to_list()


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
    most = max(3, widest) if rows >= FEWEST_ROWS else 2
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
        names = quoted_list(survey.table.names)
        problem = f"No column looks like the true label: there are {names}"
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
    if len(survey.sample.cells) < 2 * FEWEST_ROWS or name not in survey.discrete:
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
    ranks = {
        each: (
            are_distributions(survey.scores(each)),
            _is_well_known(each, classes),
            len(each.names),
        )
        for each in survey.sets(classes, taken)
        if _fits(survey, each, classes)
    }
    # Of sets that share a column, only the best are offered.
    return [e for e in ranks if all(ranks[o] <= ranks[e] for o in ranks if {*o.names} & {*e.names})]


def _fits(survey: Survey, found: Columns, classes: Sequence[str]) -> bool:
    scores, width, count = survey.scores(found), len(found.heads), len(classes)
    is_known, is_array = _is_well_known(found, classes), found.parts[0].endswith("]")
    if width > 2 and len(scores) >= FEWEST_ROWS and always_fall(scores):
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
    if not (is_called_so or survey.is_in_unit(name)) or (is_binary and len(values) < FEWEST_ROWS):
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
