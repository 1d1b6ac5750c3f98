"""How each loss of a comparison is coloured and named."""

from functools import lru_cache
from typing import NamedTuple

from scoreviz.model.analysis import Analysis
from scoreviz.model.loss_choice import Formula, LossChoice
from scoreviz.model.loss_link_pair import Objective
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Optimum
from scoreviz.notation import text
from scoreviz.plotting.mark_style import role_of
from scoreviz.plotting.markers import curve_name
from scoreviz.plotting.marks import AnyRole, Label, Role

_LONGEST_FORMULA = 22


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
    rivals = ((rival.choice, rival.objective) for rival in analysis.compared)
    return _drawn((analysis.scene.loss, analysis.pair.objective), *rivals)


def rival_optima(analysis: Analysis) -> list[tuple[Drawn, Optimum]]:
    optima = (rival.optimum for rival in analysis.compared)
    return list(zip(losses_of(analysis)[1:], optima, strict=True))
