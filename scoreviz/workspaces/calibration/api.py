"""`check_scores` and `load_map`. They import polars and SciPy only when called."""

from os import PathLike
from typing import TYPE_CHECKING

from scoreviz.core.errors import MOST_SUGGESTIONS, InputError, NeedsChoice, quoted
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.scene import split_names, threshold_of, with_settings

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from numpy.typing import ArrayLike

    from scoreviz.workspaces.calibration.result import CheckResult
    from scoreviz.workspaces.calibration.score_map import ScoreMap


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
    skip_labels: "Iterable[object]" = (),
    set: "Mapping[str, float | str] | None" = None,
) -> "CheckResult":
    """Test whether a model's probabilities are right on held-out rows, and advise a map if not.

    Rows with a missing value are skipped and counted. An infinite logit is a probability of 0 or 1.

    Parameters
    ----------
    scores : array-like of shape (n,) or (n, K)
        The model's score for each row, such as a logit, margin or probability; or a logit or
        probability for each class, as from `predict_proba`. A DataFrame's columns may name the
        classes. Use rows that the model was not trained on.
    labels : array-like of shape (n,), or one-hot of shape (n, K)
        The true class of each row. Of K columns, it names one or gives its index.
    positive : object, optional
        The label of the positive class. With one score a row, it is needed unless the labels are
        0/1, ±1, True/False or yes/no. Among more than two classes, it is judged against the rest.
    using : str, optional
        The map in use: a link as `explain` takes it, 'probability', 'log_probability', or 'none'
        if the scores only rank. By default, scores in [0, 1] are taken as they stand, and
        log-odds through σ(t). For K classes: 'softmax' (the default for logits),
        'softmax:temperature=2' or 'sigmoid'.
    sample_weight : array-like of shape (n,), optional
        Each row's weight, at least 0. Errors and tolerances use the effective number of rows.
    threshold : float or str, optional
        The probability at which you act, to count the decisions that the advised map changes.
    classes : iterable, optional
        The label of each column of `scores`, such as a scikit-learn model's `classes_`.
    predicted : array-like of shape (n,), optional
        The predicted class, if `scores` is the confidence in it. A row is then positive if that
        class is right, and the result also has `classes`, `accuracy` and `confidence`. With two
        classes and `positive`, the confidence is turned into that class's probability instead.
    skip_labels : iterable, optional
        Labels whose rows are left out, such as a drawn game or PyTorch's -100.
    set : mapping of str to number, optional
        The values of a typed link's parameters, as in `using='sigmoid(a*t)', set={'a': 2}`.

    Returns
    -------
    CheckResult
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
        If the scores or labels cannot be used. If they could be read in two ways, the message
        names the keyword that settles it.
    """
    from scoreviz.model.calibration.calibrate import calibrate
    from scoreviz.workspaces.calibration.reading.dataset import dataset_of_arrays, require_map
    from scoreviz.workspaces.calibration.result import check_result

    cut = threshold_of(threshold)
    if using is not None and not isinstance(using, str):
        raise InputError(f"using must be the name of a link, not {quoted(using)}.")
    using = with_settings(using, set, "set= is for a typed link, as in using='sigmoid(a*t)'.")
    try:
        dataset = dataset_of_arrays(
            scores, labels, positive, sample_weight, classes, predicted, skip_labels
        )
        if using is None:
            require_map(dataset)
    except NeedsChoice as choice:
        raise _with_keywords(choice) from None
    return check_result(calibrate(dataset, Progress(), using), None, cut)


def _with_keywords(choice: NeedsChoice) -> InputError:
    """Return the question with the keywords that answer it."""
    remedies: list[str] = []
    for role, values in choice.answers.items():
        if role == "skip_labels":
            remedies.append(f"{role}={list(values)}")
        elif role == "classes":
            remedies += [f"{role}={split_names(each)}" for each in values] or [f"{role}="]
        elif role not in ("score", "label"):  # which are the arguments themselves
            remedies += [f"{role}={each!r}" for each in values[:MOST_SUGGESTIONS]] or [f"{role}="]
    return InputError(f"{choice} Use {', or '.join(remedies)}." if remedies else str(choice))


def load_map(path: str | PathLike[str]) -> "ScoreMap":
    """Read a map that `scoreviz check --save-map`, or a result's `save_map`, wrote.

    Parameters
    ----------
    path : str or path-like
        The map's JSON file. Nothing in it is run as code.

    Returns
    -------
    ScoreMap
        `probabilities(scores)` takes scores of the kind that was checked, and returns float64
        probabilities of the same shape.

    Raises
    ------
    InputError
        If the file cannot be read, is not a map, is damaged, or is from a newer scoreviz.
    """
    from scoreviz.workspaces.calibration.map_format import path_of, read_map

    return read_map(path_of(path))
