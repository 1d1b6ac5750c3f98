"""Runs slow work off the GUI thread, and drops results that arrive too late."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress

Result = TypeVar("Result")

_SWITCH_INTERVAL = 1e-4  # seconds for which a job may keep the window waiting
_USUAL_INTERVAL = sys.getswitchinterval()
_running: set[Progress] = set()


@cache
def _lane(name: str) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix=name)


def _run(job: Callable[[Progress], Result], progress: Progress) -> Result:
    """Run a job, and make Python switch threads more often while any job runs.

    The window releases the interpreter lock at each call into NumPy or Qt, and would otherwise wait
    5 ms to get it back.
    """
    _running.add(progress)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    try:
        return job(progress)
    finally:
        _running.remove(progress)
        if not _running:
            sys.setswitchinterval(_USUAL_INTERVAL)


class _Relay(QObject):
    """Carries calls to the GUI thread. A job may outlive its window, so it never touches that."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        QTimer.singleShot(1, self, call)  # input and painting that are waiting go first


_relay = cache(_Relay)


class Worker(QObject):
    """Runs one job at a time on another thread. Starting a job cancels the one before.

    Workers of one `lane` share a thread. All drawing with matplotlib shares one, since it is not
    safe in two at once. `failed` is connected to the signal of that name, which gives a reason.
    """

    failed = Signal(str)
    progressed = Signal(float)
    busy_changed = Signal()

    def __init__(self, parent: QObject, lane: str, failed: Callable[[str], Any] | None = None):
        super().__init__(parent)
        if failed:
            self.failed.connect(failed)
        self._lane = lane
        self._progress: Progress | None = None
        self._future: Future[Any] | None = None
        self._done: Callable[[Any], object]

    @property
    def busy(self) -> bool:
        return self._progress is not None

    def start(self, job: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Run `job` on the lane's thread, and then call `done` with its result on this one."""
        self.cancel()
        self._done = done
        post = _relay().posted.emit
        progress: Progress = Progress(lambda share: post(partial(self._report, progress, share)))
        self._progress = progress
        self._future = _lane(self._lane).submit(_run, job, progress)
        self._future.add_done_callback(lambda over: post(partial(self._deliver, progress, over)))
        self.busy_changed.emit()

    def wait(self, seconds: float) -> None:
        """Deliver the job's result now, if it is ready within this time."""
        if self._progress and self._future and wait([self._future], seconds).done:
            self._deliver(self._progress, self._future)

    def cancel(self) -> None:
        """Stop the job at its next check, and drop its result."""
        if self._progress and self._future:
            self._progress.cancel()
            self._future.cancel()
            self._progress = self._future = None
            self.busy_changed.emit()

    def _report(self, progress: Progress, fraction: float) -> None:
        if not isValid(self):  # the window has gone
            progress.cancel()
        elif progress is self._progress:
            self.progressed.emit(fraction)

    def _deliver(self, progress: Progress, future: Future[Any]) -> None:
        if progress is not self._progress or not isValid(self):
            return
        self._progress = self._future = None
        self.busy_changed.emit()
        try:
            result = future.result()
        except InputError as error:
            self.failed.emit(str(error))
        else:
            self._done(result)
