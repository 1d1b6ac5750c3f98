"""The questions, tasks and practice rounds that lessons can set in the explorer."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random

from scoreviz.core.errors import InputError
from scoreviz.lessons.lesson import Lesson, Step, Subject, scene_file_fields
from scoreviz.lessons.questions import Question, computed_choice, computed_number, yes_or_no
from scoreviz.lessons.tasks import Handle, Measure
from scoreviz.model.analysis import analyze
from scoreviz.model.exact import exact_forms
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
_CENTRAL_LOSSES = ("logistic", "exponential")
_AT_PROBE = {"risk": "the conditional risk", "slope": "the slope", "probability": "the probability"}
# For each quantity, the question about it and the plot that shows the answer.
_PRACTICE_QUESTIONS = {
    "score": ("What is the minimizer t* of the conditional risk?", "risk"),
    "probability": ("What probability does the {link} link report for the minimizer?", "link"),
    "least_risk": ("What is the least conditional risk?", "risk"),
    "sign": ("What sign has the minimizer?", "minimizer"),
}


def _best_score(scene: Scene) -> float | None:
    best = analyze(scene).minimizer
    return best.score if isinstance(best, Unique) else None


def _least_risk(scene: Scene) -> float:
    return analyze(scene).min_risk


def _error(scene: Scene) -> float | None:
    error = analyze(scene).error
    return None if error is None else abs(error)


def _at_probe(what: str, scene: Scene) -> float | None:
    """Return the risk, slope or probability at the scene's probe, if there is one."""
    return None if scene.probe is None else getattr(analyze(scene).probe(scene.probe), what)


def _confusions(
    scene: Scene, what: str, quantity: Callable[[Scene], float | None]
) -> dict[str, float | None]:
    """Return a quantity in each scene that a student may confuse with this one, by its reply."""
    others = {f"{what} without the class weight": scene.changed(weight=1)}
    others |= {f"{loss} {what}": scene.changed(loss=loss) for loss in _CENTRAL_LOSSES}
    return {f"That is the {name}.": quantity(s) for name, s in others.items() if s != scene}


def _score_question(scene: Scene) -> Question:
    eta, least = float(scene.eta), _least_risk(scene)
    if isinstance(analyze(scene).minimizer, Unattained):
        reply = "That is the infimum of the conditional risk, not a score."
        return computed_number(None, {reply: least})
    if (score := _best_score(scene)) is None:
        raise InputError("This scene has many minimizers, so 'score' has no single answer.")
    mistakes = _confusions(scene, "minimizer", _best_score) | {
        "The size is right, but not the sign.": -score,
        "That uses logs to base 10. Here they are natural.": score / math.log(10),
        "That uses logs to base 2. Here they are natural.": score / math.log(2),
        "That is η, a probability. A score is on another scale.": eta,
        "Those are the odds. A score takes their log.": eta / (1 - eta) if eta < 1 else None,
        "That is the least conditional risk, not the score that attains it.": least,
    }
    hint = "Set the derivative of the conditional risk to 0, and solve for t."
    return computed_number(score, mistakes, hint, exact_forms(scene).score)


def _probability_question(scene: Scene) -> Question:
    if (reported := analyze(scene).probability) is None:
        raise InputError("This scene reports no single probability.")
    mistakes = {
        "That is the true η, which only the matching link gives back.": float(scene.eta),
        "That is the probability of class −1.": 1 - reported,
        "That is the score. Now apply the link.": _best_score(scene),
    }
    hint = "First find the minimizer, and then put it through the link."
    return computed_number(reported, mistakes, hint, exact_forms(scene).reported)


def _least_risk_question(scene: Scene) -> Question:
    mistakes = _confusions(scene, "conditional risk", _least_risk)
    mistakes["That is t*. Now put it into C(η, t)."] = _best_score(scene)
    hint = "Weight each class's loss at the minimizer by that class's probability."
    return computed_number(_least_risk(scene), mistakes, hint, exact_forms(scene).least_risk)


def _boundary_question(scene: Scene) -> Question:
    if (boundary := analyze(scene).pair.objective.boundary) is None:
        raise InputError("In this scene, the minimizer does not change sign at a single η.")
    mistakes = {
        "That is where it would change if both classes were treated alike.": 0.5,
        "That shifts it the wrong way. Ask which class is favoured.": float(1 - boundary),
    }
    return computed_number(float(boundary), mistakes)


def _probe_question(what: str, scene: Scene) -> Question:
    value = _at_probe(what, scene)
    if scene.probe is None or value is None or not math.isfinite(value):
        raise InputError(f"The scene needs a probe at which the {what} is finite.")
    opposite = _at_probe(what, replace(scene, probe=-scene.probe))
    mistakes = _confusions(scene, what, partial(_at_probe, what))
    mistakes[f"That is the {what} at the opposite score."] = opposite
    return computed_number(value, mistakes | {f"The {what} is not 0 at this score.": 0})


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
        loss, other = random.sample(_CENTRAL_LOSSES, 2)
        scene = Scene().changed(
            eta=eta, loss=loss, link=other if quantity == "probability" else "matched"
        )
        prompt, look = _PRACTICE_QUESTIONS[quantity]
        question = replace(SUBJECT.answers[quantity](scene), prompt=prompt.format(link=other))
        setting = f"A model is trained with the {loss} loss, and η = {eta}."
        steps.append(Step("Your turn", setting, SUBJECT, scene, look, question=question))
    return Lesson("Practice", tuple(steps))


SUBJECT = Subject(
    **scene_file_fields(KIND),
    panels=("derivation", "derivation: chosen link"),
    validate=analyze,
    typed_losses=lambda scene: scene.typed,
    practice=practice_round,
    answers={
        "score": _score_question,
        "probability": _probability_question,
        "least_risk": _least_risk_question,
        "boundary": _boundary_question,
        **{f"probe_{what}": partial(_probe_question, what) for what in _AT_PROBE},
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
        "least_risk": Measure("the least conditional risk", _least_risk),
        "error": Measure("the error", _error),
        **{f"probe_{k}": Measure(name, partial(_at_probe, k)) for k, name in _AT_PROBE.items()},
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
