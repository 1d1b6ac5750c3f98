"""A lesson, its steps, and what each workspace offers to them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.lessons.questions import Question, StudentAnswer
from scoreviz.lessons.tasks import DragTask, Handle, Measure
from scoreviz.notation.prose import Span
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.slider import SliderStop
from scoreviz.plotting.hidden_parts import ANSWERS, HiddenParts, PlotFilter
from scoreviz.scenes.kind import SceneKind

Options = Mapping[str, Any]

# The parts of a workspace that a step can hide.
PARTS = (
    *("data", "eta", "model", "run", "loss", "best", "formula", "link", "fix"),
    *("cards", "banner", "more"),
)
# The widgets, other than plots, that a step can outline.
LANDMARKS = {
    "eta": "the η control",
    "link_control": "the link selector",
    "loss_control": "the loss selector",
    "data_control": "the choice of data",
    "model_control": "the choice of model",
    "run_control": "the step slider",
    "status": "the status panel",
}


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What lessons can do in one workspace, which declares it as `SUBJECT` in its lesson.py."""

    read: Callable[[Options, Path], BaseScene]  # takes a scene's options and the lesson's folder
    options_of: Callable[[Any], dict[str, Any]]  # a Path among them is a data file
    plots: tuple[str, ...]
    panels: tuple[str, ...] = ()  # in lower case: a side panel's title, and ": " and any section
    figure_spec: Callable[[Any], FigureSpec]
    # The PARTS that each clause of the caption names. Further clauses go with the last of these.
    caption_parts: tuple[tuple[str, ...], ...] = (("eta",), ("loss",), ("link",))
    number_parts: tuple[str, ...] = ("eta", "best", "link")  # of the three key numbers
    answers: Mapping[str, Callable[[Any], Question]]  # each takes the scene
    handles: Mapping[str, Handle] = field(default_factory=dict)
    measures: Mapping[str, Measure] = field(default_factory=dict)
    marks: Mapping[str, tuple[str, ...]]  # of each part, as patterns of "plot/key"
    plot_filter: PlotFilter | None = None  # hides what those patterns cannot
    telling: frozenset[str] = frozenset()  # the parts that would answer any open question
    validate: Callable[[Any], object] = lambda _: None  # raises InputError; may be slow
    typed_losses: Callable[[Any], tuple[object, ...]] = lambda _: ()
    practice: Callable[[Random], "Lesson"] | None = None  # draws a round of questions


def scene_file_fields(kind: SceneKind[Any]) -> dict[str, Any]:
    """Return the fields of a subject whose scenes have the same options as a scene file."""
    return {
        "read": lambda options, _: kind.read(options),
        "options_of": lambda scene: scene.options(),
        "plots": tuple(kind.plots.kinds),
        "figure_spec": kind.figure_spec,
    }


def subject_of(workspaces: Workspaces, kind: object) -> Subject:
    """Import the subject of the workspace for this kind of scene, or raise InputError."""
    subject: Subject = workspaces.named(kind).module("lesson").SUBJECT
    return subject


class Step(NamedTuple):
    """One page of a lesson: a scene, a text and perhaps a question."""

    title: str
    text: str
    subject: Subject
    scene: BaseScene
    look: str = ""  # a plot, or one of LANDMARKS
    code: str = ""
    question: Question | None = None
    after: str = ""  # this and `then` are shown once the answer is known
    then: BaseScene | None = None
    hidden: frozenset[str] = frozenset()  # the PARTS not introduced yet
    revealed: frozenset[str] = frozenset()  # the PARTS that appear with the answer
    titles: tuple[tuple[str, str], ...] = ()  # of plots
    identity: str = ""  # the key of its saved answers
    panel: str = ""  # a side panel, which opens once no question is open
    text_only: bool = False  # its text takes the place of the plots

    def hidden_parts(self, asking: bool) -> HiddenParts:
        """Return what is hidden while the question is open, or else after it is answered."""
        subject, parts = self.subject, self.hidden
        if asking:
            parts |= self.revealed | subject.telling
        if asking and isinstance(self.question, DragTask):
            parts |= {"banner"}  # the numbers stay, as they are what the student steers by
        elif asking:
            parts |= {ANSWERS}
        marks = tuple(pattern for part in sorted(parts) for pattern in subject.marks.get(part, ()))
        return HiddenParts(parts, marks, self.titles, subject.plot_filter)

    def scene_after(self, answer: StudentAnswer) -> BaseScene:
        """Return the scene that goes with an answer. A task's handle stays where it was left."""
        if answer.settled and self.then:
            return self.then
        if isinstance(task := self.question, DragTask) and (answer.tries or answer.shown):
            return task.scene_at(repr(task.targets[-1]) if answer.shown else answer.tries[-1])
        return self.scene

    @property
    def answered_scene(self) -> BaseScene:
        return self.scene_after(StudentAnswer(shown=True))

    def view(self, scene: BaseScene, asking: bool) -> SliderStop:
        """Return the plots, caption, numbers and findings that this step may show of a scene."""
        hidden, subject = self.hidden_parts(asking), self.subject
        spec = subject.figure_spec(scene)
        named = chain(subject.caption_parts, repeat(subject.caption_parts[-1]))
        clauses = zip(hidden.over_caption(spec.caption).split(" · "), named, strict=False)
        caption = " · ".join(clause for clause, parts in clauses if hidden.parts.isdisjoint(parts))
        plots = [hidden.over(plot) for plot in spec.plots]
        if hidden.answers or not (spec.animation and spec.animation.slider):
            return SliderStop(plots, caption)
        slider = spec.animation.slider()
        whole = slider.stop(0, slider.start)
        cards = zip(whole.numbers, subject.number_parts, strict=False)
        numbers = [number for number, part in cards if hidden.parts.isdisjoint({part, "cards"})]
        findings = () if "banner" in hidden.parts else whole.findings[:1]
        return SliderStop(
            plots, caption, numbers, findings, whole.mismatch and "link" not in hidden.parts
        )


class Lesson(NamedTuple):
    """A titled sequence of steps."""

    title: str
    steps: tuple[Step, ...]
    recap: str = ""  # the ideas to take away, for the last page
    id: str = ""  # names the file of answers in place of the title
    formulas: frozenset[Span] = frozenset()  # the LaTeX in all its texts

    @property
    def questions(self) -> dict[int, Question]:
        """Each question, by the index of its step."""
        return {index: step.question for index, step in enumerate(self.steps) if step.question}

    @property
    def page_count(self) -> int:
        """The number of steps, and one more for the summary if there are questions or a recap."""
        return len(self.steps) + (1 if self.questions or self.recap else 0)
