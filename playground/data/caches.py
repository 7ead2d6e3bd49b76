"""The caches that may hold a user's data, so that deleting the data can empty them all."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")
_clearers: list[Callable[[], None]] = []


def cached(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        remembering = lru_cache(size)(function)
        _clearers.append(remembering.cache_clear)
        return cast(Callable[P, T], remembering)

    return decorate


def clear_all() -> None:
    for clear in _clearers:
        clear()
