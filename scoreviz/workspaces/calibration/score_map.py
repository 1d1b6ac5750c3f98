"""A calibration map with a record of the scores that it takes, so that it can be used on more."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from scoreviz.core.console import prints_anywhere
from scoreviz.core.errors import InputError
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.class_maps import RANGES, ClassMap
from scoreviz.model.calibration.dataset import (
    ROUNDING,
    THE_REST,
    Dataset,
    Scores,
    are_distributions,
    log_odds,
    row_blocks,
    share_rest,
)
from scoreviz.model.calibration.maps import MARGIN_LINKS
from scoreviz.model.calibration.result import IN_USE
from scoreviz.model.functions import Floats
from scoreviz.model.links.link import Link
from scoreviz.workspaces.calibration.reading.arrays import score_array
from scoreviz.workspaces.calibration.reading.columns import class_parts
from scoreviz.workspaces.calibration.reading.labels import finder, in_order

# The usual partner of a positive class, for a map that does not record its negative class.
_USUAL_NEGATIVES = {"1": "0", "true": "false", "yes": "no"}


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
    def of(
        cls,
        calibration: AnyCalibration,
        dataset: Dataset,
        name: str | None = None,
        columns: dict[str, str] | tuple[str, ...] | None = None,
    ) -> "ScoreMap":
        """Return the named map of a check, or else the advised one."""
        if not isinstance(calibration, BinaryCalibration):
            class_map = calibration.candidate(name).map
            return cls(class_map, class_map.takes, dataset.class_names, columns=columns or ())
        chosen = calibration.candidate(name)
        takes = cls.of_link(chosen.map).takes
        if chosen.name == "log_probability":
            takes = "log_probabilities"
        elif calibration.counts.in_unit and chosen.name not in (*MARGIN_LINKS, IN_USE):
            takes = "probabilities"
        negative = dataset.class_names[0] if dataset.positive else None
        return replace(
            cls(chosen.map, takes, dataset.column_classes, dataset.positive),
            negative=None if negative == THE_REST else negative or None,
            from_logits=dataset.from_logits,
            columns=columns or {},
        )

    @classmethod
    def of_link(cls, link: Link) -> "ScoreMap":
        """Return the map of a link, of which nothing else is known."""
        return cls(link, "probabilities" if link.function.takes_probabilities else "scores")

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
        for given, wanted in (names, fitted_on), (class_parts(names, classes), classes):
            places = [place for place in map(finder(given), wanted) if place is not None]
            if sorted(places) == in_turn:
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
