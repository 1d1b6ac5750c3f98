"""Every loss read through every link, at one η."""

from dataclasses import replace
from typing import NamedTuple

from scoreviz.core.progress import Progress
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.choice import LossChoice, loss_for
from scoreviz.model.losses.loss import Loss
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec, link_parameters


class Pairings(NamedTuple):
    losses: dict[LossChoice, Loss]
    links: list[Spec]
    columns: list[list[Analysis]]  # for each link, an analysis of each loss


def pairings(scene: Scene, progress: Progress) -> Pairings:
    """The scene's own loss and link keep their settings; the others have their defaults."""
    alone = replace(scene, compare=())
    losses = {name: Spec(name) for name in LOSSES} | {scene.loss.name: scene.loss}
    links = {name: Spec(name) for name in link_parameters()} | {scene.link.name: scene.link}
    columns = []
    for link in links.values():
        progress.check()
        columns.append([analyze(replace(alone, loss=loss, link=link)) for loss in losses.values()])
    return Pairings({each: loss_for(each) for each in losses.values()}, [*links.values()], columns)
