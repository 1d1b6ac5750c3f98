"""A cache for work that reports progress, and so cannot use `lru_cache` as it is."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import TypeVar

from scoreviz.core.progress import Progress

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Work = Callable[[Key, Progress], Value]


def remembered(most: int) -> Callable[[Work[Key, Value]], Work[Key, Value]]:
    """Keeps the last few results by key alone. Work that fails or is cancelled leaves none."""

    def decorate(work: Work[Key, Value]) -> Work[Key, Value]:
        @lru_cache(maxsize=most)
        def slot(_key: Key) -> list[Value]:
            return []

        @wraps(work)
        def recalled(key: Key, progress: Progress) -> Value:
            if not (kept := slot(key)):
                kept.append(work(key, progress))
            return kept[0]

        return recalled

    return decorate
