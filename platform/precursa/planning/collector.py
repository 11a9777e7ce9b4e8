"""Keeps Python's cycle collector from running while a batch of answers is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Answers hold no cycles, yet their number sets off walks over all of PyTorch's objects: a fifth of ranking."""
    if not gc.isenabled():  # by the user, or by another thread, which will turn it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
