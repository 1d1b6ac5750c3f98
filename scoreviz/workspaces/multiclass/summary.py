"""The chain η → t* → reported probabilities for K classes, and the lines that name a scene."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from scoreviz.core.findings import Readout, match_note
from scoreviz.core.numbers import exact_text, short_text
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.catalogue import temperature_of
from scoreviz.model.multiclass.loss_link_pair import ClassLossLinkPair
from scoreviz.model.multiclass.vectors import CLASS_NAMES, Vector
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
    """As in 'A, B and D'."""
    return text.listed([CLASS_NAMES[k] for k in indices], conjunction)


def numbers(values: Iterable[float | Fraction]) -> str:
    return f"({', '.join(text.trimmed(float(value)) for value in values)})"


def true_texts(analysis: ClassAnalysis) -> list[str]:
    return [text.probability(share) for share in analysis.scene.eta]


def score_texts(analysis: ClassAnalysis) -> list[str]:
    """Each class's best score, the range of its best scores, or where its score heads."""
    pair, best = analysis.pair, analysis.minimizer
    shown = pair.shown(best.extremes)
    if best.kind != "unattained":
        return _ranges(shown.min(axis=0), shown.max(axis=0), text.trimmed)
    # Centring would send every finite score to +∞, and hide their differences.
    uncentred = pair.loss.shift == "invariant" and not pair.depends_on_shift
    limit = best.points[0] if uncentred else shown[0]
    return [f"→ {text.trimmed(score)}" for score in limit.tolist()]


def reported_texts(analysis: ClassAnalysis) -> list[str]:
    if (reading := analysis.reading) is None:
        return ["none"] * analysis.scene.count
    if analysis.agrees:
        return true_texts(analysis)
    return _ranges(reading.low, reading.high, text.probability)


def _ranges(low: Floats, high: Floats, written: Callable[[float], str]) -> list[str]:
    ends = zip(low.tolist(), high.tolist(), strict=True)
    return [" to ".join(dict.fromkeys(map(written, pair))) for pair in ends]


def chain(analysis: ClassAnalysis) -> tuple[Readout, Readout, Readout, Readout]:
    """True probability, best score and report, each led by the likeliest class; then the risk."""
    lead, kind = analysis.likeliest[0], analysis.minimizer.kind
    name, unattained = CLASS_NAMES[lead], kind == "unattained"
    score = Readout(f"best score for {name}", "many", "a whole set")
    if kind == "unique":
        score = _led_by(lead, score.caption, score_texts(analysis))
    elif unattained:
        score = Readout(score.caption, "none", _heading(analysis))
    said = f"{'reported limit' if unattained else 'reported'} for {name}"
    if analysis.reading is None:
        reported = Readout(said, "none", "no link exists")
    elif analysis.probabilities is None:
        reported = Readout(said, "none", reported_texts(analysis)[lead])
    else:
        reported = _led_by(lead, said, reported_texts(analysis))
    method = "" if analysis.minimizer.exact else "numerical"
    risk = Readout(
        "risk infimum" if unattained else "least risk",
        text.trimmed(analysis.min_risk),
        "never reached" if unattained else method,
    )
    true = _led_by(lead, f"true probability of {name}", true_texts(analysis))
    return true, score, reported, risk


def _led_by(lead: int, caption: str, values: Sequence[str]) -> Readout:
    others = [f"{CLASS_NAMES[k]} {value}" for k, value in enumerate(values) if k != lead]
    if len(others) > _MOST_IN_NOTE:
        others[_MOST_IN_NOTE:] = ["…"]
    return Readout(caption, values[lead], ", ".join(others))


def _heading(analysis: ClassAnalysis) -> str:
    sinking = [CLASS_NAMES[k] for k in analysis.minimizer.diverging]
    if len(sinking) > _MOST_IN_NOTE + 1:
        sinking[_MOST_IN_NOTE:] = ["…"]
    return f"{', '.join(sinking)} → −∞"


def loss_name(pair: ClassLossLinkPair) -> str:
    title, bracket, settings = text.in_sentence(pair.loss.title).partition(" (")
    name = _LOSS_NAMES.get(pair.loss_spec.name, f"{title} loss")
    return name + (bracket + settings if "=" in settings else "")


def named_link(link: Spec) -> str:
    """As in 'softmax at temperature 2', or 'a sigmoid each'."""
    if (temperature := temperature_of(link)) != 1:
        return f"softmax at temperature {short_text(temperature).replace('-', '−')}"
    names = {MATCHED: "the matching link", "sigmoid": "a sigmoid each"}
    return (names | {"identity": "the identity link"}).get(link.name, link.name)


def weights_text(weight: Vector) -> str:
    return " : ".join(map(text.fraction, weight))


def caption(analysis: ClassAnalysis) -> str:
    """What a figure must say to be read alone."""
    scene, pair = analysis.scene, analysis.pair
    link = named_link(scene.link).removeprefix("the ") if pair.has_link else "no link exists"
    if pair.loss.link and scene.link.name != MATCHED:
        link += match_note(pair.matched)
    exact = [exact_text(share).replace("-", "−") for share in scene.eta]
    short = max(map(len, exact)) <= _LONGEST_EXACT
    shares = ", ".join(exact if short else true_texts(analysis))
    parts = [f"η {'=' if short else '≈'} ({shares})", loss_name(pair), link]
    if set(scene.weight) != {1}:
        parts.append(f"class weights {weights_text(scene.weight)}")
    return " · ".join(parts)
