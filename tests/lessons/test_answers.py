"""The tally, the file that keeps a student's answers, and the CSV that is handed in."""

import csv
import io
import json
import shutil
import subprocess
import sys
from datetime import datetime

import pytest
from filelock import FileLock

from helpers import DATA
from helpers.decks import add_step
from scoreviz import InputError
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.answers import AnswerRecord, summary_csv, tally_sentences
from scoreviz.lessons.questions import StudentAnswer
from scoreviz.lessons.reader import open_lesson, parse_lesson
from scoreviz.lessons.shipped import course_titles
from scoreviz.model.scene import Scene

# The numbers of the steps that release 0.1 did not have, and of those that now ask something else.
NEW_AND_CHANGED_STEPS = {
    "01": ((6,), (5,)),
    "02": ((2, 3, 5), (6,)),
    "03": ((2, 4), (6,)),
    "05": ((), (5,)),
    "06": ((3,), ()),
    "10": ((), (2,)),
}


def lesson_of(*values, extra="", title="Sums"):
    step = '[[step]]\ntitle = "@step"\nquestion = "=what?"\nvalue = {}\n' + extra
    text = f'format = 2\ntitle = "{title}"\n' + "\n".join(map(step.format, values))
    return parse_lesson(text.encode(), WORKSPACES)


def outcomes(record):
    return [work.outcome for work in record.answers.values()]


def test_one_wrong_and_two_right_is_two_of_three(tmp_path):
    record = AnswerRecord(lesson_of(1, 2, 3), tmp_path)
    for index, entry in enumerate("923"):
        record.submit(index, entry)
    assert (record.right_at_first_try, record.attempted) == (2, 3)
    record.submit(0, "1")
    assert tally_sentences(record) == ("2 of 3 right at first try", "1 right later.")


def test_what_is_no_try(tmp_path):
    record = AnswerRecord(lesson_of(1, 2, 3), tmp_path)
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
    assert [len(work.tries) for work in record.answers.values()] == [1, 0, 1]
    assert AnswerRecord(record.lesson, tmp_path).answers == record.answers


def test_answers_follow_their_questions_through_an_edit(tmp_path):
    record = AnswerRecord(lesson_of(1, 2, 2), tmp_path)
    record.submit(0, "5")
    record.submit(1, "2")
    edited = AnswerRecord(lesson_of(2, 5, 2, extra='hint = "New."'), tmp_path)
    assert outcomes(edited) == ["right at first try", "not tried", "not tried"]
    assert set(outcomes(AnswerRecord(lesson_of(1, 2, title="Other"), tmp_path))) == {"not tried"}


def test_answers_saved_in_format_1_are_all_found(tmp_path):
    """The file's name and each question's key are hashes, which must never change."""
    folder = shutil.copytree(DATA / "answers-format-1", tmp_path / "answers")
    record = AnswerRecord(open_lesson(DATA / "format-2.toml", WORKSPACES), folder)
    assert (record.attempt, record.problem) == (2, "")
    assert [(work.tries, work.outcome) for work in record.answers.values()] == [
        (("0.9", "4/5"), "right later"),
        (("0.89",), "right at first try"),
        (("25",), "answer shown"),
        (("1",), "not right yet"),
        (("0",), "not right yet"),  # "Yes", of log-odds read with σ(2t)
    ]


def test_two_windows_keep_each_others_answers(tmp_path):
    first, second = (AnswerRecord(lesson_of(1, 2), tmp_path) for _ in range(2))
    first.submit(0, "1")
    second.submit(1, "2")
    assert AnswerRecord(first.lesson, tmp_path).right_at_first_try == 2


@pytest.mark.parametrize("path", [*course_titles(), DATA / "format-1.toml"], ids=lambda p: p.stem)
def test_the_answers_that_release_0_1_saved_are_found(tmp_path, path):
    """The release wrote these files: it tried "1" on each question, and then gave up.

    Each answer is found at its step, or its question has changed and it is listed apart.
    """
    folder = shutil.copytree(DATA / "answers-format-1", tmp_path / "answers")
    record = AnswerRecord(open_lesson(path, WORKSPACES, solve=False), folder)
    new, changed = NEW_AND_CHANGED_STEPS.get(path.name[:2], ((), ()))
    found = [(answer.tries, answer.settled) for answer in record.answers.values()]
    steps = range(1, len(record.lesson.steps) + 1)
    assert found == [((), False) if k in (*new, *changed) else (("1",), True) for k in steps]
    assert record.retired == [("1",)] * len(changed)
    before = {each: json.loads(each.read_bytes())["work"] for each in folder.glob("*.json")}
    rows = summary_csv([record], "A", datetime(2025, 1, 2)).decode()
    assert rows.count("question changed,0,0,1,1,") == len(changed)
    record.start_again()
    again = AnswerRecord(record.lesson, folder)
    assert not again.attempted and again.retired == record.retired
    for each, work in before.items():
        assert json.loads(each.read_bytes())["work"].keys() >= work.keys()


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("Which?", "Which one, then?", True),
        ('text = "Up"', 'text = "Higher"', True),
        ('["risk"]', '["loss"], slopes = true', True),
        ('title = "T"', 'title = "Renamed"', True),
        ("0.75", "0.2", False),
        ('"Up", right = true }, { text = "Down"', '"Down" }, { text = "Up", right = true', False),
        ('id = "a"', 'id = "b"', False),
    ],
)
def test_with_an_id_an_answer_survives_rewording_but_not_a_new_question(tmp_path, old, new, kept):
    text = """format = 3
        id = "mine"
        title = "T"
        [[step]]
        id = "a"
        title = "S"
        scene = { eta = 0.75, plots = ["risk"] }
        question = "Which?"
        choices = [{ text = "Up", right = true }, { text = "Down" }]"""
    first, edited = (parse_lesson(t.encode(), WORKSPACES) for t in (text, text.replace(old, new)))
    AnswerRecord(first, tmp_path).submit(0, "0")
    record = AnswerRecord(edited, tmp_path)
    assert (record.right_at_first_try, record.retired) == ((1, []) if kept else (0, [("0",)]))
    record.give_up(0)
    assert outcomes(AnswerRecord(first, tmp_path)) == ["right at first try"]


def test_answers_to_a_format_1_lesson_survive_its_upgrade(tmp_path):
    folder = shutil.copytree(DATA / "answers-format-1", tmp_path / "answers")
    path = shutil.copy(DATA / "format-1.toml", tmp_path / "a.toml")
    lesson = add_step(path, "New", "*More*", Scene())
    assert outcomes(AnswerRecord(lesson, folder)) == ["answer shown"] * 2


def test_two_windows_on_one_question_share_its_tries(tmp_path):
    first, second, third = (AnswerRecord(lesson_of(1), tmp_path) for _ in range(3))
    first.submit(0, "5")
    second.submit(0, "1")
    first.give_up(0)
    third.submit(0, "7")
    assert AnswerRecord(first.lesson, tmp_path).answers == {
        0: StudentAnswer(("5", "1"), right=True)
    }


def test_a_stale_window_does_not_bring_back_cleared_answers(tmp_path):
    first, second = (AnswerRecord(lesson_of(1), tmp_path) for _ in range(2))
    second.submit(0, "5")
    first.start_again()
    second.submit(0, "1")
    again = AnswerRecord(first.lesson, tmp_path)
    assert (again.attempt, outcomes(again)) == (2, ["right at first try"])


def test_two_processes_lose_no_try(tmp_path):
    code = """if True:
        import sys, pathlib
        from scoreviz.lessons.answers import AnswerRecord
        from scoreviz.lessons.lesson import Lesson, Step
        from scoreviz.lessons.questions import NumberQuestion
        step = Step("", "", None, None, question=NumberQuestion(value=0), identity=sys.argv[2])
        record = AnswerRecord(Lesson("Sums", (step,)), pathlib.Path(sys.argv[1]))
        print(flush=True)
        for entry in input().split():
            record.submit(0, entry)
    """
    lesson, pipe = lesson_of(0), subprocess.PIPE
    command = [sys.executable, "-c", code, tmp_path, lesson.steps[0].identity]
    children = [subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) for _ in range(2)]
    for child in children:
        child.stdout.readline()  # it is ready
    for first, child in enumerate(children, start=1):
        print(*range(first, 41, 2), file=child.stdin, flush=True)
    for child in children:
        child.communicate()
    assert sorted(map(int, AnswerRecord(lesson, tmp_path).answers[0].tries)) == [*range(1, 41)]


def test_a_try_is_kept_while_the_file_is_locked(tmp_path, monkeypatch):
    monkeypatch.setattr("scoreviz.lessons.answers._LOCK_SECONDS", 0)
    record = AnswerRecord(lesson_of(1), tmp_path)
    record.submit(0, "5")
    with FileLock(next(tmp_path.glob("*.json")).with_suffix(".lock")):
        record.submit(0, "6")
    assert "locked" in record.problem
    record.submit(0, "1")
    assert AnswerRecord(record.lesson, tmp_path).answers[0].tries == ("5", "6", "1")


def test_starting_again_is_counted(tmp_path):
    record = AnswerRecord(lesson_of(1), tmp_path)
    record.start_again()
    record.give_up(0)
    record.start_again()
    again = AnswerRecord(record.lesson, tmp_path)
    assert (again.attempt, outcomes(again)) == (2, ["not tried"])


@pytest.mark.parametrize("damage", ['{"format": 1, "wo', "[]", '{"format": 1, "work": 3}'])
def test_a_damaged_record_is_set_aside(tmp_path, damage):
    AnswerRecord(lesson_of(1), tmp_path).submit(0, "1")
    next(tmp_path.glob("*.json")).write_text(damage)
    record = AnswerRecord(lesson_of(1), tmp_path)
    assert "could not be read" in record.problem and outcomes(record) == ["not tried"]
    assert next(tmp_path.glob("*.unread")).read_text() == damage


def test_answers_that_could_not_be_saved_are_saved_later(tmp_path):
    (folder := tmp_path / "answers").write_text("in the way")
    record = AnswerRecord(lesson_of(1, 2), folder)
    record.submit(0, "1")
    assert "will be lost" in record.problem and record.right_at_first_try == 1
    folder.unlink()
    record.submit(1, "2")
    assert not record.problem and AnswerRecord(record.lesson, folder).right_at_first_try == 2


def test_the_csv(tmp_path):
    record = AnswerRecord(lesson_of(-1, 0.75, 3, 4), tmp_path)
    for index, entry in ((0, "-1"), (1, "3/4"), (2, "=1+1"), (2, "3"), (3, "+2*3")):
        record.submit(index, entry)
    content = summary_csv([record], '=Zoë, "Z"', datetime(2025, 1, 2, 3, 4))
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
