"""Precision as a part of the link, against mpmath and NumPy's own types."""

import json
import math

import ml_dtypes
import mpmath
import numpy as np
import pytest
from pytest import approx

from helpers.scenes import parse_scene
from scoreviz import InputError, explain
from scoreviz.model.links.link import LOGISTIC, PROBIT
from scoreviz.model.links.rounding import Precision
from scoreviz.model.scene import Scene
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json

BITS = {"bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}
SMALLEST = {"bfloat16": -133, "float16": -24, "float32": -149, "float64": -1074}  # powers of 2


def codes(**options):
    return [finding.code for finding in explain(**options).findings]


def to_bits(value, name):
    with mpmath.workprec(BITS[name]):
        return +value


@pytest.mark.parametrize("name", ["float16", "float32"])
def test_rounding_is_numpys_cast(name):
    random = np.random.default_rng(0)
    values = np.r_[random.normal(size=4000) * 10 ** random.uniform(-50, 42, 4000), 0, 65520, np.inf]
    with np.errstate(over="ignore"):
        assert np.array_equal(Precision(name).rounded(values), values.astype(name))


def test_bfloat16_is_rounded_once():
    singles = np.random.default_rng(0).normal(size=2000).astype("float32")
    bfloat16 = Precision("bfloat16")
    assert np.array_equal(
        bfloat16.rounded(singles), singles.astype(ml_dtypes.bfloat16).astype(float)
    )
    assert bfloat16.rounded(1 + 2**-8 + 2**-40) == 1 + 2**-7  # in float32 it would become a tie


@pytest.mark.parametrize("name", BITS)
@pytest.mark.parametrize(("link", "exact"), [(LOGISTIC, mpmath.sigmoid), (PROBIT, mpmath.ncdf)])
def test_the_report_is_the_exact_link_rounded(name, link, exact):
    scores = np.linspace(5 if name == "float64" else -3, 40, 301).tolist()
    with mpmath.workdps(60):
        expected = [float(to_bits(exact(to_bits(mpmath.mpf(t), name)), name)) for t in scores]
    assert Precision(name).report(link, scores).tolist() == expected


@pytest.mark.parametrize(
    ("name", "about"),
    [("bfloat16", 6.24), ("float16", 8.32), ("float32", 17.33), ("float64", 37.43)],
)
def test_where_the_sigmoid_saturates(name, about):
    found = explain(precision=name).saturation
    assert found["one"]["score"] == approx(about, abs=0.01)
    assert found["one"]["log_odds"] == approx(found["one"]["score"])
    slack = max(2.0 ** -BITS[name], 1e-15)  # of the score's own rounding
    assert found["one"]["score"] == approx(math.log(2 ** (BITS[name] + 1) - 1), rel=slack)
    assert found["zero"]["score"] == approx((SMALLEST[name] - 1) * math.log(2), rel=slack)
    for end, edge in ((1, found["one"]), (0, found["zero"])):
        before = math.nextafter(edge["score"], 0)
        at, short = Precision(name).report(LOGISTIC, [edge["score"], before])
        assert at == end != short


def test_the_edge_follows_loss_weight_scale_and_offset():
    options = {"loss": "exponential", "weight": 3, "precision": "float32"}
    one = explain(link="logistic:scale=2,offset=1", **options).saturation["one"]
    score = (25 * math.log(2) - 1) / 2
    assert (one["score"], one["log_odds"]) == approx((score, 2 * score - math.log(3)), rel=1e-6)
    turned = explain(link="logistic:scale=-1", precision="float32").saturation["one"]
    assert (turned["score"], turned["side"]) == (approx(-25 * math.log(2)), -1)


def test_an_edge_past_every_best_score_has_no_eta():
    assert (
        explain(loss="squared", link="logistic", precision="bf16").saturation["one"]["eta"] is None
    )
    assert explain(loss="hinge", link="linear", precision="bf16").saturation["one"]["eta"] == 0.5
    assert explain(loss="hinge", precision="bf16").saturation == {"one": None, "zero": None}


def test_saturation_is_a_finding_and_no_mismatch():
    found = explain(eta="0.999", precision="bf16", compare="exponential")
    assert (found.probability, found.cost, found.causes) == (1, math.inf, ())
    assert [each.code for each in found.findings] == ["saturated", "link_matched", "sign_recovered"]
    assert "6.234" in str(found) and json.dumps(found.to_dict(), allow_nan=False)
    assert explain(eta="0.997", precision="bf16").probability == 1 - 2**-8
    assert "saturated" in codes(eta="1e-9", precision="half")
    assert "saturated" in codes(eta="0.99999999999999999999", precision="double")
    assert "saturated" in codes(probe=20, precision="float32")


@pytest.mark.parametrize(
    "options", [{}, {"eta": 1}, {"eta": "0.999"}, {"loss": "hinge", "link": "linear"}]
)
def test_what_is_not_saturated(options):
    found = codes(precision="float32", **options)
    assert "rounded" in found and "saturated" not in found


def test_rounding_leaves_the_causes_of_a_mismatch_alone():
    options = {"loss": "exponential", "link": "logistic:offset=1"}
    assert explain(precision="bf16", **options).causes == explain(**options).causes


def test_the_edges_of_a_two_sided_loss():
    found = explain(loss="cloglog", precision="float32").saturation  # 1 − q = exp(−e^t)
    assert found["one"]["score"] == approx(math.log(25 * math.log(2)))
    assert found["zero"]["score"] == approx(-150 * math.log(2))


@pytest.mark.parametrize(
    "formula",
    ["-log(1 - min(sigmoid(-t), 1 - 1e-8))", "-y*log(p) - (1-y)*log(1 - min(p, 1-1e-8))"],
)
def test_a_typed_formula_is_worked_step_by_step(formula):
    options = {"formula": formula, "probe": 20}
    single = explain(precision="float32", **options)
    assert single.to_dict()["stepwise"] == {"score": 20, "positive": 0, "negative": "inf"}
    assert "the loss on a negative at t = 20 is ∞" in single.findings[0].message
    assert explain(precision="float64", **options).stepwise["negative"] == approx(8 * math.log(10))
    assert explain(**options).stepwise is None


@pytest.mark.parametrize("given", ["FP16", " half ", "torch.float16", np.float16, np.dtype("f2")])
def test_other_names(given):
    assert explain(precision=given).precision == "float16"


@pytest.mark.parametrize("given", ["float8", "", 32, "os.float32", int])
def test_what_is_no_precision(given):
    with pytest.raises(InputError, match="precision"):
        explain(precision=given)


def test_the_staircase_comes_and_goes_and_is_saved():
    scene = Scene().changed(precision="bf16")
    assert scene.plots == (*Scene().plots, "precision")
    assert scene.changed(precision="exact") == Scene()
    assert command_for(scene).endswith("--precision bfloat16")
    without = scene.showing(Scene().plots)
    assert "--plot" in command_for(without)
    for each in (scene, without, Scene().showing(["tangent"])):
        assert json.loads(scene_json(each))["format"] == 3 and parse_scene(scene_json(each)) == each
