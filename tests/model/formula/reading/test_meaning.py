"""What letters are taken to mean, what is asked, and what is refused."""

import shlex
from argparse import Namespace
from math import exp, log
from pathlib import Path

import pytest
from pytest import approx

from helpers.scenes import any_scene_from, parse_scene
from scoreviz import InputError, explain
from scoreviz.app.workspaces import SCENE_OPTIONS
from scoreviz.core.arguments import Parser, add_options, given_options
from scoreviz.model.formula.reading.meaning import UnclearLabelsError
from scoreviz.model.formula.reading.tokens import FormulaError
from scoreviz.model.formula.typed_loss import constant_value
from scoreviz.model.loss_choice import loss_for, parse_formula, read_formula
from scoreviz.model.scene import Scene
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json

FIXTURE = Path(__file__).parents[3] / "data" / "format-2-typed.scoreviz"


@pytest.mark.parametrize(
    "formula", ["softplus(t) - y*t", "(y - t)^2", "|y - tanh(t)|", "-(1+y)log(p) - (1-y)log(1-p)"]
)
def test_labels_that_could_be_either_are_asked_for(formula):
    with pytest.raises(UnclearLabelsError, match="--labels 0,1"):
        explain(formula=formula)


@pytest.mark.parametrize(("labels", "score"), [("0,1", 0.8), ("-1,1", 0.6), ((1, -1), 0.6)])
def test_least_squares_learns_the_mean_label(labels, score):
    assert explain(formula="(y-t)^2", labels=labels, eta=0.8).minimizer.score == approx(score)


def test_the_output_says_how_the_formula_was_read():
    result = explain(formula="exp(-a*y*z) + b", set={"b": 2})
    assert result.to_dict()["as_read"] == {
        "positive": "exp(−a·t) + b",
        "negative": "exp(a·t) + b",
        "parameters": {"a": 1, "b": 2},
        "assumed": ["y is −1 or 1", "z is the score t", "a = 1 by default"],
    }
    assert "exp(a·t) + b" in str(result) and "b = 2; y is" in str(result)
    assert explain().as_read is None


def test_a_setting_reaches_each_formula_that_has_no_value_of_its_own():
    result = explain(formula="exp(-a*t)", set={"a": 2}, compare=["softplus(-at)", "e^{-at}; a=4"])
    scores = [each.minimizer.score for each in (result, *result.compared)]
    assert scores == approx([log(3) / 4, log(3) / 2, log(3) / 8])


def test_a_comparison_of_the_label_leaves_only_its_own_class_s_term():
    read = explain(formula="(y == 1)*softplus(-t) + (y == 0)*2*softplus(t)").as_read
    assert (read.positive, read.negative) == ("softplus(−t)", "2·softplus(t)")


def test_a_compared_loss_in_y_and_p():
    assert explain(compare="(y-p)^2", eta=0.2).compared[0].minimizer.score == approx(log(1 / 4))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formula": "exp(-gamma*t)", "set": {"gama": 2}}, "Did you mean 'gamma'"),
        ({"formula": "exp(-t)", "set": {"a": 2}}, "no parameters"),
        ({"formula": "exp(-a*t)", "set": ["a"]}, "as in a=2"),
        ({"formula": "exp(-a*t)", "set": {"a": "1e99"}}, "1e50"),
        ({"loss": "focal", "set": {"gamma": 1}}, "focal:gamma=2"),
        ({"negative": "exp(t)"}, "needs a formula"),
        ({"formula": "exp(-t)", "negative": "exp(t"}, "on negatives: Expected"),
        ({"formula": "(y-t)^2", "labels": "1,2"}, "0,1 or -1,1"),
        ({"formula": "logits + score"}, "What do 'logits' and 'score' stand for"),
        ({"formula": "a+b+c+d+g+h+k+q+r+t"}, "limit is 8"),
        ({"formula": "sign(" * 20 + "t" + ")" * 20}, "over 2,000 parts"),
        ({"formula": "t" + ".sign()" * 50}, "over 2,000 parts"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        Scene().changed(**options)


@pytest.mark.parametrize(
    ("text", "place", "fix"),
    [
        ("log(1 + epx(-t))", "epx", "'exp'"),
        (r"\frac{1}{2}\sigmod(𝑡)", r"\sigmod", "'sigmoid'"),
        ("np.lg(1 + t^2)", "lg", "Use functions"),
        ("sin(t)", "sin", "Use functions"),
        ("g(t)", "g", "Use functions"),
        ("e⁻ᵗ ?", "?", "Remove"),
        ("(1 - t]", "]", "pair up"),
        ("e^-yt", "yt", "Add brackets"),
        ("torch.clamp(1 - t)", "clamp(1 - t)", "min=0"),
        ("clip(t, low=0)", "clip(t, low=0)", "min=…, max=…"),
        (r"\sqrt[3]{t}", r"\sqrt[", r"t\^\(1/3\)"),
        (r"-\sum_i y_i \log p_i", r"\sum", "one example"),
        ("η·exp(-t)", "η", "never η"),
    ],
)
def test_an_error_points_at_its_place_and_suggests_the_fix(text, place, fix):
    with pytest.raises(FormulaError, match=fix) as caught:
        parse_formula(text)
    assert text[slice(*caught.value.span)] == place
    assert f"character {text.index(place) + 1} " in str(caught.value)


@pytest.mark.parametrize(
    ("text", "value"),
    [("2²³", 256), ("2^+2", 4), ("σ -1", 1 / (1 + exp(1))), ("E^1E0", exp(1)), ("2.", 2)],
)
def test_the_first_spellings_keep_their_meaning(text, value):
    assert constant_value(text) == approx(value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("log(1+exp(-t))", "log(1+exp(-t))"),
        ("max(0, 1 − t)²", "max(0, 1 − t)²"),
        ("ln(1+e^(-t))", "ln(1+e^(-t))"),
        ("np.exp(-z)", "exp(−t)"),
        (r"\exp(-t)", "exp(−t)"),
        ("exp(-a*t); a=2", "exp(−a·t), where a = 2"),
    ],
)
def test_only_a_plain_formula_in_t_is_shown_as_typed(text, shown):
    assert loss_for(parse_formula(text)).formula == shown


@pytest.mark.parametrize("text", ["yt" + " yt" * 132, "t+" * 199 + "y", "π" * 399 + "t"])
def test_the_longest_chains_are_read(text):
    assert not read_formula(parse_formula(text).with_labels("0,1")).positive.constant


@pytest.mark.parametrize(
    "options",
    [
        {"formula": r"$\log(1+e^{-t})$"},
        {"formula": "(t < 0)"},
        {"formula": "t^2 (1 - t)^2"},
        {"formula": "exp(-t)", "negative": "-log(1 - p)"},
        {"formula": "(y - γ t)^2", "labels": "-1,1", "set": {"γ": "1/3"}},
        {"formula": "exp(-a*t)", "set": {"a": 2}},
    ],
)
@pytest.mark.parametrize("compare", [[], ["softplus(-a*t)", "|y - t|; labels=0,1"]])
def test_files_and_commands_bring_the_scene_back(options, compare):
    scene = Scene().changed(**options).changed(compare=compare)
    assert '"format": 3' in scene_json(scene) and parse_scene(scene_json(scene)) == scene
    parser, arguments = Parser("scoreviz", ""), Namespace()
    add_options(parser, "", SCENE_OPTIONS)
    parser.read(shlex.split(command_for(scene))[1:], arguments)
    assert any_scene_from(given_options(arguments, SCENE_OPTIONS)) == scene


def test_the_saved_scene_with_every_typed_option():
    result = explain(scene=FIXTURE)
    # η (1 − 2t)² + (1 − η)(2t)² is least at t = η/2.
    assert result.minimizer.score == approx(0.4) and result.precision == "float16"
    assert result.compared[0].loss == "focal:alpha=0.25"
    assert explain(scene=FIXTURE, set={"a": 4}).minimizer.score == approx(0.2)
    assert explain(scene=FIXTURE, formula=None).loss == "logistic"
