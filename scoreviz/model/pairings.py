"""Every loss read through every link, at one η."""

from dataclasses import replace
from typing import NamedTuple

from scoreviz.model.analysis import Analysis, analyze, loss_of
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec, link_parameters


class Pairings(NamedTuple):
    losses: dict[Spec | str, Loss]  # a text is a typed formula
    links: list[Spec]
    columns: list[list[Analysis]]  # for each link, an analysis of each loss


def pairings(scene: Scene) -> Pairings:
    """The scene's own loss and link keep their settings; the others have their defaults."""
    alone = replace(scene, compare=None)
    specs = [scene.loss if name == scene.loss.name else Spec(name) for name in LOSSES]
    rows: dict[Spec | str, Scene] = {s: replace(alone, loss=s, formula=None) for s in specs}
    if scene.formula is not None:
        rows[scene.formula] = alone
    links = [scene.link if name == scene.link.name else Spec(name) for name in link_parameters()]
    columns = [[analyze(replace(row, link=link)) for row in rows.values()] for link in links]
    return Pairings({key: loss_of(row) for key, row in rows.items()}, links, columns)
