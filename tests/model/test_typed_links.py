"""Typed links: their values, their refusals, and what they are recognised as."""

import math
import pickle
import re

import mpmath as mp
import numpy as np
import pytest
import scipy.special

from scoreviz import InputError, check_scores, explain, load_map, train
from scoreviz.core.progress import Progress
from scoreviz.model.analysis import analyze
from scoreviz.model.link_choice import link_for, parse_link_choice
from scoreviz.model.scene import Scene
from scoreviz.notation.formulas import formulas
from scoreviz.workspaces.explore.derivation import derive
from scoreviz.workspaces.explore.gui.pair_table import contents_of

TANH, SOFTSIGN = "0.5 + 0.5*tanh(t)", "1/2 + t/(2*(1 + abs(t)))"
RISING = {
    TANH: lambda t: (1 + mp.tanh(t)) / 2,
    "0.5 - 0.5*tanh(-t)": lambda t: (1 + mp.tanh(t)) / 2,
    "1 - sigmoid(-t)": lambda t: 1 / (1 + mp.exp(-t)),
    "(1 + erf(t/2))/2": lambda t: (1 + mp.erf(t / 2)) / 2,
    "1 - erfc(t/2)/2": lambda t: (1 + mp.erf(t / 2)) / 2,
    SOFTSIGN: lambda t: (1 + t / (1 + abs(t))) / 2,
    "0.5 + t/(2*sqrt(1 + t^2))": lambda t: (1 + t / mp.sqrt(1 + t * t)) / 2,
    "0.5 + atan(t)/pi": lambda t: 0.5 + mp.atan(t) / mp.pi,
    "exp(t)/(exp(t) + exp(-t))": lambda t: 1 / (1 + mp.exp(-2 * t)),
    "sigmoid(t)^a; a=3": lambda t: (1 + mp.exp(-t)) ** -3,
    "(1 - exp(-exp(t/9)))^2": lambda t: (1 - mp.exp(-mp.exp(t / 9))) ** 2,
    "clip(0.5 + t/4, 0, 1)": lambda t: min(max(0.5 + t / 4, 0), 1),
    "1 if t > 0.3 else 0": lambda t: mp.mpf(t > 0.3),
}


def typed(text):
    return link_for(parse_link_choice(text))


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("text", RISING)
def test_both_tails_keep_their_digits_and_the_limits_are_exact(text):
    link, scores = typed(text), np.array([-30, -9, -0.7, 0, 1.5, 9, 30])
    with mp.workdps(150):
        values = [RISING[text](mp.mpf(t)) for t in scores.tolist()]
        expected = [[float(q) for q in values], [float(1 - q) for q in values]]
    np.testing.assert_allclose(np.exp(link.logs(scores)), expected, rtol=1e-9)
    assert link.probability([-math.inf, math.inf]).tolist() == [0, 1]
    assert link.probability([-1e200, 1e200]) == pytest.approx([0, 1])
    line = eval(link.python, {"numpy": np, "scipy": scipy, "score": scores})
    np.testing.assert_allclose(line, expected[0], atol=1e-15)
    assert pickle.loads(pickle.dumps(link)).function == link.function


@pytest.mark.parametrize(
    ("text", "fault", "low", "high"),
    [
        ("sigmoid(-t)", "falls", -math.inf, math.inf),
        ("t^3 - t", "falls", -(3**-0.5), 3**-0.5),
        ("sigmoid(t) - 1e-6*exp(-1e14*(t - 1.2345)^2)", "falls", 1.234499, 1.2345),
        ("sigmoid(t) - (0.01 if t > 2.51 else 0)", "falls", 2.51, 2.51),
        ("sigmoid(t) if abs(t - 7.77) > 1e-7 else 0.2", "falls", 7.769999, 7.77),
        ("sigmoid(t) - 1e-30*max(t, 0)", "falls", 69, math.inf),
        ("sqrt(t)", "is undefined", -math.inf, -1e-9),
        ("log(t + 5)", "is undefined", -math.inf, -5),
        ("t/abs(t)", "is undefined", 0, 0),
        ("sigmoid(t) - 1e-9/(t - pi)", "is undefined", 3.1415926, 3.1415927),
        ("sigmoid(t) + 1e-20/(t^2 - 2.2*t + 1.21)", "is undefined", 1.1, 1.1),
        ("sigmoid(t) + 0*sqrt((t - 2.0101)^2 - 1e-12)", "is undefined", 2.010099, 2.010101),
    ],
)
def test_a_link_that_falls_or_is_undefined_is_refused_with_the_place(text, fault, low, high):
    with pytest.raises(InputError, match=f"The link {fault} at t = ") as error:
        explain(link=text)
    place = re.search(r"t = ([^,:]+)", str(error.value))[1]
    assert low <= float(place.replace("−", "-")) <= high


@pytest.mark.parametrize("name", ["logistc", "probt", "smooth hing", "logistc:scale=1/2"])
def test_a_misspelt_name_is_no_formula(name):
    with pytest.raises(InputError, match="Did you mean"):
        explain(link=name)


def test_mismatch_has_its_size_cause_cost_and_changed_decisions():
    found = explain(loss="exponential", link=SOFTSIGN, threshold=0.75)
    q = 0.5 + math.log(3) / (4 + 2 * math.log(3))
    assert found.probability == pytest.approx(q)
    assert [(each.cause, each.share) for each in found.causes] == [
        ("link", pytest.approx(q - 0.75))
    ]
    odds = math.sqrt(q / (1 - q))
    assert found.cost == pytest.approx(0.75 / odds + 0.25 * odds - math.sqrt(3) / 2)
    pair = analyze(Scene().changed(loss="exponential", link=SOFTSIGN, threshold=0.75)).pair
    assert pair.flips == (pytest.approx((0.75, 1 / (1 + math.exp(-2)))),)
    assert [c.cause for c in explain(loss="exponential", link=TANH, weight=3).causes] == ["weight"]


@pytest.mark.parametrize("options", [{"eta": 0}, {"eta": "1e-12"}, {"precision": "float16"}])
def test_a_typed_link_gives_the_results_of_its_named_twin(options):
    found, named = (explain(link=link, **options) for link in (TANH, "exponential"))
    assert found.probability == pytest.approx(named.probability, rel=1e-12, abs=0)
    assert found.cost == pytest.approx(named.cost, rel=1e-9, abs=0)
    assert found.saturation == named.saturation


def test_leaving_the_unit_interval_is_a_finding():
    assert "out_of_range" in codes(explain(link="0.5 + t/4", eta=0.95))


def test_a_narrow_flat_stretch_is_a_mismatch():
    found = explain(link="sigmoid(0.3001) if 0.3001 < t < 0.3002 else sigmoid(t)")
    assert "link_mismatch" in codes(found)
    assert found.equivalent_link is None


def test_set_reaches_the_link_and_a_saved_scene_keeps_the_values_apart():
    scene = Scene().changed(formula="exp(-a*t)", link="sigmoid(b*t)", set={"a": 2, "b": 4})
    assert analyze(scene).pair.matched
    apart = scene.changed(link="sigmoid(a*t)")
    assert analyze(apart).probability == pytest.approx(1 / (1 + 3**-0.25))
    assert Scene().changed(**apart.options()) == apart
    with pytest.raises(InputError, match="Unknown parameter 'c'"):
        scene.changed(set="c=1")
    with pytest.raises(InputError, match=r"falls.*with b = -1"):
        scene.changed(set="b=-1")


@pytest.mark.parametrize(
    ("link", "name"),
    [
        (TANH, "exponential"),
        ("1/(1 + exp(-a*t)); a=1", "logistic"),
        ("(1 + erf(t/sqrt(2)))/2", "probit"),
        ("1 - exp(-exp(t))", "cloglog"),
        ("clip((1 + t)/2, 0, 1)", "linear"),
        ("0.5 + t/(2*sqrt(1 + t^2))", "matsushita"),
        ("t", "identity"),
        ("sigmoid(2t)", "exponential"),
        ("sigmoid(2.001*t)", None),
        ("sigmoid(2.0000001*t)", None),
        ("max(sigmoid(t), 1e-30)", None),
        ("exponential", None),
    ],
)
def test_equivalent_link(link, name):
    assert explain(link=link).to_dict()["equivalent_link"] == name


@pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("e^(-t)", "exponential"),
        ("-y*log(p) - (1 - y)*log(1 - p)", "logistic"),
        ("max(0, 1 - t)", "hinge"),
        ("sigmoid(-t)^2 * log(1 + exp(-t))", "focal"),
        ("sigmoid(-t)^g * softplus(-t); g=3", "focal:gamma=3"),
        ("(y - p)^2 / 2", "beta:alpha=1,beta=1"),
        ("2*exp(-t/2)", "beta:alpha=-0.5,beta=-0.5"),
        ("(1 - p)^3/3; negative=p^2/2 - p^3/3", "beta:alpha=1,beta=2"),
        ("(1 - p)^3/3", None),  # its loss on negatives is not that one's
        ("exp(-1.001*t)", None),
        ("exp(-t) + 1e-3*max(0, 1e-4 - abs(t - 0.7071))", None),
    ],
)
def test_equivalent_loss(formula, name):
    assert explain(formula=formula).to_dict()["equivalent_loss"] == name


@pytest.mark.parametrize(
    ("rule", "link", "name"),
    [("boosting", TANH, "exponential"), ("log", "probit", "probit"), ("log", SOFTSIGN, None)],
)
def test_a_made_loss_is_recognised(rule, link, name):
    assert explain(loss_for_link=rule, link=link).equivalent_loss == name


@pytest.mark.parametrize("loss", ["exponential", "savage"])
def test_only_the_exact_scale_matches(loss):
    assert "link_matched" in codes(explain(loss=loss, link="sigmoid(2*t)"))
    assert "link_mismatch" in codes(explain(loss=loss, link="sigmoid(2.001*t)"))


def test_a_recognised_pair_shows_the_formulas_and_exact_values_of_its_entries():
    options = {"formula": "e^(-t)", "link": "sigmoid(t)"}
    found = analyze(Scene().changed(**options))
    named = analyze(Scene().changed(loss="exponential", link="logistic"))
    assert formulas(found).minimizer == formulas(named).minimizer
    assert formulas(found).matching == formulas(named).matching
    assert [step[2:] for step in derive(found)] == [step[2:] for step in derive(named)]
    printed = " ".join(str(explain(**options)).split())
    for part in ("½ log 3", "√3/(1 + √3)", "search finds that this loss agrees with the expon"):
        assert part in printed


def test_links_that_are_one_function_share_a_column():
    columns = contents_of(Scene().changed(link=TANH), Progress()).columns
    groups = {str(link): set(map(str, same)) for link, same, _ in columns}
    assert groups[TANH] == {"exponential", "savage", TANH}
    assert groups["linear"] == {"linear", "squared", "squared_hinge", "modified_huber"}
    assert groups["probit"] == {"probit"}


def test_train_reads_scores_with_a_typed_link():
    found, named = (train(points=200, link=link).to_dict() for link in (TANH, "exponential"))
    assert found.pop("link") == TANH
    numbers = {key: value for key, value in named.items() if isinstance(value, float)}
    assert numbers
    assert {key: found[key] for key in numbers} == pytest.approx(numbers)


@pytest.mark.parametrize("using", ["1/2 + t/(2*(a + abs(t))); a=2", "0.5 + t/4"])
def test_the_saved_map_of_a_typed_link_reopens(using, tmp_path):
    rng = np.random.default_rng(0)
    t = rng.normal(0, 2, 400)
    q = 0.5 + t / (4 + 2 * abs(t)) if "a=2" in using else np.clip(0.5 + t / 4, 0, 1)
    found = check_scores(t, rng.random(400) < q, using=using)
    assert found.using == using
    found.save_map(tmp_path / "map.json", "in_use")
    np.testing.assert_allclose(load_map(tmp_path / "map.json").probabilities(t), q, atol=2e-3)


@pytest.mark.parametrize(
    "link",
    [
        "sigmoid(z/T); T=0.5",
        "sigmoid(slope*x); slope=2",
        "sigmoid(a*t + b); a=2, b=0",
        "P(y=1|x) = sigmoid(2t)",
    ],
)
def test_links_as_lecturers_write_them(link):
    assert typed(link).probability(0.4) == pytest.approx(1 / (1 + math.exp(-0.8)))


@pytest.mark.parametrize("floor", [1e-7, 1e-11])
def test_a_link_that_is_clipped_far_out_does_not_match(floor):
    link = f"clip(sigmoid(t), {floor}, 1 - {floor})"
    assert "link_mismatch" in codes(explain(link=link))
    assert explain(link=link, eta=floor / 100).probability == pytest.approx(floor, abs=0)


def test_set_reaches_the_link_of_a_made_loss():
    made = "log rule for sigmoid(a*t)"
    assert explain(loss=made, set="a=2").minimizer.score == pytest.approx(math.log(3) / 2)
    scene = Scene().changed(formula="exp(-a*t); a=2", compare=made)
    assert Scene().changed(**scene.options()) == scene
