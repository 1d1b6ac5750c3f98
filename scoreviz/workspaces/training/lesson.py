"""The questions and tasks that lessons can set in Train. Answers come from fitting the model."""

from dataclasses import replace
from functools import partial

from scoreviz.core.errors import InputError
from scoreviz.lessons.lesson import Subject, scene_file_fields
from scoreviz.lessons.questions import Question, computed_number
from scoreviz.lessons.tasks import Handle, Measure
from scoreviz.model.training.scene import TrainScene
from scoreviz.plotting.hidden_parts import ANSWERS, is_remark, only_marks
from scoreviz.plotting.marks import Plot
from scoreviz.workspaces.training.plots import by_class
from scoreviz.workspaces.training.scene_kind import KIND

_ERRORS = {  # each is a usual wrong answer to the others
    "error_rate": "the share of points that the model gets wrong",
    "bayes_error": "the least share that any rule gets wrong",
    "probability_error": "the error of the chosen link",
    "matched_error": "the error of the matching link",
    "limit_error": "the error that is left with endless data",
    "excess_risk": "the excess risk",
}


def _error(name: str, scene: TrainScene) -> float | None:
    error: float | None = getattr(KIND.solve(scene).errors, name)
    return error


def _error_question(name: str, scene: TrainScene) -> Question:
    if (value := _error(name, scene)) in (None, float("inf")):
        raise InputError(f"In this scene, '{name}' has no finite value.")
    return computed_number(value, {f"That is {_ERRORS[k]}.": _error(k, scene) for k in _ERRORS})


def _filtered(plot: Plot, hidden: frozenset[str]) -> Plot:
    """Drop the remarks that could answer a question, and name no probability before its time."""
    if ANSWERS in hidden:
        plot = only_marks(plot, lambda mark: mark.key == "empty" or not is_remark(mark))
    return by_class(plot) if plot.name == "probability" and hidden >= {"eta", "link"} else plot


SUBJECT = Subject(
    **scene_file_fields(KIND),
    caption_parts=(("data", "model", "loss", "link"),),
    number_parts=("model", "link", "link"),
    typed_losses=lambda scene: scene.explored.typed,
    answers={name: partial(_error_question, name) for name in _ERRORS},
    handles={
        "step": Handle(
            "step",
            "Drag the step slider, or press ← →.",
            lambda scene: None if scene.step is None else float(scene.step),
            lambda scene, step: replace(scene, step=max(round(step), 0)),
            lambda scene: (0, KIND.solve(scene).run.steps),
            part="run",
        )
    },
    measures={
        name: Measure(_ERRORS[name], partial(_error, name))
        for name in ("error_rate", "probability_error", "matched_error", "excess_risk")
    },
    plot_filter=_filtered,
    marks={
        "eta": ("probability/truth*", "probability/handle*"),
        "model": ("*/model*", "*/rival*", "probability/chosen*", "probability/matching*"),
        "best": ("*/best*", "score/other_best*", "learning/limit*"),
        "link": ("*/chosen*", "*/matching*", "probability/rival*", "*/no_link", "learning/limit*"),
        "more": ("score/others*",),
    },
)
