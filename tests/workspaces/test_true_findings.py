"""Reads the findings of seeded scenes, and checks what they say against the scene's numbers."""

import random
import re
from math import e

import numpy as np
import pytest
from pytest import approx

from helpers.training import result_of, said
from scoreviz import explain, explain_classes
from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.notation.formulas import formulas
from scoreviz.plotting.marks import Point
from scoreviz.workspaces.explore.plots.registry import shown_plots

SLANG = re.compile(r"\b(pays?|pulls?|timid|sure|chance|comes? back|best scores?|nan)\b", re.I)
CLIPPED = "-log(clip(p, 1e-7, 1 - 1e-7))"


def sweep(count, **choices):
    pick = random.Random(22).choice
    return [{name: pick(values) for name, values in choices.items()} for _ in range(count)]


def numbers(sentence):
    return [float(n.replace("−", "-")) for n in re.findall(r"−?\d+\.\d+", sentence)]


def check(result, claims, options):
    """Assert each claim whose words the findings use, and return those words."""
    words = " ".join(finding.message for finding in result.findings)
    assert not SLANG.search(words), options
    made = {phrase for phrase in claims if phrase in words}
    assert not [phrase for phrase in made if not claims[phrase]()], (options, words)
    return made


def two_class_claims(result):
    eta, q, best, bayes = result.eta, result.probability, result.minimizer, result.bayes_class
    single = q is not None  # otherwise a claim about all η has no one number here to check
    return {
        "is the true one": lambda: best.kind != "unattained" and q == approx(eta),
        "only as a limit": lambda: best.kind == "unattained" and q == approx(eta),
        "is right at this η": lambda: best.kind != "unattained" and q == approx(eta),
        "tends to this η": lambda: best.kind == "unattained" and q == approx(eta),
        "The class is right": lambda: bayes and (not single or (q - 0.5) * bayes > 0),
        "probability misses the Bayes class": lambda: (q - 0.5) * bayes <= 0,
        "underconfident": lambda: not single or min(eta, 0.5) - 1e-9 <= q <= max(eta, 0.5) + 1e-9,
        "overconfident": lambda: not single or (q - eta) * bayes >= -1e-9,
        "biased upward": lambda: not single or q >= eta - 1e-9,
        "biased downward": lambda: not single or q <= eta + 1e-9,
        "The minimizer is half the log-odds": lambda: best.score == approx(logit(eta) / 2),
        "The minimizer is the log-odds,": lambda: best.score == approx(logit(eta)),
        "no minimizer": lambda: best.kind == "unattained",
        "t* is positive": lambda: best.score > 0 and eta > 0.5,
        "t* is negative": lambda: best.score < 0 and eta < 0.5,
        "is wrong at this η": lambda: not single or (q > result.threshold) != acts(result),
        "wrong at some other η": lambda: not single or (q > result.threshold) == acts(result),
        "outside [0, 1]": lambda: not single or not 0 <= q <= 1,
    }


def logit(p):
    return np.log(p / (1 - p))


def acts(result):
    return result.eta > result.threshold


def test_the_explorers_findings_are_true():
    made = set()
    for options in sweep(
        200,
        loss=[*LOSSES, *["logistic", "exponential"] * 6],
        link=["matched", "logistic", "exponential", "identity", "logistic:offset=-1", "probit"],
        eta=[0, 0.02, 0.3, 0.5, 0.55, 0.8, 1],
        weight=[1, 1, 3],
        threshold=[0.5, 0.5, 0.7],
    ):
        result = explain(**options)
        made |= check(result, two_class_claims(result), options)
        assert all(len(finding.gist) <= 50 for finding in result.findings), options
    assert made == two_class_claims(result).keys()


def class_claims(result):
    eta, q = np.array(result.eta), np.array(result.probabilities or np.nan)
    top, attained = eta == eta.max(), result.kind != "unattained"
    return {
        "overconfident": lambda: q[top].sum() > eta[top].sum(),
        "underconfident": lambda: q[top].sum() < eta[top].sum(),
        "are the true ones": lambda: attained and q == approx(eta),
        "is right at this η": lambda: attained and q == approx(eta),
        "tends to this η": lambda: not attained and q == approx(eta),
        "only as a limit": lambda: not attained and q == approx(eta),
        "not the true": lambda: not np.allclose(q, eta),
        "values add up to": lambda: q.sum() != approx(1),
        "class weights": lambda: len(set(result.weight)) > 1,
        "score picks": lambda: set(result.predicted) <= set(result.likeliest),
        "score misses": lambda: not set(result.predicted) & set(result.likeliest),
    }


def test_the_findings_of_more_classes_are_true():
    made = set()
    losses = "cross_entropy smoothed focal:gamma=0.5 exponential one_vs_rest squared softmax_twice"
    scenes = sweep(
        200,
        loss=[*losses.split(), "crammer_singer"],
        link=["matched", "softmax", "softmax", "softmax:temperature=3", "sigmoid", "identity"],
        eta=["6:3:1", "1:1:1", "2:2:1", "3:1:0", "1:0:0", "4:3:3"],
        weight=["1:1:1", "1:1:1", "1:1:4"],
    )
    scenes.append({"loss": "focal:gamma=0.5", "link": "softmax", "eta": "2" + ":1" * 9})
    for options in scenes:
        result = explain_classes(**options)
        made |= check(result, class_claims(result), options)
    assert made == class_claims(result).keys()


def training_claims(result):
    chosen, matched, limit = result.probability_error, result.matched_error, result.limit_error
    split, found = result.split, said(result)

    def gives(code, *values):
        return lambda: numbers(found[code].message)[: len(values)] == approx(values, abs=6e-4)

    return {
        "More data will not cure it": lambda: limit >= 5e-4 and chosen > matched - 5e-4,
        "happens to win": lambda: chosen < matched,
        "adds next to no error": lambda: abs(chosen - matched) < 5e-4 and limit < 5e-4,
        "This link adds": lambda: gives("link_mismatch", chosen - matched)(),
        "adds no error of its own": lambda: chosen == approx(matched) and limit < 1e-9,
        "mainly from too little data": lambda: split.data >= matched / 2,
        "mainly from too little capacity": lambda: split.capacity >= matched / 2,
        "The mean error comes": lambda: "link_mismatch" not in found,
        "would lower the mean error": lambda: "link_mismatch" not in found,
        "it would fall from": lambda: gives("too_little_data", matched, split.capacity)(),
        "raises the error": lambda: chosen > matched,
        "lowers the error": lambda: chosen < matched,
    }


def test_the_findings_of_training_are_true():
    made = set()
    scenes = sweep(
        30,
        loss=["logistic", "exponential", "squared"],
        link=["matched", "logistic", "exponential"],
        data=["two_bumps", "separable", "two_gaussians"],
        model=["bins", "line", "smooth"],
        points=[60, 400],
        penalty=[None, 0.1],
        weight=[1, 1, 3],
    )
    mismatch = {"loss": "exponential", "link": "logistic"}
    scenes += [mismatch, mismatch | {"data": "separable", "penalty": 0.1}]
    scenes.append(mismatch | {"data": "separable", "model": "line"})
    scenes.append(mismatch | {"data": "separable", "model": "bins", "points": 400})
    for options in scenes:
        result = result_of(**options)
        made |= check(result, training_claims(result), options)
    assert made == training_claims(result).keys()


def test_a_link_that_multiplies_the_error_is_a_warning_though_its_limit_is_right():
    result = result_of(loss="exponential", link="logistic", data="separable", penalty=0.1)
    assert result.limit_error == 0 and result.probability_error > 3 * result.matched_error
    assert (result.findings[0].code, result.findings[0].severity) == ("link_mismatch", "warning")


@pytest.mark.parametrize("capacity", [None, 20])
def test_the_limit_of_endless_data_names_the_capacity_that_it_holds(capacity):
    found = said(result_of(model="bins", capacity=capacity))
    assert all("bins held at 20" in found[f"too_little_{c}"].detail for c in ("capacity", "data"))
    assert ("grows" in found["too_little_capacity"].detail) == (capacity is None)


def test_weighted_hinge_scores_are_not_said_to_keep_the_class():
    found = said(result_of(loss="hinge", weight=3, model="bins"))
    assert "class" not in found["collapsed"].message and "0.250" in found["boundary_shifted"].gist


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ({"formula": CLIPPED}, (1e-7, 1 - 1e-7)),
        ({"formula": CLIPPED, "negative": CLIPPED.replace("(p", "(1 - p")}, (1e-7, 1 - 1e-7)),
        ({"formula": CLIPPED, "weight": 3}, (1e-7 / 3, 1 - 3e-7)),
        ({"formula": "softplus(-clip(t, -3, 3))"}, (1 / (1 + e**3), 1 / (1 + e**-3))),
        ({"loss": "hinge"}, ()),
        ({"formula": "max(0, 1 - t)"}, ()),
    ],
)
def test_a_clipped_loss_says_on_which_range_it_has_a_link(options, ends):
    found = analyze(Scene().changed(**options)).pair.objective.recoverable_range
    assert [logit(float(end)) for end in found] == approx([logit(end) for end in ends], rel=1e-6)
    assert ("It runs from" in said(explain(**options))["no_link"].detail) == bool(ends)


@pytest.mark.parametrize("eta", [0, 1])
@pytest.mark.parametrize("link", ["matched", "logistic"])
@pytest.mark.parametrize("log", [(), ("risk",)])
def test_an_endpoint_without_a_minimizer_has_no_filled_dot(eta, link, log):
    names = [
        "risk",
        "link",
        "minimizer",
        "recovery",
        "loss",
        "bayes_risk",
        "tangent",
        "report_risk",
        "landscape",
    ]
    scene = Scene().changed(loss="exponential", eta=eta, link=link, log=log).showing(names)
    for plot in shown_plots(analyze(scene)):
        shapes = {mark.shape for mark in plot.marks if isinstance(mark, Point)}
        assert shapes <= {"ring", "left", "right", "up", "down"}, plot.name


@pytest.mark.parametrize("loss", LOSSES)
def test_a_minimizers_formula_says_where_it_holds(loss):
    lines = formulas(analyze(Scene().changed(loss=loss))).minimizer
    assert not lines or r"\mathrm{for}" in "".join(lines)
