"""A scene of K classes as text: its key numbers, its caption, and its formulas in LaTeX."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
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
from scoreviz.notation.formulas import Lines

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


def true_texts(analysis: ClassAnalysis) -> list[str]:
    """Write each class's true probability."""
    return [text.probability(share) for share in analysis.scene.eta]


def score_texts(analysis: ClassAnalysis) -> list[str]:
    """Write each class's minimizing score, the range of such scores, or their limit."""
    pair, best = analysis.pair, analysis.minimizer
    shown = pair.shown(best.extremes)
    if best.kind != "unattained":
        return _ranges(shown.min(axis=0), shown.max(axis=0), text.trimmed)
    # Centring would send every finite score to +∞, and hide their differences.
    uncentred = pair.loss.shift == "invariant" and not pair.depends_on_shift
    limit = best.points[0] if uncentred else shown[0]
    return [f"→ {text.trimmed(score)}" for score in limit.tolist()]


def reported_texts(analysis: ClassAnalysis) -> list[str]:
    """Write each class's reported probability, or the range of its reports."""
    if (reading := analysis.reading) is None:
        return ["none"] * analysis.scene.count
    if analysis.agrees:
        return true_texts(analysis)
    return _ranges(reading.low, reading.high, text.probability)


def _ranges(low: Floats, high: Floats, written: Callable[[float], str]) -> list[str]:
    ends = zip(low.tolist(), high.tolist(), strict=True)
    return [" to ".join(dict.fromkeys(map(written, pair))) for pair in ends]


def key_numbers(analysis: ClassAnalysis) -> tuple[Readout, Readout, Readout, Readout]:
    """Return η, t* and the report, each led by the likeliest class, and the least risk."""
    lead, kind = analysis.likeliest[0], analysis.minimizer.kind
    name, unattained = CLASS_NAMES[lead], kind == "unattained"
    score = Readout(f"minimizer t* for {name}", "many", "a whole set")
    if kind == "unique":
        score = _led_by(lead, score.caption, score_texts(analysis))
    elif unattained:
        score = Readout(score.caption, "none", _heading(analysis))
    wording = f"{'reported limit' if unattained else 'reported'} for {name}"
    if analysis.reading is None:
        reported = Readout(wording, "none", "no link exists")
    elif analysis.probabilities is None:
        reported = Readout(wording, "none", reported_texts(analysis)[lead])
    else:
        reported = _led_by(lead, wording, reported_texts(analysis))
    method = "" if analysis.minimizer.exact else "numerical"
    risk = Readout(
        "infimum of the risk" if unattained else "minimum risk",
        text.trimmed(analysis.min_risk),
        "not attained" if unattained else method,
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


def weights_text(weight: Vector) -> str:
    """Write the class weights as a ratio."""
    return " : ".join(map(text.fraction, weight))


def caption(analysis: ClassAnalysis) -> str:
    """Return the caption that lets a figure be read on its own."""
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


_SOFTMAX = r"\mathrm{softmax}"
_WHERE_S = rf"s = {_SOFTMAX}(t)"
_LOSSES = {
    "cross_entropy": (r"\ell_y(t) = {-}\log s_y", _WHERE_S),
    "smoothed": (
        r"\ell_y(t) = {-}(1 - \varepsilon)\log s_y",
        r"\quad - \tfrac{\varepsilon}{K}\,\Sigma_k \log s_k",
        _WHERE_S,
    ),
    "focal": (r"\ell_y(t) = {-}(1 - s_y)^{\gamma}\log s_y", _WHERE_S),
    "exponential": (r"\ell_y(t) = e^{{-}t_y/(K-1)},\quad \Sigma_k\, t_k = 0",),
    "one_vs_rest": (
        r"\ell_y(t) = \log(1 + e^{{-}t_y})",
        r"\quad + \Sigma_{k \neq y} \log(1 + e^{t_k})",
    ),
    "squared": (r"\ell_y(t) = (1 - t_y)^2 + \Sigma_{k \neq y}\, t_k^2",),
    "softmax_twice": (rf"\ell_y(t) = {{-}}\log {_SOFTMAX}(s)_y", _WHERE_S),
    "crammer_singer": (r"\ell_y(t) = (1 + \mathrm{max}_{k \neq y}\, t_k - t_y)_{+}",),
}
_LINKS = {"softmax": rf"{_SOFTMAX}(t/T)_k", "sigmoid": r"\sigma(t_k)", "identity": "t_k"}
# Each loss's own link, up to the factor that makes it add up to 1.
_MATCHING_LINKS = {
    "cross_entropy": "e^{t_k}",
    "smoothed": r"(s_k - \varepsilon/K)",
    "focal": r"{-}(\partial\ell_k/\partial s_k)^{-1}",
    "exponential": "e^{t_k/(K-1)}",
    "one_vs_rest": r"\sigma(t_k)",
    "squared": "t_k",
    "softmax_twice": "e^{s_k}",
}


def loss_lines(pair: ClassLossLinkPair) -> Lines:
    """Return the loss as lines of LaTeX for a narrow column."""
    return tuple(_for_count(line, pair) for line in _LOSSES[pair.loss_spec.name])


def loss_in_one_line(pair: ClassLossLinkPair) -> Lines:
    """Return the loss as one line of LaTeX."""
    first, *rest = loss_lines(pair)
    ends = (rf",\ \ {line}" if line == _WHERE_S else line.removeprefix(r"\quad") for line in rest)
    return (first + "".join(ends),)


def link_lines(pair: ClassLossLinkPair) -> Lines:
    """Return the chosen link in LaTeX, or nothing for the matching link of a loss that has none."""
    if pair.link.name != MATCHED:
        return (f"q_k(t) = {_LINKS[pair.link.name]}",)
    if not pair.has_link:
        return ()
    own = _for_count(_MATCHING_LINKS[pair.loss_spec.name], pair)
    return (rf"q_k(t) \propto {own}" + (r"\,/\,w_k" if pair.weighted else ""),)


def matching_lines(pair: ClassLossLinkPair) -> Lines:
    """Return the matching link in LaTeX, or nothing if it is already chosen or does not exist."""
    return () if pair.matched else link_lines(replace(pair, link=Spec(MATCHED)))


def _for_count(latex: str, pair: ClassLossLinkPair) -> str:
    divided = f"/{pair.count - 1}" if pair.count > 2 else ""
    return latex.replace("/(K-1)", divided).replace("K", str(pair.count))
