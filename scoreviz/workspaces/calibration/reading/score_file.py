"""A score file on its way to a verdict, for the command line, lessons and the window alike."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, NeedsChoice, quoted
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.calibrate import AnyCalibration, calibrate
from scoreviz.model.calibration.dataset import Dataset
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
    check_size,
    make_dataset,
    require_map,
)
from scoreviz.workspaces.calibration.reading.labels import Inputs, Labels, concatenated, finder
from scoreviz.workspaces.calibration.reading.roles import Survey
from scoreviz.workspaces.calibration.scene import Source, joined_names, split_names
from scoreviz.workspaces.calibration.score_map import Applier, ScoreMap, check_destination


class ScoreFile:
    """Reads a table as its Source says. What it has settled stays, so a question can show it."""

    source: Source  # the user's choices, with the roles that were worked out filled in
    label_table: Table  # which is `table`, unless the labels have a file of their own
    scores = label = Columns(())  # these and the other roles are empty until they are settled
    weights: str | None = None
    predicted: str | None = None
    classes: Sequence[str] = ()  # of the label
    score_options: Sequence[str] = ()  # all that `--score` could be
    dataset: Dataset  # the result of `read`
    calibration: AnyCalibration  # the result of `check`

    def __init__(self, source: Source, progress: Progress, table: Table | None = None) -> None:
        """Open the file, unless its `table` is at hand."""
        table = table or open_table(source.path, progress, source.sheet, source.separator)
        self.source, self.table, self.label_table = source, table, table
        self._notes, self._matching = list(table.notes), ""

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
            self.dataset = make_dataset(self._inputs(survey, progress.part(0.2, 1)), self._notes)
        except NeedsChoice as choice:  # name no option for which the file has no other column
            used = {*self.label.names, *self.scores.names}
            spare = {
                "score": {*survey.numbers} - survey.indices - {*self.label.names},
                "label": {*labels.discrete} - used,
                "predicted": {*survey.discrete} - used,
            }
            useless = {role for role, columns in spare.items() if not columns}
            choice.answers = {k: v for k, v in choice.answers.items() if v or k not in useless}
            raise
        return self.dataset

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
            unused, self.predicted = quoted(self.predicted), None
            self._notes.append(f"Every class has a score, so {unused} was not used.")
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

    def _inputs(self, survey: Survey, progress: Progress) -> Inputs:
        table, columns, source = self.table, self.scores, self.source
        width, rows = len(columns.heads) or 1, 0
        check_size(0 if table.text_format else table.rows, width)
        whole = table.arrays.get(columns.stem)
        if whole is not None and whole.dtype.kind == "f":
            scores = whole  # uncopied
        else:  # filled in place, so that no row is held twice. Unwritten memory is never taken
            most_rows = min(table.rows, MOST_SCORES // width)
            shape = (most_rows, width) if columns.heads else most_rows
            scores = np.empty(shape, survey.scores(columns).dtype)
        labels, predicted, weights = [], [], []
        for piece in table.pieces(progress):
            check_size(rows := rows + len(piece.cells), width)
            if scores is not whole:
                scores[rows - len(piece.cells) : rows] = columns.read(table, piece)
            if not source.label_file:
                labels.append(self.label.read_labels(table, piece))
            if self.predicted:
                predicted.append(Columns.of(self.predicted).read_labels(table, piece))
            if self.weights:
                weights.append(table.numbers(piece, self.weights))
        done = progress.part(1, 1)
        return Inputs(
            scores=scores[:rows],
            labels=self._matched_labels(rows, done) if source.label_file else concatenated(labels),
            place=lambda role, row: self._place(role, row, done),
            heads=columns.heads,
            classes=split_names(source.classes) if source.classes else None,
            positive=source.positive,
            predicted=concatenated(predicted) if predicted else None,
            weights=np.concatenate(weights) if weights else None,
            skip_labels=source.skip_labels,
        )

    def _place(self, role: str, row: int, progress: Progress) -> str:
        """Return where in the file a row of the inputs stands."""
        name = str({"scores": self.scores, "labels": self.label}.get(role, self.weights))
        if role != "labels" or not self.source.label_file:
            for piece in self.table.pieces(progress):
                if row < len(piece.cells):
                    return piece.place(row, name)
                row -= len(piece.cells)
        return self.label_table.path.name

    def _matched_labels(self, rows: int, progress: Progress) -> Labels:
        """Return the label file's labels, matched by an id in both files or else in order."""
        table, theirs, file = self.table, self.label_table, self.label_table.path.name
        with located(file):
            pieces = theirs.pieces(progress)
            labels = concatenated([self.label.read_labels(theirs, each) for each in pieces])
        ids = {plain_name(name): name for name in theirs.names if says(name, Called.ID)}
        for name in (name for name in table.names if plain_name(name) in ids):
            keys = _keys(theirs, ids[plain_name(name)], progress)
            if keys.is_unique().all():
                self._matching = f"Rows were matched by {quoted(name)}."
                own = _keys(table, name, progress)
                places = own.replace_strict(keys, pl.int_range(len(keys), eager=True), default=None)
                for row in places.is_null().arg_true()[:1]:
                    raise InputError(f"The {name} {quoted(str(own[row]))} is not in {file}.")
                return labels._replace(codes=labels.codes[places.to_numpy()])
        self._matching, header = "Rows were matched in order.", theirs.names[0]
        if len(labels.codes) == rows - 1 and finder(self.scores.heads)(header) is not None:
            # Among many classes the first label may not recur, and so look like a header.
            return concatenated([Labels([header], np.zeros(1, int)), labels])
        if (count := len(labels.codes)) != rows:
            raise InputError(f"There are {rows:,} rows of scores, but {count:,} labels in {file}.")
        return labels

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that were read, which no output may replace."""
        return self.table.path, self.label_table.path

    @property
    def columns(self) -> dict[str, Any]:
        """The columns that were used, as the JSON gives them."""
        dataset, scores = self.dataset, self.scores
        label = f"{self.label} (one-hot)" if self.label.heads else str(self.label)
        label += f" in {self.label_table.path.name}" if self.source.label_file else ""
        used: dict[str, Any] = {"score": list(scores.parts), "label": label}
        if dataset.is_binary:
            own = self._positive_column if dataset.column_classes else str(scores)
            used["score"] = f"{own} among {scores}" if dataset.from_logits else own
            used["positive"] = dataset.positive
        others = {"row_weights": self.weights, "predicted": self.predicted}
        return used | {role: name for role, name in others.items() if name}

    @property
    def how_read(self) -> list[str]:
        """Short sentences that say which columns were used, and as what."""
        dataset, used = self.dataset, self.columns
        confidence = f", the confidence in {self.predicted}" if self.predicted else ""
        one_score = f"Score: {used['score']}{confidence}."
        sentences = (
            one_score if dataset.is_binary else f"Scores: {self.scores}.",
            f"Label: {used['label']}.",
            self._matching,
            dataset.positive and f"Positive class: {dataset.positive}.",
            "A row is positive if its predicted class is right." if dataset.top_class_of else "",
            self.weights and f"Row weights: {self.weights}.",
        )
        return list(filter(None, sentences))

    @property
    def _positive_column(self) -> str:
        classes, positive = self.dataset.column_classes, self.dataset.class_names[1]
        return self.scores.parts[classes.index(positive) if classes else 0]

    def score_map(self, name: str | None) -> ScoreMap:
        """Return the named or else the advised map, with a record of the columns that it takes."""
        scores, dataset = self.scores, self.dataset
        found = {
            "score": self._positive_column,
            "minus": scores.minus,
            "predicted": None if dataset.top_class_of else self.predicted,
            "among": joined_names(scores.parts) if dataset.from_logits else None,
        }
        used = {role: column for role, column in found.items() if column}
        saved = ScoreMap.of(self.calibration, name)
        return replace(saved, columns=used if dataset.is_binary else scores.parts)

    def apply(self, name: str | None, path: Path, progress: Progress) -> list[str]:
        """Write the rows with their probabilities under one of the maps, and return any notes."""
        check_destination(path, *self.inputs)
        return Applier(self.table, self.score_map(name), self.scores).write(path, progress)[1]


def _keys(table: Table, name: str, progress: Progress) -> pl.Series:
    columns = [piece.column(name).cast(pl.String) for piece in table.pieces(progress)]
    return pl.concat(columns).str.strip_chars()
