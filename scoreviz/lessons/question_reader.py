"""Reads a step's question, and has the model work out its answer."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.framing import BaseScene
from scoreviz.lessons.questions import (
    MOST_CHOICES,
    Choice,
    ChoiceQuestion,
    Mistakes,
    NumberQuestion,
    Question,
    Reply,
)
from scoreviz.lessons.subject import Subject
from scoreviz.lessons.tables import NUMBER, Keys, Table
from scoreviz.lessons.tasks import EXTREMES, Task, task_for
from scoreviz.lessons.typed_answer import bare_answer, read_number

QUESTION_KEYS: Keys = {"value": NUMBER, "task": dict, "tolerance": NUMBER, "mistakes": list}
QUESTION_KEYS |= {"hint": (str, list)}
_WAYS = ("answer", "choices", "value", "task")
_TASK: Keys = {"move": str, "until": str, "is": NUMBER}

Named = TypeVar("Named")


def read_question(table: Table, subject: Subject, scene: BaseScene) -> Question | None:
    ways = [key for key in _WAYS if key in table]
    if not table.keys() & {"question", *_WAYS, *QUESTION_KEYS}:
        return None
    if "question" not in table or len(ways) != 1:
        raise InputError("A 'question' goes with one of 'answer', 'choices', 'value' or 'task'.")
    question: Question
    if "choices" in table:
        question = ChoiceQuestion(choices=_choices(table))
    else:
        with located(ways[0]):
            question = _computed(table, subject, scene)
    if isinstance(question, NumberQuestion | Task):
        question = replace(question, mistakes=(*_mistakes(table), *question.mistakes))
        if "tolerance" in table:
            with located("tolerance"):
                question = replace(question, tolerance=_tolerance(table["tolerance"], question))
    elif extra := [key for key in ("tolerance", "mistakes") if key in table]:
        raise InputError(f"'{extra[0]}' is for a question that is answered with a number.")
    return replace(question, prompt=table.text("question"), hints=_hints(table) or question.hints)


def _computed(table: Table, subject: Subject, scene: BaseScene) -> Question:
    if "answer" in table:
        return _named("quantity", table["answer"], subject.answers)(scene)
    if "value" in table:
        return NumberQuestion(value=_number(table["value"]))
    task = Table(table["task"], _TASK, tuple(_TASK))
    if not subject.handles:
        raise InputError("This kind of scene has nothing to drag.")
    handle = _named("thing to move,", task["move"], subject.handles)
    measure = _named("quantity", task["until"], subject.measures)
    try:
        goal = task["is"] if task["is"] in EXTREMES else _number(task["is"])
    except InputError:
        raise InputError("'is' must be 'largest', 'least' or a number.") from None
    return task_for(scene, handle, measure, goal)


def _named(kind: str, name: str, known: Mapping[str, Named]) -> Named:
    if name not in known:
        raise unknown_name(kind, name, known)
    return known[name]


def _number(written: object) -> float:
    value = read_number(bare_answer(str(written))).value
    if not math.isfinite(value):
        raise InputError("The number must be finite.")
    return value


def _tolerance(written: object, question: NumberQuestion | Task) -> float:
    tolerance = _number(written)
    if str(written).strip().endswith("%"):
        if isinstance(question, Task) or not question.value:
            raise InputError("A percentage is of a typed answer that is not 0. Give a number.")
        tolerance *= abs(question.value)
    if tolerance <= 0:
        raise InputError("It must be above 0.")
    return tolerance


def _choices(table: Table) -> tuple[Choice, ...]:
    choices = []
    for number, each in enumerate(table["choices"][: MOST_CHOICES + 1], start=1):
        with located(f"choice {number}"):
            keys: Keys = {"text": str, "right": bool, "reply": str}
            choice = Table(each, keys, ("text",), plain=table.plain)
            reply = Reply(choice.get("right", False), choice.text("reply"))
            choices.append(Choice(choice.text("text"), reply))
    if sum(each.reply.right for each in choices) != 1 or not 2 <= len(choices) <= MOST_CHOICES:
        raise InputError(
            f"Give 2 to {MOST_CHOICES} choices, exactly one of them with right = true."
        )
    return tuple(choices)


def _mistakes(table: Table) -> Mistakes:
    found = []
    for number, each in enumerate(table.get("mistakes", ()), start=1):
        with located(f"mistake {number}"):
            keys: Keys = {"value": NUMBER, "reply": str}
            mistake = Table(each, keys, tuple(keys), plain=table.plain)
            found.append((_number(mistake["value"]), mistake.text("reply")))
    return tuple(found)


def _hints(table: Table) -> tuple[str, ...]:
    hints = table.get("hint", [])
    with located("hint"):
        return tuple(map(table.as_text, [hints] if isinstance(hints, str) else hints))
