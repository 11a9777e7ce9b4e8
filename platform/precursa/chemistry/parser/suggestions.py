"""The one place that says "did you mean": only of a text that can be read and keeps all else that was typed."""

import re
from collections.abc import Callable

from precursa.errors import InputError

_MOST_REPAIRS = 8


class SlipError(InputError):
    """A mistake in one `part` of a text, with what may be `meant` there and the advice to give `otherwise`."""

    def __init__(self, cause: str, part: str = "", meant: str | None = None, otherwise: str = "") -> None:
        super().__init__(cause)
        self.part, self.meant, self.otherwise = part, meant, otherwise


def explained(slip: SlipError, spellings: list[str], read: Callable[[str], object]) -> str:
    """The cause, with the first of the `spellings` of the whole text that can be repaired until `read` accepts it."""
    meant = next(filter(None, (_repaired(text, slip, read) for text in spellings)), None)
    advice = f"did you mean {meant}?" if meant else slip.otherwise
    return f"{slip}; {advice}" if advice else str(slip)


def _repaired(text: str, slip: SlipError, read: Callable[[str], object]) -> str | None:
    for _ in range(_MOST_REPAIRS):  # Ca3(P04)2·2H20 needs two
        if not slip.meant or not (place := _find(slip.part, text)):
            return None
        text = text[: place.start()] + slip.meant.replace("|", "-") + text[place.end() :]
        try:
            read(text)
        except SlipError as another:
            slip = another
        except InputError:
            return None
        else:
            return text
    return None


def _find(part: str, text: str) -> re.Match[str] | None:
    """Where a punctuated part stands in the text, in which its spaces, dots and brackets may differ."""
    signs = " ?+".join(sign if sign.isalnum() else r"\W?+" for sign in part)
    return re.search(rf"(?<![A-Za-z])(?! ){signs}(?![A-Za-z])", text)
