"""Judges two-class scores: is the map in use right, which map is better, and why?"""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.special import expit, rel_entr, xlogy

from scoreviz.core.progress import Progress
from scoreviz.model.calibration import rule
from scoreviz.model.calibration.comparison import (
    MIN_FLOOR,
    PENALTIES,
    BinaryCandidate,
    CalibratorComparison,
    floor_for,
    stands_out,
)
from scoreviz.model.calibration.counts import ScoreCounts
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.logistic import fit_offset, fit_platt, fit_scale
from scoreviz.model.calibration.maps import CATALOGUE, MARGIN_LINKS, NAMED, Axis, links_to_compare
from scoreviz.model.calibration.result import Calibration, Cause, ErrorEstimate, ObstacleToAdvice
from scoreviz.model.calibration.rule import MARGIN, is_as_good
from scoreviz.model.functions import Floats
from scoreviz.model.links.function import Clipped
from scoreviz.model.links.link import Link

MIN_ROWS_PER_CLASS = 10  # to choose a link
_MIN_SCORES = 3  # a line passes through any two
_ROWS_FOR_CAUTIOUS_MAP = 100  # too few to name a link can still be enough for a map
_HINT_OF_SIGNAL = 0.92  # a penalized gain that chance gives one time in twenty
_EXPLAINED = 0.85  # the share of the excess loss that a cause must account for
_MAX_REMAINDER = 0.03  # of the loss: past this the cause is not the whole story
_SATURATED_CAUSE = 0.1  # the share of the rows from which saturation comes before other causes
_NEAR_A_HALF = (0.42, 0.6)  # temperatures
# Some line fits nearly any rising curve, so only one that training could have caused is a cause.
_MAX_ODDS, _MAX_ODDS_WITH_SLOPE, _MAX_TEMPERATURE_WITH_ODDS = 1e4, 20, 5


class BinaryCalibration(Calibration[BinaryCandidate]):
    """The findings on two classes, as `calibrate` describes them.

    Cross-validation takes most of the time on few rows. It changes neither status nor advice.
    """

    links: tuple[str, ...] = ()  # the best named link, and any that the rows cannot tell from it
    kind: Literal["fits", "unconfirmed", "tie", "none", "abstain"] = "abstain"  # how well it fits

    def __init__(
        self, dataset: Dataset, progress: Progress, using: str | None, cross_validate: bool = True
    ) -> None:
        super().__init__(dataset, using)
        self.counts = counts = ScoreCounts.of(dataset)
        self.effective_rows, self.positives = counts.count, int(counts.unweighted.class_sizes[0])
        progress.reach(0.3)
        self.using, used, fixed = links_to_compare(counts, using)
        compared = CalibratorComparison(counts, fixed, progress)
        self.groups, self.axis = compared.groups, compared.axis
        self.auc = counts.auc() if all(counts.class_sizes) else None
        progress.reach(0.45)
        if min(counts.unweighted.class_sizes) < MIN_ROWS_PER_CLASS:
            self.obstacle = "few_rows"
        elif len(counts.scores) < _MIN_SCORES:
            self.obstacle = "few_scores"
        elif not counts.overlap:
            self.obstacle = "separation"
        else:
            self.temperature = compared.add_lines()
        self.platt, self.offset = compared.platt, compared.offset
        if self._allows_a_map():
            compared.add_curves()
        progress.reach(0.6)
        found = compared.measure(isotonic=self.obstacle in (None, "few_scores"))
        progress.reach(0.9)

        self._losses = losses = {name: each.penalized_log_loss for name, each in found.items()}
        flexible = min(losses.get(name, math.inf) for name in ("platt", "smooth", "isotonic"))
        sizes = np.array(counts.class_sizes)
        ignoring_scores = 1 - float(xlogy(sizes, sizes / counts.count).sum()) / counts.design_effect
        self.obstacle = self.obstacle or self._obstacle_to_advice(ignoring_scores - flexible)
        advisable = self._allows_a_map()
        if self.obstacle:
            kept = {*fixed, "smooth"} if advisable else fixed
            found = {name: each for name, each in found.items() if name in kept}
        else:
            self._name_links(flexible)
        self.candidates = compared.cross_validated(found) if advisable and cross_validate else found

        self.in_use = self.candidates.get(used)
        if self.in_use and self.auc is not None:
            loss, reference = losses[used], min(flexible, ignoring_scores)
            least = 1.5 * MIN_ROWS_PER_CLASS / min(counts.unweighted.class_sizes)
            self._judge(loss, reference, rule.is_confirmed(loss, reference), least)
            if advisable or self.status == "miscalibrated":
                self.error = self._error(self.in_use.map, self._best_estimate())
            if self.status == "miscalibrated" and not self.obstacle:
                self.cause = self._likely_cause(self.in_use)
        if advisable:
            self.advised = self._advice()
            fix = self.candidate()
            if self.advised != "smooth":
                self.candidates[fix.name] = replace(fix, map=self._floored(fix.map))
            if self.status == "miscalibrated" and not is_as_good(losses[fix.name], flexible):
                best = self._at_groups(found.get("isotonic", fix).map)
                self.remaining_error = self._error(fix.map, best).mean or None

        hidden = {*MARGIN_LINKS} - {used, self.advised, *self.links} if counts.in_unit else set()
        ranked = sorted(self.candidates.values(), key=lambda c: (c.log_loss, c.penalized_log_loss))
        self.candidates = {each.name: each for each in ranked if each.name not in hidden}
        self.unlisted = {each.name: each for each in ranked if each.name in hidden}

    @property
    def base_rate(self) -> float:
        """The weighted share of positives."""
        return self.counts.class_sizes[0] / self.counts.count

    @property
    def mean_score(self) -> float:
        return float(np.average(self.groups.scores, weights=self.groups.rows))

    def _at_groups(self, link: Link) -> Floats:
        return link.probability(self.groups.scores)

    def _obstacle_to_advice(self, gain: float) -> ObstacleToAdvice | None:
        """Say why no link can be chosen, given what the best fit gains over the base rate."""
        auc, too_few = self.auc or 0, self.effective_rows < rule.ROWS_TO_DENY_SIGNAL
        if gain > MARGIN:
            return "reversed" if auc < 0.5 else None
        return "weak_signal" if too_few or (auc > 0.5 and gain > _HINT_OF_SIGNAL) else "no_signal"

    def _allows_a_map(self) -> bool:
        """Return whether a map can be advised, if only a cautious one."""
        enough = self.rows >= _ROWS_FOR_CAUTIOUS_MAP and len(self.counts.scores) >= _MIN_SCORES
        if self.obstacle is None or self.auc is None or not enough:
            return self.obstacle is None
        # The AUC of a handful of positives says little, so it is not held against them.
        return self.obstacle == "few_rows" or (self.obstacle == "weak_signal" and self.auc > 0.5)

    def _name_links(self, reference: float) -> None:
        """Put the rule to the best named link and, if that is rejected, to the offset."""
        losses, self.kind = self._losses, "none"
        named = [n for n in losses if n in NAMED and (n not in CATALOGUE or stands_out(n, losses))]
        named.sort(key=losses.__getitem__)
        fitting = [n for n in (*named, "offset") if is_as_good(losses.get(n, math.inf), reference)]
        if fitting:
            best, close = fitting[0], max(MARGIN, rule.FORGIVEN_SHARE / 2 * reference)
            rivals = [n for n in named if n != best and losses[n] - losses[best] <= close]
            self.links, confirmed = (best, *rivals), rule.is_confirmed(losses[best], reference)
            self.kind = "tie" if rivals else "fits" if confirmed else "unconfirmed"

    def _others(self) -> dict[str, Link]:
        """Return the maps that could replace the one in use. A rare link must have been named."""
        eligible = (name for name in self.candidates if name not in CATALOGUE or name in self.links)
        return {name: self.candidates[name].map for name in eligible if name != self.in_use_name}

    def _advice(self) -> str:
        """Keep the map in use if it is good, or choose the simplest as good as the smooth one."""
        best, now, others = self._best_estimate(), self.in_use, self._others()

        def regret(name: str) -> float:
            """Return what a map adds to the total log loss, if the smooth map is the truth."""
            p = self._at_groups(self._floored(self.candidates[name].map))
            return float(self.groups.rows @ (rel_entr(best, p) + rel_entr(1 - best, 1 - p)))

        if now and self.status == "calibrated":
            return now.name
        if now and self.status == "cannot_tell" and regret(now.name) <= rule.WORTH_A_CHANGE:
            p = self._at_groups(now.map)
            if np.minimum(p, 1 - p).min() >= MIN_FLOOR:  # few rows can never justify certainty
                return now.name
        link = self.links[0] if self.kind == "fits" else ""
        if link in others and is_as_good(self._losses[link], self._losses["smooth"]):
            return link
        allowed = rule.AS_GOOD_SHARE * self.groups.log_loss(best)
        good = [name for name in others if name != "isotonic" and regret(name) <= allowed]
        return min(good, key=lambda name: (PENALTIES.get(name, 0), regret(name)), default="smooth")

    def _floored(self, link: Link) -> Link:
        """Keep a link off 0 and 1: barely, unless it claims certainty for some of these rows."""
        p = self._at_groups(link)
        certain = link.function.level_outside or np.minimum(p, 1 - p).min() <= 0
        floor = floor_for(self.groups.rows.sum()) if certain else MIN_FLOOR
        return replace(link, function=Clipped(link.function, floor))

    def _best_estimate(self) -> Floats:
        """Return the best estimate of the true probability at each group."""
        groups = self.groups
        if "smooth" in self.candidates:
            return self._at_groups(self.candidates["smooth"].map)
        if self.obstacle == "reversed" and (line := self.platt):
            return np.asarray(expit(line.slope * self.axis.of(groups.scores) + line.intercept))
        if self.obstacle in ("few_scores", "separation"):
            return np.asarray(groups.positives / groups.rows)
        return np.full(len(groups.scores), self.base_rate)

    def _error(self, link: Link, best: Floats) -> ErrorEstimate:
        """Measure a link against the best estimate at each group."""
        now, counts = self._at_groups(link), self.counts
        gaps, shares = now - best, self.groups.rows / counts.count
        error = ErrorEstimate.of(np.abs(gaps), best, shares, counts.count, counts.design_effect)
        outward = gaps * np.sign(now - 0.5)
        return error._replace(bias=float(shares @ gaps), overconfidence=float(shares @ outward))

    def _likely_cause(self, in_use: BinaryCandidate) -> Cause | None:
        """Find the simplest change to the map in use that removes most of its excess loss."""
        _, share = self.counts.saturation()
        saturated = Cause("saturation", share=share) if share else None
        if share >= _SATURATED_CAUSE:
            return saturated

        def loss(p: Floats) -> float:
            return self.groups.log_loss(p, self.counts.half_a_row)

        now, smooth = self._at_groups(in_use.map), self._best_estimate()
        best = loss(smooth)
        unexplained = min((1 - _EXPLAINED) * (loss(now) - best), _MAX_REMAINDER * best)
        allowed = best + max(MARGIN, unexplained)
        z = np.subtract(*in_use.map.logs(self.groups.scores))
        if in_use.contradicted and loss(np.where(np.isinf(z), smooth, now)) <= allowed:
            only_clipped = in_use.map.function.level_outside
            return saturated or (None if only_clipped else Cause("zeros"))
        z = Axis(is_logit=False).close_up(z)

        losses = {
            Cause("link", link=name): loss(self._at_groups(link)) + PENALTIES.get(name, 0)
            for name, link in self._others().items()
            if name in NAMED
        }
        offset, scale, line = (fit(z, self.groups) for fit in (fit_offset, fit_scale, fit_platt))
        if abs(shift := offset.coefficients[0]) <= math.log(_MAX_ODDS):
            losses[Cause("odds", odds=math.exp(-shift))] = loss(expit(offset.log_odds)) + 1
        tempered = None
        if (slope := float(scale.coefficients[0])) > 0:
            tempered = self._temperature_cause(1 / slope)
            losses[tempered] = loss(expit(scale.log_odds)) + 1
        if losses and losses[cause := min(losses, key=losses.__getitem__)] <= allowed:
            # Regularisation alone gives any temperature, so a link that does no better is no cause.
            if tempered and cause.code == "link" and losses[tempered] - losses[cause] <= MARGIN:
                return tempered._replace(link=None if cause.link == "exponential" else cause.link)
            return cause
        shift, slope = line.coefficients.tolist()
        plausible = 1 / _MAX_TEMPERATURE_WITH_ODDS <= slope <= _MAX_TEMPERATURE_WITH_ODDS
        plausible &= abs(shift) <= math.log(_MAX_ODDS_WITH_SLOPE)
        if plausible and loss(expit(line.log_odds)) <= allowed:
            return Cause("slope_and_odds", temperature=1 / slope, odds=math.exp(-shift))
        return saturated

    def _temperature_cause(self, temperature: float) -> Cause:
        is_log_odds = self.in_use_name in ("logistic", "identity")
        if is_log_odds and _NEAR_A_HALF[0] <= temperature <= _NEAR_A_HALF[1]:
            return Cause("half_log_odds", temperature)
        also = next((name for name in self.candidates if name in CATALOGUE), None)
        return Cause(
            "overconfident" if temperature > 1 else "underconfident", temperature, link=also
        )
