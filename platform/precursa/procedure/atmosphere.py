"""The atmospheres in which a route can work, from the chemistry of its target, its reagents and its reaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

from precursa.chemistry.elements import ALKALI, ATMOSPHERIC, HALOGENS, RARE_EARTHS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS, Charges, balance_charges
from precursa.chemistry.reagents.identity import Reagent

_LARGE_SITES = ALKALI | {"Ca", "Sr", "Ba"}
_EVAPORATE = ALKALI | {"Mg", "Ca", "Sr", "Ba", "Zn", "Cd", "Hg", "Tl", "Eu", "Yb", "Sb", "Bi", "Pb"}
_VOLATILE_ANIONS = {"S", "Se", "Te", "P", "As"}
_NOBLE = {"Ag", "Au", "Pt", "Pd", "Rh", "Ir", "Ru"}
# Hydrogen takes the oxides of these to the metal.
_SPOILED_BY_HYDROGEN = _NOBLE | {"Cu", "Bi", "Pb", "Sn", "Sb", "Te", "Se", "Cd", "Hg", "Tl", "Re"}
# A host with one of these is reduced before its activator is.
_REDUCIBLE_HOSTS = _SPOILED_BY_HYDROGEN | {"Ti", "V", "Nb", "Ta", "Mo", "W", "Fe", "Co", "Ni", "Zn", "Ge", "In"}
_PHOSPHOR_HOSTS = NETWORK_FORMERS | HALOGENS | {"Al", "S", "Sc"}
# Dopant ions that air oxidises.
_LOW_IONS = {"Eu": 2, "Sm": 2, "Yb": 2, "Ce": 3, "Ti": 3, "V": 4, "Cr": 2, "Mn": 2, "Fe": 2, "Sn": 2, "Cu": 1}
# Below this share of the cations, an element is a dopant, and the formula's oxygen is only nominal.
_DOPANT_SHARE = 0.15
# A smaller shift in the mean oxidation state is made up by vacancies.
_REAL_SHIFT = 0.25
_REAL_DEFICIT = 0.08  # the same, as charge per oxygen


@dataclass(frozen=True, slots=True)
class Demand:
    choices: tuple[str, ...]  # the usual one first
    reason: str


def required_atmosphere(target: Formula, reagents: Sequence[Reagent], released: Mapping[str, float] | None) -> Demand:
    """`released` is the balanced reaction's by-products, negative if taken up, or None if it has no single balance."""
    target = target.anhydrous()
    oxygen = None if released is None else released.get("O2", 0.0)
    if "O" in target.amounts:
        charges = balance_charges(target)
        demand = (
            _other_anions(target, charges.anions, reagents)
            or _activator(target, charges)
            or _reduced(target, charges, reagents, oxygen)
            or _stable_oxide(target, charges, reagents, oxygen)
        )
    else:
        demand = _other_anions(target, frozenset(target.amounts), reagents) or _metallic(target)
    if released is None:
        gives_gas = any(VOLATILE.intersection(one.amounts) - target.amounts.keys() for one in reagents)
    else:
        gives_gas = any(moles > 0 for moles in released.values())
    reason = demand.reason
    if obstacle := _gas_obstacle(target, reagents, released, demand):
        reason += f". {obstacle}"
    if not gives_gas:
        return Demand(demand.choices, reason)
    if demand.choices[0] == "sealed" and not obstacle:
        reason += "; the reaction gives off gas, so do not seal it, or first fire the other reagents on their own"
    return Demand(tuple(choice for choice in demand.choices if choice != "sealed"), reason)


def _gas_obstacle(
    target: Formula, reagents: Sequence[Reagent], released: Mapping[str, float] | None, demand: Demand
) -> str | None:
    """Why the gas in the equation cannot come or go in the atmosphere that the target needs."""
    if released is None:
        supplied = {element for one in reagents for element in one.amounts}
        released = {f"{element}2": -1 for element in ATMOSPHERIC & target.amounts.keys() - supplied}
    oxygen = released.get("O2", 0)
    anions = balance_charges(target).anions if "O" in target.amounts else frozenset(target.amounts)
    if released.get("N2", 0) < 0 and not _is_nitride(target, anions):
        return "No reagent supplies enough nitrogen, and N2 gas cannot give it to this target: choose another route"
    if oxygen < 0 and {"air", "oxygen"}.isdisjoint(demand.choices):
        if any({"C", "H"} <= one.amounts.keys() and one.amounts.get("O", 0) < 2 * one.amounts["C"] for one in reagents):
            return "This atmosphere has no O2 to burn the organic part as the equation does, so expect some carbon"
        source = "too little solid oxygen" if any("O" in one.amounts for one in reagents) else "no solid oxygen source"
        return (
            f"This route has {source} and this atmosphere gives no O2, so as weighed it falls short of oxygen: "
            "take part of a metal as its oxide, or as a higher one, until the equation needs no O2"
        )
    if oxygen > 0 and (burnt := sorted(anions & _VOLATILE_ANIONS)):
        return (
            f"These reagents hold too much oxygen, which will not leave as O2 but oxidise the {' or '.join(burnt)}, "
            "so as weighed they give other phases: swap part of an oxide for an oxygen-free source until no O2 is left"
        )
    return None


def _is_nitride(target: Formula, anions: frozenset[str]) -> bool:
    return "N" in anions and target.amounts.get("H", 0) < 3 * target.amounts["N"]


def _other_anions(target: Formula, anions: frozenset[str], reagents: Sequence[Reagent]) -> Demand | None:
    amounts = target.amounts
    oxygen = amounts.get("O", 0)
    if _is_nitride(target, anions):
        if all("O" in one.amounts for one in reagents):
            return Demand(("reducing",), "nitrogen must replace oxygen: use flowing NH3")
        return Demand(("inert", "reducing"), "a nitride oxidises in air: use flowing N2, or N2 with H2")
    if volatile := sorted(anions & _VOLATILE_ANIONS):
        return Demand(("sealed", "inert"), f"{' and '.join(volatile)} would burn off or evaporate in air")
    halogen = sum(amounts[element] for element in anions & HALOGENS)
    if halogen > oxygen or (halogen == oxygen > 0 and not ALKALI.isdisjoint(amounts)):
        choices = ("inert", "sealed") if "F" in anions else ("sealed", "inert")
        return Demand(choices, "a hot halide is hydrolysed by moist air")
    if "H" in anions and not {"C", "N"} & amounts.keys():
        return Demand(("reducing", "sealed"), "a hydride burns in air, and loses hydrogen unless kept under it")
    if "Sb" in anions:
        return Demand(("sealed", "inert"), "an antimonide oxidises in air, and Sb evaporates")
    return None


def _metallic(target: Formula) -> Demand:
    kind = "a carbide, boride or silicide" if {"C", "B", "Si"} & target.amounts.keys() else "a metal or an alloy"
    if volatile := sorted(_EVAPORATE.intersection(target.amounts)):
        return Demand(("sealed", "inert"), f"{kind} oxidises in air, and {' and '.join(volatile)} would evaporate")
    return Demand(("inert", "sealed", "reducing"), f"{kind} oxidises in air: use argon or vacuum")


def _activator(target: Formula, charges: Charges) -> Demand | None:
    """A dopant in a low state: one that is written with its charge, or Eu or Ce in the usual hosts of phosphors."""
    for element, charge in target.charges.items():
        if charge <= _LOW_IONS.get(element, 0):
            gentle = element not in RARE_EARTHS and not _REDUCIBLE_HOSTS.isdisjoint(target.amounts)
            return Demand(("inert",) if gentle else ("reducing",), f"air would oxidise the {element}{charge}+")
    if _PHOSPHOR_HOSTS.isdisjoint(target.amounts) or not _REDUCIBLE_HOSTS.isdisjoint(target.amounts):
        return None
    unstated = {element for element in ("Eu", "Ce") if 0 < _share(target, element) < _DOPANT_SHARE}
    unstated -= target.charges.keys()
    if "Ce" in unstated and "Zr" not in target.amounts:
        return Demand(("reducing",), "Ce in this host is taken to be Ce3+, which air would oxidise")
    if "Eu" not in unstated or _LARGE_SITES.isdisjoint(target.amounts):
        return None
    # One charge too many for each Eu3+ means that it replaces a divalent ion. More, or no amount, leaves its site open.
    spare = inf if "Eu" in target.unknown else charges.deficit / target.amounts["Eu"]
    trivalent_site = any(_share(target, element) > 0.05 for element in RARE_EARTHS - {"Eu"} - target.unknown)
    if spare > 0.5 and (spare < 1.5 or not trivalent_site):
        return Demand(("reducing",), "Eu is taken to be Eu2+, which air would oxidise; write Eu3+ if that is meant")
    return None


def _reduced(target: Formula, charges: Charges, reagents: Sequence[Reagent], oxygen: float | None) -> Demand | None:
    """An oxide with less oxygen than it would have in air."""
    exact = not NETWORK_FORMERS.isdisjoint(target.amounts)
    if "O" in target.unknown and not exact:
        return None
    activators = {element for element in ("Eu", "Ce") if _share(target, element) < _DOPANT_SHARE}
    ions = [element for element in charges.reducible if element not in activators]
    amount = sum(target.amounts[element] for element in ions)
    if charges.deficit > sum((charges.reducible[element] - 0.9) * target.amounts[element] for element in ions):
        # No oxidation state is this low: a metal-rich phase or, if made from oxides, a formula with careless oxygen.
        if charges.deficit <= target.amounts["O"] / 2:
            return None
        if any("O" not in one.amounts for one in reagents):
            return Demand(("inert", "sealed"), "a metal-rich oxide takes up oxygen from air")
        return Demand(("air", "oxygen"), "oxides cannot give so little oxygen as is written: expect a higher oxide")
    main = sum(_share(target, element) for element in ions) >= _DOPANT_SHARE
    beyond_doping = exact or (main and charges.deficit >= _REAL_DEFICIT * target.amounts["O"])
    if not (ions and beyond_doping and charges.deficit >= _REAL_SHIFT * amount):
        return None
    state = charges.reducible[ions[0]] - charges.deficit / amount
    if len(ions) == 1 and not target.unknown:
        reason = f"charge balance puts {ions[0]} at +{round(state, 1):g}, which air would oxidise"
    else:
        reason = f"charge balance needs {' or '.join(ions)} in a low state, which air would oxidise"
    if not _SPOILED_BY_HYDROGEN.isdisjoint(target.amounts):
        return Demand(("inert", "sealed"), reason)
    if oxygen is None:
        return Demand(("reducing", "inert"), reason)
    if oxygen > 0:
        return Demand(("reducing",), f"{reason}, and these reagents must lose oxygen")
    return Demand(("inert", "reducing", "sealed"), reason)


def _stable_oxide(target: Formula, charges: Charges, reagents: Sequence[Reagent], oxygen: float | None) -> Demand:
    if charges.free_carbon:
        return Demand(("inert",), "carbon burns in air")
    takes_oxygen = oxygen is not None and oxygen < 0
    for one in reagents:
        elements = one.amounts.keys()
        if oxygen is not None and not takes_oxygen and not elements & (HALOGENS | _NOBLE | {"O"}):
            return Demand(("inert", "sealed"), f"{one.name} would burn in air, and the reaction needs no oxygen")
        if len(elements) == 2 and "O" in elements and elements & ALKALI:
            return Demand(("oxygen",), f"{one.name} takes up water and CO2 from air: use dry gas")
    if (volatile := sorted({"Hg", "Tl", "Os"} & target.amounts.keys())) and not takes_oxygen:
        return Demand(("sealed", "oxygen"), f"the oxide of {' and '.join(volatile)} is volatile and toxic")
    high = [element for element in ("Ni", "Cu") if _share(target, element) >= _DOPANT_SHARE]
    if high and charges.surplus >= _REAL_SHIFT * sum(target.amounts[element] for element in high):
        return Demand(("oxygen",), f"charge balance puts {' or '.join(high)} above +2")
    if takes_oxygen:
        return Demand(("air", "oxygen"), "the reaction takes up oxygen")
    return Demand(("air", "oxygen"), "the target's oxidation states are stable in air")


def _share(target: Formula, element: str) -> float:
    """An element's share of the cations."""
    cations = sum(amount for other, amount in target.amounts.items() if other not in VOLATILE)
    return target.amounts.get(element, 0) / cations if cations else 0
