"""Three classes in a lesson. A number that is asked for is that of class A."""

from dataclasses import replace
from fractions import Fraction

from scoreviz.core.errors import InputError
from scoreviz.lessons.questions import MOST_CHOICES, NumberQuestion, Question, among, yes_or_no
from scoreviz.lessons.subject import Subject, as_saved
from scoreviz.lessons.tasks import Handle, Measure
from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.hidden_parts import ANSWERS, only_marks
from scoreviz.plotting.marks import Label, Mark
from scoreviz.workspaces.multiclass.scene_kind import KIND

_FINEST = 10**6  # the largest denominator of a dragged probability
_ROUNDING = 0.01
_GIVEN = ("edge", "border", "corner", "diagonal", "true", "leads", "zero")  # keys of marks


def _reported(scene: ClassScene) -> float | None:
    reported = analyze_classes(scene).probabilities
    return None if reported is None else float(reported[0])


def _error(scene: ClassScene) -> float | None:
    reported = _reported(scene)
    return None if reported is None else abs(reported - float(scene.eta[0]))


def _probability(scene: ClassScene) -> Question:
    if (reported := _reported(scene)) is None:
        raise InputError("This scene reports no single probability.")
    mistakes = (
        (float(scene.eta[0]), "That is the true probability, which only the matching link gives."),
        (1 - reported, "That is what the other classes get."),
    )
    hint = "First find the best scores, and then put them through the link."
    return NumberQuestion(value=reported, mistakes=mistakes, hints=(hint,))


def _lead(scene: ClassScene) -> Question:
    if (scores := analyze_classes(scene).scores) is None:
        raise InputError("This scene has no single set of best scores.")
    lead, (first, second) = float(scores[0] - scores[1]), scene.eta[:2]
    mistakes = [
        (-lead, "The size is right, but not the sign."),
        (float(first - second), "That is the gap between the probabilities, not the scores."),
    ]
    if second:
        mistakes.append((float(first / second), "That is the ratio of the probabilities."))
    return NumberQuestion(value=lead, mistakes=tuple(mistakes))


def _bayes_class(scene: ClassScene) -> Question:
    first, *tied = analyze_classes(scene).likeliest
    if scene.count >= MOST_CHOICES:
        raise InputError("There are too many classes to offer as choices.")
    labels = {k: f"Class {name}" for k, name in enumerate(scene.names)} | {-1: "None: a tie"}
    return among(labels, -1 if tied else first, "It is the likeliest, even without a majority.")


def _unrounded(ours: ClassScene, theirs: ClassScene) -> ClassScene:
    """A drag of one class rounds the others."""
    gaps = (abs(a - b) for a, b in zip(ours.eta, theirs.eta, strict=False))
    near = ours.count == theirs.count and max(gaps) <= _ROUNDING
    return replace(theirs, eta=ours.eta) if near else theirs


def _is_given(mark: Mark) -> bool:
    """Return whether the mark belongs to the question, and so gives no answer away."""
    reports = isinstance(mark, Label) and "reported" in mark.text
    return mark.key.partition(".")[0] in _GIVEN and not reports


SUBJECT = Subject(
    **as_saved(KIND),
    answers={
        "probability": _probability,
        "lead": _lead,
        "least_risk": lambda scene: NumberQuestion(value=analyze_classes(scene).min_risk),
        "bayes_class": _bayes_class,
        "class_recovered": lambda scene: yes_or_no(
            analyze_classes(scene).class_recovered,
            "Compare the risk of giving A the lead with that of equal scores.",
        ),
        "matched": lambda scene: yes_or_no(
            analyze_classes(scene).pair.matched, "A link must give η back at every η."
        ),
    },
    handles={
        "eta": Handle(
            "η(A)",
            "Drag A's slider, or its bar.",
            lambda scene: float(scene.eta[0]),
            lambda scene, eta: scene.with_share(0, Fraction(eta).limit_denominator(_FINEST)),
            lambda _: (0, 1),
            _unrounded,
        )
    },
    measures={
        "probability": Measure("the probability reported for A", _reported),
        "error": Measure("the error for A", _error),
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
