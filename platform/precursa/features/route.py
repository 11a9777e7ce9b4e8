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
_LEAST_MAIN_SHARE = 0.05  # of the cations; one with less is a dopant


def route_features(targets: Sequence[Formula], routes: Sequence[Sequence[Reagent]]) -> np.ndarray:
    """[n, width], unscaled. The first columns are the root of each element's share.

    A stored model reads as many columns as it was trained on, so new ones go last and none may change.
    """
    distinct: dict[Formula, int] = {}
    target_rows = [distinct.setdefault(target, len(distinct)) for target in targets]  # a target has several routes
    distinct_atoms = fractions(list(distinct))
    atoms = distinct_atoms[target_rows]
    cations = atoms * _IS_CATION
    cations /= cations.sum(1, keepdims=True).clip(1e-9)
    is_main = cations > _LEAST_MAIN_SHARE
    kind_shares, kind_is_used, reagent_melts_kc = _reagent_features(cations, routes)
    summary = [
        cations @ _MELTS_KC,
        np.where(is_main, _MELTS_KC, 3).min(1),
        np.where(is_main, _MELTS_KC, 0).max(1),
        is_main.sum(1),
        ((cations > 0) & ~is_main).any(1),
        np.array([min(len(route), 7) for route in routes]),
    ]
    reagent_melting = [
        (cations * reagent_melts_kc).sum(1),
        np.where(is_main, reagent_melts_kc, 3).min(1),
        (is_main * reagent_melts_kc).max(1),
    ]
    blocks = [
        np.sqrt(np.where(_IS_CATION, cations, atoms)),
        magpie(distinct_atoms)[target_rows],
        cations @ (_MELTS_KC[:, None] < _MELTING_STEPS_KC),
        kind_shares.clip(max=1),
        kind_is_used,
        np.stack(summary, 1),
        np.stack(reagent_melting, 1),
        _stoichiometry(Compositions.from_dense(distinct_atoms))[target_rows],
    ]
    return np.concatenate(blocks, 1, dtype=np.float32)


def _reagent_features(
    cations: np.ndarray, routes: Sequence[Sequence[Reagent]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What the reagents say of a firing: nitrates and acetates, for example, react far below oxides.

    The arrays are the share of the cations that each kind of reagent brings and whether each kind is used, both
    [n, kinds], and the highest melting point among the sources of each cation, [n, elements].
    """
    used, rows, kinds, columns, melting_points_kc = [], [], [], [], []
    for row, route in enumerate(routes):
        for one in route:
            kind, cation_columns, melts_kc = _describe(one)
            used.append(row * len(_KINDS) + kind)
            for column in cation_columns:
                rows.append(row)
                kinds.append(kind)
                columns.append(column)
                melting_points_kc.append(melts_kc)
    by_kind = np.array(rows, int), np.array(kinds, int)
    by_element = by_kind[0], np.array(columns, int)

    kind_shares, kind_is_used = np.zeros((2, len(routes), len(_KINDS)))
    np.add.at(kind_shares, by_kind, cations[by_element])
    kind_is_used.flat[used] = 1
    source_melts_kc = np.zeros_like(cations)
    np.maximum.at(source_melts_kc, by_element, melting_points_kc)
    return kind_shares, kind_is_used, source_melts_kc


def _stoichiometry(compositions: Compositions) -> np.ndarray:
    """What tells a new compound from a doped ceramic, and an ordinary oxide from a reduced or a high-valent one."""
    elements, shares = compositions
    counts = shares[:, None] * np.arange(1, _MOST_ATOMS + 1)[:, None]
    is_whole = np.asarray((abs(counts - counts.round()) < 1e-4).all(2))  # [n, sizes of the formula unit]
    atoms = np.where(is_whole.any(1), is_whole.argmax(1) + 1, _MOST_ATOMS)
    cations = shares * ~IS_GAS_FORMING[elements]
    cation_share = cations.sum(1).clip(1e-9)
    oxygen_share = np.where(elements == INDEX["O"], shares, 0).sum(1)
    columns = [
        (shares > 0).sum(1).clip(max=8),
        is_whole.any(1),
        np.log(atoms),
        (oxygen_share / cation_share).clip(max=5),
    ]
    # How far the cations of an oxide lie under their states in air, and how far above.
    states, in_air = oxidation_states(compositions), _IN_AIR[elements]
    for gap in (in_air[..., 0] - states, states - in_air[..., 1]):
        mean_gap = (cations * gap.clip(0)).sum(1) / cation_share
        columns.append(np.where(oxygen_share > 0, 3 * mean_gap, 0).clip(max=2))
    return np.stack(columns, 1)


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
