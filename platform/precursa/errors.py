"""The one exception that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user can put right. The message is one line that names the cause."""


@contextmanager
def naming(what: object) -> Iterator[None]:
    """Say which option or file an error in this block is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """Turn the system's refusal of a file into `what`, followed by its cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{what}: {error.strerror or error}") from error
