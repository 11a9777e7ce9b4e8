"""Pools a group's recipes into what several of them have in common, and makes up recipes that show only that."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log2
from statistics import median

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.features.families import (
    HABIT_SYSTEMS,
    Families,
    Family,
    anions_of,
    cation_shares,
    class_of,
    class_shares,
    count_systems,
    distances,
    rounded_shares,
    widely_used,
)
from precursa.planning.ranker import Ranker
from precursa.training.finetune import first_routes
from precursa.training.habits import Habits
from precursa.training.rehearsal import anions_for, charge_of

TEMPERATURE_STEP_C = 50
_SHORTEST_DWELL_H = 0.375  # pooled dwells are this times a power of two: 3, 6, 12, 24 h and so on
_POOLED_WITHIN = 0.15  # the distance from a family's centre
_SYSTEMS_SHOWN = 10  # for every pooled family, in place of its count
# Made-up firings scatter by a fixed amount, or the ranges would close on the pooled value.
_SCATTER_C = 50
_SCATTER_OF_DWELL = 0.3
_MADE_UP = 400
_FEWEST_PER_FAMILY = 12


@dataclass(frozen=True)
class PooledFamily:
    family: Family
    temperature_c: float | None
    time_h: float | None


@dataclass(frozen=True)
class Pooled:
    """All that an export learns of a group's recipes."""

    members: Sequence[PooledFamily]
    largest_shares: Mapping[str, Mapping[str, float]]  # as in `Families`
    habits: Habits
    reagents: frozenset[Reagent]  # that the habits put in

    @classmethod
    def of(cls, recipes: Sequence[Recipe], public_reagents: Collection[Reagent]) -> "Pooled":
        by_anions = defaultdict(list)
        for recipe in recipes:
            by_anions[anions_of(recipe.target)].append(recipe)
        members = [member for anions in sorted(by_anions) for member in _pooled_families(anions, by_anions[anions])]
        shown = {member.family.anions for member in members}
        largest_shares = {anions: _pooled_elements(by_anions[anions]) for anions in sorted(shown)}
        allowed = {anions: widely_used(by_anions[anions]).intersection(public_reagents) for anions in largest_shares}
        habits = Habits(recipes, lambda reagent, target: reagent in allowed.get(anions_of(target), ()))
        return cls(members, largest_shares, habits, frozenset().union(*allowed.values()) & habits.usual_sources())

    def families(self, vocabulary: Collection[Reagent]) -> Families:
        members = [member.family for member in self.members]
        return Families(members, self.largest_shares, self.reagents.intersection(vocabulary), is_pooled=True)

    def made_up_recipes(self, base: Ranker, random: np.random.Generator) -> list[Recipe]:
        """Random targets of each family, made by the base's route with the group's usual reagents put in."""
        recipes = []
        for member in self.members:
            count = max(_FEWEST_PER_FAMILY, _MADE_UP // len(self.members))
            targets = [self._made_up_target(member.family, random) for _ in range(count)]
            for route in first_routes(base, [target for target in targets if target]):
                recipe = self.habits.restyled(route)
                if member.temperature_c:
                    recipe = replace(recipe, temperature_c=member.temperature_c + random.normal(0, _SCATTER_C))
                if member.time_h:
                    recipe = replace(recipe, time_h=member.time_h * random.lognormal(0, _SCATTER_OF_DWELL))
                recipes.append(recipe)
        return recipes

    def _made_up_target(self, family: Family, random: np.random.Generator) -> Formula | None:
        largest = self.largest_shares[family.anions]
        cations: dict[str, float] = {}
        for number, share in enumerate(family.shares):
            elements = [element for element in largest if class_of(element) == number]
            if share and elements:
                chances = np.array([largest[element] for element in elements])
                kinds = random.integers(1, min(len(elements), 3) + 1)
                chosen = random.choice(elements, kinds, replace=False, p=chances / chances.sum()).tolist()
                for element, part in zip(chosen, random.dirichlet(np.ones(kinds)), strict=True):
                    cations[element] = max(round(2 * share * part, 2), 0.01)
        if not cations:
            return None
        anions = sorted(family.anions.split(), key=lambda anion: anion != "O")
        return Formula.of(cations | anions_for(charge_of(cations, random), anions))


def _pooled_families(anions: str, recipes: Sequence[Recipe]) -> Iterator[PooledFamily]:
    """Takes the recipes around each centre in turn, the most used first, if they span enough chemical systems."""
    shares = np.array([class_shares(cation_shares(recipe.target)) for recipe in recipes])
    is_left = np.ones(len(recipes), bool)
    for centre in sorted(Families.of(recipes).members, key=lambda family: (-family.systems, family.shares)):
        rows = np.flatnonzero(is_left & (distances(shares, centre.shares) <= _POOLED_WITHIN))
        members = [recipes[row] for row in rows.tolist()]
        if count_systems(members) < HABIT_SYSTEMS:
            continue
        is_left[rows] = False
        temperature_c, time_h = _median_of_systems(members, "temperature_c"), _median_of_systems(members, "time_h")
        if temperature_c:
            temperature_c = float(TEMPERATURE_STEP_C * round(temperature_c / TEMPERATURE_STEP_C))
        if time_h:
            time_h = _SHORTEST_DWELL_H * 2 ** round(log2(time_h / _SHORTEST_DWELL_H))
        family = Family(anions, rounded_shares(shares[rows].mean(0).tolist()), _SYSTEMS_SHOWN, frozenset())
        yield PooledFamily(family, temperature_c, time_h)


def _median_of_systems(recipes: Sequence[Recipe], quantity: str) -> float | None:
    """The median of each chemical system's median, if enough systems state the quantity."""
    by_system: defaultdict[str, list[float]] = defaultdict(list)
    for recipe in recipes:
        if value := getattr(recipe, quantity):
            by_system[recipe.system].append(value)
    if len(by_system) < HABIT_SYSTEMS:
        return None
    return median(median(values) for values in by_system.values())


def _pooled_elements(recipes: Sequence[Recipe]) -> dict[str, float]:
    """The share, in tenths, that each element reaches in two chemical systems. That of only one is left out."""
    largest: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for recipe in recipes:
        for element, share in cation_shares(recipe.target).items():
            largest[element][recipe.system] = max(share, largest[element].get(recipe.system, 0))
    return {
        element: max(round(sorted(by_system.values())[-2], 1), 0.1)
        for element, by_system in sorted(largest.items())
        if len(by_system) > 1
    }
