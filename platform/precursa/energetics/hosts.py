"""The known phase that a doped or non-stoichiometric formula derives from."""

from collections.abc import Mapping

import numpy as np

from precursa.chemistry.elements import HALOGENS, RARE_EARTHS, SYMBOLS
from precursa.energetics.charges import CHALCOGENS
from precursa.energetics.hull import System
from precursa.energetics.table import Phase, table

# The site that each element takes: a large cation's, a small one's, that of P, or an anion's. Model-labelled.
LARGE_CATIONS = RARE_EARTHS - {"Sc"} | set("Na K Rb Cs Ca Sr Ba Ag Cd Tl Pb Bi Th U".split())
_ANIONS = HALOGENS | CHALCOGENS | {"O", "N"}
_SITE = {each: 0 if each in LARGE_CATIONS else 2 if each == "P" else 3 if each in _ANIONS else 1 for each in SYMBOLS}
_SITE_WITHOUT_OXYGEN = _SITE | {"Bi": 1, "Pb": 1}  # where Sb and Sn sit
# As shares of the atoms: the most that may be replaced, and the most that may be vacant or extra. A formula in whole
# numbers is more likely a compound of its own: Ba3Ti2O7 is not a faulty BaTiO3.
_MOST_REPLACED, _MOST_REPLACED_IF_WHOLE = 0.42, 0.13
_MOST_DEFECTS, _FEW_DEFECTS, _EXACT = 0.12, 0.045, 0.002
_SIMPLE_ATOMS = 15
_DEFECT_COST = 3  # a vacancy or an extra atom makes a host less likely than a substitution does
_LEAST_KEPT = 0.15  # of each of the host's sites; a high-entropy solid keeps a fifth
_DOPANT = 0.06  # up to this share of the atoms may sit on a site of another kind, as Y does in ZrO2
_NEAR_HULL_EV = 0.05
_COST_PER_EV = 0.3  # of two hosts that fit, the more stable is named


def is_whole(amounts: Mapping[str, float]) -> bool:
    """Whether it is written as a compound, and not as a solid solution or in percent."""
    return all(amount == round(amount) for amount in amounts.values()) and sum(amounts.values()) != 100


def hosts(amounts: Mapping[str, float], near: System, *, computed: bool = False) -> list[Phase]:
    """The closest known phase whose sites these atoms can fill, with few vacancies, then its fellow end members.

    With `computed`, a simple phase near the hull counts as known: ICSD lists a disordered one under another formula.
    """
    wanted = near.vector(amounts)[:, None] / sum(amounts.values())
    rows = table().rows_within(near.elements) if computed else near.rows
    sizes = table().counts[rows].sum(1)
    real = table().known[rows] | (computed & (sizes <= _SIMPLE_ATOMS) & (table().above_hull_ev[rows] < _NEAR_HULL_EV))
    rows, sizes = rows[real], np.tile(sizes[real], 2)
    fractions = table().fractions(rows, near.elements) if computed else near.fractions[:, real]
    anchor = int(wanted.argmax())
    # Each host is laid over the target in two ways: atom for atom, and by its sites for the most abundant element.
    scales = wanted[anchor] / np.maximum(fractions[anchor], 1e-3)
    sites = np.concatenate([fractions, fractions * scales], 1)
    spare = wanted - sites
    foreign = (spare * (sites == 0)).sum(0)
    vacant = -np.minimum(spare, 0).sum(0)
    extra = spare.sum(0) + vacant - foreign
    site = _SITE if "O" in amounts else _SITE_WITHOUT_OXYGEN
    misplaced = abs(np.eye(4)[[site[element] for element in near.elements]].T @ spare).max(0)
    defects = np.maximum(extra + abs(vacant - foreign), misplaced * (foreign > _DOPANT))
    replaced = np.minimum(foreign, vacant)
    # A long formula, or one with much replaced, is near many others by chance, so it must fit better.
    loose = (sizes <= _SIMPLE_ATOMS) & (foreign < _DOPANT) & (extra < _FEW_DEFECTS)
    if is_whole(amounts):
        fitting = (replaced < _MOST_REPLACED_IF_WHOLE) & (defects < np.where(foreign > 0, _EXACT, _FEW_DEFECTS / 2))
    else:
        fitting = (replaced < _MOST_REPLACED) & (defects < np.where(loose, _MOST_DEFECTS, _FEW_DEFECTS))
        fitting &= (foreign < _DOPANT) | (extra < _EXACT)
    fits = np.flatnonzero(fitting & (wanted >= _LEAST_KEPT * sites).all(0))
    rows = rows[fits % len(rows)]
    costs = (replaced + _DEFECT_COST * defects)[fits] * (2 + np.log(sizes[fits]))  # simple ones first
    costs += _COST_PER_EV * table().above_hull_ev[rows]
    rows = rows[costs.argsort(kind="stable")]
    patterns = np.sort(table().counts[rows])
    return [table().phase(row) for row in dict.fromkeys(rows[(patterns == patterns[:1]).all(1)].tolist())]
