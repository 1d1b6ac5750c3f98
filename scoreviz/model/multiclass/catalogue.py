"""The named losses and links on K scores.

Scores may be infinite, so callers of a loss's functions silence NumPy's warnings.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.functions import Floats, Function, least_sizes, sigmoid, softplus
from scoreviz.model.losses.catalogue import LOSSES, Parameter
from scoreviz.model.losses.catalogue.entry import CatalogueEntry
from scoreviz.model.multiclass.simplex import (
    centred,
    focal_factor,
    focal_scores,
    inner_softmax,
    log_complement,
    log_softmax,
    softmax,
)
from scoreviz.model.specs import MATCHED, Spec, build_entry, parse_spec

_SOFTMAX = "s = softmax(t)"


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassLoss:
    """A loss on K scores, with its minimizer and its matching link."""

    title: str = ""
    formula: str  # of ℓ_y(t)
    value: Function  # ℓ_y(t) for each y, with its limits at the scores that `best` gives
    # From p and log p, a minimizer up to any shift that changes nothing. It may be a limit at ∞.
    best: Callable[[Floats, Floats], Floats]
    link: Function | None  # scores to numbers in proportion to p
    # Adding one number to every score has no effect, is ruled out by Σ t = 0, or changes the loss.
    shift: Literal["invariant", "constrained", "sensitive"] = "invariant"
    optimally_shifted: Function = centred  # finite scores under the shift of least risk, at any η
    numerical: bool = False
    bounded: bool = False  # its link reaches only the middle of the simplex
    needs_majority: bool = False  # the minimizer's scores differ only for a class with p ≥ ½


def _cross_entropy() -> ClassLoss:
    return ClassLoss(
        formula=f"−log s_y, where {_SOFTMAX}",
        value=lambda t: -log_softmax(t),
        best=lambda p, log_p: log_p,
        link=softmax,
    )


def _smoothed(epsilon: float) -> ClassLoss:
    formula = f"−(1 − ε) log s_y − (ε/K) Σ log s_k, where {_SOFTMAX}"
    if not epsilon:
        return replace(_cross_entropy(), formula=formula)

    def value(t: Floats) -> Floats:
        log_s = log_softmax(t)
        return np.asarray(-(1 - epsilon) * log_s - epsilon * log_s.mean(axis=-1, keepdims=True))

    def best(p: Floats, log_p: Floats) -> Floats:
        floor = math.log(epsilon) - math.log(p.shape[-1])
        return np.asarray(np.logaddexp(math.log1p(-epsilon) + log_p, floor))

    return ClassLoss(
        formula=formula,
        value=value,
        best=best,
        link=lambda t: np.maximum(softmax(t) - epsilon / t.shape[-1], 0.0),
    )


def _focal(gamma: float) -> ClassLoss:
    formula = f"−(1 − s_y)^{{γ}} log s_y, where {_SOFTMAX}"
    if not gamma:
        return replace(_cross_entropy(), formula=formula)

    def value(t: Floats) -> Floats:
        log_s = log_softmax(t)
        return np.asarray(-((-np.expm1(log_s)) ** gamma) * log_s)

    def link(t: Floats) -> Floats:
        log_s = log_softmax(t)
        return softmax(log_s - focal_factor(log_s, gamma)[0])

    return ClassLoss(
        formula=formula,
        value=value,
        best=lambda p, log_p: focal_scores(log_p, gamma),
        link=link,
        numerical=True,
    )


def _exponential() -> ClassLoss:
    return ClassLoss(
        formula="exp(−t_y / (K − 1)), where Σ t_k = 0",
        value=lambda t: np.exp(-centred(t) / (t.shape[-1] - 1)),
        best=lambda p, log_p: (p.shape[-1] - 1) * log_p,
        link=lambda t: softmax(t / (t.shape[-1] - 1)),
        shift="constrained",
    )


def _one_vs_rest() -> ClassLoss:
    def value(t: Floats) -> Floats:
        own = np.eye(t.shape[-1], dtype=bool)
        terms = np.where(own, softplus(-t)[..., None, :], softplus(t)[..., None, :])
        return np.asarray(terms.sum(axis=-1))

    return ClassLoss(
        formula="softplus(−t_y) + Σ softplus(t_k) over k ≠ y",
        value=value,
        best=lambda p, log_p: log_p - log_complement(log_p),
        link=sigmoid,
        shift="sensitive",
        optimally_shifted=_with_sigmoids_adding_up,
    )


def _with_sigmoids_adding_up(t: Floats) -> Floats:
    """Shift the scores so that Σ σ(t_k) = 1. The risk is stationary there, so 8 digits do."""
    low = t - t.max(axis=-1, keepdims=True) - math.log(t.shape[-1])
    rise = least_sizes(lambda s: sigmoid(low + s[..., None]).sum(-1) > 1, t.shape[:-1], ulps=2**24)
    return np.asarray(low + rise[..., None])


def _squared() -> ClassLoss:
    return ClassLoss(
        formula="Σ (t_k − [k = y])^{2}",
        value=lambda t: ((t[..., None, :] - np.eye(t.shape[-1])) ** 2).sum(axis=-1),
        best=lambda p, log_p: p,
        link=lambda t: t,
        shift="sensitive",
        optimally_shifted=lambda t: centred(t) + 1 / t.shape[-1],
    )


def _softmax_twice() -> ClassLoss:
    return ClassLoss(
        formula=f"−log softmax(s)_y, where {_SOFTMAX}",
        value=lambda t: -log_softmax(softmax(t)),
        best=lambda p, log_p: np.log(inner_softmax(p)),
        link=lambda t: softmax(softmax(t)),
        bounded=True,
    )


def _crammer_singer() -> ClassLoss:
    def value(t: Floats) -> Floats:
        others = np.where(np.eye(t.shape[-1], dtype=bool), -np.inf, t[..., None, :])
        return np.asarray(np.maximum(1 + others.max(axis=-1) - t, 0.0))

    return ClassLoss(
        formula="max(0, 1 + max t_k − t_y) over k ≠ y",
        value=value,
        best=lambda p, log_p: np.where(p > 0.5, 1.0, 0.0),
        link=None,
        needs_majority=True,
    )


CLASS_LOSSES = {
    "cross_entropy": CatalogueEntry("Cross-entropy", _cross_entropy),
    "smoothed": CatalogueEntry(
        "Label smoothing", _smoothed, LOSSES["smoothed_logistic"].parameters
    ),
    "focal": CatalogueEntry("Focal", _focal, {"gamma": LOSSES["focal"].parameters["gamma"]}),
    "exponential": CatalogueEntry("Exponential (SAMME)", _exponential),
    "one_vs_rest": CatalogueEntry("One against the rest", _one_vs_rest),
    "squared": CatalogueEntry("Squared", _squared),
    "softmax_twice": CatalogueEntry("Softmax twice", _softmax_twice),
    "crammer_singer": CatalogueEntry("Crammer–Singer hinge", _crammer_singer),
}
_MULTICLASS_NAMES = {
    "logistic": "cross_entropy",
    "smoothed_logistic": "smoothed",
    "hinge": "crammer_singer",
}


def parse_class_loss(text: object) -> Spec:
    name = text.partition(":")[0].strip().lower() if isinstance(text, str) else ""
    if name in _MULTICLASS_NAMES:
        raise InputError(
            f"The {name} loss is for one score. Did you mean '{_MULTICLASS_NAMES[name]}'?"
        )
    return parse_spec(text, "loss", {name: e.parameters for name, e in CLASS_LOSSES.items()})


@lru_cache(maxsize=64)
def build_class_loss(spec: Spec) -> ClassLoss:
    return build_entry(CLASS_LOSSES[spec.name], spec)


@dataclass(frozen=True)
class ClassLinkEntry:
    title: str
    formula: str
    parameters: dict[str, Parameter] = field(default_factory=dict)


CLASS_LINKS = {
    MATCHED: ClassLinkEntry("Matching", "whatever matches the loss and the weights"),
    "softmax": ClassLinkEntry(
        "Softmax", "softmax(t / T)", {"temperature": Parameter("T", 1, 1e-12, 1e12, 0.1)}
    ),
    "sigmoid": ClassLinkEntry("A sigmoid each", "σ(t_k)"),
    "identity": ClassLinkEntry("Identity", "t_k"),
}


def parse_class_link(text: object) -> Spec:
    if isinstance(text, str) and text.partition(":")[0].strip().lower() == "logistic":
        raise InputError("The logistic link is for one score. Did you mean 'softmax' or 'sigmoid'?")
    return parse_spec(text, "link", {name: e.parameters for name, e in CLASS_LINKS.items()})


def temperature_of(link: Spec) -> Fraction:
    return dict(link.settings).get("temperature", Fraction(1))
