from math import exp, log
from random import Random

import numpy as np
import pytest
import sklearn.calibration
from pytest import approx
from scipy.optimize import brentq
from sklearn.svm import LinearSVC

from helpers import DATA
from helpers.maps import RAW_SCORES, run_line
from scoreviz import InputError
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.questions import NumberQuestion
from scoreviz.lessons.reader import open_lesson, parse_lesson
from scoreviz.lessons.shipped import MISTAKES, course_titles
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.model.specs import build_loss
from scoreviz.workspaces.explore.lesson import SUBJECT, practice_round
from scoreviz.workspaces.explore.result import explanation_of

OWN = DATA / "format-1.toml"


@pytest.mark.parametrize(
    ("typed", "right", "hint"),
    [
        *((typed, True, "") for typed in ("0.549", "0,55", "t* = log(3)/2", "log(sqrt(3))")),
        *((typed, True, "") for typed in ("ln3/2", "0.5*log3", "1/2 log(3)", "≈0.549", "55%")),
        *((typed, True, "") for typed in ("about 0.55", "~.549", "54.9 percent", " 0.549. ")),
        ("1.1", False, "logistic minimizer"),
        ("54.9", False, "% sign"),
        ("–0.549", False, "sign"),
        ("0.5", False, "close"),
        ("-0.549", False, "sign"),
        ("0.239", False, "base 10"),
        ("3", False, "odds"),
        ("none", False, "There is one"),
    ],
)
def test_answers(typed, right, hint):
    reply = SUBJECT.answers["score"](Scene().changed(loss="exponential")).check(typed)
    assert reply.right == right and hint in reply.message


@pytest.mark.parametrize(
    ("words", "value"),
    [
        *(("Zero", 0), ("nought", 0), ("t* = one.", 1), ("minus two", -2), ("a half", 0.5)),
        *(
            ("one half", 0.5),
            ("three-quarters", 0.75),
            ("two thirds", 2 / 3),
            ("one in four", 0.25),
        ),
        *(("half of log 3", log(3) / 2), ("minus half log(4)", -log(2)), ("ten percent", 0.1)),
    ],
)
def test_a_number_may_be_given_in_words(words, value):
    assert NumberQuestion(value=value).check(words).right


def test_no_number_solves_more_than_two_questions_of_the_course():
    lessons = [open_lesson(path, WORKSPACES, solve=False) for path in course_titles()]
    questions = [question for lesson in lessons for question in lesson.questions.values()]
    assert all(lesson.recap for lesson in lessons) and all(each.hints for each in questions)
    spans = []  # the numbers that each question accepts, when typed to two decimals
    for each in questions:
        for centre in getattr(each, "targets", [getattr(each, "value", None)]):
            if centre is not None:
                reach = each.tolerance or 0.0051
                spans.append((centre - reach, centre + reach))
    assert len(spans) > 20
    for number, _ in spans:  # the deepest overlap of intervals includes one's left end
        assert sum(low <= number <= high for low, high in spans) <= 2, number


def test_the_numbers_that_the_first_lesson_quotes():
    """The terms of the logistic risk cross at 0.76, but their slopes cancel at log 3."""
    step = open_lesson(next(iter(course_titles())), WORKSPACES, solve=False).steps[5]
    crossing = brentq(lambda t: 3 * log(1 + exp(-t)) - log(1 + exp(t)), 0, 2)
    assert step.scene.probe == approx(crossing, abs=1e-3) and f"{crossing:.2f}" in step.text
    assert step.scene.slopes and f"{log(3):.2f}" in step.text and "3/16" in step.after


def test_practice_draws_fresh_questions():
    random = Random(1)
    first, second = (practice_round(random).steps for _ in range(2))
    assert [step.scene for step in first] != [step.scene for step in second]
    for step in (step for step in first + second if "t* of" in step.question.prompt):
        eta, share = step.scene.eta, 1 if step.scene.loss.name == "logistic" else 0.5
        assert step.question.check(repr(share * log(eta / (1 - eta))) if eta % 1 else "none").right


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("format = 1", "format = 4", "newer scoreviz"),
        ('"Pick one."', '"Pick one.', "line 16"),
        ("eta = 0.9", "eta = 9", "step 1: scene: η must be between"),
        ('answer = "score"', 'answer = "scor"', "step 1: answer: .* Did you mean 'score'"),
        ('answer = "score"', 'answer = "probe_risk"', "step 1: answer: The scene needs a probe"),
        ('title = "A choice"', 'titel = "A choice"', "step 2: Unknown key 'titel'"),
        ("right = true", 'right = "yes"', "step 2: choice 1: 'right' must be true or false"),
        ('look = "psi"', 'hnt = "Think."', "step 1: Unknown key 'hnt'"),
        (", right = true", "", "step 2: .*exactly one"),
    ],
)
def test_a_broken_lesson_names_the_place(old, new, place):
    with pytest.raises(InputError, match=place):
        parse_lesson(OWN.read_text(encoding="utf-8").replace(old, new).encode(), WORKSPACES)


@pytest.mark.parametrize(
    ("number", "score", "eta"),
    [
        (1, log(3) / 2, 0.75),
        (2, log(3), 0.75),
        (5, log(32 * 3 / 97), 0.03),
        (6, 0.4103673185, 0.75),
    ],
)
def test_the_fixes_give_eta_back(number, score, eta):
    line = open_lesson(MISTAKES, WORKSPACES, solve=False).steps[number - 1].code
    assert run_line(line, score)["p"] == approx(eta)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_fix_is_its_scenes_matching_link_at_any_score(dtype):
    steps = [
        step
        for step in open_lesson(MISTAKES, WORKSPACES, solve=False).steps
        if step.code.startswith("p = ")
    ]
    scores = RAW_SCORES.astype(dtype)
    assert len(steps) == 6
    for step in steps:
        link = build_loss(step.scene.loss).link.unweighted(step.scene.weight)
        p = run_line(step.code, scores)["p"]
        assert p == approx(link.probability(scores), rel=1e-10, abs=1e-300), step.title


def test_the_fixes_that_give_no_probability():
    cut, fitted, ranked = (
        open_lesson(MISTAKES, WORKSPACES, solve=False).steps[k].code for k in (3, 6, 7)
    )
    scores = np.array([-1, 0.2, 40, 50], np.float32)
    assert run_line(cut, scores)["positive"].tolist() == [False, True, True, True]
    assert run_line(ranked, scores)["ranking"].tolist() == [3, 2, 1, 0]
    x = np.linspace(-1, 1, 40)[:, None]
    model = run_line(fitted, None, sklearn=sklearn, svm=LinearSVC(), X=x, y=x[:, 0] > 0)["model"]
    low, high = model.predict_proba([[-1], [1]])[:, 1]
    assert 0 < low < 0.5 < high < 1


def test_the_fixes_of_the_two_sided_mistakes():
    steps = {
        step.scene.loss.name: step for step in open_lesson(MISTAKES, WORKSPACES, solve=False).steps
    }
    scores, y = np.array([-2.0, -1, 1, 2]), np.array([0, 1, 0, 1])
    paid = run_line(steps["sigmoid_twice"].code, scores, y=y)["loss"]
    assert paid == approx(np.log(1 + np.exp([-2, 1, 1, -2])))
    model = run_line(steps["asymmetric"].code, scores, sklearn=sklearn, y=y)["model"]
    assert model.predict([-9, 0, 9]) == approx([0, 0.5, 1])


def test_the_mistakes_of_precision():
    clamp, tied = open_lesson(MISTAKES, WORKSPACES, solve=False).steps[-2:]
    assert explanation_of(analyze(clamp.scene)).to_dict()["stepwise"]["negative"] == "inf"
    assert run_line(clamp.code, np.float32([20]), y=np.zeros(1))["loss"] == approx(20)
    assert analyze(tied.scene).probability == 1


def test_no_idea_is_not_the_answer_none():
    question = SUBJECT.answers["score"](Scene().changed(eta=1))
    assert question.check("No finite minimizer.").right
    with pytest.raises(InputError):
        question.check("no idea")
