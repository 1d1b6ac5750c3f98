"""How each loss of a comparison is coloured and named."""

import math
import zlib
from functools import lru_cache
from typing import NamedTuple

from scoreviz.model.analysis import Analysis
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.choice import Formula, LossChoice
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Optimum
from scoreviz.model.setup import Objective
from scoreviz.plots.design import LIGHT, Theme
from scoreviz.plots.ink import ink_of
from scoreviz.plots.markers import curve_name
from scoreviz.plots.marks import AnyRole, Compared, Label, Role
from scoreviz.report import text

_HUES = len(LIGHT.compared)
# Losses that are often compared have different hues. Those that share one differ in shade.
_LOOKS = {
    "exponential": (0, 0.0),
    "logistic": (4, 0.0),
    "hinge": (3, 0.0),
    "squared": (2, 0.0),
    "probit": (5, 0.0),
    "savage": (1, 0.0),
    "matsushita": (3, 0.8),
    "tangent": (4, 0.8),
    "squared_hinge": (0, 0.8),
    "modified_huber": (1, 0.8),
    "sigmoid": (2, 0.8),
    "zero_one": (5, 0.9),
    "ramp": (4, 0.45),
    "perceptron": (0, 0.45),
}
# A loss with a parameter runs through the hues as that grows, since shades alone are too alike.
_RAMP = (2, 0, 1, 3, 5, 4)
_RAMP_SHADE = 0.3
_LONGEST_FORMULA = 22


def role_of(choice: LossChoice, rank: int = 0) -> Compared:
    """Its colour depends on the loss alone. `rank`, its place in the list, picks its dashes."""
    if choice.name in _LOOKS:
        return Compared(*_LOOKS[choice.name], rank)
    code = zlib.crc32(str(choice if isinstance(choice, Formula) else choice.name).encode())
    if isinstance(choice, Formula) or not (parameters := LOSSES[choice.name].parameters):
        return Compared(code % _HUES, 0.15 + code // _HUES % 5 / 10, rank)
    key, parameter = next(iter(parameters.items()))
    steps = float(choice.values(parameters)[key]) / (2 * parameter.step)
    # Whole steps up to 2 each get a hue of their own, and after that each doubling does.
    place = steps if steps <= 2 else 1 + math.log2(steps)
    others = sum(name != key for name, _ in choice.settings)  # so that α, say, shows too
    start = (0 if choice.name == "focal" else code) + 2 * others
    shade = _RAMP_SHADE + (1 - _RAMP_SHADE) * (place % 1)
    return Compared(_RAMP[(start + int(place)) % _HUES], shade, rank)


def compared_colour(theme: Theme, choice: LossChoice) -> str:
    """The colour, as #rrggbb, that this loss has wherever it is compared."""
    return ink_of(theme, role_of(choice)).colour


class Drawn(NamedTuple):
    """A loss on a plot."""

    key: str
    role: AnyRole
    objective: Objective
    names: tuple[str, ...]  # for its label, longest first

    @property
    def loss(self) -> Loss:
        return self.objective.loss

    def label(self, across: float, up: float, curve: str = "") -> Label:
        """Its name, along its curve and near these shares of the view."""
        return curve_name(curve or self.key, self.role, across, up, *self.names)


def _names(choice: LossChoice, loss: Loss) -> tuple[str, ...]:
    if isinstance(choice, Formula):
        typed = choice.text if choice.negative is None else f"{choice.text}; {choice.negative}"
        cut = typed[: _LONGEST_FORMULA // 2] + "…"
        whole = typed if len(typed) <= _LONGEST_FORMULA else None
        return (whole or typed[:_LONGEST_FORMULA] + "…", min(cut, typed, key=len))
    name, _, settings = text.in_sentence(loss.title).removesuffix(")").partition(" (")
    return (f"{name}, {settings}", settings) if settings else (name,)


@lru_cache(maxsize=16)
def _drawn(*losses: tuple[LossChoice, Objective]) -> tuple[Drawn, ...]:
    drawn: list[Drawn] = []
    families = {c.name for c, _ in losses if c.name in LOSSES and LOSSES[c.name].parameters}
    for index, (choice, objective) in enumerate(losses):
        names = _names(choice, objective.loss)
        if choice.name in families:
            if len(families) > 1:  # "γ = 1" would not say of which
                names = names[:1]
            elif any(earlier.name == choice.name for earlier, _ in losses[:index]):
                names = names[1:]
        if index == 0:
            drawn.append(Drawn("main", Role.MAIN, objective, names))
        else:
            key = "rival" if index == 1 else f"rival{index}"
            drawn.append(Drawn(key, role_of(choice, index - 1), objective, names))
    return tuple(drawn)


def losses_of(analysis: Analysis) -> tuple[Drawn, ...]:
    """The scene's loss, then those compared with it. Their thinner lines are drawn over it."""
    rivals = ((rival.choice, rival.objective) for rival in analysis.rivals)
    return _drawn((analysis.scene.loss, analysis.setup.objective), *rivals)


def rival_optima(analysis: Analysis) -> list[tuple[Drawn, Optimum]]:
    optima = (rival.optimum for rival in analysis.rivals)
    return list(zip(losses_of(analysis)[1:], optima, strict=True))
