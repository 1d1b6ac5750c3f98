"""Reads and validates a lesson file, and has the model work out each answer."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from scoreviz.core.documents import check_format, check_size, located
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.options import listed
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.lessons.formats import DEFAULT_KIND, MAX_BYTES, parse_document
from scoreviz.lessons.lesson import LANDMARKS, PARTS, Lesson, Step, Subject, subject_of
from scoreviz.lessons.questions import (
    MAX_CHOICES,
    Choice,
    ChoiceQuestion,
    NumberQuestion,
    Question,
    Reply,
    bare_answer,
    read_number,
)
from scoreviz.lessons.tasks import DragTask, make_task
from scoreviz.notation.prose import Markup, Span, formulas_in, validate_markup
from scoreviz.scenes.files import NEWEST_FORMAT, migrated

_Keys = dict[str, type | tuple[type, ...]]
_Read = TypeVar("_Read")

_MAX_STEPS = 100
_MAX_TYPED_LOSSES = 8  # each can take a second to solve
_MAX_FORMULAS = 1000  # of LaTeX
_NUMBER = (str, int)  # decimals are read as text
_TYPE_NAMES: dict[object, str] = {
    str: "text in quotes",
    dict: "a table",
    list: "a list",
    int: "a whole number",
    bool: "true or false",
    _NUMBER: "a number",
    (str, list): "text in quotes, or a list of texts",
}
_INHERITED_KEYS: _Keys = {"plain": bool, "scene_format": int}  # a step may override the lesson's
_ANSWER_KEYS: _Keys = {"answer": str, "choices": list, "value": _NUMBER, "task": dict}
_QUESTION_KEYS: _Keys = {"question": str, **_ANSWER_KEYS}
_QUESTION_KEYS |= {"tolerance": _NUMBER, "mistakes": list, "hint": (str, list)}
_STEP_KEYS: _Keys = {"text": str, "scene": dict, "look": str, "code": str, "after": str}
_STEP_KEYS |= {"show": list, "reveal": list, "then": dict, "titles": dict, "id": str}
_STEP_KEYS |= {"panel": str, "text_only": bool, **_INHERITED_KEYS, **_QUESTION_KEYS}
_LESSON_KEYS: _Keys = {"format": _NUMBER, "id": str, "recap": str, **_INHERITED_KEYS}
_TABLES: dict[str, tuple[_Keys, _Keys]] = {  # the keys that each must have, and those that it may
    "lesson": ({"title": str, "step": list}, _LESSON_KEYS),
    "step": ({"title": str}, _STEP_KEYS),
    "choice": ({"text": str}, {"right": bool, "reply": str}),
    "mistake": ({"value": _NUMBER, "reply": str}, {}),
    "task": ({"move": str, "until": str, "is": _NUMBER}, {}),
}
_LOSS_OPTIONS = {"loss", "formula", "negative", "set", "roles"}
_ALTERNATIVES = (_LOSS_OPTIONS, {"data", "truth"}, {"sample", "file"})  # ways to choose one thing
_IDENTITY_KEYS = ("text", "scene", "question", "answer", "value", "task", "tolerance")
_VIEW_OPTIONS = ("plots", "zoom", "log", "slopes", "terms")  # these do not change a question


class _TomlTable(dict[str, Any]):
    """A table of a lesson file, whose keys and their types have been checked."""

    def __init__(self, table: object, kind: str, parent: "_TomlTable | None" = None) -> None:
        required, optional = _TABLES[kind]
        keys = required | optional
        if not isinstance(table, dict):
            raise InputError(f"This must be a table with {' and '.join(required)}.")
        for key, value in table.items():
            if not isinstance(value, look_up("key", key, keys)):
                raise InputError(f"'{key}' must be {_TYPE_NAMES[keys[key]]}.")
        for key in required:
            if key not in table:
                raise InputError(f"'{key}' is missing.")
        inherited = parent or {"plain": False, "scene_format": NEWEST_FORMAT}
        super().__init__({key: inherited[key] for key in _INHERITED_KEYS} | table)
        self.formulas: set[Span] = parent.formulas if parent else set()  # of the whole lesson

    def each(self, key: str, kind: str, read: Callable[["_TomlTable"], _Read]) -> tuple[_Read, ...]:
        """Read each table in the list under this key. An error names the table by its number."""
        found = []
        for number, table in enumerate(self.get(key, ()), start=1):
            with located(f"{kind} {number}"):
                found.append(read(_TomlTable(table, kind, self)))
        return tuple(found)

    def text(self, key: str) -> str:
        """Return the text or markup under this key, or "" if the key is absent."""
        with located(key):
            return self.as_text(self.get(key, ""))

    def as_text(self, written: object) -> str:
        if not isinstance(written, str):
            raise InputError("This must be text in quotes.")
        if self["plain"]:
            return written
        validate_markup(markup := Markup(written))
        self.formulas.update(formulas_in(markup))
        return markup


def open_lesson(path: Path, workspaces: Workspaces, *, solve: bool = True) -> Lesson:
    """Read the lesson in a file, as `parse_lesson` does."""
    with located(str(path)):
        check_size(path, MAX_BYTES)
        return parse_lesson(path.read_bytes(), workspaces, path.absolute().parent, solve=solve)


def draw_practice(workspaces: Workspaces, random: Random) -> Lesson:
    """Draw a round from the first workspace that offers practice."""
    offers = (subject_of(workspaces, entry.kind).practice for entry in workspaces)
    return next(filter(None, offers))(random)


def parse_lesson(
    content: bytes, workspaces: Workspaces, folder: Path = Path(), *, solve: bool = True
) -> Lesson:
    """Return the lesson, with its answers worked out. Data files are looked for in `folder`.

    With `solve`, every scene is solved now, so that a bad one is refused before the lecture.
    """
    document = _TomlTable(parse_document(content), "lesson")
    if not 1 <= len(document["step"]) <= _MAX_STEPS:
        raise InputError(f"A lesson has from 1 to {_MAX_STEPS} steps.")
    typed_losses, repeats = set[object](), Counter[str]()

    def read_step(table: _TomlTable) -> Step:
        step = _read_step(table, workspaces, folder, typed_losses, solve)
        repeats[step.identity] += 1
        return step._replace(identity=f"{step.identity}.{repeats[step.identity]}")

    steps, recap = document.each("step", "step", read_step), document.text("recap")
    if len(formulas := frozenset(document.formulas)) > _MAX_FORMULAS:
        raise InputError(f"A lesson's text may have at most {_MAX_FORMULAS:,} different formulas.")
    return Lesson(document["title"], steps, recap, document.get("id", ""), formulas)


def _read_step(
    table: _TomlTable, workspaces: Workspaces, folder: Path, typed_losses: set[object], solve: bool
) -> Step:
    """Return one step, and add the formulas of its scenes to `typed_losses`."""
    check_format(table["scene_format"], "scene", NEWEST_FORMAT)
    options = migrated(dict(table.get("scene", {})), table["scene_format"])
    with located("scene"):
        subject = subject_of(workspaces, options.pop("kind", DEFAULT_KIND))

    def read_scene(key: str, options: dict[str, Any], solve: bool) -> BaseScene:
        with located(key):
            scene = subject.read(options, folder)
            typed_losses.update(subject.typed_losses(scene))
            if len(typed_losses) > _MAX_TYPED_LOSSES:
                raise InputError(f"A lesson may use at most {_MAX_TYPED_LOSSES} typed formulas.")
            if solve:
                subject.validate(scene)
        return scene

    scene, look, then = read_scene("scene", options, solve), table.get("look", ""), None
    _known("thing to look at,", [look] if look else [], (*subject.plots, *LANDMARKS))
    if look in subject.plots and look not in scene.shown:
        scene = scene.showing((*scene.shown, look))
    if "then" in table:
        changes = migrated(table["then"], table["scene_format"])
        then = read_scene("then", _merged(options, changes), True)
    question = _read_question(table, subject, scene)
    if question is None and (keys := [key for key in ("then", "reveal") if key in table]):
        raise InputError(f"'{keys[0]}' takes effect once a 'question' is answered.")
    if (panel := table.get("panel", "")) and panel not in subject.panels:
        raise InputError(f"This kind of scene has no panel named {quoted(panel)}.")
    if question and table.get("text_only"):
        raise InputError("A step that is text alone cannot have a 'question'.")
    revealed, titles = _known("part", table.get("reveal", ()), PARTS), table.get("titles", {})
    for name in _known("plot", titles, subject.plots):
        if not isinstance(titles[name], str):
            raise InputError(f"The title of the {name} plot must be text in quotes.")
    return Step(
        table["title"],
        table.text("text"),
        subject,
        scene,
        look,
        table.get("code", "").strip(),
        question,
        table.text("after"),
        then,
        frozenset(PARTS) - _known("part", table.get("show", PARTS), PARTS) - revealed,
        revealed,
        tuple(titles.items()),
        _identity(table, question) if question else "",
        panel,
        text_only=table.get("text_only", False),
    )


def _merged(options: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Apply `changes` to the options. A new loss, say, replaces a formula too."""
    replaced = (keys for keys in _ALTERNATIVES if (keys - {"set", "roles"}) & changes.keys())
    dropped = set[str]().union(*replaced)
    return {key: value for key, value in options.items() if key not in dropped} | changes


def _known(kind: str, names: Collection[object], known: tuple[str, ...]) -> frozenset[str]:
    """Return the names, or raise InputError for one that is not known."""
    return frozenset(look_up(kind, name, {each: each for each in known}) for name in names)


def _identity(table: _TomlTable, question: Question) -> str:
    """Return the key of the saved answers to a question: a hash of what it asks.

    Users have files with these keys, so what is hashed must never change, and that includes the
    wording of `solution`. Hints, replies and the text afterwards are left out. With an `id`, so is
    all other wording, but a question with another scene or right answer still gets another key.
    """
    choices = [choice["text"] for choice in table.get("choices", ())]
    asked: object = [table.get(key) for key in _IDENTITY_KEYS], choices, question.solution
    if "id" in table:
        scene = {k: v for k, v in table.get("scene", {}).items() if k not in _VIEW_OPTIONS}
        rights = [choice.get("right", False) for choice in table.get("choices", ())]
        asked = [table.get(key) for key in ("id", "answer", "value", "task")], scene, rights
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()[:20]


def _read_question(table: _TomlTable, subject: Subject, scene: BaseScene) -> Question | None:
    answer_keys = [key for key in _ANSWER_KEYS if key in table]
    if not table.keys() & _QUESTION_KEYS.keys():
        return None
    if "question" not in table or len(answer_keys) != 1:
        raise InputError("A 'question' goes with one of 'answer', 'choices', 'value' or 'task'.")
    question: Question
    if "choices" in table:
        choices = table.each("choices", "choice", _choice)
        if sum(each.reply.right for each in choices) != 1 or not 2 <= len(choices) <= MAX_CHOICES:
            raise InputError(
                f"Give 2 to {MAX_CHOICES} choices, exactly one of them with right = true."
            )
        question = ChoiceQuestion(choices=choices)
    else:
        with located(answer_keys[0]):
            question = _computed_question(table, subject, scene)
    if isinstance(question, NumberQuestion | DragTask):
        own = table.each("mistakes", "mistake", lambda m: (_number(m["value"]), m.text("reply")))
        question = replace(question, mistakes=own + question.mistakes)
        if "tolerance" in table:
            with located("tolerance"):
                question = replace(question, tolerance=_tolerance(table["tolerance"], question))
    elif extra := [key for key in ("tolerance", "mistakes") if key in table]:
        raise InputError(f"'{extra[0]}' is for a question that is answered with a number.")
    with located("hint"):
        hints = tuple(map(table.as_text, listed(table.get("hint", ()))))
    return replace(question, prompt=table.text("question"), hints=hints or question.hints)


def _choice(table: _TomlTable) -> Choice:
    return Choice(table.text("text"), Reply(table.get("right", False), table.text("reply")))


def _computed_question(table: _TomlTable, subject: Subject, scene: BaseScene) -> Question:
    if "answer" in table:
        return look_up("quantity", table["answer"], subject.answers)(scene)
    if "value" in table:
        return NumberQuestion(value=_number(table["value"]))
    task = _TomlTable(table["task"], "task")
    if not subject.handles:
        raise InputError("This kind of scene has nothing to drag.")
    handle = look_up("thing to move,", task["move"], subject.handles)
    measure = look_up("quantity", task["until"], subject.measures)
    try:
        goal = task["is"] if task["is"] in ("largest", "least") else _number(task["is"])
    except InputError:
        raise InputError("'is' must be 'largest', 'least' or a number.") from None
    return make_task(scene, handle, measure, goal)


def _number(written: object) -> float:
    value = read_number(bare_answer(str(written))).value
    if not math.isfinite(value):
        raise InputError("The number must be finite.")
    return value


def _tolerance(written: object, question: NumberQuestion | DragTask) -> float:
    tolerance = _number(written)
    if str(written).strip().endswith("%"):
        if isinstance(question, DragTask) or not question.value:
            raise InputError("A percentage is of a typed answer that is not 0. Give a number.")
        tolerance *= abs(question.value)
    if tolerance <= 0:
        raise InputError("It must be above 0.")
    return tolerance
