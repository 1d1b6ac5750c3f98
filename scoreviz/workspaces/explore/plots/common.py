"""What the explorer's plots share: the series that they draw, and the ranges of their axes."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import get_args

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.formula.reading.tree import plain_text
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_choice import Formula, LossChoice, MadeLoss
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Posterior, Unattained
from scoreviz.model.sampling import etas_for
from scoreviz.notation import text
from scoreviz.notation.inline import marked
from scoreviz.notation.names import figure_name
from scoreviz.plotting import markers
from scoreviz.plotting.axis_ranges import from_zero, round_up
from scoreviz.plotting.mark_style import link_and_eta_roles, role_of
from scoreviz.plotting.markers import Place, Wordings, wordings_of
from scoreviz.plotting.marks import AnyRole, Area, Curve, Dot, Label, Mark, Point, Role

ETA_AXIS = "true probability η"


@dataclass(frozen=True)
class Series:
    """The scene's loss or link, or a compared loss, link or η, as the plots draw it.

    The series of a loss or link stays equal while η moves, so its curves can be cached by it.
    """

    key: str
    role: AnyRole
    names: Wordings  # for the label of its curve
    name: str  # in full, as exported data gives it
    subject: Hashable  # all that its curves depend on
    solved: Analysis = field(compare=False)
    dot_names: Wordings = ()  # for the label of its point, on a plot where it has no curve

    @property
    def objective(self) -> Objective:
        return self.solved.pair.objective

    @property
    def eta(self) -> float:
        return float(self.solved.scene.eta)

    def label(self, near: Place) -> Label:
        """Return the label that names its curve."""
        return markers.curve_name(self.key, self.role, near, *self.names)

    def curve(self, x: Floats, y: Floats, near: Place, of: str = "") -> tuple[Curve, Label]:
        """Return its curve, which is called by the words `of` and then its name, and its label."""
        return Curve(self.key, self.role, x, y, f"{of} {self.name}".strip()), self.label(near)

    def minimizer_marks(
        self, level: float, words: Wordings, view: View, **axes: bool
    ) -> list[Mark]:
        """Return the marks of its minimizer, at `level` on the other axis."""
        key, pieces = f"{self.key}_best", self.solved.minimizer.pieces
        return markers.interval_marks(key, self.role, pieces, level, words, view, **axes)

    def minimizer_curves(self, key: str, view: View) -> Iterator[Curve | Area]:
        """Yield the lines and regions of its minimizers, with the score across and η up."""
        etas = etas_for(self.objective, *view[2:])
        best = [minimizer.pieces for minimizer in self.objective.minimizers(etas)]
        name = f"η with this minimizer, {self.name}"
        for mark in markers.set_valued_curves(key, self.role, etas, best, name):
            yield replace(mark, x=mark.y, y=mark.x)


AllSeries = tuple[Series, ...]


@lru_cache(maxsize=32)
def _loss_names(choice: LossChoice, loss: Loss) -> tuple[Wordings, str]:
    """Return the wordings of a loss's label, and its full name."""
    full = figure_name(choice, loss)
    if isinstance(choice, Formula):
        return wordings_of(full.replace("; ", "\n")), full
    if isinstance(choice, MadeLoss):
        link = choice.link
        named = marked(plain_text(link.tree)) if isinstance(link, LinkFormula) else link
        return (f"{choice.name} for {named}", *wordings_of(f"{choice.name}\nfor {named}")), full
    name, _, settings = text.in_sentence(loss.title).removesuffix(")").partition(" (")
    return (f"{name}, {settings}", settings) if settings else (name,), full


@lru_cache(maxsize=1)
def losses_of(analysis: Analysis) -> AllSeries:
    """Return the scene's loss and then those compared with it."""
    choices, found = (analysis.scene.loss, *analysis.scene.compare), []
    families = {c.name for c in choices if c.name in LOSSES and LOSSES[c.name].parameters}
    for index, solved in enumerate((analysis, *analysis.compared)):
        names, name = _loss_names(choice := choices[index], solved.loss)
        if choice.name in families:
            if len(families) > 1:  # "γ = 1" would not say of which
                names = names[:1]
            elif any(earlier.name == choice.name for earlier in choices[:index]):
                names = names[1:]
        key = {0: "main", 1: "rival"}.get(index, f"rival{index}")  # exported files hold this key
        role = role_of(choice, index - 1) if index else Role.MAIN
        found.append(Series(key, role, names, name, solved.pair.objective, solved))
    return tuple(found)


@lru_cache(maxsize=1)
def links_of(analysis: Analysis) -> AllSeries:
    """Return the scene's link and then those compared with it."""
    roles, found = list[AnyRole]([Role.CHOSEN, *link_and_eta_roles(analysis.scene)[0]]), []
    for index, solved in enumerate((analysis, *analysis.compared_links)):
        key, names = f"link{index}" if index else "chosen", markers.link_words(solved.pair)
        subject = solved.pair, solved.scene.precision
        found.append(Series(key, roles[index], names, names[0], subject, solved))
    return tuple(found)


def eta_name(eta: Fraction) -> str:
    """Return the label of a value of η, as in 'η = 3/4'. Tenths read better as a decimal."""
    return f"η = {float(eta) if eta.denominator == 10 else text.fraction(eta)}"


@lru_cache(maxsize=1)
def compared_etas(analysis: Analysis) -> AllSeries:
    """Return the compared values of η."""
    roles, found = link_and_eta_roles(analysis.scene)[1], []
    for index, solved in enumerate(analysis.compared_eta):
        name, subject = eta_name(solved.scene.eta), (solved.pair.objective, solved.scene.eta)
        key = f"eta{index + 1}"
        found.append(Series(key, roles[index], (name,), name, subject, solved, (name,)))
    return tuple(found)


def other_optima(analysis: Analysis) -> AllSeries:
    """Return the compared η and losses, each of which has a minimizer and a least risk."""
    return compared_etas(analysis) + losses_of(analysis)[1:]


def ring_if_limit(analysis: Analysis, marks: list[Mark]) -> list[Mark]:
    """Return the marks, with a ring in place of each filled dot if there is no minimizer."""
    if not isinstance(analysis.minimizer, Unattained):
        return marks
    filled = (m for m in marks if isinstance(m, Point) and m.shape in get_args(Dot))
    rings: dict[Mark, Mark] = {dot: dot._replace(shape="ring") for dot in filled}
    return [rings.get(mark, mark) for mark in marks]


_FEWEST_DECADES, _MOST_DECADES = 3, 8  # below the top of a linear axis, on its log twin


@lru_cache(maxsize=64)
def _depth(loss: Loss) -> float:
    """Return how far below zero a typed loss goes among the usual scores."""
    if not loss.numerical:
        return 0.0
    centre, usual = _usual_scores(loss)
    values = np.ravel(loss.terms(np.linspace(centre - usual, centre + usual, 17)))
    return -float(values[np.isfinite(values)].min(initial=0.0))


def risk_range(analysis: Analysis, top: float) -> tuple[float, float]:
    """Return the ends of a linear risk axis, which starts at zero unless the loss goes below it."""
    depth = max(_depth(analysis.loss), -analysis.min_risk)
    if depth <= max(top, 0.0) / 1000:
        return from_zero(top)
    return -from_zero(depth)[1], from_zero(max(top, depth / 4))[1]


@lru_cache(maxsize=64)
def log_risk_range(loss: Loss, scores: tuple[float, float], top: float) -> tuple[float, float]:
    """Return the ends of a log risk axis that holds the loss's tails, unless they are too thin."""
    positive, negative = loss.terms(scores)
    top, tails = round_up(top), (float(positive[1]) / 10, float(negative[0]) / 10)
    bottom = min(top / 10**_FEWEST_DECADES, *(tail or math.inf for tail in tails))
    return round_up(max(bottom, top / 10**_MOST_DECADES)), 10 * top


def _finite_ends(minimizer: Minimizer) -> list[float]:
    return [end for piece in minimizer.pieces for end in piece[:2] if abs(end) < math.inf]


@lru_cache(maxsize=64)
def _usual_scores(loss: Loss) -> tuple[float, float]:
    """Return the middle of the score axis, and how far it runs each way.

    It is the same for the logistic and exponential losses, so that the factor of two shows.
    """
    best = (loss.minimizer(Posterior.of(Fraction(tenths, 10))) for tenths in (1, 9))
    ends = [end for minimizer in best for end in _finite_ends(minimizer)] or [0.0]
    low, high = min(ends), max(ends)
    if low < high and low * high > 0:  # zero is not among the scores that matter
        usual = round_up(1.25 * (high - low))
        return round(4 * (low + high) / usual) * usual / 8, usual
    typical = max(-low, high) or loss.scale
    if not 0.3 <= typical <= 3:
        return 0.0, round_up(2 * typical)
    return 0.0, 4.0 if typical > 1.05 else 2.5


def score_range(analysis: Analysis) -> tuple[float, float]:
    """Return the ends of the score axis, which hold every minimizer with some room to spare."""
    centre, usual = _usual_scores(analysis.loss)
    own, *others = (
        1.1 * max((abs(end - centre) for end in _finite_ends(each.minimizer)), default=0.0)
        for each in (analysis, *analysis.compared, *analysis.compared_eta)
    )
    needed = max(own, min(max(others, default=0.0), 8 * usual))
    if isinstance(analysis.minimizer, Unattained) and analysis.at_endpoint:
        needed = 2 * usual
    reach = usual * 2.0 ** math.ceil(math.log2(needed / usual)) if needed > usual else usual
    return centre - 1.04 * reach, centre + 1.04 * reach


@lru_cache(maxsize=64)
def usual_height(loss: Loss) -> float:
    """Return a typical value of the loss, which sets the scale of the risk axis."""
    centre, usual = _usual_scores(loss)
    middle, *beside = np.maximum(*loss.terms(centre + usual * np.array([0, 1, -1]) / 3)).tolist()
    if not loss.symmetric:  # a loss that never gets much higher would lie flat along the bottom
        middle = min(middle, 0.4 * float(np.max(loss.terms([centre - usual, centre + usual]))))
    heights = middle, max(beside), _depth(loss) / 12
    return next((value for value in heights if 0 < value < 1e290), 1.0)
