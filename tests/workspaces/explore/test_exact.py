"""Exact forms, such as ½ log 3."""

from fractions import Fraction

import pytest
from pytest import approx

from scoreviz import explain
from scoreviz.model.exact import GLYPHS, exact_forms
from scoreviz.model.formula.typed_loss import constant_value
from scoreviz.model.scene import Scene


@pytest.mark.parametrize(
    ("loss", "link", "eta", "forms"),
    [
        ("exponential", "logistic", "3/4", ("½ log 3", "√3/2", "√3/(1 + √3)")),
        ("logistic", "exponential", "3/4", ("log 3", "¾ log(4/3) + ¼ log 4", "9/10")),
        ("logistic", "matched", "1/5", ("−log 4", "⅕ log 5 + ⅘ log(5/4)", "")),
        ("exponential", "logistic", "1/5", ("−log 2", "4/5", "1/3")),
        ("logistic", "matched", "1/2", ("0", "log 2", "")),
        ("logistic", "matched", "0.123", ("", "", "")),
        ("logistic", "matched", "1", ("", "", "")),
    ],
)
def test_exact_forms(loss, link, eta, forms):
    assert exact_forms(Scene().changed(loss=loss, link=link, eta=eta)) == forms


@pytest.mark.parametrize("weight", [1, 3])
@pytest.mark.parametrize(
    ("loss", "link"), [("logistic", "exponential"), ("exponential", "logistic")]
)
def test_every_exact_form_equals_its_number(loss, link, weight):
    spelled = str.maketrans({glyph: f"({value})" for value, glyph in GLYPHS.items()})
    for eta in {Fraction(k, n) for n in range(2, 13) for k in range(1, n)}:
        options = {"loss": loss, "link": link, "eta": eta, "weight": weight}
        result, forms = explain(**options), exact_forms(Scene().changed(**options))
        numbers = result.minimizer.score, result.min_risk, result.probability
        assert [constant_value(form.translate(spelled)) for form in forms] == approx(numbers)
