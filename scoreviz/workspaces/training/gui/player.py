"""Plays a run from the untrained model to the trained one."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from scoreviz.workspaces.training.gui.store import TrainStore
from scoreviz.workspaces.training.plots.registry import last_step, paced

_WAIT_MS = 30  # between looks for a fit that is not yet in


class RunPlayer(QAction):
    """Checked while it plays. Choosing a step stops it, and a whole play undoes as one step."""

    def __init__(self, store: TrainStore, window: QWidget) -> None:
        super().__init__("Play the tr&aining run", window, checkable=True)
        self.setObjectName("play_run")
        self.setShortcut("Ctrl+R")
        self._store, self._gesture = store, object()
        self._step, self._starting = store.scene.step, False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        self.toggled.connect(self._start_or_stop)
        store.edited.connect(self._yield_to_user)

    def go_to(self, step: int, gesture: object = None) -> None:
        """Show this step, or the nearest that the run has."""
        if study := self._store.result.study:
            self._store.edit(gesture, step=max(step, 0) if step < last_step(study) else None)

    def step_by(self, steps: int, gesture: object = None) -> None:
        if study := self._store.result.study:
            last, step = last_step(study), self._store.scene.step
            self.go_to((last if step is None else min(step, last)) + steps, gesture)

    def _start_or_stop(self, playing: bool) -> None:
        self._timer.stop()
        if playing:
            self._gesture, self._step, self._starting = object(), self._store.scene.step, True
            self._advance()

    def _yield_to_user(self) -> None:
        if self._store.scene.step != self._step:
            self.setChecked(False)

    def _advance(self) -> None:
        store, study = self._store, self._store.result.study
        if store.worker.busy:
            self._timer.start(_WAIT_MS)
            return
        if study is None:
            self.setChecked(False)
            return
        last, step = last_step(study), store.scene.step
        steps, milliseconds = paced(last)
        step = last if step is None else step
        if self._starting and step >= last:
            step = -1
        self._step = next((each for each in steps if step < each < last), None)
        self._starting = False
        self._timer.start(milliseconds)
        store.edit(self._gesture, step=self._step)
        if self._step is None:
            self.setChecked(False)
