"""The result of `explain`: a Python value that prints as text and converts to JSON."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from scoreviz.core.console import prints_anywhere
from scoreviz.core.findings import Finding, with_findings
from scoreviz.model.analysis import Analysis
from scoreviz.model.causes import CauseShare, causes
from scoreviz.model.cost import Cost, cost_of
from scoreviz.model.links.rounding import EXACT
from scoreviz.model.loss_link_pair import SaturationPoint
from scoreviz.model.minimizer import Minimizer, strict_json
from scoreviz.notation import names, text
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.drawable import PrintedResult
from scoreviz.plotting.markers import link_words
from scoreviz.workspaces.explore import summary
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.scene_kind import figure_of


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
    as_read: names.AsRead | None


def _saturation(found: SaturationPoint) -> dict[str, Any]:
    log_odds = None if found.eta is None else strict_json(found.log_odds)
    return {"score": found.score, "side": found.side, "eta": found.eta, "log_odds": log_odds}


def _stepwise(analysis: Analysis) -> dict[str, float | None] | None:
    score = analysis.scene.probe
    if score is None or not (steps := analysis.probe(score).stepwise):
        return None
    positive, negative = (None if math.isnan(value) else value for value in steps[1:])
    return {"score": score, "positive": positive, "negative": negative}


def _slopes_line(analysis: Analysis) -> str:
    if (slopes := analysis.slopes) is None:
        return summary.why_no_slopes(analysis)
    parts = zip(("positive term", "negative term", "sum"), slopes[1:], strict=True)
    line = "; ".join(f"{name} {summary.slope_text(tangent)}" for name, tangent in parts if tangent)
    return f"at t = {text.trimmed(slopes.score)}: {line}"


def _compared_row(name: str, other: Analysis) -> tuple[str, str]:
    read = "" if other.probability is None else f", reported {text.probability(other.probability)}"
    return "compared", f"{name}: {text.statement(other.minimizer)}{read}"


def _rows(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Yield the caption and the value of each line of numbers in the printed text."""
    yield from names.rows_as_read(analysis.scene.loss)
    for each in summary.key_numbers(analysis):
        notes = ", ".join(filter(None, (each.exact, each.note)))
        yield each.caption, f"{each.value}  ({notes})" if notes else each.value
    if isinstance(cost := cost_of(analysis), Cost) and cost.excess:
        yield "excess risk", f"{summary.loss_text(cost.excess)}  (of reporting this probability)"
    for end, where in summary.saturation_texts(analysis).items():
        yield f"reaches {end} for", where
    if analysis.scene.slopes:
        yield "slopes", _slopes_line(analysis)
    for other in analysis.compared:
        yield _compared_row(names.compared_loss_name(other.loss), other)
        if assumed := names.assumptions(other.scene.loss):
            yield "", f"where {'; '.join(assumed)}"
    for other in analysis.compared_eta:
        yield _compared_row(f"η = {text.fraction(other.scene.eta)}", other)
    for other in analysis.compared_links:
        yield _compared_row(unmarked(link_words(other.pair)[0]), other)
    if analysis.scene.probe is not None:
        probe = analysis.probe(analysis.scene.probe)
        yield "probe", ", ".join(summary.probe_lines(probe))
        if probe.stepwise:
            yield "step by step", summary.stepwise_line(probe.stepwise)


def explanation_of(analysis: Analysis) -> Explanation:
    """Build the public result from an analysis."""
    scene, loss, boundary = analysis.scene, analysis.loss, analysis.pair.objective.boundary
    cost, found, ends = cost_of(analysis), findings(analysis), analysis.saturation.items()
    rows = "\n".join(f"  {caption:<20}{value}" for caption, value in _rows(analysis))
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
        causes=causes(analysis.unrounded),
        compared=tuple(
            ComparedResult(str(each.scene.loss), each.minimizer, each.min_risk, each.probability)
            for each in analysis.compared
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
        as_read=names.as_read(scene.loss),
        cost=cost.excess if isinstance(cost, Cost) else None,
        precision=str(scene.precision or EXACT),
        saturation={"one" if end else "zero": at and _saturation(at) for end, at in ends} or None,
        stepwise=_stepwise(analysis),
        _text=with_findings(f"{unmarked(summary.caption(analysis))}\n\n{rows}", found),
        _figure_spec=partial(figure_of, scene),
    )
