"""Judges two-class scores: is the map in use right, which map is better, and which link fits?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import rel_entr, xlogy

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import rule
from scoreviz.model.calibration.causes import likely_cause
from scoreviz.model.calibration.comparison import (
    PENALTIES,
    BinaryCandidate,
    CalibratorComparison,
    stands_out,
)
from scoreviz.model.calibration.counts import Bins, ScoreCounts
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.logistic import Line
from scoreviz.model.calibration.maps import Axis
from scoreviz.model.calibration.named_links import (
    CATALOGUE,
    MARGIN_LINKS,
    NAMED,
    link_in_use,
    usual_links,
)
from scoreviz.model.calibration.result import Calibration, ErrorEstimate, Obstacle, Status
from scoreviz.model.calibration.smooth import MIN_FLOOR, floor_for
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import Clipped
from scoreviz.model.links.link import Link

Kind = Literal["fits", "unconfirmed", "tie", "none", "abstain"]
Candidates = dict[str, BinaryCandidate]

_MIN_SCORES = 3  # a line passes through any two
_ROWS_FOR_CAUTIOUS_MAP = 100  # too few to name a link can still be enough for a map
_HINT_OF_SIGNAL = 0.92  # a penalized gain that chance gives one time in twenty
_AS_GOOD = 0.001  # what a simpler map may be expected to add to the log loss, as a share of it


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryCalibration(Calibration[BinaryCandidate]):
    """The findings on two classes."""

    counts: ScoreCounts
    groups: Bins  # the rows in about a thousand groups
    axis: Axis
    kind: Kind  # how well the best named link fits
    links: tuple[str, ...]  # that link, and any that the rows cannot tell from it
    auc: float | None
    platt: Line | None
    offset: Line | None

    @property
    def positives(self) -> int:
        return int(self.counts.unweighted.class_sizes[0])

    @property
    def base_rate(self) -> float:
        """The weighted share of positives."""
        return self.counts.class_sizes[0] / self.counts.count

    @property
    def mean_score(self) -> float:
        return float(np.average(self.groups.scores, weights=self.groups.rows))


def calibrate_binary(
    dataset: Dataset, progress: Progress, using: str | None, *, cross_validate: bool = True
) -> BinaryCalibration:
    """Judge the map in use on two-class rows, as `calibrate` describes.

    Cross-validation takes most of the time on few rows. It changes neither status nor advice.
    """
    counts = ScoreCounts.of(dataset)
    progress.reach(0.3)
    using_text, used = link_in_use(counts, using)
    fixed = usual_links(counts) | used
    compared = CalibratorComparison(counts, fixed, progress)
    auc = counts.auc() if all(counts.class_sizes) else None
    obstacle = _obstacle_to_fitting(counts)
    progress.reach(0.45)
    if obstacle is None:
        compared.add_lines()
    if _allows_a_map(counts, obstacle, auc):
        compared.add_curves()
    progress.reach(0.6)
    candidates = compared.measure(isotonic=obstacle in (None, "few_scores"))
    progress.reach(0.9)

    losses = {name: each.penalized_log_loss for name, each in candidates.items()}
    flexible = min(losses.get(name, math.inf) for name in ("platt", "smooth", "isotonic"))
    base = _base_rate_loss(counts)
    obstacle = obstacle or _obstacle_to_advice(counts, base - flexible, auc or 0)
    kind, links = ("abstain", []) if obstacle else _best_links(losses, flexible)
    advisable = _allows_a_map(counts, obstacle, auc)
    if obstacle:
        kept = {*fixed, "smooth"} if advisable else {*fixed}
        candidates = {name: each for name, each in candidates.items() if name in kept}
    if advisable and cross_validate:
        candidates = compared.cross_validated(candidates)

    in_use = next((candidates[name] for name in used), None)
    status: Status = "cannot_tell"
    rows_needed = error = cause = None
    if in_use and auc is not None:
        loss, reference = in_use.penalized_log_loss, min(flexible, base)
        status = rule.status_of(loss, reference, PENALTIES["platt"], confirmable=not obstacle)
        if status == "cannot_tell" and obstacle in (None, "few_rows", "weak_signal"):
            least = 1.5 * rule.MIN_ROWS_PER_CLASS / min(counts.unweighted.class_sizes)
            rows_needed = rule.rows_to_settle(len(dataset.y), loss, reference, least)
        if advisable or status == "miscalibrated":
            error = _error(in_use.map, _best_estimate(compared, candidates, obstacle), compared)
        if status == "miscalibrated" and not obstacle:
            cause = likely_cause(counts, compared.groups, in_use, candidates, links)

    advised = remaining = None
    if advisable:
        fitting = links[0] if kind == "fits" else None
        eligible = {n: c for n, c in candidates.items() if n not in CATALOGUE or n in links}
        advised = _advise(eligible, compared.groups, in_use, status, fitting)
        fix = candidates[advised]
        if advised != "smooth":
            candidates[advised] = replace(fix, map=_floored(fix.map, compared.groups))
        if status == "miscalibrated" and not rule.is_as_good(losses[advised], flexible):
            best = candidates.get("isotonic", fix).map.probability(compared.groups.scores)
            remaining = _error(fix.map, best, compared).mean or None

    hidden = {*MARGIN_LINKS} - {*used, advised, *links} if counts.in_unit else set()
    ranked = sorted(candidates.values(), key=lambda c: (c.log_loss, c.penalized_log_loss))
    return BinaryCalibration(
        rows=len(dataset.y),
        effective_rows=counts.count,
        weighted=counts.by_number is not None,
        using=using_text,
        assumed=using is None,
        in_use=in_use,
        status=status,
        obstacle=obstacle,
        error=error,
        cause=cause,
        advised=advised,
        remaining_error=remaining,
        rows_needed=rows_needed,
        temperature=compared.temperature,
        candidates={c.name: c for c in ranked if c.name not in hidden},
        unlisted={c.name: c for c in ranked if c.name in hidden},
        counts=counts,
        groups=compared.groups,
        axis=compared.axis,
        kind=kind,
        links=tuple(links),
        auc=auc,
        platt=compared.platt,
        offset=compared.offset,
    )


def _obstacle_to_fitting(counts: ScoreCounts) -> Obstacle | None:
    if min(counts.unweighted.class_sizes) < rule.MIN_ROWS_PER_CLASS:
        return "few_rows"
    if len(counts.scores) < _MIN_SCORES:
        return "few_scores"
    return None if counts.overlap else "separation"


def _obstacle_to_advice(counts: ScoreCounts, gain: float, auc: float) -> Obstacle | None:
    """Say why no link can be chosen, given what the best fit gains over the base rate."""
    if gain > rule.MARGIN:
        return "reversed" if auc < 0.5 else None
    hinted = auc > 0.5 and gain > _HINT_OF_SIGNAL
    return "weak_signal" if hinted or counts.count < rule.ROWS_TO_DENY_SIGNAL else "no_signal"


def _allows_a_map(counts: ScoreCounts, obstacle: Obstacle | None, auc: float | None) -> bool:
    """Return whether a map can be advised, if only a cautious one."""
    enough = counts.unweighted.count >= _ROWS_FOR_CAUTIOUS_MAP and len(counts.scores) >= _MIN_SCORES
    if obstacle is None or auc is None or not enough:
        return obstacle is None
    # The AUC of a handful of positives says little, so it is not held against them.
    return obstacle == "few_rows" or (obstacle == "weak_signal" and auc > 0.5)


def _base_rate_loss(counts: ScoreCounts) -> float:
    """Return the penalized loss of ignoring the scores."""
    sizes = np.array(counts.class_sizes)
    return 1 - float(xlogy(sizes, sizes / counts.count).sum()) / counts.design_effect


def _best_links(losses: dict[str, float], reference: float) -> tuple[Kind, list[str]]:
    """Put the rule to the best named link and, if that is rejected, to the offset."""
    named = [n for n in losses if n in NAMED and (n not in CATALOGUE or stands_out(n, losses))]
    named.sort(key=losses.__getitem__)
    fitting = [n for n in (*named, "offset") if rule.is_as_good(losses.get(n, math.inf), reference)]
    if not fitting:
        return "none", []
    best, close = fitting[0], max(rule.MARGIN, rule.FORGIVEN_SHARE / 2 * reference)
    if rivals := [n for n in named if n != best and losses[n] - losses[best] <= close]:
        return "tie", [best, *rivals]
    return "fits" if rule.is_confirmed(losses[best], reference) else "unconfirmed", [best]


def _advise(
    maps: Candidates,
    groups: Bins,
    in_use: BinaryCandidate | None,
    status: Status,
    fitting: str | None,
) -> str:
    """Keep the map in use if it is good, or choose the simplest as good as the smooth one."""
    best = maps["smooth"].map.probability(groups.scores)

    def regret(name: str) -> float:
        """Return what a map adds to the total log loss, if the smooth map is the truth."""
        p = _floored(maps[name].map, groups).probability(groups.scores)
        return float(groups.rows @ (rel_entr(best, p) + rel_entr(1 - best, 1 - p)))

    if in_use and status == "calibrated":
        return in_use.name
    if in_use and status == "cannot_tell" and regret(in_use.name) <= rule.WORTH_A_CHANGE:
        p = in_use.map.probability(groups.scores)
        if np.minimum(p, 1 - p).min() >= MIN_FLOOR:  # few rows can never justify certainty
            return in_use.name
    losses = {name: each.penalized_log_loss for name, each in maps.items() if each is not in_use}
    if fitting in losses and rule.is_as_good(losses[fitting], losses["smooth"]):
        return fitting
    allowed = _AS_GOOD * groups.log_loss(best)
    good = [name for name in losses if name != "isotonic" and regret(name) <= allowed]
    return min(good, key=lambda name: (PENALTIES.get(name, 0), regret(name)), default="smooth")


def _floored(link: Link, groups: Bins) -> Link:
    """Keep a link off 0 and 1: barely, unless it claims certainty for some of these rows."""
    p = link.probability(groups.scores)
    certain = link.function.level_outside or np.minimum(p, 1 - p).min() <= 0
    floor = floor_for(groups.rows.sum()) if certain else MIN_FLOOR
    return replace(link, function=Clipped(link.function, floor))


def _best_estimate(
    compared: CalibratorComparison, candidates: Candidates, obstacle: Obstacle | None
) -> Floats:
    """Return the best estimate of the true probability at each group."""
    groups = compared.groups
    if "smooth" in candidates:
        return candidates["smooth"].map.probability(groups.scores)
    if obstacle == "reversed" and "platt" in compared.links:
        return compared.links["platt"].probability(groups.scores)
    if obstacle in ("few_scores", "separation"):
        return np.asarray(groups.positives / groups.rows)
    return np.full(len(groups.scores), groups.positives.sum() / groups.rows.sum())


def _error(link: Link, best: Floats, compared: CalibratorComparison) -> ErrorEstimate:
    """Measure a link against the best estimate at each group."""
    groups, counts = compared.groups, compared.counts
    now, shares = link.probability(groups.scores), groups.rows / counts.count
    gaps = now - best
    # The error is a signed sum of the labels, so it varies as their mean does.
    variance = (shares @ (best * (1 - best)) + 1 / counts.count) * counts.design_effect
    return ErrorEstimate.of(
        mean=float(shares @ np.abs(gaps)),
        standard_error=math.sqrt(variance / counts.count),
        largest=np.abs(gaps).max(),
        bias=float(shares @ gaps),
        overconfidence=float(shares @ (gaps * np.sign(now - 0.5))),
    )
