"""What a chemist should know before a firing that may go ahead. It is no substitute for the safety data sheets."""

from collections.abc import Iterator
from functools import lru_cache

from precursa.chemistry.elements import INDEX, RADIOACTIVE, molar_mass_g_mol
from precursa.chemistry.reactions.byproducts import GASES
from precursa.chemistry.reactions.practice import Practice
from precursa.chemistry.reagents.identity import reagent
from precursa.knowledge.files import texts
from precursa.knowledge.gases import GAS_HAZARD
from precursa.knowledge.thresholds import threshold
from precursa.procedure.choose.limits import boiling_limit
from precursa.procedure.firing import Firing, Method
from precursa.procedure.profile.exchange import likely_gases
from precursa.procedure.profile.reagent import ReagentProfile, reagent_profile
from precursa.procedure.profile.route import Profile, oxidiser_and_fuel
from precursa.procedure.rules.rule import Kind, caution

_ELEMENT_HAZARD = texts("element_hazards.csv", "hazard")
_MOST_VENTED_G = threshold("most_vented_gas_g")
_HARMFUL = RADIOACTIVE | _ELEMENT_HAZARD.keys()


@caution("beyond-a-furnace", Kind.NOTE)
def is_beyond_a_furnace(profile: Profile, firing: Firing) -> Iterator[str]:
    """The oxide needs more than 1 bar of oxygen, or is reached only from a parent oxide."""
    if (why := profile.target.beyond_a_furnace) and not profile.reducing_hydride:
        yield why


@caution("unusual-atmosphere", Kind.DOUBT)
def has_an_unusual_atmosphere(profile: Profile, firing: Firing) -> Iterator[str]:
    """A run or a remedy asks for a gas that is not known to suit the route."""
    gas, target = firing.conditions.gas, profile.target
    is_usual = gas in profile.suitable.gases or gas.atmosphere in target.tolerance.atmospheres
    if not is_usual and not (gas.is_sealed_in and gas.reagent):
        yield f"This route is not usually fired so: {profile.suitable.reason}."


@caution("above-maximum-temperature", Kind.DOUBT)
def is_above_a_maximum_temperature(profile: Profile, firing: Firing) -> Iterator[str]:
    """A run or a remedy asks for more heat than the target, or a free metal away from air, is thought to stand."""
    conditions = firing.conditions
    span = conditions.sintering_c
    if span is None or span.low != span.high or conditions.method not in (Method.POWDER, Method.TUBE):
        return  # a range is the model's, and is held under these limits already
    boiling = None if conditions.gas.is_oxidising else boiling_limit(profile)
    for limit in (profile.target.max_temperature, boiling):
        if limit and span.median > limit.temperature_c:
            yield f"{span.median:g} °C is above about {limit.temperature_c:.0f} °C: {limit.reason}."


@caution("runaway")
def can_run_away(profile: Profile, firing: Firing) -> Iterator[str]:
    """The mixture holds the heat to keep itself going, with no gas to set its pace: Zn + S, Ti + B."""
    if heat_kj_g := profile.runaway_heat_kj_g:
        yield (
            f"The reaction gives off about {heat_kj_g:.1f} kJ of heat for each gram of the target, and can run away: "
            "heat it slowly, and try under 1 g first."
        )


@caution("unusual-balance")
def has_an_unusual_balance(profile: Profile, firing: Firing) -> Iterator[str]:
    """A set of your own leaves a solid by-product, keeps oxygen in the product, or balances but is unlikely to go."""
    if isinstance(profile.balance, Practice):
        yield from profile.balance.warnings


@caution("harmful-element")
def holds_a_harmful_element(profile: Profile, firing: Firing) -> Iterator[str]:
    """The target, an additive or a by-product holds a toxic or a radioactive element: Pb, Tl, U."""
    elements = _HARMFUL.intersection(profile.target.amounts)
    for one in _bystanders(profile):
        elements |= _HARMFUL & one.elements
    for element in sorted(elements, key=INDEX.__getitem__):
        if element in RADIOACTIVE:
            yield f"{element} is radioactive: it needs a licensed laboratory."
        else:
            yield f"{element}: {_ELEMENT_HAZARD[element]}."


@caution("hazardous-reagent")
def has_a_hazardous_reagent(profile: Profile, firing: Firing) -> Iterator[str]:
    """A reagent or an additive is toxic, reacts with water or air, or is a flammable powder: K, ZrCl4, NaN3, Zr."""
    reagents = [*profile.reagents, *_bystanders(profile)]
    gas = firing.conditions.gas
    if gas.is_sealed_in and gas.reagent:
        reagents.append(reagent_profile(reagent(gas.reagent)))
    for one in dict.fromkeys(reagents):
        if hazard := _hazard_of(one):
            yield hazard


@caution("strong-oxidiser")
def has_a_strong_oxidiser(profile: Profile, firing: Firing) -> Iterator[str]:
    """A reagent or an additive is a strong oxidiser: KO2, KMnO4."""
    for one in dict.fromkeys((*profile.reagents, *_bystanders(profile))):
        if one.is_strong_oxidiser:
            yield f"{one} is a strong oxidiser: keep it from solvents, paper and grease, also when you clean up."


@caution("water-reactive-product")
def gives_a_water_reactive_product(profile: Profile, firing: Firing) -> Iterator[str]:
    """The product reacts with water or moist air: Li3PS4."""
    if hazard := profile.target.water_hazard:
        yield f"The product {hazard}."


@caution("oxidiser-with-fuel")
def has_an_oxidiser_with_a_fuel(profile: Profile, firing: Firing) -> Iterator[str]:
    """An oxidiser or a nitrate is beside an element or an organic salt."""
    if pair := oxidiser_and_fuel((*profile.reagents, *_bystanders(profile))):
        yield f"{pair[0]} with {pair[1]} can ignite: heat a small amount slowly first."


@caution("hazardous-gas")
def has_a_hazardous_gas(profile: Profile, firing: Firing) -> Iterator[str]:
    """The reaction or an additive gives off a toxic or flammable gas, or the furnace is filled with one: NO2, NH3."""
    furnace_gas, released = firing.conditions.gas, profile.released
    given_off = [gas for gas, moles in released.items() if moles > 0]
    for one in profile.additives:
        if not one.cations and not one.is_element:  # a salt melts and stays, but NH4Cl and the like leave as gases
            given_off += likely_gases(one, profile.target)

    if furnace_gas.is_sealed_in and furnace_gas.reagent:
        yield "H2 builds up in the tube: keep to the volume and the temperature that are given."
        given_off = [gas for gas in given_off if gas != "H2"]
    for gas in dict.fromkeys(given_off):
        if gas in GAS_HAZARD:
            yield _release_of(gas, profile)
    for gas in ("H2", "NH3"):
        if gas == furnace_gas.name or released.get(gas, 0) < 0:
            yield f"Fired in {gas}, which is {GAS_HAZARD[gas]}: purge the tube first, and vent it."


def _release_of(gas: str, profile: Profile) -> str:
    """With the mass of the gas, if that is more than a vent copes with."""
    grams, moles = profile.batch.grams, profile.released.get(gas, 0)
    if grams and profile.balance:
        gas_g = grams * moles * molar_mass_g_mol(GASES[gas]) / molar_mass_g_mol(profile.product.amounts)
        if gas_g > _MOST_VENTED_G:
            remedy = "burn off" if gas in ("H2", "CO") else "scrub"
            amount = f"about {_to_two_figures(gas_g)} g of {gas}, which is {GAS_HAZARD[gas]}"
            most = _to_two_figures(grams * _MOST_VENTED_G / gas_g)
            return f"Releases {amount}. A vent is not enough: {remedy} the gas, or make at most {most} g at a time."
    return f"Releases {gas}, which is {GAS_HAZARD[gas]}: vent the furnace."


def _to_two_figures(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _bystanders(profile: Profile) -> list[ReagentProfile]:
    """What is in the crucible but not in the target."""
    if not profile.batch.additives and not profile.solid_by_products:
        return []
    return [*map(reagent_profile, profile.solid_by_products), *profile.additives]


@lru_cache(maxsize=4096)
def _hazard_of(one: ReagentProfile) -> str | None:
    if one.hazard:
        return f"{one} {one.hazard}."
    if one.water_hazard:
        return f"{one} {one.water_hazard}: {'handle it in a glovebox' if one.needs_glovebox else 'keep it dry'}."
    return f"{one} can ignite as a fine powder." if one.is_flammable_powder else None


CAUTIONS = (
    is_beyond_a_furnace,
    has_an_unusual_atmosphere,
    is_above_a_maximum_temperature,
    can_run_away,
    has_an_unusual_balance,
    holds_a_harmful_element,
    has_a_hazardous_reagent,
    has_a_strong_oxidiser,
    gives_a_water_reactive_product,
    has_an_oxidiser_with_a_fuel,
    has_a_hazardous_gas,
)
