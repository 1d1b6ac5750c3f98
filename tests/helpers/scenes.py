"""Reads scenes of any kind, with the product's list of workspaces."""

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.scenes import kind
from scoreviz.scenes.files import parse_scene_file


def any_scene_from(options):
    return kind.any_scene_from(options, WORKSPACES)


def open_scene(path):
    return any_scene_from({"scene": path})


def parse_scene(content):
    saved = parse_scene_file(content)
    return kind.kind_named(saved.kind, WORKSPACES).read(saved.with_one_loss())
