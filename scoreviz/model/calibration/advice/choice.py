"""Which map to advise: the simplest that is as good as the smooth one."""

from dataclasses import replace

import numpy as np
from scipy.special import rel_entr

from scoreviz.model.calibration.advice.shapes import Floored
from scoreviz.model.calibration.advice.smooth import LEAST_FLOOR, floor_for
from scoreviz.model.calibration.fitting.candidates import Candidate
from scoreviz.model.calibration.fitting.rule import CHARGES, is_as_good
from scoreviz.model.calibration.pool import Block
from scoreviz.model.links.link import Link

_AS_GOOD = 0.001  # what a simpler map may be expected to add to the log loss, as a share of it


def simplest_good_map(maps: dict[str, Candidate], groups: Block, confirmed: str | None) -> str:
    """The name of the map to advise, among `maps`, which hold the smooth one.

    A link that the rows confirm needs only to be within the tolerance of the smooth map.
    """
    best = maps["smooth"].map.probability(groups.scores)
    least = groups.log_loss(best)

    def regret(name: str) -> float:
        p = floored(maps[name].map, groups).probability(groups.scores)
        return float(groups.rows @ (rel_entr(best, p) + rel_entr(1 - best, 1 - p))) / least

    if confirmed in maps and is_as_good(maps[confirmed].charged, maps["smooth"].charged):
        return confirmed
    regrets = {name: regret(name) for name in maps if name not in ("smooth", "isotonic")}
    good = [name for name in regrets if regrets[name] <= _AS_GOOD]
    return min(good, key=lambda name: (CHARGES.get(name, 0), regrets[name]), default="smooth")


def floored(link: Link, groups: Block) -> Link:
    """The link, kept off 0 and 1: barely, unless it claims certainty for some of these rows."""
    p = link.probability(groups.scores)
    certain = link.function.level_outside or np.minimum(p, 1 - p).min() <= 0
    floor = floor_for(groups.rows.sum()) if certain else LEAST_FLOOR
    return replace(link, function=Floored(link.function, floor))
