"""A scene of K classes in words: its numbers, its caption and its findings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from scoreviz.core.findings import Finding, Readout, match_note, ranked
from scoreviz.core.numbers import exact_text, short_text
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis, ClassLossLinkPair
from scoreviz.model.multiclass.catalogue import temperature_of
from scoreviz.model.multiclass.scene import CLASS_NAMES, Vector
from scoreviz.model.specs import MATCHED, Spec
from scoreviz.notation import text

_MOST_IN_NOTE = 2  # other classes named under a card's number
_LONGEST_EXACT = 7  # characters a class, for η to be written exactly in a caption
_LOSS_NAMES = {
    "smoothed": "label smoothing",
    "exponential": "exponential loss (SAMME)",
    "one_vs_rest": "one-against-the-rest loss",
    "softmax_twice": "cross-entropy after a second softmax",
    "crammer_singer": "Crammer–Singer loss",
}
# In the order in which findings are shown, after the warnings have been put first.
_HEADLINES = {
    "class_not_recovered": "Class not recovered",
    "no_link": "No link",
    "link_mismatch": "Link mismatch",
    "out_of_range": "Not a probability",
    "not_normalized": "Not a distribution",
    "unattained": "Not attained",
    "not_unique": "Many minimizers",
    "endpoint": "Edge",
    "link_matched": "Link matches",
    "eta_rescaled": "Rescaled",
    "bayes_tie": "Tie",
    "class_recovered": "Class recovered",
    "shift_dependent": "Scores were centred",
    "numerical": "Numerical result",
}
_WHY_NO_NAMED_LINK = {
    "smoothed": "Label smoothing mixes η with 1/K, and the matching link undoes that.",
    "focal": "Focal loss's scores are not log-probabilities, so it needs a link of its own.",
    "softmax_twice": "The loss applied softmax twice, so the link must do so too.",
}


def classes(indices: Iterable[int], conjunction: str = "and") -> str:
    """List the classes with these indices, as in 'A, B and D'."""
    return text.listed([CLASS_NAMES[k] for k in indices], conjunction)


def numbers(values: Iterable[float | Fraction]) -> str:
    """Write a vector, as in '(0.6, 0.3, 0.1)'."""
    return f"({', '.join(text.trimmed(float(value)) for value in values)})"


def reported_name(analysis: ClassAnalysis) -> str:
    """Return the name of the reported probabilities, which says if they are only a limit."""
    return "reported limit" if analysis.minimizer.kind == "unattained" else "reported"


def class_table(analysis: ClassAnalysis) -> dict[str, list[str]]:
    """Write each class's true probability, minimizing score and report, under their headings."""
    true = reported = [text.probability(share) for share in analysis.scene.eta]
    if (reading := analysis.reading) is None:
        reported = ["none"] * analysis.scene.count
    elif not analysis.agrees:
        reported = _ranges(reading.low, reading.high, text.probability)
    return {"true η": true, "minimizer t*": _scores(analysis), reported_name(analysis): reported}


def _scores(analysis: ClassAnalysis) -> list[str]:
    """Write each class's minimizing score, the range of such scores, or their limit."""
    pair, best = analysis.pair, analysis.minimizer
    shown = pair.shown(best.vertices())
    if best.kind != "unattained":
        return _ranges(shown.min(axis=0), shown.max(axis=0), text.trimmed)
    # Centring would send every finite score to +∞, and hide their differences.
    uncentred = pair.loss.shift == "invariant" and not pair.depends_on_shift
    limit = best.points[0] if uncentred else shown[0]
    return [f"→ {text.trimmed(score)}" for score in limit.tolist()]


def _ranges(low: Floats, high: Floats, written: Callable[[float], str]) -> list[str]:
    ends = zip(low.tolist(), high.tolist(), strict=True)
    return [" to ".join(dict.fromkeys(map(written, pair))) for pair in ends]


def key_numbers(analysis: ClassAnalysis) -> tuple[Readout, Readout, Readout, Readout]:
    """Return η, t* and the report, each led by the likeliest class, and the least risk."""
    lead, kind = analysis.likeliest[0], analysis.minimizer.kind
    name, (true, scores, reports) = CLASS_NAMES[lead], class_table(analysis).values()
    score = _led_by(lead, f"minimizer t* for {name}", scores)
    reported = _led_by(lead, f"{reported_name(analysis)} for {name}", reports)
    method = "" if analysis.minimizer.exact else "numerical"
    risk = Readout("minimum risk", text.trimmed(analysis.min_risk), method)
    if kind == "set":
        score = Readout(score.caption, "many", "a whole set")
    elif kind == "unattained":
        sinking = [CLASS_NAMES[k] for k in analysis.minimizer.diverging]
        score = Readout(score.caption, "none", f"{_at_most(_MOST_IN_NOTE + 1, sinking)} → −∞")
        risk = Readout("infimum of the risk", risk.value, "not attained")
    if analysis.probabilities is None:
        why = reports[lead] if analysis.reading else "no link exists"
        reported = Readout(reported.caption, "none", why)
    return _led_by(lead, f"true probability of {name}", true), score, reported, risk


def _led_by(lead: int, caption: str, values: Sequence[str]) -> Readout:
    others = [f"{CLASS_NAMES[k]} {value}" for k, value in enumerate(values) if k != lead]
    return Readout(caption, values[lead], _at_most(_MOST_IN_NOTE, others))


def _at_most(most: int, items: list[str]) -> str:
    return ", ".join(items if len(items) <= most else [*items[:_MOST_IN_NOTE], "…"])


def loss_name(pair: ClassLossLinkPair) -> str:
    """Return the name of the loss with its parameters, for use within a sentence."""
    title, bracket, settings = text.in_sentence(pair.loss.title).partition(" (")
    name = _LOSS_NAMES.get(pair.loss_spec.name, f"{title} loss")
    return name + (bracket + settings if "=" in settings else "")


def named_link(link: Spec) -> str:
    """Return the name of a link, as in 'softmax at temperature 2' or 'a sigmoid each'."""
    if (temperature := temperature_of(link)) != 1:
        return f"softmax at temperature {short_text(temperature).replace('-', '−')}"
    names = {MATCHED: "the matching link", "sigmoid": "a sigmoid each"}
    return (names | {"identity": "the identity link"}).get(link.name, link.name)


def link_name(pair: ClassLossLinkPair) -> str:
    """Return the name of the link in use, without an article."""
    return named_link(pair.link).removeprefix("the ") if pair.has_link else "no link exists"


def weights_text(weight: Vector) -> str:
    """Write the class weights as a ratio."""
    return " : ".join(map(text.fraction, weight))


def caption(analysis: ClassAnalysis) -> str:
    """Return the caption that lets a figure be read on its own."""
    scene, pair, link = analysis.scene, analysis.pair, link_name(analysis.pair)
    if pair.loss.link and scene.link.name != MATCHED:
        link += match_note(pair.matched)
    exact = [exact_text(share).replace("-", "−") for share in scene.eta]
    short = max(map(len, exact)) <= _LONGEST_EXACT
    shares = ", ".join(exact if short else map(text.probability, scene.eta))
    parts = [f"η {'=' if short else '≈'} ({shares})", loss_name(pair), link]
    if set(scene.weight) != {1}:
        parts.append(f"class weights {weights_text(scene.weight)}")
    return " · ".join(parts)


def findings(analysis: ClassAnalysis) -> tuple[Finding, ...]:
    """Return the findings about an analysis, with the most important first."""
    topics = (_about_link, _about_report, _about_minimizer, _about_class, _about_method)
    found = [finding for topic in topics for finding in topic(analysis)]
    return ranked(found, _HEADLINES, _tier)


def _tier(finding: Finding) -> int:
    """Put the warnings first, and last the remark that only some η have a link."""
    return 0 if finding.severity == "warning" else 2 if finding.code == "no_link" else 1


def fixable(analysis: ClassAnalysis) -> bool:
    """Return whether the matching link is not in use, and would give this η back."""
    return not analysis.pair.matched and not analysis.unrecoverable


def _about_link(analysis: ClassAnalysis) -> Iterator[Finding]:
    pair = analysis.pair
    if pair.loss.link is None:
        detail = "The minimizer shows only which class, if any, has a majority."
        yield Finding("no_link", "warning", "No link can recover η from the scores.", detail)
        return
    if pair.loss.bounded:
        yield _partial_link(analysis)
    if not pair.matched:
        yield Finding("link_mismatch", "warning", _symptom(analysis), _cause(pair))
    elif not analysis.unrecoverable:
        link = named_link(pair.link)
        link = link[0].upper() + link[1:]
        if pair.link.name == MATCHED and pair.matching_link:
            link += f", {named_link(pair.matching_link)},"
        detail = f"{link} gives q(t*) = η wherever a minimizer t* exists."
        gist = "The reported probabilities are the true ones."
        if analysis.minimizer.kind == "unattained":
            gist = "The link gives this η only as a limit."
        if pair.weighted:
            detail += " It also undoes the class weights."
        yield Finding("link_matched", "ok", gist, detail)


def _partial_link(analysis: ClassAnalysis) -> Finding:
    most = text.probability(analysis.pair.most_after_two_softmaxes)
    reason = f"A second softmax can give no class more than {most}"
    if analysis.unrecoverable:
        detail = f"{reason}, and none 0. Many values of η share this limit of the scores."
        return Finding("no_link", "warning", "No link can recover this η.", detail)
    detail = f"{reason}. Nearer the edges, many values of η share one limit of the scores."
    return Finding("no_link", "info", "A link exists only for some values of η.", detail)


def _symptom(analysis: ClassAnalysis) -> str:
    if analysis.agrees and analysis.minimizer.kind == "unattained":
        return "The link tends to this η, but is wrong at others."
    if analysis.agrees:
        return "The link is right at this η, but wrong at others."
    if analysis.reading is None or not (analysis.reading.adds_up and analysis.reading.in_range):
        return "These numbers are not the true probabilities."
    if not analysis.overconfidence or len(analysis.likeliest) == analysis.scene.count:
        return "The reported probabilities are not the true ones."
    way = "overconfident" if analysis.overconfidence > 0 else "underconfident"
    return f"The link is {way} in {classes(analysis.likeliest)}."


def _cause(pair: ClassLossLinkPair) -> str:
    if not pair.weighted:
        return _unweighted_cause(pair)
    if pair.unweighted.matched:
        return "The class weights are left in. The matching link divides them out."
    return f"{_unweighted_cause(pair.unweighted)} The class weights must be divided out too."


def _unweighted_cause(pair: ClassLossLinkPair) -> str:
    needed = pair.matching_link
    if needed is None:
        return _WHY_NO_NAMED_LINK[pair.loss_spec.name]
    if needed.name == "sigmoid":
        return "Each score is its own class's log-odds, so each needs its own sigmoid."
    if needed.name == "identity":
        return "These scores are already probabilities, so they need the identity link."
    scale = int(temperature_of(needed))
    if scale == 1:
        cooled = " at a temperature of 1" if pair.link.name == "softmax" else ""
        return f"These scores are log-probabilities, so they need softmax{cooled}."
    return (
        f"These scores are {scale} × log-probabilities, so softmax needs a temperature of {scale}."
    )


def _about_report(analysis: ClassAnalysis) -> Iterator[Finding]:
    reading = analysis.reading
    if reading is None:
        return
    if not reading.in_range:
        ends = reading.low if reading.low.min() < 0 else reading.high
        worst = int(ends.argmin() if ends.min() < 0 else ends.argmax())
        size = f"is {text.number(ends[worst])}" if np.isfinite(ends[worst]) else "has no bound"
        detail = f"The value reported for {CLASS_NAMES[worst]} {size}, outside [0, 1]."
        gist = "No probability is below 0 or above 1."
        yield Finding("out_of_range", "warning", gist, detail)
    if reading.value is not None and not reading.adds_up:
        gist = f"The reported values add up to {_total(reading.total)}, not 1."
        detail = "This link reads each score alone."
        yield Finding("not_normalized", "warning", gist, detail)
    if analysis.pair.depends_on_shift:
        detail = (
            "Adding one number to every score leaves the risk as it is, but changes what this "
            "link reports. It is shown for scores that add up to 0."
        )
        yield Finding("shift_dependent", "info", "The loss fixes only their differences.", detail)


def _total(total: float) -> str:
    """Write a sum that is not 1 so that it never reads as 1."""
    if text.number(total) == text.number(1):
        return f"1 {'+' if total > 1 else '−'} {text.number(abs(total - 1))}"
    return text.trimmed(total)


def _about_minimizer(analysis: ClassAnalysis) -> Iterator[Finding]:
    best, risk = analysis.minimizer, text.trimmed(analysis.min_risk)
    if absent := [k for k, share in enumerate(analysis.scene.eta) if not share]:
        gist = f"{classes(absent)} never occur{'s' if len(absent) == 1 else ''}."
        outcome = {
            "unique": "this loss still has a finite minimizer",
            "set": "a whole set of scores minimizes the conditional risk",
            "unattained": "there is no finite minimizer",
        }[best.kind]
        yield Finding("endpoint", "info", gist, f"η is on the simplex's edge, and {outcome}.")
    if best.kind == "unattained":
        detail = (
            f"The conditional risk falls toward its infimum {risk} as "
            f"{_scores_of(best.diverging)} → −∞, but no scores attain it."
        )
        if analysis.loss.shift == "constrained" and analysis.scene.count > 2:
            detail += " Other ways lead there too: this one is the limit of t* as η nears the edge."
        yield Finding("unattained", "info", "There is no minimizer.", detail)
    elif best.kind == "set":
        detail = f"The conditional risk is {risk} {_members(analysis)}."
        yield Finding("not_unique", "info", "The minimizer is not unique.", detail)


def _scores_of(indices: tuple[int, ...]) -> str:
    return f"the score{'s' if len(indices) > 1 else ''} of {classes(indices)}"


def _members(analysis: ClassAnalysis) -> str:
    best = analysis.minimizer
    corners = [numbers(point) for point in analysis.pair.shown(best.points)]
    where = f"at t = {corners[0]}"
    if len(corners) > 1:
        where = f"everywhere between t = {text.listed(corners)}"
    if best.falling:
        where += f", and with {_scores_of(best.falling)} lowered by any amount"
    return where


def _about_class(analysis: ClassAnalysis) -> Iterator[Finding]:
    likeliest, leaders = analysis.likeliest, analysis.minimizer.top_classes
    if len(likeliest) > 1:
        gist = f"{classes(likeliest)} are equally likely."
        detail = f"{'Either' if len(likeliest) == 2 else 'Any of them'} is a Bayes class."
        yield Finding("bayes_tie", "info", gist, detail)
    if analysis.class_recovered:
        which = "the" if len(likeliest) == 1 else "a"
        gist = f"The largest score picks {which} Bayes class, {classes(leaders, 'or')}."
        detail = {
            "unique": "So the minimizer decides as well as η itself would.",
            "set": "That holds for every minimizer.",
            "unattained": "That holds in the limit.",
        }[analysis.minimizer.kind]
        yield Finding("class_recovered", "ok", gist, detail)
        return
    verb = "misses" if not set(leaders) & set(likeliest) else "can miss"
    which = "class" if len(likeliest) == 1 else "classes"
    gist = f"The largest score {verb} the Bayes {which}, {classes(likeliest)}."
    yield Finding("class_not_recovered", "warning", gist, _why_missed(analysis))


def _why_missed(analysis: ClassAnalysis) -> str:
    weighted = analysis.pair.weighted
    if analysis.loss.needs_majority and 2 * max(analysis.weighted_eta) <= 1:
        start = "After the weights, no" if weighted else "No"
        return f"{start} class has a probability over ½, so equal scores do as well as any."
    leaders = analysis.minimizer.top_classes
    favoured = f"{classes(leaders)} {'leads' if len(leaders) == 1 else 'tie'}"
    return f"The class weights act as if η were {numbers(analysis.weighted_eta)}, where {favoured}."


def _about_method(analysis: ClassAnalysis) -> Iterator[Finding]:
    if (total := analysis.scene.typed_total) != 1:
        gist = f"The numbers given for η add up to {short_text(total)}, not 1."
        detail = f"Each was divided by that, so η = {numbers(analysis.eta)}."
        yield Finding("eta_rescaled", "info", gist, detail)
    if not analysis.minimizer.exact:
        detail = "The conditions for a minimum have one solution, which Newton's method found."
        yield Finding("numerical", "info", "No closed form gives these scores.", detail)
