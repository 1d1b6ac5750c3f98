"""What Train hands over: one η to the explorer, and fresh scores to the check."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from scoreviz.core.files import replacing
from scoreviz.model.specs import MATCHED, link_parameters
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.result import TrainingResult, held_out_scores
from scoreviz.model.training.scene import TrainScene
from scoreviz.notation.inline import unmarked
from scoreviz.workspaces.training.summary import caption

HELD_OUT_POINTS = 10_000


def explorer_options(scene: TrainScene, eta: float) -> dict[str, object]:
    """Return the explorer's options at η, rounded to three digits of the rarer class's share."""
    rarer = Fraction(f"{min(max(min(eta, 1 - eta), 0), 1):.3g}")
    return scene.explored.changed(eta=rarer if eta < 0.5 else 1 - rarer).options()


def eta_at(scene: TrainScene, x: float) -> float:
    """Return the true probability at the input nearest to x."""
    return float(scene.population.eta(np.clip([x], *DOMAIN))[0])


def _named_link(trained: TrainingResult) -> str | None:
    """Return the link in use as the check spells it, if it has a name."""
    scene = trained.scene
    if scene.link.name != MATCHED:
        return str(scene.link)
    named = scene.loss.name in link_parameters() and scene.weight == 1
    return str(scene.loss) if named else None


def check_options(trained: TrainingResult, path: Path) -> dict[str, object]:
    """Write fresh points' scores to `path`, and return the check's options for that file.

    A link that has no name is applied to the scores first.
    """
    scores, positive = held_out_scores(trained, HELD_OUT_POINTS)
    using, column = _named_link(trained), "score"
    if using is None and trained.pair.link:
        scores, using, column = trained.pair.link.probability(scores), "identity", "probability"
    rows = (f"{s!r},{int(y)}\n" for s, y in zip(scores.tolist(), positive.tolist(), strict=True))
    with replacing(path) as stream:
        stream.write(f"{column},label\n{''.join(rows)}".encode())
    origin = f"Fresh held-out points from Train: {unmarked(caption(trained))}"
    return {
        "source": {
            "path": path,
            "score": column,
            "label": "label",
            "using": using,
            "origin": origin,
        }
    }
