"""The tally, the file that keeps a student's answers, and the CSV that is handed in."""

import csv
import io
import shutil
from datetime import datetime

import pytest

from helpers import DATA
from scoreviz import InputError
from scoreviz.lessons.hand_in import summary_csv, tally_sentences
from scoreviz.lessons.lesson import open_lesson, parse_lesson
from scoreviz.lessons.record import Record


def lesson_of(*values, extra="", title="Sums"):
    step = '[[step]]\ntitle = "@step"\nquestion = "=what?"\nvalue = {}\n' + extra
    text = f'format = 2\ntitle = "{title}"\n' + "\n".join(map(step.format, values))
    return parse_lesson(text.encode())


def outcomes(record):
    return [work.outcome for work in record.work.values()]


def test_one_wrong_and_two_right_is_two_of_three(tmp_path):
    record = Record(lesson_of(1, 2, 3), tmp_path)
    for index, entry in enumerate("923"):
        record.submit(index, entry)
    assert (record.tally.first, record.tally.met) == (2, 3)
    record.submit(0, "1")
    assert tally_sentences(record) == ("2 of 3 right at first try", "1 right later.")


def test_what_is_no_try(tmp_path):
    record = Record(lesson_of(1, 2, 3), tmp_path)
    for entry in ("", "  ", "no idea", "1 +", "1/0"):
        with pytest.raises(InputError):
            record.submit(0, entry)
    record.submit(0, "1")
    record.submit(0, "7")
    record.give_up(0)
    record.give_up(1)
    record.submit(1, "2")
    for _ in range(2):
        record.submit(2, "5")
    assert outcomes(record) == ["right at first try", "answer shown", "not right yet"]
    assert [len(work.tries) for work in record.work.values()] == [1, 0, 1]
    assert Record(record.lesson, tmp_path).work == record.work


def test_answers_follow_their_questions_through_an_edit(tmp_path):
    record = Record(lesson_of(1, 2, 2), tmp_path)
    record.submit(0, "5")
    record.submit(1, "2")
    edited = Record(lesson_of(2, 5, 2, extra='hint = "New."'), tmp_path)
    assert outcomes(edited) == ["right at first try", "not tried", "not tried"]
    assert set(outcomes(Record(lesson_of(1, 2, title="Other"), tmp_path))) == {"not tried"}


def test_answers_saved_in_format_1_are_all_found(tmp_path):
    """The file's name and each question's key are hashes, which must never change."""
    folder = shutil.copytree(DATA / "answers-format-1", tmp_path / "answers")
    record = Record(open_lesson(DATA / "format-2.toml"), folder)
    assert (record.attempt, record.trouble) == (2, "")
    assert [(work.tries, work.outcome) for work in record.work.values()] == [
        (("0.9", "4/5"), "right later"),
        (("0.89",), "right at first try"),
        (("25",), "answer shown"),
        (("1",), "not right yet"),
        (("0",), "not right yet"),  # "Yes", of log-odds read with σ(2t)
    ]


def test_two_windows_keep_each_others_answers(tmp_path):
    first, second = (Record(lesson_of(1, 2), tmp_path) for _ in range(2))
    first.submit(0, "1")
    second.submit(1, "2")
    assert Record(first.lesson, tmp_path).tally.first == 2


def test_starting_again_is_counted(tmp_path):
    record = Record(lesson_of(1), tmp_path)
    record.start_again()
    record.give_up(0)
    record.start_again()
    again = Record(record.lesson, tmp_path)
    assert (again.attempt, outcomes(again)) == (2, ["not tried"])


@pytest.mark.parametrize("damage", ['{"format": 1, "wo', "[]", '{"format": 1, "work": 3}'])
def test_a_damaged_record_is_set_aside(tmp_path, damage):
    Record(lesson_of(1), tmp_path).submit(0, "1")
    next(tmp_path.iterdir()).write_text(damage)
    record = Record(lesson_of(1), tmp_path)
    assert "could not be read" in record.trouble and outcomes(record) == ["not tried"]
    assert next(tmp_path.glob("*.unread")).read_text() == damage


def test_answers_that_could_not_be_saved_are_saved_later(tmp_path):
    (folder := tmp_path / "answers").write_text("in the way")
    record = Record(lesson_of(1, 2), folder)
    record.submit(0, "1")
    assert "will be lost" in record.trouble and record.tally.first == 1
    folder.unlink()
    record.submit(1, "2")
    assert not record.trouble and Record(record.lesson, folder).tally.first == 2


def test_the_csv(tmp_path):
    record = Record(lesson_of(-1, 0.75, 3, 4), tmp_path)
    for index, entry in ((0, "-1"), (1, "3/4"), (2, "=1+1"), (2, "3"), (3, "+2*3")):
        record.submit(index, entry)
    content = summary_csv(record, '=Zoë, "Z"', datetime(2025, 1, 2, 3, 4))
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    assert (
        columns["student"] == ['\'=Zoë, "Z"'] * 4 and columns["saved"][0] == "2025-01-02T03:04:00"
    )
    assert (columns["title"][0], columns["question"][0]) == ("'@step", "'=what?")
    assert columns["answers"] == ["-1", "'3/4", "'=1+1 | 3", "'+2*3"]
    assert (columns["right_at_first_try"], columns["right"]) == ([*"1100"], [*"1110"])
    assert list(columns) == [
        *("student", "lesson", "attempt", "saved", "step", "title", "question", "result"),
        *("right_at_first_try", "right", "tries", "answers", "solution"),
    ]
    assert columns["solution"][2:] == ["3", ""]
