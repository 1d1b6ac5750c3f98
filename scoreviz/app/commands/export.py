"""The command `scoreviz export`."""

import argparse
from pathlib import Path

from scoreviz.app.workspaces import SCENE_OPTIONS, WORKSPACES
from scoreviz.core.arguments import add_options, given_options
from scoreviz.core.console import terminal_progress
from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.plotting.export.page import FIGURE_OPTIONS, page_of
from scoreviz.scenes.kind import any_scene_from, kind_named

PURPOSE = "save a figure or a lesson; needs no display"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "out",
        metavar="OUT",
        type=Path,
        help="a .png, .svg, .pdf, .tex, .csv, .gif, .html or .scoreviz file",
    )
    parser.add_argument(
        "--lesson",
        metavar="FILE",
        type=Path,
        help="save this lesson or deck as an .html page or as .pdf slides; a shipped one is given "
        "by its number in the Lessons menu, or as 'mistakes'",
    )
    add_options(parser, "the scene", SCENE_OPTIONS)
    add_options(parser, "the figure", FIGURE_OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    if "lesson" in arguments:
        _save_lesson(arguments)
    else:
        scene = any_scene_from(given_options(arguments, SCENE_OPTIONS), WORKSPACES)
        figure_spec = kind_named(scene.kind, WORKSPACES).figure_spec(scene)
        page = page_of(arguments, len(figure_spec.plots), arguments.out, saved=scene.figure_options)
        figure_spec.save(arguments.out, page, terminal_progress())
    print(f"Saved {arguments.out}")


def _save_lesson(arguments: argparse.Namespace) -> None:
    from scoreviz.lessons.export import save_lesson
    from scoreviz.lessons.reader import open_lesson
    from scoreviz.lessons.shipped import lesson_path

    if flags := [each.flag_name for each in SCENE_OPTIONS if each.name in arguments]:
        raise InputError(
            f"--{flags[0]} cannot go with --lesson, whose steps have their own scenes."
        )
    refuse_input(arguments.out, source := lesson_path(arguments.lesson))
    options = given_options(arguments, FIGURE_OPTIONS)
    save_lesson(open_lesson(source, WORKSPACES), arguments.out, options, terminal_progress())
