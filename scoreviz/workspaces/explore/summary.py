"""The explorer's numbers as text: the key numbers, the caption, and remarks on single values."""

import math

from scoreviz.core.findings import Readout, match_note
from scoreviz.model.analysis import Analysis, Probe, RoundedLosses
from scoreviz.model.exact import exact_forms
from scoreviz.model.functions import evaluate, sigmoid
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_link_pair import SaturationPoint
from scoreviz.model.losses.loss import TangentLine
from scoreviz.model.minimizer import Interval, Unattained
from scoreviz.notation import text
from scoreviz.notation.inline import marked, of_score
from scoreviz.notation.names import figure_name, link_name

_RELATIONS = {1: "≥", -1: "≤"}
_LOG_ODDS_OF_A_TAIL = 12  # beyond this, η or 1 − η is written with an exponent


def key_numbers(analysis: Analysis) -> tuple[Readout, Readout, Readout, Readout]:
    """Return η, the minimizer t*, the reported probability and the least risk, as text."""
    scene, best, least = analysis.scene, analysis.minimizer, text.trimmed(analysis.min_risk)
    forms, read = exact_forms(analysis.recognized.scene), reported(analysis)
    fraction = written if "/" in (written := text.fraction(scene.eta)) else ""
    eta = Readout("true probability η", text.probability(scene.eta), fraction)
    if not analysis.pair.matched and not scene.precision:
        read = read._replace(exact=forms.reported)
    if isinstance(best, Unattained):
        score = Readout("minimizer t*", "none", text.statement(best))
        return eta, score, read, Readout("infimum of the risk", least, "not attained")
    method = "" if best.exact else "numerical"
    score = Readout("minimizer t*", text.scores(best), _if_new(forms.score) or method)
    return eta, score, read, Readout("minimum risk", least, _if_new(forms.least_risk) or method)


def _if_new(form: str) -> str:
    return "" if form.isdigit() else form


def range_text(reading: Interval) -> str:
    """Write a range of probabilities, or one value if its ends look alike."""
    return " to ".join(dict.fromkeys(map(text.probability, reading[:2])))


def reported(analysis: Analysis) -> Readout:
    """Return the reported probability as text, with a note on its error."""
    value, error, precision = analysis.probability, analysis.error, analysis.scene.precision
    caption = "limit of q(t)" if analysis.minimizer.kind == "unattained" else "reported q(t*)"
    if analysis.reported is None:
        return Readout(caption, "none", link_name(analysis.pair))
    if analysis.pair.matched and precision is None:
        return Readout(caption, text.probability(analysis.scene.eta), "equals η")
    if value is None:
        return Readout(caption, "none", range_text(analysis.reported))
    note = f"η, in {precision}" if analysis.pair.matched else "agrees here"
    if error:
        note = f"{text.number(abs(error))} too {'high' if error > 0 else 'low'}"
    return Readout(caption, text.probability(value), note)


def probe_lines(probe: Probe) -> list[str]:
    """Return the score, risk, slope and probability at the probe, one to a line."""
    slope = "no slope here" if probe.slope is None else f"slope {text.magnitude(probe.slope)}"
    read = [] if probe.probability is None else [f"read as {text.probability(probe.probability)}"]
    return [f"t = {text.number(probe.score)}", f"risk {text.magnitude(probe.risk)}", slope, *read]


def stepwise_line(steps: RoundedLosses) -> str:
    """Return each class's loss at the probe when every step of the formula is rounded."""
    positive, negative = loss_text(steps.positive), loss_text(steps.negative)
    return f"in {steps.precision}: loss {positive} on +1, {negative} on −1"


def caption(analysis: Analysis) -> str:
    """Return the caption that lets a figure be read on its own, with its formulas marked."""
    scene, pair = analysis.scene, analysis.pair
    loss = figure_name(scene.loss, analysis.loss)
    if analysis.loss.numerical:
        name = of_score("φ") if analysis.loss.symmetric else ""
        loss = f"loss {name}{loss} (solved numerically)"
    link = link_name(pair)
    if pair.link and isinstance(scene.link, LinkFormula):
        link = f"link {of_score('q')}{marked(pair.link.formula)}"
    if pair.matching and pair.link is not pair.matching:
        link += match_note(pair.matched)
    parts = [f"η = {text.fraction(scene.eta)}", loss, link]
    if scene.weight != 1:
        parts.append(f"class weight {text.fraction(scene.weight)}")
    if 2 * scene.threshold != 1:
        parts.append(f"threshold {text.fraction(scene.threshold)}")
    if scene.precision:
        parts.append(str(scene.precision))
    return " · ".join(parts)


def slope_text(tangent: TangentLine) -> str:
    """Format a slope, as in '+0.188', or at a kink as in '−0.750 left, 0 right'."""
    left, right = (text.number(each, signed=True) for each in tangent[1:])
    return f"{left} left, {right} right" if tangent.is_kink else left


def why_no_slopes(analysis: Analysis) -> str:
    """Say why the analysis has no `slopes`."""
    if isinstance(analysis.minimizer, Unattained):
        return "no minimizer at which slopes could cancel"
    return "the loss has no slope at t*"


def _eta_text(log_odds: float) -> str:
    """Write the η that has these log-odds, which may be too near 0 or 1 for any float."""
    if abs(log_odds) < _LOG_ODDS_OF_A_TAIL:
        return text.probability(float(evaluate(sigmoid, log_odds)))
    exponent, digits = divmod(-abs(log_odds) / math.log(10), 1)
    mantissa, carried = f"{10**digits:.2e}".split("e")
    small = f"{mantissa}e−{-int(exponent) - int(carried):.6g}"
    return f"1 − {small}" if log_odds > 0 else small


def saturated_scores(found: SaturationPoint) -> str:
    """Write the scores that are reported as exactly 0 or 1, as in 't ≥ 17.329'."""
    near_one = 0 < 1 - abs(found.score) < 1e-3  # where a clipped link ends
    size = text.probability(abs(found.score)) if near_one else text.trimmed(abs(found.score))
    if found.score < 0:
        size = f"−({size})" if " " in size else f"−{size}"
    return f"t {_RELATIONS[found.side]} {size}"


def saturated_etas(found: SaturationPoint) -> str:
    """Write the η that have those scores, as in 'η ≥ 1 − 2.98e−8', or nothing if none do."""
    if found.eta is None:
        return ""
    if math.isinf(found.log_odds):
        return "every η"
    return f"η {_RELATIONS[found.eta_side]} {_eta_text(found.log_odds)}"


def saturation_texts(analysis: Analysis) -> dict[int, str]:
    """Say where the report reaches 1 and 0, for each of the two that it does reach."""
    return {
        end: f"{saturated_scores(found)} ({saturated_etas(found) or 'beyond every minimizer'})"
        for end, found in analysis.saturation.items()
        if found
    }


def loss_text(value: float) -> str:
    """Write a loss that may be infinite or undefined."""
    return "undefined" if math.isnan(value) else text.number(value).lstrip("+")
