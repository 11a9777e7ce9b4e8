"""The known phase that a doped or non-stoichiometric formula derives from."""

from collections.abc import Mapping, Sequence

import numpy as np

from precursa.chemistry.elements import CHALCOGENS, HALOGENS, INDEX, RARE_EARTHS, SYMBOLS
from precursa.energetics.hull import System, system
from precursa.energetics.table import NOISE_EV, Phase, table

# The site that each element takes: a large cation's, a small one's, that of P, or an anion's. Model-labelled.
LARGE_CATIONS = RARE_EARTHS - {"Sc"} | set("Na K Rb Cs Ca Sr Ba Ag Cd Tl Pb Bi Th U".split())
_ANIONS = HALOGENS | CHALCOGENS | {"O", "N"}
_SITE = {each: 0 if each in LARGE_CATIONS else 2 if each == "P" else 3 if each in _ANIONS else 1 for each in SYMBOLS}
_SITE_WITHOUT_OXYGEN = _SITE | {"Bi": 1, "Pb": 1}  # where Sb and Sn sit
# (kinds of site, whether the target holds oxygen, elements)
_SITES = np.arange(4)[:, None, None] == [list(_SITE_WITHOUT_OXYGEN.values()), list(_SITE.values())]
# As shares of the atoms: the most that may be replaced, and the most that may be vacant or extra. A formula in whole
# numbers is more likely a compound of its own: Ba3Ti2O7 is not a faulty BaTiO3.
_MOST_REPLACED, _MOST_REPLACED_IF_WHOLE = 0.42, 0.13
_MOST_DEFECTS, _FEW_DEFECTS, _EXACT = 0.12, 0.045, 0.002
_SIMPLE_ATOMS = 15
_DEFECT_COST = 3  # a vacancy or an extra atom makes a host less likely than a substitution does
_LEAST_KEPT = 0.15  # of each of the host's sites; a high-entropy solid keeps a fifth
_DOPANT = 0.06  # up to this share of the atoms may sit on a site of another kind, as Y does in ZrO2
_MOST_TOGETHER = 7  # elements; the subsets of more are too many to lay side by side
_PAIRS_AT_ONCE = 8192  # of a target and a subset of its elements, so that the arrays stay in the cache
_COST_PER_EV = 0.3  # of two hosts that fit, the more stable is named
_Fits = tuple[np.ndarray, np.ndarray]  # the rows of the table that fit one target, and their costs
_NO_FITS = np.zeros(0, int), np.zeros(0)


def is_whole(amounts: Mapping[str, float]) -> bool:
    """Whether it is written as a compound, and not as a solid solution or in percent."""
    return all(amount == round(amount) for amount in amounts.values()) and sum(amounts.values()) != 100


def hosts(amounts: Mapping[str, float], near: System, *, computed: bool = False) -> list[Phase]:
    """The closest known phase whose sites these atoms can fill, with few vacancies, then its fellow end members.

    With `computed`, a simple phase near the hull counts as known: ICSD lists a disordered one under another formula.
    """
    return _end_members(*_fits_within(amounts, near, computed))


def hosts_of_each(targets: Sequence[Mapping[str, float]]) -> list[list[Phase]]:
    """`hosts` for many targets at once: several times faster, as no system is built."""
    return [_end_members(*fits) for fits in _fits_of_each(targets)]


def have_hosts(targets: Sequence[Mapping[str, float]]) -> list[bool]:
    return [len(rows) > 0 for rows, _ in _fits_of_each(targets)]


def _costs(misfit: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Of two hosts that fit alike, the simpler and the more stable comes first."""
    costs: np.ndarray = misfit * (2 + np.log(sizes)) + _COST_PER_EV * table().above_hull_ev[rows].astype(float)
    return costs.round(9)  # so that a tie falls the same way for one target as for many


def _end_members(rows: np.ndarray, costs: np.ndarray) -> list[Phase]:
    """The cheapest, then those with the same pattern of counts."""
    if not len(rows):
        return []
    rows = rows[costs.argsort(kind="stable")]
    patterns = list(map(sorted, table().counts.take(rows, 0).tolist()))
    alike = [row for row, pattern in zip(rows.tolist(), patterns, strict=True) if pattern == patterns[0]]
    return list(map(table().phase, dict.fromkeys(alike)))


def _fits_within(amounts: Mapping[str, float], near: System, computed: bool) -> _Fits:
    wanted = near.vector(amounts)[:, None] / sum(amounts.values())
    rows = table().rows_within(near.elements) if computed else near.rows
    sizes, real = table().atoms.take(rows), table().known.take(rows)
    if computed:
        real |= (sizes <= _SIMPLE_ATOMS) & (table().above_hull_ev[rows] < NOISE_EV)
    rows, sizes = rows[real], sizes[real]
    fractions = table().fractions(rows, near.elements) if computed else near.fractions.compress(real, 1)
    kinds = _SITES[:, int("O" in amounts), [INDEX[element] for element in near.elements], None]
    fitting, misfit = _fit(wanted, fractions, sizes, kinds, int(wanted.argmax()), is_whole(amounts))
    _, columns = np.nonzero(fitting)
    return rows[columns], _costs(misfit[fitting], rows[columns], sizes[columns])


def _fits_of_each(targets: Sequence[Mapping[str, float]]) -> list[_Fits]:
    found: list[_Fits] = [_NO_FITS] * len(targets)
    lengths = np.fromiter(map(len, targets), int, len(targets))
    for length in set(lengths.tolist()):
        alike = np.flatnonzero(lengths == length).tolist()
        if length > _MOST_TOGETHER:
            for each in alike:
                found[each] = _fits_within(targets[each], system(targets[each]), computed=False)
            continue
        for start in range(0, len(alike), step := _PAIRS_AT_ONCE >> length):
            part = alike[start : start + step]
            owners, rows, costs = _fits([targets[each] for each in part])
            ends = np.bincount(owners, minlength=len(part)).cumsum().tolist()
            for each, first, last in zip(part, [0, *ends], ends, strict=False):
                found[each] = rows[first:last], costs[first:last]
    return found


def _fits(targets: Sequence[Mapping[str, float]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each fit's target, row and cost, in the order of the targets. All have the same number of elements."""
    elements = np.array([[INDEX[element] for element in amounts] for amounts in targets])
    wanted = np.array([list(amounts.values()) for amounts in targets])
    wanted /= wanted.sum(1, keepdims=True)
    order = np.lexsort((elements, -wanted))  # the anchor first
    elements, wanted = np.take_along_axis(elements, order, 1), np.take_along_axis(wanted, order, 1)
    subsets = (np.arange(1, 1 << elements.shape[1])[:, None] >> np.arange(elements.shape[1]) & 1).astype(bool)
    # The atoms that a host has no sites for must take the place of others, or be within the limit on defects.
    target, subset = np.nonzero(wanted @ ~subsets.T < _MOST_REPLACED + _MOST_DEFECTS)
    pair, rows = table().known_in(np.where(subsets[subset], elements[target], -1))
    target = target[pair]
    fractions, sizes = table().fractions_of_each(rows, elements[target].T)
    whole = np.fromiter(map(is_whole, targets), bool)[target]
    kinds = _SITES[:, (elements == INDEX["O"]).any(1).astype(int), elements.T]
    fitting, misfit = _fit(wanted[target].T, fractions, sizes, kinds[:, :, target], 0, whole)
    ways, fits = np.nonzero(fitting)
    order = np.lexsort((rows[fits], ways, target[fits]))
    ways, fits = ways[order], fits[order]
    return target[fits], rows[fits], _costs(misfit[ways, fits], rows[fits], sizes[fits])


def _fit(
    wanted: np.ndarray,
    fractions: np.ndarray,
    sizes: np.ndarray,
    kinds: np.ndarray,
    anchor: int,
    whole: np.ndarray | bool,
) -> tuple[np.ndarray, np.ndarray]:
    """(2, hosts): whether each fits, and how badly. It is laid over the target atom for atom, and by its sites for the
    most abundant element. `wanted` and `fractions` are (elements, hosts), and `kinds` (4, elements, hosts).
    """
    scales = wanted[anchor] / np.maximum(fractions[anchor], 1e-3)
    sites = np.array([fractions, fractions * scales])
    spare = wanted - sites
    foreign = (wanted * (fractions == 0)).sum(0)
    vacant = -np.minimum(spare, 0).sum(1)
    extra = spare.sum(1) + vacant - foreign
    misplaced = abs((kinds[:, None] * spare).sum(2)).max(0)
    defects = np.maximum(extra + abs(vacant - foreign), misplaced * (foreign > _DOPANT))
    replaced = np.minimum(foreign, vacant)
    # A long formula, or one with much replaced, is near many others by chance, so it must fit better.
    is_dopant = foreign < _DOPANT
    loose = (sizes <= _SIMPLE_ATOMS) & is_dopant & (extra < _FEW_DEFECTS)
    most_defects = np.where(
        whole, np.where(foreign > 0, _EXACT, _FEW_DEFECTS / 2), np.where(loose, _MOST_DEFECTS, _FEW_DEFECTS)
    )
    fitting = (replaced < np.where(whole, _MOST_REPLACED_IF_WHOLE, _MOST_REPLACED)) & (defects < most_defects)
    fitting &= (whole | is_dopant | (extra < _EXACT)) & (wanted >= _LEAST_KEPT * sites).all(1)
    return fitting, replaced + _DEFECT_COST * defects
