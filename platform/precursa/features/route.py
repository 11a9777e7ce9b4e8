"""A target and its reagents as one vector, for the model of firing conditions."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.compositions import IS_GAS_FORMING, Compositions
from precursa.features.frozen import CLASSES, ELEMENTS, INDEX, MELTING_POINTS_C
from precursa.features.magpie import fractions, magpie
from precursa.features.oxidation import oxidation_states

_KINDS = ("oxide", "carbonate", "nitrate", "hydroxide", "ammonium", "organic", "sulfate", "element", "other")
_MELTS_KC = np.array([element.oxide_melts_c / 1000 for element in ELEMENTS.values()])
_IS_CATION = ~IS_GAS_FORMING[:-1]
_MELTING_STEPS_KC = np.array([0.6, 0.9, 1.3, 1.7, 2.1, 2.5])
_IN_AIR = np.array([element.in_air for element in ELEMENTS.values()] + [[0, 0]], float)
_MOST_ATOMS = 64  # of a formula unit in whole numbers; one that needs more is doped or a solid solution
_USUAL_MELT_KC = 1.0


def route_features(targets: Sequence[Formula], routes: Sequence[Sequence[Reagent]]) -> np.ndarray:
    """[n, width], unscaled. The first columns are the root of each element's share.

    A stored model reads as many columns as it was trained on, so new ones go last and none may change.
    """
    distinct: dict[Formula, int] = {}
    its = [distinct.setdefault(target, len(distinct)) for target in targets]  # a target has several routes
    own = fractions(list(distinct))
    atoms = own[its]
    cations = atoms * _IS_CATION
    cations /= cations.sum(1, keepdims=True).clip(1e-9)
    # Which share of the cations each kind of reagent brings: nitrates and acetates react far below oxides.
    kinds = np.zeros((len(routes), len(_KINDS)))
    used = np.zeros_like(kinds)
    melts_kc = np.zeros_like(cations)  # of the reagent that brings each cation
    described = [(row, *_describe(one)) for row, route in enumerate(routes) for one in route]
    used.flat[[row * len(_KINDS) + kind for row, kind, _, _ in described]] = 1
    brought = np.array([(row, kind, each, melt_kc) for row, kind, held, melt_kc in described for each in held])
    rows, of_kind, columns = brought.reshape(-1, 4)[:, :3].T.astype(int)
    np.add.at(kinds, (rows, of_kind), cations[rows, columns])
    np.maximum.at(melts_kc, (rows, columns), brought.reshape(-1, 4)[:, 3])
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
        magpie(own)[its],
        cations @ (_MELTS_KC[:, None] < _MELTING_STEPS_KC),
        kinds.clip(max=1),
        used,
        np.stack(summary, 1),
        np.stack([(cations * melts_kc).sum(1), np.where(main, melts_kc, 3).min(1), (main * melts_kc).max(1)], 1),
        _stoichiometry(Compositions.from_dense(own))[its],
    ]
    return np.concatenate(blocks, 1, dtype=np.float32)


def _stoichiometry(compositions: Compositions) -> np.ndarray:
    """What tells a new compound from a doped ceramic, and an ordinary oxide from a reduced or a high-valent one."""
    elements, shares = compositions
    counts = shares[:, None] * np.arange(1, _MOST_ATOMS + 1)[:, None]
    whole = np.asarray((abs(counts - counts.round()) < 1e-4).all(2))
    atoms = np.where(whole.any(1), whole.argmax(1) + 1, _MOST_ATOMS)
    cations = shares * ~IS_GAS_FORMING[elements]
    total, oxygen = cations.sum(1).clip(1e-9), (shares * (elements == INDEX["O"])).sum(1)
    states, (lowest, highest) = oxidation_states(compositions), _IN_AIR[elements].transpose(2, 0, 1)
    shifts = [(cations * gap.clip(0)).sum(1) / total * (oxygen > 0) for gap in (lowest - states, states - highest)]
    columns = [(shares > 0).sum(1).clip(max=8), whole.any(1), np.log(atoms), (oxygen / total).clip(max=5)]
    return np.stack([*columns, *((3 * shift).clip(max=2) for shift in shifts)], 1)


@lru_cache(maxsize=8192)
def _describe(one: Reagent) -> tuple[int, tuple[int, ...], float]:
    """The reagent's kind, the columns of the cations that it brings, and its melting point in thousands of °C."""
    kind = _kind_of(one.amounts)
    columns = tuple(INDEX[element] for element in one.amounts if element not in CLASSES.gas_forming)
    if kind == "element":
        formula = min(one.amounts)
    else:
        formula = "".join(f"{element}{amount:g}" for element, amount in sorted(one.amounts.items()))

    if formula in MELTING_POINTS_C:
        melts_kc = MELTING_POINTS_C[formula] / 1000
    elif kind == "oxide" and columns:
        melts_kc = _MELTS_KC[list(columns)].mean()
    else:
        melts_kc = _USUAL_MELT_KC
    return _KINDS.index(kind), columns, melts_kc


def _kind_of(amounts: Mapping[str, float]) -> str:
    gas_forming = CLASSES.gas_forming.intersection(amounts)
    if len(amounts) == 1:
        return "element"
    if gas_forming == {"O"}:
        return "oxide"
    if gas_forming >= {"C", "O"}:
        return "carbonate" if amounts["O"] >= 2.5 * amounts["C"] else "organic"
    if gas_forming >= {"N", "H"} and amounts["H"] >= 3 * amounts["N"]:
        return "ammonium"
    if gas_forming >= {"N", "O"}:
        return "nitrate"
    if gas_forming == {"H", "O"}:
        return "hydroxide"
    return "sulfate" if gas_forming >= {"S", "O"} else "other"
