"""The phases that are likeliest to turn up beside a target."""

from functools import lru_cache

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.energetics.plausibility import is_artefact
from precursa.energetics.surroundings import surroundings
from precursa.energetics.table import table

SHOWN = 5
_MOST_HEIGHT_EV = 0.3
_EVAPORATE = frozenset("Li Na K Rb Cs Pb Bi Tl Hg Zn Cd".split())
# What each of these counts for beside a phase's height, in eV per atom. Chosen on benchmarks/usual_impurities.csv.
_SCARCE_EV = 0.06  # for each factor of e by which it can take up less of the batch
_INTRICATE_EV = 0.01  # for each factor of e in the atoms of its formula
_EVAPORATING_EV = 0.05  # times its share of the elements that are lost on firing
_UNREPORTED_EV = 0.03


@lru_cache(maxsize=1024)
def likely_impurities(formula: Formula, *, in_air: bool) -> tuple[str, ...]:
    """Up to five, likeliest first: those that cost least energy to form instead, and can take up most of the batch.

    `formula` is anhydrous. `in_air` is for a firing that gives and takes oxygen freely.
    """
    if table().lacks(formula.amounts):
        return ()
    around = surroundings(formula, in_air)
    columns = np.flatnonzero(around.others & (around.heights_ev < _MOST_HEIGHT_EV))
    rows, fractions = around.place.system.rows[columns], around.fractions[:, columns]
    costs_ev = (
        around.heights_ev[columns]
        + _SCARCE_EV * np.log((fractions / around.wanted[:, None]).max(0))
        + _INTRICATE_EV * np.log(table().counts[rows].sum(1))
        + _EVAPORATING_EV * (np.array([element in _EVAPORATE for element in around.elements]) @ fractions)
        + _UNREPORTED_EV * ~table().known[rows]
    )
    chosen: dict[bytes, str] = {}
    for column in costs_ev.argsort().tolist():
        if not is_artefact(phase := table().phase(int(rows[column]))):
            # In air, only one oxide of any one set of cations is left.
            chosen.setdefault(fractions[:, column].astype(np.float32).tobytes(), phase.formula)
        if len(chosen) == SHOWN:
            break
    return tuple(chosen.values())
