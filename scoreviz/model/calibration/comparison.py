"""Fits every map that two-class rows allow, and measures each one.

The smooth map is an average of simple and flexible fits, each weighted by how well it predicts.
The weights are Akaike's, tempered: S. Buckland, K. Burnham and N. Augustin (1997),
"Model selection: an integral part of inference".
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import logistic, maps, rule
from scoreviz.model.calibration.counts import Bins, ScoreCounts, map_blocks
from scoreviz.model.calibration.logistic import FOLDS, LINE_FITS, fit_line, fit_platt, fit_splines
from scoreviz.model.calibration.maps import CATALOGUE, NAMED, Axis, Isotonic, OnAxis
from scoreviz.model.calibration.result import Candidate
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import Shifted
from scoreviz.model.links.link import LOGISTIC, Link

# Fitting a parameter to noise gains about 1 nat over what new rows would give (Akaike). The smooth
# map has about 5 in effect, and a link of the catalogue pays for being the best of many.
PENALTIES = {"offset": 1, "temperature": 1, "platt": 2, "smooth": 5, **dict.fromkeys(CATALOGUE, 1)}
_STEP_PENALTY = 2  # an isotonic step has a place and a level
_GROUPS = 1000
_LOWEST_LOG = -1e250  # stands in for log 0, so that a count of 0 times it is 0 and not NaN
MIN_FLOOR = 1e-7  # 1 − floor still differs from 1 in float32
_MAX_FLOOR = 0.0005
_ROUGHNESS_PENALTIES = (10.0, 1.0)
_TEMPERING = 0.6  # under 1, since no member is the truth and few rows favour one by luck
_PER_PARAMETER = 1.5  # nats. Akaike's 1 holds on many rows, and is too little on few
_MADE_UP_LOGITS = 2  # nats: the handicap of a fit that needs a stand-in for infinite logits
_BEYOND = np.array([0.1, 0.25, 0.5, 1, 2])  # where the map is extended to, in ranges of the rows
_MAX_KNOTS = 12
_NEGLIGIBLE = 0.05  # nats in all: what leaving out the other knots may cost


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryCandidate(Candidate[Link]):
    """Its Brier score is miscalibration − discrimination + uncertainty."""

    miscalibration: float
    discrimination: float
    uncertainty: float


class CalibratorComparison:
    """Collects the maps to compare on one set of rows, and then measures them."""

    platt: logistic.Line | None = None
    offset: logistic.Line | None = None

    def __init__(self, counts: ScoreCounts, links: dict[str, Link], progress: Progress) -> None:
        self.counts, self.links, self._progress = counts, dict(links), progress
        self.axis, self._summary = Axis.for_scores(counts), counts.grouped(_GROUPS)
        self.groups = Bins._make(column.astype(float) for column in self._summary.bins)
        self._blocks = counts.condensed(self.axis.of)
        self._blended = list(links.values())

    def add_lines(self) -> float | None:
        """Fit σ(z + b), σ(a·z + b) and σ(z / T). Return T, unless the scores run the wrong way."""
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
        slope = float(logistic.fit_scale(axis.of(self.groups.scores), self.groups).coefficients[0])
        if not (slope > 0 and math.isfinite(1 / slope)):
            return None
        temperature = float(f"{1 / slope:.3g}")  # so that typing it gives the same map
        add("temperature", f"σ({symbol} / {temperature:.3g})", 1 / temperature)
        return temperature

    def add_curves(self) -> None:
        """Fit the smooth map, and add a catalogue link if it fits where no usual one does."""
        groups, floor = self.groups, self.counts.half_a_row

        def loss(name: str, link: Link) -> float:
            return groups.log_loss(link.probability(groups.scores), floor) + PENALTIES.get(name, 0)

        name, link = maps.best_of_catalogue(groups, self.axis, floor)
        losses = {key: loss(key, each) for key, each in (self.links | {name: link}).items()}
        has_lines = any(key in LINE_FITS for key in losses)
        if clear := has_lines and stands_out(name, losses):
            self._blended.append(link)
        smooth = self._smooth_map()
        best = loss("smooth", smooth)
        fitting = {key for key in losses if rule.is_as_good(losses[key], best)}
        if clear or (has_lines and fitting - {"platt", "temperature"} == {name}):
            self.links[name] = link
        self.links["smooth"] = smooth

    def measure(self, *, isotonic: bool) -> dict[str, BinaryCandidate]:
        """Measure every map on all rows, and an isotonic regression too if asked."""
        counts, floor = self.counts, self.counts.half_a_row
        ends = {name: link.function.level_outside for name, link in self.links.items()}
        pieces = maps.isotonic_pieces(counts, filter(None, ends.values()))
        if self.axis.limit:
            pieces = replace(pieces, low=self.axis.of(pieces.low), high=self.axis.of(pieces.high))

        def totals(block: Bins) -> list[Floats]:
            self._progress.check()
            return [_totals(link, block, floor) for link in self.links.values()]

        found, steps, sums = {}, pieces.pooled(), np.sum(map_blocks(totals, self._blocks), axis=0)
        for (name, link), total in zip(self.links.items(), sums, strict=True):
            own = pieces.clipped(*clip).pooled() if (clip := ends[name]) else steps
            found[name] = self._candidate(name, link, total, own, PENALTIES.get(name, 0))
        if isotonic:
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
            weights * logistic.split_folds(rows, random) / np.maximum(rows, 1)
            for weights, rows in zip(groups[1:], self._summary.unweighted.bins[1:], strict=True)
        )
        predictions = defaultdict(list)
        for fold in range(FOLDS):
            self._progress.check()
            others = (np.delete(each, fold, axis=0).sum(axis=0) for each in (positives, negatives))
            rest = Bins(groups.scores, *others)
            steps = maps.fit_isotonic(Bins(z, *rest[1:]).select(rest.rows > 0))
            predictions["isotonic"].append(steps.probability(z))
            predictions["smooth"].append(self._blend(rest, close_z))
            for name, fit in LINE_FITS.items():
                predictions[name].append(expit(fit(z, rest).log_odds))
        found, rows = dict(candidates), float(groups.rows.sum())
        for name in predictions.keys() & candidates:
            p = np.ravel(predictions[name]).clip(floor_for(rows), 1 - floor_for(rows))
            held_out = Bins(p, positives.ravel(), negatives.ravel())
            loss, ece = held_out.log_loss(p) / rows, held_out.ece
            found[name] = replace(found[name], out_of_fold=loss, ece=ece, predicted=held_out)
        return found

    def _blend(self, groups: Bins, z: Floats) -> Floats:
        """Return, at each group, the weighted average of the fits and of the named links."""
        axis, penalties = self.axis, _ROUGHNESS_PENALTIES
        on_z = [fit(z, groups) for fit in LINE_FITS.values()] + fit_splines(z, groups, penalties)
        # Ranks serve where the scores' own spacing means little, as with naive Bayes.
        ranks = (groups.rows.cumsum() - groups.rows / 2 + 0.5) / (groups.rows.sum() + 1)
        others = fit_splines(ndtri(ranks), groups, penalties[-1:])
        if axis.is_logit or axis.limit:  # scores that can reach certainty are fitted both ways
            p = groups.scores if axis.is_logit else expit(groups.scores)
            others += [fit_platt(p, groups), *fit_splines(p, groups, penalties)]
        members = [(link.probability(groups.scores), 0.0) for link in self._blended]
        for curves, handicap in (on_z, _MADE_UP_LOGITS if axis.clipping else 0), (others, 0):
            members += [
                (expit(curve.log_odds), _PER_PARAMETER * curve.degrees_of_freedom + handicap)
                for curve in curves
            ]
        members = [(p, penalty) for p, penalty in members if p[-1] >= p[0]]
        floor = floor_for(groups.rows.sum())
        costs = np.array([groups.log_loss(p, floor) + penalty for p, penalty in members])
        table = np.array([p for p, _ in members]).clip(floor, 1 - floor)
        return np.asarray(softmax(-_TEMPERING * costs) @ table)

    def _smooth_map(self) -> Link:
        """Return the blend as a link with few knots."""
        groups, is_logit = self.groups, self.axis.is_logit
        z = self.axis.close_up(groups.scores)
        # Empty groups go beyond each end, where new scores may fall, but not past a certain one.
        beyond = np.r_[z[0] - np.ptp(z) * _BEYOND[::-1], z[-1] + np.ptp(z) * _BEYOND]
        scores = np.asarray(expit(beyond) if is_logit else beyond)
        below, above = scores < groups.scores[0], scores > groups.scores[-1]
        counts = (np.pad(column, (below.sum(), above.sum())) for column in groups[1:])
        wide = Bins(np.r_[scores[below], groups.scores, scores[above]], *counts)
        z = np.r_[beyond[below], z, beyond[above]]
        distinct, first = np.unique(z, return_index=True)
        log_odds = np.maximum.accumulate(logit(self._blend(wide, z)[first]))
        kept = _choose_knots(distinct, log_odds, np.add.reduceat(wide.rows, first))
        knots, heights = _rounded(distinct[kept]), tuple(log_odds[kept].round(3).tolist())
        function = OnAxis(maps.PiecewiseLinearLogit(knots, heights), Axis(is_logit))
        return Link("Smooth", f"a curve through {len(kept)} points", function)


def floor_for(rows: float) -> float:
    """Return the least probability that this many rows can support."""
    return float(f"{min(max(0.25 / rows, MIN_FLOOR), _MAX_FLOOR):.1g}")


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
    return np.array([loss, clipped, squared_error, *block._replace(scores=p).binned_gaps()])


def _contradicted(counts: ScoreCounts, link: Link) -> int:
    """Count the rows whose label a monotone link gives a probability of 0."""
    never = counts.stretch_where(lambda t: link.logs(t)[0] == -np.inf)
    always = counts.stretch_where(lambda t: link.logs(t)[1] == -np.inf)
    return int(counts.positives[never].sum() + counts.negatives[always].sum())


def _choose_knots(z: Floats, log_odds: Floats, rows: Floats) -> list[int]:
    """Choose the points to join. Each next one is where the line so far costs the most."""
    p, kept = expit(log_odds), sorted({0, len(z) - 1})
    rows = np.maximum(rows, rows.sum() / len(z) / 4)  # new rows may fall where none has yet
    while len(kept) < _MAX_KNOTS:
        line = np.interp(z, z[kept], log_odds[kept])
        costs = (expit(line) - p) * (line - log_odds) / 2
        if rows @ costs < _NEGLIGIBLE:
            break
        stretch = int(np.add.reduceat(rows * costs, kept[:-1]).argmax())
        low, high = kept[stretch : stretch + 2]
        kept.insert(stretch + 1, low + int(costs[low:high].argmax()))
    return kept


def _rounded(knots: Floats) -> tuple[float, ...]:
    """Keep only the digits that tell each knot well from its neighbours."""
    gaps = np.diff(knots, prepend=-np.inf, append=np.inf)
    digits = (3 - np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:])))).clip(-300)
    return tuple(round(float(k), int(d)) for k, d in zip(knots, digits, strict=True))
