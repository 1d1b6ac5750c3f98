"""The findings about a trained model, as plain sentences with the most important first."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from scoreviz.core.findings import Finding, Severity
from scoreviz.core.numbers import short_text
from scoreviz.model.training.diagnostics import (
    Diagnosis,
    ErrorDecomposition,
    collapse,
    confidence,
    fits_noise,
    only_weight_mismatches,
)
from scoreviz.model.training.learners import MODELS
from scoreviz.model.training.result import TrainingResult
from scoreviz.notation import text
from scoreviz.workspaces.training.summary import amount, link_name, loss_name, percent

_UNSEEN = 0.0005  # an error that rounds to 0.000
_NOTABLE, _LARGE = 0.02, 0.06  # mean errors of probability
_OVERCONFIDENT = 0.08  # claimed less earned accuracy
_MOSTLY = 0.6

# In the order in which findings are shown, after the warnings have been put first.
_HEADLINES = {
    "not_calibrated": "Not classification-calibrated",
    "weight_left_in": "Class weight left in",
    "link_mismatch": "Link mismatch",
    "collapsed": "Scores collapse",
    "no_link": "No link",
    "mid_run": "Training",
    "outlier": "Outlier",
    "overfitting": "Overfitting",
    "diverging": "No finite best",
    "link_matched": "Link matches",
    "too_little_capacity": "Too little capacity",
    "too_little_data": "Too little data",
    "unfinished": "Unfinished",
    "local_minimum": "Local minimum",
    "boundary_shifted": "Boundary shifted",
    "sign_not_recovered": "Sign not recovered",
    "empty_bins": "Empty bins",
    "error_split": "Where the error comes from",
    "compared": "Compared",
}


class TrainFinding(Finding):
    """A finding about a trained model."""

    headlines = _HEADLINES


def findings(trained: TrainingResult, diagnosis: Diagnosis | None = None) -> tuple[Finding, ...]:
    """Return the findings at the step shown, with the most important first.

    Those that split the error by cause, or that measure the outliers' effect, need the `diagnosis`.
    """
    found = [*_about_loss(trained), *_about_link(trained), *_about_compared_loss(trained)]
    if trained.step < trained.run.steps:
        where = f"This is step {trained.step:,} of {trained.run.steps:,}."
        found.append(TrainFinding("mid_run", "info", where, "The scores are still on their way."))
    else:
        found += [*_about_run(trained), *_about_confidence(trained)]
        if diagnosis:
            found += _about_outliers(trained, diagnosis)
        if diagnosis and diagnosis.split:
            found += _about_split(trained, diagnosis.split)
    order = list(_HEADLINES)
    return tuple(sorted(found, key=lambda f: (f.severity != "warning", order.index(f.code))))


def _about_loss(trained: TrainingResult) -> Iterator[Finding]:
    loss, boundary = trained.pair.loss, trained.pair.objective.boundary
    if loss.calibrated is False and loss.symmetric:
        yield TrainFinding(
            "not_calibrated",
            "warning",
            "Even its best score can miss the likelier class.",
            "More data does not change that. Choose another loss.",
        )
    errors = trained.errors(trained.step)
    cost = (
        f"The sign is the wrong class {percent(errors.error_rate)} of the time, where "
        f"{percent(errors.bayes_error)} is possible."
    )
    if boundary is None and not loss.symmetric:
        gist = "The best score has no single change of sign."
        yield TrainFinding("sign_not_recovered", "info", gist, cost)
    elif boundary is not None and abs(boundary - Fraction(1, 2)) > _UNSEEN:
        gist = f"The best score changes sign at η = {text.probability(boundary)}, not at ½."
        yield TrainFinding("boundary_shifted", "info", gist, cost)


def _about_link(trained: TrainingResult) -> Iterator[Finding]:
    errors = trained.errors(trained.step)
    if errors.matched_error is None:
        yield from _without_link(trained)
    elif trained.pair.matched:
        yield TrainFinding(
            "link_matched",
            "ok",
            "The link adds no error of its own.",
            f"Probabilities are off by {amount(errors.matched_error)} on average. "
            "At the best score they would be exact.",
        )
    else:
        yield from _with_wrong_link(trained)


def _without_link(trained: TrainingResult) -> Iterator[Finding]:
    limit = trained.errors(trained.step).limit_error
    detail = "Different values of η share a best score, so no link can tell them apart."
    if limit is not None:
        detail += f" Even at t*, the {link_name(trained)} is off by {amount(limit)} on average."
    if trained.pair.loss.has_link is None:
        unknown = "The search could not tell whether different values of η share a best score."
        yield TrainFinding("no_link", "warning", "None was found for this loss.", unknown)
    else:
        yield TrainFinding("no_link", "warning", "These scores are not probabilities.", detail)
    levels, share = collapse(trained) or ([], 0.0)
    if share >= _MOSTLY:
        at = text.listed([text.trimmed(level) for level in levels], "or")
        yield TrainFinding(
            "collapsed",
            "warning",
            f"{share:.0%} of them are at {at}.",
            "They keep the class and lose the probability, so no link can bring it back.",
        )


def _with_wrong_link(trained: TrainingResult) -> Iterator[Finding]:
    *_, chosen, matched, limit = trained.errors(trained.step)
    assert chosen is not None and matched is not None and limit is not None
    if limit < _UNSEEN:
        gist = "On this data it costs next to nothing."
        detail = "At the best score it is right for these values of η, but not for others."
        yield TrainFinding("link_mismatch", "info", gist, detail)
        return
    gist = "More data will not cure it."
    detail = f"Even at the best score, this link is off by {amount(limit)} on average."
    if chosen < matched - _UNSEEN:
        gist = "Here the wrong link happens to win."
        detail = (
            f"It offsets the fit's own error: {amount(chosen)} against {amount(matched)} for the "
            f"matching link. At the best score it would be {amount(limit)} against 0."
        )
    yield TrainFinding("link_mismatch", "warning", gist, detail)
    weight = trained.scene.weight
    if only_weight_mismatches(trained.scene):
        yield TrainFinding(
            "weight_left_in",
            "warning",
            f"It pushes probabilities {'up' if weight > 1 else 'down'}.",
            f"This link leaves the odds multiplied by {short_text(weight)}, which costs "
            f"{amount(limit)} on average even at the best score. The matching link undoes it.",
        )


def _about_run(trained: TrainingResult) -> Iterator[Finding]:
    ending = trained.run.ending
    if ending.kind == "diverging":
        infinite = np.isinf(trained.at().scores).any()
        gist = "Some scores are infinite." if infinite else "Scores grow without end."
        yield TrainFinding("diverging", "warning", gist, ending.reason)
    elif ending.kind == "unfinished":
        yield TrainFinding("unfinished", "info", "Training stopped short.", ending.reason)
    elif ending.kind == "local_minimum":
        yield TrainFinding("local_minimum", "info", "This may not be the best fit.", ending.reason)
    if empty := trained.run.empty_bins:
        gist = "1 bin holds no point." if empty == 1 else f"{empty} bins hold no point."
        yield TrainFinding("empty_bins", "info", gist, "An empty bin keeps the untrained score, 0.")


def _about_confidence(trained: TrainingResult) -> Iterator[Finding]:
    claimed, accuracy = confidence(trained) or (0, 0)
    # A model that is overconfident because it is too stiff fits its own points badly too.
    if claimed - accuracy >= _OVERCONFIDENT and fits_noise(trained):
        yield TrainFinding(
            "overfitting",
            "warning",
            "The model is overconfident.",
            f"It claims to be right {claimed:.0%} of the time. "
            f"On fresh points it is right {accuracy:.0%} of the time.",
        )


def _about_outliers(trained: TrainingResult, diagnosis: Diagnosis) -> Iterator[Finding]:
    shift, other = diagnosis.outlier_shift, diagnosis.compared_outlier_shift
    count = len(trained.scene.outliers)
    if shift is None:
        return
    points = "One point moves" if count == 1 else f"{count} points move"
    gist = f"{points} the probabilities by {amount(shift)} on average."
    detail = "That is against the same fit without the added points."
    if trained.compared and other is not None:
        detail = f"Under {loss_name(trained.compared)}, they move by {amount(other)}."
        if abs(shift - other) > _UNSEEN:
            moved_more = trained if shift > other else trained.compared
            detail += f" So {loss_name(moved_more)} is dragged further."
    severity: Severity = "warning" if max(shift, other or 0) >= _NOTABLE else "info"
    yield TrainFinding("outlier", severity, gist, detail)


def _about_split(trained: TrainingResult, split: ErrorDecomposition) -> Iterator[Finding]:
    if split.capacity >= _NOTABLE:
        remedies = ["more capacity" if MODELS[trained.scene.model].capacity else "a smooth curve"]
        remedies += ["less penalty"] if trained.scene.settings.penalty else []
        remedies += ["more steps"] if trained.run.steps >= trained.scene.settings.steps else []
        yield TrainFinding(
            "too_little_capacity",
            "warning" if split.capacity >= max(split.data, _LARGE) else "info",
            "This model cannot follow the best score.",
            f"Even with endless data it would be off by {amount(split.capacity)} on average. "
            f"Try {text.listed(remedies, 'or')}.",
        )
    if split.data >= _NOTABLE:
        yield TrainFinding(
            "too_little_data",
            "warning" if split.data >= _LARGE else "info",
            "More points would help.",
            "With endless data, the matching link's error would fall from "
            f"{amount(split.capacity + split.data)} to {amount(split.capacity)}.",
        )
    parts = {"too little capacity": split.capacity, "too little data": split.data}
    if not trained.pair.matched:
        parts = {"the wrong link": split.link} | parts
    shares = [f"{amount(part)} from {cause}" for cause, part in parts.items()]
    detail = f"Of {amount(sum(split))}: {text.listed(shares)}."
    if min(parts.values()) <= -_UNSEEN:
        detail += " A negative part happens to offset the others."
    largest = max(parts, key=parts.__getitem__)
    gist = "There is next to none." if sum(split) < _UNSEEN else f"Mainly {largest}."
    yield TrainFinding("error_split", "info", gist, detail)


def _about_compared_loss(trained: TrainingResult) -> Iterator[Finding]:
    if (compared := trained.compared) is None:
        return
    errors = compared.errors(trained.scene.step)
    detail = "It has no link."
    if errors.matched_error is not None:
        detail = f"Its matching link is off by {amount(errors.matched_error)} on average."
    if compared.run.ending.kind != "converged":
        detail += f" {compared.run.ending.reason}"
    gist = (
        f"With {loss_name(compared)}, the class is wrong {percent(errors.error_rate)} of the time."
    )
    yield TrainFinding("compared", "info", gist, detail)
