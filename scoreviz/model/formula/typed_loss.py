"""Builds a `Loss` from a formula, with its minimizer, link and properties found numerically.

The conditional risk is stationary at t when η ℓ₊′(t) + (1 − η) ℓ₋′(t) = 0, so the link is q(t) =
ℓ₋′ / (ℓ₋′ − ℓ₊′). That holds on the scores that minimize the risk at some η. The minimizer of a
non-convex loss can jump over a range of scores, and the link is held constant across such a range.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoreviz.core.errors import InputError, quoted
from scoreviz.model.formula.balls import (
    FLOAT_BITS,
    MOST_BITS,
    UNKNOWN,
    BallFormula,
    precision,
    sign,
)
from scoreviz.model.formula.reading.grammar import parse_text
from scoreviz.model.formula.reading.statements import tidy
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.formula.sampling import (
    CLASSES,
    FARTHEST,
    MOSTLY,
    POSITIVE,
    BallLosses,
    LossSamples,
    beside,
)
from scoreviz.model.formula.solver import Solver
from scoreviz.model.formula.stable import stabilize
from scoreviz.model.functions import Floats, Function, sigmoid
from scoreviz.model.links.function import LogOddsLink
from scoreviz.model.links.link import MARGIN_LINK_FORMULA, TWO_SIDED_LINK_FORMULA, Link
from scoreviz.model.losses.loss import LARGEST_AT_ZERO, Loss, PartialLoss
from scoreviz.model.losses.properties import ROUND_ETAS, TRIED_ETAS, shared_score, wrong_sign_eta
from scoreviz.model.minimizer import Posterior, span

Trees = tuple[Node, Node | None]  # ℓ₊, and ℓ₋ unless it is a margin loss

_HALVINGS = 54  # of a range of log-odds, down to a float's digits
_NOISE = 1e-12  # in log-odds
_LEAST_KINK = 1e-12  # relative to the derivative; a smaller change is rounding
_NEARLY_HALF = 0.49  # so that a move of exactly half counts, however it rounds
_SCALES = (1e-60, 1e60)  # beyond these, the samples are too sparse to give a scale
_MOST_LOG_ODDS = 25  # keeps an η written with 13 digits short of 1

# Kept outside the link function, because a compiled formula does not pickle.
_partials = lru_cache(maxsize=32)(BallLosses)


@lru_cache(maxsize=32)
def typed_loss(positive: Node, negative: Node | None = None) -> Loss:
    """Solve the loss with these two sides, or the margin loss `positive`.

    The result has no display text. A formula that is no loss, or is past a limit, raises InputError
    with the cause.
    """
    trees = stabilize(positive), negative and stabilize(negative)
    samples = LossSamples(BallLosses(*trees))
    solver = Solver(samples)
    sides = [
        _partial_loss(tree, label, samples, solver) for label, tree in enumerate(trees) if tree
    ]
    chords = (_nonconvex_chord(samples, label, side.jumps) for label, side in enumerate(sides))
    chord = next(filter(None, chords), None)
    established = True if solver.complete else None
    loss = Loss(
        **vars(sides[POSITIVE]),
        negative=sides[-1] if negative else None,
        title="Typed",
        minimize=lru_cache(maxsize=4096)(solver.optimum),
        minimizer_formula="",
        link=None,
        convex=False if chord else established,
        chord=chord,
        wrong_sign_excess=solver.wrong_sign_excess,
        numerical=True,
        scale=_scale(samples),
    )
    # A t* that only rounds to a knot is no proof that there is no link.
    knots = (t for t in samples.knots if t not in solver.never_optimal)
    sticking = tuple(t for t in knots if t in loss.corners or _is_flat_point(samples, t))
    loss = replace(loss, sticking=sticking, critical_etas=_critical_etas(samples, loss.corners))
    loss = replace(loss, calibrated=established if wrong_sign_eta(loss) is None else False)
    if shared_score(loss):
        return loss
    # Minimizers that differ by less than a float can show give neither a link nor a witness.
    first, second = (loss.minimizer(Posterior.of(eta)) for eta in ROUND_ETAS)
    if first == second or not established:
        return replace(loss, link_uncertain=True)
    formula = MARGIN_LINK_FORMULA if loss.symmetric else TWO_SIDED_LINK_FORMULA
    return replace(loss, link=Link("Derived", formula, _derive_link(loss, trees, samples)))


def constant_value(text: str) -> float:
    """Return the value of a formula without variables, such as log(3)/2."""
    tree = parse_text(tidy(text)).tree
    if tree.letters:
        name = quoted(symbol(tree.letters[0]))
        raise InputError(f"{name} has no value here. Type a number, or a formula such as log(5)/3.")
    compiled = BallFormula(stabilize(tree))
    if math.isnan(value := compiled.number(0)):
        fault = compiled.fault_at(0)
        raise InputError(
            f"That has no value: {fault}." if fault else "That could not be evaluated."
        )
    return value


def _partial_loss(tree: Node, label: int, samples: LossSamples, solver: Solver) -> PartialLoss:
    compiled = BallFormula(tree)
    if not abs(compiled.number(0.0)) <= LARGEST_AT_ZERO:
        name = samples.partials.name(label)
        raise InputError(f"{name} at t = 0 is above 1e100 in size, or could not be evaluated.")
    kinks = tuple(knot for knot in samples.knots if _is_kink(samples, label, knot))

    def derivative(t: float) -> float:
        found = compiled.number(t, derivative=True)
        if t not in samples.knots or t in kinks:
            return found
        # Parts may have kinks that cancel, as in max(t, 0) + log(1 + exp(−|t|)).
        low, high = sorted(compiled.number(near, derivative=True) for near in beside(t))
        return found if low <= found <= high else (low + high) / 2

    return PartialLoss(
        formula="",
        value=_elementwise(compiled.number),
        derivative=_elementwise(derivative),
        kinks=kinks,
        jumps=solver.jumps(label),
    )


def _elementwise(function: Callable[[float], float]) -> Function:
    return lambda t: np.array([function(each) for each in t.ravel().tolist()]).reshape(t.shape)


@precision(FLOAT_BITS)
def _is_kink(samples: LossSamples, label: int, knot: float) -> bool:
    """Return whether the derivative changes as much over a tiny gap as over a wider one."""
    (left, far_left), (right, far_right) = (
        [pair.samples[label].slope for pair in samples.approach(knot, way)] for way in (-1, 1)
    )
    change = abs(right - left)
    return bool(change > MOSTLY * abs(far_right - far_left) and change > _LEAST_KINK * abs(left))


def _is_flat_point(samples: LossSamples, knot: float) -> bool:
    """Return whether both derivatives vanish at a knot, which makes it stationary at every η."""
    return all(
        math.prod(sign(samples.sample(label, t).slope) for t in beside(knot)) <= 0
        for label in CLASSES
    )


def _nonconvex_chord(
    samples: LossSamples, label: int, jumps: tuple[float, ...]
) -> tuple[float, float] | None:
    """Find two scores that disprove convexity: the derivative falls, or the loss jumps."""
    if jumps:
        gap = abs(jumps[0]) / 100 or 0.01
        return jumps[0] - gap, jumps[0] + gap
    slopes = {t: samples.sample(label, t).slope for t in samples.scores}
    known = [t for t, slope in slopes.items() if slope.is_finite()]
    readable = [t for t in known if float(f"{t:.4g}") == t]
    # The pair is quoted to the user, so the roundest scores are tried first.
    for tried in ([t for t in readable if abs(t) <= 8 and t % 0.5 == 0], readable, known):
        if falls := [(a, b) for a, b in pairwise(tried) if slopes[a] > slopes[b]]:
            return max(falls, key=lambda ends: (ends[1] - ends[0]) / (1 + ends[0] * ends[0]))
    return None


@precision(MOST_BITS)
def _scale(samples: LossSamples) -> float:
    """Return the smallest |t| at which a loss has moved by half of its greatest fall from t = 0."""
    sizes = []
    for label in samples.partials.distinct:
        start = samples.values(0.0)[label]
        moves = {t: samples.sample(label, t).value - start for t in samples.scores}
        falls = [-move.upper() for move in moves.values() if move < 0]
        if falls:
            enough = _NEARLY_HALF * max(falls)
            sizes += [abs(t) for t, move in moves.items() if abs(move) > enough]
    size = min(sizes, default=1.0)
    return size if _SCALES[0] < size < _SCALES[1] else 1.0


def _critical_etas(samples: LossSamples, corners: tuple[float, ...]) -> tuple[Fraction, ...]:
    """Return two values of η for each corner, inside the range of η that it may minimize."""
    etas = set()
    for knot in corners:
        low, high = (samples.pairs[t].log_odds for t in beside(knot))
        inside = np.clip(np.linspace(low, high, 6)[3:5], -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
        for log_odds in np.abs(inside) if samples.partials.symmetric else inside:
            etas.add(Fraction(f"{sigmoid(log_odds):.13g}"))
    return tuple(sorted(etas))


class _Plateau(NamedTuple):
    """A range of scores that the minimizer crosses all at once, as η passes these log-odds."""

    low: float
    high: float
    log_odds: float


@dataclass(frozen=True)
class DerivedLink(LogOddsLink):
    """The η at which t is stationary, held constant across scores that are never minimizers."""

    trees: Trees
    direction: int  # 1 if the minimizer rises with η, and −1 if it falls
    # The rest are scores times `direction`.
    minimizing: tuple[float, float]
    certain: tuple[float, float]  # from these outward the probability is exactly 0 and 1
    tried: tuple[float, float]  # the minimizers at the η nearest 0 and 1 that were tried
    plateaus: tuple[_Plateau, ...]

    def log_odds(self, t: Floats) -> Floats:
        return _elementwise(partial(self._at, _partials(*self.trees)))(self.direction * t)

    def _at(self, partials: BallLosses, u: float) -> float:
        if math.isnan(u):
            return math.nan
        if u <= max(self.certain[0], -FARTHEST):
            return -math.inf
        if u >= min(self.certain[1], FARTHEST):
            return math.inf
        for plateau in self.plateaus:
            if plateau.low <= u <= plateau.high:
                return plateau.log_odds
        pair = partials.pair(self.direction * min(max(u, self.minimizing[0]), self.minimizing[1]))
        if pair.opposed:
            return pair.log_odds
        if pair.signs == (0, 0) or UNKNOWN in pair.signs:  # beyond what can be resolved
            return -math.inf if u < self.tried[0] else math.inf if u > self.tried[1] else math.nan
        return math.inf if pair.negative_is_steeper else -math.inf


def _derive_link(loss: Loss, trees: Trees, samples: LossSamples) -> DerivedLink:
    """Return the link function of a loss that is known to have one."""
    posteriors = [Posterior.of(eta) for eta in sorted({*TRIED_ETAS, *(1 - e for e in TRIED_ETAS)})]
    first, last = (span(loss.minimizer(posteriors[end])) for end in (0, -1))
    direction = 1 if last > first else -1
    spans = [_span(loss, direction, posterior) for posterior in posteriors]
    lows, highs = zip(*spans, strict=True)
    certain = (
        highs[0] if lows[0] == min(lows) else -math.inf,
        lows[-1] if highs[-1] == max(highs) else math.inf,
    )
    tried = lows[1], highs[-2]
    plateaus = []
    if all(before[1] <= after[0] for before, after in pairwise(spans)):
        reached = [_Plateau(*ends, p.log_odds) for ends, p in zip(spans, posteriors, strict=True)]
        plateaus = _plateaus(loss, direction, samples, reached[1:-1])
    for knot in samples.knots:  # on which the formula may take the derivative of either branch
        left, right = (samples.pairs[t] for t in beside(knot))
        if left.opposed and right.opposed and min(lows) < (u := direction * knot) < max(highs):
            plateaus.append(_Plateau(u, u, (left.log_odds + right.log_odds) / 2))
    return DerivedLink(trees, direction, (min(lows), max(highs)), certain, tried, tuple(plateaus))


def _span(loss: Loss, direction: int, posterior: Posterior) -> tuple[float, float]:
    minimizer = loss.minimizer(posterior)
    return span(minimizer if direction > 0 else minimizer.mirrored())


def _plateaus(
    loss: Loss, direction: int, samples: LossSamples, tried: list[_Plateau]
) -> list[_Plateau]:
    """Find the ranges that the minimizer jumps over: there, the stationary η runs backward."""
    plateaus = [plateau for plateau in tried if plateau.low < plateau.high]
    scores = [direction * t for t in samples.scores[::direction]]
    for before, u in pairwise(u for u in scores if tried[0].high < u < tried[-1].low):
        previous, pair = samples.pairs[direction * before], samples.pairs[direction * u]
        backward = previous.opposed and pair.log_odds < previous.log_odds - _NOISE
        if UNKNOWN in pair.signs or (pair.opposed and not backward):
            continue
        inside = (before + u) / 2 if pair.opposed else u
        if not any(plateau.low <= inside <= plateau.high for plateau in plateaus):
            plateaus.append(_jumped_range(loss, direction, inside, tried[0], tried[-1]))
    return plateaus


def _jumped_range(
    loss: Loss, direction: int, u: float, below: _Plateau, above: _Plateau
) -> _Plateau:
    """Bisect between two values of η for the range around `u` that the minimizer jumps over."""
    for _ in range(_HALVINGS):
        log_odds = (below.log_odds + above.log_odds) / 2
        positive, negative = sigmoid(np.array([log_odds, -log_odds])).tolist()
        posterior = Posterior(positive, negative, math.tanh(log_odds / 2))
        middle = _Plateau(*_span(loss, direction, posterior), log_odds)
        if middle.low <= u <= middle.high:
            return middle
        below, above = (middle, above) if middle.high < u else (below, middle)
    return _Plateau(below.high, above.low, above.log_odds)
