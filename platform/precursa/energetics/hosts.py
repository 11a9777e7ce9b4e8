"""The known phase that a doped or non-stoichiometric formula derives from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from precursa.chemistry.elements import INDEX, SYMBOLS
from precursa.energetics.hull import system
from precursa.energetics.table import NOISE_EV, Phase, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

LARGE_CATIONS = element_class("large_site_cations")
_LARGE_ONLY_IN_OXIDES = element_class("large_only_in_oxides")
_ANIONS = element_class("simple_anion_formers")
_MOST_SUBSTITUTED = threshold("host_substituted_share")
_MOST_SUBSTITUTED_IF_WHOLE = threshold("host_whole_substituted_share")
_MANY_DEFECTS = threshold("host_many_defects_share")
_FEW_DEFECTS = threshold("host_few_defects_share")
_SIMPLE_ATOMS = threshold("host_simple_atoms")
_LEAST_RETAINED = threshold("host_retained_site_share")
_DOPANT_SHARE = threshold("host_dopant_share")
_DEFECT_WEIGHT = threshold("host_defect_weight")
_COST_PER_EV = threshold("host_cost_per_ev")
_NO_DEFECTS = 0.002  # the share of the atoms that rounding explains
_MOST_BATCHED_ELEMENTS = 7  # the subsets of more are too many to lay side by side
_PAIRS_AT_ONCE = 8192  # of a target and a subset of its elements, so that the arrays stay in the cache


class _Site(IntEnum):
    LARGE_CATION = 0
    SMALL_CATION = 1
    PHOSPHORUS = 2
    ANION = 3


def _site(element: str, in_oxide: bool) -> _Site:
    if element in LARGE_CATIONS and (in_oxide or element not in _LARGE_ONLY_IN_OXIDES):
        return _Site.LARGE_CATION
    if element == "P":
        return _Site.PHOSPHORUS
    return _Site.ANION if element in _ANIONS else _Site.SMALL_CATION


# (kinds of site, whether the target holds oxygen, elements)
_SITE_OF = np.array([[_site(element, in_oxide) for element in SYMBOLS] for in_oxide in (False, True)])
_TAKES_SITE = np.array([site == _SITE_OF for site in _Site])


@dataclass(slots=True)
class _Candidates:
    """The rows of the table that fit one target, and the cost of each."""

    rows: np.ndarray
    costs: np.ndarray


def is_whole(amounts: Mapping[str, float]) -> bool:
    """Whether it is written as a compound, and not as a solid solution or in percent."""
    return all(amount == round(amount) for amount in amounts.values()) and sum(amounts.values()) != 100


def hosts(amounts: Mapping[str, float], *, computed: bool = False) -> list[Phase]:
    """The closest known phase whose sites these atoms can fill, with few vacancies, then its fellow end members.

    Args:
        amounts: The atoms of each element. The table must cover them all.
        computed: Whether a simple phase near the hull counts as known: ICSD lists a disordered one by another formula.
    """
    return _end_members(_candidates(amounts, computed))


def hosts_of_each(targets: Sequence[Mapping[str, float]]) -> list[list[Phase]]:
    """The `hosts` of many targets, found several times faster than one by one, as no system is built."""
    return [_end_members(candidates) for candidates in _candidates_of_each(targets)]


def have_hosts(targets: Sequence[Mapping[str, float]]) -> list[bool]:
    """Whether each target has a host."""
    return [len(candidates.rows) > 0 for candidates in _candidates_of_each(targets)]


def _costs(misfit: np.ndarray, rows: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """The costs by which hosts are ranked. Of two that fit alike, the simpler and the more stable costs less."""
    costs: np.ndarray = misfit * (2 + np.log(atoms)) + _COST_PER_EV * table().above_hull_ev[rows].astype(float)
    return costs.round(9)  # so that a tie falls the same way for one target as for many


def _end_members(candidates: _Candidates) -> list[Phase]:
    """The candidate that costs least, then those with the same pattern of counts."""
    if not len(candidates.rows):
        return []
    rows = candidates.rows[candidates.costs.argsort(kind="stable")]
    patterns = [sorted(counts) for counts in table().counts.take(rows, 0).tolist()]
    alike = [row for row, pattern in zip(rows.tolist(), patterns, strict=True) if pattern == patterns[0]]
    return [table().phase(row) for row in dict.fromkeys(alike)]


def _candidates(amounts: Mapping[str, float], computed: bool) -> _Candidates:
    phases = system(amounts)
    if computed:
        rows = table().rows_within(phases.elements)
        is_simple_and_low = (table().atoms.take(rows) <= _SIMPLE_ATOMS) & (table().above_hull_ev[rows] < NOISE_EV)
        rows = rows[table().known.take(rows) | is_simple_and_low]
        fractions = table().fractions(rows, phases.elements)
    else:
        is_known = table().known.take(phases.rows)
        rows, fractions = phases.rows[is_known], phases.fractions.compress(is_known, 1)
    atoms = table().atoms.take(rows)
    wanted = phases.vector(amounts)[:, None] / sum(amounts.values())
    takes_site = _TAKES_SITE[:, int("O" in amounts), [INDEX[element] for element in phases.elements], None]
    fits, misfit = _fit(wanted, fractions, atoms, takes_site, int(wanted.argmax()), is_whole(amounts))
    _, columns = np.nonzero(fits)
    return _Candidates(rows[columns], _costs(misfit[fits], rows[columns], atoms[columns]))


def _candidates_of_each(targets: Sequence[Mapping[str, float]]) -> list[_Candidates]:
    by_element_count = defaultdict(list)
    for index, amounts in enumerate(targets):
        by_element_count[len(amounts)].append(index)
    found: dict[int, _Candidates] = {}
    for element_count, indices in by_element_count.items():
        if element_count > _MOST_BATCHED_ELEMENTS:
            found |= {index: _candidates(targets[index], computed=False) for index in indices}
            continue
        batch_size = _PAIRS_AT_ONCE // 2**element_count
        for start in range(0, len(indices), batch_size):
            batch = indices[start : start + batch_size]
            found.update(zip(batch, _candidates_of_batch([targets[index] for index in batch]), strict=True))
    return [found[index] for index in range(len(targets))]


def _candidates_of_batch(targets: Sequence[Mapping[str, float]]) -> list[_Candidates]:
    """The candidates of targets that all have the same number of elements. It works on whole arrays, for screening."""
    elements = np.array([[INDEX[element] for element in amounts] for amounts in targets])
    wanted = np.array([list(amounts.values()) for amounts in targets])
    wanted /= wanted.sum(1, keepdims=True)
    most_abundant_first = np.lexsort((elements, -wanted))
    elements = np.take_along_axis(elements, most_abundant_first, 1)
    wanted = np.take_along_axis(wanted, most_abundant_first, 1)

    # Each target is paired with the known phases of each subset of its elements. The atoms that a host has no sites
    # for must take the place of others, or be within the limit on defects.
    subsets = _subsets(elements.shape[1])
    owners, subset = np.nonzero(wanted @ ~subsets.T < _MOST_SUBSTITUTED + _MANY_DEFECTS)
    systems, rows = table().known_in(np.where(subsets[subset], elements[owners], -1))
    owners = owners[systems]

    fractions, atoms = table().fractions_of_each(rows, elements[owners].T)
    whole = np.array([is_whole(amounts) for amounts in targets])
    has_oxygen = (elements == INDEX["O"]).any(1)
    takes_site = _TAKES_SITE[:, has_oxygen.astype(int), elements.T]
    fits, misfit = _fit(wanted[owners].T, fractions, atoms, takes_site[:, :, owners], 0, whole[owners])

    scalings, pairs = np.nonzero(fits)
    by_target = np.lexsort((rows[pairs], scalings, owners[pairs]))
    scalings, pairs = scalings[by_target], pairs[by_target]
    rows = rows[pairs]
    costs = _costs(misfit[scalings, pairs], rows, atoms[pairs])
    found, start = [], 0
    for end in np.bincount(owners[pairs], minlength=len(targets)).cumsum().tolist():
        found.append(_Candidates(rows[start:end], costs[start:end]))
        start = end
    return found


def _subsets(size: int) -> np.ndarray:
    """A mask for each subset of `size` things but the empty one, as (subsets, size)."""
    bits: np.ndarray = (np.arange(1, 2**size)[:, None] >> np.arange(size)) & 1
    return bits.astype(bool)


def _fit(
    wanted: np.ndarray,
    fractions: np.ndarray,
    atoms: np.ndarray,
    takes_site: np.ndarray,
    anchor: int,
    whole: np.ndarray | bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each host fits its target, and how badly, both as (2, hosts).

    A host is scaled in two ways: to as many atoms as the target, and to as many of its most abundant element.

    Args:
        wanted: (elements, hosts), the target's atomic fractions.
        fractions: (elements, hosts), the host's.
        atoms: The atoms in the formula of each host.
        takes_site: (kinds of site, elements, hosts), whether an element takes that kind.
        anchor: The index of the target's most abundant element.
        whole: Whether the target is written in whole numbers.
    """
    scales = wanted[anchor] / np.maximum(fractions[anchor], 1e-3)
    sites = np.array([fractions, fractions * scales])
    surplus = wanted - sites
    foreign = np.where(fractions == 0, wanted, 0).sum(0)  # the atoms of elements that the host lacks
    vacant = -np.minimum(surplus, 0).sum(1)
    extra = surplus.sum(1) + vacant - foreign
    on_wrong_site = abs((takes_site[:, None] * surplus).sum(2)).max(0)
    defects = np.maximum(extra + abs(vacant - foreign), np.where(foreign > _DOPANT_SHARE, on_wrong_site, 0))
    substituted = np.minimum(foreign, vacant)

    # A long formula, or one with much substituted, is near many others by chance, so it must fit better.
    is_dopant = foreign < _DOPANT_SHARE
    is_simply_doped = (atoms <= _SIMPLE_ATOMS) & is_dopant & (extra < _FEW_DEFECTS)
    most_defects_if_whole = np.where(foreign > 0, _NO_DEFECTS, _FEW_DEFECTS / 2)
    most_defects_otherwise = np.where(is_simply_doped, _MANY_DEFECTS, _FEW_DEFECTS)
    fits = defects < np.where(whole, most_defects_if_whole, most_defects_otherwise)
    fits &= substituted < np.where(whole, _MOST_SUBSTITUTED_IF_WHOLE, _MOST_SUBSTITUTED)
    fits &= whole | is_dopant | (extra < _NO_DEFECTS)
    fits &= (wanted >= _LEAST_RETAINED * sites).all(1)
    return fits, substituted + _DEFECT_WEIGHT * defects
