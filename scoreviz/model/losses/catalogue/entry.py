"""Defines the catalogue of losses, and the decorator that adds a loss to it."""

from collections.abc import Callable
from dataclasses import dataclass

from scoreviz.model.losses.loss import Loss


@dataclass(frozen=True)
class Parameter:
    """A number that a loss or link takes, with its range and the step of its control."""

    symbol: str
    default: float
    low: float
    high: float
    step: float
    switch: str = ""  # if it is left out until asked for: the words that ask for it


@dataclass(frozen=True)
class CatalogueEntry:
    """A loss's title, its group in the selector, and the function that builds it."""

    title: str
    group: str
    build: Callable[..., Loss]
    parameters: dict[str, Parameter]


LOSSES: dict[str, CatalogueEntry] = {}


def loss(
    title: str, group: str, **parameters: Parameter
) -> Callable[[Callable[..., Loss]], CatalogueEntry]:
    """Add a loss to the catalogue, under the name of the function that builds it."""

    def register(build: Callable[..., Loss]) -> CatalogueEntry:
        name = build.__name__.removesuffix("_loss")
        return LOSSES.setdefault(name, CatalogueEntry(title, group, build, parameters))

    return register
