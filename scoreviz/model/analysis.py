"""Solves a scene: its minimizer, its minimum risk and the probability that its link reports."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.model.equivalence import equivalent_link, equivalent_loss, same_links
from scoreviz.model.formula.arrays import step_by_step
from scoreviz.model.formula.draft import draft_loss
from scoreviz.model.link_choice import LinkChoice
from scoreviz.model.links.rounding import Precision, reported_by
from scoreviz.model.loss_choice import Formula, LossChoice, in_compared, loss_for, read_formula
from scoreviz.model.loss_link_pair import LossLinkPair, Objective, make_pair, reported_ranges
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec, link_parameters

Solve = Callable[[LossChoice], Loss]


class ReportedProbability(NamedTuple):
    """The range of a link's values over the minimizers. Its ends differ only for a set."""

    low: float
    high: float

    @property
    def value(self) -> float | None:
        """The one finite value that is reported, or None if there is no such value."""
        return self.low if self.low == self.high and math.isfinite(self.low) else None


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


@dataclass(frozen=True)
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
        if not (self.equivalent_loss or self.equivalent_link):
            return self
        loss, link = (
            self.equivalent_loss or self.scene.loss,
            self.equivalent_link or self.scene.link,
        )
        scene = replace(self.scene.alone, loss=loss, link=link)
        return analyze(scene, loss_for if self.equivalent_loss else lambda _: self.loss)

    @property
    def unrounded(self) -> "Analysis":
        """The analysis in exact arithmetic, so that rounding is not blamed on the link."""
        exact = replace(self.scene, precision=None)
        return replace(self, scene=exact) if self.scene.precision else self

    @cached_property
    def reported(self) -> ReportedProbability | None:
        """What the link reports at the minimizer, in the scene's precision, or None if no link."""
        if self.pair.link is None:
            return None
        if self.pair.matched and not self.scene.precision:  # a rounded t* would lose digits of η
            return ReportedProbability(float(self.scene.eta), float(self.scene.eta))
        low, high = reported_ranges(self.pair.link, [self.minimizer], self.scene.precision)
        return ReportedProbability(float(low[0]), float(high[0]))

    @property
    def probability(self) -> float | None:
        return self.reported.value if self.reported else None

    @property
    def error(self) -> float | None:
        """The reported probability minus η, or zero if that is within float64's rounding."""
        if self.probability is None:
            return None
        eta = float(self.scene.eta)
        rounding = 1e-12 * min(eta, 1 - eta) + math.ulp(eta)
        return self.probability - eta if abs(self.probability - eta) > rounding else 0.0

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

    def probe(self, score: float) -> Probe:
        """Evaluate the conditional risk, its derivative and the link at any score."""
        positive, negative = self.pair.objective.class_weights(self.scene.eta)
        link = self.pair.link
        probability = float(reported_by(link, score, self.scene.precision)) if link else math.nan
        return Probe(
            score,
            self.loss.risk(positive, negative, score),
            self.loss.risk_derivative(positive, negative, score),
            None if np.isnan(probability) else probability,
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


def analyze(scene: Scene, solve: Solve = loss_for) -> Analysis:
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


class Pairings(NamedTuple):
    """The analyses of every loss with every link, at one η."""

    losses: dict[LossChoice, Loss]
    links: dict[LinkChoice, list[LinkChoice]]  # each with all the links that are that function
    columns: list[list[Analysis]]  # for each link, an analysis of each loss


def pairings(scene: Scene, progress: Progress) -> Pairings:
    """Analyze every loss with every link. Only the scene's own two keep their settings."""
    alone = scene.alone
    losses = {name: Spec(name) for name in LOSSES} | {scene.loss.name: scene.loss}
    every = {name: Spec(name) for name in link_parameters()} | {scene.link.name: scene.link}
    groups = same_links(list(every.values()))
    links = {scene.link if scene.link in group else group[0]: group for group in groups}
    columns = []
    for link in links:
        progress.check()
        columns.append([analyze(replace(alone, loss=loss, link=link)) for loss in losses.values()])
        _ = [each.reported for each in columns[-1]]  # worked out here, off the thread that draws
    return Pairings({each: loss_for(each) for each in losses.values()}, links, columns)
