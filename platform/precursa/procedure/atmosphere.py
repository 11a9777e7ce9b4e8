"""The atmospheres in which a route goes: those that its target survives, and in which its gases can come and go."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, BASIC_METALS, HALOGENS, RARE_EARTHS, VOLATILE
from precursa.chemistry.evaporation import VOLATILE_METALS
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.furnace_gases import AMMONOLYSED
from precursa.chemistry.reagents.identity import Reagent
from precursa.procedure.demands import TOXIC_OXIDES, Demand, demand_of, is_nitride, is_past_air, loses_nitrogen
from precursa.procedure.handling import handling
from precursa.procedure.temperature_limits import ceiling
from precursa.procedure.water import KEEN_METALS, TARNISHING

# As free elements these boil away from an open vessel long before they react.
BOIL_AWAY = frozenset({"S", "Se", "P", "As", "Hg", "I", "Br"})
_NOBLE = frozenset({"Ag", "Au", "Pt", "Pd", "Rh", "Ir", "Ru"})
_UNBURNT = HALOGENS | _NOBLE | {"O"}
_BURNING = ALKALI | {"Mg", "Ca", "Sr", "Ba", "Eu"}
_SUBLIME = frozenset({"SeO2", "As2O3", "Re2O7"})  # below 400 °C
_KEEN = KEEN_METALS | {"Ti", "Zr", "Hf"}  # for oxygen
_HOLD_THEIR_GAS = ALKALI | {"Sr", "Ba"}  # as carbonate or hydroxide, unless another oxide takes its place
_LOST_IN_AIR = VOLATILE - {"C", "H", "O"} | {"Se", "As", "Re", "Ru"}
_BASIC = _HOLD_THEIR_GAS | RARE_EARTHS | {"Mg", "Ca"}
_LEAST_ACID = 0.45  # other cations for each of those, as in Ba2CuO3
SODAS = ALKALI - {"Li"}
_KEEP_CARBONATE = ("K", "Rb", "Cs")  # where there is more of them than of oxygen
_CAUSTIC = 0.7  # of those for each oxygen
_NITRIDED = AMMONOLYSED | {"Ti", "Zr", "Hf", "P", "Zn", "Sn", "Mn"}  # in part at least, to an oxynitride
_NO_GAS = 2e-4  # molecules for each atom of the target: what a rounded formula leaves over
LEAK = 0.02  # oxygen for each atom of the target, or each of its oxygens if that must be exact, that goes unnoticed
_NITRATE_C = 350  # a nitrate has not all turned to oxide under this
_TRACE = 0.02  # of the target's atoms
SOLID_OXYGEN = "O2 from Ag2O"
USUAL_GASES = {"air": "air", "oxygen": "O2", "inert": "Ar", "reducing": "5% H2 in Ar"}


class Fault(Enum):
    SHORT_OF_OXYGEN = auto()
    SPARE_OXYGEN = auto()
    THERMITE = auto()
    OTHER = auto()


class Obstacle(NamedTuple):
    """Why a route cannot work."""

    fault: Fault
    reason: str


class Atmospheres(NamedTuple):
    gases: dict[str, str | None]  # for each atmosphere in which the route goes, the usual one first, its exact gas
    reason: str
    is_staged: bool = False  # some of its reagents are calcined in the open before the tube is sealed


def atmospheres(target: Formula, reagents: Sequence[Reagent], released: Mapping[str, float]) -> Atmospheres | Obstacle:
    """`target` is anhydrous. `released` has the reaction's by-products, negative if taken up."""
    demand, least = demand_of(target), _NO_GAS * sum(target.amounts.values())
    flows = {gas: moles for gas, moles in released.items() if abs(moles) > least}
    if flows and demand.choices == ("sealed",) and (in_a_tube := _for_a_toxic_oxide(target, reagents, demand, flows)):
        return in_a_tube
    found = (
        _spoiled_by_gas(target, reagents, demand, flows)
        or _for_nitrogen_or_hydrogen(target, demand, flows)
        or _for_oxygen(target, reagents, demand, flows.get("O2", 0))
    )
    if isinstance(found, Obstacle):
        return found
    boiling = [one.name for one in reagents if boils_away(one) and _is_major(one, target)]
    if not flows:
        evaporating = [one.name for one in reagents if one.name in VOLATILE_METALS and not demand.takes_oxygen]
        boiling += [one.name for one in reagents if one.name in _SUBLIME and _is_major(one, target)]
        if next(iter(found.gases)) != "sealed" and (leaving := boiling or evaporating * ("sealed" in found.gases)):
            return Atmospheres({"sealed": None}, f"{found.reason}; {leaving[0]} would evaporate from an open vessel")
        return found
    if boiling or list(found.gases) == ["sealed"]:
        cause = f"{boiling[0]} would boil away from an open vessel" if boiling else demand.reason
        fault = Fault.OTHER if "O2" not in flows else Fault.SPARE_OXYGEN if flows["O2"] > 0 else Fault.SHORT_OF_OXYGEN
        return Obstacle(fault, f"{cause}, but a sealed tube can neither give nor take the {' and '.join(flows)}")
    reason = found.reason + "; the reaction needs a flow of gas, so do not seal it" * (
        next(iter(found.gases)) == "sealed"
    )
    return Atmospheres({name: gas for name, gas in found.gases.items() if name != "sealed"}, reason)


def calcined_first(target: Formula, reagents: Sequence[Reagent]) -> list[Reagent]:
    """What is fired in the open before a toxic oxide joins it in a tube: all the rest, if that rids it of its gas."""
    rest = [one for one in reagents if one.elements.isdisjoint(TOXIC_OXIDES)]
    gassy = {one for one in reagents if one.elements & {"C", "H"} - target.amounts.keys()}
    if not gassy or not gassy.issubset(rest) or any(map(is_organic, gassy)):
        return []
    if not all("O" in one.elements and one.elements.isdisjoint(_LOST_IN_AIR) for one in rest):
        return []
    bases = sum(target.amounts[each] for each in _HOLD_THEIR_GAS if any(each in one.elements for one in gassy))
    acids = sum(amount for each, amount in target.amounts.items() if each not in _BASIC | TOXIC_OXIDES | VOLATILE)
    return rest if acids >= _LEAST_ACID * bases else []


def _for_a_toxic_oxide(
    target: Formula, reagents: Sequence[Reagent], demand: Demand, flows: dict[str, float]
) -> Atmospheres | None:
    """The ways to keep it sealed although the equation has a gas."""
    taken, given = -flows.get("O2", 0), [gas for gas in flows if gas != "O2"]
    if taken < 0 or (taken and not demand.solid_oxygen):
        return None
    reason = demand.reason
    if given:
        if not (rest := calcined_first(target, reagents)) or min(flows[gas] for gas in given) < 0:
            return None
        reason += f"; first calcine {' + '.join(map(str, rest))} in air, which drives off their gas"
    if taken:
        reason += f"; put {2 * taken:.3g} mol of Ag2O for each mole in a crucible of its own, to give the O2"
    return Atmospheres({"sealed": SOLID_OXYGEN if taken else None}, reason, bool(given))


def boils_away(one: Reagent) -> bool:
    return len(one.elements) == 1 and one.elements <= BOIL_AWAY


def _is_major(one: Reagent, target: Formula) -> bool:
    return max(target.amounts.get(element, 0) for element in one.elements - {"O"}) > _TRACE * sum(
        target.amounts.values()
    )


def _spoiled_by_gas(
    target: Formula, reagents: Sequence[Reagent], demand: Demand, flows: dict[str, float]
) -> Obstacle | None:
    """A gas of the equation that would not come or go quietly."""
    is_bare = target.amounts.keys() - SODAS == {"O"}  # as KO2 is, which is made by burning its metal
    if flows.get("O2", 0) < 0 and (fierce := _burning(target, reagents, demand, is_bare)):
        return Obstacle(Fault.SHORT_OF_OXYGEN, f"{fierce[0]} would have to burn in oxygen")
    if flows.get("O2", 0) < 0 and is_past_air(target):
        return Obstacle(Fault.SHORT_OF_OXYGEN, "O2 finishes the oxidation only above where the target falls apart")
    if "NO2" in flows and is_past_air(target) and ceiling(target).temperature_c <= _NITRATE_C:
        return Obstacle(Fault.OTHER, "the NO2 has all left only above where the target falls apart")
    if (
        "NO2" in flows
        and is_caustic(target)
        and any({"N", "O"} < one.elements and one.elements & SODAS for one in reagents)
    ):
        return Obstacle(Fault.OTHER, "so basic an oxide does not drive the NO2 out of an alkali nitrate")
    if ("CO2" in flows or "H2O" in flows) and (is_bare or _keeps_carbonate(target, demand)):
        return Obstacle(Fault.OTHER, "so basic an oxide would stay a carbonate or a hydroxide")
    if "CO2" in flows and target.amounts.keys() - BASIC_METALS == {"O", "H"}:
        return Obstacle(Fault.OTHER, "so basic a hydroxide would keep the CO2, as a carbonate")
    if demand.takes_oxygen and not demand.anions:
        return None
    if flows.get("H2O", 0) < 0 and (demand.anions or "sealed" in demand.choices):
        return Obstacle(Fault.OTHER, "it needs the moisture of air, which the target does not survive")
    if "H" in demand.anions and demand.reducer is None and any({"O", "H"} <= one.elements for one in reagents):
        return Obstacle(Fault.OTHER, "the hydrogen of a hydroxide or an acid does not become a hydride")
    if demand.reducer is None and "CO" in flows:
        return Obstacle(Fault.OTHER, "carbon takes no oxygen from these reagents, and CO would spoil the target")
    if demand.reducer is None and "NO2" in flows:
        return Obstacle(Fault.OTHER, "the NO2 of a nitrate would oxidise the other reagents")
    if demand.reducer is None and (flows.get("CO2", 0) > 0 or flows.get("H2O", 0) > 0):
        if demand.takes_from_gases:
            return Obstacle(Fault.OTHER, "the CO2 or water that is given off would react with the target")
        for one in reagents:
            if one.elements <= _KEEN or is_hydride(one):
                return Obstacle(Fault.OTHER, f"{one} would take the oxygen of the CO2 or water that is given off")
    return None


def _burning(target: Formula, reagents: Sequence[Reagent], demand: Demand, is_bare: bool) -> list[Reagent]:
    fierce = [one for one in reagents if (is_hydride(one) if is_bare else _would_burn(one, target))]
    # Beside oxides alone, the procedure turns these to their own oxide before anything is mixed.
    in_the_open = fierce and demand.choices[0] in ("air", "oxygen")
    if in_the_open and all("O" in one.elements or one.name in TARNISHING for one in reagents):
        return [one for one in fierce if one.name not in TARNISHING]
    return fierce


def _keeps_carbonate(target: Formula, demand: Demand) -> bool:
    heavy = sum([target.amounts[element] for element in _KEEP_CARBONATE if element in target.amounts])
    return heavy > target.amounts.get("O", inf) and demand.takes_oxygen and not demand.anions


def _for_nitrogen_or_hydrogen(
    target: Formula, demand: Demand, flows: dict[str, float]
) -> Atmospheres | Obstacle | None:
    taken = [gas for gas in ("NH3", "N2", "H2") if flows.get(gas, 0) < 0]
    if not taken:
        return None
    if demand.choices == ("sealed",):
        return Obstacle(Fault.OTHER, f"{demand.reason}, but a sealed tube cannot give the {taken[0]}")
    if taken[0] != "H2" and not is_nitride(target, demand.anions):
        return Obstacle(Fault.OTHER, "no reagent supplies enough nitrogen, and no gas gives it to such a target")
    if flows.get("O2", 0) < -LEAK * sum(target.amounts.values()) and flows.keys().isdisjoint({"NO2", "CO2"}):
        return Obstacle(
            Fault.SHORT_OF_OXYGEN, f"the reagents hold too little oxygen, and none can go with the {taken[0]}"
        )
    if taken[0] == "NH3" and "O" in target.amounts and target.amounts.keys().isdisjoint(_NITRIDED):
        return Obstacle(Fault.OTHER, "NH3 takes no oxygen from these oxides")
    if taken[0] == "N2" and loses_nitrogen(target):
        return Atmospheres({"reducing": "NH3"}, "N2 is too weak to give this nitride: use flowing NH3")
    if taken[0] == "NH3":
        return Atmospheres({"reducing": "NH3"}, "the nitrogen comes from flowing NH3")
    if taken[0] == "H2":
        return Atmospheres({"reducing": "H2"}, "the hydrogen comes from H2, which may have to be under pressure")
    return None


def _for_oxygen(target: Formula, reagents: Sequence[Reagent], demand: Demand, spare: float) -> Atmospheres | Obstacle:
    """`spare` is the O2 that the equation gives off."""
    choices, reason = demand.choices, demand.reason
    real = 2 * abs(spare) > LEAK * (sum(target.amounts.values()) if demand.reducer else target.amounts.get("O", 0))
    if demand.takes_oxygen and not demand.anions:
        choices, reason = _in_the_open(reagents, demand, spare)
    elif real and spare < 0 and "oxygen" in choices and _are_oxidic(reagents):
        choices = ("oxygen",)
    elif real and spare < 0 and demand.reducer and any(map(is_organic, reagents)):
        reason += "; with no O2 to burn the organic part as the equation does, expect some carbon"
    elif real and spare < 0:
        if choices == ("reducing",) and _are_oxidic(reagents):  # a phosphor from oxides, whose formula is careless
            return Atmospheres({"reducing": demand.reducer}, reason)
        return Obstacle(Fault.SHORT_OF_OXYGEN, f"the reagents hold too little oxygen, and no gas can add it: {reason}")
    elif real and spare > 0 and demand.reducer is None:
        return Obstacle(Fault.SPARE_OXYGEN, f"the reagents hold too much oxygen, and no gas can take it: {reason}")
    elif real and spare > 0 and demand.reducer != "Ar":
        choices, reason = ("reducing",), f"{reason}, and these reagents must lose oxygen"
    if demand.anions and len(choices) > 1:  # dry oxygen is for a route that needs it
        choices = tuple(choice for choice in choices if choice != "oxygen")
    return Atmospheres({choice: _gas(choice, target, demand) for choice in choices}, reason)


def _in_the_open(reagents: Sequence[Reagent], demand: Demand, spare: float) -> tuple[tuple[str, ...], str]:
    """The target survives oxygen, but a reagent may not survive air."""
    if demand.choices[0] == "inert":
        return ("oxygen",) if spare < 0 else ("inert", "sealed"), demand.reason
    for one in reagents:
        if spare >= 0 and one.elements.isdisjoint(_UNBURNT):
            return ("inert", "sealed"), f"{one.name} would burn in air, and the reaction needs no oxygen"
        if len(one.elements) == 2 and "O" in one.elements and one.elements & ALKALI:
            return ("oxygen",), f"{one.name} takes up water and CO2 from air: use dry gas"
    if spare < 0 and "air" in demand.choices:
        return ("air", "oxygen"), "the reaction takes up oxygen"
    return demand.choices, demand.reason


def _are_oxidic(reagents: Sequence[Reagent]) -> bool:
    return all(one.elements & (HALOGENS | {"O"}) for one in reagents)


def _gas(atmosphere: str, target: Formula, demand: Demand) -> str | None:
    if atmosphere == "inert" and is_nitride(target, demand.anions):
        return "N2"
    return (
        demand.reducer
        if atmosphere == "reducing" and demand.reducer not in (None, "Ar")
        else USUAL_GASES.get(atmosphere)
    )


def _would_burn(one: Reagent, target: Formula) -> bool:
    if is_hydride(one) or one.name in SODAS:
        return True
    return is_tinder(one) and _is_major(one, target) and demand_of(target).takes_oxygen


def is_tinder(one: Reagent) -> bool:
    """A metal that makes a fire of a firing in air, or what water would ignite: a nitride, an amide, a phosphide."""
    return one.name in _BURNING or (one.elements.isdisjoint(HALOGENS | {"O"}) and handling(one).with_water is not None)


def is_caustic(oxide: Formula) -> bool:
    return sum(oxide.amounts.get(element, 0) for element in SODAS) >= _CAUSTIC * oxide.amounts.get("O", inf)


def is_hydride(one: Reagent) -> bool:
    return "H" in one.elements and one.elements & VOLATILE == {"H"}


def is_organic(one: Reagent) -> bool:
    return "H" in one.elements and would_char(one)


def would_char(one: Reagent) -> bool:
    """With too little oxygen for its carbon to leave as CO2."""
    return "C" in one.elements and one.amounts.get("O", 0) < 2 * one.amounts["C"]


def likely_gases(target: Formula, reagents: Sequence[Reagent]) -> dict[str, float]:
    """For a route that has no one balance: a molecule of each element that must leave, or that no reagent brings."""
    supplied = frozenset().union(*[one.elements for one in reagents])
    leaving = dict.fromkeys(sorted(supplied & VOLATILE - target.amounts.keys() - {"O"}), 1.0)
    lacking = {f"{element}2": -target.amounts[element] / 2 for element in target.amounts.keys() - supplied}
    if "N2" in lacking and all("O" in one.elements for one in reagents):
        lacking["NH3"] = 2 * lacking.pop("N2")
    return leaving | lacking
