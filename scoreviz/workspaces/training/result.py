"""The result of `train`: a Python value that prints as text and converts to JSON or CSV."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoreviz.core.console import prints_anywhere
from scoreviz.core.files import replacing
from scoreviz.core.findings import Finding
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training.diagnostics import ErrorDecomposition, diagnose
from scoreviz.model.training.result import ErrorMetrics, TrainingResult, train_model
from scoreviz.model.training.scene import MODELS, TrainScene
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.drawable import PrintedResult
from scoreviz.workspaces.training.findings import amount, caption, findings, percent
from scoreviz.workspaces.training.scene_kind import figure_of


@dataclass(frozen=True, eq=False)
class TrainingPoints:
    """The training points as arrays with one entry for each point. Outliers come last."""

    x: Floats
    label: NDArray[np.int64]
    eta: Floats
    score: Floats
    probability: Floats | None


@prints_anywhere
@dataclass(frozen=True, kw_only=True)
class Training(PrintedResult):
    """What `train` returns. It prints as the command does, and pickles.

    Every error is a mean over the true distribution of x, and not over the sample.

    Attributes
    ----------
    error_rate, bayes_error : float
        How often the score's sign is the wrong class, and the least that this can be.
    excess_risk : float
        The expected training loss, less that of the minimizer t*. It can be infinite.
    probability_error, matched_error, limit_error : float or None
        The mean of |probability − η(x)| under the chosen link, under the matching link, and under
        the chosen link at t*. None where there is no such link.
    split : named tuple of float, or None
        `link`, `capacity` and `data`, which add up to `probability_error`. None if the loss has no
        link, or before the last step.
    ending : {'converged', 'local_minimum', 'unfinished', 'diverging'}
        How the run ended.
    findings : tuple
        Most important first. Each has a `code`, a `severity` and a `message`.
    settings : dict
        What was trained, with the defaults filled in. Its `steps` are those that were taken.
    sample : TrainingPoints
        The arrays `x`, `label` (+1 or −1), `eta`, `score` (±inf in a bin that has no
        minimizer) and `probability` (by the chosen link, or None). Outliers come last.
    compared : Training or None
        The same for the compared loss.
    caption : str
        The scene, in words.
    """

    error_rate: float
    bayes_error: float
    excess_risk: float
    probability_error: float | None
    matched_error: float | None
    limit_error: float | None
    split: ErrorDecomposition | None
    ending: str
    findings: tuple[Finding, ...]
    settings: dict[str, Any]
    sample: TrainingPoints = field(repr=False, compare=False)
    compared: "Training | None"
    caption: str

    def to_dict(self) -> dict[str, Any]:
        """Return what `scoreviz train --json` prints, with None for an infinite value."""
        errors = {name: getattr(self, name) for name in ErrorMetrics._fields}
        return {
            **self.settings,
            **{name: None if value == math.inf else value for name, value in errors.items()},
            "split": self.split._asdict() if self.split else None,
            "ending": self.ending,
            "findings": [finding.to_dict() for finding in self.findings],
            "compared": self.compared.to_dict() if self.compared else None,
        }


def _printed(trained: TrainingResult, found: tuple[Finding, ...]) -> str:
    errors = trained.errors
    rows = {
        "Error rate": f"{percent(errors.error_rate)} (Bayes error {percent(errors.bayes_error)})",
        "Excess risk": amount(errors.excess_risk),
    }
    links = {
        "Mean error, chosen link": errors.probability_error,
        "Mean error, matching link": errors.matched_error,
        "Mean error, chosen link at t*": errors.limit_error,
    }
    rows |= {name: "no link" if v is None else amount(v) for name, v in links.items()}
    table = [f"{name:<32}{value}" for name, value in rows.items()]
    return "\n".join([unmarked(caption(trained)), "", *table, "", *(each.line for each in found)])


def _settings(trained: TrainingResult) -> dict[str, Any]:
    scene, used = trained.scene, trained.scene.settings
    return {
        "data": None if scene.truth else scene.data,
        "truth": scene.truth,
        "curve": list(scene.curve) if scene.curve else None,
        "points": scene.points,
        "seed": scene.seed,
        "noise": scene.noise,
        "outliers": [[each.x, 1 if each.positive else -1] for each in scene.outliers],
        "model": scene.model,
        "capacity": used.capacity if MODELS[scene.model].capacity else None,
        "penalty": used.penalty,
        "steps": trained.step,
        "loss": str(scene.loss),
        "link": str(scene.link),
        "weight": float(scene.weight),
    }


def _points(trained: TrainingResult) -> TrainingPoints:
    x, link = trained.sample.x, trained.pair.link
    scores = trained.run.scores(x, trained.step)
    return TrainingPoints(
        x.copy(),
        np.where(trained.sample.positive, 1, -1),
        trained.scene.population.eta(x),
        scores,
        None if link is None else link.probability(scores),
    )


def training_of(scene: TrainScene, progress: Progress) -> Training:
    """Train a scene's model, and return the result that `train` gives."""
    trained = train_model(scene, progress.part(0, 0.8))
    other = trained.compared
    diagnosis = diagnose(scene, progress.part(0.8, 1)) if trained.is_final else None
    found = findings(trained, diagnosis)
    return Training(
        **trained.errors._asdict(),
        split=diagnosis.split if diagnosis else None,
        ending=trained.run.ending.kind,
        findings=found,
        settings=_settings(trained),
        sample=_points(trained),
        compared=training_of(other.scene, progress.part(1, 1)) if other else None,
        caption=unmarked(caption(trained)),
        _text=_printed(trained, found),
        _figure_spec=partial(figure_of, scene),
    )


def save_columns(columns: Mapping[str, NDArray[Any] | None], path: Path) -> None:
    """Write named columns of numbers as CSV. A column that is None has empty cells."""
    cells = (repeat("") if each is None else map(str, each.tolist()) for each in columns.values())
    lines = map(",".join, [columns, *zip(*cells, strict=False)])
    with replacing(path) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())
