"""From a score file to a Dataset, for the command line, lessons and the window alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, NeedsChoice, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.dataset import Dataset, Scores
from scoreviz.tables.files import open_table
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration import column_names as names
from scoreviz.workspaces.calibration import roles
from scoreviz.workspaces.calibration.label_role import LabelFinder
from scoreviz.workspaces.calibration.labels import Labels, concatenated, finder, split_names
from scoreviz.workspaces.calibration.make_dataset import (
    LARGEST_SCORE,
    MOST_SCORES,
    WEIGHT_RULE,
    Inputs,
    check_size,
    first_outside,
    make_dataset,
)
from scoreviz.workspaces.calibration.scene import Source
from scoreviz.workspaces.calibration.score_columns import (
    ScoreColumns,
    bad_cell,
    check_confidence,
    named_column,
    optional_column,
)
from scoreviz.workspaces.calibration.survey import Survey


@dataclass
class FileReader:
    """Reads a table as its Source says. What it has settled stays, so a question can show it."""

    source: Source  # with the roles that were worked out filled in
    table: Table
    label_table: Table | None = None  # of `source.label_file`
    scores: ScoreColumns | None = None
    label: ScoreColumns | None = None
    classes: tuple[str, ...] = ()
    score_sets: tuple[str, ...] = ()  # that could be a score for each class, as --score takes them
    weights: str | None = None
    predicted: str | None = None
    positive: str | None = None
    matching: str = ""  # how the rows of a label file were matched
    _notes: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, source: Source, progress: Progress) -> "FileReader":
        return cls(source, open_table(source.path, progress, source.sheet, source.separator))

    @property
    def label_title(self) -> str:
        one_hot = " (one-hot)" if self.label and self.label.heads else ""
        file = f" in {self.label_table.path.name}" if self.label_table else ""
        return f"{self.label}{one_hot}{file}"

    def dataset(self, progress: Progress) -> Dataset:
        """Choose the columns and read them. Raises NeedsChoice if a role is not clear."""
        self._choose_columns(progress.part(0, 0.2))
        inputs = self._read(progress.part(0.2, 1))
        try:
            return make_dataset(inputs, (*self.table.notes, *self._notes))
        except NeedsChoice as choice:
            raise self._with_row(choice, progress.part(1, 1)) from None

    def _with_row(self, choice: NeedsChoice, progress: Progress) -> NeedsChoice:
        """Return a question about stray labels with the first row that has one."""
        strays, label = choice.answers.get("skip_labels"), self.label
        if strays and label and not self.label_table:
            for piece in self.table.pieces(progress):
                for row in np.flatnonzero(
                    label.read_labels(self.table, piece).places(strays[:1]) == 0
                ):
                    place = f"Row {piece.row_numbers[int(row)]}, column {quoted(str(label))}"
                    return NeedsChoice(f"{place}: {choice}", **choice.answers)
        return choice

    def _settle(self, **found: Any) -> None:
        self.source = replace(self.source, **{k: v for k, v in found.items() if v is not None})

    def _choose_columns(self, progress: Progress) -> None:
        given, table, survey = self.source, self.table, Survey(self.table, progress)
        self.score_sets = tuple(each.option for each in roles.fitting_sets(survey, (), ()))
        self.weights = optional_column(table, given.weights)
        self.predicted = optional_column(table, given.predicted)
        scores = survey.named(given.score) if given.score else None
        taken = [self.weights, self.predicted, *(scores.columns if scores else ())]
        label_survey = self._choose_label(survey, scores, taken, progress)
        assert self.label is not None
        label = self.label.columns[0]
        taken += self.label.columns if label_survey is survey else ()
        # The classes of all rows are needed only to tell which of several columns are a set.
        classes = list(self.label.heads) or label_survey.classes(
            label, given.skip_labels, complete=False
        )
        if not self.label.heads and survey.widest > max(len(classes), 1):
            classes = label_survey.classes(label, given.skip_labels)
        self.classes = tuple(classes)
        if given.score:
            scores = survey.named(given.score, classes)
        else:
            scores = roles.find_scores(survey, split_names(given.classes or "") or classes, taken)
            taken += scores.columns
        if given.minus and not scores.heads:
            scores = replace(scores, minus=named_column(table, given.minus))
        self.scores, used = scores, [name for name in [*taken, scores.minus] if name]
        self._settle(score=scores.columns[0] if scores.minus else scores.option, minus=scores.minus)
        if len(set(used)) < len(used):
            raise InputError("The same column is used twice. Each role needs its own.")
        if given.classes and not scores.heads:
            raise NeedsChoice(
                "Classes were named, but not a column of scores for each.", score=self.score_sets
            )
        if self.predicted and scores.heads:
            self._notes.append(
                f"Every class has a score, so {quoted(self.predicted)} was not needed."
            )
            self.predicted = None
        if given.weights is None:
            self.weights, notes = roles.find_weights(survey, used)
            self._notes += notes
        if given.predicted is None and (given.positive is None or len(classes) == 2):
            self.predicted, notes = roles.find_predicted(survey, scores, label, classes, used)
            self._notes += notes
        self._settle(weights=self.weights, predicted=self.predicted)
        self.positive = given.positive
        if given.positive is None and not self.predicted:
            self.positive = roles.find_positive(scores, classes)

    def _choose_label(
        self,
        survey: Survey,
        scores: ScoreColumns | None,
        taken: list[str | None],
        progress: Progress,
    ) -> Survey:
        """Settle the label, and return the survey of the table that holds it."""
        source, label_survey = self.source, survey
        if source.label_file:
            with located(source.label_file.name):
                self.label_table = open_table(source.label_file, progress.part(0, 0))
                if self.label_table.sheets and self.label_table.sheet is None:
                    raise InputError(
                        "Several sheets hold a table. Give the labels a file of their own."
                    )
                label_survey, taken = Survey(self.label_table, progress, is_of_labels=True), []
        elif len(self.table.names) == 1:
            raise NeedsChoice(
                "The file has only one column. It needs a score and a label in each row, or the "
                "labels in a second file.",
                label_file=(),
            )
        if source.label:
            self.label = label_survey.named(source.label)
        elif len(label_survey.table.names) == 1:
            self.label = label_survey.named(label_survey.table.names[0])
        else:
            search = LabelFinder(label_survey, survey, scores, taken, source.skip_labels)
            self.label, notes = search.find()
            self._notes += notes
        self._settle(label=self.label.option)
        return label_survey

    def _read(self, progress: Progress) -> Inputs:
        assert self.scores is not None and self.label is not None
        table, columns, source = self.table, self.scores, self.source
        width, rows = max(len(columns.heads), 1), 0
        check_size(0 if table.text_format else table.rows, width)
        whole = table.arrays.get(columns.columns[0]) if columns.is_list else None
        whole = whole if whole is not None and whole.dtype.kind == "f" else None  # used uncopied
        scores, weights = _Rows(table.rows), _Rows(table.rows)
        labels, predicted = [], []
        for piece in table.pieces(progress):
            check_size(rows := rows + len(piece.cells), width)
            values = columns.read(table, piece)
            if whole is None:
                scores.append(values)
            if self.label_table is None:
                labels.append(self.label.read_labels(table, piece))
            if self.predicted:
                check_confidence(piece, columns.columns[0], values)
                predicted.append(ScoreColumns((self.predicted,)).read_labels(table, piece))
            if self.weights:
                weights.append(_weights(table, piece, self.weights))
        return Inputs(
            scores.filled if whole is None else whole,
            self._matched_labels(rows, progress.part(1, 1))
            if self.label_table
            else concatenated(labels),
            columns.heads,
            split_names(source.classes) if source.classes else None,
            self.positive,
            concatenated(predicted) if predicted else None,
            np.asarray(weights.filled) if self.weights else None,
            source.skip_labels,
        )

    def _matched_labels(self, rows: int, progress: Progress) -> Labels:
        """Return the label file's labels, matched by an id in both files or else in order."""
        assert self.label_table is not None and self.label is not None and self.scores is not None
        table, theirs, file = self.table, self.label_table, self.label_table.path.name
        with located(file):
            labels = concatenated(
                [self.label.read_labels(theirs, p) for p in theirs.pieces(progress)]
            )
        ids = {names.plain_name(name): name for name in theirs.names if names.says(name, names.ID)}
        for name in table.names:
            if twin := ids.get(names.plain_name(name)):
                keys = pl.concat([_keys(piece, twin) for piece in theirs.pieces(progress)])
                if keys.is_unique().all():
                    self.matching = f"Rows were matched by {quoted(name)}."
                    places = list(_places(table.pieces(progress), name, keys, file))
                    return labels._replace(codes=labels.codes[np.concatenate(places)])
        self.matching, header = "Rows were matched in order.", theirs.names[0]
        if len(labels.codes) == rows - 1 and finder(self.scores.heads)(header) is not None:
            # Among many classes the first label may not recur, and so look like a header.
            return concatenated([Labels([header], np.zeros(1, int)), labels])
        if len(labels.codes) != rows:
            problem = f"There are {rows:,} rows of scores, but {len(labels.codes):,} labels"
            raise InputError(f"{problem} in {file}.")
        return labels


class _Rows:
    """An array that is filled a piece at a time, so that no row is held twice."""

    def __init__(self, most_rows: int) -> None:
        self._most_rows, self._count = most_rows, 0
        self._array: Scores = np.empty(0)

    def append(self, part: Scores) -> None:
        if not self._count:  # memory that is never written is never taken
            rows = min(self._most_rows, MOST_SCORES // int(np.prod(part.shape[1:])))
            self._array = np.empty((rows, *part.shape[1:]), part.dtype)
        self._array[self._count : self._count + len(part)] = part
        self._count += len(part)

    @property
    def filled(self) -> Scores:
        return self._array[: self._count]


def _weights(table: Table, piece: Piece, name: str) -> Scores:
    weights = table.numbers(piece, name)
    if (row := first_outside(weights, 0, LARGEST_SCORE)) is not None:
        raise bad_cell(piece, row, name, f"cannot be used: {WEIGHT_RULE}")
    return weights


def _keys(piece: Piece, name: str) -> pl.Series:
    return piece.column(name).cast(pl.String).str.strip_chars()


def _places(pieces: Iterator[Piece], name: str, keys: pl.Series, file: str) -> Iterator[Any]:
    """Yield the place among `keys` of each row's id."""
    for piece in pieces:
        numbers = pl.int_range(len(keys), eager=True)
        places = _keys(piece, name).replace_strict(keys, numbers, default=None)
        for row in places.is_null().arg_true()[:1]:
            raise bad_cell(piece, row, name, f"is not in {file}")
        yield places.to_numpy()
