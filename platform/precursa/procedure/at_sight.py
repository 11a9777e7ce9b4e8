"""Passes most routes without a balance or a hull, which would cost more than all the rest of ranking.

A target's hull lies at or under any mixture of its composition. The reagents, once each has lost its gas, are such a
mixture, so a route is no more uphill than that loss, plus the cost of any oxygen that has still to go. Whatever is not
passed here is judged in full; nothing is refused here.
"""

from collections.abc import Sequence
from typing import NamedTuple

from precursa.chemistry.elements import HALOGENS, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import BASIC_HOSTS, NETWORK_FORMERS, REDUCIBLE, states_in_air
from precursa.chemistry.reactions.byproducts import byproducts
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.energetics.heat import thermite
from precursa.energetics.hull import energy_ev
from precursa.energetics.reaction import OXYGEN_BAR, starting_energy_ev
from precursa.procedure.atmosphere import BOIL_AWAY, is_hydride
from precursa.procedure.demands import ACTIVATORS, REAL_DEFICIT, TOXIC_OXIDES

UPHILL_EV = 0.2  # per atom: a route that is further uphill is not offered
GATE_K = 1200  # a firing can be this hot unless the target melts or decomposes
_OXYGEN_EV = 3.5  # to take an atom of oxygen from the most stable oxides, in air at that temperature
_DEEP_DEFICIT = 0.3  # charge per oxygen, from which hydrogen may be too weak; phosphates aside
_GREAT_SURPLUS = 0.2  # the same, from which the target is a peroxide or the like

_UNUSUAL = TOXIC_OXIDES | {"C", "H", "N"}
_OXIDIC = HALOGENS | {"O"}
_LOW = {element: -1 if element in HALOGENS else states.in_air[0] for element, states in STATES.items()}
_HIGH = {
    element: -1 if element in HALOGENS else max(states.in_air[-1], 3 * (element in ("Ni", "Cu")))
    for element, states in STATES.items()
}
_PAST_AIR = frozenset({"Mn", "Cr"})  # their state in air depends on the host


class _Bounds(NamedTuple):
    """For each atom of the reagent's `element`, which is its first cation."""

    element: str
    gas_ev: float  # to lose its CO2, water and the like
    deficit: float  # the charge by which it is below its state in air, and for which it takes up oxygen
    oxidic: bool


_BOUNDS: dict[str, _Bounds] = {}
_MOST_BOUNDS = 50_000


class Sight:
    """What can be seen of an anhydrous target from its charges."""

    __slots__ = ("allowance_ev", "deficit", "ordinary", "target")

    def __init__(self, target: Formula) -> None:
        self.target, amounts = target, target.amounts
        self.deficit: float | None = None  # if the target may not survive air, so that no route may take up O2
        self.allowance_ev = 0.0
        if not (oxygen := amounts.get("O")):
            self.ordinary = "N" not in amounts and "H" not in amounts
            return
        low = high = atoms = 0.0
        for element, amount in amounts.items():
            low += amount * _LOW[element]
            high += amount * _HIGH[element]
            atoms += amount
        plain_low = low
        if not _PAST_AIR.isdisjoint(amounts) and not BASIC_HOSTS.isdisjoint(amounts):
            low += sum(
                amounts[one] * (states_in_air(one, amounts)[0] - _LOW[one]) for one in _PAST_AIR & amounts.keys()
            )
        reducible = not REDUCIBLE.isdisjoint(amounts)
        self.ordinary = (
            _UNUSUAL.isdisjoint(amounts)
            and -high < _GREAT_SURPLUS * oxygen
            and low < (0.4 if "P" in amounts and reducible else _DEEP_DEFICIT) * oxygen
            and (HALOGENS.isdisjoint(amounts) or sum(amounts.get(one, 0) for one in HALOGENS) < oxygen)
        )
        self.allowance_ev = UPHILL_EV * atoms
        if low > 1e-9 and reducible and (low >= REAL_DEFICIT * oxygen or not NETWORK_FORMERS.isdisjoint(amounts)):
            self.deficit = plain_low
        if low > 0 and (self.deficit is None or "P" not in amounts):
            self.allowance_ev -= low / 2 * (_OXYGEN_EV if self.deficit is None else _OXYGEN_EV / 2)

    def passes(self, reagents: Sequence[Reagent]) -> bool:
        """Whether a set that balances is sure to work."""
        amounts = self.target.amounts
        if not self.ordinary:
            return False
        if "O" not in amounts:
            return all(one.elements <= amounts.keys() for one in reagents)
        gas_ev, deficit, oxidic = 0.0, 0.0, True
        for one in reagents:
            element, its_ev, its_deficit, is_oxidic = _BOUNDS.get(one.key) or _bounds(one)
            amount = amounts.get(element, 1.0)
            gas_ev += amount * its_ev
            deficit += amount * its_deficit
            oxidic &= is_oxidic
        if gas_ev > self.allowance_ev or (self.deficit is not None and deficit > self.deficit + 1e-9):
            return False
        return oxidic or self._tolerates_fuel(reagents)

    def _tolerates_fuel(self, reagents: Sequence[Reagent]) -> bool:
        """Metals burn to the oxide in air, unless they take another reagent's oxygen first."""
        target = self.target
        return not target.charges and ACTIVATORS.isdisjoint(target.amounts) and not thermite(target, reagents)


def _bounds(one: Reagent) -> _Bounds:
    if len(_BOUNDS) > _MOST_BOUNDS:
        _BOUNDS.clear()
    cations = {element: amount for element, amount in one.amounts.items() if element not in VOLATILE}
    if not cations or (len(one.elements) == 1 and one.elements <= BOIL_AWAY) or is_hydride(one):
        found = _Bounds("O", float("inf"), 0.0, False)
    else:
        element, oxidic = next(iter(cations)), not _OXIDIC.isdisjoint(one.elements)
        gas_ev, deficit = _on_firing(one, cations)
        found = _Bounds(element, max(gas_ev, 0) / cations[element], max(deficit, 0) / cations[element], oxidic)
    return _BOUNDS.setdefault(one.key, found)


def _on_firing(one: Reagent, cations: dict[str, float]) -> tuple[float, float]:
    """The cost of driving off a reagent's gases in air, and its deficit of charge, for one formula unit."""
    amounts = one.amounts
    charge = sum(amount * _LOW[element] for element, amount in cations.items())
    carbon, halogen = amounts.get("C", 0), sum(amounts.get(element, 0) for element in HALOGENS)
    kept = (
        amounts.get("O", 0)
        - (1.5 if "C2O4" in one.name else 2) * carbon
        - max(amounts.get("H", 0) - 3 * amounts.get("N", 0), 0) / 2
    )
    # A nitrate brings its own oxygen, and the equation burns an organic part that would in truth char.
    deficit = 0.0 if nitrate(amounts) or (kept < 0 < carbon and "H" in amounts) else charge - 2 * kept - halogen
    if one.elements <= cations.keys() | {"O", "F", "Br", "I"}:
        return 0.0, deficit
    oxide = Formula.of({**cations, "O": charge / 2})
    start_ev = starting_energy_ev({one: 1.0}, byproducts(oxide, {one: 1.0}, 0), GATE_K, OXYGEN_BAR["air"])
    end_ev = energy_ev(oxide.amounts, GATE_K)
    return 0.0 if start_ev is None or end_ev is None else end_ev - start_ev, deficit
