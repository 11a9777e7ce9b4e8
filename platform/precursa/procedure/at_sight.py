"""Passes most routes without a balance or a hull, which would cost more than all the rest of ranking.

A target's hull lies at or under any mixture of its composition. The reagents, once each has lost its gas, are such a
mixture, so a route is no more uphill than that loss, plus the cost of any oxygen that has still to go. Whatever is not
passed here is judged in full; nothing is refused here.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from precursa.chemistry.elements import BASIC_METALS, HALOGENS, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS, REDUCIBLE, states_in_air
from precursa.chemistry.reactions.byproducts import byproducts
from precursa.chemistry.reactions.equations import oxygen_kept
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.energetics.heat import thermite
from precursa.energetics.hull import energy_ev
from precursa.energetics.reaction import OXYGEN_BAR, starting_energy_ev
from precursa.energetics.table import table
from precursa.procedure.atmosphere import (
    BOIL_AWAY,
    LEAK,
    SODAS,
    boils_away,
    is_caustic,
    is_hydride,
    is_organic,
    is_tinder,
)
from precursa.procedure.clashes import FIERCE_OXIDISERS, clash, is_fuming, misfit
from precursa.procedure.demands import ACTIVATORS, REAL_DEFICIT, TOXIC_OXIDES, is_past_air
from precursa.procedure.reduction import may_resist_hydrogen

UPHILL_EV = 0.2  # per atom: a route that is further uphill is not offered
GATE_K = 1200  # a firing can be this hot unless the target melts or decomposes
_OXYGEN_EV = 3.5  # to take an atom of oxygen from the most stable oxides, in air at that temperature
_DEEP_DEFICIT = 0.3  # charge per oxygen, from which hydrogen may be too weak
_PHOSPHATE_DEFICIT = 0.4  # the same for a phosphate, which is easier to reduce
_SURPLUS = 0.1  # the same, from which the energy of a listed target, such as a peroxide, has to be counted

_UNUSUAL = TOXIC_OXIDES | {"C", "H", "N"}
_NOT_WITH_A_HYDRIDE = BOIL_AWAY | {"F", "Te", "Tl"}
_OXIDIC = HALOGENS | {"O"}
_LOW = {element: -1 if element in HALOGENS else states.in_air[0] for element, states in STATES.items()}
_HIGH = {element: -1 if element in HALOGENS else states.in_air[-1] for element, states in STATES.items()}
_PAST_AIR = frozenset({"Mn", "Cr"})  # their state in air depends on the host


class _Bounds(NamedTuple):
    """For each atom of the reagent's `element`, which is its first cation."""

    element: str
    gas_ev: float  # to lose its CO2, water and the like
    oxidic: bool
    calm: bool  # it needs no second look at what it is mixed with, or fired in
    deficit: float  # the charge by which it is below its state in air, and for which it takes up oxygen


_CALM, _OXIDIC_SOURCE = attrgetter("calm"), attrgetter("oxidic")
_BOUNDS: dict[str, _Bounds] = {}
_MOST_BOUNDS = 50_000


class Sight:
    """What can be seen of an anhydrous target from its charges."""

    __slots__ = ("allowance_ev", "deficit", "ordinary", "target", "verdicts")

    def __init__(self, target: Formula) -> None:
        self.target, amounts = target, target.amounts
        self.verdicts: dict[tuple[str, ...], bool] = {}  # so that a wider search need not ask again
        self.deficit: float | None = None  # if the target may not survive air, the most that its reagents may have
        self.allowance_ev = 0.0
        if not (oxygen := amounts.get("O")):
            self.ordinary = "N" not in amounts and "H" not in amounts
            return
        low = high = atoms = 0.0
        for element, amount in amounts.items():
            low += amount * _LOW[element]
            high += amount * _HIGH[element]
            atoms += amount
        self.allowance_ev = UPHILL_EV * atoms
        self.ordinary = (
            _UNUSUAL.isdisjoint(amounts)
            and (-high < _SURPLUS * oxygen or not table().find(amounts))
            and (len(amounts) > 2 or not is_past_air(target))
            and (SODAS.isdisjoint(amounts) or not is_caustic(target))
            and (HALOGENS.isdisjoint(amounts) or sum(amounts.get(one, 0) for one in HALOGENS) < oxygen)
        )
        deficit = low
        if not _PAST_AIR.isdisjoint(amounts) and not BASIC_METALS.isdisjoint(amounts):
            deficit += sum(amounts[e] * (states_in_air(e, amounts)[0] - _LOW[e]) for e in _PAST_AIR & amounts.keys())
        if deficit > 1e-9:
            self._allow_for(deficit, low + 2 * LEAK * atoms)

    def _allow_for(self, deficit: float, most: float) -> None:
        """The target has less oxygen than air would give it."""
        amounts = self.target.amounts
        is_real = deficit >= REAL_DEFICIT * amounts["O"] or not NETWORK_FORMERS.isdisjoint(amounts)
        if is_real and not REDUCIBLE.isdisjoint(amounts):
            self.deficit = most
            if "P" in amounts and deficit < _PHOSPHATE_DEFICIT * amounts["O"]:
                return
            self.ordinary = self.ordinary and not may_resist_hydrogen(self.target)
        self.ordinary = self.ordinary and deficit < _DEEP_DEFICIT * amounts["O"]
        self.allowance_ev -= deficit / 2 * (_OXYGEN_EV if self.deficit is None else _OXYGEN_EV / 2)

    def passes(self, reagents: Sequence[Reagent]) -> bool:
        """Whether a set that balances is sure to work."""
        amounts = self.target.amounts
        if not self.ordinary:
            return False
        if "O" not in amounts:
            leaving = frozenset().union(*[one.elements for one in reagents]).difference(amounts)
            quiet = not leaving or (leaving == {"H"} and _NOT_WITH_A_HYDRIDE.isdisjoint(amounts))
            return quiet and not clash(self.target, reagents)
        bounds = list(map(bounds_of, reagents))
        if not all(map(_CALM, bounds)) or not self._affords(bounds):
            return False
        if self.deficit is not None and self._deficit_of(reagents) > self.deficit:
            return False
        return all(map(_OXIDIC_SOURCE, bounds)) or self._tolerates_fuel(reagents)

    def is_downhill(self, reagents: Sequence[Reagent]) -> bool:
        """Whether no energy can rule a set out, although something else may."""
        return self.ordinary and "O" in self.target.amounts and self._affords(list(map(bounds_of, reagents)))

    def _affords(self, bounds: list[_Bounds]) -> bool:
        amounts, gas_ev = self.target.amounts, 0.0
        for each in bounds:
            if each.gas_ev:
                gas_ev += amounts.get(each.element, 1.0) * each.gas_ev
        return gas_ev <= self.allowance_ev

    def _deficit_of(self, reagents: Sequence[Reagent]) -> float:
        """Two sources of an element are weighed to close the oxygen, if neither gives off gas."""
        amounts, atoms, total = self.target.amounts, sum(self.target.amounts.values()), 0.0
        sources: dict[str, list[float]] = {}
        for one in reagents:
            element, *_, deficit = bounds_of(one)
            if len(one.elements - VOLATILE) > 1:
                total += amounts[element] * max(deficit, 0)
            else:
                sources.setdefault(element, []).append(deficit)
        for element, deficits in sources.items():
            own = (one.elements <= {element, "O"} for one in reagents if element in one.elements)
            closes = len(deficits) > 1 and len(reagents) == len(sources) + 1 and all(own)
            # Closing needs room to spare, where a single source may be short by a leak.
            total += amounts[element] * (min(deficits) if closes else max(deficits)) + closes * 2.1 * LEAK * atoms
        return total

    def _tolerates_fuel(self, reagents: Sequence[Reagent]) -> bool:
        """Metals burn to the oxide in air, unless the target is a phosphor or they take another reagent's oxygen."""
        target, amounts = self.target, self.target.amounts
        is_doped = any(0 < amounts.get(element, 0) < 0.15 * amounts["O"] for element in ACTIVATORS)
        is_calm = not (target.charges or is_doped or thermite(target, reagents))
        return is_calm and not clash(target, reagents) and not misfit(target, reagents)


def bounds_of(one: Reagent) -> _Bounds:
    if found := _BOUNDS.get(one.key):
        return found
    if len(_BOUNDS) > _MOST_BOUNDS:
        _BOUNDS.clear()
    cations = {element: amount for element, amount in one.amounts.items() if element not in VOLATILE}
    if cations:
        element, oxidic = next(iter(cations)), not _OXIDIC.isdisjoint(one.elements)
        gas_ev, deficit = _on_firing(one, cations)
        calm = not (
            boils_away(one) or is_tinder(one) or is_fuming(one) or is_hydride(one) or one.name in FIERCE_OXIDISERS
        )
        found = _Bounds(element, max(gas_ev, 0) / cations[element], oxidic, calm, deficit / cations[element])
    else:
        found = _Bounds("O", float("inf"), False, False, 0.0)
    return _BOUNDS.setdefault(one.key, found)


def _on_firing(one: Reagent, cations: dict[str, float]) -> tuple[float, float]:
    """The cost of driving off a reagent's gases in air, and its deficit of charge, for one formula unit."""
    amounts = one.amounts
    charge = sum(amount * _LOW[element] for element, amount in cations.items())
    halogen = sum(amounts.get(element, 0) for element in HALOGENS)
    kept = oxygen_kept(amounts) + ("C2O4" in one.name) * amounts.get("C", 0) / 2  # an oxalate gives CO
    # A nitrate brings its own oxygen, and the equation burns an organic part that would in truth char.
    deficit = 0.0 if nitrate(amounts) or is_organic(one) else charge - 2 * kept - halogen
    if "Cl" in amounts:
        deficit = float("inf")  # it may need the moisture of air
    if one.elements <= cations.keys() | {"O", "F", "Br", "I"}:
        return 0.0, deficit
    oxide = Formula.of({**cations, "O": charge / 2})
    start_ev = starting_energy_ev({one: 1.0}, byproducts(oxide, {one: 1.0}, 0), GATE_K, OXYGEN_BAR["air"])
    end_ev = energy_ev(oxide.amounts, GATE_K)
    return 0.0 if start_ev is None or end_ev is None else end_ev - start_ev, deficit
