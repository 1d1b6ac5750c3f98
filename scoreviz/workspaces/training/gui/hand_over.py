"""What Train hands over: one η to the explorer, and fresh scores to the check."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from scoreviz.core.files import replacing
from scoreviz.model.scene import Scene
from scoreviz.model.specs import MATCHED, link_parameters
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.result import TrainingResult, held_out_scores
from scoreviz.model.training.scene import TrainScene
from scoreviz.workspaces.calibration.scene import CheckScene, Source
from scoreviz.workspaces.training.summary import caption

HELD_OUT_POINTS = 10_000


def explored_at(scene: TrainScene, eta: float) -> Scene:
    """To three digits of the rarer class's chance, which is as fine as a click."""
    rarer = Fraction(f"{min(max(min(eta, 1 - eta), 0), 1):.3g}")
    return scene.explored.changed(eta=rarer if eta < 0.5 else 1 - rarer)


def eta_at(scene: TrainScene, x: float) -> float:
    return float(scene.population.eta(np.clip([x], *DOMAIN))[0])


def _named_link(study: TrainingResult) -> str | None:
    """The link in use as the check spells it, if it has a name."""
    scene = study.scene
    if scene.link.name != MATCHED:
        return str(scene.link)
    named = scene.loss.name in link_parameters() and scene.weight == 1
    return str(scene.loss) if named else None


def checked_scene(study: TrainingResult, path: Path) -> CheckScene:
    """Writes fresh points' scores to `path`. A link with no name is applied to them first."""
    scores, positive = held_out_scores(study, HELD_OUT_POINTS)
    using, column = _named_link(study), "score"
    if using is None and study.pair.link:
        scores, using, column = study.pair.link.probability(scores), "identity", "probability"
    rows = (f"{s!r},{int(y)}\n" for s, y in zip(scores.tolist(), positive.tolist(), strict=True))
    with replacing(path) as stream:
        stream.write(f"{column},label\n{''.join(rows)}".encode())
    origin = f"Fresh held-out points from Train: {caption(study)}"
    return CheckScene(source=Source(path, score=column, label="label", using=using, origin=origin))
