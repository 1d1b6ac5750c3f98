"""Defines the catalogue of losses, and the decorator that adds a loss to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from scoreviz.model.losses.loss import Loss

Built = TypeVar("Built")


@dataclass(frozen=True)
class Parameter:
    """A number that a loss or link takes, with its range and the step of its control."""

    symbol: str
    default: float
    low: float
    high: float
    step: float
    switch: str = ""  # if it is left out until asked for: the words that ask for it
    slider: tuple[float, float] | None = None  # the slider's ends, if not `low` and `high`


@dataclass(frozen=True)
class CatalogueEntry(Generic[Built]):
    """A loss's title, the function that builds it, and its group in the selector."""

    title: str
    build: Callable[..., Built]
    parameters: dict[str, Parameter] = field(default_factory=dict)
    group: str = ""


LOSSES: dict[str, CatalogueEntry[Loss]] = {}


def loss(
    title: str, group: str, **parameters: Parameter
) -> Callable[[Callable[..., Loss]], CatalogueEntry[Loss]]:
    """Add a loss to the catalogue, under the name of the function that builds it."""

    def register(build: Callable[..., Loss]) -> CatalogueEntry[Loss]:
        name = build.__name__.removesuffix("_loss")
        return LOSSES.setdefault(name, CatalogueEntry(title, build, parameters, group))

    return register
