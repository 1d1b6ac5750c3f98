import shlex
from math import log

import pytest
from pytest import approx

from helpers.scenes import open_scene
from scoreviz import InputError, explain
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.reader import parse_lesson
from scoreviz.model.scene import Scene
from scoreviz.scenes.command_text import command_for


def test_named_and_typed_losses_are_read_by_the_scenes_link():
    typed, named = explain(link="logistic", weight=3, compare=["exp(-t/2)", "savage"]).compared
    assert (typed.minimizer.score, typed.probability) == approx((log(9), 0.9))
    assert (named.minimizer.score, named.probability) == approx((log(3), 0.75))


def test_duplicates_collapse_and_a_name_is_no_formula():
    scene = Scene().changed(compare=["focal", "Focal:gamma=2", "sigmoid", *["hinge"] * 6])
    assert list(map(str, scene.compare)) == ["focal", "sigmoid", "hinge"]
    assert scene.quick and not scene.changed(compare="sigmoid(-t)").quick


@pytest.mark.parametrize(
    ("compare", "cause"),
    [
        ("exponentail", "Did you mean 'exponential'"),
        ("focl:gamma=1", "Did you mean 'focal'"),
        ("0-1", "Unknown loss"),
        ([3], "Unknown loss"),
        (["hinge", "exp(-t"], r"compared formula 'exp\(-t': Expected"),
        (["exp(-t)", "log(t)"], r"compared formula 'log\(t\)'"),
        ([f"focal:gamma={gamma}" for gamma in range(6)], "At most 5 .* 'focal:gamma=5'"),
    ],
)
def test_a_bad_comparison_names_its_cause(compare, cause):
    with pytest.raises(InputError, match=cause):
        explain(compare=compare)


def test_the_copied_command_gives_the_scene_back(run, tmp_path):
    scene = Scene().changed(compare=["-log(sigmoid(t))", "focal:gamma=1"], log="risk")
    run("export", tmp_path / "a.scoreviz", *shlex.split(command_for(scene))[1:])
    assert open_scene(tmp_path / "a.scoreviz") == scene


def test_a_lesson_counts_compared_formulas():
    steps = (
        f'[[step]]\ntitle = ""\ntext = ""\nscene = {{ compare = {formulas} }}\n'
        for formulas in ([f"({k} - t)^2" for k in range(first, first + 5)] for first in (1, 5))
    )
    with pytest.raises(InputError, match="at most 8 typed formulas"):
        parse_lesson(f'format = 1\ntitle = ""\n{"".join(steps)}'.encode(), WORKSPACES)
