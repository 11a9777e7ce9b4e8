"""Which reagents of a vocabulary a feasible set could hold, for many targets at once."""

from collections.abc import Iterable, Sequence

import numpy as np

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import offered_for
from precursa.chemistry.reagents.identity import Reagent


class ReagentTable:
    def __init__(self, reagents: Sequence[Reagent]) -> None:
        self._all = _bits([one.target_must_hold for one in reagents])
        self._one = _bits([offered_for(one) for one in reagents])
        self._alike: dict[frozenset[str], list[tuple[int, str]]] = {}
        for index, one in enumerate(reagents):
            self._alike.setdefault(one.elements, []).append((index, one.key))

    def allowed(self, targets: Sequence[Formula]) -> np.ndarray:
        """Booleans [targets, reagents]: False where no feasible set for the target could hold the reagent."""
        targets = [target.anhydrous() for target in targets]
        low, high = _bits([target.amounts for target in targets])[:, :, None]
        mask: np.ndarray = ((self._all[0] & ~low) | (self._all[1] & ~high)) == 0
        mask &= ((self._one[0] & low) | (self._one[1] & high)) != 0
        for row, target in enumerate(targets):
            if alike := self._alike.get(frozenset(target.amounts)):
                key = target.key
                mask[row, [index for index, other in alike if other == key]] = False
        return mask


def _bits(sets: Sequence[Iterable[str]]) -> np.ndarray:
    """[2, sets]: each set of elements as two 64-bit words."""
    flags = np.zeros((len(sets), 128), bool)
    flags.flat[[128 * row + INDEX[element] for row, each in enumerate(sets) for element in each]] = True
    return np.packbits(flags, axis=1).view(np.uint64).T.copy()
