"""`check_scores` and `load_map`. They import polars and SciPy only when called."""

from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from scoreviz.core.errors import InputError, quoted
from scoreviz.plotting.export.drawable import with_figure

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import ArrayLike

    from scoreviz.model.calibration.classes.maps import ClassMap
    from scoreviz.workspaces.calibration.map_file import ScoreMap
    from scoreviz.workspaces.calibration.report.classes.result import ClassCheck
    from scoreviz.workspaces.calibration.report.result import ScoreCheck


def check_scores(
    scores: "ArrayLike",
    labels: "ArrayLike",
    *,
    positive: object = None,
    using: str | None = None,
    sample_weight: "ArrayLike | None" = None,
    threshold: float | str | None = None,
    classes: "Iterable[object] | None" = None,
    predicted: "ArrayLike | None" = None,
) -> "ScoreCheck | ClassCheck":
    """Whether a model's probabilities are right on held-out rows, and what to use if not.

    Rows with a missing value or an infinite score are skipped, and counted.

    Parameters
    ----------
    scores : array-like of shape (n,) or (n, K)
        The model's score for each row, such as a logit, margin or probability; or a logit or
        probability for each class, as from `predict_proba`. A DataFrame's columns may name the
        classes. Use rows that the model was not trained on.
    labels : array-like of shape (n,), or one-hot of shape (n, K)
        The true class of each row. Of K columns, it names one or gives its index.
    positive : object, optional
        The label of the positive class. Needed unless the labels are 0/1, ±1, True/False or yes/no.
        Among more than two classes, it is judged against the rest.
    using : str, optional
        The map in use: a link as `explain` takes it, 'probability' or 'log_probability'. By
        default, scores in [0, 1] are taken as they stand, and others through σ(t). For K
        classes: 'softmax' (the default for logits), 'softmax:temperature=2' or 'sigmoid'.
    sample_weight : array-like of shape (n,), optional
        Each row's weight, at least 0. Errors and tolerances use the effective number of rows.
    threshold : float or str, optional
        The probability at which you act, to count the decisions that the advised map changes.
    classes : iterable, optional
        The label of each column of `scores`, such as a scikit-learn model's `classes_`.
    predicted : array-like of shape (n,), optional
        The predicted class, if `scores` is the confidence in it. A row is then positive if that
        class is right, and the result also has `classes`, `accuracy` and `confidence`.

    Returns
    -------
    ScoreCheck, or ClassCheck for K classes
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

        For K classes it has `classes`, `accuracy`, `confidence`, `log_loss`, `temperature` and
        `worst_classes` in place of the figures that need a positive class.

    Raises
    ------
    InputError
        If the scores or labels cannot be used, as when their lengths differ or the positive class,
        or which column is whose, is unclear.
    """
    from scoreviz.workspaces.calibration.figure import check_figure
    from scoreviz.workspaces.calibration.intake.arrays import judge_arrays
    from scoreviz.workspaces.calibration.report.top_class import result_of
    from scoreviz.workspaces.calibration.scene import CheckScene, threshold_of

    cut = threshold_of(threshold)
    if using is not None and not isinstance(using, str):
        raise InputError(f"using must be the name of a link, not {quoted(using)}.")
    verdict, top_class = judge_arrays(
        scores,
        labels,
        positive=positive,
        using=using,
        sample_weight=sample_weight,
        classes=classes,
        predicted=predicted,
    )
    sheet = partial(check_figure, verdict, "", CheckScene(threshold=cut))
    return with_figure(result_of(verdict, None, cut, top_class), sheet)


def load_map(path: str | PathLike[str]) -> "ScoreMap | ClassMap":
    """A map that `scoreviz check --save-map`, or a result's `save_map`, wrote.

    Parameters
    ----------
    path : str or path-like
        The map's JSON file. Nothing in it is run as code.

    Returns
    -------
    ScoreMap, or ClassMap for K classes
        `probabilities(scores)` puts an array through the map, and gives float64. For K classes it
        takes K scores a row, in the order of the map's `classes`.

    Raises
    ------
    InputError
        If the file cannot be read, is not a map, is damaged, or is from a newer scoreviz.
    """
    from scoreviz.workspaces.calibration.map_file import path_of, read_map

    return read_map(path_of(path))
