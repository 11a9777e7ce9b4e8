"""How much more to weigh of an element that evaporates."""

from collections.abc import Iterable, Mapping

from precursa.chemistry.evaporation import lost_from_an_oxide
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reagents.identity import Reagent
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold
from precursa.procedure.firing import Conditions, Method
from precursa.procedure.profile.composition import cation_atoms

_LOSS = numbers("evaporation.csv", "loss_in_10_h_at_1000_c")
_MOST = numbers("evaporation.csv", "most_excess")
_REFERENCE_C, _REFERENCE_H = 1000, 10  # of that column
_DOUBLING_C = threshold("loss_doubles_every_c")
_GUARDED_UNDER_ONSET_C = threshold("guarded_under_onset_c")
_RICH = threshold("loss_full_from_share")
_DOPANT = threshold("main_cation_share")
_NETWORK = threshold("network_binds_from_share")
_LEFT_IN_A_NETWORK = threshold("loss_left_in_a_network")
_LEAST = threshold("least_excess")


def excess_for(target: Formula, conditions: Conditions) -> dict[str, float]:
    """The suggested excess of a firing. Nothing leaves a sealed tube or an autoclave."""
    if conditions.method not in (Method.POWDER, Method.AMMONOLYSIS) or not conditions.hottest_c:
        return {}
    return suggested_excess(target, conditions.hottest_c, conditions.hours)


def suggested_excess(target: Formula, temperature_c: float, hours: float | None) -> dict[str, float]:
    """By element, as a share of its amount to a whole percent, for a firing in an open vessel."""
    amounts = target.amounts
    losing = lost_from_an_oxide(
        [element for element in _LOSS if element in amounts], temperature_c + _GUARDED_UNDER_ONSET_C
    )
    if not losing:
        return {}
    cations = cation_atoms(amounts)
    # A crust that has lost the element slows the loss, so that it grows more slowly than the time.
    severity = 2 ** ((temperature_c - _REFERENCE_C) / _DOUBLING_C) * ((hours or _REFERENCE_H) / _REFERENCE_H) ** (1 / 3)
    if any(amounts.get(element, 0) > _NETWORK * cations for element in NETWORK_FORMERS):
        severity *= _LEFT_IN_A_NETWORK
    excess = {}
    for element in losing:
        share = amounts[element] / cations
        lost = min(_LOSS[element] * severity * min(share / _RICH, 1), _MOST[element])
        if share >= _DOPANT and lost >= _LEAST:
            excess[element] = round(lost, 2)
    return excess


def weighable_excess(excess: Mapping[str, float], target: Formula, reagents: Iterable[Reagent]) -> dict[str, float]:
    """The part that has a reagent of its own: more of Li3PO4 would make up for lithium, but leave spare phosphate."""
    brought = [one.elements & kept_elements(target) for one in reagents]
    return {element: share for element, share in excess.items() if {element} in brought}
