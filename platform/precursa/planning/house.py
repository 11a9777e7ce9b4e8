"""A fine-tuned model has two networks. The group's gives the route in its own style; the base's routes follow.

So the base's ranking is never overwritten, and the group's routes only push it down a place.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.familiarity import Familiarity
from precursa.model.bundle import Bundle
from precursa.planning.results import Route

_LIKELY = 0.15  # a lesser route of the group's network is a mix of two styles more often than a habit
_BASE_SHARE = 0.5  # of what the group's routes leave; the rest is for variations on those, which are not listed
_HABIT_USES = 8  # that make a habit, in a group that keeps to one bottle only half of the time
_RUNNER_UP = 0.25  # of the probability of the base's first route, for a group's route that may not lead


@dataclass(slots=True)
class Change:
    """What a group's network changes for one target."""

    routes: list[Route] = field(default_factory=list)
    scale: float = 1.0  # of the base's probabilities

    def before(self, base: Iterable[Route], allowed: Sequence[Route]) -> list[Route]:
        """The group's allowed routes and the base's others, likeliest first."""
        given = {frozenset(one.reagents) for one in self.routes}
        others = [one for one in base if frozenset(one.reagents) not in given]
        for one in others:
            one.probability = one.share = self.scale * one.probability
        routes = [*(one for one in self.routes if one in allowed), *others]
        return sorted(routes, key=lambda one: -one.probability) if given else routes


class House:
    """The reagents and the elements that a group has used: what its bundle counts beyond the base."""

    def __init__(self, bundle: Bundle, base: Bundle) -> None:
        self._uses = Counter(bundle.vocabulary) - Counter(base.vocabulary)
        self._field = Familiarity(bundle.familiarity.papers - base.familiarity.papers)
        sources: defaultdict[frozenset[str], Counter[Reagent]] = defaultdict(Counter)
        for one, uses in self._uses.items():
            sources[one.elements - VOLATILE][one] = uses
        self._habit_uses = _HABIT_USES * fickleness(sources.values())

    def is_near(self, target: Formula) -> bool:
        """Whether most of its cations are elements that the group has used with such anions."""
        cations = {each: amount for each, amount in target.amounts.items() if each not in VOLATILE} or target.amounts
        used = self._field.known(target)
        return 2 * sum(cations[each] for each in used & cations.keys()) > sum(cations.values())

    def change(self, target: Formula, own: Sequence[Route], base: Sequence[Route]) -> Change:
        """Where the group's network departs from the base by a reagent that the group never used, that is no habit."""
        usual = set(base[0].reagents if base else ())
        least = min(_LIKELY, base[0].probability if base else 0.0)
        likely = [one for place, one in enumerate(own) if one.probability >= (_LIKELY if place else least)]
        likely = [one for one in likely if self._uses.keys() >= set(one.reagents) - usual]
        if not (others := [one for one in likely if set(one.reagents) != usual]):
            return Change()
        uses = max((self._uses[one] for one in set(others[0].reagents) - usual), default=inf)
        if not base or (uses >= self._habit_uses and self.is_near(target)):
            return Change(likely, _BASE_SHARE * max(0.0, 1 - sum(one.probability for one in likely)))
        for one in others:
            one.probability = one.share = _RUNNER_UP * base[0].probability * one.probability
        return Change(others, 1 - sum(one.probability for one in others))


def fickleness(choices: Iterable[Counter[Reagent]]) -> float:
    """The odds that two uses of an element are from different bottles, given the uses of each element's sources."""
    repeated = [counts for counts in choices if counts.total() > 1]
    agreeing = sum(count * (count - 1) / (each.total() - 1) for each in repeated for count in each.values())
    loyalty = (agreeing + 1) / (sum(each.total() for each in repeated) + 2)
    return (1 - loyalty) / loyalty
