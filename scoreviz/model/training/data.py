"""Where the points come from: a distribution of x, and the true probability η(x) of class +1."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.model.functions import Floats, Function, sigmoid
from scoreviz.model.training.truth import DOMAIN, typed_eta

HANDLES = 9  # evenly spaced over the domain
_EDGES = np.linspace(*DOMAIN, 6001)  # of the cells on which x's distribution is inverted
_GAP = 0.25  # on each side of 0, between separable classes


def _bump(x: Floats, centre: float, width: float) -> Floats:
    return np.exp(-(((x - centre) / width) ** 2) / 2)


class Preset(NamedTuple):
    title: str
    description: str
    eta: Function
    density: Function = np.ones_like  # of x, up to a factor


PRESETS = {
    "two_gaussians": Preset(
        "Two Gaussians",
        "classes N(−1, 1) and N(1, 1), so η = σ(2x)",
        lambda x: sigmoid(2 * x),
        lambda x: _bump(x, -1, 1) + _bump(x, 1, 1),
    ),
    "two_bumps": Preset(
        "Two bumps",
        "η rises and falls twice, which no line can follow",
        lambda x: 0.12 + 0.8 * _bump(x, -1.5, 0.6) + 0.6 * _bump(x, 1.5, 0.6),
    ),
    "separable": Preset(
        "Separable",
        "η is 0 on the left and 1 on the right, with a gap between",
        lambda x: np.heaviside(x, 0.5),
        lambda x: (np.abs(x) > _GAP).astype(float),
    ),
    "rare_positives": Preset(
        "Rare positives",
        "η = σ(1.5x − 5.25), so about 4% of points are positive",
        lambda x: sigmoid(1.5 * x - 5.25),
    ),
}


class Outlier(NamedTuple):
    x: float
    positive: bool

    def __str__(self) -> str:
        return f"{self.x!r}:{'+1' if self.positive else '-1'}"


@dataclass(frozen=True, eq=False)
class Sample:
    x: Floats
    positive: NDArray[np.bool_]
    outliers: int = 0  # how many of the last points were added by hand


@dataclass(frozen=True)
class Population:
    """A dragged `curve` replaces η and keeps the distribution of x. A `truth` replaces both."""

    preset: str
    truth: str | None = None
    curve: tuple[float, ...] | None = None
    noise: float = 0.0  # the chance that a label is flipped

    def clean_eta(self, x: Floats) -> Floats:
        """η(x) before label noise."""
        if self.curve:
            return self._through_handles(x)
        return typed_eta(self.truth, x) if self.truth else PRESETS[self.preset].eta(x)

    def eta(self, x: Floats) -> Floats:
        """P(label = +1 | x), for the labels as they are seen."""
        return self.noise + (1 - 2 * self.noise) * self.clean_eta(x)

    @property
    def density(self) -> Function:
        """Of x, up to a factor."""
        return np.ones_like if self.truth else PRESETS[self.preset].density

    @cached_property
    def _through_handles(self) -> Function:
        from scipy.interpolate import PchipInterpolator  # slow to import

        assert self.curve
        spline = PchipInterpolator(np.linspace(*DOMAIN, len(self.curve)), self.curve)
        return lambda x: np.clip(spline(x), 0, 1)

    def sample(
        self, points: int, seed: int, stream: int = 0, outliers: tuple[Outlier, ...] = ()
    ) -> Sample:
        """A larger sample starts with the smaller one. Each stream is independent of the others."""
        place, chance = np.random.default_rng([seed, stream]).random((points, 2)).T
        x = np.interp(place, _cumulative(self.density), _EDGES)
        return Sample(
            np.append(x, [each.x for each in outliers]),
            np.append(chance < self.eta(x), np.array([each.positive for each in outliers], bool)),
            len(outliers),
        )


@cache
def _cumulative(density: Function) -> Floats:
    masses = np.cumsum(density((_EDGES[1:] + _EDGES[:-1]) / 2))
    return np.append(0, masses / masses[-1])
