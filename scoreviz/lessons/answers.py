"""A student's answers to one lesson: the file that keeps them, their tally, and their CSV."""

import csv
import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from filelock import FileLock, Timeout

from scoreviz.core.documents import check_format, check_size, located, parse_json
from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.lessons.lesson import Lesson
from scoreviz.lessons.questions import MAX_ANSWER_LENGTH, Reply
from scoreviz.lessons.shipped import renamed_answer_keys
from scoreviz.notation.prose import plain_text

FORMAT = 1
_MAX_BYTES = 5_000_000
_LOCK_SECONDS = 2
_CSV_COLUMNS = (
    *("student", "lesson", "attempt", "saved", "step", "title", "question", "result"),
    *("right_at_first_try", "right", "tries", "answers", "solution"),
)
_NUMBER = re.compile(r"[+-]?\d*\.?\d+(e[+-]?\d+)?")
# A spreadsheet would run such a cell as a formula, or turn it into a date as it does 3/4.
_SPREADSHEET_ALTERS = re.compile(r"\s*[=+\-@]|[\t\r]|\d+[/-]\d+$")

Outcome = Literal["right at first try", "right later", "answer shown", "not right yet", "not tried"]


class StudentAnswer(NamedTuple):
    """A student's tries at one question."""

    tries: tuple[str, ...] = ()
    right: bool = False  # whether the last try was right
    shown: bool = False  # whether the student asked for the solution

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


class AnswerRecord:
    """The answers to one lesson, which every window on that lesson shares through one file.

    Each change is applied under a lock to what the file holds at that moment, so no window erases
    another's. If saving fails, `problem` says why, and the change is saved with the next one.
    """

    def __init__(self, lesson: Lesson, folder: Path) -> None:
        self.lesson, self.problem = lesson, ""
        self.answers: dict[int, StudentAnswer] = {}  # by the index of the step
        self.attempt = 1  # one more each time the lesson is started again
        name = hashlib.sha256((lesson.id or lesson.title).encode()).hexdigest()[:20]
        self._path = folder / f"{name}.json" if lesson.saves_answers and lesson.questions else None
        self._saved: dict[str, Any] = {"attempt": 1, "work": {}}  # as last read or written
        self._unsaved: list[Callable[[], None]] = []
        # Judging can be slow, and every reload judges every saved try.
        self._judge = cache(lambda index, entry: lesson.questions[index].check(entry))
        self.reload()

    @property
    def right_at_first_try(self) -> int:
        return sum(each.outcome == "right at first try" for each in self.answers.values())

    @property
    def attempted(self) -> int:
        """The number of questions that were tried or given up."""
        return sum(each != StudentAnswer() for each in self.answers.values())

    @property
    def retired(self) -> list[tuple[str, ...]]:
        """The saved tries at each question that the lesson no longer asks in the same form."""
        asked, renamed = {step.identity for step in self.lesson.steps}, renamed_answer_keys()
        work = self._saved["work"]
        others = (work[key] for key in work if key not in asked and key not in renamed)
        return [tries for each in others if (tries := _tries_in(each))]

    @property
    def finished(self) -> bool:
        """Whether every question has been answered rightly, or had its answer shown."""
        return all(answer.settled for answer in self.answers.values())

    def unsaved_blank(self) -> "AnswerRecord":
        """Return an empty record of the same lesson, which reads and writes no file."""
        return AnswerRecord(self.lesson._replace(saves_answers=False), Path())

    def submit(self, index: int, entry: str) -> Reply:
        """Judge a try, and count it unless it repeats one or the question is settled.

        Raise InputError for an entry that is no answer at all, which does not count either.
        """
        entry = entry[:MAX_ANSWER_LENGTH].strip()
        reply = self._judge(index, entry)
        self._change(lambda: self._add_try(index, entry))
        return reply

    def give_up(self, index: int) -> None:
        """Record that the solution was shown, unless the question is settled."""
        self._change(lambda: self._mark_shown(index))

    def start_again(self) -> None:
        """Clear the answers, and count one more attempt if there were any."""
        self._change(self._clear)

    def reload(self) -> None:
        """Take in what other windows have saved."""
        if self._path:
            self._read(self._path)
        self.attempt = self._saved["attempt"]
        self.answers = dict.fromkeys(self.lesson.questions, StudentAnswer())
        for index in self.answers:
            self._restore(index, self._saved["work"].get(self.lesson.steps[index].identity))
        for change in self._unsaved:
            change()

    def _add_try(self, index: int, entry: str) -> None:
        answer = self.answers[index]
        if not answer.settled and entry not in answer.tries:
            self.answers[index] = StudentAnswer(
                (*answer.tries, entry), self._judge(index, entry).right
            )

    def _mark_shown(self, index: int) -> None:
        if not self.answers[index].settled:
            self.answers[index] = self.answers[index]._replace(shown=True)

    def _clear(self) -> None:
        if self.attempted:
            self.attempt += 1
            self.answers = dict.fromkeys(self.answers, StudentAnswer())

    def _restore(self, index: int, saved: object) -> None:
        """Judge each saved try afresh, so that no stored verdict can disagree with the lesson."""
        for entry in _tries_in(saved):
            with suppress(InputError):
                self._add_try(index, entry)
        if isinstance(saved, dict) and saved.get("shown") is True:
            self._mark_shown(index)

    def _change(self, change: Callable[[], None]) -> None:
        self._unsaved.append(change)
        self.reload()  # any slow judging is done before the lock is taken
        if self._path is None:
            return
        lock = FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_SECONDS)
        try:
            with located(str(self._path.parent)), suppress(Timeout):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                lock.acquire(poll_interval=0.005)
            if not lock.is_locked:
                raise InputError("Another scoreviz is keeping the answers locked.")
            self.reload()
            self._write(self._path)
        except InputError as error:
            self.problem = f"Your answers will be lost when scoreviz closes. {error}"
        finally:
            lock.release()

    def _read(self, path: Path) -> None:
        """Read the file if there is one. Rename it if it is damaged, so that it is not replaced."""
        try:
            with located(str(path)):
                if path.exists():
                    self._saved = _parse_answers(path)
        except InputError as error:
            aside = path.with_suffix(".unread")
            self.problem = f"Your earlier answers could not be read. {error}"
            with suppress(OSError):
                path.replace(aside)
                self.problem += f" It is kept as {aside.name}."

    def _write(self, path: Path) -> None:
        work = dict(self._saved["work"])  # another lesson of this title may have answers here
        for index, answer in self.answers.items():
            identity = self.lesson.steps[index].identity
            if answer != StudentAnswer() or identity in work:
                work[identity] = {"tries": list(answer.tries), "shown": answer.shown}
        saved = {"attempt": self.attempt, "work": work}
        with replacing(path) as stream:
            document = {"format": FORMAT, "lesson": self.lesson.title} | saved
            stream.write(json.dumps(document, indent=1).encode())
        self._saved, self._unsaved, self.problem = saved, [], ""


def _tries_in(saved: object) -> tuple[str, ...]:
    tries = saved.get("tries") if isinstance(saved, dict) else None
    return tuple(map(str, tries)) if isinstance(tries, list) else ()


def _parse_answers(path: Path) -> dict[str, Any]:
    kind = "record of answers"
    check_size(path, _MAX_BYTES)
    document = parse_json(path.read_bytes(), kind)
    check_format(document.get("format") if isinstance(document, dict) else None, kind, FORMAT)
    attempt, work = document.get("attempt"), document.get("work")
    if not isinstance(attempt, int) or not isinstance(work, dict):
        raise InputError(f"The {kind} is damaged.")
    carried = {new: work[old] for old, new in renamed_answer_keys().items() if old in work}
    return {"attempt": attempt, "work": carried | work}


def tally_sentences(record: AnswerRecord) -> tuple[str, str]:
    """Return a headline that counts the right first tries, and a sentence on the other answers."""
    outcomes = Counter(answer.outcome for answer in record.answers.values())
    first, asked = outcomes.pop("right at first try", 0), len(record.answers)
    others = [f"{outcomes[each]} {each}" for each in get_args(Outcome) if outcomes[each]]
    others = [each.replace("answer shown", "with the answer shown") for each in others]
    again = f"This is attempt {record.attempt}. " if record.attempt > 1 else ""
    retired = (
        "The CSV also has your answers to questions that have changed." if record.retired else ""
    )
    rest = f"{', '.join(others)}. " if others else ""
    return f"{first} of {asked} right at first try", f"{rest}{again}{retired}".strip()


def summary_csv(records: Sequence[AnswerRecord], student: str, saved: datetime) -> bytes:
    """Return the CSV to hand in, with one row a question. An open question has no solution."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(_CSV_COLUMNS)
    when = saved.isoformat(timespec="seconds")
    for record in records:
        whose = student.strip(), record.lesson.title, record.attempt, when
        writer.writerows(map(_escape_cell, (*whose, *cells)) for cells in _csv_rows(record))
    # The byte-order mark is how a spreadsheet learns that η is UTF-8.
    return stream.getvalue().encode("utf-8-sig", "replace")


def _csv_rows(record: AnswerRecord) -> Iterator[tuple[object, ...]]:
    for index, question in record.lesson.questions.items():
        title, answer = record.lesson.steps[index].title, record.answers[index]
        yield (
            *(index + 1, title, plain_text(question.prompt), answer.outcome),
            *(int(answer.outcome == "right at first try"), int(answer.right), len(answer.tries)),
            " | ".join(map(question.describe, answer.tries)),
            question.solution if answer.settled else "",
        )
    for tries in record.retired:
        yield "", "", "", "question changed", 0, 0, len(tries), " | ".join(tries), ""


def _escape_cell(cell: object) -> str:
    text = str(cell)
    return f"'{text}" if _SPREADSHEET_ALTERS.match(text) and not _NUMBER.fullmatch(text) else text
