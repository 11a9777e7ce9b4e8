"""How much more to weigh of an element that evaporates. The figures are model-labelled from common practice."""

from collections.abc import Iterable, Mapping

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reagents.identity import Reagent

# The loss in 10 h at 1000 °C from a solid that is rich in the element, and the most that is ever added.
_LOSSES = {"Li": (0.06, 0.15), "Na": (0.06, 0.1), "K": (0.07, 0.1), "Pb": (0.02, 0.05), "Bi": (0.025, 0.05)}
_DOUBLING_C = 200
_COOLEST_C = 700
_RICH = 0.5  # of the cations; a solid with less holds the element more tightly
_DOPANT = 0.05
_BOUND = 0.4  # what is left of the loss beside phosphate, silicate or borate
_LEAST = 0.01


def suggested_excess(target: Formula, temperature_c: float, hours: float) -> dict[str, float]:
    """By element, as a share of its amount to a whole percent, for a firing in an open vessel."""
    amounts = target.amounts
    if temperature_c < _COOLEST_C or _LOSSES.keys().isdisjoint(amounts):
        return {}
    cations = sum(amount for element, amount in amounts.items() if element not in VOLATILE)
    # A crust that has lost the element slows the loss, so that it grows more slowly than the time.
    severity = 2 ** ((temperature_c - 1000) / _DOUBLING_C) * (hours / 10) ** (1 / 3)
    severity *= _BOUND if any(amounts.get(element, 0) > 0.25 * cations for element in NETWORK_FORMERS) else 1
    excess = {}
    for element, (loss, most) in _LOSSES.items():
        share = amounts.get(element, 0) / cations
        lost = min(loss * severity * min(share / _RICH, 1), most)
        if share >= _DOPANT and lost >= _LEAST:
            excess[element] = round(lost, 2)
    return excess


def by_itself(excess: Mapping[str, float], target: Formula, reagents: Iterable[Reagent]) -> dict[str, float]:
    """The part that can be weighed in: more of Li3PO4 would make up for lithium, but leave spare phosphate."""
    brought = [one.elements & kept_elements(target) for one in reagents]
    return {element: share for element, share in excess.items() if {element} in brought}
