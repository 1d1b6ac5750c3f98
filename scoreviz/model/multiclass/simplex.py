"""Computes on the probability simplex, accurately near its corners.

Besides the softmax, it solves the Karush–Kuhn–Tucker conditions for the two minimizers that have no
closed form.
"""

import math
from fractions import Fraction

import numpy as np

from scoreviz.model.functions import Floats

_LEAST_NORMAL = 1e-307  # below it, a float has lost digits
_MOST_STEPS = 50
_LAST_STEP = 1e-8  # Newton's method squares the error, so a step this small leaves only rounding


def normalized(masses: Floats) -> Floats:
    """Scale each row to add up to 1."""
    return np.asarray(masses / masses.sum(axis=-1, keepdims=True))


def exact_log(share: Fraction) -> float:
    """Return a probability's logarithm, with every digit even where its float has lost some."""
    value = float(share)
    if value > 0.5:
        return math.log1p(float(share - 1))
    if value > _LEAST_NORMAL:
        return math.log(value)
    return math.log(share.numerator) - math.log(share.denominator) if share else -math.inf


def minus_max(scores: Floats) -> Floats:
    """Subtract the largest score, which may be +∞, from each score."""
    top = scores.max(axis=-1, keepdims=True)
    return np.where(scores == top, 0.0, scores - top)


def softmax(scores: Floats) -> Floats:
    return normalized(np.exp(minus_max(scores)))


def log_softmax(scores: Floats) -> Floats:
    gaps = minus_max(scores)
    tops = gaps == 0
    others = np.where(tops, 0.0, np.exp(gaps)).sum(axis=-1, keepdims=True)
    return np.asarray(gaps - np.log1p(others + (tops.sum(axis=-1, keepdims=True) - 1)))


def log_complement(log_p: Floats) -> Floats:
    """Return log(1 − p), given log p."""
    return np.where(log_p > -math.log(2), np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def centred(scores: Floats) -> Floats:
    """Shift the scores to add up to 0. If some are −∞, that sends the rest to +∞."""
    gaps = minus_max(scores)  # so that equal scores come out as exactly 0
    return np.where(gaps == -np.inf, gaps, gaps - gaps.sum(axis=-1, keepdims=True) / gaps.shape[-1])


def focal_factor(log_s: Floats, gamma: float) -> tuple[Floats, Floats, Floats]:
    """Return log(−s f′(s)) for f(s) = −(1 − s)^γ log s, 1 − s times its slope in log s, and 1 − s.

    At the minimizer, log s − log p equals the first plus a constant.
    """
    s, log_rest = np.exp(log_s), log_complement(log_s)
    rest = np.exp(log_rest)
    damped = gamma * np.where((s > 0) & (log_s < 0), -log_s * s / rest, s)  # 0 at 0, and γ at 1
    slope = (damped - gamma * s) / (1 + damped) - gamma * s
    return gamma * log_rest + np.log1p(damped), slope, rest


def focal_scores(log_p: Floats, gamma: float) -> Floats:
    """Return the minimizer of the focal loss's conditional risk, less its largest score.

    There, p_k f′(s_k) is the same for every class that occurs. f is strictly convex, so the point
    is unique. Newton's method finds it in the logarithms, where the conditions are nearly linear,
    and their Jacobian is a diagonal plus rank one.
    """
    target = minus_max(log_p)
    top = np.arange(target.shape[-1]) == target.argmax(axis=-1)[..., None]
    free = np.isfinite(target) & (target < 0)
    second = np.where(top, -np.inf, target).max(axis=-1, keepdims=True)
    scores = np.where(free, target - second * gamma / (1 + gamma), target)
    for _ in range(_MOST_STEPS):
        others = np.where(top, 0.0, np.exp(scores))
        odds = others.sum(axis=-1, keepdims=True)  # against the top class
        factor, slope, rest = focal_factor(scores - np.log1p(odds), gamma)
        top_factor = np.where(top, factor, 0.0).sum(axis=-1, keepdims=True)
        top_slope = np.where(top, slope, 0.0).sum(axis=-1, keepdims=True)
        slope = slope / rest
        residual = np.where(free, (scores - factor + top_factor - target) / (1 - slope), 0.0)
        coupling = np.where(free, (slope * odds / (1 + odds) - top_slope) / (1 - slope), 0.0)
        shared = (others * residual).sum(axis=-1, keepdims=True)
        shared /= odds + (others * coupling).sum(axis=-1, keepdims=True)
        step = np.where(free, residual - coupling * shared, 0.0)
        scores = np.minimum(scores - step, 0.0)
        if np.abs(step).max() < _LAST_STEP:
            break
    return scores


def inner_softmax(p: Floats) -> Floats:
    """Return the point s of the closed simplex at which −Σ p_y log softmax(s)_y is least.

    With v = Σ exp(s), each class with s > 0 has exp(s) / v = p + μ, for one μ. Since the softmax
    adds up to 1, exp(s) = base · v − spare there, and Σ s = 1 leaves one concave equation in v.
    """
    count = p.shape[-1]
    # A class has s > 0 if, with its own s at 0, those of the likelier ones add up to under 1.
    leads = np.maximum(p[..., None, :] - p[..., :, None], 0.0)
    floor = np.maximum(1 - leads.sum(axis=-1, keepdims=True), 0.0) / count
    kept = np.log1p(leads / floor).sum(axis=-1) < 1
    size = kept.sum(axis=-1, keepdims=True)
    base = p + np.where(kept, 0.0, p).sum(axis=-1, keepdims=True) / size
    spare = (count - size) / size
    total = (1 + spare) / np.where(kept, base, np.inf).min(axis=-1, keepdims=True)
    for _ in range(_MOST_STEPS):  # from the left of the root, so it never overshoots
        powers = np.where(kept, base * total - spare, 1.0)
        slope = np.where(kept, base / powers, 0.0).sum(axis=-1, keepdims=True)
        step = (1 - np.log(powers).sum(axis=-1, keepdims=True)) / slope
        total = total + step
        if np.abs(step).max() < _LAST_STEP:
            break
    return np.where(kept, np.maximum(np.log(base * total - spare), 0.0), 0.0)
