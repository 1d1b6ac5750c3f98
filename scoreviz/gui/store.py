"""The store, which holds a workspace's scene, its undo history and its result."""

import time
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from scoreviz.core.progress import Progress
from scoreviz.gui.worker import Worker
from scoreviz.plotting.hidden_parts import NOTHING_HIDDEN, HiddenParts
from scoreviz.plotting.registry import SceneT

Result = TypeVar("Result")

_LONGEST_HISTORY = 200
_GESTURE_GAP = 0.6  # seconds of quiet that end a burst of changes
_PAUSE_MS = 150  # in a drag, after which a draft is worked out in full


class GestureTimer:
    """Groups a burst of small changes, such as wheel clicks or a held key, into one undo step."""

    def __init__(self) -> None:
        self._token = object()
        self._last = 0.0

    def token(self) -> object:
        """Return an object that stays the same until there is a pause between calls."""
        now = time.monotonic()
        if now - self._last > _GESTURE_GAP:
            self._token = object()
        self._last = now
        return self._token


class Store(QObject, Generic[SceneT, Result]):
    """The state of one workspace. Panels write to it and listen to it, never to each other.

    `scene` is what the user has chosen. It changes at once, and controls follow it by `edited`.
    `result` can be slow, so it belongs to `solved`, which may lag. Plots and figures follow it by
    `changed`. As no control listens to that, a late result never takes back what was typed since.
    Meanwhile there may be a `draft`, a rough result for `scene`, which `drafted` announces.

    `origin` tells Save which file the scene belongs to. It is an object that stays the same through
    edits, is replaced by `load`, and comes back with undo. The File menu keeps a path for each.
    """

    edited = Signal()
    changed = Signal()
    drafted = Signal()
    lagging = Signal(bool)
    refused = Signal(str)

    prefix = ""  # starts the object names of its widgets, to keep two workspaces' apart
    patience = 0.0  # seconds for which the window waits, rather than show a stale result

    def __init__(self, scene: SceneT, result: Result, parent: QObject) -> None:
        super().__init__(parent)
        self.scene = self.solved = scene
        self.result = result
        self.draft: Result | None = None
        self.hidden_parts = NOTHING_HIDDEN
        self.origin = self._solved_origin = object()
        self._past: list[tuple[SceneT, object]] = []
        self._future: list[tuple[SceneT, object]] = []
        self._gesture: object = None
        self.worker = Worker(self, scene.kind, self._refuse)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._start_solving)

    def solve_at_once(self, scene: SceneT) -> Result | None:
        """Return the result, or None if working it out would hold up the window."""
        raise NotImplementedError

    def solve_roughly(self, scene: SceneT) -> Result | None:
        """Return a draft, or None if none can be had within a frame."""
        return None

    def solve_slowly(self, scene: SceneT, last: Result, progress: Progress) -> Result:
        """Return the result, or raise InputError to refuse the scene. This runs on a thread."""
        raise NotImplementedError

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def replace(self, scene: SceneT, gesture: object = None) -> None:
        """Choose a new scene. Consecutive changes with the same `gesture` undo as one."""
        if scene != self.scene:
            self._record(gesture)
            self._choose(scene, self.origin)

    def load(self, scene: SceneT) -> None:
        """Show a scene that is no edit of the present one, such as a file's or a lesson's."""
        if scene != self.scene:
            self._record(None)
            self._choose(scene, object())
        else:
            self.origin = object()
            if scene == self.solved:
                self._solved_origin = self.origin

    def _record(self, gesture: object) -> None:
        if gesture is None or gesture is not self._gesture:
            self._past = [*self._past[1 - _LONGEST_HISTORY :], (self.scene, self.origin)]
        self._gesture, self._future = gesture, []

    def edit(self, gesture: object = None, **options: object) -> None:
        """Change some options. Bad ones raise InputError and leave the scene as it was."""
        self.replace(self.scene.changed(**options), gesture)

    def hide(self, hidden_parts: HiddenParts) -> None:
        """Hide these parts for a lesson, and show all others."""
        if hidden_parts != self.hidden_parts:
            self.hidden_parts = hidden_parts
            self.changed.emit()

    def undo(self) -> None:
        self._move_in_history(self._past, self._future)

    def redo(self) -> None:
        self._move_in_history(self._future, self._past)

    def cancel(self) -> None:
        """Give up the scene being solved, and go back to the one on screen."""
        self.worker.cancel()
        self._pause.stop()
        if self._past[-1:] == [(self.solved, self._solved_origin)]:
            self._past.pop()
        self._gesture, self.scene, self.origin = None, self.solved, self._solved_origin
        self.edited.emit()
        self.lagging.emit(False)
        if self.draft is not None:
            self._publish(self.result)

    def _move_in_history(
        self, source: list[tuple[SceneT, object]], trail: list[tuple[SceneT, object]]
    ) -> None:
        if source:
            trail.append((self.scene, self.origin))
            self._gesture = None
            self._choose(*source.pop())

    def _choose(self, scene: SceneT, origin: object) -> None:
        deadline = time.monotonic() + (0 if self.worker.busy else self.patience)
        self.scene, self.origin = scene, origin
        self.worker.cancel()
        self._pause.stop()
        self.edited.emit()
        if (result := self.solve_at_once(scene)) is not None:
            self._publish(result)
        elif (draft := self.solve_roughly(scene)) is not None:
            self.draft = draft
            self.drafted.emit()
            self._pause.start()  # a thread at work now would slow the drag
        else:
            self._start_solving()
            self.worker.wait(max(deadline - time.monotonic(), 0))
            self.lagging.emit(self.worker.busy)

    def _start_solving(self) -> None:
        self.worker.start(partial(self.solve_slowly, self.scene, self.result), self._publish)

    def _publish(self, result: Result) -> None:
        self.solved, self.result, self.draft = self.scene, result, None
        self._solved_origin = self.origin
        self.lagging.emit(False)
        self.changed.emit()

    def _refuse(self, reason: str) -> None:
        self.cancel()
        self.refused.emit(reason)
