"""Suggest what was meant: the whole text with its slips repaired, and only if it can then be read."""

import re
from collections.abc import Callable

from precursa.errors import InputError

_MOST_REPAIRS = 8  # of one text; Ca3(P04)2·2H20 needs two


class SlipError(InputError):
    """A mistake that may be repairable.

    Args:
        cause: What is wrong, for the user.
        part: The punctuated piece of the text that holds the mistake.
        meant: What should probably stand in place of `part`, if that is known.
        otherwise: Advice for when no repair can be read.
    """

    def __init__(self, cause: str, part: str = "", meant: str | None = None, otherwise: str = "") -> None:
        super().__init__(cause)
        self.part = part
        self.meant = meant
        self.otherwise = otherwise


def with_suggestion(slip: SlipError, spellings: list[str], read: Callable[[str], object]) -> str:
    """The cause of a slip, followed by a repaired text or by the slip's own advice.

    Args:
        slip: The first mistake that was found.
        spellings: Ways to write the whole text. The first that can be repaired is suggested.
        read: Reads a text, or raises `InputError`.
    """
    for text in spellings:
        if repaired := _repair(text, slip, read):
            return f"{slip}; did you mean {repaired}?"
    return f"{slip}; {slip.otherwise}" if slip.otherwise else str(slip)


def _repair(text: str, slip: SlipError, read: Callable[[str], object]) -> str | None:
    """The text with one slip after another repaired until it can be read, or None if it never can."""
    for _ in range(_MOST_REPAIRS):
        if not slip.meant:
            return None
        place = _find(slip.part, text)
        if not place:
            return None
        text = text[: place.start()] + slip.meant.replace("|", "-") + text[place.end() :]
        try:
            read(text)
        except SlipError as next_slip:
            slip = next_slip
        except InputError:
            return None
        else:
            return text
    return None


def _find(part: str, text: str) -> re.Match[str] | None:
    """Where a punctuated part stands in the text, in which its spaces, dots and brackets may differ."""
    # Letters and digits must match. Any sign may stand for another or be missing, and a space may follow anything.
    loosely = " ?+".join(character if character.isalnum() else r"\W?+" for character in part)
    return re.search(rf"(?<![A-Za-z])(?! ){loosely}(?![A-Za-z])", text)
