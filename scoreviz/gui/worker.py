"""Runs slow work off the GUI thread, and drops results that arrive too late."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Cancelled, Progress

Result = TypeVar("Result")


@cache
def _lane(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix=name)


class Worker(QObject):
    """One job at a time: starting another cancels the one before.

    Workers of one `lane` share a thread. All drawing with matplotlib shares one, since it is not
    safe in two at once.
    """

    failed = Signal(str)
    progressed = Signal(float)
    busy_changed = Signal()
    _finished = Signal(object, object)

    def __init__(self, parent: QObject, lane: str) -> None:
        super().__init__(parent)
        self._lane = lane
        self._progress: Progress | None = None
        self._future: Future[Any] | None = None
        self._done: Callable[[Any], object]
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._progress is not None

    def start(self, job: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        self.cancel()
        self._done = done
        progress = self._progress = Progress(self._report)

        def finish(future: Future[Result]) -> None:
            with suppress(RuntimeError):  # the window has gone
                self._finished.emit(progress, future)

        self._future = _lane(self._lane).submit(job, progress)
        self._future.add_done_callback(finish)
        self.busy_changed.emit()

    def wait(self, seconds: float) -> None:
        """Deliver the job's result now, if it is ready within this time."""
        if self._progress and self._future and wait([self._future], seconds).done:
            self._deliver(self._progress, self._future)

    def cancel(self) -> None:
        if self._progress and self._future:
            self._progress.cancel()
            self._future.cancel()
            self._progress = self._future = None
            self.busy_changed.emit()

    def _report(self, fraction: float) -> None:
        try:
            self.progressed.emit(fraction)
        except RuntimeError:
            raise Cancelled from None

    def _deliver(self, progress: Progress, future: Future[Any]) -> None:
        if progress is not self._progress:
            return
        self._progress = self._future = None
        self.busy_changed.emit()
        try:
            result = future.result()
        except InputError as error:
            self.failed.emit(str(error))
        else:
            self._done(result)
