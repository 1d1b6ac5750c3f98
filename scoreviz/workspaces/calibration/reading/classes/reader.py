"""Reads a table as a score for each class, as one class against the rest, or as a top class."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.classes.rows import ClassRows
from scoreviz.model.calibration.pool import Rows
from scoreviz.model.calibration.validation import HAIR
from scoreviz.workspaces.calibration.intake import rows as intake
from scoreviz.workspaces.calibration.intake.heads import count_named
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice, class_of
from scoreviz.workspaces.calibration.intake.matching import Heads, match_labels, named_heads
from scoreviz.workspaces.calibration.intake.spellings import listed, split_names
from scoreviz.workspaces.calibration.reading import choose as choose_of_two
from scoreviz.workspaces.calibration.reading import names as words
from scoreviz.workspaces.calibration.reading.classes import choose
from scoreviz.workspaces.calibration.reading.classes.cells import read_cells
from scoreviz.workspaces.calibration.reading.classes.families import (
    FEWEST,
    Families,
    headed_for,
    is_nameless,
)
from scoreviz.workspaces.calibration.reading.classes.family import Family, OneOfFamily
from scoreviz.workspaces.calibration.reading.classes.one_hot import label_name, with_class_column
from scoreviz.workspaces.calibration.reading.columns import (
    Columns,
    named_column,
    named_score,
    optional_column,
)
from scoreviz.workspaces.calibration.reading.label_file import with_labels, without_header
from scoreviz.workspaces.calibration.reading.rows import confidences_in, scores_in
from scoreviz.workspaces.calibration.reading.survey import Survey
from scoreviz.workspaces.calibration.reading.table import Table
from scoreviz.workspaces.calibration.scene import Source


class EveryClass(NamedTuple):
    rows: ClassRows
    family: Family
    label: str
    weights: str | None


class OneClass(NamedTuple):
    """Rows for the two-class check. Without a `positive`, the classes are right and wrong."""

    rows: Rows
    columns: Columns
    positive: str | None
    predicted: str | None = None


class ClassReader:
    """What it has worked out stays in its attributes, so that a question can show the rest."""

    def __init__(
        self, source: Source, table: Table, labels: Table | None, progress: Progress
    ) -> None:
        """`labels` is the table of the label file, if there is one."""
        self.source, self._table, self._progress = source, table, progress
        self._labels = labels
        self.classes: tuple[str, ...] = ()
        self.titles: tuple[str, ...] = ()  # of the families that could be the scores
        self.family: Family | None = None
        self.how_read: list[str] = []  # on how a second file's rows were matched
        self._notes = list(table.notes)
        self._label: str | None = None
        self._skipped = set(map(class_of, source.skip_labels))

    def read(self, so_far: Source) -> EveryClass | OneClass | None:
        """None if this is no such table. `so_far` has what a reading as two classes chose."""
        source = self.source
        if source.minus:
            return None
        self._find_given_label(so_far.label)
        families, table = self._families, self._table
        self.titles = tuple(each.title for each in choose.plain_families(families))
        named = families.named(source.score) if source.score else None
        predicted = optional_column(table, source.predicted)
        taken = {self._label, predicted, optional_column(table, source.weights)}
        self._free = [name for name in table.names if name not in taken]
        candidates, hinted = self._label_candidates(named)
        if named and predicted:
            raise InputError("A predicted class goes with one column of confidence, not several.")
        if predicted and not source.score and self._has_only_families():
            self._notes.append(f"Every class has a score, so {quoted(predicted)} was not needed.")
            predicted = None
        could_be = not predicted and (named or not source.score)
        if could_be and (found := self._as_every_class(named, candidates, hinted=hinted)):
            return found
        if source.classes:
            raise NeedsChoice("Classes were named, but not a column of scores for each.", "score")
        if so_far.label in candidates:
            candidates = {so_far.label: candidates[so_far.label]}
        elif hinted:
            candidates = {n: found for n, found in candidates.items() if choose.is_truth(n)}
        if could_be and not (so_far.score or source.positive):
            self._ask_for_scores(candidates)
        return None if table.spread else self._as_one_score(candidates, predicted)

    def _has_only_families(self) -> bool:
        taken = {name for each in choose.plain_families(self._families) for name in each.columns}
        return bool(taken) and taken.issuperset(self._families.loose(self._free))

    def _settle(self, **roles: str | None) -> None:
        self.source = replace(self.source, **roles)  # type: ignore[arg-type]

    def _find_given_label(self, so_far: str | None) -> None:
        """A label that is named, one-hot or in a second file becomes a column of the table."""
        if self._labels:
            self._join_label_file(self._labels, so_far)
        self._families = families = Families(self._table)
        if self._labels:
            return
        wanted = self.source.label
        is_stated = any(choose.is_stated(name) for name in families.discrete)
        hot = families.named(wanted) if wanted else None
        if hot := hot or (None if wanted or is_stated else choose.one_hot_labels(families)):
            self._settle(label=hot.title)
            self._table, self._label = with_class_column(self._table, hot), label_name(hot)
            self._families = Families(self._table, leaving=hot.columns)
        elif wanted:
            self._label = named_column(self._table, wanted)

    def _join_label_file(self, labels: Table, so_far: str | None) -> None:
        wanted = self.source.label
        if self._starts_with_a_class(labels):
            labels, wanted = without_header(labels), None
        with located(labels.path.name):
            families = Families(labels)
            is_stated = any(choose.is_stated(name) for name in families.discrete)
            hot = families.named(wanted) if wanted else None
            if not wanted and not is_stated:
                hot = choose.one_hot_labels(families, alone=True)
            if hot:
                labels, name = with_class_column(labels, hot), label_name(hot)
            else:
                name = (
                    named_column(labels, wanted) if wanted else choose.lone_label(families, so_far)
                )
            self._settle(label=hot.title if hot else name)
            self._table, matching = with_labels(self._table, labels, name)
        self._label = self._table.names[-1]
        self.how_read.append(matching)

    def _starts_with_a_class(self, labels: Table) -> bool:
        """Among many classes, the first label may not recur, and so look like a header."""
        if len(labels.names) > 1 or not labels.delimited or is_nameless(labels.names[0]):
            return False
        both = [*labels.names, *labels.column(labels.names[0])[:1]]
        heads = (headed_for(each, both).heads for each in Families(self._table).alike)
        known = chain([split_names(self.source.classes or ""), self._table.names], heads)
        return len(both) == 2 and any(count_named(names, both) == 2 for names in known)

    def _label_candidates(self, scores: Family | None) -> tuple[choose.Classes, bool]:
        progress = self._progress.part(0, 0.2)
        if self._label:
            found = choose.classes_in(self._families, [self._label], progress)
            return {self._label: found.get(self._label, [])}, True
        free = [name for name in self._free if not scores or name not in scores.columns]
        return choose.label_candidates(self._families, free, progress)

    def _as_every_class(
        self, named: Family | None, candidates: choose.Classes, *, hinted: bool
    ) -> EveryClass | OneClass | None:
        families, given = self._families, split_names(self.source.classes or "")
        fits = {}
        for label, classes in candidates.items():
            free = [name for name in self._free if name != label]
            kept = [name for name in classes if name not in self._skipped]
            found = [headed_for(named, classes)] if named else []
            found = found or choose.score_candidates(families, free, given or classes, kept)
            if found and classes:
                fits[label] = found
        if not self._label:
            fits = choose.likeliest_labels(families, fits, candidates, hinted=hinted)
        if not fits and self.titles and list(candidates.values()) == [[]]:
            raise InputError(f"Column {quoted(next(iter(candidates)))} holds no labels.")
        if not fits:
            if named or (not candidates and self.titles):
                raise choose.no_label(families, candidates)
            return None
        self.titles = tuple(
            dict.fromkeys([*(f.title for n in fits for f in fits[n]), *self.titles])
        )
        label, notes = choose.only_label(families, {n: f[0] for n, f in fits.items()}, candidates)
        self._take_label(label, candidates[label])
        self.family, remarks = choose.only_family(families, fits[label])
        self._settle(score=self.family.title)
        self._notes += [*notes, *remarks]
        self._notes += [] if named else choose.passed_over(families, self.family, self._free)
        heads = named_heads(given, len(self.family.heads)) if given else Heads(self.family.heads)
        return self._read_family(self.family, label, heads)

    def _ask_for_scores(self, candidates: choose.Classes) -> None:
        """If there are enough columns of numbers, though no set of them stands out."""
        loose, counts = self._families.loose(self._free), list(map(len, candidates.values()))
        if len(counts) == 1 and FEWEST <= counts[0] <= len(loose):
            raise NeedsChoice(
                f"The labels are of {counts[0]:,} classes. Say which of {listed(loose)} hold a "
                "score for each, with commas between; or name one, and its positive class.",
                "score",
            )

    def _take_label(self, label: str, classes: list[str]) -> None:
        self.classes = tuple(classes)
        if not self._label:
            self._settle(label=label)

    def _weights(self, used: list[str]) -> str | None:
        if self.source.weights is not None:
            name = optional_column(self._table, self.source.weights)
        else:
            free = [name for name in self._free if name not in {*used}]
            name, notes = choose_of_two.guess_weights(self._table, free)
            self._notes += notes
        if len({*used, name}) <= len(used):
            raise InputError("The same column is used twice. Each role needs its own.")
        if name:
            self._settle(weights=name)
        return name

    def _read_family(self, family: Family, label: str, heads: Heads) -> EveryClass | OneClass:
        weights, skip = self._weights([label, *family.columns]), self.source.skip_labels
        cells = read_cells(self._table, family, [label], weights, self._progress.part(0.2, 1))
        (labels,) = cells.labels
        match = match_labels(cells.scores, labels, heads, skip)
        rows = intake.class_rows(cells.scores, labels, match, cells.weights, skip)
        rows = rows._replace(notes=(*self._notes, *rows.notes))
        self.classes = match.names
        if (column := intake.positive_column(self.source.positive, labels, match)) is None:
            return EveryClass(rows, family, label, weights)
        found, logits = intake.column_against_rest(rows, column)
        among = OneOfFamily(family, column, logits)
        self._settle(positive=match.names[column])
        columns = Columns(family.parts[column], label, weights=weights, among=among)
        return OneClass(found, columns, match.names[column])

    def _as_one_score(self, candidates: choose.Classes, predicted: str | None) -> OneClass | None:
        source, table = self.source, self._table
        if len(candidates) != 1:
            if predicted and any(len(classes) >= FEWEST for classes in candidates.values()):
                raise choose.no_label(self._families, candidates)
            return None
        ((label, classes),) = candidates.items()
        classes = [name for name in classes if name not in self._skipped]
        if len(classes) < FEWEST:
            return None
        free = [name for name in self._free if name != label]
        is_guess = source.predicted is None and source.positive is None
        said = choose.predicted_column(self._families, free, classes) if is_guess else predicted
        if not said and source.positive is None:
            return None
        self._take_label(label, classes)
        survey = Survey(table, self._progress.part(0, 0.2))
        columns = self._one_score(survey, [name for name in free if name != said], label)
        if not said:
            return self._against_rest(columns, label)
        if source.positive is not None:
            raise InputError(
                f"The confidence in the predicted class does not give the probability of "
                f"{quoted(source.positive)} when another of {len(classes):,} classes is predicted. "
                "Leave out the positive class, or the predicted one."
            )
        if is_guess:
            least = 0 if words.says(words.CONFIDENCE_WORDS, columns.score) else 1 / len(classes)
            if not survey.within(columns, least - HAIR, 1 + HAIR):
                return None
            self._settle(predicted=said)
        return self._top_class(columns, label, said)

    def _one_score(self, survey: Survey, free: list[str], label: str) -> Columns:
        wanted = self.source.score
        if wanted is None:
            is_only = len(loose := self._families.loose(free)) == 1
            wanted = loose[0] if is_only else choose_of_two.guess_score(survey, free)
            self._settle(score=wanted)
        score, minus = named_score(self._table, wanted)
        weights = self._weights([label, score, *filter(None, [minus])])
        return Columns(score, label, minus, weights)

    def _against_rest(self, columns: Columns, label: str) -> OneClass:
        table, source = self._table, self.source
        cells = read_cells(
            table,
            lambda piece: scores_in(table, piece, columns),
            [label],
            columns.weights,
            self._progress.part(0.2, 1),
        )
        scores = np.asarray(cells.scores, float)
        rows, positive = intake.one_against_rest(
            scores, cells.labels[0], source.positive, cells.weights, source.skip_labels
        )
        return OneClass(rows._replace(notes=(*self._notes, *rows.notes)), columns, positive)

    def _top_class(self, columns: Columns, label: str, predicted: str) -> OneClass:
        table = self._table
        if predicted in (columns.score, label):
            raise InputError("The same column is used twice. Each role needs its own.")
        cells = read_cells(
            table,
            lambda piece: confidences_in(piece, columns, scores_in(table, piece, columns)),
            [label, predicted],
            columns.weights,
            self._progress.part(0.2, 1),
        )
        (labels, said), scores = cells.labels, np.asarray(cells.scores, float)
        rows, self.classes = intake.top_class_rows(
            scores, labels, said, cells.weights, self.source.skip_labels
        )
        return OneClass(rows._replace(notes=(*self._notes, *rows.notes)), columns, None, predicted)
