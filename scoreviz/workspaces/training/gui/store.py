"""Train's store. The main fit comes first, off the window's thread, and the further fits follow."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.gui.store import Store
from scoreviz.gui.worker import Worker
from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.training.diagnostics import Diagnosis, diagnose
from scoreviz.model.training.result import TrainingResult, train_model
from scoreviz.model.training.scene import TrainScene
from scoreviz.workspaces.training.plots.registry import TRAIN_PLOTS
from scoreviz.workspaces.training.plots.subject import Extras, Pictured

_QUIET_MS = 120  # before the further fits start, since they would slow a drag


@dataclass(frozen=True)
class Trained:
    """A study, or why there is none. It is empty until the first fit is in."""

    study: TrainingResult | None = (
        None  # the same object while only the step or the framing changes
    )
    theory: Analysis | None = None  # of the loss and link
    problem: str = ""
    extras: Extras = Extras()  # noqa: RUF009 (Extras are immutable)
    diagnosis: Diagnosis | None = None


def fitted_part(scene: TrainScene) -> TrainScene:
    """The scene without what only says how it is looked at."""
    return replace(scene.with_usual_plots(), step=None)


def _still_true(last: Trained, scene: TrainScene) -> Extras:
    """The further fits that this change leaves as they were."""
    if last.study is None:
        return Extras()
    before, now = fitted_part(last.study.scene), fitted_part(scene)
    if replace(before, points=now.points) == now:
        return Extras(learning=last.extras.learning)
    if replace(before, link=now.link) == now:
        return Extras(score=last.extras.score, risk=last.extras.risk)
    return Extras()


def _advanced(result: Trained, wanted: list[str], progress: Progress) -> Trained:
    """With one more of the things that take further fits."""
    assert result.study is not None
    try:
        if result.diagnosis is None:
            return replace(result, diagnosis=diagnose(result.study, progress))
        return replace(result, extras=result.extras.with_one(wanted[0], result.study, progress))
    except InputError as error:
        return replace(result, extras=replace(result.extras, problem=str(error)))


class TrainStore(Store[TrainScene, Trained]):
    patience = 0.06

    def __init__(self, scene: TrainScene, parent: QObject) -> None:
        super().__init__(scene, Trained(), "train", parent)
        self._further = Worker(self, "train_further")
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._fit_further)
        self._pictured: tuple[object, Pictured | None] = None, None
        self.changed.connect(self._await_quiet)
        self._start_solving()

    def edit(self, gesture: object = None, **options: object) -> None:
        """Change some options. Bad ones raise InputError and leave the scene as it was."""
        self.replace(self.scene.changed(**options), gesture)

    @property
    def pictured(self) -> Pictured | None:
        """The result at the step shown, worked out once for the plots and the status."""
        result, step = self.result, self.solved.step
        if (key := (result.study, result.extras, step)) != self._pictured[0]:
            made = result.study
            shown = Pictured.at(made, result.extras, step, live=True) if made else None
            self._pictured = key, shown
        return self._pictured[1]

    @property
    def complete(self) -> bool:
        """Whether nothing more is to come for the scene as chosen."""
        return not (self.worker.busy or self._lacks_something)

    @property
    def _lacks_something(self) -> bool:
        result = self.result
        if result.study is None or result.extras.problem:
            return False
        return result.diagnosis is None or bool(result.extras.missing(self.solved.shown))

    def solve_at_once(self, scene: TrainScene) -> Trained | None:
        answered = self.result.study or self.result.problem
        if answered and fitted_part(scene) == fitted_part(self.solved):
            return self.result
        self._further.cancel()
        self._quiet.stop()
        return None

    def solve_slowly(self, scene: TrainScene, last: Trained, progress: Progress) -> Trained:
        theory = None
        try:
            theory = analyze(replace(scene.explored, compare=()))
            made = train_model(replace(scene, step=None), progress)
        except InputError as error:  # the controls stay as chosen, and the banner says why
            return Trained(theory=theory, problem=str(error))
        result = Trained(made, theory, extras=_still_true(last, scene))
        TRAIN_PLOTS.plots(scene, Pictured.at(made, result.extras, scene.step, live=True))  # caches
        return result

    def _await_quiet(self) -> None:
        if self._lacks_something and not (self._further.busy or self._quiet.isActive()):
            self._quiet.start()

    def _fit_further(self) -> None:
        if self._lacks_something and not self.worker.busy:
            wanted = self.result.extras.missing(self.solved.shown)
            self._further.start(partial(_advanced, self.result, wanted), self._take_further)

    def _take_further(self, result: Trained) -> None:
        self.result = result
        self._fit_further()
        self.changed.emit()
