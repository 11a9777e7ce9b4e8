"""A target and its reagents as one vector, for the model of firing conditions."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import INDEX, SYMBOLS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.magpie import fractions, magpie
from precursa.procedure.melting import OXIDE_MELTS_C

_KINDS = ("oxide", "carbonate", "nitrate", "hydroxide", "ammonium", "organic", "sulfate", "element", "other")
_MELTS_KC = np.array([OXIDE_MELTS_C.get(symbol, 0.0) / 1000 for symbol in SYMBOLS])
_IS_CATION = np.array([symbol not in VOLATILE for symbol in SYMBOLS])
_MELTING_STEPS_KC = np.array([0.6, 0.9, 1.3, 1.7, 2.1, 2.5])


def route_features(targets: Sequence[Formula], routes: Sequence[Sequence[Reagent]]) -> np.ndarray:
    """[n, width], unscaled. The first columns are the root of each element's share."""
    atoms = fractions(targets)
    cations = atoms * _IS_CATION
    cations /= cations.sum(1, keepdims=True).clip(1e-9)
    # Which share of the cations each kind of reagent brings: nitrates and acetates react far below oxides.
    kinds = np.zeros((len(routes), len(_KINDS)))
    used = np.zeros_like(kinds)
    for row, route in enumerate(routes):
        for one in route:
            kind, columns = _describe(one)
            used[row, kind] = 1
            for column in columns:
                kinds[row, kind] += cations[row, column]
    main = cations > 0.05
    summary = [
        cations @ _MELTS_KC,
        np.where(main, _MELTS_KC, 3).min(1),
        np.where(main, _MELTS_KC, 0).max(1),
        main.sum(1),
        ((cations > 0) & ~main).any(1),
        np.array([min(len(route), 7) for route in routes]),
    ]
    blocks = [
        np.sqrt(np.where(_IS_CATION, cations, atoms)),
        magpie(atoms),
        cations @ (_MELTS_KC[:, None] < _MELTING_STEPS_KC),
        kinds.clip(max=1),
        used,
        np.stack(summary, 1),
    ]
    return np.concatenate(blocks, 1, dtype=np.float32)


@lru_cache(maxsize=8192)
def _describe(one: Reagent) -> tuple[int, tuple[int, ...]]:
    """The reagent's kind, and the columns of the cations that it brings."""
    light = VOLATILE.intersection(one.amounts)
    if len(one.amounts) == 1:
        kind = "element"
    elif light == {"O"}:
        kind = "oxide"
    elif light >= {"C", "O"}:
        kind = "carbonate" if one.amounts["O"] >= 2.5 * one.amounts["C"] else "organic"
    elif light >= {"N", "H"} and one.amounts["H"] >= 3 * one.amounts["N"]:
        kind = "ammonium"
    elif light >= {"N", "O"}:
        kind = "nitrate"
    elif light == {"H", "O"}:
        kind = "hydroxide"
    else:
        kind = "sulfate" if light >= {"S", "O"} else "other"
    return _KINDS.index(kind), tuple(INDEX[element] for element in one.amounts if element not in VOLATILE)
