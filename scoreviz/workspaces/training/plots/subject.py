"""What Train's plots are of: a study at one step, and whatever further fits have come in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training import diagnostics
from scoreviz.model.training.result import Snapshot, TrainingResult


@dataclass(frozen=True, eq=False)
class Extras:
    """Each is None until it has been worked out. They are named as the plots that need them."""

    score: tuple[Floats, ...] | None = None  # on other samples
    learning: diagnostics.LearningCurve | None = None
    risk: diagnostics.RiskCurves | None = None
    problem: str = ""  # why the rest will not come

    def missing(self, plots: Iterable[str]) -> list[str]:
        return [name for name in _WORK if name in plots and getattr(self, name) is None]

    def with_one(self, plot: str, study: TrainingResult, progress: Progress) -> "Extras":
        """With what this plot needs, which takes further fits."""
        return replace(self, **{plot: _WORK[plot](study, progress)})  # type: ignore[arg-type]

    @classmethod
    def for_plots(cls, plots: Iterable[str], study: TrainingResult, progress: Progress) -> "Extras":
        found = cls()
        for name in found.missing(plots):
            found = found.with_one(name, study, progress)
        return found


_WORK: dict[str, Callable[[TrainingResult, Progress], object]] = {
    "risk": diagnostics.risks_by_step,
    "score": lambda study, progress: diagnostics.other_samples(study.scene, progress),
    "learning": lambda study, progress: diagnostics.learning_curve(study.scene, progress),
}


class Pictured(NamedTuple):
    """Still marks are cached by `study` and `extras`, so keep those while only the step moves."""

    study: TrainingResult
    extras: Extras
    now: Snapshot
    rival: Snapshot | None
    live: bool  # in the window, where the true curve has handles

    @classmethod
    def at(
        cls, study: TrainingResult, found: Extras, step: int | None, *, live: bool = False
    ) -> "Pictured":
        rival = study.compared.at(step) if study.compared else None
        return cls(study, found, study.at(step), rival, live)
