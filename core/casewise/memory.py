"""Keeping bulk work quick."""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the cycle collector, which would walk every new row again and again and free none of them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Memory:
    """The latest few values that a screen asks for on every click. A key must cover all that went into its value."""

    def __init__(self, size: int) -> None:
        self._slot = lru_cache(size)(lambda _key: list[Any]())
        self.clear = self._slot.cache_clear

    def __call__[T](self, key: Hashable, make: Callable[[], T]) -> T:
        if not (slot := self._slot(key)):
            slot.append(make())
        return slot[0]


remembered = Memory(20)


def settle() -> None:
    """For a server that has loaded its code: never walk that again, and collect seldom but in full."""
    gc.freeze()
    gc.set_threshold(50_000, 3, 3)
