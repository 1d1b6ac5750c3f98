"""The derivation for a scene: from the conditional risk to what the chosen link reports.

The logistic and exponential losses are worked in full, and hinge loss piece by piece. Any other
loss gets the condition for a stationary point, and its solution. Formulas are display text, as in
the catalogue. In them, P stands for the factor of the loss on class +1, which is η or w η.
"""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreviz.core.numbers import short_text
from scoreviz.model.analysis import Analysis
from scoreviz.model.exact import coefficient, exact_forms, is_simple, reported_log_odds
from scoreviz.model.minimizer import Unattained, Unique, sign_of
from scoreviz.model.specs import Spec
from scoreviz.notation import names, text
from scoreviz.notation.formulas import Lines, formulas, risk_definition, risk_lines
from scoreviz.notation.latex import expression, lines_of
from scoreviz.workspaces.explore.summary import range_text

MOST_STEPS = 7


class DerivationStep(NamedTuple):
    """One step of a derivation."""

    title: str
    reason: str
    formulas: Lines  # LaTeX with η as a letter, so that a drag typesets nothing
    result: str  # at the scene's η
    warning: bool = False


class _Worked(NamedTuple):
    """The lines of a loss that is worked in full."""

    risk: str
    derivatives: Lines
    solution: Lines
    curvature: str
    exponent: str  # e to this power equals the odds at t*


_WORKED = {
    "logistic": _Worked(
        "C = P log(1 + e^{−t}) + (1 − η) log(1 + e^{t})",
        (
            "φ′(t) = −e^{−t} / (1 + e^{−t}) = −1 / (1 + e^{t})",
            "C′ = −P / (1 + e^{t}) + (1 − η) e^{t} / (1 + e^{t})",
            "C′ = ((1 − η) e^{t} − P) / (1 + e^{t})",
        ),
        ("(1 − η) e^{t} = P", "e^{t} = P / (1 − η)", "t^{*} = log(P / (1 − η))"),
        "C′′ = P e^{t} / (1 + e^{t})² + (1 − η) e^{t} / (1 + e^{t})² > 0",
        "t",
    ),
    "exponential": _Worked(
        "C = P e^{−t} + (1 − η) e^{t}",
        ("φ′(t) = −e^{−t}", "C′ = −P e^{−t} + (1 − η) e^{t}"),
        ("(1 − η) e^{t} = P e^{−t}", "e^{2t} = P / (1 − η)", "t^{*} = ½ log(P / (1 − η))"),
        "C′′ = P e^{−t} + (1 − η) e^{t} > 0",
        "2t",
    ),
}
_HINGE_PIECES = (
    "C = P (1 − t) for t ≤ −1",
    "C = P (1 − t) + (1 − η) (1 + t) for |t| ≤ 1",
    "C = (1 − η) (1 + t) for t ≥ 1",
)
_STATIONARY = "A stationary point is a score at which C′ = 0."


def derive(analysis: Analysis) -> list[DerivationStep]:
    """Return the steps that apply at the scene's η, in order."""
    solved = analysis.recognized.unrounded
    worked = _WORKED.get(solved.scene.loss.name)
    of_loss, of_link = names.agreements(analysis)
    steps = [_risk(solved, worked, of_loss)]
    if solved.scene.loss.name == "hinge":
        steps += _hinge(solved)
    elif worked:
        steps += [_derivative(solved, worked.derivatives), _worked_solution(solved, worked)]
    else:
        steps += [_derivative(solved, ()), _solution(solved)]
    if not isinstance(solved.minimizer, Unattained):
        steps += [_uniqueness(solved, worked), _sign(solved, worked)]
    steps.append(_matching_link(solved, worked))
    if solved.pair.link:
        steps.append(_chosen_link(solved, of_link, bool(analysis.scene.precision)))
    return steps


def _risk(analysis: Analysis, worked: _Worked | None, agreement: str) -> DerivationStep:
    reason = "The conditional risk C is the average loss of the score t at this η."
    if analysis.scene.weight != 1:
        reason += f" Class +1 has the weight w = {text.fraction(analysis.scene.weight)}."
    lines = risk_lines(analysis.pair.objective) + formulas(analysis).loss
    lines += _latex(analysis, worked.risk) if worked else ()
    general = f"C = {risk_definition(analysis.loss.symmetric, 'P')}"
    here = _substituted(analysis, worked.risk if worked else general)
    return DerivationStep("Conditional risk", f"{reason} {agreement}".strip(), lines, here)


def _derivative(analysis: Analysis, worked: Lines) -> DerivationStep:
    reason, rule = "Differentiate in t, with η fixed.", "C′ = P ℓ₊′(t) + (1 − η) ℓ₋′(t)"
    if analysis.loss.symmetric:
        reason += " By the chain rule, φ(−t) gives −φ′(−t)."
        rule = "C′ = P φ′(t) − (1 − η) φ′(−t)"
    if analysis.loss.corners:
        reason += " This holds away from the kinks and jumps of the loss."
    here = _substituted(analysis, worked[-1] if worked else rule)
    return DerivationStep("Derivative", reason, _latex(analysis, rule, *worked), here)


def _worked_solution(analysis: Analysis, worked: _Worked) -> DerivationStep:
    if isinstance(analysis.minimizer, Unattained):
        sign = "negative" if analysis.scene.eta else "positive"
        result = f"C′ is {sign} at every t, so there is no stationary point. {_outcome(analysis)}"
        return DerivationStep("Stationary point", _STATIONARY, (), result, warning=True)
    positive, negative = _factors(analysis)
    odds = str(ratio) if is_simple(ratio := positive / negative) else text.probability(ratio)
    solved = f"e^{{{worked.exponent}}} = {_factor(positive)} / {_factor(negative)} = {odds}"
    reason = f"{_STATIONARY} For 0 < η < 1, solve that for t."
    lines, result = _latex(analysis, *worked.solution), f"{solved}. {_outcome(analysis)}"
    return DerivationStep("Stationary point", reason, lines, result)


def _solution(analysis: Analysis) -> DerivationStep:
    """State the condition for a stationary point, and whether the minimizer meets it."""
    symmetric, reason = analysis.loss.symmetric, _STATIONARY
    condition = "P φ′(t) = (1 − η) φ′(−t)" if symmetric else "P ℓ₊′(t) = −(1 − η) ℓ₋′(t)"
    lines, result = _latex(analysis, condition), _outcome(analysis)
    if isinstance(analysis.minimizer, Unique):
        if not analysis.at_endpoint and (solution := formulas(analysis).minimizer):
            lines += solution
            if symmetric and "½" in analysis.loss.minimizer_formula.partition(" for ")[2]:
                reason += " Below ½, swap the classes and negate t*."
        if (slopes := analysis.slopes) is None or slopes.risk.is_kink:
            result += " C has no derivative there, so it is not a stationary point."
        elif slopes.positive and slopes.negative and not slopes.risk.left:
            both = text.number(slopes.positive.left), text.number(slopes.negative.left)
            result += " The two terms have the slopes {} and {} there, which cancel.".format(*both)
    warning = isinstance(analysis.minimizer, Unattained)
    return DerivationStep("Stationary point", reason, lines, result, warning)


def _hinge(analysis: Analysis) -> list[DerivationStep]:
    slopes = [text.trimmed(analysis.probe(score).slope or 0) for score in (-2, 0, 2)]
    pieces = "The loss has a kink, so C is made of three straight pieces that meet at t = ±1."
    in_order = f"From left to right, their slopes are {text.listed(slopes)}."
    least = (
        "C is least at a kink where its slope turns from negative to positive, or all along a "
        "piece whose slope is 0."
    )
    return [
        DerivationStep("Linear pieces", pieces, _latex(analysis, *_HINGE_PIECES), in_order),
        DerivationStep("Minimizer", least, (), _outcome(analysis)),
    ]


def _outcome(analysis: Analysis) -> str:
    """Say what the minimizer is at the scene's η, and whether it was found numerically."""
    minimizer = analysis.minimizer
    method = "" if _is_proved(analysis) else " This was found numerically."
    if isinstance(minimizer, Unattained):
        return (
            f"C tends to its infimum, {text.trimmed(analysis.min_risk)}, as "
            f"{text.statement(minimizer)}. The infimum is not attained: there is no t*.{method}"
        )
    statement, form = text.statement(minimizer), exact_forms(analysis.scene).score
    if form not in ("", "0"):
        statement = f"t* = {form} = {text.scores(minimizer)}"
    return f"The minimum is at {statement}.{method}"


def _is_proved(analysis: Analysis) -> bool:
    return analysis.minimizer.exact and not analysis.loss.numerical


def _uniqueness(analysis: Analysis, worked: _Worked | None) -> DerivationStep:
    if worked:
        reason = "The second derivative is positive at every t, so C is strictly convex."
        result = "The stationary point is therefore the only minimizer."
        return DerivationStep("Uniqueness", reason, _latex(analysis, worked.curvature), result)
    reason = "A stationary point need not be a minimizer, unless C is convex."
    if analysis.loss.convex and isinstance(analysis.scene.loss, Spec):
        reason = "The loss is convex, so C is convex, and every local minimum is a global one."
    elif analysis.loss.convex is False:
        reason = "The loss is not convex, so a stationary point need not be a minimizer."
    if not isinstance(analysis.minimizer, Unique):
        result = f"The minimizer is not unique: C is least on {text.scores(analysis.minimizer)}."
    elif _is_proved(analysis):
        result = "At this η, the exact solution has only one minimizer."
    else:
        result = "The search found one minimizer. That does not prove that there is no other."
    return DerivationStep("Uniqueness", reason, (), result)


def _sign(analysis: Analysis, worked: _Worked | None) -> DerivationStep:
    sign, bayes = sign_of(analysis.minimizer), analysis.bayes_class
    picked = f"class {text.class_name(sign)}" if sign else "no class"
    truth = f"The Bayes class is {text.class_name(bayes)}" if bayes else "The two classes tie"
    rule = f"sign(t^{{*}}) = sign({'η − ½' if analysis.scene.weight == 1 else 'P − (1 − η)'})"
    reason = "The Bayes class is the more probable class. A score predicts the class of its sign."
    result = f"{truth}, {'and' if sign == bayes else 'but'} the sign of t* picks {picked}."
    lines = _latex(analysis, rule) if worked else ()
    return DerivationStep("Bayes class", reason, lines, result, warning=sign != bayes)


def _matching_link(analysis: Analysis, worked: _Worked | None) -> DerivationStep:
    title, matching = "Matching link", analysis.pair.matching
    reason = "A link turns a score into a probability. The matching link recovers η from t*."
    if matching is None:
        result = "A search could not establish whether this loss has one."
        if analysis.loss.has_link is False:
            result = "This loss has none, because its minimizer does not determine every η."
        return DerivationStep(title, reason, (), result, warning=True)
    if worked:
        power = f"e^{{−{worked.exponent}^{{*}}}}"
        weight = "" if analysis.scene.weight == 1 else "w "
        lines = _latex(analysis, f"{power} = (1 − η) / (P)", f"η = 1 / (1 + {weight}{power})")
        return DerivationStep(title, f"{reason} For 0 < η < 1, solve C′ = 0 for η.", lines, "")
    lines = _lines_of(f"η = {matching.formula}")
    return DerivationStep(title, f"{reason} At a minimizer t, it gives:", lines, "")


def _chosen_link(analysis: Analysis, agreement: str, rounded: bool) -> DerivationStep:
    pair, reading = analysis.pair, analysis.reported
    assert reading is not None
    verdict = f", which {'matches' if pair.matched else 'does not match'} this loss"
    if pair.link is pair.matching or pair.loss.has_link is None:
        verdict = ""
    reason = f"{agreement} The score is read with the {names.link_name(pair)}{verdict}.".strip()
    if rounded:
        reason += " The numbers here are before any rounding."
    lines, eta = formulas(analysis).link, text.probability(analysis.scene.eta)
    values = range_text(reading)
    if isinstance(analysis.minimizer, Unattained):
        limits = values.replace(" to ", " and ")
        result = f"There is no t* to read. As {text.statement(analysis.minimizer)}, q → {limits}."
    elif analysis.probability is None:
        result = f"Over the minimizers, q runs from {values}, while η = {eta}."
    elif pair.matched or not analysis.error:
        result = f"q(t*) = {eta}{' = η' if pair.matched else ', which happens to equal η'}."
    else:
        value = " = ".join(filter(None, [exact_forms(analysis.scene).reported, values]))
        side = "above" if analysis.error > 0 else "below"
        result = f"q(t*) = {value}, which is {side} η = {eta}."
    if not pair.matched and not analysis.at_endpoint:
        lines += _misreading(analysis)
    return DerivationStep("Chosen link", reason, lines, result, warning=not pair.matched)


def _misreading(analysis: Analysis) -> Lines:
    """Write q(t*) in terms of η, if both the loss and the link are logistic or exponential."""
    if (found := reported_log_odds(analysis.scene)) is None:
        return ()
    power, shift = found
    first = "η" if analysis.scene.weight == 1 else "(w η)"
    raised = "" if power == 1 else f"^{{{_signed(power)}}}"
    favour, against = f"{first}{raised}", f"(1 − η){raised}"
    if 2 * power == 1:
        favour, against = "√(P)", "√(1 − η)"
    if shift:
        against = f"e^{{{_signed(-shift)}}} {against}"
    return _latex(analysis, f"q(t^{{*}}) = {favour} / ({favour} + {against})")


_lines_of, _expression = lru_cache(maxsize=32)(lines_of), lru_cache(maxsize=64)(expression)


def _latex(analysis: Analysis, *lines: str) -> Lines:
    factor = "η" if analysis.scene.weight == 1 else "w η"
    return tuple(
        _expression(line.replace("P", factor)).replace(r" \text{for}", r"\quad\text{for}")
        for line in lines
    )


def _factors(analysis: Analysis) -> tuple[Fraction, Fraction]:
    return analysis.scene.weight * analysis.scene.eta, 1 - analysis.scene.eta


def _substituted(analysis: Analysis, line: str) -> str:
    positive, negative = map(_factor, _factors(analysis))
    line = line.replace("P", positive).replace("(1 − η)", negative)
    return f"At η = {text.fraction(analysis.scene.eta)}, {line}."


def _signed(number: Fraction) -> str:
    return short_text(number).replace("-", "−")


def _factor(number: Fraction) -> str:
    written = coefficient(number) if is_simple(number) else text.probability(number)
    return f"({written})" if " " in written else written
