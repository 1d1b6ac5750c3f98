"""Train's store and player. The main fit runs on another thread, and the further fits follow."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.gui.controls.player import Player
from scoreviz.gui.store import Store
from scoreviz.gui.worker import Worker
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.training.diagnostics import Diagnosis, diagnose
from scoreviz.model.training.result import TrainingResult, train_model
from scoreviz.model.training.scene import TrainScene
from scoreviz.workspaces.training.plots.common import FurtherFits, TrainingFrame
from scoreviz.workspaces.training.plots.registry import TRAIN_PLOTS, last_step, paced

_WAIT_MS = 30  # between checks for a fit that is not yet in
_QUIET_MS = 120  # before the further fits start, since they would slow a drag


@dataclass(frozen=True)
class TrainOutcome:
    """A trained model, or the reason why there is none. It is empty until the first fit is in."""

    trained: TrainingResult | None = None  # the same object while only the step or view changes
    theory: Analysis | None = None  # of the loss and link
    problem: str = ""
    extras: FurtherFits = FurtherFits()  # noqa: RUF009 (it is immutable)
    diagnosis: Diagnosis | None = None


def fitted_part(scene: TrainScene) -> TrainScene:
    """Return the scene without the options that only say how it is shown."""
    return replace(scene.with_usual_plots(), step=None)


def _still_valid(last: TrainOutcome, scene: TrainScene) -> FurtherFits:
    """Return the further fits that this change of scene leaves as they were."""
    if last.trained is None:
        return FurtherFits()
    before, now = fitted_part(last.trained.scene), fitted_part(scene)
    if replace(before, points=now.points) == now:
        return FurtherFits(learning=last.extras.learning)
    if replace(before, link=now.link) == now:
        return FurtherFits(score=last.extras.score, risk=last.extras.risk)
    return FurtherFits()


def _with_next_fit(result: TrainOutcome, wanted: list[str], progress: Progress) -> TrainOutcome:
    """Return the outcome with the diagnosis or, after that, the next wanted further fit."""
    assert result.trained is not None
    try:
        if result.diagnosis is None:
            return replace(result, diagnosis=diagnose(result.trained, progress))
        return replace(result, extras=result.extras.with_one(wanted[0], result.trained, progress))
    except InputError as error:
        return replace(result, extras=replace(result.extras, problem=str(error)))


class TrainStore(Store[TrainScene, TrainOutcome]):
    """Holds Train's scene, and fits its model off the GUI thread."""

    patience = 0.06

    def __init__(self, scene: TrainScene, parent: QObject) -> None:
        super().__init__(scene, TrainOutcome(), "train", parent)
        self._further = Worker(self, "train_further")
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._fit_further)
        self._frame: tuple[object, TrainingFrame | None] = None, None
        self.changed.connect(self._await_quiet)
        self._start_solving()

    @property
    def frame(self) -> TrainingFrame | None:
        """The model at the step shown, worked out once for both the plots and the status panel."""
        result, step = self.result, self.solved.step
        if (key := (result.trained, result.extras, step)) != self._frame[0]:
            made = result.trained
            frame = TrainingFrame.at(made, result.extras, step, live=True) if made else None
            self._frame = key, frame
        return self._frame[1]

    @property
    def complete(self) -> bool:
        """Whether nothing more is to come for the scene as chosen."""
        return not (self.worker.busy or self._lacks_something)

    @property
    def _lacks_something(self) -> bool:
        result = self.result
        if result.trained is None or result.extras.problem:
            return False
        return result.diagnosis is None or bool(result.extras.missing(self.solved.shown))

    def solve_at_once(self, scene: TrainScene) -> TrainOutcome | None:
        answered = self.result.trained or self.result.problem
        if answered and fitted_part(scene) == fitted_part(self.solved):
            return self.result
        self._further.cancel()
        self._quiet.stop()
        return None

    def solve_slowly(
        self, scene: TrainScene, last: TrainOutcome, progress: Progress
    ) -> TrainOutcome:
        theory = None
        try:
            theory = analyze(replace(scene.explored, compare=()))
            made = train_model(replace(scene, step=None), progress)
        except InputError as error:  # the controls stay as chosen, and the banner says why
            return TrainOutcome(theory=theory, problem=str(error))
        result = TrainOutcome(made, theory, extras=_still_valid(last, scene))
        frame = TrainingFrame.at(made, result.extras, scene.step, live=True)
        TRAIN_PLOTS.plots(scene, frame)  # fills the plots' caches on this thread
        return result

    def _await_quiet(self) -> None:
        if self._lacks_something and not (self._further.busy or self._quiet.isActive()):
            self._quiet.start()

    def _fit_further(self) -> None:
        if self._lacks_something and not self.worker.busy:
            wanted = self.result.extras.missing(self.solved.shown)
            self._further.start(partial(_with_next_fit, self.result, wanted), self._take_further)

    def _take_further(self, result: TrainOutcome) -> None:
        self.result = result
        self._fit_further()
        self.changed.emit()


class RunPlayer(Player[TrainStore]):
    """Plays a run from the untrained model to the trained one."""

    option = "step"

    def go_to(self, step: int, gesture: object = None) -> None:
        """Show this step, or the nearest that the run has."""
        if trained := self.store.result.trained:
            self.store.edit(gesture, step=max(step, 0) if step < last_step(trained) else None)

    def step_by(self, steps: int, gesture: object = None) -> None:
        if trained := self.store.result.trained:
            last, step = last_step(trained), self.store.scene.step
            self.go_to((last if step is None else min(step, last)) + steps, gesture)

    def advance(self) -> None:
        store, trained = self.store, self.store.result.trained
        if store.worker.busy:
            self.timer.start(_WAIT_MS)
            return
        if trained is None:
            self.setChecked(False)
            return
        last, step = last_step(trained), store.scene.step
        steps, milliseconds = paced(last)
        step = last if step is None else step
        if self.starting and step >= last:
            step = -1
        following = next((each for each in steps if step < each < last), None)
        self.show_value(following, milliseconds)
        if following is None:
            self.setChecked(False)
