"""Chooses, in plain floats, the scores at which to examine a formula so that no feature is missed.

A pole, a step or a narrow dip lies where some inner part, such as t − 3, changes sign or turns
round. Those scores are the knots. The search is quick enough to follow a slider, but is no proof.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from scoreviz.model.formula.arrays import value_and_slope
from scoreviz.model.formula.reading.tree import COMPARISONS, Node, number_node
from scoreviz.model.functions import Floats, sorted_union

_SIZES = sorted_union(np.arange(193) / 24, np.logspace(-7, 8, 151), np.logspace(-60, 60, 121))
GRID = sorted_union(_SIZES, -_SIZES) + 0.0
_AROUND = 1 + np.outer([-1, 1], np.logspace(-15, 0, 61)).ravel()
_CUTS, _ZOOMS = np.linspace(0, 1, 257), 7  # together they reach a float's last digit
_PASSES = 3  # two roots close together show only beside the turning point between them
_MOST_ROOTS = 20  # of one part in one pass; rounding can make any number of them far out


@lru_cache(maxsize=32)
def knots_and_scores(tree: Node) -> tuple[list[float], Floats]:
    """Return a formula's knots, and scores that cover the line and crowd around each knot."""
    knots, scores = [0.0], GRID
    parts = [part for part in dict.fromkeys(_inner_parts(tree)) if not part.constant]
    for _ in range(_PASSES):
        known = len(knots)
        for part in parts:
            for order, values in enumerate(value_and_slope(part, scores)):
                knots += _new_roots(part, order, scores, values, sorted(knots))
        if len(knots) == known:
            break
        scores = sorted_union(scores, knots, np.outer(knots, _AROUND))
    return knots, scores


def _inner_parts(tree: Node) -> Iterator[Node]:
    """Yield the parts that can reach zero although their arguments do not."""
    for node in tree.walk():
        if node.op in ("+", "-", "log", "log2"):
            yield node
        elif node.op == "log1p":
            yield Node("+", (number_node(1), *node.args))
        elif node.op in ("max", "min", *COMPARISONS):
            yield from (Node("-", (node.args[0], other)) for other in node.args[1:])


def _new_roots(
    part: Node, order: int, scores: Floats, values: Floats, knots: list[float]
) -> list[float]:
    """Find where a part (order 0) or its derivative (order 1) changes sign, away from any knot."""
    signed = np.abs(values) > 0
    scores, signs = scores[signed], np.sign(values[signed])
    unexplained = np.searchsorted(knots, scores[:-1]) == np.searchsorted(knots, scores[1:], "right")
    at = np.flatnonzero((signs[:-1] != signs[1:]) & unexplained)
    if not at.size:
        return []
    at = at[np.argsort(np.abs(scores[at]))[:_MOST_ROOTS]]
    low, high, rows = scores[at], scores[at + 1], np.arange(at.size)
    for _ in range(_ZOOMS):
        cuts = low[:, None] + np.outer(high - low, _CUTS)
        changed = np.sign(value_and_slope(part, cuts)[order]) != signs[at, None]
        changed[:, 0], changed[:, -1] = False, True
        first = changed.argmax(axis=1)
        low, high = cuts[rows, first - 1], cuts[rows, first]
    return list(high.tolist())
