"""Questions whose answers, and typical wrong answers, the model works out from a scene."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.numbers import parse_number
from scoreviz.model.analysis import Analysis, Probe, analyze
from scoreviz.model.minimizer import Unattained, Unique, sign_of
from scoreviz.model.scene import Scene
from scoreviz.report import text
from scoreviz.report.explore.exact import exact_forms

_NO_SCORE = re.compile(
    r"(there is )?(none|no (finite )?(best )?(score|minimi[sz]er|solution))|undefined"
    r"|(it )?does ?n[o']t exist|unattained|not attained"
)
_INFINITE = re.compile(r"[+\-−]?\s*(∞|inf|infinity)")


class Reply(NamedTuple):
    right: bool
    message: str = ""


class Choice(NamedTuple):
    text: str
    reply: Reply


class ChoiceQuestion(NamedTuple):
    prompt: str
    choices: tuple[Choice, ...]

    @property
    def solution(self) -> str:
        return next(choice.text for choice in self.choices if choice.reply.right).rstrip(".")


class NumberQuestion(NamedTuple):
    prompt: str
    value: float | None  # None: there is no such number
    exact_form: str = ""
    mistakes: tuple[tuple[float, str], ...] = ()

    @property
    def solution(self) -> str:
        if self.value is None:
            return "none"
        return " = ".join(filter(None, dict.fromkeys([self.exact_form, text.trimmed(self.value)])))

    def check(self, answer: str) -> Reply:
        """Raises InputError for text that is no answer at all."""
        typed = (
            answer[:400].strip().lower().rstrip(".").replace("≈", "=").rpartition("=")[2].strip()
        )
        if not typed:
            raise InputError("Type a number, a formula such as log(3)/2, or 'none'.")
        if _NO_SCORE.fullmatch(typed):
            return Reply(True) if self.value is None else Reply(False, "There is one here.")
        if _INFINITE.fullmatch(typed):
            hint = "Infinity is a direction, not a score. If no score is best, answer 'none'."
            return Reply(False, hint if self.value is None else "The answer is finite.")
        given, slack = _read_answer(typed)
        if self.value is not None and _near(given, self.value, slack):
            return Reply(True)
        for mistake, message in self.mistakes:
            if _near(given, mistake, slack):
                return Reply(False, message)
        if self.value is None:
            return Reply(False, "Whatever score you pick, one farther out has a smaller risk.")
        if math.isclose(given, self.value, rel_tol=0.1):
            return Reply(False, "It is close. Give three digits, or the exact form.")
        return Reply(False)


Question = ChoiceQuestion | NumberQuestion


def _read_answer(typed: str) -> tuple[float, float]:
    """The value, and how far rounding or cutting off may have moved it."""
    try:
        number = parse_number(typed, "The answer")
    except InputError:
        from scoreviz.model.formula.typed_loss import constant_value  # slow to import

        # On paper, ln3 and 1/2 log 3 are clear enough.
        typed = re.sub(r"(ln|log|sqrt)(\d+)(?![\w(])", r"\1 \2", typed)
        return constant_value(re.sub(r"^(-?\d+/\d+) *(?=[a-z√])", r"\1*", typed)), 0
    if abs(number) > 1e300:
        raise InputError("That number is too large.")
    digits = re.fullmatch(r"[+\-−]?(\d*)(?:[.,](\d+))? ?(%?)", typed)
    if not digits or len((digits[1] + (digits[2] or "")).lstrip("0")) < 2:
        return float(number), 0
    places = len(digits[2] or "") + 2 * bool(digits[3])
    return float(number), 0.51 * 10.0**-places if places else 0


def _near(given: float, value: float, slack: float) -> bool:
    return math.isclose(given, value, rel_tol=2e-3, abs_tol=slack)


def _variants(scene: Scene) -> list[tuple[str, Analysis]]:
    """The scenes that a student solves by mistake."""
    others = [name for name in ("logistic", "exponential") if name != scene.loss.name]
    found = [(f"{name} {{}}", scene.changed(loss=name)) for name in others]
    if scene.weight != 1:
        found.insert(0, ("{} without the class weight", scene.changed(weight=1)))
    return [(f"That is the {what}.", analyze(variant)) for what, variant in found]


def _score(prompt: str, analysis: Analysis) -> Question:
    best, eta = analysis.minimizer, float(analysis.scene.eta)
    if isinstance(best, Unattained):
        least = (analysis.min_risk, "That is the infimum of the risk, not a score that reaches it.")
        return NumberQuestion(prompt, None, mistakes=(least,))
    if not isinstance(best, Unique):
        raise InputError("Many scores are best in this scene, so 'score' has no single answer.")
    mistakes = [
        (other.minimizer.score, sentence.format("score"))
        for sentence, other in _variants(analysis.scene)
        if isinstance(other.minimizer, Unique)
    ]
    mistakes += [
        (-best.score, "The size is right, but not the sign."),
        (best.score / math.log(10), "That uses logs to base 10. Here they are natural."),
        (best.score / math.log(2), "That uses logs to base 2. Here they are natural."),
        (eta, "That is η, a probability. A score is on another scale."),
        (eta / (1 - eta) if eta < 1 else math.inf, "Those are the odds. A score takes their log."),
        (analysis.min_risk, "That is the least risk, not the score that reaches it."),
    ]
    return NumberQuestion(prompt, best.score, exact_forms(analysis.scene).score, tuple(mistakes))


def _probability(prompt: str, analysis: Analysis) -> Question:
    if (reported := analysis.probability) is None:
        raise InputError("This scene reports no single probability.")
    mistakes = [
        (float(analysis.scene.eta), "That is the true η, which only the matching link gives back."),
        (1 - reported, "That is the probability of class −1."),
    ]
    if isinstance(analysis.minimizer, Unique):
        mistakes.append((analysis.minimizer.score, "That is the score. Now apply the link."))
    return NumberQuestion(prompt, reported, exact_forms(analysis.scene).reported, tuple(mistakes))


def _least_risk(prompt: str, analysis: Analysis) -> Question:
    mistakes = [(a.min_risk, sentence.format("risk")) for sentence, a in _variants(analysis.scene)]
    if isinstance(analysis.minimizer, Unique):
        mistakes.append((analysis.minimizer.score, "That is t*. Now put it into the risk."))
    form = exact_forms(analysis.scene).least_risk
    return NumberQuestion(prompt, analysis.min_risk, form, tuple(mistakes))


def _at_probe(what: str, read: Callable[[Probe], float | None]) -> "_Maker":
    def make(prompt: str, analysis: Analysis) -> Question:
        score = analysis.scene.probe
        if (
            score is None
            or (value := read(analysis.probe(score))) is None
            or not math.isfinite(value)
        ):
            raise InputError(f"The scene needs a probe at which the {what} is finite.")
        found = [(read(a.probe(score)), s.format(what)) for s, a in _variants(analysis.scene)]
        found.append((read(analysis.probe(-score)), f"That is the {what} at the opposite score."))
        found.append((0, f"The {what} is not 0 at this score."))
        return NumberQuestion(prompt, value, "", tuple((v, m) for v, m in found if v is not None))

    return make


def _among(labels: dict[int, str], read: Callable[[Analysis], int | None], hint: str) -> "_Maker":
    def make(prompt: str, analysis: Analysis) -> Question:
        if (truth := read(analysis)) is None:
            raise InputError("For this loss, the answer could not be established.")
        replies = {True: Reply(True), False: Reply(False, hint)}
        choices = tuple(Choice(label, replies[key == truth]) for key, label in labels.items())
        return ChoiceQuestion(prompt, choices)

    return make


_Maker = Callable[[str, Analysis], Question]
_YES_NO = {1: "Yes", 0: "No"}
_MAKERS: dict[str, _Maker] = {
    "score": _score,
    "probability": _probability,
    "least_risk": _least_risk,
    "probe_risk": _at_probe("risk", lambda probe: probe.risk),
    "probe_slope": _at_probe("slope", lambda probe: probe.slope),
    "probe_probability": _at_probe("probability", lambda probe: probe.probability),
    "bayes_class": _among(
        {1: "+1", -1: "−1", 0: "Neither: a tie"}, lambda a: a.bayes_class, "Compare η with ½."
    ),
    "sign": _among(
        {1: "Positive", -1: "Negative", 0: "Zero"},
        lambda a: sign_of(a.minimizer),
        "Ask which class weighs more in the risk.",
    ),
    "matched": _among(_YES_NO, lambda a: a.setup.matched, "A link must give η back at every η."),
    "has_link": _among(_YES_NO, lambda a: a.loss.has_link, "Do two values of η share a score?"),
}


def question_about(scene: Scene, quantity: str, prompt: str) -> Question:
    if quantity not in _MAKERS:
        raise unknown_name("quantity", quantity, _MAKERS)
    return _MAKERS[quantity](prompt, analyze(scene))
