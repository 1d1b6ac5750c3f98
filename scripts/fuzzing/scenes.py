"""What must hold of any scene that is accepted."""

import json
import re

import numpy as np
from fuzzing.mutation import DATA, damaged_json, pick

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.core.progress import Progress
from scoreviz.model.analysis import analyze
from scoreviz.plotting.layout.frame import arrange
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.scenes.files import parse_scene_file, scene_json
from scoreviz.scenes.kind import kind_named
from scoreviz.workspaces.explore.derivation import derive
from scoreviz.workspaces.explore.result import explanation_of
from scoreviz.workspaces.multiclass.result import explained
from scoreviz.workspaces.training.result import training_of

SCENES = [json.loads(path.read_text("utf-8")) for path in sorted(DATA.glob("*.scoreviz"))]


def assert_no_nan(words):
    assert not (found := re.search(r".{0,60}\bnan\b.{0,60}", words)), found[0]


def assert_sound(result, figure_spec):
    assert_no_nan(str(result))
    json.dumps(result.to_dict(), allow_nan=False)
    for plot in figure_spec.plots:
        axes = arrange(plot, 40, 22, lambda text, _: 0.6 * len(text)).axes
        for placed in LabelPlacer().place(plot, axes, lambda text, _: 0.6 * len(text)):
            assert_no_nan(placed.label.text)


def _explored(scene):
    analysis = analyze(scene)
    derive(analysis)
    least = analysis.min_risk
    for t in np.linspace(-6, 6, 25) + 0.01:  # no score may beat the least risk
        assert not analysis.probe(t).risk < least - 1e-7 * abs(least) - 1e-300, t
    return explanation_of(analysis)


def parse_scene(content):
    saved = parse_scene_file(content)
    return kind_named(saved.kind, WORKSPACES).read(saved.with_one_loss())


def exercise(scene):
    answers = {"explore": _explored, "classes": explained}
    result = answers.get(scene.kind, lambda scene: training_of(scene, Progress()))(scene)
    assert_sound(result, kind_named(scene.kind, WORKSPACES).figure_spec(scene))
    assert parse_scene(scene_json(scene)) == scene


def of_kind(kind):
    return lambda options, _folder: exercise(kind_named(kind, WORKSPACES).read(options))


def scene_file():
    return damaged_json(pick(SCENES))


def open_scene_file(content, _folder):
    exercise(parse_scene(content))
