"""The presenter's keys for the loss and the link, which are the same in any workspace."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from scoreviz.core.errors import InputError
from scoreviz.gui.store import Store
from scoreviz.gui.workspace import PresenterKeys
from scoreviz.model.loss_choice import another_loss
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import MATCHED, STANDARD_LINKS


def _after(names: Sequence[str], present: str, steps: int) -> str:
    return names[(names.index(present) + steps) % len(names)] if present in names else names[0]


def choice_keys(
    store: Store[Any, Any], losses: Sequence[str], links: Sequence[str]
) -> list[PresenterKeys]:
    """Return the keys that step through the `loss` and the `link` of the store's scene."""

    def step_loss(steps: int) -> None:
        store.edit(loss=_after(losses, store.scene.loss.name, steps))

    def next_link() -> None:
        store.edit(link=_after(links, store.scene.link.name, 1))

    return [
        PresenterKeys(
            "↑ ↓ loss", {"Up": partial(step_loss, -1), "Down": partial(step_loss, 1)}, "loss"
        ),
        PresenterKeys("L link", {"L": next_link}, "link"),
        PresenterKeys("M matching link", {"M": partial(store.edit, link=MATCHED)}, "link"),
    ]


def loss_keys(store: Store[Any, Any]) -> list[PresenterKeys]:
    """Return the keys for a two-class scene, which has a `loss`, a `link` and `compare`."""

    def toggle_comparison() -> None:
        with suppress(InputError):  # other things that are compared may leave no room
            store.edit(compare=None if store.scene.compare else another_loss([store.scene.loss]))

    return [
        *choice_keys(store, list(LOSSES), [MATCHED, *STANDARD_LINKS]),
        PresenterKeys("C compare", {"C": toggle_comparison}, "more"),
    ]
