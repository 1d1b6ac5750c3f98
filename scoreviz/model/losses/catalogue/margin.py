"""The built-in margin losses, which are φ(t) on a positive and φ(−t) on a negative.

Each `minimize` is called only for η ≥ ½. A loss that has another's minimizer, and so its link, is
built from that one.
"""

import math
from dataclasses import replace

import numpy as np

from scoreviz.model.functions import secant_root, sigmoid, softplus, special
from scoreviz.model.links import families
from scoreviz.model.links.function import Unweighted
from scoreviz.model.links.link import (
    EXPONENTIAL,
    LINEAR,
    LOGISTIC,
    MARGIN_LINK_FORMULA,
    PROBIT,
    TWO_SIDED_LINK_FORMULA,
    Link,
)
from scoreviz.model.losses.catalogue.entry import Parameter, loss
from scoreviz.model.losses.loss import Loss, PartialLoss
from scoreviz.model.minimizer import (
    Interval,
    Minimizer,
    Optimum,
    Posterior,
    ScoreSet,
    Unattained,
    Unique,
    between,
    point_or_limit,
)

CENTRAL, SMOOTH, HINGE_LIKE, NO_LINK = "The central pair", "Smooth", "Hinge-like", "No link"


@loss("Logistic", CENTRAL)
def logistic() -> Loss:
    return Loss(
        formula="log(1 + e^{−t})",
        value=lambda t: softplus(-t),
        derivative=lambda t: -sigmoid(-t),
        minimize=lambda p: point_or_limit(p.log_odds),
        minimizer_formula="log(η / (1 − η))",
        meaning="the log-odds",
        link=LOGISTIC,
    )


@loss("Exponential", CENTRAL)
def exponential() -> Loss:
    return Loss(
        formula="e^{−t}",
        value=lambda t: np.exp(-t),
        derivative=lambda t: -np.exp(-t),
        minimize=lambda p: point_or_limit(p.log_odds / 2),
        minimizer_formula="½ log(η / (1 − η))",
        meaning="half the log-odds",
        link=EXPONENTIAL,
    )


@loss("Probit", SMOOTH)
def probit() -> Loss:
    return Loss(
        formula="−log Φ(t)",
        value=lambda t: 0.0 - special("log_ndtr", t),
        derivative=lambda t: -math.sqrt(2 / math.pi) / special("erfcx", -t / math.sqrt(2)),
        minimize=lambda p: point_or_limit(
            math.sqrt(2) * float(special("erfinv", p.gap))
            if p.gap < 0.5
            else -float(special("ndtri", p.negative))
        ),
        minimizer_formula="Φ^{−1}(η)",
        meaning="a normal quantile",
        link=PROBIT,
    )


@loss("Savage", SMOOTH)
def savage() -> Loss:
    return replace(
        exponential.build(),
        formula="1 / (1 + e^{2t})²",
        value=lambda t: sigmoid(-2 * t) ** 2,
        derivative=lambda t: -4 * sigmoid(-2 * t) ** 2 * sigmoid(2 * t),
        convex=False,
    )


@loss("Matsushita", SMOOTH)
def matsushita() -> Loss:
    return Loss(
        formula="√(1 + t²) − t",
        value=lambda t: np.exp(-np.arcsinh(t)),
        derivative=lambda t: -2 * sigmoid(-2 * np.arcsinh(t)),
        minimize=lambda p: point_or_limit(math.sinh(p.log_odds / 2)),
        minimizer_formula="(η − ½) / √(η (1 − η))",
        link=Link("Matsushita", "½ + t / (2 √(1 + t²))", families.Matsushita()),
    )


@loss(
    "Focal",
    SMOOTH,
    gamma=Parameter("γ", 2, 0, 10, 0.5),
    alpha=Parameter("α", 0.25, 0.01, 0.99, 0.05, switch="Balance the classes by α"),
)
def focal(gamma: float, alpha: float | None = None) -> Loss:

    def log_odds(t: float) -> float:
        """Return the link's log-odds at one t ≥ 0, ten times as fast as NumPy would."""
        small = math.exp(-t if t < 690 else -690)
        tail = math.log1p(small)
        bend = math.log1p(gamma * small * (t + tail)) - math.log1p(gamma * tail / small)
        return (gamma + 1) * t + bend

    def minimize(p: Posterior) -> Minimizer:
        target = p.log_odds
        if target == math.inf:
            return Unattained(1)
        if target < 1e-5:  # rounding would swamp the root, and the tangent is good to 1e-10
            rate = gamma + 1 - gamma * (math.log(4) - 1) / (1 + gamma * math.log(2))
            return Unique(target / rate, exact=target == 0)
        return Unique(secant_root(log_odds, 0, target / (gamma + 1), target), exact=False)

    plain = Loss(
        formula="σ(−t)^{γ} log(1 + e^{−t})",
        value=lambda t: sigmoid(-t) ** gamma * softplus(-t),
        derivative=lambda t: (
            -(sigmoid(-t) ** gamma) * (gamma * sigmoid(t) * softplus(-t) + sigmoid(-t))
        ),
        minimize=minimize,
        minimizer_formula="",
        link=Link("Focal", MARGIN_LINK_FORMULA, families.Focal(gamma)),
        convex=gamma == 0,
    )
    if alpha is None:
        return plain
    return balanced(plain, alpha, ("−α σ(−t)^{γ} log σ(t)", "−(1 − α) σ(t)^{γ} log σ(−t)"))


@loss("Brier", SMOOTH)
def brier() -> Loss:
    return replace(
        logistic.build(),
        formula="(1 − σ(t))²",
        value=lambda t: sigmoid(-t) ** 2,
        derivative=lambda t: -2 * sigmoid(-t) ** 2 * sigmoid(t),
        minimize=lambda p: Optimum(point_or_limit(p.log_odds), p.positive * p.negative),
        convex=False,
    )


@loss("Spherical", SMOOTH)
def spherical() -> Loss:
    return replace(
        logistic.build(),
        formula="1 − σ(t) / √(σ(t)² + σ(−t)²)",
        value=lambda t: -np.expm1(-softplus(-2 * t) / 2),
        derivative=lambda t: -np.sqrt(sigmoid(2 * t)) * sigmoid(-2 * t),
        minimize=lambda p: Optimum(
            point_or_limit(p.log_odds),
            2 * p.positive * p.negative / (1 + math.hypot(p.positive, p.negative)),
        ),
        convex=False,
    )


@loss("Smoothed logistic", SMOOTH, epsilon=Parameter("ε", 0.1, 0, 0.9, 0.05))
def smoothed_logistic(epsilon: float) -> Loss:
    kept, floor = 1 - epsilon, epsilon / 2
    return Loss(
        formula="(1 − ε/2) log(1 + e^{−t}) + (ε/2) log(1 + e^{t})",
        value=lambda t: (1 - floor) * softplus(-t) + (floor * softplus(t) if floor else 0),
        derivative=lambda t: floor - sigmoid(-t),
        minimize=lambda p: point_or_limit(
            Posterior(kept * p.positive + floor, kept * p.negative + floor, kept * p.gap).log_odds
        ),
        minimizer_formula="logit((1 − ε) η + ε/2)",
        meaning="the log-odds of a smoothed η",
        link=Link(
            "Smoothed logistic",
            "(σ(t) − ε/2) / (1 − ε), clipped to [0, 1]",
            families.SmoothedLogistic(epsilon),
        ),
    )


@loss("Tangent", SMOOTH)
def tangent() -> Loss:
    return Loss(
        formula="(2 arctan t − 1)²",
        value=lambda t: (2 * np.arctan(t) - 1) ** 2,
        derivative=lambda t: 4 * (2 * np.arctan(t) - 1) / (1 + t * t),
        minimize=lambda p: Optimum(Unique(math.tan(p.gap / 2)), 4 * p.positive * p.negative),
        minimizer_formula="tan(η − ½)",
        link=Link("Tangent", "½ + arctan t, clipped to [0, 1]", families.Tangent()),
        convex=False,
    )


@loss("Squared", SMOOTH)
def squared() -> Loss:
    return Loss(
        formula="(1 − t)²",
        value=lambda t: (1 - t) ** 2,
        derivative=lambda t: 2 * (t - 1),
        minimize=lambda p: Unique(p.gap),
        minimizer_formula="2η − 1",
        meaning="2η − 1",
        link=LINEAR,
    )


@loss("Squared hinge", HINGE_LIKE)
def squared_hinge() -> Loss:
    return replace(
        squared.build(),
        formula="max(0, 1 − t)²",
        value=lambda t: np.maximum(0, 1 - t) ** 2,
        derivative=lambda t: -2 * np.maximum(0, 1 - t),
        minimize=lambda p: Unique(p.gap) if p.negative else between(1.0, math.inf),
    )


@loss("Modified Huber", HINGE_LIKE)
def modified_huber() -> Loss:
    return replace(
        squared_hinge.build(),
        formula="max(0, 1 − t)² for t ≥ −1, else −4t",
        value=lambda t: np.where(t >= -1, np.maximum(0, 1 - t) ** 2, -4 * t),
        derivative=lambda t: -2 * np.clip(1 - t, 0, 2),
    )


@loss("Smooth hinge", HINGE_LIKE, gamma=Parameter("γ", 1, 0.01, 10, 0.1))
def smooth_hinge(gamma: float) -> Loss:

    def minimize(p: Posterior) -> Minimizer:
        if not p.negative:
            return between(1.0, math.inf)
        if p.gap <= gamma - 1:  # both classes are on the parabola
            return Unique(p.gap)
        if not p.gap:
            return between(gamma - 1, 1 - gamma)
        return Unique((p.gap + (1 - gamma) * p.negative) / p.positive)

    return Loss(
        formula="max(0, 1 − t)² / 2γ for t ≥ 1 − γ, else 1 − γ/2 − t",
        value=lambda t: np.where(
            t >= 1 - gamma, np.maximum(0, 1 - t) ** 2 / (2 * gamma), 1 - gamma / 2 - t
        ),
        derivative=lambda t: -np.clip((1 - t) / gamma, 0, 1),
        minimize=minimize,
        minimizer_formula="max(2η − 1, m) for ½ < η < 1, where m = 1 − γ (1 − η) / η",
        link=Link("Smooth hinge", MARGIN_LINK_FORMULA, families.SmoothHinge(gamma)),
    )


@loss("Distance-weighted", HINGE_LIKE, q=Parameter("q", 1, 0.1, 20, 0.5))
def dwd(q: float) -> Loss:
    function = families.DistanceWeighted(q)
    knee = function.knee
    return Loss(
        formula="1 − t for t ≤ q / (q + 1), else q^{q} / ((q + 1)^{q+1} t^{q})",
        value=lambda t: np.where(t <= knee, 1 - t, (knee / t) ** q / (q + 1)),
        derivative=lambda t: -((knee / np.maximum(t, knee)) ** (q + 1)),
        minimize=lambda p: (
            point_or_limit(knee * math.exp(p.log_odds / (q + 1))) if p.gap else between(-knee, knee)
        ),
        minimizer_formula="q / (q + 1) · (η / (1 − η))^{1/(q+1)} for ½ < η < 1",
        link=Link("Distance-weighted", MARGIN_LINK_FORMULA, function),
    )


@loss("Hinge", NO_LINK)
def hinge() -> Loss:
    return Loss(
        formula="max(0, 1 − t)",
        value=lambda t: np.maximum(0, 1 - t),
        derivative=lambda t: np.where(t < 1, -1.0, 0.0),
        minimize=lambda p: between(1.0 if p.gap else -1.0, 1.0 if p.negative else math.inf),
        minimizer_formula="sign(η − ½) for η ≠ 0, ½, 1",
        link=None,
        kinks=(1.0,),
    )


@loss("Sigmoid", NO_LINK)
def sigmoid_loss() -> Loss:
    return Loss(
        formula="1 − tanh t",
        value=lambda t: 2 * sigmoid(-2 * t),
        derivative=lambda t: -4 * sigmoid(-2 * t) * sigmoid(2 * t),
        minimize=lambda p: Unattained(1) if p.gap else between(-math.inf, math.inf),
        minimizer_formula="none for η ≠ ½",
        link=None,
        convex=False,
    )


@loss("Ramp", NO_LINK)
def ramp() -> Loss:
    ray = Interval(1.0, math.inf)
    return Loss(
        formula="min(1, max(0, 1 − t))",
        value=lambda t: np.clip(1 - t, 0, 1),
        derivative=lambda t: np.where((t > 0) & (t < 1), -1.0, 0.0),
        minimize=lambda p: ScoreSet((ray,) if p.gap else (ray.mirrored(), ray)),
        minimizer_formula="[1, ∞) for η > ½",
        link=None,
        convex=False,
        kinks=(0.0, 1.0),
        wrong_sign_excess=lambda p: p.gap,
    )


@loss("Perceptron", NO_LINK)
def perceptron() -> Loss:
    return Loss(
        formula="max(0, −t)",
        value=lambda t: np.maximum(0, -t),
        derivative=lambda t: np.where(t < 0, -1.0, 0.0),
        minimize=lambda p: between(0.0, 0.0 if p.negative else math.inf),
        minimizer_formula="0",
        link=None,
        calibrated=False,
        kinks=(0.0,),
    )


@loss("0-1", NO_LINK)
def zero_one() -> Loss:
    return Loss(
        formula="(1 − sign(t)) / 2",
        value=lambda t: (1 - np.sign(t)) / 2,
        derivative=np.zeros_like,
        minimize=lambda p: ScoreSet((Interval(0.0 if p.gap else -math.inf, math.inf, False),)),
        minimizer_formula="(0, ∞) for η > ½",
        link=None,
        convex=False,
        jumps=(0.0,),
    )


def balanced(margin: Loss, alpha: float, formulas: tuple[str, str]) -> Loss:
    """Return α φ(t) on a positive and (1 − α) φ(−t) on a negative, for a smooth φ with a link."""
    assert margin.link is not None
    rest = 1 - alpha

    def minimize(p: Posterior) -> Optimum:
        positive, negative = alpha * p.positive, rest * p.negative
        total = positive + negative
        gap = p.gap if alpha == rest else (positive - negative) / total
        if alpha != rest and abs(gap) <= math.ulp(1) / min(alpha, rest):  # η is 1 − α, rounded
            gap = 0.0
        minimizer, risk = margin.optimum(Posterior(positive / total, negative / total, gap))
        return Optimum(minimizer, total * risk)

    return Loss(
        formula=formulas[0],
        value=lambda t: alpha * margin.value(t),
        derivative=lambda t: alpha * margin.derivative(t),
        negative=PartialLoss(
            formula=formulas[1],
            value=lambda t: rest * margin.value(-t),
            derivative=lambda t: -rest * margin.derivative(-t),
        ),
        minimize=minimize,
        minimizer_formula="",
        link=Link(
            margin.link.title,
            TWO_SIDED_LINK_FORMULA,
            Unweighted(margin.link.function, alpha / rest),
        ),
        convex=margin.convex,
        calibrated=alpha == rest,
    )
