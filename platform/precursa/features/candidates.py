"""Which reagents of a vocabulary a feasible set could hold, for many targets at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import offered_for
from precursa.chemistry.reactions.furnace_gases import is_made_from_oxides
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.compositions import NO_ELEMENT, padded_elements


class ReagentTable:
    def __init__(self, reagents: Sequence[Reagent]) -> None:
        self._all = _by_element([one.target_must_hold for one in reagents])
        self._one = _by_element([offered_for(one) for one in reagents])
        self._counts = self._all.sum(0, dtype=np.uint8)
        self._alike: dict[frozenset[str], list[tuple[int, str]]] = {}
        for index, one in enumerate(reagents):
            self._alike.setdefault(one.elements, []).append((index, one.key))

    def allowed(self, targets: Sequence[Formula]) -> np.ndarray:
        """Booleans [targets, reagents]: False where no feasible set for the target could hold the reagent."""
        targets = [target.anhydrous() for target in targets]
        slots = padded_elements([target.amounts for target in targets]).T
        has_room = self._all[slots].sum(0, dtype=np.uint8) == self._counts
        mask: np.ndarray = has_room & self._one[slots].max(0).view(bool)
        for row, target in enumerate(targets):
            if "N" in target.amounts and is_made_from_oxides(target.amounts):
                mask[row] |= has_room[row] & self._one[INDEX["O"]].view(bool)
            if alike := self._alike.get(frozenset(target.amounts)):
                key = target.key
                mask[row, [index for index, other in alike if other == key]] = False
        return mask


def _by_element(sets: Sequence[frozenset[str]]) -> NDArray[np.uint8]:
    """[104, sets]: 1 where the set holds the element."""
    distinct = {each: column for column, each in enumerate(dict.fromkeys(sets))}  # the largest recur
    flags = np.zeros((NO_ELEMENT + 1, len(distinct)), np.uint8)
    flags.flat[[INDEX[element] * len(distinct) + column for each, column in distinct.items() for element in each]] = 1
    return flags.take([distinct[each] for each in sets], 1)
