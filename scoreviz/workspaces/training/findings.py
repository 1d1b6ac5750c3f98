"""A trained model in words: its key numbers, its caption and its findings."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from scoreviz.core.findings import Finding, Readout, Severity, ranked
from scoreviz.core.numbers import short_text
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_choice import Formula
from scoreviz.model.specs import link_title
from scoreviz.model.training import diagnostics
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.diagnostics import Diagnosis, ErrorDecomposition
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.scene import MODELS, TrainScene
from scoreviz.notation import names, text
from scoreviz.notation.inline import marked, of_score

ERROR_RATE = (
    "The error rate is how often the score's sign is the wrong class, on fresh points. "
    "The Bayes error is the lowest that it can be."
)
MEAN_ERROR = "The mean error is the average distance of the reported probability from η(x)."
EXCESS_RISK = "The excess risk is the mean loss on fresh points, less that of the minimizer t*."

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
    "diverging": "No finite minimizer",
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


def percent(share: float) -> str:
    """Write a proportion as a percentage with one decimal."""
    return f"{share:.1%}"


def amount(error: float) -> str:
    """Write an error or a risk to the three decimals that are known."""
    if math.isinf(error):
        return "∞"
    return text.number(error) if abs(error) >= 1000 else f"{error:z.3f}".replace("-", "−")


def link_name(trained: TrainingResult) -> str:
    """Return the name of the chosen link, as in 'logistic link'."""
    return f"{text.in_sentence(link_title(trained.scene.link.name))} link"


def loss_name(trained: TrainingResult) -> str:
    """Return the name of the loss, as in 'exponential loss', or its formula if it was typed."""
    if isinstance(trained.scene.loss, Formula):
        return f"the loss {text.formula_plain(trained.pair.loss.full_formula)}"
    return names.loss_name(trained.pair.loss)


def key_numbers(trained: TrainingResult) -> tuple[Readout, Readout, Readout]:
    """Return the error rate, the matching link's error, and the chosen link's or excess risk."""
    rate, bayes, excess, chosen, matched, _ = trained.errors
    first = Readout("error rate", percent(rate), f"Bayes error {percent(bayes)}", ERROR_RATE)
    second = Readout("matching link", "none", "for this loss", MEAN_ERROR, "muted")
    if matched is not None:
        second = Readout("matching link", amount(matched), "mean error", MEAN_ERROR, "blue")
    third = Readout("excess risk", amount(excess), "above t*", EXCESS_RISK)
    if chosen is not None and not trained.pair.matched:
        third = Readout(link_name(trained), amount(chosen), "mean error", MEAN_ERROR, "orange")
    return first, second, third


def _data_words(scene: TrainScene) -> str:
    title = f"η(x) = {scene.truth}" if scene.truth else PRESETS[scene.data].title
    words = ["Dragged curve" if scene.curve else title]
    words += [f"{scene.points:,} points", f"seed {scene.seed}"]
    if scene.noise:
        words.append(f"{100 * scene.noise:g}% label noise")
    if count := len(scene.outliers):
        words.append(f"{count} outlier" if count == 1 else f"{count} outliers")
    return ", ".join(words)


def _model_words(scene: TrainScene) -> str:
    kind, used = MODELS[scene.model], scene.settings
    settings = [f"{kind.capacity.name} = {used.capacity:,}"] if kind.capacity else []
    if used.penalty:
        settings.append(f"penalty = {used.penalty:g}")
    return f"{kind.title} ({', '.join(settings)})" if settings else kind.title


def caption(trained: TrainingResult) -> str:
    """Describe the scene in two sentences."""
    scene = trained.scene
    losses = (
        "the loss " * isinstance(each.scene.loss, Formula)
        + names.figure_name(each.scene.loss, each.pair.loss)
        for each in filter(None, (trained, trained.compared))
    )
    training = f"{_model_words(scene)}, trained with {' and with '.join(losses)}"
    if scene.weight != 1:
        training += f", class weight {short_text(scene.weight)}"
    if trained.pair.link:
        settings = str(scene.link).partition(":")[2]
        if isinstance(scene.link, LinkFormula):
            settings = of_score("q") + marked(trained.pair.link.formula)
        training += f", read with the {link_name(trained)}" + (f" ({settings})" if settings else "")
    if not trained.is_final:
        training += f", at step {trained.step:,} of {trained.run.steps:,}"
    return f"{_data_words(scene)}. {training}."


def findings(trained: TrainingResult, diagnosis: Diagnosis | None = None) -> tuple[Finding, ...]:
    """Return the findings at the step shown, with the most important first.

    Those that split the error by cause, or that measure the outliers' effect, need the `diagnosis`.
    """
    found = [*_about_loss(trained), *_about_link(trained), *_about_compared_loss(trained)]
    if not trained.is_final:
        where = f"This is step {trained.step:,} of {trained.run.steps:,}."
        found.append(Finding("mid_run", "info", where, "The scores are not final yet."))
    else:
        found += [*_about_run(trained), *_about_confidence(trained)]
        if diagnosis:
            found += _about_outliers(trained, diagnosis)
        if diagnosis and diagnosis.split:
            found += _about_split(trained, diagnosis.split)
    return ranked(found, _HEADLINES, lambda finding: finding.severity != "warning")


def _about_loss(trained: TrainingResult) -> Iterator[Finding]:
    loss, boundary = trained.pair.loss, trained.pair.objective.boundary
    if loss.calibrated is False and loss.symmetric:
        gist = "Even the minimizer can miss the Bayes class."
        detail = "More data does not change that. Choose another loss."
        yield Finding("not_calibrated", "warning", gist, detail)
    errors = trained.errors
    cost = (
        f"The error rate is {percent(errors.error_rate)}, and the Bayes error is "
        f"{percent(errors.bayes_error)}."
    )
    if boundary is None and not loss.symmetric:
        gist = "The minimizer has no single change of sign."
        yield Finding("sign_not_recovered", "info", gist, cost)
    elif boundary is not None and abs(boundary - Fraction(1, 2)) > _UNSEEN:
        gist = f"The minimizer changes sign at η = {text.probability(boundary)}, not at ½."
        yield Finding("boundary_shifted", "info", gist, cost)


def _about_link(trained: TrainingResult) -> Iterator[Finding]:
    if (error := trained.errors.matched_error) is None:
        yield from _without_link(trained)
    elif trained.pair.matched:
        own = f"The mean error of {amount(error)} is the fit's own."
        detail = f"{own} At the minimizer t* it would be 0."
        yield Finding("link_matched", "ok", "The link adds no error of its own.", detail)
    else:
        yield from _with_wrong_link(trained)


def _without_link(trained: TrainingResult) -> Iterator[Finding]:
    limit, objective = trained.errors.limit_error, trained.pair.objective
    gist, detail = names.link_range(objective)
    detail += "Some values of η share a minimizer, so no link can tell them apart."
    if limit is not None:
        detail += f" At t*, the {link_name(trained)} has a mean error of {amount(limit)} here."
    if trained.pair.loss.has_link is None:
        gist = "No link was found for this loss."
        detail = "The search could not tell whether different values of η share a minimizer."
    yield Finding("no_link", "warning", gist, detail)
    levels, share = diagnostics.collapse(trained) or ([], 0.0)
    if share >= _MOSTLY and not objective.recoverable_range:
        at = text.listed([text.trimmed(level) for level in levels], "or")
        detail = "Two values can hold a decision, but no link can recover η from them."
        yield Finding("collapsed", "warning", f"{share:.0%} of the scores are at {at}.", detail)


def _with_wrong_link(trained: TrainingResult) -> Iterator[Finding]:
    *_, chosen, matched, limit = trained.errors
    assert chosen is not None and matched is not None and limit is not None
    added, weight = chosen - matched, trained.scene.weight
    detail = (
        f"The mean error is {amount(chosen)}, against {amount(matched)} with the matching link. "
        f"At the minimizer t* it would be {amount(limit)}, against 0."
    )
    if added <= -_UNSEEN:
        gist = "Here the wrong link happens to win."
        detail += " The link's error offsets that of the fit."
    elif limit >= _UNSEEN:
        gist = "More data will not cure it."
    elif added >= _UNSEEN:
        gist = f"This link adds {amount(added)} to the mean error."
    else:
        gist = "On this data it adds next to no error."
    severity: Severity = "warning" if limit >= _UNSEEN or added >= _NOTABLE else "info"
    yield Finding("link_mismatch", severity, gist, detail)
    if limit >= _UNSEEN and diagnostics.only_weight_mismatches(trained.scene):
        yield Finding(
            "weight_left_in",
            "warning",
            f"It biases the probabilities {'upward' if weight > 1 else 'downward'}.",
            f"This link leaves the odds multiplied by {short_text(weight)}, which gives a mean "
            f"error of {amount(limit)} even at the minimizer t*. The matching link undoes it.",
        )


def _about_run(trained: TrainingResult) -> Iterator[Finding]:
    ending = trained.run.ending
    if ending.kind == "diverging":
        infinite = np.isinf(trained.scores).any()
        gist = "Some scores are infinite." if infinite else "The scores grow without bound."
        yield Finding("diverging", "warning", gist, ending.reason)
    elif ending.kind == "unfinished":
        yield Finding("unfinished", "info", "Training stopped short.", ending.reason)
    elif ending.kind == "local_minimum":
        yield Finding("local_minimum", "info", "This may not be the best fit.", ending.reason)
    if empty := trained.run.empty_bins:
        gist = "1 bin holds no point." if empty == 1 else f"{empty} bins hold no point."
        yield Finding("empty_bins", "info", gist, "An empty bin keeps the untrained score, 0.")


def _about_confidence(trained: TrainingResult) -> Iterator[Finding]:
    claimed, accuracy = diagnostics.confidence(trained) or (0, 0)
    # A model that is overconfident because it is too stiff fits its own points badly too.
    if claimed - accuracy >= _OVERCONFIDENT and diagnostics.fits_noise(trained):
        claim = f"Read with the matching link, it claims to be right {claimed:.0%} of the time."
        detail = f"{claim} On fresh points it is right {accuracy:.0%} of the time."
        yield Finding("overfitting", "warning", "The model is overconfident.", detail)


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
            detail += f" So {loss_name(moved_more)} is the more sensitive to outliers here."
    severity: Severity = "warning" if max(shift, other or 0) >= _NOTABLE else "info"
    yield Finding("outlier", severity, gist, detail)


def _about_split(trained: TrainingResult, split: ErrorDecomposition) -> Iterator[Finding]:
    """Yield the causes of the matching link's error.

    A wrong link's error is not split, since more data may lower the fit's error and not its own.
    """
    scene, total = trained.scene, split.capacity + split.data
    capacity, used = MODELS[scene.model].capacity, scene.settings
    whose = "the mean error" if trained.pair.matched else "the matching link's error"
    endless = "With endless data"
    if capacity:
        endless += f" and {capacity.name} held at {used.capacity:,}"
    if split.capacity >= _NOTABLE:
        remedies = ["more capacity" if capacity else "a smooth curve"]
        remedies += ["less penalty"] if used.penalty else []
        stopped = trained.run.ending.kind == "unfinished" and trained.run.steps >= used.steps
        remedies += ["more steps"] if stopped else []
        detail = f"{endless}, {whose} would be {amount(split.capacity)}."
        detail += f" Try {text.listed(remedies, 'or')}."
        if capacity and scene.capacity is None:
            detail += " The default capacity grows with the number of points."
        severity: Severity = "warning" if split.capacity >= max(split.data, _LARGE) else "info"
        gist = "With these settings the model cannot follow t*."
        yield Finding("too_little_capacity", severity, gist, detail)
    if split.data >= _NOTABLE:
        severity = "warning" if split.data >= _LARGE else "info"
        detail = f"{endless}, it would fall from {amount(total)} to {amount(split.capacity)}."
        yield Finding("too_little_data", severity, f"More points would lower {whose}.", detail)
    largest = "capacity" if split.capacity > split.data else "data"
    cause = "is next to none" if total < _UNSEEN else f"comes mainly from too little {largest}"
    detail = (
        f"Of its {amount(total)}, too little capacity accounts for {amount(split.capacity)} "
        f"and too little data for {amount(split.data)}."
    )
    if split.data <= -_UNSEEN:
        detail += " This sample happens to do better than endless data would."
    if abs(split.link) >= _UNSEEN:
        change = "raises" if split.link > 0 else "lowers"
        detail += f" The {link_name(trained)} {change} the error by {amount(abs(split.link))}."
    yield Finding("error_split", "info", f"{whose.capitalize()} {cause}.", detail)


def _about_compared_loss(trained: TrainingResult) -> Iterator[Finding]:
    if (compared := trained.compared) is None:
        return
    errors = compared.errors
    detail = "That loss has no matching link."
    if errors.matched_error is not None:
        detail = f"Its matching link has a mean error of {amount(errors.matched_error)}."
    if compared.run.ending.kind != "converged":
        detail += f" {compared.run.ending.reason}"
    gist = f"With {loss_name(compared)}, the error rate is {percent(errors.error_rate)}."
    yield Finding("compared", "info", gist, detail)
