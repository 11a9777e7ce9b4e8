"""Reagents that must not be put together, or have no place in a firing of the target."""

from precursa.chemistry.elements import ALKALI, HALOGENS, NON_METALS
from precursa.energetics.heat import thermite
from precursa.procedure.profile.gases import is_major
from precursa.procedure.profile.hydrolysis import REACTIVE_METALS, TOXIC_HYDRIDE
from precursa.procedure.profile.reagent import ReagentProfile, reagent_profile
from precursa.procedure.profile.route import Profile
from precursa.procedure.rules.rule import Kind, set_rule
from precursa.procedure.rules.traits import GETTERS, NOBLE_OXIDISERS, Trait

_OF_A_NON_OXIDE = Trait.NOT_AN_OXIDE | Trait.GASES_MATTER


@set_rule("too-hazardous", Kind.UNSAFE, Trait.UNFIT)
def is_too_hazardous(profile: Profile) -> str | None:
    """A reagent or an additive is too toxic, volatile or explosive to grind and heat: Ni(CO)4, NaN3, KClO4, CS2."""
    for one in profile.mixture:
        if one.is_too_hazardous:
            return f"{one} {one.hazard}"
    return None


@set_rule("hazards-not-known", Kind.UNSAFE, Trait.UNFIT)
def has_unknown_hazards(profile: Profile) -> str | None:
    """A reagent, an additive or a solid by-product is neither listed nor of a familiar class: Mn(ClO4)2, S2Br2."""
    for one in (*profile.mixture, *map(reagent_profile, profile.solid_by_products)):
        if not one.is_known:
            return f"hazards not known for {one}, so no procedure is given: read its safety data sheet"
    return None


@set_rule("thermite", Kind.UNSAFE, Trait.OXYGEN_FREE | Trait.HOLDS_OXYGEN)
def is_a_thermite(profile: Profile) -> str | None:
    """A fuel takes another reagent's oxygen with enough heat to keep going: CuO + Al, BaH2 + BaO2."""
    target, reagents = profile.target.formula, profile.plain_reagents
    # As much of each as the target has room for is a bound, unless some of it ends in a by-product.
    at_most = thermite(target, reagents)
    if (at_most is None and not profile.solid_by_products) or profile.reducing_hydride:
        return None
    moles = profile.fixed_moles
    fire = thermite(target, reagents, moles) if moles else at_most
    return str(fire) if fire else None


@set_rule("ignites-on-mixing", Kind.UNSAFE, Trait.CAN_IGNITE | Trait.FEEDS_A_FIRE)
def ignites_on_mixing(profile: Profile) -> str | None:
    """A fuel meets an oxidiser (KNO3 + C); a strong oxidiser an acid, an ammonium or an organic salt (Na2O2 +
    NH4H2PO4); or a reactive metal an oxidiser, a halogen, an acid or a covalent halide (Cs + Br2, K + AlCl3)."""
    for one in profile.mixture:
        if one.is_fuel or one.is_strong_oxidiser or one.is_electropositive:
            for other in profile.mixture:
                if other is not one and _ignites_with(one, other):
                    return f"{one} and {other} can ignite or explode when they are mixed or warmed"
    return None


@set_rule("nitrate-with-fuel", Kind.UNSAFE, Trait.NITRATE_OR_OXIDISER | Trait.BURNS_WITH_NITRATES)
def mixes_a_nitrate_with_a_fuel(profile: Profile) -> str | None:
    """A nitrate or another oxidiser is ground with an organic compound, or with an ammonium salt that holds no metal
    and no phosphate: LiNO3 + NH4Cl, Fe(NO3)3 + glycine."""
    for fuel in profile.mixture:
        if fuel.burns_with_nitrates:
            for one in profile.mixture:
                is_a_trace = one in profile.reagents and not is_major(one, profile.target)
                if (one.is_nitrate or one.is_oxidiser) and not is_a_trace:
                    return f"{one} and {fuel} can ignite or explode when they are heated together dry"
    return None


@set_rule("displacement", Kind.UNSAFE, Trait.CAN_IGNITE | Trait.FEEDS_A_FIRE)
def displaces_a_nobler_element(profile: Profile) -> str | None:
    """A free element takes the anion of a nobler one, as in a flare: Li + CoCl2, P + HgO, Ta + HgF2."""
    for free in profile.reagents:
        if free.is_element and free.name not in NOBLE_OXIDISERS:
            for other in profile.reagents:
                if _is_displaced(free, other) and is_major(free, profile.target) and is_major(other, profile.target):
                    return f"{free} can ignite with {other}, whose anion it takes"
    return None


@set_rule("oxidiser-out-of-place", Kind.UNSAFE, Trait.OXIDISER | Trait.GASES_MATTER)
def has_an_oxidiser_out_of_place(profile: Profile) -> str | None:
    """A peroxide, chlorate or dichromate goes into a nitride, halide, chalcogenide or alloy: BaO2 under NH3."""
    target = profile.target
    for one in profile.reagents:
        if one.is_oxidiser and (not target.has_oxygen or target.tolerance.anions):
            return f"{one} would oxidise the target or its gas, and can do so violently"
    return None


@set_rule("fuming-reagent", Kind.UNSAFE, Trait.BOILS | Trait.GASES_MATTER)
def has_a_fuming_reagent(profile: Profile) -> str | None:
    """An oxide is to be made from what boils off as toxic fumes first: TiCl4, OsO4, or Hg beside other oxides."""
    amounts = profile.target.amounts
    if "O" not in amounts:
        return None
    for one in profile.reagents:
        is_volatile_metal = one.boils_away and one.elements.isdisjoint(NON_METALS)
        if is_volatile_metal and len(amounts) > 2:
            return f"{one} boils long before the other oxides react"
        # The halide of an oxyhalide is sealed in a tube.
        if one.is_fuming and (one.elements.isdisjoint(HALOGENS) or HALOGENS.isdisjoint(amounts)):
            return f"{one} boils away as toxic fumes long before it reacts"
    return None


@set_rule("toxic-hydride", Kind.UNSAFE, _OF_A_NON_OXIDE | Trait.PYROPHORIC)
def gives_a_toxic_hydride(profile: Profile) -> str | None:
    """The H2 of a hydride leaves an arsenide, phosphide, selenide or telluride: LiH + FeAs."""
    amounts = profile.target.amounts
    carried = sorted(amounts.keys() & TOXIC_HYDRIDE.keys() - {"S"})
    if not carried or "O" in amounts or "H" in amounts:
        return None
    for one in profile.reagents:
        if one.is_hydride:
            return f"the H2 of {one} needs an open furnace, and can carry {TOXIC_HYDRIDE[carried[0]]} out of it"
    return None


@set_rule("cyanide", Kind.UNSAFE, _OF_A_NON_OXIDE)
def gives_cyanide(profile: Profile) -> str | None:
    """A source of both C and N goes into a carbide: K + melamine."""
    amounts = profile.target.amounts
    if "C" in amounts and "N" not in amounts and "O" not in amounts:
        for one in profile.reagents:
            if "C" in one.elements and "N" in one.elements:
                return f"{one} gives cyanide or HCN when it is fired with no oxygen"
    return None


@set_rule("carbon-and-reactive-oxide", Kind.INFEASIBLE, _OF_A_NON_OXIDE | Trait.HOLDS_OXYGEN)
def reduces_a_reactive_metal_with_carbon(profile: Profile) -> str | None:
    """Carbon is to take the oxygen of an alkali or an alkaline earth, for its carbide: K2CO3 + C."""
    if NON_METALS.intersection(profile.target.amounts) == {"C"}:
        for one in profile.reagents:
            if "O" in one.elements and one.elements & REACTIVE_METALS:
                return f"carbon takes the oxygen of {one} only where the metal boils away"
    return None


def _ignites_with(one: ReagentProfile, other: ReagentProfile) -> bool:
    if one.is_fuel:
        is_sulfuric = other.is_acidic and "S" in other.elements and "O" in other.elements
        return other.is_oxidiser or other.is_nitrate or (one.is_gas and is_sulfuric)
    if one.is_strong_oxidiser:
        return other.is_acidic or other.is_organic

    has_halogen = not other.elements.isdisjoint(HALOGENS)
    if has_halogen and other.is_element:
        return "I" not in other.elements or one.name in ALKALI
    if other.is_oxidiser:
        return True
    if other.is_acidic and not one.elements.isdisjoint(REACTIVE_METALS):
        return True
    return one.name in ALKALI and has_halogen and other.water_hazard is not None


def _is_displaced(free: ReagentProfile, other: ReagentProfile) -> bool:
    if not other.cations or not other.cations.isdisjoint(GETTERS):
        return False
    if free.name in GETTERS and not other.elements.isdisjoint(HALOGENS):
        return True
    if not other.cations <= NOBLE_OXIDISERS:
        return False
    is_fuel = free.is_fuel or free.name in GETTERS
    return ("O" in other.elements and is_fuel) or ("F" in other.elements and (is_fuel or bool(free.cations)))


RULES_WITHOUT_A_BALANCE = (
    is_too_hazardous,
    has_unknown_hazards,
    is_a_thermite,
    ignites_on_mixing,
    mixes_a_nitrate_with_a_fuel,
    displaces_a_nobler_element,
)
RULES = (
    *RULES_WITHOUT_A_BALANCE,
    has_an_oxidiser_out_of_place,
    has_a_fuming_reagent,
    gives_a_toxic_hydride,
    gives_cyanide,
    reduces_a_reactive_metal_with_carbon,
)
