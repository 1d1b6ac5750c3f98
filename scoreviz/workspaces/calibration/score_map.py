"""A calibration map with a record of the scores that it takes, and its use on arrays and tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreviz.core.console import prints_anywhere
from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, NeedsChoice, quoted, quoted_list
from scoreviz.core.files import file_name, refuse_input, replacing
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.class_maps import RANGES, ClassMap
from scoreviz.model.calibration.dataset import (
    ROUNDING,
    THE_REST,
    Scores,
    are_distributions,
    are_probabilities,
    log_odds,
    row_blocks,
    share_rest,
)
from scoreviz.model.calibration.maps import MARGIN_LINKS, takes_probabilities
from scoreviz.model.calibration.result import IN_USE
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.tables.cells import decimal_mark
from scoreviz.tables.files import SUFFIXES, write_array, write_table
from scoreviz.tables.table import Piece, Table
from scoreviz.workspaces.calibration.reading.columns import (
    Called,
    Columns,
    class_parts,
    is_nameless,
    optional_column,
    says,
)
from scoreviz.workspaces.calibration.reading.dataset import (
    of_positive_class,
    require_confidence,
    score_array,
)
from scoreviz.workspaces.calibration.reading.labels import FEWEST_ROWS, counted, in_order, places_of
from scoreviz.workspaces.calibration.reading.roles import Survey, find_scores
from scoreviz.workspaces.calibration.scene import split_names

# The usual partner of a positive class, for a map that does not record its negative class.
_USUAL_NEGATIVES = {"1": "0", "true": "false", "yes": "no"}
_RAW = ("scores", "logits")  # the kinds of score that have no range


@prints_anywhere
@dataclass(frozen=True, eq=False)
class ScoreMap:
    """A map from a model's scores to probabilities, as `scoreviz.load_map` returns it.

    Attributes
    ----------
    function : Link or ClassMap
        The map of the positive class's score, or of a row with a score for each class.
    takes : str
        The kind of score, such as 'scores', 'logits' or 'probabilities'.
    classes : tuple of str
        The class of each column, if the map was fitted on a score for each class.
    positive, negative : str or None
        The two classes of a Link, where they are known.
    from_logits : bool
        Whether a Link's score is the positive class's log-odds among the logits of `classes`.
    columns : dict or tuple
        The columns of the file that it was fitted on: by role for a Link, and else in order.
    """

    function: Link | ClassMap = field(repr=False)
    takes: str
    classes: tuple[str, ...] = ()
    positive: str | None = None
    negative: str | None = None
    from_logits: bool = False
    columns: dict[str, str] | tuple[str, ...] = field(default_factory=dict)

    @classmethod
    def of(cls, calibration: AnyCalibration, name: str | None) -> "ScoreMap":
        """Return the named map of a check, or else the advised one."""
        dataset = calibration.dataset
        if not isinstance(calibration, BinaryCalibration):
            class_map = calibration.candidate(name).map
            return cls(class_map, class_map.takes, dataset.class_names, columns=())
        chosen = calibration.candidate(name)
        takes = cls.of_link(chosen.map).takes
        if chosen.name == "log_probability":
            takes = "log_probabilities"
        elif calibration.counts.in_unit and chosen.name not in (*MARGIN_LINKS, IN_USE):
            takes = "probabilities"
        positive, other = dataset.positive, dataset.class_names[0]
        negative = other if positive and other not in ("", THE_REST) else None
        classes = dataset.column_classes
        return cls(chosen.map, takes, classes, positive, negative, dataset.from_logits)

    @classmethod
    def of_link(cls, link: Link) -> "ScoreMap":
        """Return the map of a link, of which nothing else is known."""
        return cls(link, "probabilities" if takes_probabilities(link.function) else "scores")

    @property
    def many_classes(self) -> bool:
        """Whether the map needs a score for each of more than two classes."""
        return isinstance(self.function, ClassMap)

    def probabilities(self, scores: ArrayLike) -> Floats:
        """Put scores through the map.

        Parameters
        ----------
        scores : array-like of shape (n,) or (n, K)
            Scores of the kind that was checked: the positive class's score, or a score for each
            class as from `predict_proba`. Columns are in the order that was checked, unless a
            DataFrame's columns name the classes. A missing score gives NaN.

        Returns
        -------
        numpy.ndarray
            Probabilities as float64, in the shape of `scores`. With a column for each class, each
            row adds up to 1.

        Raises
        ------
        InputError
            If the scores are not numbers, or are of another kind or number than the map takes.
        """
        given, names = score_array(scores)
        if not (classes := self._classes_of_columns(given)):
            return self._of_one_score(given)
        if given.shape[-1:] != (len(classes),):
            raise InputError(
                f"This map is for {len(classes):,} classes, so it needs {len(classes):,} scores "
                f"in each row, but the scores have the shape {given.shape}."
            )
        rows = given.reshape(-1, len(classes))
        places = self._places(names, classes)
        found = np.empty(rows.shape)
        for block in row_blocks(rows):
            found[block, places] = self._of_rows(rows[block, places], classes)
        return found.reshape(given.shape)

    def _classes_of_columns(self, given: Scores) -> tuple[str, ...]:
        """Return the classes that the last axis runs over, or () if each number is one score."""
        if self.many_classes or (self.classes and given.ndim > 1 and given.shape[-1] > 1):
            return self.classes
        if given.ndim != 2 or not are_distributions(given):
            return ()
        # These are from predict_proba, though the map was fitted on one column.
        if self.takes != "probabilities":
            raise InputError(
                f"These rows add up to 1, as probabilities do, but this map is for "
                f"{self.takes.replace('_', '-')}. Give it the kind of score that was checked."
            )
        negative = self.negative or _USUAL_NEGATIVES.get(self.positive or "")
        if given.shape[1] == 2 and self.positive and negative:
            return tuple(in_order([negative, self.positive]))
        raise InputError(
            "This map was fitted on one score a row, and does not record which of these columns "
            "that is. Pass that column alone."
        )

    def _places(self, names: list[str], classes: tuple[str, ...]) -> list[int]:
        """Return the column of each class: by name if the names tell, and else in turn."""
        in_turn = list(range(len(classes)))
        if [name.removeprefix("column_") for name in names] in ([], list(map(str, in_turn))):
            return in_turn  # these are the names that pandas and polars give by default
        fitted_on = self.columns if isinstance(self.columns, tuple) else ()
        for wanted, given in (fitted_on, names), (classes, class_parts(names, classes)):
            if sorted(places := places_of(wanted, given)) == in_turn:
                return places
        return in_turn

    def _of_rows(self, rows: Scores, classes: tuple[str, ...]) -> Floats:
        if isinstance(self.function, ClassMap):
            return self.function.probabilities(self._in_range(rows, self.takes))
        column = classes.index(self.positive)
        if self.from_logits:
            score = log_odds(rows, column)
        else:
            score = (rows := self._in_range(rows, "probabilities"))[:, column]
        return share_rest(rows, column, self._of_one_score(score), self.from_logits)

    def _of_one_score(self, scores: Scores) -> Floats:
        assert isinstance(self.function, Link)
        return self.function.probability(self._in_range(scores, self.takes))

    @staticmethod
    def _in_range(scores: Scores, kind: str) -> Floats:
        """Return the scores in float64 without rounding's overshoot. Refuse any larger one."""
        low, high = RANGES.get(kind, (-np.inf, np.inf))
        slack = ROUNDING * (100 if kind == "percentages" else 1)
        for stray in scores[(scores < low - slack) | (scores > high + slack)][:1]:
            raise InputError(
                f"This map is for {kind.replace('_', '-')}, which lie in [{low:g}, {high:g}], "
                f"but one score is {stray:g}. Give it the kind of score that was checked."
            )
        return np.asarray(scores, float).clip(low, high)

    def __str__(self) -> str:
        return f"{self.function.title}: {self.function.formula}".removesuffix(": ")


def check_destination(path: Path, *inputs: Path) -> None:
    """Raise InputError if probabilities cannot be written to `path`, or it is one of the inputs."""
    refuse_input(path, *inputs)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {path}: end its name in {', '.join(SUFFIXES)}.")


class Applier:
    """Puts a table's scores through a map.

    The scores are those given, or else those that the map was fitted on. NeedsChoice is raised if
    the file has only others, since they may be of another kind.
    """

    def __init__(
        self, table: Table, saved: ScoreMap, scores: Columns | None, predicted: str | None = None
    ) -> None:
        self._table, self._map = table, saved
        self._roles = roles = saved.columns if isinstance(saved.columns, dict) else {}
        # The names of the columns whose order the map knows: one for each class, or just the score.
        own = [roles["score"]] if roles else list(saved.columns)
        self._fitted_on = split_names(roles["among"]) if "among" in roles else own
        self._scores = found = scores or self._find(Survey(table, Progress()))
        self._places, how = self._match(own)
        if found.minus in found.names:
            raise InputError("The same column is used twice. Each role needs its own.")
        wanted = roles.get("predicted")
        if predicted is None and wanted and not places_of([wanted], table.names):
            raise NeedsChoice(
                f"The map was fitted on the confidence in the class that {quoted(wanted)} names, "
                "and this file has no such column.",
                **({"predicted": ()} if table.names[1:] else {}),
            )
        self._predicted = optional_column(table, predicted or wanted)
        if self._predicted and saved.positive is None:
            raise InputError(
                "The map names no positive class, so predicted classes cannot be read."
            )
        how += f", read as the confidence in {self._predicted}" if self._predicted else ""
        title = found.parts[self._places[0]] if found.heads and len(self._places) == 1 else found
        positive = f" Positive class: {saved.positive}." if saved.positive else ""
        self.description = f"Score{'s' * saved.many_classes}: {title}{how}.{positive}"

    def _find(self, survey: Survey) -> Columns:
        names, saved, minus = survey.table.names, self._map, self._roles.get("minus")
        wanted = [*self._fitted_on, *filter(None, [minus])]
        for found in survey.lists:
            if places_of(wanted, found.parts) and len(wanted) in (1, len(found.parts)):
                return found
        has_names = not all(map(is_nameless, wanted))
        # The place of a nameless column means nothing in another file, unless it is of a pair.
        same = [names[k] for k in places_of(wanted, names)]
        if same and (has_names or len(wanted) == 2):
            return Columns((same[0],), minus=same[1]) if minus else Columns.of(*same)
        is_only = len(names) == 1 and not wanted[1:]
        problem = (
            f"The map was fitted on {quoted_list(wanted)}, but this file has {quoted_list(names)}. "
            f"Say which {'are the scores' if saved.many_classes else 'is the score'}."
        )
        try:
            found = (
                survey.named("1", saved.classes) if is_only else find_scores(survey, saved.classes)
            )
        except NeedsChoice as question:
            raise NeedsChoice(problem if has_names else str(question), **question.answers) from None
        if has_names and not is_only and not all(map(is_nameless, found.parts)):
            raise NeedsChoice(problem, score=[found.option])
        scores = survey.scores(found)
        if (saved.takes in _RAW or saved.from_logits) and (
            says(found.stem, Called.PROBABILITY)
            or (len(scores) >= FEWEST_ROWS and are_probabilities(scores))
        ):
            raise NeedsChoice(
                f"The map is for raw scores, but {quoted(str(found))} seems to hold probabilities. "
                "Name it as the score if it is of the kind that was checked.",
                score=[found.option],
            )
        return found

    def _match(self, own: list[str]) -> tuple[list[int], str]:
        """Return the place among the scores of each that the map takes, and how that is known."""
        found, saved, width = self._scores, self._map, len(self._scores.heads)
        if saved.many_classes and width != len(saved.classes):
            problem = f"The map is for {len(saved.classes):,} classes"
            raise InputError(f"{problem}, but {found} has {width or 1:,}.")
        places = places_of(own, found.parts)
        is_as_fitted = places_of(self._fitted_on, found.parts) == list(range(len(found.parts)))
        is_one_name = not saved.many_classes and not all(map(is_nameless, own))
        if places and (is_as_fitted or found.is_list or is_one_name):
            return places, ", which the map was fitted on"
        if not width:
            return [], ""
        wanted = saved.classes if saved.many_classes else [saved.positive or "1"]
        is_counted = found.heads in (counted(width), counted(width + 1)[1:])
        is_in_turn = is_counted and width == len(saved.classes)
        if not is_in_turn and (places := places_of(wanted, found.heads)):
            return places, ", matched to the classes by name"
        name_no_class = not (found.pattern or found.keys) or saved.classes == counted(width)
        if is_in_turn or (saved.many_classes and name_no_class):
            how = f", taken as {quoted_list(saved.classes)} in turn"
            return places_of(wanted, saved.classes), how
        raise NeedsChoice(
            f"The map is for {quoted_list(wanted)}, but the columns are for "
            f"{quoted_list(found.heads)}. Name the column of each, in the map's order.",
            **({} if found.is_list else {"score": ()}),
        )

    def _read(self, piece: Piece) -> Scores:
        saved, scores = self._map, self._scores.read(self._table, piece)
        if saved.many_classes:
            return scores[:, self._places]
        if self._scores.heads:
            place, are_logits = self._places[0], saved.from_logits or "among" in self._roles
            scores = log_odds(scores, place) if are_logits else scores[:, place]
        if self._predicted:
            require_confidence(scores, lambda row: piece.place(row, self._scores.option))
            said = Columns.of(self._predicted).read_labels(self._table, piece)
            scores = of_positive_class(scores, said, (saved.negative or "", saved.positive or ""))
        return scores

    def write(self, path: Path, progress: Progress) -> tuple[str, list[str]]:
        """Write every row with its probabilities, or just those to a .npy file.

        Returns what was added, in words, and notes for the user.
        """
        table, saved, tally = self._table, self._map, Counter[str]()

        def mapped() -> Iterator[tuple[pl.DataFrame, Floats]]:
            with located(file_name(table.path)):
                for piece in table.pieces(progress, keep_empty=True):
                    found = saved.probabilities(scores := self._read(piece))
                    gaps = int(np.isnan(found if found.ndim == 1 else found[:, 0]).sum())
                    outside = int(np.count_nonzero((scores < 0) | (scores > 1)))
                    tally.update(missing=gaps, scored=len(found) - gaps, outside_unit=outside)
                    yield piece.cells, found

        notes = []
        with replacing(path) as stream:
            if path.suffix.lower() == ".npy":
                added = f"probabilities of shape {write_array(stream, (p for _, p in mapped()))}"
            else:
                names = _new_names(table, saved.classes if saved.many_classes else ())
                frames = (_joined(cells, names, found) for cells, found in mapped())
                comma = any(decimal_mark(table.samples[n]) == "," for n in self._scores.names[:10])
                notes = write_table(stream, path, table, names, frames, comma, progress)
                span = "column {0}" if len(names) == 1 else "columns {0} to {1}"
                added = f"the {span.format(quoted(names[0]), quoted(names[-1]))}"
        if tally["missing"]:
            notes.append(f"No score, and so no probability, in {tally['missing']:,} of the rows.")
        if saved.takes in _RAW and tally["scored"] >= FEWEST_ROWS and not tally["outside_unit"]:
            notes.append("Every score lies in [0, 1], but this map is for raw scores.")
        return added, notes


def _new_names(table: Table, classes: tuple[str, ...]) -> list[str]:
    stem, taken = "probability", set(table.names)
    while not taken.isdisjoint(names := [f"{stem}_{name}" for name in classes] or [stem]):
        stem += "_scoreviz"
    return names


def _joined(cells: pl.DataFrame, names: list[str], probabilities: Floats) -> pl.DataFrame:
    columns = zip(names, probabilities.reshape(-1, len(names)).T, strict=True)
    return cells.hstack([pl.Series(name, each, nan_to_null=True) for name, each in columns])
