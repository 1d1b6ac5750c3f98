"""What a lesson can do in each workspace. Each has a module here, imported when first needed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scoreviz.core.framing import BaseScene
from scoreviz.lessons.questions import Question
from scoreviz.lessons.tasks import Handle, Measure
from scoreviz.plotting.hidden_parts import PlotFilter
from scoreviz.scenes.kind import SceneKind

Options = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Subject:
    """A `Path` among a scene's options is a data file, which the lesson keeps beside itself."""

    read: Callable[[Options, Path], BaseScene]  # given the lesson's folder
    options_of: Callable[[Any], dict[str, Any]]
    plots: tuple[str, ...]
    answers: Mapping[str, Callable[[Any], Question]]  # each is given the scene
    handles: Mapping[str, Handle] = field(default_factory=dict)
    measures: Mapping[str, Measure] = field(default_factory=dict)
    marks: Mapping[str, tuple[str, ...]]  # of each part, as patterns of "plot/key"
    plot_filter: PlotFilter | None = None  # hides what those patterns cannot
    telling: frozenset[str] = frozenset()  # the parts that would answer any open question
    vet: Callable[[Any], object] = lambda _: None  # raises InputError; may be slow
    typed: Callable[[Any], tuple[object, ...]] = lambda _: ()  # the formulas that must be solved


def as_saved(kind: SceneKind[Any]) -> dict[str, Any]:
    """The fields of a subject whose scenes have the options of a scene file."""
    return {
        "read": lambda options, _: kind.read(options),
        "options_of": lambda scene: scene.options(),
        "plots": tuple(kind.plots.kinds),
    }


def subject_named(name: object) -> Subject:
    from scoreviz.app.workspaces import WORKSPACES

    subject: Subject = WORKSPACES.named(name).module("lesson").SUBJECT
    return subject
