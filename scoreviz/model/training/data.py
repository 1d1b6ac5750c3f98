"""The training data: a distribution of x, and the true probability η(x) of class +1.

η(x) is a preset, a dragged curve or a typed formula, which is parsed and never run as code.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError
from scoreviz.model.formula.arrays import value_and_slope
from scoreviz.model.formula.reading.grammar import parse_text
from scoreviz.model.formula.reading.statements import tidy
from scoreviz.model.formula.reading.tokens import FormulaError
from scoreviz.model.formula.reading.tree import Node, substituted
from scoreviz.model.formula.reading.vocabulary import symbol
from scoreviz.model.functions import Floats, Function, sigmoid

DOMAIN = (-3.0, 3.0)
_TRIG = ("sin", "cos")
_CHECKED_X = np.arange(-6000, 6001) / 2000  # the domain, with every round number exactly
_ROUNDING = 1e-12  # by which a value may leave [0, 1]
_EXAMPLE = "Try sigmoid(2x)."
_PRODUCTS = ("ex", "xx", "ee")  # with no other name allowed, these can only be products


@lru_cache(maxsize=32)
def _parse_tree(text: str) -> Node:
    if not text:
        raise InputError(f"The true η(x) is empty. {_EXAMPLE}")
    try:
        tree = parse_text(text, _TRIG, "x", _PRODUCTS).tree
    except FormulaError as error:
        if not text[error.span[0] :].startswith(("<", ">", "≤", "≥")):
            raise
        tree = parse_text(f"({text})", _TRIG, "x", _PRODUCTS).tree  # 1 where it holds
    if others := [symbol(name) for name in tree.letters if name.lower() != "x"]:
        raise InputError(f"Its only letter may be x, but it has {others[0]}. {_EXAMPLE}")
    return substituted(tree, dict.fromkeys("xX", Node("t")))


def typed_eta(text: str, x: Floats) -> Floats:
    """Evaluate a typed η at each x, or raise InputError at an x where it is no probability."""
    values = value_and_slope(_parse_tree(text), x)[0]
    if (undefined := np.isnan(values)).any():
        raise InputError(
            f"The true η(x) is undefined at x = {_signed(x[undefined][0])}. "
            "It needs a value at every x from −3 to 3."
        )
    outside = np.maximum(-values, values - 1)
    if outside.size and outside[worst := int(outside.argmax())] > _ROUNDING:
        value = _signed(values[worst], 12 if outside[worst] < 1e-3 else 4)
        raise InputError(
            f"The true η(x) must stay between 0 and 1, but is {value} at x = {_signed(x[worst])}. "
            "Put it inside sigmoid(…) or clip(…, 0, 1)."
        )
    return np.clip(values, 0, 1)


def parse_truth(given: object) -> str:
    """Check that a formula or a number is a probability at every x, and return it as one line."""
    is_number = isinstance(given, int | float) and not isinstance(given, bool)
    with located("In the true η(x)"):
        text = tidy(str(given) if is_number else given)
        _parse_tree(text)
    typed_eta(text, _CHECKED_X)
    return text


def _signed(value: float, digits: int = 4) -> str:
    return f"{value:.{digits}g}".replace("-", "−").replace("inf", "∞")


HANDLES = 9  # evenly spaced over the domain
_EDGES = np.linspace(*DOMAIN, 6001)  # of the cells on which x's distribution is inverted
_GAP = 0.25  # on each side of 0, between separable classes


def _bump(x: Floats, centre: float, width: float) -> Floats:
    return np.exp(-(((x - centre) / width) ** 2) / 2)


class DataPreset(NamedTuple):
    title: str
    description: str
    eta: Function
    density: Function = np.ones_like  # of x, up to a factor


PRESETS = {
    "two_gaussians": DataPreset(
        "Two Gaussians",
        "classes N(−1, 1) and N(1, 1), so η = σ(2x)",
        lambda x: sigmoid(2 * x),
        lambda x: _bump(x, -1, 1) + _bump(x, 1, 1),
    ),
    "two_bumps": DataPreset(
        "Two bumps",
        "η rises and falls twice, which no line can follow",
        lambda x: 0.12 + 0.8 * _bump(x, -1.5, 0.6) + 0.6 * _bump(x, 1.5, 0.6),
    ),
    "separable": DataPreset(
        "Separable",
        "η is 0 on the left and 1 on the right, with a gap between",
        lambda x: np.heaviside(x, 0.5),
        lambda x: (np.abs(x) > _GAP).astype(float),
    ),
    "rare_positives": DataPreset(
        "Rare positives",
        "η = σ(1.5x − 5.25), so about 4% of points are positive",
        lambda x: sigmoid(1.5 * x - 5.25),
    ),
}


class Outlier(NamedTuple):
    """A point that the user has added to the sample."""

    x: float
    positive: bool

    def __str__(self) -> str:
        return f"{self.x!r}:{'+1' if self.positive else '-1'}"


@dataclass(frozen=True, eq=False)
class LabelledSample:
    x: Floats
    positive: NDArray[np.bool_]


@dataclass(frozen=True)
class Population:
    """The joint distribution of x and the label.

    A dragged `curve` replaces the preset's η. A typed `truth` does too, and makes x uniform.
    """

    preset: str
    truth: str | None = None
    curve: tuple[float, ...] | None = None
    noise: float = 0.0  # the probability that a label is flipped

    def clean_eta(self, x: Floats) -> Floats:
        """Return η(x) before label noise."""
        if self.curve:
            return self._handle_spline(x)
        return typed_eta(self.truth, x) if self.truth else PRESETS[self.preset].eta(x)

    def eta(self, x: Floats) -> Floats:
        """Return P(label = +1 | x) after label noise."""
        return self.noise + (1 - 2 * self.noise) * self.clean_eta(x)

    @property
    def density(self) -> Function:
        """The density of x, up to a constant factor."""
        return np.ones_like if self.truth else PRESETS[self.preset].density

    @cached_property
    def _handle_spline(self) -> Function:
        from scipy.interpolate import PchipInterpolator  # slow to import

        assert self.curve
        spline = PchipInterpolator(np.linspace(*DOMAIN, len(self.curve)), self.curve)
        return lambda x: np.clip(spline(x), 0, 1)

    def sample(
        self, points: int, seed: int, stream: int = 0, outliers: tuple[Outlier, ...] = ()
    ) -> LabelledSample:
        """Draw labelled points, and append the outliers.

        A larger sample starts with the smaller one. The streams of one seed are independent.
        """
        place, draws = np.random.default_rng([seed, stream]).random((points, 2)).T
        x = np.interp(place, _cdf_at_edges(self.density), _EDGES)
        return LabelledSample(
            np.append(x, [each.x for each in outliers]),
            np.append(draws < self.eta(x), np.array([each.positive for each in outliers], bool)),
        )


@cache
def _cdf_at_edges(density: Function) -> Floats:
    masses = np.cumsum(density((_EDGES[1:] + _EDGES[:-1]) / 2))
    return np.append(0, masses / masses[-1])
