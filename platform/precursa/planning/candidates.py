"""A set of reagents on its way through ranking, before it becomes a `Route`."""

from dataclasses import dataclass

from precursa.chemistry.reagents.identity import Reagent


@dataclass(slots=True)
class Candidate:
    reagents: tuple[Reagent, ...]
    probability: float
    is_cleared: bool = False  # the sieve found that it balances and concerns no rule
