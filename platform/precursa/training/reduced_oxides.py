"""Textbook routes to reduced oxides, which text-mined corpora under-report.

The miners keep only reactions with unique amounts, so a metal beside its own oxide (Ti + TiO2 for LaTiO3) never occurs
in them, and a model would never offer it. These examples are derived by rule from a corpus's own reduced targets.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.corpus.recipe import Recipe, ordered
from precursa.features.compositions import Compositions
from precursa.features.frozen import SYMBOLS
from precursa.features.oxidation import oxidation_states

# Model-labelled: the oxides that are bought for each metal, the air-stable one first.
_OXIDES = {
    "Ti": ("TiO2", "Ti2O3", "TiO"),
    "V": ("V2O5", "VO2", "V2O3"),
    "Nb": ("Nb2O5", "NbO2", "NbO"),
    "Ta": ("Ta2O5",),
    "Mo": ("MoO3", "MoO2"),
    "W": ("WO3", "WO2"),
    "Re": ("Re2O7", "ReO3", "ReO2"),
    "Fe": ("Fe2O3", "Fe3O4", "FeO"),
}
_MAJOR_FRACTION = 0.05  # of the atoms; a dopant's state cannot be told from a rounded formula
_REDUCED_BY = 0.25


def reduced_oxide_examples(recipes: Sequence[Recipe], known: Mapping[Reagent, int]) -> Iterator[tuple[int, Recipe]]:
    """For each reduced oxide among `recipes`, its row and its recipe with the metal's source changed to suit it."""
    compositions = Compositions.of([recipe.target.amounts for recipe in recipes])
    states = oxidation_states(compositions)
    for row, slot in zip(*(compositions.fractions >= _MAJOR_FRACTION).nonzero(), strict=True):
        recipe, metal = recipes[row], SYMBOLS[compositions.elements[row, slot]]
        target = recipe.target
        if metal not in _OXIDES or target.unknown or GAS_FORMING.intersection(target.amounts) != {"O"}:
            continue
        if balance_charges(target).deficit <= 0:  # the ladders share CeVO4's charge between Ce and V; air does not
            continue
        others = [each for each in recipe.precursors if metal not in each.amounts]
        for sources in _sources(metal, float(states[row, slot])):
            precursors = ordered([*others, *sources])
            if all(each in known for each in sources) and is_feasible(target, precursors):
                yield int(row), replace(recipe, precursors=precursors)


def _sources(metal: str, state: float) -> list[tuple[Reagent, ...]]:
    """The oxide of that state, or the two on either side of it; and the air-stable oxide with the metal."""
    oxides = {oxide: 2 * oxide.amounts["O"] / oxide.amounts[metal] for oxide in map(reagent, _OXIDES[metal])}
    stable = next(iter(oxides))
    if not 1.5 < state < oxides[stable] - _REDUCED_BY:
        return []
    above = [oxide for oxide, its in oxides.items() if its > state - 0.05][-1]
    below = next((oxide for oxide, its in oxides.items() if its < state + 0.05), reagent(metal))
    return [(above, below), (stable, reagent(metal))]
