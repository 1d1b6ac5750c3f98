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
from functools import cache, partial
from pathlib import Path
from typing import get_args

from filelock import FileLock, Timeout

from scoreviz.core.documents import check_format, check_size, located, parse_json
from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.core.options import listed
from scoreviz.lessons.lesson import Lesson
from scoreviz.lessons.questions import MAX_ANSWER_LENGTH, Outcome, StudentAnswer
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


class AnswerRecord:
    """The answers to one lesson, which every window on that lesson shares through one file.

    Each change is applied under a lock to what the file holds at that moment, so no window erases
    another's. If saving fails, `problem` says why, and the change is saved with the next one.
    Without a `folder`, the record starts blank and nothing is saved.
    """

    def __init__(self, lesson: Lesson, folder: Path | None = None) -> None:
        self.lesson, self.problem = lesson, ""
        name = hashlib.sha256((lesson.id or lesson.title).encode()).hexdigest()[:20]
        self._path = folder / f"{name}.json" if folder and lesson.questions else None
        # What the file held when it was last read or written, by each step's identity.
        self._saved_attempt, self._saved = 1, dict[str, StudentAnswer]()
        self._unsaved: list[Callable[[], None]] = []
        # Judging can be slow, and every reload judges every saved try.
        self._judge = cache(lambda index, entry: lesson.questions[index].check(entry))
        self.reload()

    def __getitem__(self, index: int) -> StudentAnswer:
        """Return the answer on a page, which is blank if nothing is asked there."""
        return self.answers.get(index, StudentAnswer())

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
        asked = {step.identity for step in self.lesson.steps} | renamed_answer_keys().keys()
        return [each.tries for key, each in self._saved.items() if each.tries and key not in asked]

    @property
    def finished(self) -> bool:
        """Whether every question has been answered rightly, or had its answer shown."""
        return all(answer.settled for answer in self.answers.values())

    def submit(self, index: int, entry: str) -> None:
        """Judge a try, and count it unless it repeats one or the question is settled.

        Raise InputError for an entry that is no answer at all, which does not count either.
        """
        entry = entry[:MAX_ANSWER_LENGTH].strip()
        self._judge(index, entry)
        self._change(partial(self._add, index, StudentAnswer((entry,))))

    def give_up(self, index: int) -> None:
        """Record that the solution was shown, unless the question is settled."""
        self._change(partial(self._add, index, StudentAnswer(shown=True)))

    def start_again(self) -> None:
        """Clear the answers, and count one more attempt if there were any."""
        self._change(self._clear)

    def reload(self) -> None:
        """Take in what other windows have saved."""
        if self._path:
            self._read(self._path)
        self.attempt = self._saved_attempt  # one more each time the lesson is started again
        self.answers = dict.fromkeys(self.lesson.questions, StudentAnswer())  # by the step's index
        for index in self.answers:
            self._add(index, self._saved.get(self.lesson.steps[index].identity, StudentAnswer()))
        for change in self._unsaved:
            change()

    def _add(self, index: int, more: StudentAnswer) -> None:
        """Add to an open answer. Each try is judged afresh, as the lesson may have changed."""
        answer = self.answers[index]
        for entry in more.tries:
            if not answer.settled and entry not in answer.tries:
                with suppress(InputError):
                    answer = StudentAnswer((*answer.tries, entry), self._judge(index, entry).right)
        self.answers[index] = answer if answer.settled else answer._replace(shown=more.shown)

    def _clear(self) -> None:
        if self.attempted:
            self.attempt += 1
            self.answers = dict.fromkeys(self.answers, StudentAnswer())

    def _change(self, change: Callable[[], None]) -> None:
        self._unsaved.append(change)
        self.reload()  # any slow judging is done before the lock is taken
        if self._path is None:
            return
        lock = FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_SECONDS)
        try:
            with located(str(self._path.parent)), suppress(Timeout):
                lock.acquire(poll_interval=0.005)  # which makes the folder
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
                    self._saved_attempt, self._saved = _parse_answers(path)
        except InputError as error:
            aside = path.with_suffix(".unread")
            self.problem = f"Your earlier answers could not be read. {error}"
            with suppress(OSError):
                path.replace(aside)
                self.problem += f" It is kept as {aside.name}."

    def _write(self, path: Path) -> None:
        saved = dict(self._saved)  # another lesson of this title may have answers here
        for index, answer in self.answers.items():
            identity = self.lesson.steps[index].identity
            if answer != StudentAnswer() or identity in saved:
                saved[identity] = answer
        work = {key: {"tries": each.tries, "shown": each.shown} for key, each in saved.items()}
        document = {"format": FORMAT, "lesson": self.lesson.title, "attempt": self.attempt}
        with replacing(path) as stream:
            stream.write(json.dumps(document | {"work": work}, indent=1).encode())
        self._saved_attempt, self._saved, self._unsaved, self.problem = self.attempt, saved, [], ""


def _parse_answers(path: Path) -> tuple[int, dict[str, StudentAnswer]]:
    """Return the number of the attempt, and each saved answer, not yet judged."""
    kind = "record of answers"
    check_size(path, _MAX_BYTES)
    document = parse_json(path.read_bytes(), kind)
    check_format(document.get("format") if isinstance(document, dict) else None, kind, FORMAT)
    attempt, work = document.get("attempt"), document.get("work")
    if not isinstance(attempt, int) or not isinstance(work, dict):
        raise InputError(f"The {kind} is damaged.")
    carried = {new: work[old] for old, new in renamed_answer_keys().items() if old in work}
    return attempt, {
        key: StudentAnswer(
            tuple(map(str, listed(each.get("tries", ())))), shown=each.get("shown") is True
        )
        for key, each in (carried | work).items()
        if isinstance(each, dict)
    }


def tally_sentences(record: AnswerRecord) -> tuple[str, str]:
    """Return a headline that counts the right first tries, and a sentence on the other answers."""
    outcomes = Counter(answer.outcome for answer in record.answers.values())
    first, asked = outcomes.pop("right at first try", 0), len(record.answers)
    counts = ", ".join(f"{outcomes[each]} {each}" for each in get_args(Outcome) if outcomes[each])
    rest = f"{counts.replace('answer shown', 'with the answer shown')}. " if counts else ""
    if record.attempt > 1:
        rest += f"This is attempt {record.attempt}. "
    if record.retired:
        rest += "The CSV also has your answers to questions that have changed."
    return f"{first} of {asked} right at first try", rest.strip()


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
