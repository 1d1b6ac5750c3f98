from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreviz import InputError, explain
from scoreviz.core.numbers import exact_text, parse_eta, parse_number
from scoreviz.model.specs import parse_link, parse_loss


@pytest.mark.parametrize(
    "value",
    [
        "0.75",
        "0,75",
        "3/4",
        " 3 / 4 ",
        "75%",
        "75 %",
        "7.5E-1",
        ".75",
        "¾",
        0.75,
        np.float32(0.75),
        Decimal("0.75"),
    ],
)
def test_spellings_of_eta(value):
    assert parse_eta(value) == Fraction(3, 4)


def test_eta_stays_exact():
    assert parse_eta("2/3") == parse_eta(2 / 3) == Fraction(2, 3)
    assert parse_eta("1e-9") == Fraction(1, 10**9)
    assert parse_eta(np.int64(1)) == 1


@given(st.fractions() | st.floats(allow_nan=False, allow_infinity=False).map(Fraction))
def test_exact_text_reads_back(number):
    assert parse_number(exact_text(number), "x") == number


def test_spellings_of_specs():
    assert parse_loss("Squared-Hinge") == parse_loss("squared_hinge")
    assert parse_loss("focal: Gamma = 2") == parse_loss("focal")
    assert str(parse_link("logistic:offset=-1,5, scale=1/2")) == "logistic:scale=0.5,offset=-1.5"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"eta": 1.2}, "between 0 and 1, not 1.2"),
        ({"eta": "nan"}, "must be a number"),
        ({"eta": float("inf")}, "finite"),
        ({"eta": None}, "must be a number"),
        ({"eta": "1/0"}, "divides by zero"),
        ({"eta": "1e-999999999"}, "exponent"),
        ({"eta": "1e-301"}, "1e-300"),
        ({"eta": "1" * 10_000}, "longer than"),
        ({"loss": "exponental"}, "Did you mean 'exponential'"),
        ({"loss": "focal:gama=1"}, "Did you mean 'gamma'"),
        ({"loss": "focal:gamma=99"}, "between 0 and 10"),
        ({"loss": "focal:2"}, "focal:gamma=1"),
        ({"loss": "hinge:gamma=1"}, "takes no settings"),
        ({"link": "hinge"}, "has no link"),
        ({"link": "logistic:scale=0"}, "ignores the score"),
        ({"weight": 0}, "class weight"),
        ({"threshold": 1}, "strictly between"),
        ({"plot": "risks"}, "Did you mean 'risk'"),
        ({"zoom": {"risk": (1, 0, 0, 1)}}, "left to right"),
        ({"etta": 0.5}, "Did you mean 'eta'"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause) as caught:
        explain(**options)
    assert isinstance(caught.value, ValueError)
    assert "\n" not in str(caught.value)
