"""Lessons, and the TOML files that hold them."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from scoreviz.core.documents import check_format, check_size, located
from scoreviz.core.errors import InputError
from scoreviz.core.framing import BaseScene
from scoreviz.lessons.prose import Span, formulas_in
from scoreviz.lessons.shipped import FOLDER
from scoreviz.lessons.step import Step, StepReader
from scoreviz.lessons.subject import subject_named
from scoreviz.lessons.tables import Keys, Table

FORMAT = 2
LARGEST = 200_000  # bytes
MOST_STEPS = 100
MOST_FORMULAS = 8  # typed losses, each of which can take a second to solve
MOST_TYPESET = 1000  # different pieces of LaTeX


class Lesson(NamedTuple):
    title: str
    steps: tuple[Step, ...]
    kept: bool = True  # whether its answers outlast the window

    @property
    def asked(self) -> list[int]:
        """The indices of the steps with a question."""
        return [index for index, step in enumerate(self.steps) if step.question]

    @property
    def latex(self) -> set[Span]:
        return {span for step in self.steps for text in step.texts for span in formulas_in(text)}


def open_lesson(path: Path) -> Lesson:
    with located(str(path)):
        check_size(path, LARGEST)
        return parse_lesson(path.read_bytes(), path.absolute().parent)


def shipped(name: str) -> Lesson:
    """Its formulas are known to be losses, so nobody need wait for them to be solved."""
    return parse_lesson((FOLDER / name).read_bytes(), FOLDER, solve=False)


def parse_document(content: bytes) -> dict[str, Any]:
    try:  # decimals stay text, so that 0.1 is read exactly
        document = tomllib.loads(content.decode("utf-8-sig"), parse_float=str)
    except UnicodeError:
        raise InputError("A lesson must be saved as UTF-8 text.") from None
    except (ValueError, RecursionError) as error:
        escape = "\\" in str(error) or "hex value" in str(error)
        advice = " Put text with LaTeX in single quotes." if escape else ""
        raise InputError(f"This is not valid TOML. {error}.{advice}") from None
    check_format(document.get("format"), "lesson", FORMAT)
    return document


def parse_lesson(content: bytes, folder: Path = Path(), *, solve: bool = True) -> Lesson:
    """The lesson, with its answers worked out. Its data files are looked for in `folder`.

    With `solve`, a formula that is no loss is refused here, and not in the lecture.
    """
    document = parse_document(content)
    format_number = int(document.pop("format"))
    keys: Keys = {"title": str, "step": list}
    table = Table(document, keys if format_number == 1 else keys | {"plain": bool}, tuple(keys))
    if not 1 <= len(table["step"]) <= MOST_STEPS:
        raise InputError(f"A lesson has from 1 to {MOST_STEPS} steps.")
    reader = StepReader(format_number, table.get("plain", False), folder)
    steps: list[Step] = []
    typed: set[object] = set()
    repeats = Counter[str]()
    for number, each in enumerate(table["step"], start=1):
        with located(f"step {number}"):
            _count_formulas(typed, reader.scene(each))
            step = reader.read(each, solve=solve)
            _count_formulas(typed, step.then or step.scene)
        repeats[step.identity] += 1
        steps.append(step._replace(identity=f"{step.identity}.{repeats[step.identity]}"))
    lesson = Lesson(table["title"], tuple(steps))
    if len(lesson.latex) > MOST_TYPESET:
        raise InputError(f"A lesson's text may have at most {MOST_TYPESET:,} different formulas.")
    return lesson


def _count_formulas(typed: set[object], scene: BaseScene) -> None:
    typed.update(subject_named(scene.kind).typed(scene))
    if len(typed) > MOST_FORMULAS:
        raise InputError(f"A lesson may use at most {MOST_FORMULAS} typed formulas.")
