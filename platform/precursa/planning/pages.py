"""A list of routes grows by fixed pages, each from a search of its own, so that `top` changes no answer.

A wider search finds other sets. So `top` only says how many pages are needed.
"""

from collections.abc import Sequence
from math import inf

_PAGE_ENDS = (5, 10, 20, 50)
_UNSEEN_TAIL = 3  # the sets after a full page are together taken to weigh this many times its last

FIRST_PAGE = _PAGE_ENDS[0]


def page_ends(top: int) -> list[int]:
    """Where each page ends, up to the first that holds `top` routes."""
    ends = []
    for end in _PAGE_ENDS:
        ends.append(end)
        if end >= top:
            return ends
    return [*ends, top]


def shares_among(probabilities: Sequence[float]) -> list[float]:
    """Shares in proportion to the probabilities. A full page leaves some over for the next, asked for or not."""
    shares: list[float] = []
    left, scale = 1.0, inf
    for end in page_ends(len(probabilities)):
        page = probabilities[len(shares) : end]
        if not sum(page):
            return [*shares, *probabilities[len(shares) :]]
        scale = min(scale, left / with_tail(page, is_full=len(probabilities) >= end))
        shares += [scale * probability for probability in page]
        left -= scale * sum(page)
    return shares


def with_tail(page: Sequence[float], is_full: bool) -> float:
    """The probability of a page and of all that may follow it."""
    return sum(page) + _UNSEEN_TAIL * page[-1] if is_full else sum(page)
