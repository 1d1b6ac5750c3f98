"""The presenter's keys for η, the loss and the link, which are the same in any workspace."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from scoreviz.core.errors import InputError
from scoreviz.gui.store import Store
from scoreviz.gui.workspace import PresenterKeys, TypedOption
from scoreviz.model.loss_choice import another_loss, parse_formula
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import MATCHED, STANDARD_LINKS, link_parameters, link_title

_NAME_WITH_SETTINGS = re.compile(r"[A-Za-z_]{2}[A-Za-z_ -]*(:.*)?")


def _after(names: Sequence[str], present: str, steps: int) -> str:
    return names[(names.index(present) + steps) % len(names)] if present in names else names[0]


def _name_or_formula(text: str) -> object:
    is_name = _NAME_WITH_SETTINGS.fullmatch(text) and not text.startswith("lambda ")
    return text if is_name else parse_formula(text)


def eta_keys(example: str) -> PresenterKeys:
    """Return the key that asks for η."""
    return PresenterKeys(
        "E type η", {"E": TypedOption("eta", "True probability η", example)}, "eta"
    )


def choice_keys(
    store: Store[Any, Any], loss: TypedOption, link: TypedOption, links: Sequence[str]
) -> list[PresenterKeys]:
    """Return the keys that choose the scene's loss and link. L steps through `links`."""

    def step_loss(steps: int) -> None:
        store.edit(loss=_after(list(loss.titles), store.scene.loss.name, steps))

    def next_link() -> None:
        store.edit(link=_after(links, store.scene.link.name, 1))

    return [
        PresenterKeys(
            "↑ ↓ loss", {"Up": partial(step_loss, -1), "Down": partial(step_loss, 1)}, "loss"
        ),
        PresenterKeys("F find loss", {"F": loss}, "loss"),
        PresenterKeys("L link", {"L": next_link}, "link"),
        PresenterKeys("Q find link", {"Q": link}, "link"),
        PresenterKeys("M matching link", {"M": partial(store.edit, link=MATCHED)}, "link"),
    ]


def loss_keys(store: Store[Any, Any]) -> list[PresenterKeys]:
    """Return the keys for a two-class scene, which has a `loss`, a `link` and `compare`."""

    def toggle_comparison() -> None:
        with suppress(InputError):  # other things that are compared may leave no room
            store.edit(compare=None if store.scene.compare else another_loss([store.scene.loss]))

    losses = {name: entry.title for name, entry in LOSSES.items()}
    links = {name: link_title(name) for name in link_parameters()}
    loss = TypedOption("loss", "Loss", "hinge, focal:gamma=3 or exp(-2t)", losses, _name_or_formula)
    link = TypedOption("link", "Link", "probit, logistic:scale=2 or 0.5 + 0.5*tanh(t)", links)
    return [
        *choice_keys(store, loss, link, [MATCHED, *STANDARD_LINKS]),
        PresenterKeys("C compare", {"C": toggle_comparison}, "more"),
    ]
