"""A short way to add a step to a lesson file."""

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.lessons.writer import rewrite


def add_step(path, title, text, scene):
    return rewrite(path, WORKSPACES, lambda draft: draft.add(title, text, scene))
