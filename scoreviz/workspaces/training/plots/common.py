"""What Train's plots are drawn from: a trained model at one step, and any further fits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.model.training import diagnostics
from scoreviz.model.training.result import Snapshot, TrainingResult


@dataclass(frozen=True, eq=False)
class FurtherFits:
    """The results of further fits, each named after the plot that needs it and None until then."""

    score: tuple[Floats, ...] | None = None  # on other samples
    learning: diagnostics.LearningCurve | None = None
    risk: diagnostics.RiskCurves | None = None
    problem: str = ""  # why the rest will not come

    def missing(self, plots: Iterable[str]) -> list[str]:
        """Return those of these plots whose further fits have not been made."""
        return [name for name in _WORK if name in plots and getattr(self, name) is None]

    def with_one(self, plot: str, trained: TrainingResult, progress: Progress) -> "FurtherFits":
        """Make the further fits that this plot needs, and return them with the others."""
        return replace(self, **{plot: _WORK[plot](trained, progress)})  # type: ignore[arg-type]

    @classmethod
    def for_plots(
        cls, plots: Iterable[str], trained: TrainingResult, progress: Progress
    ) -> "FurtherFits":
        """Make every further fit that these plots need."""
        further = cls()
        for name in further.missing(plots):
            further = further.with_one(name, trained, progress)
        return further


_WORK: dict[str, Callable[[TrainingResult, Progress], object]] = {
    "risk": diagnostics.risks_by_step,
    "score": lambda trained, progress: diagnostics.other_samples(trained.scene, progress),
    "learning": lambda trained, progress: diagnostics.learning_curve(trained.scene, progress),
}


class TrainingFrame(NamedTuple):
    """A trained model at one step, which is all that a plot of it needs.

    Still marks are cached by `trained` and `extras`, so keep those while only the step moves.
    """

    trained: TrainingResult
    extras: FurtherFits
    now: Snapshot
    compared: Snapshot | None
    live: bool  # in the window, where the true curve has handles
    prompts: bool = True  # whether a live plot says what can be dragged

    @classmethod
    def at(
        cls, trained: TrainingResult, further: FurtherFits, step: int | None, *, live: bool = False
    ) -> "TrainingFrame":
        """Return the frame at this step, or at the last step for None."""
        compared = trained.compared.at(step) if trained.compared else None
        return cls(trained, further, trained.at(step), compared, live)
