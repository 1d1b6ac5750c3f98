"""The chain η → t* → reported probability, and the lines that name a scene."""

from scoreviz.core.findings import Readout, match_note
from scoreviz.model.analysis import Analysis, Probe, RoundedLosses
from scoreviz.model.minimizer import Unattained
from scoreviz.notation import text
from scoreviz.notation.names import link_name, loss_name
from scoreviz.workspaces.explore.exact import exact_forms
from scoreviz.workspaces.explore.rounding import paid


def chain(analysis: Analysis) -> tuple[Readout, Readout, Readout, Readout]:
    """True η, best score, reported probability and least risk."""
    eta, minimizer = analysis.scene.eta, analysis.minimizer
    unattained = isinstance(minimizer, Unattained)
    method = "" if minimizer.exact else "numerical"
    forms = exact_forms(analysis.scene)
    read = reported(analysis)
    shown_form = "" if analysis.pair.matched or analysis.scene.precision else forms.reported
    risk_form = _if_new(forms.least_risk)
    as_fraction = text.fraction(eta)
    return (
        Readout(
            "true probability η", text.probability(eta), as_fraction if "/" in as_fraction else ""
        ),
        Readout("best score t*", "none", text.statement(minimizer))
        if unattained
        else Readout("best score t*", text.scores(minimizer), _if_new(forms.score) or method),
        read._replace(exact=shown_form),
        Readout(
            "risk infimum" if unattained else "least risk",
            text.trimmed(analysis.min_risk),
            "never reached" if unattained else risk_form or method,
        ),
    )


def _if_new(form: str) -> str:
    return "" if form.isdigit() else form


def reported(analysis: Analysis) -> Readout:
    reading, error = analysis.reported, analysis.error
    caption = "reported limit" if analysis.minimizer.kind == "unattained" else "reported"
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
    slope = "no slope here" if probe.slope is None else f"slope {text.magnitude(probe.slope)}"
    read = [] if probe.probability is None else [f"read as {text.probability(probe.probability)}"]
    return [f"t = {text.number(probe.score)}", f"risk {text.magnitude(probe.risk)}", slope, *read]


def stepwise_line(steps: RoundedLosses) -> str:
    return f"in {steps.precision}: +1 pays {paid(steps.positive)}, −1 pays {paid(steps.negative)}"


def caption(analysis: Analysis) -> str:
    """What a figure must say to be read alone."""
    scene, pair = analysis.scene, analysis.pair
    loss = loss_name(analysis.loss)
    if analysis.loss.numerical:
        name = "φ(t) = " if analysis.loss.symmetric else ""
        loss = f"loss {name}{analysis.loss.full_formula} (solved numerically)"
    link = link_name(pair)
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
