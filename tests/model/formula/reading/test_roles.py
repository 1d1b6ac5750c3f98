"""The roles of names, the questions about them, and formulas of several lines."""

import re
from math import log

import pytest
from pytest import approx

from helpers.scenes import parse_scene
from scoreviz import InputError, explain
from scoreviz.model.formula.reading.roles import UnclearRolesError
from scoreviz.model.formula.reading.tree import Node, plain_text
from scoreviz.model.loss_choice import negative_text, parse_formula, read_formula
from scoreviz.model.scene import Scene
from scoreviz.notation.latex import tree_latex
from scoreviz.scenes.files import scene_json

LOG_ODDS = log(3 / 7)


@pytest.mark.parametrize(
    ("formula", "roles", "score"),
    [
        ("(t - p)^2", "t=label", LOG_ODDS),
        ("(gt - p)**2", "gt=label", LOG_ODDS),
        ("-yt*log(yp) - (1-yt)*log(1-yp)", "yt=label,yp=probability", LOG_ODDS),
        ("y*d^2 + (1-y)*relu(self.margin - d)^2", "d=score", 0.7),
        ("softplus(-self.beta * reward_gap)", "reward_gap=score", LOG_ODDS),
    ],
)
def test_a_name_in_doubt_is_asked_about_and_the_answer_works(formula, roles, score):
    with pytest.raises(InputError, match=f'--roles "{roles}"'):
        explain(formula=formula, eta=0.3)
    assert explain(formula=formula, roles=roles, eta=0.3).minimizer.score == approx(score)


@pytest.mark.parametrize(
    ("formula", "score"),
    [
        ("base = softplus(-t)\nbase + 2*(1 - exp(-base))", -1.5078),
        ("mean(relu(1 - y*t)^2, axis=-1)", -0.4),
    ],
)
def test_code_gives_its_minimizer(formula, score):
    assert explain(formula=formula, eta=0.3).minimizer.score == approx(score, abs=5e-5)


@pytest.mark.parametrize(
    ("formula", "roles"),
    [
        ("-t*log(y) - (1-t)*log(1-y)", "t=label,y=probability"),
        ("-q*log(p) - (1-q)*log(1-p)", "q=label"),
        ("-p*log(q) - (1-p)*log(1-q)", "q=probability,p=label"),
        ("p*softplus(-logits) + (1-p)*softplus(logits)", "p=label"),
        ("(f - o)^2", "o=label"),
        ("(1-p)^2 * softplus(-t)", "t=score"),
        ("|y - t|^p", "p=parameter"),
        ("softplus(-y*z/T)", "z=score,T=parameter"),
        ("max(x, 0) - x*z + log(1 + exp(-abs(x)))", "x=score,z=label"),
        ("max(0, 1 - y*p)", "p=score"),
        ("max(0, 1 - t*output)", "t=label"),
        ("F.binary_cross_entropy(x, y)", "x=probability"),
        ("-y*log(pt) - (1-y)*log(1-pt)", "pt=probability"),
        ("(y_true - y_pred)^2", "y_pred=probability"),
        ("max(0, m - s_pos + s_neg)", "s_pos=score"),
    ],
)
def test_a_usual_role_that_does_not_fit_is_asked_about(formula, roles):
    with pytest.raises(UnclearRolesError) as caught:
        Scene().changed(formula=formula)
    assert caught.value.answers == {"roles": [roles]}
    scene = Scene().changed(formula=formula, roles=roles, labels="0,1")
    assert parse_scene(scene_json(scene)) == scene


@pytest.mark.parametrize("formula", ["(1-pt)^2 * bce_loss", "bce_loss(x, y)", "tan(t)", "elu(-t)"])
def test_no_suggestion_changes_the_loss(formula):
    with pytest.raises(InputError, match=r"define it first|Use functions") as caught:
        explain(formula=formula)
    assert not re.search("Did you mean|--roles", str(caught.value))


FOCAL = '''
def focal_loss(inputs: Tensor, targets: Tensor, gamma: float = 2) -> Tensor:
    """The focal loss; a docstring."""
    ce = F.binary_cross_entropy_with_logits(
        inputs.view(-1), targets.float(), reduction="none"
    )
    pt = torch.exp(-ce)  # of the true class; not p
    loss = (1 - pt) ** gamma
    loss *= ce
    return loss.mean(dim=0)
'''


@pytest.mark.parametrize(
    ("lines", "plain"),
    [
        (FOCAL, "(1 - exp(-softplus(-t)))^2 * softplus(-t)"),
        ("p = sigmoid(x)\n-y*log(p) - (1-y)*log(1-p)", "-y*log(p) - (1-y)*log(1-p)"),
        ("loss = -y*log(p)\n  - (1-y)*log(1-p)", "-y*log(p) - (1-y)*log(1-p)"),
        ("pos = y*t^2; neg = (1-y)*exp(t); pos + neg", "t^2; negative=exp(t)"),
        ("y = 2*y - 1; relu(1 - y*t); labels=0,1", "relu(1 - t)"),
        ("z = y*f; loss = exp(-a*z); a=2", "exp(-a*t)"),
        ("exp(-t); negative=u = t + 1; u^2", "exp(-t); negative=(t + 1)^2"),
        ("u = 1 - y_true*y_pred\nreturn K.mean(K.relu(u), axis=-1)", "relu(1 - t)"),
        (r"\mathbb{E}_{(x, y) \sim D}[e^{-yf(x)}]", "e^(-t)"),
    ],
)
def test_lines_are_the_formula_written_out(lines, plain):
    formula = parse_formula(lines)
    assert read_formula(formula).shown == read_formula(parse_formula(plain)).shown
    assert parse_formula(str(formula)) == formula


def test_any_name_can_be_a_parameter():
    options = {"formula": "softplus(-y*z/t)", "roles": {"t": "parameter"}, "set": {"t": 2}}
    assert explain(eta=0.3, **options).minimizer.score == approx(2 * LOG_ODDS)
    result = explain(formula="softplus(-t*self.inverse_temp)", set="inverse_temp=2", eta=0.3)
    assert result.minimizer.score == approx(LOG_ODDS / 2)
    assert explain(formula="|1 - t|^p", set="p=2", eta=0.3).minimizer.score == approx(-0.4)
    assert tree_latex(Node("a_b_c")) == r"a_{\mathrm{b\_c}}"


def test_roles_reach_compared_formulas_that_have_none_of_their_own():
    compare = ["(t - p)^2", "(t - p)^4; roles=t=score"]
    first, second = Scene().changed(compare=compare, roles="t=label").compare
    assert plain_text(read_formula(first).positive) == "(1 − σ(t))^2"
    assert plain_text(read_formula(second).positive) == "(t − σ(t))^4"


def test_the_loss_on_negatives_is_offered_in_the_formula_s_own_names():
    assert negative_text(parse_formula("exp(-d); roles=d=score")) == "exp(d)"
    assert negative_text(parse_formula("(t - p)^2; roles=t=label")) == "(−σ(z))^2"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formula": "exp(-t)", "roles": "d=score"}, "no 'd' to give a role"),
        ({"formula": "exp(-t); roles=d=score"}, "no 'd' to give a role"),
        ({"formula": "exp(-t)", "roles": "t=lable"}, "Did you mean 'label'"),
        ({"formula": "exp(-t)", "roles": "t"}, "as in t=label"),
        ({"formula": "exp(-t)", "roles": "t=label"}, "no score"),
        ({"formula": "exp(-t)", "roles": "t=label,t=score"}, "two roles"),
        ({"formula": "exp(-t)", "roles": "t=product"}, "not a product"),
        ({"roles": "t=label"}, "for a typed formula"),
        ({"formula": "pos = y*t^2\nneg = (1-y)*exp(t)"}, "'pos' is defined but never used"),
        ({"formula": "z = t^2; z_n = exp(t); z + z_n"}, "'z' is defined but never used"),
        ({"formula": "a = t + t; " + "a = a*a; " * 30 + "a"}, "over 2,000 parts"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        Scene().changed(**options)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"formula": "-w*y*log(p) - w_n*(1-y)*log(1-p)"}, "w_n"),
        ({"formula": r"-\alpha y_n \log p_n - \alpha_{n} (1-y_n) \log(1-p_n)"}, "alpha_n"),
        ({"formula": "-w_p*y*log(p) - wₙ*(1-y)*log(1-p)"}, "w_n"),
        ({"formula": "-m*y[i]*log(p[i]) - m[i]*(1-y[i])*log(1-p[i])"}, "m_i"),
        ({"formula": "-w*log(p)", "negative": "-w_n*log(1-p)"}, "w_n"),
    ],
)
def test_a_parameter_with_an_index_is_one_of_its_own(options, name):
    result = explain(eta="3/4", set={name: 3}, **options)
    assert result.minimizer.score == pytest.approx(0, abs=1e-12)  # the weight 3 undoes odds of 3


def test_an_index_leaves_a_letter_its_role_or_its_doubt():
    assert parse_formula("softplus(-y_i*s_i)").names.roles["s_i"] == "score"
    assert parse_formula("-a_i*log(p_i) - (1-a_i)*log(1-p_i)").names.in_doubt == ["a_i"]


def test_the_weight_on_positives_in_pytorch_s_manual_is_not_taken_for_the_probability():
    formula = r"\ell_n = -w_n [p y_n \log \sigma(x_n) + (1 - y_n) \log(1 - \sigma(x_n))]"
    with pytest.raises(UnclearRolesError, match="p=parameter"):
        explain(formula=formula)
    assert explain(formula=formula, set="p=3", eta="3/4").minimizer.score == approx(log(9))
