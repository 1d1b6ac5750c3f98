"""The built-in losses that treat the two classes differently. `minimize` gets every η."""

import math
from dataclasses import replace

import numpy as np

from scoreviz.model.functions import Floats, secant_root, sigmoid, softplus
from scoreviz.model.links import families
from scoreviz.model.links.link import Link
from scoreviz.model.losses.catalogue.entry import Parameter, loss
from scoreviz.model.losses.catalogue.margin import logistic
from scoreviz.model.losses.incomplete_beta import beta_integrand, incomplete_beta
from scoreviz.model.losses.loss import Loss, PartialLoss
from scoreviz.model.minimizer import (
    Minimizer,
    Optimum,
    Posterior,
    Unattained,
    Unique,
    between,
    point_or_limit,
)

TWO_SIDED = "Two-sided"


@loss(
    "Asymmetric",
    TWO_SIDED,
    gamma=Parameter("γ", 4, 1, 10, 0.5),
    margin=Parameter("c", 0.05, 0.01, 0.5, 0.01),
)
def asymmetric(gamma: float, margin: float) -> Loss:
    room = 1 - margin  # the largest that m gets
    log_room = math.log(room)

    def value(t: Floats) -> Floats:
        m = np.maximum(0, sigmoid(t) - margin)
        return np.asarray(0.0 - m**gamma * np.log1p(-m))

    def derivative(t: Floats) -> Floats:
        m = np.maximum(0, sigmoid(t) - margin)
        steep = 1 / (1 - m) - gamma * np.log1p(-m) / np.maximum(m, 1e-300)
        return np.asarray(m**gamma * steep * sigmoid(t) * sigmoid(-t))

    def log_odds(depth: float) -> float:
        """Return the log-odds of the η whose minimizer has m = room · e^depth."""
        m = room * math.exp(depth) if depth > -690 else 1e-300
        steep = 1 / (1 - m) - gamma * math.log1p(-m) / m  # as above, without NumPy's overhead
        return gamma * (depth + log_room) + math.log((m + margin) * steep)

    highest = log_odds(0)

    def minimize(p: Posterior) -> Minimizer | Optimum:
        if not p.positive:
            return Optimum(between(-math.inf, math.log(margin / room)), 0.0)
        if (target := p.log_odds) >= highest:  # the loss on negatives is bounded, so t runs off
            return Unattained(1)
        # log_odds is convex, so the root of its asymptote lies to the right of its own.
        start = min((target - math.log(margin * (1 + gamma))) / gamma - log_room, 0)
        root = secant_root(log_odds, start, start - 1e-4, target)
        depth = min(root, -1e-18)  # it is below 0, even where rounding cannot tell
        m, rest = room * math.exp(depth), -room * math.expm1(depth)
        risk = p.positive * -math.log1p(-rest) + p.negative * m**gamma * -math.log1p(-m)
        return Optimum(Unique(math.log((m + margin) / rest), exact=False), risk)

    return Loss(
        formula="−log σ(t)",
        value=lambda t: softplus(-t),
        derivative=lambda t: -sigmoid(-t),
        negative=PartialLoss(
            formula="−m^{γ} log(1 − m), where m = max(0, σ(t) − c)",
            value=value,
            derivative=derivative,
        ),
        minimize=minimize,
        minimizer_formula="",
        link=None,
        convex=False,
        calibrated=False,
    )


@loss("Sigmoid twice", TWO_SIDED)
def sigmoid_twice() -> Loss:
    def minimize(p: Posterior) -> Minimizer:
        wanted = p.log_odds  # of σ(t), which can only be between 0 and 1
        if 0 < wanted < 1:
            return Unique(math.log(wanted / (1 - wanted)))
        return Unattained(1 if wanted > 0 else -1)

    return Loss(
        formula="log(1 + e^{−σ(t)})",
        value=lambda t: softplus(-sigmoid(t)),
        derivative=lambda t: -sigmoid(-sigmoid(t)) * sigmoid(t) * sigmoid(-t),
        negative=PartialLoss(
            formula="log(1 + e^{σ(t)})",
            value=lambda t: softplus(sigmoid(t)),
            derivative=lambda t: sigmoid(sigmoid(t)) * sigmoid(t) * sigmoid(-t),
        ),
        minimize=minimize,
        minimizer_formula="logit(logit(η)) for ½ < η < σ(1)",
        link=None,
        convex=False,
        calibrated=False,
    )


@loss("Complementary log-log", TWO_SIDED)
def cloglog() -> Loss:
    function = families.ComplementaryLogLog()

    def derivative(t: Floats) -> Floats:
        rate = np.exp(np.clip(t, -700, 700))
        return np.asarray(-rate / np.expm1(rate))

    def minimize(p: Posterior) -> Minimizer:
        with np.errstate(divide="ignore"):
            rate = -np.log1p(-p.positive) if p.gap <= 0 else -np.log(p.negative)
            return point_or_limit(float(np.log(rate)))

    return Loss(
        formula="−log(1 − exp(−e^{t}))",
        value=lambda t: 0.0 - function.logs(t)[0],
        derivative=derivative,
        negative=PartialLoss(formula="e^{t}", value=np.exp, derivative=np.exp),
        minimize=minimize,
        minimizer_formula="log(−log(1 − η))",
        meaning="the log of a rate of events",
        link=Link("Complementary log-log", "1 − exp(−e^{t})", function),
        calibrated=False,
    )


@loss("Least squares", TWO_SIDED)
def least_squares() -> Loss:
    return Loss(
        formula="(t − 1)²",
        value=lambda t: (t - 1) ** 2,
        derivative=lambda t: 2 * (t - 1),
        negative=PartialLoss(formula="t²", value=np.square, derivative=lambda t: 2 * t),
        minimize=lambda p: Optimum(Unique(p.positive), p.positive * p.negative),
        minimizer_formula="η",
        meaning="η itself",
        link=Link("Least squares", "t, clipped to [0, 1]", families.ClippedScore()),
        calibrated=False,
    )


@loss(
    "Beta",
    TWO_SIDED,
    alpha=Parameter("α", 0, -0.999, 16, 0.25, slider=(-0.99, 4)),
    beta=Parameter("β", 0, -0.999, 16, 0.25, slider=(-0.99, 4)),
)
def beta_loss(alpha: float, beta: float) -> Loss:
    """Build the proper scoring rule of σ(t) whose weight function is η^(α−1) (1 − η)^(β−1)."""
    on_positives = incomplete_beta(beta + 1, alpha)
    on_negatives = PartialLoss(
        formula="∫_{0}^{σ(t)} u^{α} (1 − u)^{β−1} du",
        value=incomplete_beta(alpha + 1, beta),
        derivative=lambda t: beta_integrand(t, alpha + 1, beta),
    )
    return replace(
        logistic.build(),
        formula="∫_{σ(t)}^{1} u^{α−1} (1 − u)^{β} du",
        value=lambda t: on_positives(-t),
        derivative=lambda t: -beta_integrand(t, alpha, beta + 1),
        negative=None if alpha == beta else on_negatives,
        convex=alpha <= 0 and beta <= 0,
        weight_function=lambda p, rest: p ** (alpha - 1) * rest ** (beta - 1),
    )
