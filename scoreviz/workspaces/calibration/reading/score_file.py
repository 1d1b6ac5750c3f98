"""A score file on its way to a verdict, for the command line, lessons and the window alike."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, NeedsChoice, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.calibrate import AnyCalibration, calibrate
from scoreviz.model.calibration.dataset import Dataset, Scores
from scoreviz.tables.files import open_table
from scoreviz.tables.table import Table
from scoreviz.workspaces.calibration.reading import roles
from scoreviz.workspaces.calibration.reading.columns import (
    Called,
    Columns,
    optional_column,
    plain_name,
    says,
)
from scoreviz.workspaces.calibration.reading.dataset import (
    MOST_SCORES,
    Inputs,
    check_size,
    make_dataset,
    require_map,
)
from scoreviz.workspaces.calibration.reading.labels import Labels, concatenated, finder
from scoreviz.workspaces.calibration.reading.survey import Survey
from scoreviz.workspaces.calibration.scene import Source, split_names


class ScoreFile:
    """Reads a table as its Source says. What it has settled stays, so a question can show it.

    Attributes
    ----------
    source : Source
        The user's choices, with the roles that were worked out filled in.
    label_table : Table
        The table with the labels, which is `table` unless they have a file of their own.
    scores, label : Columns or None
        These roles, once they are settled. `weights` and `predicted` are names of columns.
    classes : tuple of str
        The label's classes.
    score_options : list of str
        The sets and differences of columns that could be the score, as `--score` takes them.
    dataset, calibration
        The results of `read` and of `check`.
    """

    dataset: Dataset
    calibration: AnyCalibration

    def __init__(self, source: Source, progress: Progress, table: Table | None = None) -> None:
        """Open the file, unless its `table` is at hand."""
        self.source = source
        self.table = table or open_table(source.path, progress, source.sheet, source.separator)
        self.label_table = self.table
        self.scores: Columns | None = None
        self.label: Columns | None = None
        self.weights: str | None = None
        self.predicted: str | None = None
        self.classes: tuple[str, ...] = ()
        self.score_options: list[str] = []
        self._notes, self._matching = list(self.table.notes), ""

    def check(self, progress: Progress) -> "ScoreFile":
        """Read the file and judge it. Raises NeedsChoice if the user must say how."""
        self.read(progress.part(0, 0.5))
        if self.source.using is None:
            require_map(self.dataset)
        self.calibration = calibrate(self.dataset, progress.part(0.5, 1), self.source.using)
        return self

    def read(self, progress: Progress) -> Dataset:
        """Give the columns their roles and read them. Raises NeedsChoice if a role is not clear."""
        survey = labels = Survey(self.table, progress.part(0, 0.2))
        if path := self.source.label_file:
            with located(path.name):
                self.label_table = open_table(path, progress.part(0, 0))
                labels = Survey(self.label_table, progress.part(0, 0), is_of_labels=True)
        try:
            self._choose_roles(survey, labels)
            self.dataset = make_dataset(self._inputs(progress.part(0.2, 1)), self._notes)
        except NeedsChoice as choice:
            raise self._answerable(choice, survey, labels) from None
        return self.dataset

    def _answerable(self, choice: NeedsChoice, survey: Survey, labels: Survey) -> NeedsChoice:
        """Return a question without the options for which the file has no other column."""
        used = {*(self.label.names if self.label else ())}
        used_by_scores = {*(self.scores.names if self.scores else ())}
        spare = {
            "score": {*survey.numbers} - survey.indices - used,
            "label": {*labels.discrete} - used - used_by_scores,
            "predicted": {*survey.discrete} - used - used_by_scores,
        }
        useless = {role for role, columns in spare.items() if not columns}
        answers = {k: each for k, each in choice.answers.items() if each or k not in useless}
        return NeedsChoice(str(choice), **answers)

    def _settle(self, **found: Any) -> None:
        self.source = replace(self.source, **{k: v for k, v in found.items() if v is not None})

    def _choose_roles(self, survey: Survey, labels: Survey) -> None:
        given, table = self.source, self.table
        sets = [each.option for each in roles.fitting_sets(survey, (), ())]
        self.score_options = [*sets, *table.names, *survey.differences()]
        self.weights = optional_column(table, given.weights)
        self.predicted = optional_column(table, given.predicted)
        minus = optional_column(table, given.minus)
        taken = [self.weights, self.predicted, minus]
        named = survey.named(given.score).names if given.score else ()
        if labels is survey and len(table.names) == 1:
            problem = "The file has only one column, so the labels must be in a second file."
            raise NeedsChoice(problem, label_file=())
        if given.label or len(labels.table.names) == 1:
            label = labels.named(given.label or labels.table.names[0])
        else:
            others = [*taken, *named] if labels is survey else []
            label = roles.find_label(labels, survey.widest, others, given.skip_labels)
        self.label = label
        self._settle(label=label.option)
        taken += label.names if labels is survey else ()
        # The classes of all rows are needed only to tell which of several columns are a set.
        classes = label.heads or labels.classes(label.stem, given.skip_labels)
        if not label.heads and survey.widest > max(len(classes), 1):
            classes = labels.classes(label.stem, given.skip_labels, complete=True)
        self.classes = tuple(classes)
        if given.score:
            scores = survey.named(given.score, classes)
        else:
            scores = roles.find_scores(survey, split_names(given.classes or "") or classes, taken)
        if minus:
            scores, self.source = replace(scores, minus=minus), replace(self.source, minus=None)
            taken.remove(minus)
        self.scores, used = scores, list(filter(None, [*taken, *scores.names, scores.minus]))
        self._settle(score=scores.option)
        if len(set(used)) < len(used):
            raise InputError("The same column is used twice. Each role needs its own.")
        if not scores.heads and given.classes:
            raise InputError("Classes were named, but not a column of scores for each.")
        if scores.heads and self.predicted:
            self._notes.append(
                f"Every class has a score, so {quoted(self.predicted)} was not used."
            )
            self.predicted = None
        if given.weights is None:
            self.weights, notes = roles.find_weights(survey, used)
            self._notes += notes
        if given.predicted is None and (given.positive is None or len(classes) == 2):
            self.predicted = roles.find_predicted(survey, scores, label.stem, classes, used)
            if self.predicted and len(classes) == 2:
                self._notes.append(
                    f"{quoted(scores.option)} was read as the confidence in the class that "
                    f"{quoted(self.predicted)} names. --predicted none reads it as it is."
                )
        self._settle(weights=self.weights, predicted=self.predicted)

    def _inputs(self, progress: Progress) -> Inputs:
        assert self.scores is not None and self.label is not None
        table, columns, source = self.table, self.scores, self.source
        width, rows = max(len(columns.heads), 1), 0
        check_size(0 if table.text_format else table.rows, width)
        whole = table.arrays.get(columns.stem)
        whole = whole if whole is not None and whole.dtype.kind == "f" else None  # used uncopied
        scores, weights = _Rows(table.rows), _Rows(table.rows)
        labels, predicted = [], []
        for piece in table.pieces(progress):
            check_size(rows := rows + len(piece.cells), width)
            if whole is None:
                scores.append(columns.read(table, piece))
            if not source.label_file:
                labels.append(self.label.read_labels(table, piece))
            if self.predicted:
                predicted.append(Columns.of(self.predicted).read_labels(table, piece))
            if self.weights:
                weights.append(table.numbers(piece, self.weights))
        done = progress.part(1, 1)
        return Inputs(
            scores=scores.filled if whole is None else whole,
            labels=self._matched_labels(rows, done) if source.label_file else concatenated(labels),
            place=lambda role, row: self._place(role, row, done),
            heads=columns.heads,
            classes=split_names(source.classes) if source.classes else None,
            positive=source.positive,
            predicted=concatenated(predicted) if predicted else None,
            weights=np.asarray(weights.filled) if self.weights else None,
            skip_labels=source.skip_labels,
        )

    def _place(self, role: str, row: int, progress: Progress) -> str:
        """Return where in the file a row of the inputs stands."""
        name = str({"scores": self.scores, "labels": self.label}.get(role, self.weights))
        for piece in (
            () if role == "labels" and self.source.label_file else self.table.pieces(progress)
        ):
            if row < len(piece.cells):
                return piece.place(row, name)
            row -= len(piece.cells)
        return self.label_table.path.name

    def _matched_labels(self, rows: int, progress: Progress) -> Labels:
        """Return the label file's labels, matched by an id in both files or else in order."""
        assert self.label is not None and self.scores is not None
        table, theirs, file = self.table, self.label_table, self.label_table.path.name
        with located(file):
            pieces = theirs.pieces(progress)
            labels = concatenated([self.label.read_labels(theirs, each) for each in pieces])
        ids = {plain_name(name): name for name in theirs.names if says(name, Called.ID)}
        for name in (name for name in table.names if plain_name(name) in ids):
            keys = _keys(theirs, ids[plain_name(name)], progress)
            if keys.is_unique().all():
                self._matching, own = (
                    f"Rows were matched by {quoted(name)}.",
                    _keys(table, name, progress),
                )
                places = own.replace_strict(keys, pl.int_range(len(keys), eager=True), default=None)
                for row in places.is_null().arg_true()[:1]:
                    raise InputError(f"The {name} {quoted(str(own[row]))} is not in {file}.")
                return labels._replace(codes=labels.codes[places.to_numpy()])
        self._matching, header = "Rows were matched in order.", theirs.names[0]
        if len(labels.codes) == rows - 1 and finder(self.scores.heads)(header) is not None:
            # Among many classes the first label may not recur, and so look like a header.
            return concatenated([Labels([header], np.zeros(1, int)), labels])
        if len(labels.codes) != rows:
            problem = f"There are {rows:,} rows of scores, but {len(labels.codes):,} labels"
            raise InputError(f"{problem} in {file}.")
        return labels

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that were read, which no output may replace."""
        return self.table.path, self.label_table.path

    @property
    def columns(self) -> dict[str, Any]:
        """The columns that were used, as the JSON gives them."""
        assert self.scores is not None and self.label is not None
        dataset, scores = self.dataset, self.scores
        one_hot = " (one-hot)" if self.label.heads else ""
        file = f" in {self.label_table.path.name}" if self.source.label_file else ""
        used: dict[str, Any] = {
            "score": list(scores.parts),
            "label": f"{self.label}{one_hot}{file}",
        }
        if dataset.is_binary:
            used |= {"score": str(scores), "positive": dataset.positive}
        if dataset.column_classes:
            own = scores.parts[dataset.column_classes.index(dataset.class_names[1])]
            used["score"] = f"{own} among {scores}" if dataset.from_logits else own
        others = {"row_weights": self.weights, "predicted": self.predicted}
        return used | {role: name for role, name in others.items() if name}

    @property
    def how_read(self) -> list[str]:
        """Short sentences that say which columns were used, and as what."""
        dataset, used = self.dataset, self.columns
        confidence = f", the confidence in {self.predicted}" if self.predicted else ""
        sentences = (
            f"Score: {used['score']}{confidence}."
            if dataset.is_binary
            else f"Scores: {self.scores}.",
            f"Label: {used['label']}.",
            self._matching,
            dataset.positive and f"Positive class: {dataset.positive}.",
            "A row is positive if its predicted class is right." if dataset.top_class_of else "",
            self.weights and f"Row weights: {self.weights}.",
        )
        return list(filter(None, sentences))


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


def _keys(table: Table, name: str, progress: Progress) -> pl.Series:
    columns = [piece.column(name).cast(pl.String) for piece in table.pieces(progress)]
    return pl.concat(columns).str.strip_chars()
