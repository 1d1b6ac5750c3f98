"""What the explorer's plots share: the names and colours of what is compared, and the axes."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.analysis import Analysis
from scoreviz.model.formula.reading.tree import plain_text
from scoreviz.model.functions import Floats
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_choice import Formula, LossChoice
from scoreviz.model.loss_link_pair import LossLinkPair, Objective
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.made_loss import MadeLoss
from scoreviz.model.minimizer import Minimizer, Posterior, Unattained
from scoreviz.model.sampling import etas_for
from scoreviz.notation import text
from scoreviz.notation.inline import marked
from scoreviz.notation.names import figure_name
from scoreviz.plotting.axis_ranges import from_zero, round_up
from scoreviz.plotting.mark_style import link_and_eta_roles, role_of
from scoreviz.plotting.markers import curve_name, labelled, set_valued_curves, wordings_of
from scoreviz.plotting.marks import AnyRole, Area, Curve, Label, Mark, Point, Role

ETA_AXIS = "true probability η"
_FILLED = ("circle", "dot", "diamond", "square", "triangle")


class PlottedLoss(NamedTuple):
    """A loss on a plot, with the key, role and names of its curve."""

    key: str
    role: AnyRole
    objective: Objective
    names: tuple[str, ...]  # for its label, longest first
    name: str  # in full, as exported data gives it

    @property
    def loss(self) -> Loss:
        return self.objective.loss

    def curve(self, x: Floats, y: Floats, of: str = "") -> Curve:
        """Return its curve, which is named by the words `of` and then the loss's name."""
        return Curve(self.key, self.role, x, y, f"{of} {self.name}".strip())

    def label(self, across: float, up: float) -> Label:
        """Return a label that names its curve, near this place in fractions of the view."""
        return curve_name(self.key, self.role, across, up, *self.names)


def _names(choice: LossChoice, loss: Loss) -> tuple[str, ...]:
    if isinstance(choice, Formula):
        return wordings_of(figure_name(choice, loss).replace("; ", "\n"))
    if isinstance(choice, MadeLoss):
        link = choice.link
        named = marked(plain_text(link.tree)) if isinstance(link, LinkFormula) else link
        return f"{choice.name} for {named}", *wordings_of(f"{choice.name}\nfor {named}")
    name, _, settings = text.in_sentence(loss.title).removesuffix(")").partition(" (")
    return (f"{name}, {settings}", settings) if settings else (name,)


@lru_cache(maxsize=16)
def _plotted_losses(*losses: tuple[LossChoice, Objective]) -> tuple[PlottedLoss, ...]:
    plotted: list[PlottedLoss] = []
    families = {c.name for c, _ in losses if c.name in LOSSES and LOSSES[c.name].parameters}
    for index, (choice, objective) in enumerate(losses):
        names, name = _names(choice, objective.loss), figure_name(choice, objective.loss)
        if choice.name in families:
            if len(families) > 1:  # "γ = 1" would not say of which
                names = names[:1]
            elif any(earlier.name == choice.name for earlier, _ in losses[:index]):
                names = names[1:]
        if index == 0:
            plotted.append(PlottedLoss("main", Role.MAIN, objective, names, name))
        else:
            key = "rival" if index == 1 else f"rival{index}"  # exported files hold this key
            plotted.append(PlottedLoss(key, role_of(choice, index - 1), objective, names, name))
    return tuple(plotted)


def losses_of(analysis: Analysis) -> tuple[PlottedLoss, ...]:
    """Return the scene's loss and then those compared with it, in the order of drawing."""
    solved = analysis, *analysis.compared
    return _plotted_losses(*((each.scene.loss, each.pair.objective) for each in solved))


def compared_losses(analysis: Analysis) -> list[tuple[PlottedLoss, Analysis]]:
    """Return each compared loss with its own analysis."""
    return list(zip(losses_of(analysis)[1:], analysis.compared, strict=True))


class PlottedLink(NamedTuple):
    """A compared link on a plot."""

    key: str
    role: AnyRole
    pair: LossLinkPair


def links_of(analysis: Analysis) -> tuple[PlottedLink, ...]:
    """Return the compared links, in the order of the scene."""
    both = zip(link_and_eta_roles(analysis.scene)[0], analysis.compared_links, strict=True)
    return tuple(PlottedLink(f"link{n}", role, each.pair) for n, (role, each) in enumerate(both, 1))


def eta_name(eta: Fraction) -> str:
    """Return the label of a value of η, as in 'η = 3/4'. Tenths read better as a decimal."""
    return f"η = {float(eta) if eta.denominator == 10 else text.fraction(eta)}"


class PlottedEta(NamedTuple):
    """A compared η on a plot, with its own analysis."""

    key: str
    role: AnyRole
    solved: Analysis

    @property
    def eta(self) -> float:
        return float(self.solved.scene.eta)

    @property
    def name(self) -> str:
        return eta_name(self.solved.scene.eta)


def compared_etas(analysis: Analysis) -> list[PlottedEta]:
    """Return the compared values of η, in the order of the scene."""
    both = zip(link_and_eta_roles(analysis.scene)[1], analysis.compared_eta, strict=True)
    return [PlottedEta(f"eta{n}", role, each) for n, (role, each) in enumerate(both, 1)]


def risk_name(analysis: Analysis) -> str:
    """Return the name of H(η), which is a minimum only if some score attains it."""
    return "infimum" if isinstance(analysis.minimizer, Unattained) else "minimum risk"


def ring_if_limit(analysis: Analysis, marks: list[Mark]) -> list[Mark]:
    """Return the marks, with a ring in place of each filled dot if there is no minimizer."""
    if not isinstance(analysis.minimizer, Unattained):
        return marks
    return [
        mark._replace(shape="ring") if isinstance(mark, Point) and mark.shape in _FILLED else mark
        for mark in marks
    ]


def compared_least_risks(analysis: Analysis, view: View) -> list[Mark]:
    """Return a point on the least risk of each compared loss, and at each compared η."""
    eta, marks = float(analysis.scene.eta), list[Mark]()
    for each, solved in compared_losses(analysis):
        point = labelled(f"{each.key}_least", each.role, eta, solved.min_risk, (), view)
        marks += ring_if_limit(solved, point)
    for other in compared_etas(analysis):
        least = other.solved.min_risk
        point = labelled(f"{other.key}_least", other.role, other.eta, least, (other.name,), view)
        marks += ring_if_limit(other.solved, point)
    return marks


def minimizer_curves(plotted: PlottedLoss, view: View) -> list[Curve | Area]:
    """Return the lines and regions of the minimizers, with the score across and η up."""
    etas = etas_for(plotted.objective, View(*view[2:], 0, 1))
    best = [minimizer.pieces for minimizer in plotted.objective.minimizers(etas)]
    name = f"η with this minimizer, {plotted.name}"
    return [
        replace(m, x=m.y, y=m.x)
        for m in set_valued_curves(plotted.key, plotted.role, etas, best, name)
    ]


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


def _farthest(minimizer: Minimizer, centre: float) -> float:
    return max((abs(end - centre) for end in _finite_ends(minimizer)), default=0.0)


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
    needed = 1.1 * _farthest(analysis.minimizer, centre)
    for other in (*analysis.compared, *analysis.compared_eta):
        needed = max(needed, min(1.1 * _farthest(other.minimizer, centre), 8 * usual))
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
