"""The groups of options that several commands share."""

import argparse
from pathlib import Path
from typing import Any, cast

from scoreviz.plotting.export.page import Page, PageOptions, parse_page
from scoreviz.scenes.keywords import Options


def add_scene_options(parser: argparse.ArgumentParser) -> None:
    """The options that `scene_options` reads."""
    group = parser.add_argument_group("the scene")
    add = group.add_argument
    add("--scene", metavar="FILE", help="start from a saved scene, or an exported PNG or SVG")
    add("--eta", help="class probability: 0.75, 3/4, 75%% or 1e-9 (default 3/4)")
    add_loss_options(group, "overlay a loss or formula; up to five")
    add("--threshold", metavar="C", help="act when the reported probability exceeds C (default ½)")
    add("--precision", metavar="TYPE", help="round to float64, float32, float16 or bfloat16")
    add("--probe", metavar="T", help="read the risk, slope and probability at this score")
    add("--no-terms", dest="terms", action="store_false", help="hide the risk's two class terms")
    add_framing_options(group)


def add_loss_options(group: "argparse._ArgumentGroup", compare_help: str) -> None:
    add = group.add_argument
    add("--loss", help="as in exponential or focal:gamma=2 (default logistic)")
    add("--formula", help="a loss of your own, as in 'exp(-t)' or '(y-p)^2'")
    add("--negative", metavar="FORMULA", help="the loss on negatives; --formula is for positives")
    add("--set", metavar="NAME=VALUE", action="append", help="a formula's parameter (default 1)")
    add("--labels", metavar="0,1|-1,1", help="the values of y, where the formula leaves it open")
    add("--link", help="as in logistic or logistic:scale=0.5 (default matched)")
    add("--compare", metavar="LOSS", action="append", help=compare_help)
    add("--weight", metavar="W", help="weight on the positive class (default 1)")


def add_framing_options(group: "argparse._ArgumentGroup", *, log: bool = True) -> None:
    add = group.add_argument
    add("--plot", metavar="NAME", action="append", help="show this plot; repeat for more")
    add("--zoom", metavar="PLOT=L,R,B,T", action="append", help="one plot's four edges")
    if log:
        add("--log", metavar="PLOT", action="append", help="give this plot a logarithmic y axis")


def scene_options(arguments: argparse.Namespace, keywords: type = Options) -> dict[str, Any]:
    """The options that were given, as the keywords of the TypedDict `keywords`."""
    options = {
        key: value for key, value in vars(arguments).items() if key in keywords.__annotations__
    }
    if "zoom" in options:
        options["zoom"] = dict(entry.partition("=")[::2] for entry in options["zoom"])
    return options


def add_page_options(parser: argparse.ArgumentParser) -> None:
    """The options that `page_of` reads."""
    add = parser.add_argument_group("the figure").add_argument
    add("--size", help="as in 170x80mm, 6x4in, 1600x900px or 85mm")
    add("--dpi", help="resolution (default 300, or 150 for a GIF)")
    add("--theme", help="light (default) or dark")
    add("--style", help="screen (default), slides or paper")
    add("--title", metavar="TEXT", help="the figure's title; it replaces a single plot's own")
    add("--no-titles", dest="titles", action="store_false", help="leave out the plots' titles")
    add("--caption", metavar="TEXT", help='in place of the usual caption; "" removes it')
    add("--font-size", metavar="PT", help="the size of type (default: what suits the page)")


def page_of(
    arguments: argparse.Namespace, plots: int, out: Path | None, usual_size: str | None = None
) -> Page:
    """The page for this many plots in the file `out`. Raises InputError for a bad value."""
    options = {key: getattr(arguments, key, None) for key in PageOptions.__annotations__}
    kind = out.suffix[1:].lower() if out else ""
    return parse_page(cast(PageOptions, options), plots, kind, usual_size)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", default=False, help="print strict JSON")
