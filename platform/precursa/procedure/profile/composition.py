"""Plain measures of a formula, which several parts of a profile use."""

from collections.abc import Iterable, Mapping

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.knowledge.thresholds import threshold

DOPANT_SHARE = threshold("dopant_share")
_TRACE = threshold("host_trace_share")


def host_of(target: Formula) -> dict[str, float]:
    """The target's amounts without its traces, and without dopants of unknown amount."""
    trace = _TRACE * max(target.amounts.values())
    without_traces = {element: amount for element, amount in target.amounts.items() if amount > trace}
    if not target.unknown:
        return without_traces
    # The Zr and Ti of Pb(Zr,Ti)O3 have more than a dopant's nominal amount, and are part of the host.
    most = 2 * TRACE_PER_ATOM * sum(target.amounts.values())
    unknown_dopants = {
        element for element in target.unknown - {"O"} if element == "H" or target.amounts[element] < most
    }
    host = {element: amount for element, amount in without_traces.items() if element not in unknown_dopants}
    return host or without_traces


def cation_atoms(amounts: Mapping[str, float]) -> float:
    return sum([amount for element, amount in amounts.items() if element not in GAS_FORMING])


def cation_share(target: Formula, element: str) -> float:
    """An element's share of the cations."""
    if element not in target.amounts:
        return 0.0
    cations = cation_atoms(target.amounts)
    return target.amounts[element] / cations if cations else 0.0


def atoms_among(amounts: Mapping[str, float], elements: Iterable[str]) -> float:
    """How many atoms are of these elements."""
    return sum([amounts[element] for element in elements if element in amounts])
