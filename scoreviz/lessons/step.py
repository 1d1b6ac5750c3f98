"""One step of a lesson, and how it is read from its table."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.core.framing import BaseScene
from scoreviz.lessons.question_reader import QUESTION_KEYS, read_question
from scoreviz.lessons.questions import Question
from scoreviz.lessons.subject import Subject, subject_named
from scoreviz.lessons.tables import Keys, Table
from scoreviz.lessons.tasks import Task
from scoreviz.plotting.hidden_parts import ANSWERS, HiddenParts

PARTS = (
    *("data", "eta", "model", "run", "loss", "best", "formula", "link", "fix"),
    *("cards", "banner", "more"),
)
LANDMARKS = {
    "eta": "the η control",
    "link_control": "the link selector",
    "loss_control": "the loss selector",
    "data_control": "the choice of data",
    "model_control": "the choice of model",
    "run_control": "the step slider",
    "status": "the status panel",
}
_FORMAT_1: Keys = {"title": str, "text": str, "scene": dict, "look": str, "code": str}
_FORMAT_1 |= {"question": str, "answer": str, "choices": list, "after": str}
_FORMAT_2: Keys = {"show": list, "reveal": list, "then": dict, "titles": dict, "plain": bool}
_FORMAT_2 = _FORMAT_1 | _FORMAT_2 | QUESTION_KEYS
_ASKED = ("text", "scene", "question", "answer", "value", "task", "tolerance")


class Step(NamedTuple):
    title: str
    text: str
    scene: BaseScene
    look: str = ""  # a plot, or one of LANDMARKS
    code: str = ""
    question: Question | None = None
    after: str = ""  # this and `then` are shown once the answer is known
    then: BaseScene | None = None
    hidden: frozenset[str] = frozenset()  # the PARTS not introduced yet
    withheld: frozenset[str] = frozenset()  # those that the answer introduces
    titles: tuple[tuple[str, str], ...] = ()  # of plots
    identity: str = ""  # changes whenever what is asked does

    @property
    def texts(self) -> tuple[str, ...]:
        return self.text, self.after, *(self.question.texts if self.question else ())

    def hidden_parts(self, asking: bool) -> HiddenParts:
        """What is out of sight while the question is open, or else afterwards."""
        subject, parts = subject_named(self.scene.kind), self.hidden
        if asking:
            parts |= self.withheld | subject.telling
        if asking and isinstance(self.question, Task):
            parts |= {"banner"}  # the numbers stay, as they are what the student steers by
        elif asking:
            parts |= {ANSWERS}
        marks = tuple(pattern for part in sorted(parts) for pattern in subject.marks.get(part, ()))
        return HiddenParts(parts, marks, self.titles, subject.plot_filter)


class StepReader(NamedTuple):
    format: int
    plain: bool  # whether text shows as it is written, unless a step says otherwise
    folder: Path

    def scene(self, step: object) -> BaseScene:
        """The step's scene, with nothing solved."""
        table = self._table(step)
        with located("scene"):
            scene = self._subject(table).read(self._options(table), self.folder)
        return self._with_plot(scene, table)

    def read(self, step: object, *, solve: bool) -> Step:
        table, scene = self._table(step), self.scene(step)
        subject, then = self._subject(table), None
        if solve:
            with located("scene"):
                subject.vet(scene)
        if "then" in table:
            with located("then"):
                then = subject.read(_merged(self._options(table), table["then"]), self.folder)
                subject.vet(then)
        question = read_question(table, subject, scene)
        if question is None and (keys := [key for key in ("then", "reveal") if key in table]):
            raise InputError(f"'{keys[0]}' takes effect once a 'question' is answered.")
        withheld = _parts(table.get("reveal", ()))
        return Step(
            table["title"],
            table.text("text"),
            scene,
            table.get("look", ""),
            table.get("code", "").strip(),
            question,
            table.text("after"),
            then,
            frozenset(PARTS) - _parts(table.get("show", PARTS)) - withheld,
            withheld,
            _titles(table.get("titles", {}), subject),
            _identity(table, question) if question else "",
        )

    def _table(self, step: object) -> Table:
        if self.format == 1:
            newer = [
                k for k in _FORMAT_2 if isinstance(step, dict) and k in step.keys() - _FORMAT_1
            ]
            if newer:
                raise InputError(f"'{newer[0]}' needs format = 2.")
            return Table(step, _FORMAT_1, ("title", "text"), plain=True)
        table = Table(step, _FORMAT_2, ("title",), plain=self.plain)
        table.plain = table.get("plain", self.plain)
        return table

    def _subject(self, table: Table) -> Subject:
        options = table.get("scene", {})
        if self.format == 1 and "kind" in options:
            raise InputError("'kind' needs format = 2.")
        return subject_named(options.get("kind", "explore"))

    def _options(self, table: Table) -> dict[str, Any]:
        return {key: value for key, value in table.get("scene", {}).items() if key != "kind"}

    def _with_plot(self, scene: BaseScene, table: Table) -> BaseScene:
        """With the plot to be looked at among those shown."""
        look, plots = table.get("look", ""), self._subject(table).plots
        if look and look not in (*plots, *LANDMARKS):
            raise unknown_name("thing to look at,", look, (*plots, *LANDMARKS))
        if look in plots and look not in scene.shown:
            return replace(scene, plots=(*scene.shown, look), enlarged=None)
        return scene


def _merged(options: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A change of one of two rival options, such as loss and formula, drops the other."""
    rivals = ({"loss", "formula", "negative", "set"}, {"data", "truth"}, {"sample", "file"})
    dropped = {key for keys in rivals if (keys - {"set"}) & changes.keys() for key in keys}
    return {key: value for key, value in options.items() if key not in dropped} | changes


def _parts(names: Collection[object]) -> frozenset[str]:
    for name in names:
        if name not in PARTS:
            raise unknown_name("part", name, PARTS)
    return frozenset(map(str, names))


def _titles(titles: dict[str, object], subject: Subject) -> tuple[tuple[str, str], ...]:
    for name, title in titles.items():
        if name not in subject.plots:
            raise unknown_name("plot", name, subject.plots)
        if not isinstance(title, str):
            raise InputError(f"The title of the {name} plot must be text in quotes.")
    return tuple((name, str(title)) for name, title in titles.items())


def _identity(table: Table, question: Question) -> str:
    """Rewording a hint, a reply or what comes after leaves it as it was."""
    choices = [choice["text"] for choice in table.get("choices", ())]
    asked = [table.get(key) for key in _ASKED], choices, question.solution
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()[:20]
