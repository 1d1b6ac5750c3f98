"""Lessons, and the TOML files that hold them."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from scoreviz.core.documents import check_format, check_size, located
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.registry import PLOTS
from scoreviz.teach.questions import Choice, ChoiceQuestion, Question, Reply, question_about

FORMAT = 1
LARGEST = 200_000  # bytes
MOST_STEPS = 100
MOST_FORMULAS = 8  # each can take a second to solve
LANDMARKS = {
    "eta": "the η control",
    "link_control": "the link selector",
    "loss_control": "the loss selector",
    "status": "the status panel",
}
_KINDS = {str: "text in quotes", dict: "a table", list: "a list", bool: "true or false"}
_STEP: dict[str, type] = {"title": str, "text": str, "scene": dict, "look": str, "code": str}
_STEP |= {"question": str, "answer": str, "choices": list, "after": str}


class Step(NamedTuple):
    title: str
    text: str
    scene: Scene
    look: str = ""  # a plot, or one of LANDMARKS
    code: str = ""
    question: Question | None = None
    after: str = ""  # shown once the answer is known


class Lesson(NamedTuple):
    title: str
    steps: tuple[Step, ...]


def open_lesson(path: Path) -> Lesson:
    with located(str(path)):
        check_size(path, LARGEST)
        return parse_lesson(path.read_bytes())


def shipped_lessons() -> list[Lesson]:
    names = sorted(each.name for each in (files("scoreviz_resources") / "lessons").iterdir())
    return [shipped(name) for name in names if name[0].isdigit()]


def shipped(name: str) -> Lesson:
    """Its formulas are known to be losses, so a menu need not wait for them to be solved."""
    return _lesson((files("scoreviz_resources") / "lessons" / name).read_bytes(), solve=False)


def parse_lesson(content: bytes) -> Lesson:
    """A formula that is no loss is refused here, not in the lecture."""
    return _lesson(content, solve=True)


def _lesson(content: bytes, *, solve: bool) -> Lesson:
    try:  # decimals stay text, so that 0.1 is read exactly
        document = tomllib.loads(content.decode("utf-8-sig"), parse_float=str)
    except UnicodeError:
        raise InputError("A lesson must be saved as UTF-8 text.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid TOML. {error}.") from None
    check_format(document.pop("format", None), "lesson", FORMAT)
    _check_table(document, {"title": str, "step": list}, required=("title", "step"))
    if not 1 <= len(document["step"]) <= MOST_STEPS:
        raise InputError(f"A lesson has from 1 to {MOST_STEPS} steps.")
    steps: list[Step] = []
    for number, table in enumerate(document["step"], start=1):
        with located(f"step {number}"):
            steps.append(_step(table, solve))
            if len({each for step in steps for each in step.scene.typed}) > MOST_FORMULAS:
                raise InputError(f"A lesson may use at most {MOST_FORMULAS} typed formulas.")
    return Lesson(document["title"], tuple(steps))


def _check_table(table: Any, kinds: dict[str, type], required: tuple[str, ...]) -> None:
    if not isinstance(table, dict):
        raise InputError(f"This must be a table with {' and '.join(required)}.")
    for key, value in table.items():
        if key not in kinds:
            raise unknown_name("key", key, kinds)
        if not isinstance(value, kinds[key]):
            raise InputError(f"'{key}' must be {_KINDS[kinds[key]]}.")
    for key in required:
        if key not in table:
            raise InputError(f"'{key}' is missing.")


def _step(table: Any, solve: bool) -> Step:
    _check_table(table, _STEP, required=("title", "text"))
    with located("scene"):
        scene = PLOTS.vetted(Scene().changed(**table.get("scene", {})))
        if solve:
            analyze(scene)
    look = table.get("look", "")
    if look and look not in (*PLOTS.kinds, *LANDMARKS):
        raise unknown_name("thing to look at,", look, (*PLOTS.kinds, *LANDMARKS))
    if look in PLOTS.kinds and look not in scene.shown:
        scene = scene.changed(plots=[*scene.shown, look])
    code, after = table.get("code", "").strip(), table.get("after", "")
    return Step(table["title"], table["text"], scene, look, code, _question(table, scene), after)


def _question(table: dict[str, Any], scene: Scene) -> Question | None:
    ways = [key for key in ("answer", "choices") if key in table]
    if "question" not in table and not ways:
        return None
    if "question" not in table or len(ways) != 1:
        raise InputError("A 'question' goes with either an 'answer' or 'choices'.")
    if "answer" in table:
        with located("answer"):
            return question_about(scene, table["answer"], table["question"])
    choices = []
    for number, choice in enumerate(table["choices"], start=1):
        with located(f"choice {number}"):
            _check_table(choice, {"text": str, "right": bool, "reply": str}, required=("text",))
        choices.append(
            Choice(choice["text"], Reply(choice.get("right", False), choice.get("reply", "")))
        )
    if sum(choice.reply.right for choice in choices) != 1 or not 2 <= len(choices) <= 8:
        raise InputError("Give 2 to 8 choices, exactly one of them with right = true.")
    return ChoiceQuestion(table["question"], tuple(choices))
