"""Every loss read through every link, at one η."""

from typing import NamedTuple

from scoreviz.model.analysis import Reading, loss_of
from scoreviz.model.catalogue import LOSSES
from scoreviz.model.loss import Loss
from scoreviz.model.scene import Scene
from scoreviz.model.setup import Training, readings
from scoreviz.model.specs import MATCHED, Spec, build_link, build_loss, link_parameters


class Pairings(NamedTuple):
    losses: dict[Spec | str, Loss]  # a text is a typed formula
    links: list[Spec]
    columns: list[list[Reading | None]]  # for each link, a reading of each loss


def pairings(scene: Scene) -> Pairings:
    """The scene's own loss and link keep their settings; the others have their defaults."""
    specs = [scene.loss if name == scene.loss.name else Spec(name) for name in LOSSES]
    losses: dict[Spec | str, Loss] = {spec: build_loss(spec) for spec in specs}
    if scene.formula is not None:
        losses[scene.formula] = loss_of(scene)
    links = [scene.link if name == scene.link.name else Spec(name) for name in link_parameters()]
    best = [Training(loss, scene.weight).minimizers([scene.eta])[0] for loss in losses.values()]
    exact = Reading(float(scene.eta), float(scene.eta))

    def column(link: Spec) -> list[Reading | None]:
        if link.name == MATCHED:
            return [exact if loss.link else None for loss in losses.values()]
        low, high = readings(build_link(link), best)
        return list(map(Reading, low.tolist(), high.tolist()))

    return Pairings(losses, links, [column(link) for link in links])
