"""A student's answers to one lesson, their tally, and the file that keeps them."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from scoreviz.core.documents import check_format, check_size, located, parse_json
from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.lessons.lesson import Lesson
from scoreviz.lessons.questions import Question, Reply
from scoreviz.lessons.typed_answer import LONGEST

FORMAT = 1
_LARGEST = 5_000_000  # bytes

Outcome = Literal["right at first try", "right later", "answer shown", "not right yet", "not tried"]


class Work(NamedTuple):
    """On one question."""

    tries: tuple[str, ...] = ()
    right: bool = False  # whether the last try was
    shown: bool = False

    @property
    def settled(self) -> bool:
        return self.right or self.shown

    @property
    def outcome(self) -> Outcome:
        if self.shown:
            return "answer shown"
        if self.right:
            return "right at first try" if len(self.tries) == 1 else "right later"
        return "not right yet" if self.tries else "not tried"


class Tally(NamedTuple):
    first: int  # right at the first try
    later: int
    met: int  # tried, or given up
    questions: int


class Record:
    """Saved at every change. If that fails, `trouble` says why, and it lives on in memory."""

    def __init__(self, lesson: Lesson, folder: Path) -> None:
        self.lesson = lesson
        name = hashlib.sha256(lesson.title.encode()).hexdigest()[:20]
        self._path = folder / f"{name}.json" if lesson.kept and lesson.asked else None
        self.trouble = ""
        saved = self._saved()
        self.attempt: int = saved["attempt"]  # one more each time the lesson is started again
        self.work = {
            index: _restored(self._question(index), saved["work"].get(lesson.steps[index].identity))
            for index in lesson.asked
        }

    @property
    def tally(self) -> Tally:
        outcomes = [work.outcome for work in self.work.values()]
        return Tally(
            outcomes.count("right at first try"),
            outcomes.count("right later"),
            len(outcomes) - outcomes.count("not tried"),
            len(outcomes),
        )

    def submit(self, index: int, entry: str) -> Reply:
        """Judge a try. It does not count if it repeats one, or the question is settled.

        Raises InputError for an entry that is no answer at all, which does not count either.
        """
        entry, work = entry[:LONGEST].strip(), self.work[index]
        reply = self._question(index).check(entry)
        if not work.settled and entry not in work.tries:
            self._keep({index: Work((*work.tries, entry), reply.right)})
        return reply

    def give_up(self, index: int) -> None:
        if not self.work[index].settled:
            self._keep({index: self.work[index]._replace(shown=True)})

    def start_again(self) -> None:
        if self.tally.met:
            self.attempt += 1
            self._keep(dict.fromkeys(self.work, Work()))

    def _question(self, index: int) -> Question:
        question = self.lesson.steps[index].question
        assert question is not None
        return question

    def _saved(self) -> dict[str, Any]:
        fresh = {"format": FORMAT, "lesson": self.lesson.title, "attempt": 1, "work": {}}
        if self._path is None:
            return fresh
        try:
            with located(str(self._path)):
                return fresh | _read(self._path) if self._path.exists() else fresh
        except InputError as error:
            aside = self._path.with_suffix(".unread")
            self.trouble = f"Your earlier answers could not be read. {error}"
            with suppress(OSError):
                self._path.replace(aside)
                self.trouble += f" It is kept as {aside.name}."
            return fresh

    def _keep(self, changes: dict[int, Work]) -> None:
        self.work |= changes
        if self._path is None:
            return
        # Another window, or another lesson of this title, may have written since.
        document = self._saved()
        document["attempt"] = max(self.attempt, document["attempt"])
        for index, work in self.work.items():
            if index in changes or (self.trouble and work != Work()):
                entry = {"tries": list(work.tries), "shown": work.shown}
                document["work"][self.lesson.steps[index].identity] = entry
        try:
            with located(str(self._path.parent)):
                self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as stream:
                stream.write(json.dumps(document, indent=1).encode())
        except InputError as error:
            self.trouble = f"Your answers will be lost when scoreviz closes. {error}"
        else:
            self.trouble = ""


def _read(path: Path) -> dict[str, Any]:
    kind = "record of answers"
    check_size(path, _LARGEST)
    document = parse_json(path.read_bytes(), kind)
    check_format(document.get("format") if isinstance(document, dict) else None, kind, FORMAT)
    attempt, work = document.get("attempt"), document.get("work")
    if not isinstance(attempt, int) or not isinstance(work, dict):
        raise InputError(f"The {kind} is damaged.")
    return {"attempt": attempt, "work": work}


def _restored(question: Question, saved: object) -> Work:
    """Each try is judged afresh, so that no stored verdict can disagree with the lesson."""
    if not isinstance(saved, dict) or not isinstance(saved.get("tries"), list):
        return Work()
    work = Work()
    for entry in saved["tries"]:
        with suppress(InputError):
            work = Work((*work.tries, str(entry)), question.check(str(entry)).right)
        if work.right:
            return work
    return work._replace(shown=saved.get("shown") is True)
