"""`check_scores` and `load_map`. They import polars and SciPy only when called."""

from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from scoreviz.api.figures import with_figure
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.progress import Progress

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from scoreviz.check.map_file import ScoreMap
    from scoreviz.report.check.result import ScoreCheck


def check_scores(
    scores: "ArrayLike",
    labels: "ArrayLike",
    *,
    positive: object = None,
    using: str | None = None,
    sample_weight: "ArrayLike | None" = None,
    threshold: float | str | None = None,
) -> "ScoreCheck":
    """Whether a model's probabilities are right on held-out rows, and what to use if not.

    Rows with a missing value or an infinite score are skipped, and counted.

    Parameters
    ----------
    scores : array-like of shape (n,) or (n, 2)
        The model's score for each row, such as a logit, margin or probability; or the two columns
        of `predict_proba`, for the classes in sorted order. Use rows that it was not trained on.
    labels : array-like of shape (n,)
        The true class of each row, of two classes.
    positive : object, optional
        The label of the positive class. Needed unless the labels are 0/1, ±1, True/False or yes/no.
    using : str, optional
        The map in use: a link as `explain` takes it, 'probability' or 'log_probability'. By
        default, scores in [0, 1] are taken as they stand, and others through σ(t).
    sample_weight : array-like of shape (n,), optional
        Each row's weight, at least 0. Errors and tolerances use the effective number of rows.
    threshold : float or str, optional
        The probability at which you act, to count the decisions that the advised map changes.

    Returns
    -------
    ScoreCheck
        `print` it for text, or take `to_dict()` for JSON. `probabilities(scores, map=None)` puts
        any scores through a map, by default the advised one, and `save_map(path, map=None)` saves
        it for `load_map`. `figure()` draws its pictures. Its attributes:

        status, using : str
            'calibrated', 'miscalibrated' or 'cannot_tell', of the map in use; and that map.
        error, largest_error, ece : float or None
            The mean and the largest error of its probabilities, and its calibration error.
        summary, cause, decisions
            The answer in words; the likely cause, or None; and what changes at the threshold.
        rows, positives, skipped : int
            The rows used, the positives among them, and the rows left out.
        verdict : str
            'fits', 'unconfirmed', 'tie', 'none' or 'abstain'.
        links
            The names of the links that survive, best first.
        answer, reason, notes
            The verdict as a sentence; why it abstains, or None; and any warnings.
        slope, intercept, slope_se, intercept_se, auc : float or None
            The logistic regression of the labels on the scores (Platt's line), its standard
            errors, and the area under the ROC curve.
        candidates
            Each map's log loss, Brier score and their parts, by name, lowest log loss first.
        map, fix : str or None
            The advised map, and a line of Python that applies it.

    Raises
    ------
    InputError
        If the scores or labels cannot be used, as when their lengths differ or the positive class
        is unclear.
    """
    from scoreviz.check.arrays import rows_of
    from scoreviz.check.scene import CheckScene, threshold_of
    from scoreviz.check.verdict import judge
    from scoreviz.export.check_sheet import check_sheet
    from scoreviz.report.check.result import score_check_of

    cut = threshold_of(threshold)
    if using is not None and not isinstance(using, str):
        raise InputError(f"using must be the name of a link, not {quoted(using)}.")
    rows = rows_of(scores, labels, positive, sample_weight)
    verdict = judge(rows, Progress(), using=using)
    sheet = partial(check_sheet, verdict, "", CheckScene(threshold=cut))
    return with_figure(score_check_of(verdict, threshold=cut), sheet)


def load_map(path: str | PathLike[str]) -> "ScoreMap":
    """A map that `scoreviz check --save-map`, or a result's `save_map`, wrote.

    Parameters
    ----------
    path : str or path-like
        The map's JSON file. Nothing in it is run as code.

    Returns
    -------
    ScoreMap
        `probabilities(scores)` puts an array of any shape through the map, and gives float64.

    Raises
    ------
    InputError
        If the file cannot be read, is not a map, is damaged, or is from a newer scoreviz.
    """
    from scoreviz.check.map_file import path_of, read_map

    return read_map(path_of(path))
