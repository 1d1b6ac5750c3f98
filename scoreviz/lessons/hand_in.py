"""A lesson's summary: in words, and as CSV for a student to hand in."""

import csv
import io
import re
from collections import Counter
from datetime import datetime
from typing import get_args

from scoreviz.lessons.prose import readable
from scoreviz.lessons.record import Outcome, Record

COLUMNS = (
    *("student", "lesson", "attempt", "saved", "step", "title", "question", "result"),
    *("right_at_first_try", "right", "tries", "answers", "solution"),
)
_NUMBER = re.compile(r"[+-]?\d*\.?\d+(e[+-]?\d+)?")
# What a spreadsheet would run as a formula, or turn into a date as it does 3/4.
_ALTERED = re.compile(r"\s*[=+\-@]|[\t\r]|\d+[/-]\d+$")


def _inert(cell: object) -> str:
    text = str(cell)
    return f"'{text}" if _ALTERED.match(text) and not _NUMBER.fullmatch(text) else text


def summary_csv(record: Record, student: str, saved: datetime) -> bytes:
    """One row a question. The solution is left out of one that is still open."""
    stream, lesson = io.StringIO(), record.lesson
    writer = csv.writer(stream)
    writer.writerow(COLUMNS)
    whose = student.strip(), lesson.title, record.attempt, saved.isoformat(timespec="seconds")
    for index, work in record.work.items():
        step = lesson.steps[index]
        assert step.question is not None
        cells = (
            *(*whose, index + 1, step.title, readable(step.question.prompt), work.outcome),
            *(int(work.outcome == "right at first try"), int(work.right), len(work.tries)),
            " | ".join(map(step.question.worded, work.tries)),
            step.question.solution if work.settled else "",
        )
        writer.writerow(map(_inert, cells))
    # The byte-order mark is how a spreadsheet learns that η is UTF-8.
    return stream.getvalue().encode("utf-8-sig", "replace")


def tally_sentences(record: Record) -> tuple[str, str]:
    """How many were right at the first try, and what became of the others."""
    outcomes = Counter(work.outcome for work in record.work.values())
    first, asked = outcomes.pop("right at first try", 0), len(record.work)
    others = [f"{outcomes[each]} {each}" for each in get_args(Outcome) if outcomes[each]]
    again = f"This is attempt {record.attempt}." if record.attempt > 1 else ""
    rest = f"{', '.join(others)}. " if others else ""
    return f"{first} of {asked} right at first try", f"{rest}{again}".strip()
