"""Fuzzes lesson files, their typeset text, typed answers and the file of saved answers."""

import json
import shutil
import tomllib
from contextlib import suppress
from datetime import datetime
from functools import cache

from fuzzing.mutation import (
    DATA,
    NUMBERS,
    ROOT,
    altered,
    as_bytes,
    damaged_json,
    mutated,
    pick,
    random,
)
from fuzzing.options import expression

from scoreviz import InputError
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.answers import AnswerRecord, summary_csv, tally_sentences
from scoreviz.lessons.reader import open_lesson, parse_lesson
from scoreviz.notation.outlines import formula_svg
from scoreviz.notation.prose import Markup, formulas_in, plain_text, validate_markup

PATHS = sorted([*DATA.glob("*.toml"), *ROOT.glob("resources/lessons/[0-9m]*.toml")])
DOCUMENTS = [tomllib.loads(path.read_text("utf-8")) for path in PATHS]
PROSE = [step["text"] for each in DOCUMENTS for step in each["step"] if "$" in step.get("text", "")]
MARKUP = ["$", "$$", "*", "**", "`", "\n- ", "\n   1. ", "\\", "{", "}", "^", "_", "&", "\\\\"]
MARKUP += [
    r"\frac",
    r"\sqrt[",
    r"\left(",
    r"\right.",
    r"\text{<",
    r"\begin{cases}",
    r"\hspace{9em}",
]
ANSWERS = [*NUMBERS, "log(3)/2", "t* = about 0.55.", "75 percent", "none", "yes", "-inf", "0,8"]


def _toml(value):
    if isinstance(value, dict):
        return f"{{{', '.join(_assignments(value))}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _assignments(table):
    return [f"{key} = {_toml(value)}" for key, value in table.items() if value is not None]


def lesson_file():
    """Return a damaged lesson. It has one step, so that no time goes on the others."""
    document = pick(DOCUMENTS)
    document = document | {"step": [pick(document["step"])]}
    if random.random() < 0.25:
        return as_bytes(mutated("\n".join(_assignments(document))))
    return as_bytes("\n".join(_assignments(altered(document))))


def answer():
    return mutated(pick([pick(ANSWERS), pick(ANSWERS), expression(pick([1, 2]))]))


def _hand_in(record):
    summary_csv([record], "A student", datetime(2000, 1, 1))
    tally_sentences(record)


def take_lesson(content, folder):
    record = AnswerRecord(parse_lesson(content, WORKSPACES, DATA))
    for index in record.lesson.questions:
        with suppress(InputError):
            record.submit(index, answer())
        record.give_up(index)
    _hand_in(record)


def prose():
    text = pick(PROSE)
    for _ in range(pick([1, 2, 4])):
        place = pick([k for k, letter in enumerate(text) if letter == "$"]) + pick([0, 1, 2])
        text = text[:place] + pick(MARKUP) * pick([1, 1, 1, 12]) + text[place:]
    return mutated(text).encode(errors="replace").decode()


def set_prose(text, _folder):
    validate_markup(markup := Markup(text))
    plain_text(markup)
    for formula in formulas_in(markup):
        formula_svg(formula)


@cache
def _lesson():
    return open_lesson(DATA / "format-2.toml", WORKSPACES)


def judge_answer(entry, _folder):
    lesson = _lesson()
    lesson.steps[pick(list(lesson.questions))].question.check(entry)


def saved_answers():
    steps = [_lesson().steps[index] for index in _lesson().questions]
    work = {step.identity: {"tries": [answer(), "0"], "shown": False} for step in steps}
    return damaged_json({"format": 1, "lesson": _lesson().title, "attempt": 2, "work": work})


def restore_answers(content, folder):
    """Read a file of answers. Setting it aside with a message counts as refusing it."""
    shutil.rmtree(folder := folder / "answers", ignore_errors=True)
    AnswerRecord(_lesson(), folder).give_up(0)
    next(folder.glob("*.json")).write_bytes(content)
    record = AnswerRecord(_lesson(), folder)
    trouble = record.problem
    _hand_in(record)
    record.start_again()
    record.submit(0, "0.8")
    assert AnswerRecord(_lesson(), folder).answers[0].right
    if trouble:
        raise InputError(trouble)
