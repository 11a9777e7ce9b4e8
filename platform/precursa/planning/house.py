"""A fine-tuned model has two networks. The group's gives the route in its own style; the base's routes follow.

So the base's ranking is never overwritten, and the group's routes only push it down a place.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from precursa.chemistry.reagents.identity import Reagent
from precursa.planning.results import Route

_LIKELY = 0.15  # a lesser route of the group's network is a mix of two styles more often than a habit
_BASE_SHARE = 0.5  # of what the group's routes leave; the rest is for variations on those, which are not listed


@dataclass(slots=True)
class House:
    """What a group's network changes for one target."""

    routes: list[Route] = field(default_factory=list)
    scale: float = 1.0  # of the base's probabilities

    @classmethod
    def of(cls, own: Sequence[Route], base: Sequence[Route], shelf: frozenset[Reagent]) -> "House":
        """`shelf` is what the group has used. Where its network departs from the base otherwise, that is no habit."""
        usual = set(base[0].reagents if base else ())
        least = min(_LIKELY, base[0].probability if base else 0.0)
        likely = [one for place, one in enumerate(own) if one.probability >= (_LIKELY if place else least)]
        likely = [one for one in likely if shelf.issuperset(set(one.reagents) - usual)]
        if all(set(one.reagents) == usual for one in likely):
            return cls()
        return cls(likely, _BASE_SHARE * max(0.0, 1 - sum(one.probability for one in likely)))

    def before(self, base: Iterable[Route], allowed: Sequence[Route]) -> list[Route]:
        """The group's allowed routes and the base's others, likeliest first."""
        given = {frozenset(one.reagents) for one in self.routes}
        others = [one for one in base if frozenset(one.reagents) not in given]
        for one in others:
            one.probability = one.share = self.scale * one.probability
        routes = [*(one for one in self.routes if one in allowed), *others]
        return sorted(routes, key=lambda one: -one.probability) if given else routes
