import json
import shlex
from dataclasses import replace
from fractions import Fraction

import pytest
from PIL import Image, ImageChops

from helpers import DATA
from helpers.scenes import open_scene
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.model.loss_choice import Formula
from scoreviz.model.scene import Scene
from scoreviz.model.specs import Spec
from scoreviz.scenes.command_text import command_for

FIXTURE = DATA / "format-1.scoreviz"


def test_a_format_1_file_opens_whole():
    assert open_scene(FIXTURE) == Scene(
        eta=Fraction(2, 3),
        loss=Formula("exp(-t/2)"),
        link=Spec("logistic", (("scale", 0.5), ("offset", -1))),
        compare=(Spec("smooth_hinge", (("gamma", 0.5),)),),
        weight=4,
        threshold=0.75,
        probe=-1.25,
        terms=False,
        plots=("risk", "recovery", "psi"),
        enlarged="recovery",
        zoom=(("risk", (-2, 3.5, 0, 6)),),
    )


@pytest.mark.parametrize("suffix", ["scoreviz", "png", "svg"])
def test_a_scene_survives_export(run, tmp_path, suffix):
    run("export", tmp_path / f"a.{suffix}", "--scene", FIXTURE, "--dpi", 40)
    expected = replace(open_scene(FIXTURE), saved_figure=json.dumps({"dpi": 40.0}))
    assert open_scene(tmp_path / f"a.{suffix}") == expected


def test_options_override_the_file(run):
    printed = json.loads(run("explain", "--json", "--scene", FIXTURE, "--loss", "hinge")[1])
    assert (printed["loss"], printed["weight"]) == ("hinge", 4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_edited_on_windows(tmp_path, encoding):
    (tmp_path / "a.scoreviz").write_text('{"format": 1,\r\n"eta": 0.1}', encoding)
    assert open_scene(tmp_path / "a.scoreviz") == Scene(eta=Fraction(1, 10))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.scoreviz", b'{"format": 4}', "newer scoreviz"),
        ("a.scoreviz", b'{"format": 2}', "needs a 'kind'"),
        ("a.scoreviz", b'{"format": 2, "kind": "explor"}', "mean 'explore'"),
        ("a.scoreviz", b'{"format": 2, "kind": []}', "Unknown kind"),
        ("a.scoreviz", b'{"format": 1, "eta"', "line 1, column 20"),
        ("a.scoreviz", b"[1]", "not a scene"),
        ("a.scoreviz", b"\x80\xff\xfe", "not a scene"),
        ("a.scoreviz", b"[" * 30_000 + b"]" * 30_000, "not a scene"),
        ("a.scoreviz", b" " * 100_000, "limit is 64 kB"),
        ("a.scoreviz", b'{"format": 1, "eta": NaN}', "must be a number"),
        ("a.scoreviz", b'{"format": 1, "self": 1}', "Unknown option"),
        ("a.png", b"\x89PNG\r\n\x1a\nshort", "damaged"),
        ("a.svg", b"<svg", "damaged"),
        ("a.svg", b"<svg/>", "carries no scene"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused(run, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    code, _, errors = run("export", tmp_path / "out.csv", "--scene", tmp_path / name)
    assert code == 2 and cause in errors and name in errors


@pytest.mark.parametrize("entry", WORKSPACES.with_scene_files(), ids=lambda entry: entry.kind)
def test_a_scene_of_the_wrong_kind_names_the_command_that_opens_it(run, tmp_path, entry):
    (path := tmp_path / "a.scoreviz").write_text(json.dumps({"format": 3, "kind": entry.kind}))
    (own,) = entry.commands
    for other in {"explain", "train", "classes"} - {own}:
        code, _, errors = run(other, "--scene", path)
        assert code == 2 and f"a scene for 'scoreviz {own}'" in errors


def test_the_copied_command_makes_the_same_scene(run, tmp_path):
    scene = open_scene(FIXTURE).changed(loss="logistic", plots=["psi", "risk"])
    scene = scene.changed(formula="-log(sigmoid(t))", eta=1 - 1e-15)
    run("export", tmp_path / "a.scoreviz", *shlex.split(command_for(scene))[1:])
    assert open_scene(tmp_path / "a.scoreviz") == scene


def test_a_gif_sweeps_eta(run, tmp_path):
    assert run("export", tmp_path / "a.gif", "--plot", "link", "--size", "400x300px")[0] == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.size, gif.n_frames) == ((400, 300), 41)
        first = gif.convert("RGB")
        gif.seek(30)
        assert ImageChops.difference(first, gif.convert("RGB")).getbbox()
