"""The maps from score to probability that compete for a set of scores."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, logit

from scoreviz.check.isotonic import Staircase
from scoreviz.check.platt import Line
from scoreviz.check.pool import Pool
from scoreviz.model.functions import Floats, Function, evaluate, sigmoid
from scoreviz.model.links.link import LINEAR, PROBIT

NAMED = ("logistic", "exponential", "probit", "linear", "identity", "double_sigmoid")
OF_PROBABILITIES = ("identity", "double_sigmoid", "offset", "platt")  # if the pool is `in_unit`
_SIGMOID_OF_ONE = 0.7311

Logs = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class ScoreMap:
    name: str
    formula: str
    python: str  # an expression in `score`
    function: Function
    logs: Logs  # log p and log(1 − p), accurate where p rounds to 0 or 1
    level_outside: tuple[float, float] | None = None  # the scores beyond which it is clipped

    def probability(self, scores: Floats) -> Floats:
        return evaluate(self.function, scores)


@dataclass(frozen=True)
class Axis:
    """z, on which the fitted maps are straight: the score, or its logit if it is a probability."""

    of: Function
    symbol: str
    python: str

    @classmethod
    def for_scores(cls, pool: Pool) -> "Axis":
        if not in_unit(pool):
            return cls(lambda t: t, "t", "score")
        if pool.scores[0] > 0 and pool.scores[-1] < 1:
            return cls(logit, "logit t", "scipy.special.logit(score)")
        # An exact 0 or 1 has no logit, so it moves in, but stays beyond every other score.
        ends = np.concatenate([pool.scores[:2], 1 - pool.scores[-2:]])
        floor = float(f"{max(min([0.5 / pool.count, *(ends[ends > 0] / 2)]), 1e-15):.2g}")
        python = f"scipy.special.logit(numpy.clip(score, {floor}, 1 - {floor}))"
        return cls(lambda t: logit(np.clip(t, floor, 1 - floor)), "logit t", python)


def in_unit(pool: Pool) -> bool:
    return bool(pool.scores[0] >= 0 and pool.scores[-1] <= 1)


def _of_logit(name: str, formula: str, argument: str, log_odds: Function) -> ScoreMap:
    def logs(scores: Floats) -> tuple[Floats, Floats]:
        x = log_odds(scores)
        shared = np.log1p(np.exp(-np.abs(x)))
        return np.minimum(x, 0) - shared, np.minimum(-x, 0) - shared

    return ScoreMap(
        name, formula, f"scipy.special.expit({argument})", lambda t: sigmoid(log_odds(t)), logs
    )


def _direct(
    name: str,
    formula: str,
    python: str,
    function: Function,
    clipped: tuple[float, float] | None = None,
) -> ScoreMap:
    def logs(scores: Floats) -> tuple[Floats, Floats]:
        p = function(scores)
        return np.log(p), np.log1p(-p)

    return ScoreMap(name, formula, python, function, logs, clipped)


def _probit_logs(scores: Floats) -> tuple[Floats, Floats]:
    rarer = log_ndtr(-np.abs(scores))
    likelier = np.log1p(-np.exp(rarer))
    return np.where(scores > 0, likelier, rarer), np.where(scores > 0, rarer, likelier)


def named_maps(pool: Pool) -> list[ScoreMap]:
    maps = [
        _of_logit("logistic", "σ(t)", "score", lambda t: t),
        _of_logit("exponential", "σ(2t)", "2 * score", lambda t: 2 * t),
        ScoreMap("probit", "Φ(t)", "scipy.special.ndtr(score)", PROBIT.function, _probit_logs),
        _direct(
            "linear", "(1 + t)/2", "numpy.clip((1 + score) / 2, 0, 1)", LINEAR.function, (-1, 1)
        ),
    ]
    if in_unit(pool):
        maps.append(_direct("identity", "t", "score", lambda t: np.clip(t, 0, 1)))
    if pool.scores[0] >= 0.5 and pool.scores[-1] <= _SIGMOID_OF_ONE:
        python, ends = "numpy.clip(scipy.special.logit(score), 0, 1)", (0.5, 1 / (1 + math.exp(-1)))
        maps.append(
            _direct(
                "double_sigmoid",
                "logit t",
                python,
                lambda t: logit(np.clip(t, *ends)).clip(0, 1),
                ends,
            )
        )
    return maps


def line_map(name: str, line: Line, axis: Axis) -> ScoreMap:
    slope, intercept = (1.0 if name == "offset" else line.slope), line.intercept
    sign = "+" if intercept >= 0 else "-"
    shown = f"{slope:.3g} " * (name != "offset") + f"{axis.symbol} {sign} {abs(intercept):.3g}"
    digits = ".9g" if abs(intercept) < 100 else ".17g"  # a large intercept cancels against a·z
    typed = f"{slope:{digits}} * " * (name != "offset")
    typed += f"{axis.python} {sign} {abs(intercept):{digits}}"
    return _of_logit(
        name, f"σ({shown.replace('-', '−')})", typed, lambda t: slope * axis.of(t) + intercept
    )


def step_map(steps: Staircase) -> ScoreMap:
    python = (
        'sklearn.isotonic.IsotonicRegression(out_of_bounds="clip")'
        ".fit(held_out_score, held_out_is_positive).predict(score)"
    )
    return _direct("isotonic", f"{len(steps.low)} steps", python, steps.probability)
