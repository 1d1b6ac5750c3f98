"""The questions, tasks and practice rounds that lessons can set in the explorer."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random

from scoreviz.core.errors import InputError
from scoreviz.lessons.lesson import Lesson, Step, Subject, scene_file_fields
from scoreviz.lessons.questions import NumberQuestion, Question, computed_choice, yes_or_no
from scoreviz.lessons.tasks import Handle, Measure
from scoreviz.model.analysis import Analysis, Probe, analyze
from scoreviz.model.exact import exact_forms
from scoreviz.model.exercises import in_log_base, odds
from scoreviz.model.minimizer import Unattained, Unique, sign_of
from scoreviz.model.scene import Scene
from scoreviz.plotting.hidden_parts import ANSWERS, is_remark, only_marks
from scoreviz.plotting.marks import Curve, Label, Mark, Plot, Point
from scoreviz.workspaces.explore.plots.common import score_range
from scoreviz.workspaces.explore.plots.link_plots import MISSES
from scoreviz.workspaces.explore.plots.registry import with_fixed_axes
from scoreviz.workspaces.explore.scene_kind import KIND

_DECIMALS = 6  # of a dragged number
_PRACTICE_ETAS = sorted(
    {Fraction(k, n) for n in range(3, 11) for k in range(1, n)} - {Fraction(1, 2)}
)
_PRACTICE_LOSSES = ("logistic", "exponential")
# For each quantity, the question about it and the plot that shows the answer.
_PRACTICE_QUESTIONS = {
    "score": ("What is the minimizer t* of the conditional risk?", "risk"),
    "probability": ("What probability does the {link} link report for the minimizer?", "link"),
    "least_risk": ("What is the least conditional risk?", "risk"),
    "sign": ("What sign has the minimizer?", "minimizer"),
}


def _confusable_analyses(scene: Scene) -> list[tuple[str, Analysis]]:
    """Solve the scenes that a student may confuse with this one, and pair each with a reply."""
    others = [name for name in ("logistic", "exponential") if name != scene.loss.name]
    found = [(f"{name} {{}}", scene.changed(loss=name)) for name in others]
    if scene.weight != 1:
        found.insert(0, ("{} without the class weight", scene.changed(weight=1)))
    return [(f"That is the {what}.", analyze(variant)) for what, variant in found]


def _score_question(scene: Scene) -> Question:
    analysis = analyze(scene)
    best, eta = analysis.minimizer, float(scene.eta)
    if isinstance(best, Unattained):
        least = (analysis.min_risk, "That is the infimum of the conditional risk, not a score.")
        return NumberQuestion(value=None, mistakes=(least,))
    if not isinstance(best, Unique):
        raise InputError("This scene has many minimizers, so 'score' has no single answer.")
    mistakes = [
        (other.minimizer.score, sentence.format("minimizer"))
        for sentence, other in _confusable_analyses(scene)
        if isinstance(other.minimizer, Unique)
    ]
    mistakes += [
        (-best.score, "The size is right, but not the sign."),
        (in_log_base(best.score, 10), "That uses logs to base 10. Here they are natural."),
        (in_log_base(best.score, 2), "That uses logs to base 2. Here they are natural."),
        (eta, "That is η, a probability. A score is on another scale."),
        (odds(eta), "Those are the odds. A score takes their log."),
        (analysis.min_risk, "That is the least conditional risk, not the score that attains it."),
    ]
    return NumberQuestion(
        value=best.score,
        exact_form=exact_forms(scene).score,
        mistakes=tuple(mistakes),
        hints=("Set the derivative of the conditional risk to 0, and solve for t.",),
    )


def _probability_question(scene: Scene) -> Question:
    analysis = analyze(scene)
    if (reported := analysis.probability) is None:
        raise InputError("This scene reports no single probability.")
    mistakes = [
        (float(scene.eta), "That is the true η, which only the matching link gives back."),
        (1 - reported, "That is the probability of class −1."),
    ]
    if isinstance(analysis.minimizer, Unique):
        mistakes.append((analysis.minimizer.score, "That is the score. Now apply the link."))
    return NumberQuestion(
        value=reported,
        exact_form=exact_forms(scene).reported,
        mistakes=tuple(mistakes),
        hints=("First find the minimizer, and then put it through the link.",),
    )


def _least_risk_question(scene: Scene) -> Question:
    analysis = analyze(scene)
    mistakes = [(a.min_risk, s.format("conditional risk")) for s, a in _confusable_analyses(scene)]
    if isinstance(analysis.minimizer, Unique):
        mistakes.append((analysis.minimizer.score, "That is t*. Now put it into C(η, t)."))
    return NumberQuestion(
        value=analysis.min_risk,
        exact_form=exact_forms(scene).least_risk,
        mistakes=tuple(mistakes),
        hints=("Weight each class's loss at the minimizer by that class's probability.",),
    )


def _boundary_question(scene: Scene) -> Question:
    if (boundary := analyze(scene).pair.objective.boundary) is None:
        raise InputError("In this scene, the minimizer does not change sign at a single η.")
    mistakes = (
        (0.5, "That is where it would change if both classes were treated alike."),
        (float(1 - boundary), "That shifts it the wrong way. Ask which class is favoured."),
    )
    return NumberQuestion(value=float(boundary), mistakes=mistakes)


def _probe_question(
    what: str, read: Callable[[Probe], float | None]
) -> Callable[[Scene], Question]:
    def make(scene: Scene) -> Question:
        analysis, score = analyze(scene), scene.probe
        value = None if score is None else read(analysis.probe(score))
        if score is None or value is None or not math.isfinite(value):
            raise InputError(f"The scene needs a probe at which the {what} is finite.")
        found = [(read(a.probe(score)), s.format(what)) for s, a in _confusable_analyses(scene)]
        found.append((read(analysis.probe(-score)), f"That is the {what} at the opposite score."))
        found.append((0, f"The {what} is not 0 at this score."))
        return NumberQuestion(
            value=value, mistakes=tuple((v, m) for v, m in found if v is not None)
        )

    return make


def _best_score(scene: Scene) -> float | None:
    best = analyze(scene).minimizer
    return best.score if isinstance(best, Unique) else None


def _error(scene: Scene) -> float | None:
    error = analyze(scene).error
    return None if error is None else abs(error)


def _probe_measure(what: str, read: Callable[[Probe], float | None]) -> Measure:
    def of(scene: Scene) -> float | None:
        return None if scene.probe is None else read(analyze(scene).probe(scene.probe))

    return Measure("the conditional risk" if what == "risk" else f"the {what}", of)


def _without_stray_probe(ours: Scene, theirs: Scene) -> Scene:
    """Remove a probe that a click has placed in a task that uses none."""
    return theirs.changed(probe=None) if ours.probe is None else theirs


def _plainly(mark: Mark) -> Mark:
    """Return a mark without the landscape's verdict that a link misses the valley."""
    if isinstance(mark, Label) and mark.text.endswith(MISSES):
        return mark._replace(text=mark.shorter[0])
    return mark


def _without_answers(plot: Plot, hidden: frozenset[str]) -> Plot:
    """Keep only the curves, their names and the probe while a question is open."""
    if ANSWERS not in hidden:
        return plot
    plot = only_marks(plot, lambda mark: not is_remark(mark))
    still = tuple(_plainly(mark) for mark in plot.still if not isinstance(mark, Point))
    moving = tuple(m for m in plot.moving if isinstance(m, Curve | Label) or m.key == "probe")
    return replace(plot, still=still, moving=moving, suggests_log=False)


def practice_round(random: Random) -> Lesson:
    """Draw a round of questions on fresh values of η, one of them an endpoint."""
    quantities = [*_PRACTICE_QUESTIONS, "score", "score", "probability"]
    drawn = list(zip(quantities, random.sample(_PRACTICE_ETAS, len(quantities)), strict=True))
    drawn.append(("score", Fraction(random.randrange(2))))
    random.shuffle(drawn)
    steps = []
    for quantity, eta in drawn:
        loss, other = random.sample(_PRACTICE_LOSSES, 2)
        scene = Scene().changed(
            eta=eta, loss=loss, link=other if quantity == "probability" else "matched"
        )
        prompt, look = _PRACTICE_QUESTIONS[quantity]
        question = replace(SUBJECT.answers[quantity](scene), prompt=prompt.format(link=other))
        setting = f"A model is trained with the {loss} loss, and η = {eta}."
        steps.append(Step("Your turn", setting, SUBJECT, scene, look, question=question))
    return Lesson("Practice", tuple(steps), saves_answers=False)


_PROBE_QUANTITIES: dict[str, Callable[[Probe], float | None]] = {
    "risk": lambda probe: probe.risk,
    "slope": lambda probe: probe.slope,
    "probability": lambda probe: probe.probability,
}
SUBJECT = Subject(
    **scene_file_fields(KIND),
    panels=("derivation",),
    validate=analyze,
    typed_losses=lambda scene: scene.typed,
    practice=practice_round,
    answers={
        "score": _score_question,
        "probability": _probability_question,
        "least_risk": _least_risk_question,
        "boundary": _boundary_question,
        **{
            f"probe_{what}": _probe_question(what, read) for what, read in _PROBE_QUANTITIES.items()
        },
        "bayes_class": lambda scene: computed_choice(
            {1: "+1", -1: "−1", 0: "Neither: a tie"},
            analyze(scene).bayes_class,
            "Compare η with ½.",
        ),
        "sign": lambda scene: computed_choice(
            {1: "Positive", -1: "Negative", 0: "Zero"},
            sign_of(analyze(scene).minimizer),
            "Ask which class has the larger weight in the conditional risk.",
        ),
        "matched": lambda scene: yes_or_no(
            analyze(scene).pair.matched, "A matching link has q(t*) = η at every η."
        ),
        "has_link": lambda scene: yes_or_no(
            analyze(scene).loss.has_link, "Do two values of η share a minimizer?"
        ),
    },
    handles={
        "eta": Handle(
            "η",
            "Drag η, or press ← →.",
            lambda scene: float(scene.eta),
            lambda scene, eta: scene.changed(eta=f"{eta:.{_DECIMALS}f}"),
            lambda _: (0, 1),
            _without_stray_probe,
            with_fixed_axes,
        ),
        "probe": Handle(
            "t",
            "Drag on the plot, or press ← →.",
            lambda scene: scene.probe,
            lambda scene, score: scene.changed(probe=round(score, _DECIMALS)),
            lambda scene: score_range(analyze(scene)),
        ),
    },
    measures={
        "score": Measure("the minimizer", _best_score),
        "probability": Measure("the reported probability", lambda s: analyze(s).probability),
        "least_risk": Measure("the least conditional risk", lambda s: analyze(s).min_risk),
        "error": Measure("the error", _error),
        **{f"probe_{what}": _probe_measure(what, read) for what, read in _PROBE_QUANTITIES.items()},
    },
    plot_filter=_without_answers,
    marks={
        "best": (
            *("risk/*best*", "risk/guide", "risk/tail*", "loss/positive*", "loss/negative*"),
            *("minimizer/*best*", "minimizer/boundary*", "minimizer/main*", "minimizer/rival*"),
            *("risk/path*", "risk/slopes*", "landscape/*best*", "landscape/valley*"),
            *("landscape/rival*", "landscape/matching*", "landscape/*read*"),
        ),
        "link": (
            "risk/probe.label",  # which says what the link reports
            *("*/chosen*", "*/matching*", "*/read*", "*/rounded*", "recovery/error"),
            *("recovery/flip*", "recovery/true*", "link/probe", "*/link[0-9]*", "*/eta?_read*"),
        ),
    },
)
