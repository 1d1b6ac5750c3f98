"""The findings about a two-class scene, as plain sentences with the most important first."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from scoreviz.core.findings import Finding, Severity, ranked
from scoreviz.model.analysis import Analysis
from scoreviz.model.causes import causes, score_falls_with_eta, size_ratio
from scoreviz.model.link_choice import split_shift
from scoreviz.model.links.rounding import Precision
from scoreviz.model.loss_choice import MadeLoss
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.losses.loss import Loss
from scoreviz.model.losses.properties import shared_score, sign_change, wrong_sign_eta
from scoreviz.model.minimizer import Posterior, ScoreSet, Unattained, Unique, sign_of
from scoreviz.notation import names, text
from scoreviz.workspaces.explore.summary import loss_text, saturation_texts

_MOST_STRETCHES = 3  # of wrong decisions, that one sentence lists
# In the order in which findings are shown.
_HEADLINES = {
    "not_calibrated": "Not classification-calibrated",
    "link_mismatch": "Link mismatch",
    "saturated": "Saturated",
    "boundary_shifted": "Boundary shifted",
    "no_link": "No link",
    "out_of_range": "Not a probability",
    "endpoint": "Endpoint",
    "unattained": "Not attained",
    "not_unique": "Many minimizers",
    "decision_flip": "Decisions flip",
    "sign_not_recovered": "Sign not recovered",
    "bayes_tie": "Tie",
    "rounded": "Rounded",
    "link_matched": "Link matches",
    "sign_recovered": "Sign recovered",
    "convex": "Convex",
    "not_convex": "Not convex",
    "recognized": "Recognised",
    "numerical": "Numerical result",
}
_LAST_AS_INFO = ("not_calibrated", "boundary_shifted")  # they lead only as warnings


def findings(analysis: Analysis) -> tuple[Finding, ...]:
    """Return the findings about an analysis, with the most important first."""
    exact, precision = analysis.unrounded, analysis.scene.precision
    found = [*_about_loss(analysis.pair.objective), *_about_link(exact, rounded=bool(precision))]
    for topic in (_about_searches, _about_minimizer, _about_sign, _about_decisions):
        found += topic(exact)
    if precision:
        found += _about_rounding(analysis, precision)
    return ranked(found, _HEADLINES, lambda f: f.severity == "info" and f.code in _LAST_AS_INFO)


@lru_cache(maxsize=32)
def _about_loss(objective: Objective) -> tuple[Finding, ...]:
    """Return the findings that depend only on the loss and the class weight."""
    loss, found = objective.loss, []
    if loss.calibrated is False and (eta := wrong_sign_eta(loss)):
        found.append(_not_calibrated(objective, eta))
    if objective.boundary is not None and 2 * objective.boundary != 1:
        found.append(_boundary_shifted(objective, objective.boundary))
    if loss.has_link is False and (shared := shared_score(loss)):
        first, second = (text.fraction(objective.eta_seen_as(eta)) for eta in shared[:2])
        witness = loss.minimizer(Posterior.of(shared.first))
        same = f"share the minimizer {text.trimmed(shared.score)}"
        if isinstance(witness, Unattained):
            same = f"both approach their infimum as {text.statement(witness)}"
        gist, detail = names.link_range(objective)
        detail += f"The values η = {first} and η = {second} {same}, so no link tells them apart."
        found.append(Finding("no_link", "warning", gist, detail))
    if loss.numerical:
        gist = "These results come from a search, not a proof."
        found.append(Finding("numerical", "info", gist, _numerical_summary(loss)))
    return tuple(found)


@lru_cache(maxsize=32)
def _score_threshold(objective: Objective) -> str:
    """Return a sentence that gives the score at η = ½, or nothing if that is 0 or not unique."""
    best = objective.optimum(Fraction(1, 2)).minimizer
    if objective.matching is None or not isinstance(best, Unique) or not best.score:
        return ""
    return f" Threshold the score at t = {text.trimmed(best.score)}, where η = ½."


def _not_calibrated(objective: Objective, eta: Fraction) -> Finding:
    loss = objective.loss
    best = text.statement(loss.minimizer(Posterior.of(eta)))
    unweighted = ", unweighted," if objective.weight != 1 else ""
    bayes, side = ("+1", "positive") if 2 * eta > 1 else ("−1", "negative")
    detail = (
        f"At η = {text.fraction(eta)}{unweighted} the Bayes class is {bayes}, yet a score that is "
        f"not {side} does as well as any: {best}."
    )
    if loss.symmetric:
        gist = "This loss can pick the wrong class."
        return Finding("not_calibrated", "warning", gist, detail)
    gist = "The score's sign can pick the wrong class."
    if sign_change(loss) not in (None, Fraction(1, 2)):  # the shifted boundary gives the warning
        return Finding("not_calibrated", "info", gist, detail)
    fix = _score_threshold(objective)
    return Finding("not_calibrated", "info" if fix else "warning", gist, detail + fix)


def _boundary_shifted(objective: Objective, boundary: Fraction) -> Finding:
    own = sign_change(objective.loss) != Fraction(1, 2)
    cause = "This loss treats the two classes differently"
    if objective.weight != 1:
        weight = f"class +1 has the weight {text.fraction(objective.weight)}"
        cause = f"{cause}, and {weight}" if own else weight.capitalize()
    gist = f"The sign changes at η = {text.probability(boundary)}, not ½."
    where = "Except between" if score_falls_with_eta(objective, boundary) else "Between"
    detail = f"{where} these two values of η, the sign misses the Bayes class. {cause}."
    severity: Severity = "warning" if own else "info"
    return Finding("boundary_shifted", severity, gist, detail + _score_threshold(objective))


def _not_convex(loss: Loss) -> str:
    """Return a sentence on the chord that shows the loss not to be convex, if one was found."""
    if not loss.chord:
        return ""
    low, high = map(text.trimmed, loss.chord)
    curve = "φ" if loss.symmetric else "one side"
    return f"It is not convex: {curve} rises above the chord from t = {low} to {high}."


def _numerical_summary(loss: Loss) -> str:
    claims = {
        "convex": loss.convex,
        "classification-calibrated": loss.calibrated,
        "invertible by a link": loss.has_link,
    }
    parts = []
    if held := [claim for claim, holds in claims.items() if holds]:
        parts.append(f"The search finds this loss {text.listed(held)}.")
    if loss.chord:
        parts.append(_not_convex(loss))
    if open_claims := [claim for claim, holds in claims.items() if holds is None]:
        parts.append(f"Whether it is {text.listed(open_claims, 'or')} could not be established.")
    return " ".join(parts)


def _about_link(analysis: Analysis, *, rounded: bool) -> Iterator[Finding]:
    pair, reading = analysis.pair, analysis.reported
    if pair.link is None or reading is None:
        return
    if pair.matched:
        undone = " It also undoes the class weight." if pair.objective.weight != 1 else ""
        detail = f"The {names.link_name(pair)} gives q(t*) = η whenever 0 < η < 1."
        start = "Before rounding, the" if rounded else "The"
        gist = f"{start} reported probability is the true one."
        if isinstance(analysis.minimizer, Unattained):
            gist = f"{start} link gives this η only as a limit."
            limit = f"q(t) → {analysis.scene.eta} as {text.statement(analysis.minimizer)}"
            detail += f" Here there is no t*, and {limit}."
        yield Finding("link_matched", "ok", gist, detail + undone)
    elif pair.matching is not None:
        gist, detail = _mismatch_gist(analysis), _mismatch_detail(analysis)
        yield Finding("link_mismatch", "warning", gist, detail)
    if reading.low < 0 or reading.high > 1:
        value = reading.low if reading.low < 0 else reading.high
        size = f"is {text.number(value)}" if math.isfinite(value) else "has no bound"
        gist = "No probability is below 0 or above 1."
        detail = f"The reported value {size}, outside [0, 1]."
        yield Finding("out_of_range", "warning", gist, detail)


def _about_searches(analysis: Analysis) -> Iterator[Finding]:
    """Yield whether a made loss is convex, and which named loss or link agrees with the scene's."""
    if isinstance(analysis.scene.loss, MadeLoss):
        if chord := _not_convex(analysis.loss):
            gist = "Training may end in a local minimum."
            yield Finding("not_convex", "info", gist, chord)
        else:
            gist = "A search finds this loss convex."
            yield Finding("convex", "info", gist, "A search is not a proof.")
    if agreements := " ".join(filter(None, names.agreements(analysis))):
        detail = "That is a comparison at many scores, not a proof."
        yield Finding("recognized", "info", agreements, detail)


def _about_minimizer(analysis: Analysis) -> Iterator[Finding]:
    minimizer, risk = analysis.minimizer, text.trimmed(analysis.min_risk)
    best = text.statement(minimizer)
    outcome = f"this loss still has one finite minimizer, {best}"
    if isinstance(minimizer, Unattained):
        outcome = "there is no finite minimizer"
        falls = f"The conditional risk falls toward its infimum {risk} as {best}"
        detail = f"{falls}, but no score attains it."
        yield Finding("unattained", "info", "There is no minimizer.", detail)
    elif isinstance(minimizer, ScoreSet):
        outcome = "a whole set of scores minimizes the conditional risk"
        detail = f"Every score in {text.scores(minimizer)} has the same risk, {risk}."
        yield Finding("not_unique", "info", "The minimizer is not unique.", detail)
    if analysis.at_endpoint:
        only = text.class_name(analysis.bayes_class)
        detail = f"At η = {analysis.scene.eta} the class is certain, and {outcome}."
        yield Finding("endpoint", "info", f"Only class {only} ever occurs.", detail)


def _about_sign(analysis: Analysis) -> Iterator[Finding]:
    bayes, objective = analysis.bayes_class, analysis.pair.objective
    best = text.statement(analysis.minimizer)
    if bayes == 0:
        detail = f"At η = ½ both classes are equally likely, so there is no Bayes class; {best}."
        yield Finding("bayes_tie", "info", "Neither class is likelier.", detail)
    elif sign_of(analysis.minimizer) == bayes:
        side = "positive" if bayes > 0 else "negative"
        subject = {
            "unique": f"The minimizer t* is {side}",
            "set": f"Every minimizer is {side}",
            "unattained": f"The conditional risk falls toward {side} scores",
        }[analysis.minimizer.kind]
        detail = f"{subject}, and the Bayes class is {text.class_name(bayes)}."
        gist = f"The score's sign picks the Bayes class, {text.class_name(bayes)}."
        yield Finding("sign_recovered", "ok", gist, detail)
    else:
        detail = f"The Bayes class is {text.class_name(bayes)}, but {best}."
        if objective.weight != 1 and objective.boundary is not None:
            moved = text.probability(objective.boundary)
            detail += f" With this class weight, the sign changes at η = {moved}."
        if not objective.loss.symmetric:
            detail += _score_threshold(objective)
        gist = "The score's sign misses the Bayes class."
        yield Finding("sign_not_recovered", "warning", gist, detail)


def _about_decisions(analysis: Analysis) -> Iterator[Finding]:
    flips, threshold = analysis.pair.flips, float(analysis.scene.threshold)
    if not flips:
        return
    ranges = [f"from {text.probability(low)} to {text.probability(high)}" for low, high in flips]
    detail = f"A threshold of {text.fraction(analysis.scene.threshold)} "
    if len(flips) == 1 and threshold in flips[0] and not {0.0, 1.0} & set(flips[0]):
        real = flips[0][1] if flips[0][0] == threshold else flips[0][0]
        detail += f"is really one at η = {text.probability(real)}, so it "
    flipped = analysis.decision_flipped
    included = ", this η included" if flipped else ""
    detail += f"decides wrongly for η {text.listed(ranges[:_MOST_STRETCHES])}{included}."
    gist = f"The decision is wrong at {'this η' if flipped else 'some other η'}."
    yield Finding("decision_flip", "warning" if flipped else "info", gist, detail)


def _about_rounding(analysis: Analysis, precision: Precision) -> Iterator[Finding]:
    ends = [f"{end} for {where}" for end, where in saturation_texts(analysis).items()]
    where = "No finite score is reported as 0 or 1." if analysis.pair.link else ""
    if ends:
        where = f"The reported probability is {', and '.join(ends)}."
    if lost := next(_losses_to_rounding(analysis, precision), None):
        gist, detail = f"In {precision} {lost[0]}", f"{where} {lost[1]}".strip()
        yield Finding("saturated", "warning", gist, detail)
    elif where:
        rounded, exact = analysis.probability, analysis.unrounded.probability
        effect, threshold = "leaves this probability as it is", float(analysis.scene.threshold)
        if rounded is not None and exact is not None and rounded != exact:
            effect = f"moves this probability by {text.number(abs(rounded - exact))}"
            if (rounded > threshold) != (exact > threshold):
                where += " Here rounding crosses the threshold, and changes the decision."
        yield Finding("rounded", "info", f"Rounding to {precision} {effect}.", where)


def _losses_to_rounding(analysis: Analysis, precision: Precision) -> Iterator[tuple[str, str]]:
    """Yield a gist and a detail for each typed loss that overflows, and each saturated score."""
    link, best, probe = analysis.pair.link, analysis.minimizer, analysis.scene.probe
    if probe is not None and (steps := analysis.probe(probe).stepwise):
        exact = map(float, analysis.loss.terms(probe))
        for whom, rounded, true in zip(("positive", "negative"), steps[1:], exact, strict=True):
            if math.isfinite(true) and not math.isfinite(rounded):
                gist = f"the loss on a {whom} at t = {text.trimmed(probe)} is {loss_text(rounded)}."
                exactly = f"its exact value is {loss_text(true)}"
                yield gist, f"That is the formula worked step by step; {exactly}."
    score = best.score if isinstance(best, Unique) else None
    for name, t in (("the minimizer", score), ("the probe", probe)):
        if link and t is not None and precision.saturates(link, t):
            gist = f"{name} is reported as exactly {float(precision.report(link, t)):.0f}."
            yield gist, "All scores out here tie, so rank on the scores themselves."


_TENDENCIES = {
    "toward_half": "are underconfident, biased toward ½",
    "away_from_half": "are overconfident, biased away from ½",
    "up": "are biased upward",
    "down": "are biased downward",
    "mixed": "are distorted",
}
_RATIOS = {0.5: "half", 2.0: "twice"}
# What a link takes the score for, given what the score is and its size against that.
_READ_AS = {
    ("half the log-odds", 0.5): "the full log-odds",
    ("the log-odds", 2.0): "half the log-odds",
}


def _mismatch_gist(analysis: Analysis) -> str:
    """Return one sentence on whether a mismatched link gets the class wrong too."""
    if analysis.error == 0:
        if isinstance(analysis.minimizer, Unattained):
            return "The link tends to this η, but is wrong at others."
        return "The link is right at this η, but wrong at others."
    if not analysis.bayes_class:
        return "The probability should be ½."
    if analysis.pair.keeps_sign:
        return "The class is right, but the probability is not."
    if analysis.probability is None:
        return "The probability is wrong, and at times the class."
    if (analysis.probability - 0.5) * analysis.bayes_class > 0:
        return "The class is right here, but not the probability."
    return "The reported probability misses the Bayes class."


def _mismatch_detail(analysis: Analysis) -> str:
    """Return the leading cause of a link mismatch, with each cause's share or its effect."""
    pair, found = analysis.pair, causes(analysis)
    leading = _cause(found[0].cause, pair)
    if len(found) > 1:
        whole = "error" if found[0].of == "error" else "mean error over all η"
        shares = {x.cause.replace("+", " with "): text.number(x.share, signed=True) for x in found}
        listed = ", ".join(f"{cause} {share}" for cause, share in shares.items())
        return f"{leading}. The shares of the {whole} are: {listed}."
    _, scale, offset = split_shift(pair.chosen)
    unshifted = pair.objective.weight == scale == 1 and not offset
    if unshifted and (meaning := analysis.recognized.loss.meaning):
        start = "For 0 < η < 1 the" if analysis.at_endpoint else "The"
        misread = "does not invert that"
        if read_as := _READ_AS.get((meaning, size_ratio(pair) or 1)):
            misread = f"reads it as {read_as}"
        leading = f"{start} minimizer is {meaning}, but the {names.link_name(pair)} {misread}"
    return f"{leading}. The probabilities {_TENDENCIES[pair.tendency]}."


def _cause(cause: str, pair: LossLinkPair) -> str:
    if cause == "link":
        if ratio := size_ratio(pair):
            return f"This loss's minimizer is {_RATIOS[ratio]} the score that this link expects"
        return "This link is not the inverse of this loss's minimizer t*(η)"
    _, scale, offset = split_shift(pair.chosen)
    weight = text.fraction(pair.objective.weight)
    sentences = {
        "scale": f"The link multiplies every score by {text.fraction(scale)}",
        "offset": f"The link adds an offset of {text.fraction(offset)} to every score",
        "weight": f"The link does not undo the class weight of {weight}",
        "link+scale": "The scale nearly fits this link to this loss, but not quite",
        "offset+weight": "The offset nearly undoes the class weight, but not quite",
    }
    return sentences[cause].replace(" -", " −")
