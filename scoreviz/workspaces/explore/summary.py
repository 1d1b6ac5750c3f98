"""The explorer's numbers as text: the key numbers, their exact forms, and the caption."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from unicodedata import numeric

from scoreviz.core.findings import Readout, match_note
from scoreviz.model.analysis import Analysis, Probe, RoundedLosses
from scoreviz.model.cost import Cost, NoCostReason
from scoreviz.model.exact import Log, Surd, exact_values
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.minimizer import Unattained
from scoreviz.model.scene import Scene
from scoreviz.notation import names, text
from scoreviz.notation.inline import marked, of_score
from scoreviz.notation.names import figure_name, link_name
from scoreviz.workspaces.explore.rounding import loss_text


def key_numbers(analysis: Analysis) -> tuple[Readout, Readout, Readout, Readout]:
    """Return η, the minimizer t*, the reported probability and the least risk, as text."""
    eta, minimizer = analysis.scene.eta, analysis.minimizer
    unattained = isinstance(minimizer, Unattained)
    method = "" if minimizer.exact else "numerical"
    forms = exact_forms(analysis.recognized.scene)
    read = reported(analysis)
    shown_form = "" if analysis.pair.matched or analysis.scene.precision else forms.reported
    risk_form = _if_new(forms.least_risk)
    as_fraction = text.fraction(eta)
    return (
        Readout(
            "true probability η", text.probability(eta), as_fraction if "/" in as_fraction else ""
        ),
        Readout("minimizer t*", "none", text.statement(minimizer))
        if unattained
        else Readout("minimizer t*", text.scores(minimizer), _if_new(forms.score) or method),
        read._replace(exact=shown_form),
        Readout(
            "infimum of the risk" if unattained else "minimum risk",
            text.trimmed(analysis.min_risk),
            "not attained" if unattained else risk_form or method,
        ),
    )


def _if_new(form: str) -> str:
    return "" if form.isdigit() else form


def reported(analysis: Analysis) -> Readout:
    """Return the reported probability as text, with a note on its error."""
    reading, error = analysis.reported, analysis.error
    caption = "limit of q(t)" if analysis.minimizer.kind == "unattained" else "reported q(t*)"
    if reading is None:
        return Readout(caption, "none", link_name(analysis.pair))
    if analysis.pair.matched and analysis.scene.precision is None:
        return Readout(caption, text.probability(analysis.scene.eta), "equals η")
    if reading.value is None or error is None:
        ends = dict.fromkeys(map(text.probability, reading))
        return Readout(caption, "none", " to ".join(ends))
    if analysis.pair.matched and not error:
        return Readout(
            caption, text.probability(reading.value), f"η, in {analysis.scene.precision}"
        )
    note = (
        f"{text.number(abs(error))} too {'high' if error > 0 else 'low'}"
        if error
        else "agrees here"
    )
    return Readout(caption, text.probability(reading.value), note)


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


_GLYPHS = {str(Fraction(numeric(glyph)).limit_denominator(8)): glyph for glyph in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}


class ExactForms(NamedTuple):
    """Exact values as text, such as ½ log 3. Each is empty if there is no exact form."""

    score: str = ""
    least_risk: str = ""
    reported: str = ""


def coefficient(number: Fraction) -> str:
    """Write a fraction that is about to multiply something, as in ½ or (3/7)."""
    return _GLYPHS.get(str(number)) or (f"({number})" if number.denominator > 1 else str(number))


def log_text(value: Log) -> str:
    """Write a multiple of a logarithm, as in ½ log 3."""
    if value.argument == 1:
        return "0"
    size = abs(value.factor)
    sign = "−" if value.factor < 0 else ""
    factor = f"{coefficient(size)} " if size != 1 else ""
    argument = f" {value.argument}" if value.argument.denominator == 1 else f"({value.argument})"
    return f"{sign}{factor}log{argument}"


def surd_text(value: Surd) -> str:
    """Write a multiple of a square root, as in √3/2."""
    if value.radicand == 1:
        return str(value.factor)
    top, bottom = value.factor.numerator, value.factor.denominator
    return f"{top if top != 1 else ''}√{value.radicand}{f'/{bottom}' if bottom != 1 else ''}"


def _probability_text(favour: Surd, against: Surd) -> str:
    if favour.radicand == against.radicand:
        return str(favour.factor / (favour.factor + against.factor))
    parts = sorted((favour, against), key=lambda part: part.radicand)
    return f"{surd_text(favour)}/({' + '.join(map(surd_text, parts))})"


@lru_cache(maxsize=4)
def exact_forms(scene: Scene) -> ExactForms:
    """Return the exact forms of the scene's minimizer, least risk and reported probability."""
    if (values := exact_values(scene)) is None:
        return ExactForms()
    risk, odds = values.least_risk, values.reported_odds
    return ExactForms(
        log_text(values.score),
        surd_text(risk) if isinstance(risk, Surd) else " + ".join(map(log_text, risk)),
        _probability_text(*odds) if odds else "",
    )


_NO_COST_NOTES = {
    NoCostReason.NO_REPORT: "q(t*) is not unique",
    NoCostReason.NO_PROBABILITY: "q(t*) is not a probability",
    NoCostReason.KINK: "H has a kink at q(t*)",
    NoCostReason.TOO_NEAR_AN_END: "q(t*) is too near 0 or 1",
}


def no_cost_note(analysis: Analysis, reason: NoCostReason) -> str:
    """Return the reason why the reported probability has no excess risk to show."""
    return _NO_COST_NOTES.get(reason) or names.missing_link(analysis.pair)


def cost_text(cost: Cost) -> str:
    """Write the excess risk of the reported probability, which may be infinite."""
    return "∞" if math.isinf(cost.excess) else text.number(cost.excess)
