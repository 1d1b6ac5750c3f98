"""One field gives the flag, the keyword, the help, the file and the copied command."""

import argparse
import json
import shlex
from dataclasses import dataclass
from fractions import Fraction

import pytest

import scoreviz
from scoreviz.core.arguments import Parser, add_options, given_options
from scoreviz.core.numbers import parse_eta
from scoreviz.core.options import declared, documented, listed, number, option, pairs, switch
from scoreviz.model.scene import Scene
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json


@dataclass(frozen=True, kw_only=True)
class Extended(Scene):
    line_width: float = number(1.0, "The width", 0.5, 4, "The width of lines.")
    arrows: bool = switch(False, "arrows", "Whether there are arrows.")
    grid: bool = switch(True, "grid", "Whether there is a grid.")
    marked: tuple = option(
        (), lambda v: tuple(map(parse_eta, listed(v))), "Marks.", flag="mark-at", repeated=True
    )
    alias: tuple = option(
        (), lambda v: tuple(pairs(v, "Give A=B.").items()), "Names.", write=dict, repeated=True
    )


FLAGS = "--line-width 2.5 --arrows --no-grid --mark-at 1/3 --mark-at 0.9 --alias 'a b=c=d'"
CHOSEN = Extended(
    line_width=2.5,
    arrows=True,
    grid=False,
    marked=(Fraction(1, 3), Fraction(9, 10)),
    alias=(("a b", "c=d"),),
)


def test_a_field_is_a_flag():
    parser, arguments = Parser("scoreviz", ""), argparse.Namespace()
    add_options(parser, "the scene", declared(Extended))
    parser.read(shlex.split(FLAGS), arguments)
    assert Extended().changed(**given_options(arguments, declared(Extended))) == CHOSEN
    assert "The width of lines. It is from 0.5 to 4." in parser.format_help()


def test_a_field_is_copied_and_saved():
    assert command_for(CHOSEN) == f"scoreviz --eta 0.75 --loss logistic --link matched {FLAGS}"
    saved = json.loads(scene_json(CHOSEN))
    assert (saved.pop("format"), saved.pop("kind")) == (3, "explore")
    assert (saved["marked"], saved["alias"]) == (["1/3", "0.9"], {"a b": "c=d"})
    assert Extended().changed(**saved) == CHOSEN


def test_a_repeated_flag_is_a_keyword_and_none_clears_it():
    assert CHOSEN.changed(mark_at="1/4").marked == (Fraction(1, 4),)
    assert CHOSEN.changed(marked=None).marked == ()


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"line_width": 5}, "The width must be between 0.5 and 4, not 5"),
        ({"line_width": None}, "The width must be a number"),
        ({"grid": "no"}, "grid must be true or false"),
        ({"alias": "a"}, "Give A=B"),
        ({"arrow": True}, "Did you mean 'arrows'"),
    ],
)
def test_a_keyword_is_validated(keywords, cause):
    with pytest.raises(scoreviz.InputError, match=cause):
        Extended().changed(**keywords)


def test_a_field_is_documented():
    @documented(declared(Extended))
    def function():
        """{options}"""

    assert "line_width : number, default 1.0\n    The width of lines." in function.__doc__


@pytest.mark.parametrize(
    ("function", "keywords"),
    [
        (scoreviz.explain, "scene eta loss formula negative set labels link compare weight"),
        (scoreviz.explain, "threshold precision probe terms plot plots zoom log"),
        (scoreviz.train, "demo data truth curve points seed noise outlier outliers model"),
        (scoreviz.train, "capacity penalty steps step formula compare scene"),
        (scoreviz.explain_classes, "scene eta loss link weight plot zoom"),
        (
            scoreviz.figure,
            "size dpi theme style title titles caption font_size columns callouts legend "
            "rename outline_text",
        ),
    ],
)
def test_help_names_every_keyword(function, keywords):
    names = [line.split(" : ")[0] for line in function.__doc__.splitlines() if " : " in line]
    assert set(keywords.split()) <= set(", ".join(names).split(", "))
