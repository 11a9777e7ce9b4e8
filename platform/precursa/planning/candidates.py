"""A set of reagents on its way through ranking, before it becomes a `Route`."""

from dataclasses import dataclass

from precursa.chemistry.reagents.identity import Reagent


@dataclass(slots=True)
class Candidate:
    reagents: tuple[Reagent, ...]
    probability: float
    traits: int | None = None  # by the bounds, if the sieve has added them up
    balances: bool = False  # if the sieve could tell
