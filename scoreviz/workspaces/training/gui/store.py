"""Train's store and player. The main fit runs on another thread, and the further fits follow."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.gui.controls.player import Player
from scoreviz.gui.store import Store
from scoreviz.gui.worker import Worker
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.training.diagnostics import diagnose
from scoreviz.model.training.result import CachedFit, TrainingResult, train_model
from scoreviz.model.training.scene import TrainScene
from scoreviz.workspaces.training.plots import FURTHER_FITS, TRAIN_PLOTS, TrainingFrame
from scoreviz.workspaces.training.scene_kind import paced

_MOST_FRAMES = 121
_WAIT_MS = 30  # between checks for a fit that is not yet in
_QUIET_MS = 120  # before the further fits start, since they would slow a drag


class TrainOutcome(NamedTuple):
    """A trained model, or the reason why there is none. It is empty until the first fit is in."""

    trained: TrainingResult | None = None
    theory: Analysis | None = None  # of the loss and link
    problem: str = ""  # beside a trained model, it says why the further fits will not come


class TrainStore(Store[TrainScene, TrainOutcome]):
    """Holds Train's scene, and fits its model off the GUI thread.

    The further fits only fill their caches, where the plots and the status panel find them.
    """

    prefix, patience = "train_", 0.06

    def __init__(self, scene: TrainScene, parent: QObject) -> None:
        super().__init__(scene, TrainOutcome(), parent)
        self._missing: list[CachedFit[Any]] = []
        self._further = Worker(self, "train_further", self._show_further)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._fit_further)
        self.changed.connect(self._note_missing)
        self._pause.start(_WAIT_MS)  # a thread at work now would slow the opening of the tab

    @property
    def is_fitting(self) -> bool:
        """Whether the main fit is under way, or the first is yet to start."""
        return self.worker.busy or self.result == TrainOutcome()

    @property
    def complete(self) -> bool:
        """Whether nothing more is to come for the scene as chosen."""
        return not (self.is_fitting or self._missing)

    def solve_at_once(self, scene: TrainScene) -> TrainOutcome | None:
        trained = self.result.trained
        if (trained or self.result.problem) and scene.fit_key() == self.solved.fit_key():
            return self.result._replace(trained=trained and trained.at(scene.step))
        self._further.cancel()
        self._quiet.stop()
        return None

    def solve_slowly(
        self, scene: TrainScene, last: TrainOutcome, progress: Progress
    ) -> TrainOutcome:
        theory = None
        try:
            theory = analyze(replace(scene.explored, compare=()))
            trained = train_model(scene, progress)
        except InputError as error:  # the controls stay as chosen, and the banner says why
            return TrainOutcome(theory=theory, problem=str(error))
        frame = TrainingFrame(trained, live=True, prompts=True)
        TRAIN_PLOTS.plots(scene, frame)  # fills the plots' caches on this thread
        return TrainOutcome(trained, theory)

    def _note_missing(self) -> None:
        scene, able = self.solved, self.result.trained and not self.result.problem
        wanted = [diagnose, *(fits for plot, fits in FURTHER_FITS.items() if plot in scene.shown)]
        self._missing = [fits for fits in wanted if able and fits.if_done(scene) is None]
        if self._missing and not self._quiet.isActive():
            self._quiet.start()

    def _fit_further(self) -> None:
        if self._missing and not (self.worker.busy or self._further.busy):
            job = partial(self._missing[0], self.solved)
            self._further.start(job, lambda _: self._show_further())

    def _show_further(self, problem: str = "") -> None:
        self.result = self.result._replace(problem=problem)
        self.changed.emit()
        self._fit_further()


class RunPlayer(Player[TrainStore]):
    """Plays a run from the untrained model to the trained one."""

    option = "step"

    def go_to(self, step: int, gesture: object = None) -> None:
        """Show this step, or the nearest that the run has."""
        if trained := self.store.result.trained:
            self.store.edit(gesture, step=max(step, 0) if step < trained.last_step else None)

    def step_by(self, steps: int, gesture: object = None) -> None:
        if trained := self.store.result.trained:
            self.go_to(self.store.scene.step_within(trained.last_step) + steps, gesture)

    def advance(self) -> None:
        if self.store.is_fitting:
            self.timer.start(_WAIT_MS)
            return
        following = None
        if trained := self.store.result.trained:
            steps, milliseconds = paced(trained, _MOST_FRAMES)
            now = self.store.scene.step_within(last := steps.pop())
            now = -1 if self.starting and now == last else now
            following = next((step for step in steps if step > now), None)
            self.show_value(following, milliseconds)
        if following is None:
            self.setChecked(False)
