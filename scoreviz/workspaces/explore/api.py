"""The Python function `explain`, and the command `scoreviz explain`."""

import argparse
from typing import Any

from scoreviz.core.arguments import add_json_option, add_options, given_options
from scoreviz.core.console import print_result
from scoreviz.core.options import documented
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.scenes.kind import scene_options
from scoreviz.workspaces.explore.result import Explanation, explanation_of
from scoreviz.workspaces.explore.scene_kind import KIND

PURPOSE = "print the findings"
OPTIONS = scene_options(Scene)


@documented(OPTIONS)
def explain(**options: Any) -> Explanation:
    """Find the minimizer of a loss at η, the probability that a link reports, and the findings.

    Every parameter is an optional keyword. A number may be an int, a float, a Fraction, or text
    such as '3/4', '75%' or '1e-9'. A float is taken as the simple fraction that it rounds from,
    such as 2/3, if there is one with a denominator of at most 1000.

    Parameters
    ----------
    {options}

    Returns
    -------
    Explanation
        The numbers and findings. `print` it for text, or take `to_dict()` for JSON.

    Raises
    ------
    InputError
        If a keyword, value, formula or scene file cannot be used.

    Examples
    --------
    >>> round(explain(eta="3/4", loss="exponential", link="logistic").probability, 3)
    0.634
    """
    return explanation_of(analyze(KIND.from_keywords(options)))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "the scene", OPTIONS)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    print_result(explain(**given_options(arguments, OPTIONS)), arguments.json)
