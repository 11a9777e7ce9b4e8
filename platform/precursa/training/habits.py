"""Which bottle a group reaches for, and the recipes that it might well make next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from precursa.chemistry.elements import GAS_FORMING, STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe, ordered
from precursa.planning.group_model import odds_of_switching

_HABIT = 0.55  # of the uses of an element
_ESTABLISHED = 0.25
_DOUBT = 4  # uses of some other source that are imagined, for a group that keeps to one only half of the time


class Habits:
    """The share of each source of an element, among targets with the same anions.

    Two uses make a habit in a group that has one bottle for everything, and mean little in a collection from many labs.
    `may_offer` says whether a reagent has been used widely enough to be put in a route to a target.
    """

    def __init__(self, recipes: Sequence[Recipe], may_offer: Callable[[Reagent, Formula], bool]) -> None:
        self._may_offer = may_offer
        uses: defaultdict[tuple[frozenset[str], str], Counter[Reagent]] = defaultdict(Counter)
        for recipe in recipes:
            for element, source in _sole_sources(recipe).items():
                uses[_anions(recipe), element][source] += 1
        doubt = _DOUBT * odds_of_switching(uses.values())
        self._shares = {
            key: {source: count / (counts.total() + doubt) for source, count in counts.items()}
            for key, counts in uses.items()
        }

    def restyled(self, route: Recipe) -> Recipe:
        """With the group's usual source for each element that has one."""
        swaps = {
            old: source
            for element, old in _sole_sources(route).items()
            for source, share in self._shares.get((_anions(route), element), {}).items()
            if share >= _HABIT and self._may_offer(source, route.target)
        }
        precursors = ordered(swaps.get(each, each) for each in route.precursors)
        changed = precursors != route.precursors and is_feasible(route.target, precursors)
        return replace(route, precursors=precursors) if changed else route

    def usual_sources(self) -> set[Reagent]:
        """The reagents that are a habit for some element, with some anions."""
        return {source for shares in self._shares.values() for source, share in shares.items() if share >= _HABIT}

    def is_typical(self, route: Recipe) -> bool:
        """Whether it has no source that the group has used only now and then, or only for other compounds."""
        for element, source in _sole_sources(route).items():
            share = self._shares.get((_anions(route), element), {}).get(source, 0)
            if share < _ESTABLISHED or not self._may_offer(source, route.target):
                return False
        return True


def recombined(recipes: Sequence[Recipe], count: int, random: np.random.Generator) -> Iterator[Recipe]:
    """A group's recipes with an element, and its source, taken from another of them: what it might well make next.

    The newcomer replaces some or all of an element of about the same charge, in a target with the same anions.
    """
    uses: defaultdict[frozenset[str], list[tuple[str, Reagent]]] = defaultdict(list)
    for recipe in recipes:
        uses[_anions(recipe)] += _sole_sources(recipe).items()
    for row in random.integers(len(recipes), size=count).tolist():
        recipe = recipes[row]
        if not (sources := _sole_sources(recipe)):
            continue
        others = uses[_anions(recipe)]
        element, source = others[random.integers(len(others))]
        if element in recipe.target.amounts:
            continue
        gaps = np.array([abs(STATES[each].in_air[0] - STATES[element].in_air[0]) for each in sources])
        leaving = list(sources)[random.choice(len(gaps), p=np.exp(-2 * gaps) / np.exp(-2 * gaps).sum())]
        share, amounts = random.choice([0.1, 0.5, 1, 1]), recipe.target.anhydrous().amounts
        amounts = amounts | {element: share * amounts[leaving], leaving: (1 - share) * amounts[leaving]}
        kept = [each for each in recipe.precursors if share < 1 or each != sources[leaving]]
        target, precursors = Formula.of(amounts), ordered([*kept, source])
        if is_feasible(target, precursors):
            yield replace(recipe, target=target, precursors=precursors)


def _sole_sources(recipe: Recipe) -> dict[str, Reagent]:
    """The elements that come from one reagent, which brings no other."""
    sources = {}
    for element in sorted(recipe.target.amounts.keys() - GAS_FORMING):
        holders = [each for each in recipe.precursors if element in each.elements]
        if len(holders) == 1 and holders[0].elements - GAS_FORMING == {element}:
            sources[element] = holders[0]
    return sources


def _anions(recipe: Recipe) -> frozenset[str]:
    return GAS_FORMING.intersection(recipe.target.amounts)
