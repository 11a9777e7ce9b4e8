"""The candidate mask: which reagents of a vocabulary a feasible set could hold, by the frozen classes of elements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import needed, offered_for
from precursa.chemistry.reactions.furnace_gases import is_made_from_oxides
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import what_a_target_must_hold
from precursa.features.compositions import NO_ELEMENT, padded_elements
from precursa.features.frozen import CLASSES, INDEX


class ReagentTable:
    """A vocabulary as arrays, from which the masks of many targets are made at once."""

    def __init__(self, reagents: Sequence[Reagent]) -> None:
        requirements = [_requirements(one) for one in reagents]
        self._all_of = _by_element([all_of for all_of, _ in requirements])
        self._one_of = _by_element([one_of for _, one_of in requirements])
        self._counts = self._all_of.sum(0, dtype=np.uint8)
        self._alike: dict[frozenset[str], list[tuple[int, str]]] = {}
        for index, one in enumerate(reagents):
            self._alike.setdefault(one.elements, []).append((index, one.key))

    def allowed(self, targets: Sequence[Formula]) -> np.ndarray:
        """Booleans [targets, reagents]: False where no feasible set for the target could hold the reagent."""
        targets = [target.anhydrous() for target in targets]
        slots = padded_elements([target.amounts for target in targets]).T
        holds_all = self._all_of[slots].sum(0, dtype=np.uint8) == self._counts
        mask: np.ndarray = holds_all & self._one_of[slots].max(0).view(bool)
        for row, target in enumerate(targets):
            if "N" in target.amounts and is_made_from_oxides(target.amounts, CLASSES):
                mask[row] |= holds_all[row] & self._one_of[INDEX["O"]].view(bool)
            alike = self._alike.get(frozenset(target.amounts))
            if alike:
                key = target.key
                mask[row, [index for index, other in alike if other == key]] = False  # the target itself
        return mask


def is_within_mask(target: Formula, reagents: Sequence[Reagent]) -> bool:
    """Whether the masked search could write a feasible set. Only one that a correction made feasible may fail."""
    supplied = frozenset[str]().union(*[one.elements for one in reagents])
    if not needed(target, CLASSES) <= supplied:
        return False
    elements = frozenset(target.anhydrous().amounts)
    uses = elements | {"O"} if is_made_from_oxides(elements, CLASSES) else elements
    return all(all_of <= elements and not one_of.isdisjoint(uses) for all_of, one_of in map(_requirements, reagents))


@lru_cache(maxsize=8192)
def _requirements(one: Reagent) -> tuple[frozenset[str], frozenset[str]]:
    """The elements of which a target must hold all, and those of which it must hold one, to be offered the reagent."""
    all_of, one_of = what_a_target_must_hold(one.amounts, CLASSES)
    return all_of, offered_for(replace(one, target_must_hold_one_of=one_of), CLASSES)


def _by_element(sets: Sequence[frozenset[str]]) -> NDArray[np.uint8]:
    """[104, sets]: 1 where the set holds the element."""
    distinct = {each: column for column, each in enumerate(dict.fromkeys(sets))}  # the largest recur
    flags = np.zeros((NO_ELEMENT + 1, len(distinct)), np.uint8)
    flags.flat[[INDEX[element] * len(distinct) + column for each, column in distinct.items() for element in each]] = 1
    return flags.take([distinct[each] for each in sets], 1)
