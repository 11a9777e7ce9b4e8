"""The atmospheres in which a target survives, whatever it is made from. The groups of elements are model-labelled."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf

from precursa.chemistry.elements import ALKALI, BASIC_METALS, HALOGENS, RARE_EARTHS, STATES, VOLATILE
from precursa.chemistry.evaporation import LOST_FROM_ALLOYS
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS, Charges, balance_charges
from precursa.energetics.hull import hull
from precursa.energetics.oxygen import oxygen_held
from precursa.energetics.reaction import OXYGEN_BAR
from precursa.energetics.table import ZERO_C_K, table
from precursa.procedure.reduction import FORMING_GAS, cation_share, is_alkali_rich, mildest_reducer
from precursa.procedure.temperature_limits import ceiling, reacting_k

TOXIC_OXIDES = frozenset({"Hg", "Tl", "Os"})
ACTIVATORS = frozenset({"Eu", "Ce"})
_VOLATILE_ANIONS = {"S", "Se", "Te", "P", "As"}
# A host with one of these is reduced before its activator is.
_REDUCIBLE_HOSTS = frozenset(
    "Ag Au Pt Pd Rh Ir Ru Cu Bi Pb Sn Sb Te Se Cd Hg Tl Re Ti V Nb Ta Mo W Fe Co Ni Zn Ge In".split()
)
_PHOSPHOR_HOSTS = NETWORK_FORMERS | HALOGENS | {"Al", "S", "Sc"}
# Dopant ions that air oxidises.
_LOW_IONS = {"Eu": 2, "Sm": 2, "Yb": 2, "Ce": 3, "Ti": 3, "V": 4, "Cr": 2, "Mn": 2, "Fe": 2, "Sn": 2, "Cu": 1}
_NEVER_LOW_IN_AIR = frozenset("Fe Eu Ti V Nb Mo W".split())  # whatever the energies say of FeCr2O4 or EuNb2O6
_LOW_IN_AIR = ("Ir", "Pd", "Pt")  # can be one state under their usual one there, as in La2FeIrO6 and PdCrO2
# Below this share of the cations, an element is a dopant, and the formula's oxygen is only nominal.
_DOPANT_SHARE = 0.15
# A smaller shift in the mean oxidation state is made up by vacancies.
_REAL_SHIFT = 0.25
REAL_DEFICIT = 0.08  # the same, as charge per oxygen
_METAL_RICH = 0.45  # charge per oxygen beyond which a formula is meant, not careless
_RICH_IN_METAL = "it is richer in metal than an ordinary oxide"
_SAME_OXYGEN = 0.015  # as a share of the formula's
_NEARLY_AIR_BAR = 3e-3  # a manganese oxide that is stable at this pressure is taken to be so in air
_FUMING = 0.001  # of the atoms
_NITRIDING_K = 1700
_OXIDISING_C = 550  # under this, air does not finish the oxidation of a powder
_UNTARNISHED = ("Ag", "Au", "Pt")
_DISTIL = ("Tc", "Re")  # as their highest oxide, off the burning metal
_BASE_STRENGTH = {"Li": 0.6, "Na": 0.75}  # beside K, Rb and Cs
_CAUSTIC = 0.105  # Na3FeO3, Li4TiO4 and RbErO2 are above this basicity; NaFeO2, Li2TiO3 and K2WO4 below


@dataclass(frozen=True, slots=True)
class Demand:
    choices: tuple[str, ...]  # the usual one first
    reason: str
    anions: frozenset[str] = frozenset()  # beside oxygen
    reducer: str | None = "Ar"  # the mildest gas in which reagents lose oxygen down to the target's; None if none does
    solid_oxygen: bool = False  # its tube may hold a source of oxygen: for Os, or where bottles hardly hold enough
    takes_from_gases: bool = False  # so keen for oxygen, or so basic, that CO2 and steam react with it

    @property
    def takes_oxygen(self) -> bool:
        return "oxygen" in self.choices


@lru_cache(maxsize=4096)
def demand_of(target: Formula) -> Demand:
    """`target` is anhydrous."""
    demand, atoms = _of_its_chemistry(target), sum(target.amounts.values())
    # Osmium is safe as long as neither oxygen nor a halogen can make a molecule of it.
    toxic = TOXIC_OXIDES - ({"Os"} if target.amounts.keys().isdisjoint(HALOGENS | {"O"}) else set())
    fuming = [element for element in sorted(toxic) if target.amounts.get(element, 0) > _FUMING * atoms]
    if fuming and demand.choices != ("sealed",):
        return Demand(("sealed",), f"compounds of {' and '.join(fuming)} are volatile and toxic", demand.anions, None)
    return demand


def _of_its_chemistry(target: Formula) -> Demand:
    if "O" not in target.amounts:
        return _other_anions(target, frozenset(target.amounts)) or _metallic(target)
    charges = balance_charges(target)
    return (
        _other_anions(target, charges.anions)
        or _toxic_oxide(target)
        or _activator(target, charges)
        or _reduced(target, charges)
        or _stable_oxide(target, charges)
    )


def is_nitride(target: Formula, anions: frozenset[str]) -> bool:
    return "N" in anions and target.amounts.get("H", 0) < 3 * target.amounts["N"]


@lru_cache(maxsize=256)
def loses_nitrogen(nitride: Formula) -> bool:
    """Whether it gives off N2 at 1 bar before it is hot enough for N2 to react."""
    if table().lacks(nitride.amounts) or nitride.amounts.keys() <= {"N", "Li", "Mg", "Ca", "Sr", "Ba"}:
        return False  # these metals burn in N2
    # Only the metals that evaporate take up N2 while they are cool.
    hottest_c = inf if LOST_FROM_ALLOYS.isdisjoint(nitride.amounts) else ceiling(nitride).temperature_c
    temperature_k = max(100 * round(min(hottest_c + ZERO_C_K, _NITRIDING_K) / 100), 300)
    settled = hull(nitride.amounts, temperature_k).at(nitride.amounts)
    return any(phase.formula == "N2" and share > 0.02 for phase, share in settled.phases)


def is_past_air(target: Formula) -> bool:
    """Whether it is a higher oxide, such as PbO2, that falls apart before air is hot enough to make it."""
    amounts = target.amounts
    if len(amounts) != 2 or "O" not in amounts or target.unknown:
        return False
    [element] = amounts.keys() - {"O"}
    if element in BASIC_METALS or element in _DISTIL:
        return False  # a peroxide takes its O2 whole
    is_high = 2 * amounts["O"] / amounts[element] > STATES[element].in_air[0] + 0.9 or element in _UNTARNISHED
    return is_high and 0 < ceiling(target).temperature_c < _OXIDISING_C


def _other_anions(target: Formula, anions: frozenset[str]) -> Demand | None:
    amounts = target.amounts
    oxygen = amounts.get("O", 0)
    if is_nitride(target, anions):
        return Demand(("inert", "reducing"), "a nitride oxidises in air", anions, "5% H2 in N2")
    if volatile := sorted(anions & _VOLATILE_ANIONS):
        return Demand(("sealed", "inert"), f"{' and '.join(volatile)} would burn off or evaporate in air", anions, None)
    halogen = sum(amounts[element] for element in anions & HALOGENS)
    if halogen > oxygen or (halogen == oxygen > 0 and not ALKALI.isdisjoint(amounts)):
        choices = ("inert", "sealed") if "F" in anions else ("sealed", "inert")
        dry_oxygen = ("oxygen",) if oxygen and balance_charges(target).deficit < REAL_DEFICIT * oxygen else ()
        return Demand(choices + dry_oxygen, "a hot halide is hydrolysed by moist air", anions)
    if "H" in anions and not {"C", "N"} & amounts.keys():
        if oxygen:
            return Demand(("sealed", "inert"), "an oxyhydride burns in air", anions, None)
        reason = "a hydride burns in air, and loses hydrogen unless kept under it"
        return Demand(("reducing", "sealed"), reason, anions, "H2")
    if "Sb" in anions:
        return Demand(("sealed", "inert"), "an antimonide oxidises in air, and Sb evaporates", anions, None)
    return None


def _metallic(target: Formula) -> Demand:
    kind = "a carbide, boride or silicide" if {"C", "B", "Si"} & target.amounts.keys() else "a metal or an alloy"
    if volatile := sorted(LOST_FROM_ALLOYS.intersection(target.amounts)):
        return Demand(("sealed", "inert"), f"{kind} oxidises in air, and {' and '.join(volatile)} would evaporate")
    return Demand(("inert", "sealed", "reducing"), f"{kind} oxidises in air: use argon or vacuum")


def _toxic_oxide(target: Formula) -> Demand | None:
    if not (volatile := sorted(TOXIC_OXIDES.intersection(target.amounts))):
        return None
    cations = {element: amount for element, amount in target.amounts.items() if element != "O"}
    most = sum(amount * _most_oxygen(element) for element, amount in cations.items())
    reason = f"the oxide of {' and '.join(volatile)} is volatile and toxic"
    return Demand(("sealed",), reason, reducer=None, solid_oxygen="Os" in volatile or target.amounts["O"] > 0.8 * most)


def _most_oxygen(element: str) -> float:
    """That an atom of the element can bring from a bottle."""
    if element in BASIC_METALS:
        return STATES[element].bottled[0]  # as a peroxide
    return -0.5 if element in HALOGENS else max(STATES[element].bottled, default=0) / 2


def _activator(target: Formula, charges: Charges) -> Demand | None:
    """A dopant in a low state: one that is written with its charge, or Eu or Ce in the usual hosts of phosphors."""
    for element, charge in target.charges.items():
        if charge <= _LOW_IONS.get(element, 0):
            reason = f"air would oxidise the {element}{charge}+"
            gentle = element not in RARE_EARTHS and not _REDUCIBLE_HOSTS.isdisjoint(target.amounts)
            return Demand(("inert",), reason) if gentle else _in_hydrogen(reason)
    if _PHOSPHOR_HOSTS.isdisjoint(target.amounts) or not _REDUCIBLE_HOSTS.isdisjoint(target.amounts):
        return None
    unstated = {element for element in ACTIVATORS if 0 < cation_share(target, element) < _DOPANT_SHARE}
    unstated -= target.charges.keys()
    if "Ce" in unstated and "Zr" not in target.amounts:
        return _in_hydrogen("Ce in this host is taken to be Ce3+, which air would oxidise")
    if "Eu" not in unstated or BASIC_METALS.isdisjoint(target.amounts):
        return None
    # One charge too many for each Eu3+ means that it replaces a divalent ion. More, or no amount, leaves its site open.
    spare = inf if "Eu" in target.unknown else charges.deficit / target.amounts["Eu"]
    trivalent_site = any(cation_share(target, element) > 0.05 for element in RARE_EARTHS - {"Eu"} - target.unknown)
    if spare > 0.5 and (spare < 1.5 or not trivalent_site):
        return _in_hydrogen("Eu is taken to be Eu2+, which air would oxidise; write Eu3+ if that is meant")
    return None


def _in_hydrogen(reason: str) -> Demand:
    return Demand(("reducing",), reason, reducer=FORMING_GAS)


def _reduced(target: Formula, charges: Charges) -> Demand | None:
    """An oxide that would take up oxygen from air. Charge balance says which to ask about, and the hull answers."""
    oxygen, exact = target.amounts["O"], not NETWORK_FORMERS.isdisjoint(target.amounts)
    noble = sum(target.amounts.get(element, 0) for element in _LOW_IN_AIR)
    if charges.deficit <= noble + 1e-9 or ("O" in target.unknown and not exact):
        return None
    ions = [one for one in charges.reducible if one not in ACTIVATORS or cation_share(target, one) >= _DOPANT_SHARE]
    amount = sum(target.amounts[element] for element in ions)
    if charges.deficit > sum((charges.reducible[element] - 0.9) * target.amounts[element] for element in ions):
        if charges.deficit < _METAL_RICH * oxygen:
            return None  # no oxidation state is this low, so the formula's oxygen is careless
        cause = _RICH_IN_METAL
    else:
        main = sum(cation_share(target, element) for element in ions) >= _DOPANT_SHARE
        if charges.deficit < _REAL_SHIFT * amount or not (exact or (main and charges.deficit >= REAL_DEFICIT * oxygen)):
            return None
        state = charges.reducible[ions[0]] - charges.deficit / amount
        cause = f"charge balance needs {' or '.join(ions)} in a low state"
        if len(ions) == 1 and not target.unknown:
            cause = f"charge balance puts {ions[0]} at +{round(state, 1):g}"
    return _by_oxygen_pressure(target, charges, cause)


def _by_oxygen_pressure(target: Formula, charges: Charges, cause: str) -> Demand:
    airless, amounts = f"{cause}, which air would oxidise", charges.amounts
    if table().lacks(amounts) or not amounts.keys().isdisjoint(table().stand_ins):
        return Demand(("inert", "sealed", "reducing"), airless, reducer=FORMING_GAS)
    temperature_k, most = reacting_k(target), amounts["O"] * (1 + _SAME_OXYGEN)
    # The energies favour the high oxides of Mn. For any other, air must hold it with 200 K to spare.
    in_air = (temperature_k, _NEARLY_AIR_BAR) if "Mn" in amounts else (temperature_k - 200, OXYGEN_BAR["air"])
    low = charges.reducible.keys() - {"Cr"}  # which the others leave at +3
    may_survive = not charges.free_carbon and not (low and low <= _NEVER_LOW_IN_AIR)
    if may_survive and oxygen_held(amounts, *in_air) <= most:
        return Demand(("air", "inert", "oxygen"), f"{cause}, which only just survives air at the firing temperature")
    reducer = mildest_reducer(target, amounts, temperature_k)
    choices = ("inert", "sealed", *["reducing"] * (reducer not in (None, "Ar")))
    keen = reducer is None and (is_alkali_rich(target) or cause == _RICH_IN_METAL)
    return Demand(choices, airless, reducer=reducer, takes_from_gases=keen)


def _stable_oxide(target: Formula, charges: Charges) -> Demand:
    if charges.free_carbon:
        return Demand(("inert",), "carbon burns in air")
    high = [element for element in ("Ni", "Cu") if cation_share(target, element) >= _DOPANT_SHARE]
    if high and charges.surplus >= _REAL_SHIFT * sum(target.amounts[element] for element in high):
        return Demand(("oxygen",), f"charge balance puts {' or '.join(high)} above +2")
    if _basicity(target) > _CAUSTIC:
        return Demand(("inert", "oxygen", "sealed"), "it is so rich in alkali that it takes up water and CO2 from air")
    if (lone := _lone_pair_oxidised(target, charges)) is not None:
        return Demand(("inert", "sealed", "oxygen"), f"air would oxidise the {lone}")
    return Demand(("air", "oxygen"), "the target's oxidation states are stable in air")


def _basicity(oxide: Formula) -> float:
    """The alkali against what binds it: the charge of the other cations, times their mean state."""
    amounts = oxide.amounts
    if ALKALI.isdisjoint(amounts) or oxide.unknown or not (NETWORK_FORMERS | VOLATILE - {"O"}).isdisjoint(amounts):
        return 0.0
    alkali = {element: amount for element, amount in amounts.items() if element in ALKALI}
    others, charge = (
        sum(amounts.values()) - sum(alkali.values()) - amounts["O"],
        2 * amounts["O"] - sum(alkali.values()),
    )
    strength = sum(amount * _BASE_STRENGTH.get(element, 1) for element, amount in alkali.items())
    return strength * others / charge**2 if others > 1e-9 and charge > 0 else inf


def _lone_pair_oxidised(oxide: Formula, charges: Charges) -> str | None:
    """Te(IV) and As(III) survive air in some hosts and not in others."""
    amounts = charges.amounts
    for element, ion in (("Te", "Te(IV)"), ("As", "As(III)")):
        if (
            cation_share(oxide, element) >= _DOPANT_SHARE
            and -charges.deficit < amounts[element]
            and not table().lacks(amounts)
        ):
            held = oxygen_held(amounts, reacting_k(oxide), _NEARLY_AIR_BAR)
            return ion if held > amounts["O"] + amounts[element] / 4 else None
    return None
