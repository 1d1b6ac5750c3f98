"""Fits every map that two-class rows allow, and measures each one."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import rule
from scoreviz.model.calibration.counts import Bins, ScoreCounts, map_blocks
from scoreviz.model.calibration.logistic import (
    FOLDS,
    LINE_FITS,
    Line,
    fit_line,
    fit_scale,
    split_folds,
)
from scoreviz.model.calibration.maps import Axis, Isotonic, OnAxis, fit_isotonic, isotonic_pieces
from scoreviz.model.calibration.named_links import CATALOGUE, NAMED, best_of_catalogue
from scoreviz.model.calibration.result import Candidate
from scoreviz.model.calibration.smooth import blend, floor_for, smooth_map
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import Shifted
from scoreviz.model.links.link import LOGISTIC, Link

ECE_BINS = 10
# Fitting a parameter to noise gains about 1 nat over what new rows would give (Akaike). The smooth
# map has about 5 in effect, and a link of the catalogue pays for being the best of many.
PENALTIES = {"offset": 1, "temperature": 1, "platt": 2, "smooth": 5, **dict.fromkeys(CATALOGUE, 1)}
_STEP_PENALTY = 2  # an isotonic step has a place and a level
_GROUPS = 1000
_LOWEST_LOG = -1e250  # stands in for log 0, so that a count of 0 times it is 0 and not NaN


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryCandidate(Candidate[Link]):
    """Its Brier score is miscalibration − discrimination + uncertainty."""

    miscalibration: float
    discrimination: float
    uncertainty: float


class CalibratorComparison:
    """Collects the maps to compare on one set of rows, and then measures them."""

    def __init__(self, counts: ScoreCounts, links: dict[str, Link], progress: Progress) -> None:
        self.counts, self.links, self._progress = counts, dict(links), progress
        self.axis, self._summary = Axis.for_scores(counts), counts.grouped(_GROUPS)
        self.groups = Bins._make(column.astype(float) for column in self._summary.bins)
        self.platt: Line | None = None
        self.offset: Line | None = None
        self.temperature: float | None = None
        self._blocks = counts.condensed(self.axis.of)
        self._blended = list(links.values())

    def add_lines(self) -> None:
        """Fit σ(z + b), σ(a·z + b) and σ(z / T)."""
        axis, symbol, rows = self.axis, self.axis.symbol, (self._blocks, self.groups)

        def add(name: str, formula: str, slope: float, intercept: float = 0) -> None:
            function = OnAxis(Shifted(LOGISTIC.function, slope, intercept), axis)
            formula = formula.replace("+ -", "- ").replace("-", "−") + axis.clipping
            self.links[name] = Link(name.title(), formula, function)
            self._progress.check()

        if line := fit_line(*rows, axis.of, free_slope=False):
            self.offset = line
            add("offset", f"σ({symbol} + {line.intercept:.3g})", *line[:2])
        # If the classes meet at only one score, a steeper line is always likelier.
        if self.counts.overlap > 1 and (line := fit_line(*rows, axis.of, free_slope=True)):
            self.platt = line
            add("platt", f"σ({line.slope:.3g} {symbol} + {line.intercept:.3g})", *line[:2])
        slope = float(fit_scale(axis.of(self.groups.scores), self.groups).coefficients[0])
        if slope > 0 and math.isfinite(1 / slope):
            self.temperature = float(f"{1 / slope:.3g}")  # so that typing it gives the same map
            add("temperature", f"σ({symbol} / {self.temperature:.3g})", 1 / self.temperature)

    def add_curves(self) -> None:
        """Fit the smooth map, and add a catalogue link if it fits where no usual one does."""
        groups, floor = self.groups, self.counts.half_a_row

        def loss(name: str, link: Link) -> float:
            return groups.log_loss(link.probability(groups.scores), floor) + PENALTIES.get(name, 0)

        name, link = best_of_catalogue(groups, self.axis, floor)
        losses = {key: loss(key, each) for key, each in (self.links | {name: link}).items()}
        has_lines = any(key in LINE_FITS for key in losses)
        if clear := has_lines and stands_out(name, losses):
            self._blended.append(link)
        smooth = smooth_map(groups, self.axis, self._blended)
        best = loss("smooth", smooth)
        fitting = {key for key in losses if rule.is_as_good(losses[key], best)}
        if clear or (has_lines and fitting - {"platt", "temperature"} == {name}):
            self.links[name] = link
        self.links["smooth"] = smooth

    def measure(self, *, isotonic: bool) -> dict[str, BinaryCandidate]:
        """Measure every map on all rows, and an isotonic regression too if asked."""
        counts, floor = self.counts, self.counts.half_a_row
        ends = {name: link.function.level_outside for name, link in self.links.items()}
        pieces = isotonic_pieces(counts, filter(None, ends.values()))
        if self.axis.limit:
            pieces = replace(pieces, low=self.axis.of(pieces.low), high=self.axis.of(pieces.high))

        def totals(block: Bins) -> list[Floats]:
            self._progress.check()
            return [_totals(link, block, floor) for link in self.links.values()]

        found, sums = {}, np.sum(map_blocks(totals, self._blocks), axis=0)
        for (name, link), total in zip(self.links.items(), sums, strict=True):
            steps = (pieces.clipped(*clip) if (clip := ends[name]) else pieces).pooled()
            found[name] = self._candidate(name, link, total, steps, PENALTIES.get(name, 0))
        if isotonic:
            steps = pieces.pooled()
            link = Link("Isotonic", f"{len(steps.low)} steps", steps)
            with np.errstate(all="ignore"):
                total = _totals(link, Bins(steps.high, steps.positives, steps.negatives), floor)
            penalty = _STEP_PENALTY * len(steps.low)
            found["isotonic"] = self._candidate("isotonic", link, total, steps, penalty)
        return found

    def _candidate(
        self, name: str, link: Link, totals: Floats, recalibrated: Isotonic, penalty: float
    ) -> BinaryCandidate:
        counts, (loss, clipped_loss, squared_error, *gaps) = self.counts, totals.tolist()
        brier, best = squared_error / counts.count, recalibrated.squared_error / counts.count
        uncertainty = math.prod(counts.class_sizes) / counts.count**2
        contradicted = _contradicted(counts.unweighted, link)
        return BinaryCandidate(
            name=name,
            map=link,
            log_loss=math.inf if contradicted else loss / counts.count,
            brier=brier,
            ece=sum(map(abs, gaps)) / counts.count,
            contradicted=contradicted,
            penalized_log_loss=clipped_loss / counts.design_effect + penalty,
            predicted=self.groups._replace(scores=link.probability(self.groups.scores)),
            miscalibration=max(brier - best, 0.0),
            discrimination=max(uncertainty - best, 0.0),
            uncertainty=uncertainty,
        )

    def cross_validated(self, candidates: dict[str, BinaryCandidate]) -> dict[str, BinaryCandidate]:
        """Return the candidates, with each fitted one's probabilities and ECE out of fold."""
        groups, axis, random = self.groups, self.axis, np.random.default_rng(0)
        z, close_z = axis.of(groups.scores), axis.close_up(groups.scores)
        positives, negatives = (
            weights * split_folds(rows, random) / np.maximum(rows, 1)
            for weights, rows in zip(groups[1:], self._summary.unweighted.bins[1:], strict=True)
        )
        predictions = defaultdict(list)
        for fold in range(FOLDS):
            self._progress.check()
            others = (np.delete(each, fold, axis=0).sum(axis=0) for each in (positives, negatives))
            rest = Bins(groups.scores, *others)
            steps = fit_isotonic(Bins(z, *rest[1:]).select(rest.rows > 0))
            predictions["isotonic"].append(steps.probability(z))
            predictions["smooth"].append(blend(rest, close_z, axis, self._blended))
            for name, fit in LINE_FITS.items():
                predictions[name].append(expit(fit(z, rest).log_odds))
        found, rows = dict(candidates), float(groups.rows.sum())
        for name in predictions.keys() & candidates:
            p = np.ravel(predictions[name]).clip(floor_for(rows), 1 - floor_for(rows))
            held_out = Bins(p, positives.ravel(), negatives.ravel())
            loss, ece = held_out.log_loss(p) / rows, float(abs(binned_gaps(held_out)).sum() / rows)
            found[name] = replace(found[name], out_of_fold=loss, ece=ece, predicted=held_out)
        return found


def binned_gaps(predicted: Bins) -> Floats:
    """Return the expected less the observed positives in the ECE's bins of probability."""
    bins = np.linspace(0, 1, ECE_BINS + 1)[1:-1].searchsorted(predicted.scores)
    gaps = predicted.rows * predicted.scores - predicted.positives
    return np.asarray(np.bincount(bins, gaps, ECE_BINS), float)


def stands_out(name: str, losses: dict[str, float]) -> bool:
    """Return whether a link of the catalogue clearly beats every other link and line.

    Less would prove nothing: some focal link comes close to almost any temperature below 1.
    """
    rivals = (losses[key] for key in losses if key != name and key in (*NAMED, *LINE_FITS))
    return min(rivals) - losses[name] > rule.MARGIN


def _totals(link: Link, block: Bins, floor: float) -> Floats:
    """Return the log loss, the same clipped at `floor`, the squared error and the binned gaps."""
    log_p, log_rest = link.logs(block.scores)
    p, loss, clipped = np.exp(log_p), 0.0, 0.0
    for counts, logs in (block.positives, log_p), (block.negatives, log_rest):
        loss -= counts @ np.maximum(logs, _LOWEST_LOG)
        clipped -= counts @ logs.clip(math.log(floor), math.log1p(-floor))
    squared_error = block.positives @ (1 - p) ** 2 + block.negatives @ p**2
    return np.array([loss, clipped, squared_error, *binned_gaps(block._replace(scores=p))])


def _contradicted(counts: ScoreCounts, link: Link) -> int:
    """Count the rows whose label a monotone link gives a probability of 0."""
    never = counts.stretch_where(lambda t: link.logs(t)[0] == -np.inf)
    always = counts.stretch_where(lambda t: link.logs(t)[1] == -np.inf)
    return int(counts.positives[never].sum() + counts.negatives[always].sum())
