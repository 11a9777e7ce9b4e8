"""Guess the capitals of a formula that was typed in the wrong case: licoo2 is LiCoO2."""

import re
from functools import lru_cache

from precursa.chemistry.elements import INDEX
from precursa.knowledge.elements import element_class

_NEVER_MEANT = element_class("never_meant_in_lower_case")
_TOO_MANY_LETTERS = 20  # in a row; no formula has so many, and the search would be slow


def recased(text: str) -> str | None:
    """The text with its letters capitalised as common elements. None if they cannot be, or already are."""
    runs = re.split(r"([A-Za-z]+)", text)  # the letters are at the odd positions
    for index in range(1, len(runs), 2):
        if _is_symbols(runs[index]):
            continue
        letters = runs[index].lower()
        if len(letters) >= _TOO_MANY_LETTERS:
            return None
        ends_in_oxygen = index == len(runs) - 2 and letters.endswith("o")  # caco3 is a carbonate, not CaCo3
        symbols = _as_symbols(letters[:-1] if ends_in_oxygen else letters)
        if symbols is None:
            return None
        runs[index] = symbols + "O" if ends_in_oxygen else symbols
    meant = "".join(runs)
    return None if meant == text else meant


def _is_symbols(letters: str) -> bool:
    symbols = re.findall("[A-Z][a-z]?", letters)
    return "".join(symbols) == letters and all(symbol in INDEX for symbol in symbols)


@lru_cache(maxsize=256)
def _as_symbols(letters: str) -> str | None:
    """Small letters as a run of symbols, taking one of two letters wherever the rest can then be read."""
    if not letters:
        return ""
    for length in (2, 1):
        symbol = letters[:length].title()
        if symbol not in INDEX or symbol in _NEVER_MEANT:
            continue
        rest = _as_symbols(letters[length:])
        if rest is not None:
            return symbol + rest
    return None
