"""The derivation's lines, read back from their LaTeX and checked with mpmath."""

import re
from fractions import Fraction

import mpmath as mp
import pytest

from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.derivation import MOST_STEPS, derive

PHI = {
    "logistic": lambda t: mp.log(1 + mp.exp(-t)),
    "exponential": lambda t: mp.exp(-t),
    "hinge": lambda t: max(0, 1 - t),
}
TO_PYTHON = [
    (r"\\left|\\right", ""),
    (r"\{-\}", "-"),
    (r"t\^\{\*\}", "t"),
    (r"C\(\\eta , t\)", "C"),
    (r"\\phi '", "dphi"),
    (r"\\phi ", "phi"),
    ("C''", "ddC"),
    ("C'", "dC"),
    (r"\\mathrm\{sign\}", "sign"),
    (r"\\log\\dfrac\{(.*)\}\{(.*)\}", r"log((\1)/(\2))"),
    (r"\\[dt]frac|\\", " "),
    (r"\}\{", ")/("),
    (r"\{", "("),
    (r"\}", ")"),
    (r"\^", "**"),
    (r"(\)|\d|\beta|\bw)\s*(?=[(a-z])", r"\1*"),
]


def steps_of(**options):
    return {step.title: step for step in derive(analyze(Scene().changed(**options)))}


def sides(latex, **values):
    """Evaluate each side of an equation."""
    for pattern, replacement in TO_PYTHON:
        latex = re.sub(pattern, replacement, latex)
    known = {"e": mp.e, "log": mp.log, "sqrt": mp.sqrt, "sign": mp.sign, **values}
    return [float(eval(side.strip(), known)) for side in latex.removesuffix(" > 0").split(" = ")]


def risk_of(loss, eta, w):
    return lambda t: w * eta * PHI[loss](t) + (1 - eta) * PHI[loss](-t)


def best_score(loss, eta, w):
    return mp.findroot(lambda t: mp.diff(risk_of(loss, eta, w), t), 0)


@pytest.mark.parametrize("w", [1, 3])
@pytest.mark.parametrize("eta", [0.2, 0.61])
@pytest.mark.parametrize("loss", ["logistic", "exponential"])
def test_every_equation_of_the_central_losses_holds(loss, eta, w):
    steps, risk, phi = steps_of(loss=loss, eta=eta, weight=w), risk_of(loss, eta, w), PHI[loss]
    assert len(steps) == MOST_STEPS
    for title, step in steps.items():
        anywhere = title in ("Conditional risk", "Derivative", "Uniqueness")
        t = mp.mpf(-0.83) if anywhere else best_score(loss, eta, w)
        values = {"C": risk(t), "dC": mp.diff(risk, t), "ddC": mp.diff(risk, t, 2), "phi": phi}
        values |= {"dphi": lambda t: mp.diff(phi, t), "q": lambda t: eta}
        for line in step.formulas if w == 1 or title != "Chosen link" else ():
            first, *others = sides(line, t=t, eta=eta, w=w, **values)
            assert others and others == pytest.approx([first] * len(others)), line


@pytest.mark.parametrize("w", [1, 3])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1.5, 0), (-0.5, 0), (1, -2), (0.25, 1)])
@pytest.mark.parametrize(
    ("loss", "link", "rate"), [("exponential", "logistic", 1), ("logistic", "exponential", 2)]
)
def test_the_wrong_links_general_formula(loss, link, rate, scale, offset, w):
    link, t = f"{link}:scale={scale},offset={offset}", best_score(loss, 0.7, w)
    step = steps_of(loss=loss, link=link, eta=0.7, weight=w)["Chosen link"]
    expected = float(1 / (1 + mp.exp(-rate * (scale * t + offset))))
    general = step.formulas[-1].partition(" = ")[2]
    assert sides(general, eta=0.7, w=w) == pytest.approx([expected])
    assert step.warning and f"{expected:.3f}" in step.result and "does not match" in step.reason


def test_it_ends_with_the_link_that_is_chosen():
    last = steps_of(loss="exponential", link="logistic")["Chosen link"]
    assert last.formulas[-1].endswith(r"\dfrac{\sqrt{\eta }}{\sqrt{\eta } + \sqrt{1 - \eta }}")
    assert last.result == "q(t*) = √3/(1 + √3) = 0.634, which is below η = 0.750."
    assert steps_of(link="matched")["Chosen link"].result == "q(t*) = 0.750 = η."
    tie = steps_of(loss="exponential", link="logistic", eta="1/2")["Chosen link"]
    assert (
        tie.result == "q(t*) = 0.500, which happens to equal η." and "does not match" in tie.reason
    )


@pytest.mark.parametrize(("eta", "sign", "end"), [(0, "positive", "−∞"), (1, "negative", "+∞")])
@pytest.mark.parametrize("loss", ["logistic", "exponential"])
def test_an_endpoint_gets_no_formula_for_a_minimizer(loss, eta, sign, end):
    steps = steps_of(loss=loss, eta=eta, link="logistic:offset=1", weight=2)
    point = steps["Stationary point"]
    assert not point.formulas and f"C′ is {sign}" in point.result and "not attained" in point.result
    assert "Uniqueness" not in steps
    assert steps["Chosen link"].result == f"There is no t* to read. As t → {end}, q → {eta}."


@pytest.mark.parametrize(
    ("eta", "w", "slopes", "least"),
    [
        ("3/4", 1, "−0.750, −0.500 and 0.250", "t* = 1"),
        ("1/4", 3, "−0.750, 0 and 0.750", "t* ∈ [−1, 1]"),
        ("0", 1, "0, 1 and 1", "t* ∈ (−∞, −1]"),
    ],
)
def test_hinge_loss_is_worked_piece_by_piece(eta, w, slopes, least):
    steps, eta = steps_of(loss="hinge", eta=eta, weight=w), float(Fraction(eta))
    for line, t in zip(steps["Linear pieces"].formulas, (-1.7, 0.3, 2.2), strict=True):
        piece = line.partition(" = ")[2].partition(r"\quad")[0]
        assert sides(piece, t=t, eta=eta, w=w) == pytest.approx([risk_of("hinge", eta, w)(t)])
    assert slopes in steps["Linear pieces"].result and least in steps["Minimizer"].result
    assert ("not unique" in steps["Uniqueness"].result) == ("∈" in least)


def test_a_typed_loss_is_marked_as_numerical_and_not_as_proved():
    steps = steps_of(formula="exp(-t) + (1-t)^2")
    t = mp.findroot(lambda t: 3 * (2 * t - 2 - mp.exp(-t)) + mp.exp(t) + 2 * t + 2, 0)
    result = steps["Stationary point"].result
    assert f"{float(t):.3f}" in result and "numerically" in result
    assert f"{float(mp.exp(t) + 2 * t + 2) / 4:.3f} there" in result
    assert "does not prove" in steps["Uniqueness"].result


@pytest.mark.parametrize(("loss", "one_sided"), [("dwd", True), ("probit", False)])
def test_symmetry_is_invoked_only_for_a_formula_of_one_side(loss, one_sided):
    assert ("negate t*" in steps_of(loss=loss, eta=0.2)["Stationary point"].reason) == one_sided


def test_a_kink_is_not_called_stationary():
    assert "not a stationary point" in steps_of(loss="perceptron")["Stationary point"].result


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_has_a_derivation_at_every_kind_of_eta(loss):
    for eta in (0, 1e-9, 0.5, 0.75, 1):
        steps = steps_of(loss=loss, eta=eta, link="identity", weight=2)
        assert list(steps)[-1] == "Chosen link" and len(steps) <= MOST_STEPS
        assert not re.search("nan|unknown|None", " ".join(step.result for step in steps.values()))


def test_an_agreement_is_stated_in_the_step_that_relies_on_it():
    steps = derive(analyze(Scene().changed(formula="e^(-t)", link="0.5 + 0.5*tanh(t/2)")))
    assert "this loss agrees with the exponential loss" in steps[0].reason
    assert "link agrees" not in steps[0].reason
    assert "this link agrees with the logistic link" in steps[-1].reason
