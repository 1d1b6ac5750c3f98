"""Finds the catalogue's loss or link that a typed or made one agrees with.

Two functions agree if they share eight digits at every score tried: a wide grid, and many scores
around each knot of a typed formula. That is a search, and no proof. A loss's parameters are tried
at their defaults and at the numbers that the formula holds, and a link's at their defaults. The
Beta family's are worked out from the loss's derivative.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product

import numpy as np

from scoreviz.core.errors import InputError
from scoreviz.model.formula.arrays import GRID, knots_and_scores
from scoreviz.model.formula.reading.tree import Node
from scoreviz.model.functions import Floats, evaluate, log_sigmoids, sorted_union
from scoreviz.model.link_choice import LinkChoice, link_for
from scoreviz.model.loss_choice import Formula, LossChoice, read_formula
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.losses.loss import Loss
from scoreviz.model.specs import MATCHED, Spec, build_loss, link_parameters, parse_loss

_Sides = Callable[[Floats], tuple[Floats, Floats]]  # ℓ₊ and ℓ₋, or q and 1 − q

_FIRST_TRIED = np.array([-1.3, 0.3, 2.1])  # these rule out nearly every candidate, cheaply
_FARTHEST = 1e8
_TOLERANCE = 1e-8
_NUDGE = 1e-14  # moves a score by its rounding, which matters where a side reaches zero
_NEGLIGIBLE = 1e-280
_MOST_NUMBERS = 6


@lru_cache(maxsize=64)
def equivalent_loss(choice: LossChoice, loss: Loss) -> Spec | None:
    """Return the named loss that `loss` agrees with, or None. A named `choice` gives None."""
    if isinstance(choice, Spec):
        return None
    read = read_formula(choice) if isinstance(choice, Formula) else None
    trees = [tree for tree in (read.positive, read.negative) if tree] if read else []
    candidates = chain(_candidate_losses(trees), _beta_like(loss))
    found = _first_agreeing(loss.terms, trees, candidates, _loss_sides)
    return found and parse_loss(found)  # without the settings that are at their defaults


@lru_cache(maxsize=64)
def equivalent_link(choice: LinkChoice) -> Spec | None:
    """Return the named link that a typed one agrees with, or None. A named one gives None."""
    if isinstance(choice, Spec):
        return None
    candidates = (Spec(name) for name in link_parameters() if name != MATCHED)
    return _first_agreeing(_link_sides(choice), [choice.tree], candidates, _link_sides)


def same_links(links: Sequence[LinkChoice]) -> list[list[LinkChoice]]:
    """Group the links that are one function, in their order. The matching link stands alone."""
    groups: dict[LinkChoice, list[LinkChoice]] = {}
    for link in links:
        plain = equivalent_link(link) or link
        if isinstance(plain, Spec) and plain.name != MATCHED:
            earlier = [each for each in groups if isinstance(each, Spec) and each.name != MATCHED]
            plain = _first_agreeing(_link_sides(plain), [], earlier, _link_sides) or plain
        groups.setdefault(plain, []).append(link)
    return list(groups.values())


def _loss_sides(spec: Spec) -> _Sides:
    return build_loss(spec).terms


def _link_sides(choice: LinkChoice) -> _Sides:
    link = link_for(choice)
    return lambda t: (link.probability(t), evaluate(link.function.complement, t))


def _candidate_losses(trees: list[Node]) -> Iterator[Spec]:
    """Yield each loss at its defaults, and then with the trees' numbers as its parameters."""
    yield from map(Spec, LOSSES)
    numbers = (node.number for tree in trees for node in tree.walk() if node.op == "number")
    values = [*dict.fromkeys(numbers)][:_MOST_NUMBERS]
    for name, entry in LOSSES.items():
        if sum(not p.switch for p in entry.parameters.values()) != 1:
            continue  # too many combinations to try
        options: list[list[tuple[str, Fraction] | None]] = [
            [None, *((key, value) for value in values if p.low <= value <= p.high)]
            for key, p in entry.parameters.items()
        ]
        for settings in filter(any, product(*options)):
            yield Spec(name, tuple(filter(None, settings)))


def _beta_like(loss: Loss) -> Iterator[Spec]:
    """Yield the Beta loss whose ℓ₊′ = −σ(t)^α σ(−t)^(β+1) is this loss's, if there is one."""
    logs = np.transpose(log_sigmoids(_FIRST_TRIED))
    found = evaluate(lambda t: np.log(-loss.derivative(t)), _FIRST_TRIED)
    if not np.isfinite(found).all():
        return
    powers = np.linalg.solve(logs[1:], found[1:])
    if abs(logs[0] @ powers - found[0]) <= _TOLERANCE:  # the third score tests them
        with suppress(InputError):  # outside the family's range
            yield parse_loss("beta:alpha={:.10f},beta={:.10f}".format(*powers - [0, 1]))


@lru_cache(maxsize=512)
def _first_values(sides_of: Callable[[Spec], _Sides], spec: Spec) -> Floats:
    return np.array(sides_of(spec)(_FIRST_TRIED))


def _first_agreeing(
    sides: _Sides, trees: list[Node], candidates: Iterable[Spec], sides_of: Callable[[Spec], _Sides]
) -> Spec | None:
    first = np.array(sides(_FIRST_TRIED))
    for spec in candidates:
        if np.abs(_first_values(sides_of, spec) - first).max() <= _TOLERANCE:
            t = sorted_union(GRID, *(knots_and_scores(tree)[1] for tree in trees))
            if _agree(sides, sides_of(spec), t[np.abs(t) <= _FARTHEST]):
                return spec
    return None


def _agree(sides: _Sides, named: _Sides, t: Floats) -> bool:
    found, expected, nudged = np.array(sides(t)), np.array(named(t)), named(t * (1 + _NUDGE))
    with np.errstate(all="ignore"):
        slack = _TOLERANCE * np.abs(expected) + np.abs(nudged - expected) + _NEGLIGIBLE
        close = np.abs(found - expected) <= np.nan_to_num(slack, posinf=0)
    beyond_floats = ~(np.abs(found) < 1 / _NEGLIGIBLE) & ~(np.abs(expected) < 1 / _NEGLIGIBLE)
    return bool(np.all(close | beyond_floats | np.isnan(found)))
