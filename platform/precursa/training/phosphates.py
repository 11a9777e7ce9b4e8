"""Routes to phosphates from the reagents that are really weighed.

Papers give a phosphate glass as its oxides, BaO-CuO-P2O5, and text miners take those for the reagents. P2O5 and the
basic oxides draw water from the air as they are weighed; the bench uses an ammonium phosphate and carbonates.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.corpus.recipe import Recipe, ordered

_WEIGHED_AS = {"P2O5": "NH4H2PO4"} | {f"{base}O": f"{base}CO3" for base in "Li2 Na2 K2 Rb2 Cs2 Ca Sr Ba".split()}


def phosphate_examples(recipes: Sequence[Recipe], known: Mapping[Reagent, int]) -> Iterator[tuple[int, Recipe]]:
    """For each plain phosphate that is said to be made from P2O5, its row and its recipe as it would be weighed."""
    pentoxide, swaps = reagent("P2O5"), {reagent(oxide): reagent(salt) for oxide, salt in _WEIGHED_AS.items()}
    for row, recipe in enumerate(recipes):
        if pentoxide in recipe.precursors and GAS_FORMING.intersection(recipe.target.amounts) - {"F"} == {"O"}:
            precursors = ordered(swaps.get(each, each) for each in recipe.precursors)
            sealed = any(len(each.elements) == 1 for each in precursors)  # an element: the oxygen is counted
            if not sealed and all(each in known for each in precursors) and is_feasible(recipe.target, precursors):
                yield row, replace(recipe, precursors=precursors)
