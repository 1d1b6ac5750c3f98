import json
import pickle
import shlex

import pytest
from pytest import approx

import scoreviz
from helpers import ROOT
from helpers.classes import ALL_LOSSES, LINKS
from helpers.scenes import open_scene, parse_scene
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json


def test_the_text_has_a_row_for_each_class_and_the_findings(run):
    code, printed, _ = run("classes", "--loss", "exponential", "--link", "softmax")
    assert code == 0 and "Link mismatch" in printed and "minimum risk 0.786" in printed
    assert ["C", "0.100", "−1.927", "0.022"] in [line.split() for line in printed.splitlines()]


def test_the_manuals_commands_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "resources" / "manual" / "classes.md").read_text(encoding="utf-8")
    commands = [line for line in page.splitlines() if line.startswith("scoreviz ")]
    assert commands and all(run(*shlex.split(command)[1:])[0] == 0 for command in commands)
    assert (tmp_path / "focal.pdf").read_bytes().startswith(b"%PDF")


def test_the_list_names_every_loss_and_link(run):
    listed = run("list")[1].partition("classes --loss")[2]
    assert all(f"\n  {name}" in listed for name in ALL_LOSSES + LINKS)


@pytest.mark.parametrize(
    "options",
    [
        {"eta": "1:1:1", "weight": "1/3:1:1e6", "link": "softmax:temperature=2/3"},
        {"eta": "1:1e-300:1/7:0", "loss": "focal:gamma=0.5", "plots": ["recovery"]},
    ],
)
def test_a_scene_survives_its_file_and_its_command(run, tmp_path, options):
    scene = ClassScene().changed(**options)
    assert parse_scene(scene_json(scene)) == scene
    out = tmp_path / "copied.scoreviz"
    assert run(*shlex.split(command_for(scene, "classes"))[1:], "--figure", out)[0] == 0
    assert open_scene(out) == scene


def test_a_figure_holds_its_scene_for_every_command(run, tmp_path):
    drawn, exported = tmp_path / "a.svg", tmp_path / "b.scoreviz"
    flags = ["--eta", "5:3:2", "--loss", "squared", "--style", "paper", "--json"]
    code, printed, errors = run("classes", *flags, "--figure", drawn)
    assert code == 0 and json.loads(printed)["scores"] == [0.5, 0.3, 0.2] and "Saved" in errors
    assert run("export", exported, "--scene", drawn, "--eta", "1:1:2")[0] == 0
    assert scoreviz.explain_classes(scene=exported).scores == approx([0.25, 0.25, 0.5])
    assert scoreviz.figure(scene=exported).axes
    assert "a scene for 'scoreviz classes'" in run("explain", "--scene", exported)[2]


def test_a_result_pickles_and_still_draws():
    found = scoreviz.explain_classes(eta="1:1:0", loss="crammer_singer", link="softmax")
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found and str(copy) == str(found) and copy.figure(style="slides").axes


@pytest.mark.parametrize("flags", ["--eta -1:2:3", "--plot nothing", "--figure a.doc", "--dpi 1"])
def test_bad_input_gets_one_line(run, flags):
    code, printed, errors = run("classes", *flags.split())
    assert (code, printed, errors.count("\n")) == (2, "", 1)
