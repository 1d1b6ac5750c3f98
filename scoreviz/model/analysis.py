"""Solves a scene: its minimizer, its minimum risk and the probability that its link reports."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.model.equivalence import equivalent_link, equivalent_loss
from scoreviz.model.formula.arrays import step_by_step
from scoreviz.model.formula.draft import draft_loss
from scoreviz.model.links.link import Link
from scoreviz.model.links.rounding import Precision, reported_by
from scoreviz.model.loss_choice import Formula, LossChoice, in_compared, loss_for, read_formula
from scoreviz.model.loss_link_pair import (
    LossLinkPair,
    Objective,
    SaturationPoint,
    make_pair,
    reported_ranges,
    saturation,
)
from scoreviz.model.losses.loss import Loss, TangentLine
from scoreviz.model.minimizer import Interval, Minimizer, Unattained
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec

_BESIDE = 1e-12  # how far from a kink its two slopes are read, as a share of the score's size
_ROUNDING = 1e-6  # of the sum of two slopes that cancel, as a share of either


class Slopes(NamedTuple):
    """The tangents at one minimizing score. A term whose class has probability 0 has none."""

    score: float
    positive: TangentLine | None
    negative: TangentLine | None
    risk: TangentLine


class RoundedLosses(NamedTuple):
    """ℓ₊ and ℓ₋ of a typed formula with every operation rounded. Either may be ∞ or NaN."""

    precision: Precision
    positive: float
    negative: float


class Probe(NamedTuple):
    """The conditional risk, its derivative and the link's value at a score that the user chose."""

    score: float
    risk: float  # infinite past float64's range
    slope: float | None  # None at a kink or a jump
    probability: float | None
    stepwise: RoundedLosses | None = None  # for a typed loss in a precision


@dataclass(frozen=True, eq=False)
class Analysis:
    """The solution of a scene at its η, from which the findings and plots are made."""

    scene: Scene
    pair: LossLinkPair
    minimizer: Minimizer
    min_risk: float
    compared: tuple["Analysis", ...]  # of each compared loss, in a scene that is otherwise the same
    compared_eta: tuple["Analysis", ...] = ()  # likewise of each compared η
    compared_links: tuple["Analysis", ...] = ()

    @property
    def loss(self) -> Loss:
        return self.pair.loss

    @property
    def class_weights(self) -> tuple[float, float]:
        """The factors of ℓ₊ and ℓ₋ in the conditional risk."""
        return self.pair.objective.class_weights(self.scene.eta)

    @property
    def equivalent_loss(self) -> Spec | None:
        """The catalogue's loss that a typed or made one agrees with, if a search finds one."""
        return equivalent_loss(self.scene.loss, self.loss)

    @property
    def equivalent_link(self) -> Spec | None:
        """The named link that a typed one agrees with, if a search finds one."""
        return equivalent_link(self.scene.link)

    @cached_property
    def recognized(self) -> "Analysis":
        """The analysis with those two in place of what was typed, as they have closed forms."""
        scene, loss, link = self.scene, self.equivalent_loss, self.equivalent_link
        if not (loss or link):
            return self
        named = replace(scene.alone, loss=loss or scene.loss, link=link or scene.link)
        return analyze(named, loss_for if loss else lambda _: self.loss)

    @property
    def unrounded(self) -> "Analysis":
        """The analysis in exact arithmetic, so that rounding is not blamed on the link."""
        exact = replace(self.scene, precision=None)
        return replace(self, scene=exact) if self.scene.precision else self

    @cached_property
    def reported(self) -> Interval | None:
        """What the scene's link reports over the minimizers, or None if there is no link."""
        return self.read_by(self.pair.link) if self.pair.link else None

    def read_by(self, link: Link) -> Interval:
        """Return the range of any link over the minimizers, in the scene's precision."""
        if link is self.pair.link and self.pair.matched and not self.scene.precision:
            return Interval(float(self.scene.eta), float(self.scene.eta))  # t* has lost digits of η
        low, high = reported_ranges(link, [self.minimizer], self.scene.precision)
        return Interval(float(low[0]), float(high[0]))

    @property
    def probability(self) -> float | None:
        """The one finite value that is reported, or None if there is no such value."""
        read = self.reported
        return read.low if read and read.low == read.high and math.isfinite(read.low) else None

    @property
    def error(self) -> float | None:
        """The reported probability minus η, or zero if that is within float64's rounding."""
        if self.probability is None:
            return None
        eta = float(self.scene.eta)
        rounding = 1e-12 * min(eta, 1 - eta) + math.ulp(eta)
        return self.probability - eta if abs(self.probability - eta) > rounding else 0.0

    @property
    def agrees(self) -> bool:
        """Whether the link matches, and rounding does not move its report."""
        return self.pair.matched and not self.error

    @property
    def bayes_class(self) -> int:
        """The likelier class, 1 or −1, or 0 at η = ½."""
        return (2 * self.scene.eta > 1) - (2 * self.scene.eta < 1)

    @property
    def at_endpoint(self) -> bool:
        return self.scene.eta in (0, 1)

    @property
    def decision_flipped(self) -> bool:
        """Whether the reported probability can give the wrong decision at this η."""
        return self.pair.decides_wrongly([self.scene.eta], [self.minimizer])[0]

    @property
    def saturation(self) -> dict[int, SaturationPoint | None]:
        """Where the rounded report reaches 1 and 0. It is empty if the scene is exact."""
        precision = self.scene.precision
        return {end: saturation(self.pair, precision, end) for end in (1, 0)} if precision else {}

    @cached_property
    def slopes(self) -> Slopes | None:
        """The tangents at t*, or None if there is no minimizer or no derivative there."""
        if isinstance(self.minimizer, Unattained):
            return None
        loss, score = self.loss, self.minimizer.pieces[-1].inner_score(self.loss.scale)
        sides = list(zip(loss.sides, self.class_weights, strict=True))
        if any(weight and score in side.jumps for side, weight in sides):
            return None
        step = _BESIDE * max(abs(score), loss.scale)
        terms = [side.tangent(weight, score, step) if weight else None for side, weight in sides]
        present = [each for each in terms if each]
        left, right = sum(each.left for each in present), sum(each.right for each in present)
        size = (present[-1].left - present[0].left) / 2
        if left == right and abs(left) <= _ROUNDING * (abs(size) or 1 / loss.scale):
            left = right = 0.0  # a stationary point, so the two slopes differ only in sign
            for index, slope in enumerate((-size, size)):
                if (term := terms[index]) and not term.is_kink:
                    terms[index] = TangentLine(term.value, slope, slope)
        if np.isnan([left, right, *np.ravel(present)]).any():
            return None
        return Slopes(score, terms[0], terms[1], TangentLine(self.min_risk, left, right))

    def probe(self, score: float) -> Probe:
        """Evaluate the conditional risk, its derivative and the link at any score."""
        link = self.pair.link
        probability = float(reported_by(link, score, self.scene.precision)) if link else math.nan
        return Probe(
            score,
            self.loss.risk(*self.class_weights, score),
            self.loss.risk_derivative(*self.class_weights, score),
            None if math.isnan(probability) else probability,
            _rounded_losses(self.scene, score),
        )


def _rounded_losses(scene: Scene, score: float) -> RoundedLosses | None:
    if scene.precision is None or not isinstance(scene.loss, Formula):
        return None
    sides, precision = read_formula(scene.loss), scene.precision
    negative = (sides.positive, -score) if sides.negative is None else (sides.negative, score)
    losses = step_by_step(sides.positive, score, precision), step_by_step(*negative, precision)
    return RoundedLosses(precision, *losses)


_optimum = lru_cache(maxsize=16)(Objective.optimum)  # a compared η is asked for at every frame


def analyze(scene: Scene, solve: Callable[[LossChoice], Loss] = loss_for) -> Analysis:
    """Solve a scene. `solve` builds each of its losses, which is slow for a new formula."""
    pair = make_pair(solve(scene.loss), scene.link, scene.weight, scene.threshold)
    minimizer, min_risk = _optimum(pair.objective, scene.eta)
    compared = []
    for choice in scene.compare:
        with in_compared(choice) if isinstance(choice, Formula) else nullcontext():
            compared.append(analyze(replace(scene.alone, loss=choice), solve))
    etas = tuple(analyze(replace(scene.alone, eta=eta), solve) for eta in scene.compare_eta)
    links = tuple(analyze(replace(scene.alone, link=link), solve) for link in scene.compare_link)
    return Analysis(scene, pair, minimizer, min_risk, tuple(compared), etas, links)


def draft_analysis(scene: Scene, verified: Analysis) -> Analysis | None:
    """Return a quick, approximate analysis of a scene in which a formula's parameter has moved.

    The result is None if no parameter differs from those of `verified`, or if a formula itself
    does.
    """
    known = {each.scene.loss: each.loss for each in (*verified.compared, verified)}
    by_text = {replace(f, settings=()): loss for f, loss in known.items() if isinstance(f, Formula)}
    moved = [formula for formula in scene.typed if formula not in known]
    for formula in moved:
        verified_loss = by_text.get(replace(formula, settings=()))
        if (loss := verified_loss and draft_loss(read_formula(formula), verified_loss)) is None:
            return None
        known[formula] = loss
    return analyze(scene, lambda choice: known.get(choice) or loss_for(choice)) if moved else None
