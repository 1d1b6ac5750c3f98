"""Draws a round of questions on fresh values of η."""

from dataclasses import replace
from fractions import Fraction
from random import Random

from scoreviz.lessons.lesson import Lesson
from scoreviz.lessons.step import Step
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.lesson import SUBJECT

_ETAS = sorted({Fraction(k, n) for n in range(3, 11) for k in range(1, n)} - {Fraction(1, 2)})
_PAIR = ("logistic", "exponential")
# What to ask, how to ask it, and the plot that shows the answer.
_KINDS = {
    "score": ("What is the best score t*?", "risk"),
    "probability": ("What probability does the {link} link report for the best score?", "link"),
    "least_risk": ("What is the least risk?", "risk"),
    "sign": ("What sign has the best score?", "minimizer"),
}


def practice_round(random: Random) -> Lesson:
    quantities = [*_KINDS, "score", "score", "probability"]
    drawn = list(zip(quantities, random.sample(_ETAS, len(quantities)), strict=True))
    drawn.append(("score", Fraction(random.randrange(2))))
    random.shuffle(drawn)
    steps = []
    for quantity, eta in drawn:
        loss, other = random.sample(_PAIR, 2)
        scene = Scene().changed(
            eta=eta, loss=loss, link=other if quantity == "probability" else "matched"
        )
        prompt, look = _KINDS[quantity]
        question = replace(SUBJECT.answers[quantity](scene), prompt=prompt.format(link=other))
        setting = f"A model is trained with the {loss} loss, and η = {eta}."
        steps.append(Step("Your turn", setting, scene, look, question=question))
    return Lesson("Practice", tuple(steps), kept=False)
