"""The atmospheres in which a target survives, by its kind of compound."""

from math import inf

from precursa.chemistry.elements import ALKALI, BASIC_METALS, GAS_FORMING, HALOGENS, STATES
from precursa.chemistry.evaporation import LOST_FROM_ALLOYS
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS, Charges, balance_charges
from precursa.chemistry.wording import listed
from precursa.energetics.oxygen import oxygen_held
from precursa.energetics.table import table
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers
from precursa.knowledge.gases import HYDROGEN, HYDROGEN_IN_NITROGEN, Atmosphere
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import DOPANT_SHARE, atoms_among, cation_share
from precursa.procedure.profile.max_temperature import reacting_temperature_k
from precursa.procedure.profile.phosphors import of_a_low_dopant
from precursa.procedure.profile.reduced_oxides import NEARLY_AIR_BAR, REAL_DEFICIT, REAL_SHIFT, of_a_reduced_oxide
from precursa.procedure.profile.survival import GasTolerance

TOXIC_VOLATILE_OXIDES = element_class("toxic_volatile_oxides")

_AIR, _OXYGEN, _INERT, _REDUCING, _SEALED = Atmosphere
_LOST_IN_AIR = element_class("anions_lost_in_air")
_NEED_OXYGEN = element_class("need_oxygen_above_two")
_BASE_STRENGTH = numbers("oxides.csv", "base_strength")
_LONE_PAIR_STATE = numbers("oxidation_states.csv", "lone_pair_state")
_TOXIC_SHARE = threshold("toxic_oxide_share")
_CAUSTIC_BASICITY = threshold("caustic_basicity")
_SOLID_OXYGEN_SHARE = threshold("solid_oxygen_share")
_ROMAN = {3: "III", 4: "IV"}


def gas_tolerance(target: Formula) -> GasTolerance:
    """`target` is anhydrous."""
    tolerance = _by_kind(target)
    toxic = _toxic_vapours(target)
    if toxic and not tolerance.must_be_sealed:
        reason = f"compounds of {listed(toxic)} are volatile and toxic"
        return GasTolerance((_SEALED,), reason, tolerance.anions, reducing_gas=None)
    return tolerance


def is_nitride(target: Formula, anions: frozenset[str]) -> bool:
    """Whether its nitrogen is an anion, and not ammonium or ammonia."""
    return "N" in anions and target.amounts.get("H", 0) < 3 * target.amounts["N"]


def of_other_anions(target: Formula, anions: frozenset[str]) -> GasTolerance | None:
    """For a nitride, chalcogenide, pnictide, halide or hydride, with or without oxygen."""
    amounts = target.amounts
    oxygen = amounts.get("O", 0)
    if is_nitride(target, anions):
        return GasTolerance((_INERT, _REDUCING), "a nitride oxidises in air", anions, HYDROGEN_IN_NITROGEN)
    if volatile := sorted(anions & _LOST_IN_AIR):
        reason = f"{' and '.join(volatile)} would burn off or evaporate in air"
        return GasTolerance((_SEALED, _INERT), reason, anions, reducing_gas=None)

    halogen = atoms_among(amounts, anions & HALOGENS)
    if halogen > oxygen or (halogen == oxygen > 0 and not ALKALI.isdisjoint(amounts)):
        atmospheres = [_INERT, _SEALED] if "F" in anions else [_SEALED, _INERT]
        if oxygen and balance_charges(target).deficit < REAL_DEFICIT * oxygen:
            atmospheres.append(_OXYGEN)  # which is dry
        return GasTolerance(tuple(atmospheres), "a hot halide is hydrolysed by moist air", anions)

    if "H" in anions and "C" not in amounts and "N" not in amounts:
        if oxygen:
            return GasTolerance((_SEALED, _INERT), "an oxyhydride burns in air", anions, reducing_gas=None)
        reason = "a hydride burns in air, and loses hydrogen unless kept under it"
        return GasTolerance((_REDUCING, _SEALED), reason, anions, HYDROGEN)
    if "Sb" in anions:
        reason = "an antimonide oxidises in air, and Sb evaporates"
        return GasTolerance((_SEALED, _INERT), reason, anions, reducing_gas=None)
    return None


def _by_kind(target: Formula) -> GasTolerance:
    if "O" not in target.amounts:
        return of_other_anions(target, frozenset(target.amounts)) or _of_an_alloy(target)
    charges = balance_charges(target)
    return (
        of_other_anions(target, charges.anions)
        or _of_a_toxic_oxide(target)
        or of_a_low_dopant(target, charges)
        or of_a_reduced_oxide(target, charges)
        or _of_a_stable_oxide(target, charges)
    )


def _toxic_vapours(target: Formula) -> list[str]:
    """Osmium is safe as long as neither oxygen nor a halogen can make a molecule of it."""
    amounts = target.amounts
    toxic = TOXIC_VOLATILE_OXIDES.intersection(amounts)
    if toxic and "O" not in amounts and HALOGENS.isdisjoint(amounts):
        toxic -= {"Os"}
    return [element for element in sorted(toxic) if amounts[element] > _TOXIC_SHARE * sum(amounts.values())]


def _of_an_alloy(target: Formula) -> GasTolerance:
    is_metallic = target.amounts.keys().isdisjoint({"C", "B", "Si"})
    kind = "a metal or an alloy" if is_metallic else "a carbide, boride or silicide"
    if volatile := sorted(LOST_FROM_ALLOYS.intersection(target.amounts)):
        return GasTolerance((_SEALED, _INERT), f"{kind} oxidises in air, and {' and '.join(volatile)} would evaporate")
    return GasTolerance((_INERT, _SEALED, _REDUCING), f"{kind} oxidises in air: use argon or vacuum")


def _of_a_toxic_oxide(target: Formula) -> GasTolerance | None:
    amounts = target.amounts
    toxic = sorted(TOXIC_VOLATILE_OXIDES.intersection(amounts))
    if not toxic:
        return None
    from_bottles = sum(amount * _most_oxygen(element) for element, amount in amounts.items() if element != "O")
    needs_more = "Os" in toxic or amounts["O"] > _SOLID_OXYGEN_SHARE * from_bottles
    reason = f"the oxide of {' and '.join(toxic)} is volatile and toxic"
    return GasTolerance((_SEALED,), reason, reducing_gas=None, allows_solid_oxygen=needs_more)


def _most_oxygen(element: str) -> float:
    """The most oxygen that an atom of the element can bring from a bottle."""
    if element in BASIC_METALS:
        return STATES[element].bottled[0]  # as a peroxide
    if element in HALOGENS:
        return -0.5
    return max(STATES[element].bottled, default=0) / 2


def _of_a_stable_oxide(target: Formula, charges: Charges) -> GasTolerance:
    if charges.free_carbon:
        return GasTolerance((_INERT,), "carbon burns in air")
    high = [ion for ion in sorted(_NEED_OXYGEN, reverse=True) if cation_share(target, ion) >= DOPANT_SHARE]
    if high and charges.surplus >= REAL_SHIFT * atoms_among(target.amounts, high):
        return GasTolerance((_OXYGEN,), f"charge balance puts {' or '.join(high)} above +2")
    if _basicity(target) > _CAUSTIC_BASICITY:
        reason = "it is so rich in alkali that it takes up water and CO2 from air"
        return GasTolerance((_INERT, _OXYGEN, _SEALED), reason)
    if ion := _oxidisable_lone_pair(target, charges):
        return GasTolerance((_INERT, _SEALED, _OXYGEN), f"air would oxidise the {ion}")
    return GasTolerance((_AIR, _OXYGEN), "the target's oxidation states are stable in air")


def _basicity(oxide: Formula) -> float:
    """The alkali against what binds it, which is the charge of the other cations times their mean state."""
    amounts = oxide.amounts
    has_oxoanions = not NETWORK_FORMERS.isdisjoint(amounts) or len(GAS_FORMING.intersection(amounts)) > 1
    if ALKALI.isdisjoint(amounts) or oxide.unknown or has_oxoanions:
        return 0.0
    alkali = {element: amount for element, amount in amounts.items() if element in ALKALI}
    other_cations = sum(amounts.values()) - sum(alkali.values()) - amounts["O"]
    their_charge = 2 * amounts["O"] - sum(alkali.values())
    if other_cations <= 1e-9 or their_charge <= 0:
        return inf
    strength = sum(amount * _BASE_STRENGTH[element] for element, amount in alkali.items())
    return strength * other_cations / their_charge**2


def _oxidisable_lone_pair(oxide: Formula, charges: Charges) -> str | None:
    """Te(IV) and As(III) survive air in some hosts and not in others."""
    amounts = charges.amounts
    for element, state in reversed(_LONE_PAIR_STATE.items()):
        is_low = cation_share(oxide, element) >= DOPANT_SHARE and -charges.deficit < amounts[element]
        if is_low and not table().lacks(amounts):
            held = oxygen_held(amounts, reacting_temperature_k(oxide), NEARLY_AIR_BAR)
            return f"{element}({_ROMAN[int(state)]})" if held > amounts["O"] + amounts[element] / 4 else None
    return None
