import runpy
from math import log
from random import Random

import pytest
from pytest import approx

from helpers import DATA
from scoreviz import InputError
from scoreviz.model.scene import Scene
from scoreviz.teach.lesson import parse_lesson, shipped
from scoreviz.teach.practice import practice_round
from scoreviz.teach.questions import question_about

OWN = DATA / "format-1.toml"


@pytest.mark.parametrize(
    ("typed", "right", "hint"),
    [
        *((typed, True, "") for typed in ("0.549", "0,55", "t* = log(3)/2", "log(sqrt(3))")),
        *((typed, True, "") for typed in ("ln3/2", "0.5*log3", "1/2 log(3)", "≈0.549", "55%")),
        ("0.5", False, "close"),
        ("-0.549", False, "sign"),
        ("0.239", False, "base 10"),
        ("3", False, "odds"),
        ("none", False, "There is one"),
    ],
)
def test_answers(typed, right, hint):
    reply = question_about(Scene().changed(loss="exponential"), "score", "").check(typed)
    assert reply.right == right and hint in reply.message


def test_practice_draws_fresh_questions():
    random = Random(1)
    first, second = (practice_round(random).steps for _ in range(2))
    assert [step.scene for step in first] != [step.scene for step in second]
    for step in (step for step in first + second if "t*?" in step.question.prompt):
        eta, share = step.scene.eta, 1 if step.scene.loss.name == "logistic" else 0.5
        assert step.question.check(repr(share * log(eta / (1 - eta))) if eta % 1 else "none").right


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("format = 1", "format = 2", "newer scoreviz"),
        ('"Pick one."', '"Pick one.', "line 16"),
        ("eta = 0.9", "eta = 9", "step 1: scene: η must be between"),
        ('answer = "score"', 'answer = "scor"', "step 1: answer: .* Did you mean 'score'"),
        ('answer = "score"', 'answer = "probe_risk"', "step 1: answer: The scene needs a probe"),
        ('title = "A choice"', 'titel = "A choice"', "step 2: Unknown key 'titel'"),
        ("right = true", 'right = "yes"', "step 2: choice 1: 'right' must be true or false"),
        (", right = true", "", "step 2: .*exactly one"),
    ],
)
def test_a_broken_lesson_names_the_place(old, new, place):
    with pytest.raises(InputError, match=place):
        parse_lesson(OWN.read_text(encoding="utf-8").replace(old, new).encode())


@pytest.mark.parametrize(
    ("number", "score", "eta"),
    [
        (1, log(3) / 2, 0.75),
        (2, log(3), 0.75),
        (5, log(32 * 3 / 97), 0.03),
        (6, 0.4103673185, 0.75),
    ],
)
def test_the_fixes_give_eta_back(tmp_path, number, score, eta):
    line = shipped("mistakes.toml").steps[number - 1].code
    (tmp_path / "fix.py").write_text(f"import numpy, scipy.special\nscore = {score}\n{line}")
    assert runpy.run_path(str(tmp_path / "fix.py"))["p"] == approx(eta)


def test_no_idea_is_not_the_answer_none():
    question = question_about(Scene().changed(eta=1), "score", "")
    assert question.check("No finite minimizer.").right
    with pytest.raises(InputError):
        question.check("no idea")
