"""Saved formulas keep their meaning, from before names had roles and since."""

import json
from math import log

import pytest
from pytest import approx

from helpers import DATA
from helpers.decks import add_step
from helpers.scenes import parse_scene
from scoreviz import InputError, explain
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.reader import open_lesson
from scoreviz.model.formula.reading.tree import plain_text
from scoreviz.model.loss_choice import Formula, read_formula
from scoreviz.model.scene import Scene
from scoreviz.scenes.files import scene_json

# What 0.1.0 made of each formula: both losses, whether they mirror each other, and the parameters.
READINGS = json.loads((DATA / "format-2-readings.json").read_text("utf-8"))


def saved(number=2, **options):
    return parse_scene(json.dumps({"format": number, "kind": "explore"} | options))


def shown(formula):
    return [*map(plain_text, read_formula(formula).shown)]


def test_formulas_are_read_as_the_release_read_them():
    for text, reading in READINGS.items():
        scene = saved(formula=text)
        read = read_formula(scene.loss)
        assert [*shown(scene.loss), read.negative is None, list(read.parameters)] == reading, text
        assert parse_scene(scene_json(scene)) == scene


def test_roles_are_written_only_where_they_are_needed():
    assert saved(formula="exp(-a*z)").loss == Formula("exp(-a*z)")
    assert dict(saved(formula="(t - p)^2").loss.roles) == {"t": "score", "p": "probability"}
    with pytest.raises(InputError, match="t=label"):
        saved(3, formula="(t - p)^2")


def test_every_formula_of_a_scene_is_migrated():
    compare = ["hinge", "(t - p)^2", "exp(-gt); g=2"]
    scene = saved(formula="exp(-ht)", negative="qt^2", set={"q": 3}, compare=compare)
    assert shown(scene.loss) == ["exp(−h·t)", "q·t^2"] and scene.loss.parameters == {"h": 1, "q": 3}
    assert shown(scene.compare[1])[0] == "(t − σ(t))^2"
    assert scene.compare[2].parameters == {"g": 2}


@pytest.mark.parametrize(
    ("text", "positive"), [("L = 2\nexp(-t)", "2·exp(−t)"), (r"\mathbb{E}[t^2]", "e·t^2")]
)
def test_spellings_that_have_changed(text, positive):
    assert shown(saved(formula=text).loss)[0] == positive


OLD_LESSON = """format = 2
title = "Old"
[[step]]
title = "One"
scene = { formula = "(t - p)^2" }
question = "?"
value = 1
then = { formula = "exp(-gt)" }
"""


def test_an_old_lesson_keeps_its_meaning_and_its_answers(tmp_path):
    (path := tmp_path / "old.toml").write_text(OLD_LESSON)
    before = open_lesson(path, WORKSPACES, solve=False).steps[0]
    new = Scene().changed(formula="(t - p)^2", roles="t=label")
    after, added = add_step(path, "Two", "", new).steps
    for step in (before, after):
        assert step.identity == "5f5ee5417e967457d705.1"  # as 0.1.0 has it
        assert shown(step.scene.loss)[0] == "(t − σ(t))^2"
        assert shown(step.then.loss)[0] == "exp(−g·t)"
    assert added.scene == new
    path.write_text(OLD_LESSON.replace("format = 2", "format = 3"))
    with pytest.raises(InputError, match="t=label"):
        open_lesson(path, WORKSPACES)


def test_a_scene_of_format_3_opens_whole():
    path = DATA / "format-3.scoreviz"
    result = explain(scene=path).to_dict()
    # The link is σ(4t), and the loss made for it has the minimizer logit(η)/4.
    assert explain(scene=path).minimizer.score == approx(log(4) / 4)
    assert explain(scene=path).compared[0].minimizer.score == approx(log(4))
    assert [each["eta"] for each in result["compared_eta"]] == approx([1 / 3])
    assert [each["probability"] for each in result["compared_links"]] == approx([16 / 17])
    scene = parse_scene(path.read_text("utf-8"))
    assert scene.slopes and scene.plots == ("risk", "link", "landscape")
    assert parse_scene(scene_json(scene)) == scene


def test_the_roles_of_format_3():
    # η d² + (1 − η)(2 − d)² is least at d = 2(1 − η).
    assert explain(scene=DATA / "format-3-roles.scoreviz").minimizer.score == approx(1.4)
    old, new = open_lesson(DATA / "format-3.toml", WORKSPACES, solve=False).steps
    assert shown(old.scene.loss)[0] == "(t − σ(t))^2" and shown(new.scene.loss)[0] == "(1 − σ(t))^2"


@pytest.mark.parametrize("name", ["w_n", "w_{i}", "wₙ", "w[i]"])
def test_a_parameter_with_an_index_stays_the_one_that_it_was(name):
    scene = saved(formula=f"-w*y_i*log(p) - {name}*(1-y)*log(1-p)", set={"w": 3})
    assert scene.loss.parameters == {"w": 3}
