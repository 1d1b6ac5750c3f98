"""The result of `explain`: a Python value that prints as text and converts to JSON."""

import math
from dataclasses import dataclass
from typing import Any

from scoreviz.core.console import prints_anywhere
from scoreviz.core.findings import Finding, Readout, with_findings
from scoreviz.model.analysis import Analysis
from scoreviz.model.causes import causes
from scoreviz.model.cost import NoCostReason, cost_of
from scoreviz.model.links.rounding import EXACT
from scoreviz.model.minimizer import Minimizer, strict_json
from scoreviz.model.risk_geometry import slopes_at_minimizer
from scoreviz.model.saturation import SaturationPoint, saturation_points
from scoreviz.notation import names, text
from scoreviz.notation.inline import unmarked
from scoreviz.notation.names import AsRead, as_read, assumptions, rows_as_read
from scoreviz.plotting.export.drawable import PrintedResult
from scoreviz.plotting.markers import link_words
from scoreviz.workspaces.explore import rounding, summary
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.plots.tangents import slope_text, why_no_slopes


@prints_anywhere
@dataclass(frozen=True)
class ComparedResult:
    """A compared loss. Each attribute means what it does in an `Explanation`."""

    loss: str
    minimizer: Minimizer
    min_risk: float
    probability: float | None


@prints_anywhere
@dataclass(frozen=True)
class ComparedEta:
    """A compared η. Each attribute means what it does in an `Explanation`."""

    eta: float
    minimizer: Minimizer
    min_risk: float
    probability: float | None


@prints_anywhere
@dataclass(frozen=True)
class ComparedLink:
    """A compared link. Each attribute means what it does in an `Explanation`."""

    link: str
    probability: float | None


@dataclass(frozen=True)
class CauseShare:
    """One cause of a link mismatch. `Explanation` documents the attributes."""

    cause: str
    share: float
    of: str


@prints_anywhere
@dataclass(frozen=True)
class Explanation(PrintedResult):
    """What `scoreviz.explain` returns. `print` it for the text, or take `to_dict()` for JSON.

    Attributes
    ----------
    eta : float
        The probability η of the positive class.
    loss : str
        The loss's name with its parameters, or its formula if one was typed.
    link : str
        The link's name with its parameters, or its formula if one was typed.
    weight : float
        The weight on the positive class.
    threshold : float
        The reported probability above which one acts.
    minimizer : object
        The best score t*. Its `kind` is 'unique', with `score`; 'set', with `intervals`; or
        'unattained', with `direction` (1, −1, or 0 for both ways) and `jump`, the finite score
        that is neared, or None. `exact` says whether a closed form gave it.
    min_risk : float
        The infimum over all scores of the conditional risk, which is the average loss at this η.
    probability : float or None
        The link's value at the minimizer, or its limit. None where there is no single finite
        value.
    bayes_class : int
        The likelier class: 1, −1, or 0 at η = ½.
    boundary : float or None
        The η at which the minimizer changes sign, under the class weight. None if it never does,
        or not at just one η.
    convex : bool or None
        Whether the loss is convex. Here and below, None means "could not be established".
    calibrated : bool or None
        Whether the minimizer has the sign of the Bayes class at every η.
    has_link : bool or None
        Whether some link gives q(t*) = η at every η.
    findings : tuple
        Most important first. Each has a `code`, a `severity` ('warning', 'info' or 'ok') and a
        `message`.
    causes : tuple
        Why the link mismatches, leading cause first; empty if it does not. Each has a `cause`
        ('link', 'scale', 'offset', 'weight', or two that all but cancel, as in 'offset+weight')
        and its `share`. The shares add up to what `of` names: 'error', which is `probability` − η,
        or where that is zero or undefined, 'mean_error', its mean size over all η. Rounding to a
        precision is no part of either.
    compared : tuple
        For each compared loss, its `loss`, `minimizer`, `min_risk` and `probability`, under the
        same link, weight and precision.
    compared_eta : tuple
        For each compared η, its `eta`, `minimizer`, `min_risk` and `probability`.
    compared_links : tuple
        For each compared link, its `link` and the `probability` that it reports at `minimizer`.
    equivalent_loss, equivalent_link : str or None
        The catalogue's name, with any parameters, of the function that a typed or made one agrees
        with. Agreement comes from a search. None if there is none, and for one chosen by name.
    cost : float or None
        How far the risk of the reported probability lies above `min_risk`: the Bregman divergence.
        Infinite for a certainty that can be wrong. None if the loss has no link, there is no single
        reported probability, H has a kink at it, or it is within 1e-300 of 0 or 1 but not equal.
    precision : str
        The type to which the score and `probability` are rounded, or 'exact'.
    saturation : dict or None
        With a precision, where the report reaches 'one' and 'zero'. Each is None if it never does,
        or has the first such `score`, the `side` of it (1 or −1) on which the others lie, and the
        `eta` with that minimizer and its `log_odds`, which are None if no η has it.
    stepwise : dict or None
        With a precision, a typed loss and a probe: the probe's `score`, and the loss on a
        `positive` and on a `negative` when every step of the formula is rounded. Either may be
        infinite, or None if a step is undefined.
    as_read : object or None
        How a typed loss was read: the `positive` and `negative` losses as text in t, the values of
        its `parameters`, and a list of what was `assumed`. None for a named loss.
    """

    eta: float
    loss: str
    link: str
    weight: float
    threshold: float
    minimizer: Minimizer
    min_risk: float
    probability: float | None
    bayes_class: int
    boundary: float | None
    convex: bool | None
    calibrated: bool | None
    has_link: bool | None
    findings: tuple[Finding, ...]
    causes: tuple[CauseShare, ...]
    compared: tuple[ComparedResult, ...]
    compared_eta: tuple[ComparedEta, ...]
    compared_links: tuple[ComparedLink, ...]
    equivalent_loss: str | None
    equivalent_link: str | None
    cost: float | None
    precision: str
    saturation: dict[str, Any] | None
    stepwise: dict[str, float | None] | None
    as_read: AsRead | None


def _with_notes(step: Readout) -> str:
    notes = ", ".join(filter(None, (step.exact, step.note)))
    return f"{step.value}  ({notes})" if notes else step.value


def _causes(analysis: Analysis) -> tuple[CauseShare, ...]:
    shares, here = causes(analysis.unrounded)
    whole = "error" if here else "mean_error"
    return tuple(CauseShare("+".join(cause), error, whole) for cause, error in shares)


def _saturation(found: SaturationPoint) -> dict[str, Any]:
    log_odds = None if found.eta is None else strict_json(found.log_odds)
    return {"score": found.score, "side": found.side, "eta": found.eta, "log_odds": log_odds}


def _slope_rows(analysis: Analysis) -> list[tuple[str, str]]:
    if (slopes := slopes_at_minimizer(analysis)) is None:
        return [("slopes", why_no_slopes(analysis))]
    parts = zip(("positive term", "negative term", "sum"), slopes[1:], strict=True)
    line = "; ".join(f"{name} {slope_text(tangent)}" for name, tangent in parts if tangent)
    return [("slopes", f"at t = {text.trimmed(slopes.score)}: {line}")]


def _compared_rows(analysis: Analysis) -> list[tuple[str, str]]:
    def row(name: str, other: Analysis) -> tuple[str, str]:
        line = f"{name}: {text.statement(other.minimizer)}"
        if other.probability is not None:
            line += f", reported {text.probability(other.probability)}"
        return "compared", line

    rows = []
    for other in analysis.compared:
        rows.append(row(names.compared_loss_name(other.loss), other))
        if assumed := assumptions(other.scene.loss):
            rows.append(("", f"where {'; '.join(assumed)}"))
    rows += [row(f"η = {text.fraction(each.scene.eta)}", each) for each in analysis.compared_eta]
    return rows + [row(unmarked(link_words(x.pair)[0]), x) for x in analysis.compared_links]


def explanation_of(analysis: Analysis) -> Explanation:
    """Build the public result from an analysis."""
    scene, loss = analysis.scene, analysis.loss
    boundary = analysis.pair.objective.boundary
    rows = rows_as_read(scene.loss)
    rows += [(step.caption, _with_notes(step)) for step in summary.key_numbers(analysis)]
    cost = cost_of(analysis)
    if not isinstance(cost, NoCostReason) and cost.excess:
        rows.append(("excess risk", f"{summary.cost_text(cost)}  (of reporting this probability)"))
    rows += [(f"reaches {end} for", at) for end, at in rounding.saturation_texts(analysis).items()]
    if scene.slopes:
        rows += _slope_rows(analysis)
    rows += _compared_rows(analysis)
    stepwise = None
    if scene.probe is not None:
        probe = analysis.probe(scene.probe)
        rows.append(("probe", ", ".join(summary.probe_lines(probe))))
        if probe.stepwise:
            rows.append(("step by step", summary.stepwise_line(probe.stepwise)))
            positive, negative = (None if math.isnan(v) else v for v in probe.stepwise[1:])
            stepwise = {"score": probe.score, "positive": positive, "negative": negative}
    ends = saturation_points(analysis).items()
    saturation = {"one" if end else "zero": at and _saturation(at) for end, at in ends}
    heading = [
        unmarked(summary.caption(analysis)),
        "",
        *(f"  {name:<20}{value}" for name, value in rows),
    ]
    found = findings(analysis)
    return Explanation(
        eta=float(scene.eta),
        loss=str(scene.loss),
        link=str(scene.link),
        weight=float(scene.weight),
        threshold=float(scene.threshold),
        minimizer=analysis.minimizer,
        min_risk=analysis.min_risk,
        probability=analysis.probability,
        bayes_class=analysis.bayes_class,
        boundary=None if boundary is None else float(boundary),
        convex=loss.convex,
        calibrated=loss.calibrated,
        has_link=loss.has_link,
        findings=found,
        causes=_causes(analysis),
        compared=tuple(
            ComparedResult(
                str(other.scene.loss), other.minimizer, other.min_risk, other.probability
            )
            for other in analysis.compared
        ),
        compared_eta=tuple(
            ComparedEta(float(other.scene.eta), other.minimizer, other.min_risk, other.probability)
            for other in analysis.compared_eta
        ),
        compared_links=tuple(
            ComparedLink(str(each.scene.link), each.probability) for each in analysis.compared_links
        ),
        equivalent_loss=str(analysis.equivalent_loss) if analysis.equivalent_loss else None,
        equivalent_link=str(analysis.equivalent_link) if analysis.equivalent_link else None,
        as_read=as_read(scene.loss),
        cost=None if isinstance(cost, NoCostReason) else cost.excess,
        precision=str(scene.precision or EXACT),
        saturation=saturation or None,
        stepwise=stepwise,
        _text=with_findings("\n".join(heading), found),
    )
