"""The questions and tasks that lessons can set in Three classes. Their numbers are for class A."""

from dataclasses import replace
from fractions import Fraction

from scoreviz.core.errors import InputError
from scoreviz.lessons.lesson import Subject, scene_file_fields
from scoreviz.lessons.questions import (
    MAX_CHOICES,
    Question,
    computed_choice,
    computed_number,
    yes_or_no,
)
from scoreviz.lessons.tasks import Handle, Measure
from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.hidden_parts import ANSWERS, only_marks
from scoreviz.plotting.marks import Label, Mark
from scoreviz.workspaces.multiclass.plots.registry import with_fixed_axes
from scoreviz.workspaces.multiclass.scene_kind import KIND

_MAX_DENOMINATOR = 10**6  # of a dragged probability
_ROUNDING = 0.01
_GIVEN = ("edge", "border", "corner", "diagonal", "true", "leads", "zero")  # keys of marks


def _reported_for_a(scene: ClassScene) -> float | None:
    reported = analyze_classes(scene).probabilities
    return None if reported is None else float(reported[0])


def _probability_question(scene: ClassScene) -> Question:
    if (reported := _reported_for_a(scene)) is None:
        raise InputError("This scene reports no single probability.")
    mistakes = {
        "That is the true probability, which only the matching link gives.": float(scene.eta[0]),
        "That is what the other classes get.": 1 - reported,
    }
    hint = "First find the minimizer, and then put it through the link."
    return computed_number(reported, mistakes, hint)


def _lead_question(scene: ClassScene) -> Question:
    if (lead := analyze_classes(scene).lead) is None:
        raise InputError("This scene has no single minimizer.")
    first, second = scene.eta[:2]
    mistakes = {
        "The size is right, but not the sign.": -lead,
        "That is the gap between the probabilities, not the scores.": float(first - second),
        "That is the ratio of the probabilities.": float(first / second) if second else None,
    }
    return computed_number(lead, mistakes)


def _bayes_class_question(scene: ClassScene) -> Question:
    first, *tied = analyze_classes(scene).likeliest
    if scene.count >= MAX_CHOICES:
        raise InputError("There are too many classes to offer as choices.")
    labels = {k: f"Class {name}" for k, name in enumerate(scene.names)} | {-1: "None: a tie"}
    return computed_choice(
        labels, -1 if tied else first, "It is the likeliest, even without a majority."
    )


def _without_rounding(ours: ClassScene, theirs: ClassScene) -> ClassScene:
    """Undo the rounding of the other classes' probabilities that dragging one class causes."""
    gaps = (abs(a - b) for a, b in zip(ours.eta, theirs.eta, strict=False))
    near = ours.count == theirs.count and max(gaps) <= _ROUNDING
    return replace(theirs, eta=ours.eta) if near else theirs


def _is_given(mark: Mark) -> bool:
    """Return whether the mark belongs to the question, and so gives no answer away."""
    reports = isinstance(mark, Label) and "reported" in mark.text
    return mark.key.partition(".")[0] in _GIVEN and not reports


SUBJECT = Subject(
    **scene_file_fields(KIND),
    answers={
        "probability": _probability_question,
        "lead": _lead_question,
        "least_risk": lambda scene: computed_number(analyze_classes(scene).min_risk, {}),
        "bayes_class": _bayes_class_question,
        "class_recovered": lambda scene: yes_or_no(
            analyze_classes(scene).class_recovered,
            "Compare the conditional risk of giving A the lead with that of equal scores.",
        ),
        "matched": lambda scene: yes_or_no(
            analyze_classes(scene).pair.matched, "A matching link has q(t*) = η at every η."
        ),
    },
    handles={
        "eta": Handle(
            "η(A)",
            "Drag A's slider, or its bar.",
            lambda scene: float(scene.eta[0]),
            lambda scene, eta: scene.with_share(
                0, Fraction(eta).limit_denominator(_MAX_DENOMINATOR)
            ),
            lambda _: (0, 1),
            _without_rounding,
            with_fixed_axes,
        )
    },
    measures={
        "probability": Measure("the probability reported for A", _reported_for_a),
        "error": Measure("the error for A", lambda scene: analyze_classes(scene).first_error),
    },
    plot_filter=lambda plot, hidden: only_marks(plot, _is_given) if ANSWERS in hidden else plot,
    marks={
        "best": ("risk/best*", "simplex/failure*", "simplex/attained*"),
        "link": (
            "*/reported*",
            "*/chosen*",
            "simplex/field*",
            "simplex/sent*",
            "simplex/true.label",
        ),
    },
)
