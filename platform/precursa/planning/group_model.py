"""Merges the two rankings of a fine-tuned model: the group's network gives its route, and the base's routes follow.

So the base's ranking is never overwritten, and the group's routes only push it down a place.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.familiarity import Familiarity
from precursa.features.families import cation_shares
from precursa.model.bundle import Bundle
from precursa.planning.candidates import Candidate

_LIKELY = 0.15  # a lesser route of the group's network is a mix of two styles more often than a habit
_BASE_SHARE = 0.5  # of what the group's routes leave; the rest is for variations on those, which are not listed
_HABIT_USES = 8  # that make a habit, in a group that keeps to one bottle only half of the time
_RUNNER_UP = 0.25  # of the probability of the base's first route, for a group's route that may not lead


@dataclass(frozen=True, slots=True)
class Change:
    """What a group's network changes for one target."""

    routes: Sequence[Candidate] = ()
    scale: float = 1.0  # of the base's probabilities

    def before(self, base: Iterable[Candidate], allows: Callable[[Sequence[Reagent]], bool]) -> list[Candidate]:
        """The group's routes that the limits allow, and the base's others, likeliest first."""
        if not self.routes:
            return list(base)
        given = {frozenset(route.reagents) for route in self.routes}
        others = [_scaled(route, self.scale) for route in base if frozenset(route.reagents) not in given]
        routes = [*(route for route in self.routes if allows(route.reagents)), *others]
        return sorted(routes, key=lambda route: -route.probability)


class GroupModel:
    """Decides where a group's routes and firings are used in place of the base's.

    A bundle that was stored without families keeps the wider reach that it was scored with.
    """

    def __init__(self, bundle: Bundle, base: Bundle) -> None:
        self._families = bundle.families
        self._uses = Counter(bundle.vocabulary) - Counter(base.vocabulary)
        self._elements_used = Familiarity(bundle.familiarity.papers - base.familiarity.papers)
        sources: defaultdict[frozenset[str], Counter[Reagent]] = defaultdict(Counter)
        for reagent, uses in self._uses.items():
            sources[reagent.elements - GAS_FORMING][reagent] = uses
        self._least_uses = _HABIT_USES * odds_of_switching(sources.values())

    def is_near(self, target: Formula) -> bool:
        """Whether `target` is in the group's families; with none stored, whether it has used most of the cations."""
        if self._families:
            return self._families.includes(target)
        cations = cation_shares(target)
        used = self._elements_used.known(target) & cations.keys()
        return round(sum(cations[element] for element in used), 9) > 0.5

    def change(self, target: Formula, own: Sequence[Candidate], base: Sequence[Candidate]) -> Change:
        """`own` and `base` are the routes of the two networks, best first."""
        usual = set(base[0].reagents) if base else set()
        least_for_first = min(_LIKELY, base[0].probability) if base else 0.0
        likely = []
        for place, route in enumerate(own):
            is_likely = route.probability >= (_LIKELY if place else least_for_first)
            if is_likely and all(self._may_offer(reagent, target) for reagent in set(route.reagents) - usual):
                likely.append(route)
        departures = [route for route in likely if set(route.reagents) != usual]
        if not departures:
            return Change()

        uses = max((self._uses[reagent] for reagent in set(departures[0].reagents) - usual), default=inf)
        if base and not (uses >= self._least_uses and self.is_near(target)):
            departures = [_scaled(route, _RUNNER_UP * base[0].probability) for route in departures]
            return Change(departures, 1 - sum(route.probability for route in departures))
        if self._families and uses < inf:
            trust = uses / (uses + 0.5)  # the network is as sure after one use as after fifty
            likely = [_scaled(route, trust) if route in departures else route for route in likely]
        return Change(likely, _BASE_SHARE * max(0.0, 1 - sum(route.probability for route in likely)))

    def _may_offer(self, reagent: Reagent, target: Formula) -> bool:
        if self._families:
            return self._families.may_offer(reagent, target)
        return reagent in self._uses


def odds_of_switching(choices: Iterable[Counter[Reagent]]) -> float:
    """The odds that two uses of an element are from different bottles, given the uses of each element's sources."""
    repeated = [counts for counts in choices if counts.total() > 1]
    agreeing = sum(count * (count - 1) / (counts.total() - 1) for counts in repeated for count in counts.values())
    chance_of_same = (agreeing + 1) / (sum(counts.total() for counts in repeated) + 2)
    return (1 - chance_of_same) / chance_of_same


def _scaled(route: Candidate, factor: float) -> Candidate:
    return Candidate(route.reagents, factor * route.probability)
