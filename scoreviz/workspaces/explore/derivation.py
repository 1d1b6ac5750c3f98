"""The derivation of the link from the conditional risk, for the logistic and exponential losses."""

from fractions import Fraction
from typing import NamedTuple

from scoreviz.model.analysis import Analysis
from scoreviz.model.exact import LARGEST_SIMPLE
from scoreviz.model.minimizer import Unique
from scoreviz.notation import text
from scoreviz.workspaces.explore.summary import coefficient, exact_forms

TITLES = (
    "Conditional risk",
    "Derivative",
    "Stationary point",
    "Second derivative",
    "Minimizer",
    "Link",
    "Sign",
)
_SIGN = r"\mathrm{sign}\ t^{*} = \mathrm{sign}\left(\eta - \frac{1}{2}\right)"


class _Argument(NamedTuple):
    general: tuple[str, ...]  # LaTeX, one for each title
    risk: str  # these three take the two class weights, as {p} and {q}
    slope: str
    curvature: str
    exponent: str  # what is exponentiated at the stationary point
    share: str  # of the log-odds


_ARGUMENTS = {
    "logistic": _Argument(
        (
            r"C = \eta\,\log(1 + e^{-t}) + (1 - \eta)\log(1 + e^{t})",
            r"C' = \dfrac{(1 - \eta)\,e^{t} - \eta}{1 + e^{t}}",
            r"C' = 0\ \Leftrightarrow\ e^{t} = \dfrac{\eta}{1 - \eta}",
            r"C'' = \dfrac{e^{t}}{(1 + e^{t})^2} > 0",
            r"t^{*} = \log\dfrac{\eta}{1 - \eta}",
            r"\eta = \dfrac{1}{1 + e^{-t^{*}}}",
            _SIGN,
        ),
        "C = {p} log(1 + e^{{−t}}) + {q} log(1 + e^{{t}})",
        "C′ = ({q} e^{{t}} − {p}) / (1 + e^{{t}})",
        "C″ is positive for every t and η",
        "t",
        "",
    ),
    "exponential": _Argument(
        (
            r"C = \eta\,e^{-t} + (1 - \eta)\,e^{t}",
            r"C' = (1 - \eta)\,e^{t} - \eta\,e^{-t}",
            r"C' = 0\ \Leftrightarrow\ e^{2t} = \dfrac{\eta}{1 - \eta}",
            r"C'' = \eta\,e^{-t} + (1 - \eta)\,e^{t} > 0",
            r"t^{*} = \dfrac{1}{2}\,\log\dfrac{\eta}{1 - \eta}",
            r"\eta = \dfrac{1}{1 + e^{-2t^{*}}}",
            _SIGN,
        ),
        "C = {p} e^{{−t}} + {q} e^{{t}}",
        "C′ = {q} e^{{t}} − {p} e^{{−t}}",
        "{p} e^{{−t}} + {q} e^{{t}} is positive for every t",
        "2t",
        "½ ",
    ),
}


class Derivation(NamedTuple):
    """The steps of a derivation, in general form and with the scene's η substituted."""

    preface: str
    general: tuple[str, ...]
    substituted: tuple[str, ...]  # shorter than `general` where the argument stops early


def derive(analysis: Analysis) -> Derivation | None:
    """Return the derivation for the scene's loss, or None if none is written out for it."""
    typed, analysis = analysis.equivalent_loss, analysis.recognized
    scene, objective = analysis.scene, analysis.pair.objective
    argument = _ARGUMENTS.get(scene.loss.name)
    if argument is None:
        return None
    seen = objective.seen(scene.eta)
    preface = f"The {scene.loss.name} loss at η = {text.fraction(scene.eta)}."
    if typed:
        preface += " A search finds that the chosen loss agrees with it."
    if scene.weight != 1:
        preface += f" With the weight, η below stands for wη / (wη + 1 − η) = {_plain(seen)}."
    weights = {"p": _factor(seen), "q": _factor(1 - seen)}
    lines = [argument.risk.format(**weights), argument.slope.format(**weights)]
    power = f"e^{{{argument.exponent}}}"
    if not isinstance(analysis.minimizer, Unique):
        way = "negative" if seen else "positive"
        lines.append(
            f"No t solves {power} = {'1/0' if seen else '0'}, so the argument stops here. C′ is "
            f"{way} everywhere: the risk falls toward 0 as {text.statement(analysis.minimizer)}, "
            "and never arrives."
        )
        return Derivation(preface, argument.general, tuple(lines))
    odds, score = seen / (1 - seen), text.trimmed(analysis.minimizer.score)
    form = exact_forms(scene).score or f"{argument.share}log {_plain(odds)}"
    side = "positive" if odds > 1 else "negative"
    lines += [
        f"{power} = {_factor(seen)} / {_factor(1 - seen)} = {_plain(odds)}",
        f"{argument.curvature.format(**weights)}, so that point is the one minimum.",
        "t* = " + " = ".join(dict.fromkeys([form, score])),
        f"1 / (1 + {_plain(1 / odds)}) = {_plain(seen)}, so η comes back.",
        f"The odds are {'above' if odds > 1 else 'below'} 1, so t* is {side}, like η − ½."
        if odds != 1
        else "The odds are 1, so t* = 0: a tie.",
    ]
    return Derivation(preface, argument.general, tuple(lines))


def _simple(number: Fraction) -> bool:
    return max(number.numerator, number.denominator) <= LARGEST_SIMPLE


def _factor(number: Fraction) -> str:
    if _simple(number):
        return coefficient(number)
    rounded = text.probability(number)
    return f"({rounded})" if " " in rounded else rounded


def _plain(number: Fraction) -> str:
    return str(number) if _simple(number) else text.probability(number)
