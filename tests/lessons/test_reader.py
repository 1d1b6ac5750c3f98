"""The text, questions and tasks of lesson format 2."""

from math import e, log, sqrt

import pytest
from pytest import approx
from scipy.optimize import minimize_scalar

from helpers import DATA
from scoreviz import InputError
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.reader import parse_lesson
from scoreviz.notation.prose import Markup, formulas_in, paragraphs, plain_text

OWN = (DATA / "format-2.toml").read_text(encoding="utf-8")


def step_of(*lines):
    head = 'format = 2\ntitle = "x"\n[[step]]\ntitle = "y"\nquestion = "?"\n'
    return parse_lesson((head + "\n".join(lines)).encode(), WORKSPACES).steps[0]


def styles(text):
    return [(span.text, *sorted(span.styles)) for each in paragraphs(text) for span in each.spans]


def test_markup():
    assert styles(Markup("*a* **b $x_*^*$** `*c*`")) == [
        *(("a", "em"), (" ",), ("b ", "strong"), ("x_*^*", "formula", "strong")),
        *((" ",), ("*c*", "code")),
    ]
    listed = paragraphs(Markup("3. a\n4. b\n   - c $$x$$ d"))
    assert [(p.marker, p.depth) for p in listed] == [("3.", 1), ("4.", 1), ("•", 2), *[("", 2)] * 2]


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $6",
        "t* or u*",
        "2 * 3 * 4",
        "<b>x</b> &amp; <img src=a>",
        "[a](b) # c",
        "a_b_c",
        "$",
    ],
)
def test_markup_leaves_ordinary_text_alone(text):
    assert styles(Markup(text)) == [(text,)]


@pytest.mark.parametrize("text", [r"$\eta$ *a* **b** `c` \$ <i>", "- a", "1. a"])
def test_plain_text_is_never_markup(text):
    assert styles(text) == [(text,)] and plain_text(text) == text and not formulas_in(text)


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        (r"$t^*$", r"$\frac{1$", "step 1: question: .*brace"),
        (r"$t^*$", r"$t^$", "step 1: question: .*not complete"),
        (r"$t^*$", r"$\etta$", r"unknown command \\etta"),
        (r"$t^*$", "$" + r"\sqrt" * 30 + " x$", "nested too deeply"),
        (r"$t^*$", r"$\def\a{\a}$", "defines a command"),
        (r"'What is $t^*$?'", r'"$\frac12$"', "single quotes"),
        (r"'What is $t^*$?'", r'"$\theta$"', "single quotes"),
        (r"'What is $t^*$?'", r'"$\sigma$"', "line 21.*single quotes"),
        ('"best", "link"', '"best", "lnk"', "step 1: .*Did you mean 'link'"),
        ("titles = { risk", "titles = { rsk", "Did you mean 'risk'"),
        ('"5%"', "0", "step 1: tolerance: It must be above 0"),
        ('then = { plots = ["link"] }', "then = { eta = 2 }", "step 1: then: η must"),
        ('is = "largest"', 'is = "biggest"', "step 2: task: 'is' must"),
        ('is = "largest"', "is = 0.5", "step 2: task: No η makes the error 0.5"),
        ('link = "logistic", ', "", "step 2: task: .*does not change"),
        ("value = 10", 'value = 10\nanswer = "error_rate"', "step 3: .*one of"),
        ('kind = "classes"', 'kind = "clases"', "step 4: .*Did you mean 'classes'"),
        ('"svm"', '"svn"', "step 5: scene: .*Did you mean 'svm'"),
        ('"isotonic"', '"isotonik"', "step 5: scene: .*Did you mean 'isotonic'"),
        ("scores/logreg", "scores/absent", "step 6: scene: There is no file"),
        ("scores/logreg", "../data/scores/logreg", "step 6: scene: .*lesson's folder"),
        ("plain = true", 'reveal = ["best"]', "step 7: 'reveal' takes effect once"),
    ],
)
def test_a_broken_lesson_names_the_place(old, new, place):
    assert old in OWN
    with pytest.raises(InputError, match=place):
        parse_lesson(OWN.replace(old, new).encode(), WORKSPACES, DATA)


@pytest.mark.parametrize(
    ("tolerance", "right", "wrong"),
    [("0.1", ["2.1", "1,9", "2", "sqrt(4.1)"], ["2.11", "1.8"]), ('"10%"', ["2.2"], ["2.21"])],
)
def test_a_tolerance(tolerance, right, wrong):
    question = step_of("value = 2", f"tolerance = {tolerance}").question
    assert all(question.check(each).right for each in right)
    assert not any(question.check(each).right for each in wrong)
    assert "too high" in question.check("3").message and "too low" in question.check("1").message


def test_both_places_of_the_largest_error_are_right():
    def reported(eta):
        return sqrt(eta) / (sqrt(eta) + sqrt(1 - eta))

    best = minimize_scalar(lambda eta: reported(eta) - eta, bounds=(0.5, 1)).x
    task = parse_lesson(OWN.encode(), WORKSPACES, DATA).steps[1].question
    assert task.targets == approx([1 - best, best], abs=2e-4)
    assert task.check("0.12").right and task.check("0.87").right
    reply = task.check("0.8")
    assert not reply.right and f"is {0.8 - reported(0.8):.3f}. Try a higher η" in reply.message


@pytest.mark.parametrize(
    ("scene", "task", "target"),
    [
        ('loss = "cloglog"', 'move = "eta", until = "score", is = 0', 1 - 1 / e),
        ("eta = 0.9", 'move = "probe", until = "probe_risk", is = "least"', log(9)),
        ('formula = "(1-t)^2"', 'move = "eta", until = "score", is = 0.5', 0.75),
        ("weight = 3", 'move = "probe", until = "probe_probability", is = "1/2"', log(3)),
        (
            'kind = "classes", eta = "2:1:1", loss = "exponential", link = "softmax"',
            'move = "eta", until = "probability", is = "8/9"',
            2 / 3,
        ),
    ],
)
def test_a_task_is_solved_by_the_model(scene, task, target):
    found = step_of(f"scene = {{ {scene} }}", f"task = {{ {task} }}").question
    assert found.targets == approx([target], abs=5e-4)


def test_any_place_on_a_flat_stretch_is_right():
    task = 'task = { move = "probe", until = "probe_risk", is = "least" }'
    found = step_of('scene = { eta = 0.5, loss = "hinge" }', task).question
    verdicts = [found.check(t).right for t in ("-1.4", "-0.9", "0.1", "1", "1.4")]
    assert verdicts == [False, True, True, True, False]


def test_a_task_forgives_what_does_not_change_it():
    task = 'task = { move = "eta", until = "error", is = "largest" }'
    found = step_of('scene = { link = "probit" }', task).question
    assert found.matches_scene(found.scene.changed(eta="1/3", probe=1, plots="psi"))
    assert not found.matches_scene(found.scene.changed(weight=2))
    found = step_of('scene = { kind = "classes", loss = "focal", link = "softmax" }', task).question
    assert found.matches_scene(found.scene.changed(eta="0.71:0.218:0.072"))
    assert not found.matches_scene(found.scene.changed(eta="0.71:0.1:0.19"))


def test_a_saved_step_outside_the_run_is_a_wrong_try():
    scene = 'scene = { kind = "train", model = "boosting", capacity = 200, points = 150, seed = 3 }'
    task = 'task = { move = "step", until = "excess_risk", is = "least" }'
    found = step_of(scene, task).question
    assert found.scene_at("-261").step == 0
    assert [found.check(step).right for step in ("-261", "1e9")] == [False, False]
