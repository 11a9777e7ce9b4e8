"""Whether two formulas are one phase. Neighbouring line compounds, such as Ti4O7 and Ti5O9, never are."""

import re
from collections.abc import Mapping

from precursa.chemistry.elements import ALKALI, GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.knowledge.thresholds import threshold

# Amounts are per formula unit, as it is written.
_ROUNDING = threshold("phase_rounding_share")
_BINARY_DEFECTS = threshold("binary_phase_defect_atoms")
_CATION_RANGE = threshold("phase_cation_range_share")
_LEAST_CATION_RANGE = threshold("phase_least_cation_range_atoms")
_MOST_CATION_RANGE = threshold("phase_most_cation_range_atoms")
_OXYGEN_RANGE = threshold("phase_oxygen_range_share")
_OXYGEN_RANGE_WITH_DELTA = threshold("phase_oxygen_range_with_delta_share")
_LEAST_HOST = threshold("doped_phase_least_host_share")
_MOST_INTERSTITIALS = threshold("doped_phase_most_interstitial_share")
_ALKALI_PER_DOPANT = threshold("alkali_ions_per_dopant")
_OPEN_OXYGEN = re.compile(r"O[\d.]*\s*[-+±−–]\s*(?:δ|delta|[dxyz])(?![a-z])")
_SLACK = 1e-9


def is_same_phase(one: Formula, other: Formula) -> bool:
    """In any order or scale, and within the range of a phase that is written as non-stoichiometric."""
    if one.amounts.keys() != other.amounts.keys():
        return False
    elements = one.amounts.keys() - one.unknown - other.unknown
    if not elements:
        return False
    first, second = ({element: each.amounts[element] for element in elements} for each in (one, other))
    is_whole = _is_whole(first) and _is_whole(second)
    if _are_proportional(first, second, _SLACK if is_whole else _ROUNDING):
        return True
    if len(one.amounts) == 2:
        first, second = _at_one_scale(first, second)
        nearest = {element: round(amount) for element, amount in first.items()}
        return not is_whole and all(
            abs(each[element] - nearest[element]) <= _BINARY_DEFECTS for each in (first, second) for element in elements
        )
    has_delta = _has_open_oxygen(one) or _has_open_oxygen(other)
    if is_whole and not has_delta:
        return False
    first, second = _at_one_scale(first, second)
    return all(
        abs(first[element] - second[element]) <= _range(element, max(first[element], second[element]), has_delta)
        for element in elements
    )


def differs_only_by_dopants(one: Formula, other: Formula) -> bool:
    """As a doped compound does from its host, by which a pattern is usually indexed."""
    shared = (one.amounts.keys() & other.amounts.keys()) - ((one.unknown | other.unknown) - {"O"})
    dopants = (one.amounts.keys() | other.amounts.keys()) - shared
    if not dopants or not shared - GAS_FORMING or "O" in dopants:
        return False
    first, second = (
        {element: amount for element, amount in each.amounts.items() if element not in each.unknown - {"O"}}
        for each in (one, other)
    )
    if any(amounts[element] % 1 == 0 for amounts in (first, second) for element in dopants & amounts.keys()):
        return False
    first, second = _at_one_scale(first, second)
    cations = [sum(amounts[element] for element in amounts.keys() - GAS_FORMING) for amounts in (first, second)]
    if min(cations) < (1 - _MOST_INTERSTITIALS) * max(cations):
        return False
    doping = max(sum(amounts.get(element, 0) for element in dopants) for amounts in (first, second))
    for element in shared - one.unknown - other.unknown:
        least, most = sorted((first[element], second[element]))
        allowed = doping * _ALKALI_PER_DOPANT if element in ALKALI else doping
        if element == "O" and len(shared) > 2:
            allowed = max(allowed, _OXYGEN_RANGE * most)
        if most - least > allowed + _ROUNDING or least < _LEAST_HOST * most - _SLACK:
            return False
    return True


def have_as_many_sites(one: Formula, other: Formula) -> bool:
    """As the members of one solid solution do."""
    fewer, more = sorted(sum(amounts.values()) for amounts in _at_one_scale(one.amounts, other.amounts))
    return fewer >= (1 - _MOST_INTERSTITIALS) * more


def _range(element: str, amount: float, has_delta: bool) -> float:
    if element == "O":
        return amount * (_OXYGEN_RANGE_WITH_DELTA if has_delta else _OXYGEN_RANGE)
    return min(max(_CATION_RANGE * amount, _LEAST_CATION_RANGE), _MOST_CATION_RANGE) + _SLACK


def _has_open_oxygen(formula: Formula) -> bool:
    return bool(_OPEN_OXYGEN.search(formula.text))


def _is_whole(amounts: Mapping[str, float]) -> bool:
    return all(abs(amount - round(amount)) < _SLACK for amount in amounts.values())


def _are_proportional(first: Mapping[str, float], second: Mapping[str, float], tolerance: float) -> bool:
    ratios = [first[element] / second[element] for element in first]
    return min(ratios) >= (1 - tolerance) * max(ratios)


def _at_one_scale(first: dict[str, float], second: dict[str, float]) -> tuple[dict[str, float], dict[str, float]]:
    """The smaller formula, and the larger divided by the whole number of such units that it holds."""
    smaller, larger = sorted((first, second), key=lambda amounts: sum(amounts.values()))
    units = round(sum(larger.values()) / sum(smaller.values()))
    return smaller, {element: amount / units for element, amount in larger.items()}
