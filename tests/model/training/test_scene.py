import numpy as np
import pytest
from pytest import approx

from scoreviz import InputError
from scoreviz.model.training.scene import TrainScene

USUAL = TrainScene()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": 9}, "from 10 to 100,000"),
        ({"points": "1e12"}, "from 10 to 100,000"),
        ({"points": 10.5}, "whole number"),
        ({"points": True}, "must be a number"),
        ({"seed": -1}, "seed"),
        ({"noise": 0.6}, "between 0 and 0.5"),
        ({"penalty": -1}, "penalty"),
        ({"penalty": float("nan")}, "finite"),
        ({"steps": 10**9}, "steps"),
        ({"capacity": 10**6}, "flexibility"),
        ({"model": "line", "capacity": 3}, "no capacity"),
        ({"model": "smoth"}, "Did you mean 'smooth'"),
        ({"data": "moons"}, "Choose from two_gaussians"),
        ({"data": "separable", "truth": "0.5"}, "not both"),
        ({"outliers": "4:1"}, "between -3 and 3"),
        ({"outliers": "1:2"}, "label"),
        ({"outliers": [0] * 51}, "At most 50"),
        ({"curve": [0.5]}, "2 to 50"),
        ({"curve": [0.5, 2]}, "between 0 and 1"),
        ({"compare": ["hinge", "probit"]}, "One other loss"),
        ({"eta": 0.5}, "Unknown option"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        USUAL.changed(**options)


def test_values_as_people_type_them():
    scene = USUAL.changed(data="Two Gaussians", points="20,000", noise="10%", seed=np.int64(2))
    assert (scene.data, scene.points, scene.noise, scene.seed) == ("two_gaussians", 20_000, 0.1, 2)
    outliers = scene.changed(outliers=["2.5", -2, "1:+1", (0.5, 0)]).outliers
    assert outliers == ((2.5, False), (-2, True), (1, True), (0.5, False))


def test_a_truth_has_no_penalty_unless_one_is_given():
    typed = USUAL.changed(truth="0.5")
    assert USUAL.settings.penalty > 0 and typed.settings.penalty == 0
    assert typed.changed(penalty=0.1).settings.penalty == 0.1


def test_a_new_model_or_new_data_drops_what_belonged_to_the_old():
    scene = USUAL.changed(model="bins", capacity=400, truth="0.5", curve=[0, 1], points=50)
    assert scene.changed(model="bins") == scene
    assert scene.changed(model="network", data="separable") == USUAL.changed(
        model="network", data="separable", points=50
    )


@pytest.mark.parametrize("start", [{"data": "two_gaussians"}, {"truth": "0.3", "noise": 0.1}])
def test_a_handle_goes_where_it_is_dragged_and_nothing_else_moves(start):
    before = USUAL.changed(**start)
    after = before.with_handle(2, 0.8)
    expected = np.array(before.handles)
    expected[2, 1] = 0.8
    assert np.array(after.handles) == approx(expected, abs=1e-4)
    assert (after.population.sample(50, 0).x == before.population.sample(50, 0).x).all()
    assert before.with_handle(2, 7).handles[2][1] == approx(1 - before.noise)
