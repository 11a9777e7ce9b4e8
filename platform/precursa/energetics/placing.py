"""Where a target stands in the table: its own entry, or the known phases that it derives from."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from precursa.chemistry.formula import Formula
from precursa.energetics.hosts import hosts, hosts_of_each, is_whole
from precursa.energetics.hull import System, system
from precursa.energetics.table import Phase, table

_WORTH_BATCHING = 8


class Placed:
    """The place in the table of an anhydrous target whose elements the table covers."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.listed = None if formula.unknown - {"O"} else table().find(formula.amounts)

    @property
    def system(self) -> System:
        return system(self.formula.amounts)

    @property
    def is_compound(self) -> bool:
        """Whether it has an entry of its own that is not just one member of a solid solution."""
        return self.listed is not None and (self.listed.known or is_whole(self.formula.amounts))

    @cached_property
    def hosts(self) -> list[Phase]:
        """Its own entry if it is a compound, or the end members of which it is a solid solution, the closest first."""
        if self.is_compound:
            return self.own_entries
        return hosts(self.formula.amounts) or self.own_entries

    @property
    def closest_host(self) -> Phase | None:
        return self.hosts[0] if self.hosts else None

    @property
    def own_entries(self) -> list[Phase]:
        """Its own entry in a list, which is empty if it has none."""
        return [self.listed] if self.listed else []


@lru_cache(maxsize=2048)
def placed(formula: Formula) -> Placed:
    return Placed(formula)


def place_together(formulas: Sequence[Formula]) -> None:
    """Finds the hosts of many targets at once, ahead of the questions about each."""
    places = [placed(formula) for formula in formulas if not table().lacks(formula.amounts)]
    solid_solutions = [place for place in places if not place.is_compound]
    if len(solid_solutions) < _WORTH_BATCHING:
        return
    found = hosts_of_each([place.formula.amounts for place in solid_solutions])
    for place, its_hosts in zip(solid_solutions, found, strict=True):
        place.hosts = its_hosts or place.own_entries
