"""Keeping bulk work quick."""

import gc
from collections.abc import Iterator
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


@lru_cache(16)
def remembered(_key: str) -> list[Any]:
    """A place for one value that a screen asks for on every click. The key must cover all that went into it."""
    return []
