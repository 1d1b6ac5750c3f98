"""A scene of K classes as text: its numbers by class, its key numbers and its caption."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from scoreviz.core.findings import Readout, match_note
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
