"""Whether the gas of a firing gives what the reaction needs, takes what it gives off, and spares the charge."""

from precursa.chemistry.reactions.byproducts import LEAK
from precursa.chemistry.wording import listed
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AMMONIA, ARGON, HYDROGEN, HYDROGEN_IN_NITROGEN, NITROGEN, Atmosphere, Gas
from precursa.procedure.choose.open_firing import OXIDISED_BEFORE_MIXING
from precursa.procedure.profile.gases import are_oxidised, is_major
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import HEAVY_ALKALI
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES
from precursa.procedure.rules.rule import Kind, gas_rule, set_rule
from precursa.procedure.rules.traits import Trait

_PARTLY_AMMONOLYSED = element_class("partly_ammonolysed")
_TOXIC_AS_VAPOUR = element_class("toxic_as_vapour")
_REDUCED_TO_TOXIC_VAPOUR = element_class("reduced_to_toxic_vapour")
_GASES_THAT_GIVE = {"NH3": (AMMONIA,), "N2": (NITROGEN, HYDROGEN_IN_NITROGEN, AMMONIA), "H2": (HYDROGEN,)}


@gas_rule("burns-in-oxygen", Kind.UNSAFE, Trait.PYROPHORIC | Trait.GASES_MATTER)
def burns_in_oxygen(profile: Profile, gas: Gas) -> str | None:
    """A reactive metal, a hydride, H2S or what water ignites meets oxygen: Li + Co, or Li3N + Co3O4, in air."""
    if not gas.is_oxidising and profile.exchange.oxygen >= 0:
        return None
    burning = [one for one in profile.reagents if _would_burn(one, profile, gas)]
    # Beside oxides alone, the procedure turns these to their own oxide before anything is mixed.
    is_fired_in_the_open = profile.target.tolerance.atmospheres[0] in (Atmosphere.AIR, Atmosphere.OXYGEN)
    if is_fired_in_the_open and all(
        "O" in one.elements or one.name in OXIDISED_BEFORE_MIXING for one in profile.reagents
    ):
        burning = [one for one in burning if one.name not in OXIDISED_BEFORE_MIXING]
    return f"{burning[0]} would have to burn in oxygen" if burning else None


@gas_rule("charge-burns", Kind.UNSAFE, Trait.NOT_AN_OXIDE | Trait.GASES_MATTER)
def burns_its_charge(profile: Profile, gas: Gas) -> str | None:
    """A target with no oxygen is fired in air or O2, from a fuel or a flammable metal: Zn + S, Ti + C."""
    if gas.is_oxidising and not profile.target.has_oxygen:
        for one in profile.reagents:
            if one.is_fuel or one.is_flammable_powder:
                return f"{one} would burn in {gas}"
    return None


@gas_rule("reduced-to-toxic-vapour", Kind.UNSAFE, Trait.GASES_MATTER)
def reduces_an_oxide_to_toxic_vapour(profile: Profile, gas: Gas) -> str | None:
    """An oxide of Cd, As or Se that needs no hydrogen is fired in it, which carries the free element off."""
    target = profile.target
    if not gas.is_flammable or gas.is_sealed_in or not target.has_oxygen or gas in profile.suitable.gases:
        return None
    if elements := sorted(_REDUCED_TO_TOXIC_VAPOUR & target.main_elements):
        return f"{gas} would reduce the {listed(elements)} of the target, and carry it off as toxic vapour"
    return None


@set_rule("no-nitrogen-source", Kind.INFEASIBLE, Trait.GASES_MATTER)
def has_no_source_of_nitrogen(profile: Profile) -> str | None:
    """A gas is to give nitrogen to what is no nitride, or NH3 is to take oxygen that it cannot."""
    target, source = profile.target, profile.exchange.source_gas
    if source in ("NH3", "N2") and not target.is_nitride:
        return "no reagent supplies enough nitrogen, and no gas gives it to such a target"
    if source == "NH3" and target.has_oxygen and _PARTLY_AMMONOLYSED.isdisjoint(target.amounts):
        return "NH3 takes no oxygen from these oxides"
    return None


@gas_rule("short-of-oxygen", Kind.INFEASIBLE, Trait.GASES_MATTER)
def is_short_of_oxygen(profile: Profile, gas: Gas) -> str | None:
    """The reaction takes up O2 that its gas cannot give: La + Fe + As for LaFeAsO, or Ta for TaON."""
    exchange, tolerance = profile.exchange, profile.target.tolerance
    if exchange.oxygen >= 0 or gas.is_oxidising:
        return None
    if source := exchange.source_gas:
        only_burns_by_products = "NO2" in exchange.flows or "CO2" in exchange.flows
        if exchange.oxygen < -LEAK * profile.target.atoms and not only_burns_by_products:
            return f"the reagents hold too little oxygen, and none can go with the {source}"
    if not exchange.takes_up_oxygen or _reacts_with_its_gas(profile):
        return None
    if tolerance.is_stable_oxide:
        return "the reagents hold too little oxygen, and this firing adds none"
    if tolerance.reducing_gas and any(one.is_organic for one in profile.reagents):
        return None  # it chars, where the equation burns it
    if tolerance.atmospheres == (Atmosphere.REDUCING,) and are_oxidised(profile.reagents):
        return None  # a phosphor from oxides, whose formula is written carelessly
    return f"the reagents hold too little oxygen, and no gas can add it: {tolerance.reason}"


@gas_rule("spare-oxygen", Kind.INFEASIBLE, Trait.GASES_MATTER)
def has_oxygen_to_spare(profile: Profile, gas: Gas) -> str | None:
    """The reagents hold oxygen that the gas cannot take: Bi2O3 + Cu + Se, or La2O3 + TiO2 for LaTiO3."""
    if not profile.exchange.gives_off_oxygen or _reacts_with_its_gas(profile):
        return None
    tolerance = profile.target.tolerance
    if tolerance.reducing_gas is None:
        return f"the reagents hold too much oxygen, and no gas can take it: {tolerance.reason}"
    if tolerance.reducing_gas != ARGON and not gas.is_flammable:
        return f"the reagents hold too much oxygen, and it takes {tolerance.reducing_gas} to remove it"
    return None


@gas_rule("reactant-gas-missing", Kind.INFEASIBLE, Trait.GASES_MATTER)
def lacks_its_reactant_gas(profile: Profile, gas: Gas) -> str | None:
    """The target's nitrogen or hydrogen has to come from a gas that the firing does not have."""
    source = profile.exchange.source_gas
    if source and gas not in _GASES_THAT_GIVE[source] and not gas.is_sealed_in:
        return f"the reaction takes up {source}, and {gas} gives none"
    return None


@gas_rule("target-oxidises", Kind.INFEASIBLE, Trait.GASES_MATTER)
def oxidises_the_target(profile: Profile, gas: Gas) -> str | None:
    """The gas holds oxygen, and the target does not survive that."""
    tolerance = profile.target.tolerance
    if gas.is_oxidising and not tolerance.survives_oxygen and not tolerance.must_be_sealed:
        return tolerance.reason
    return None


@gas_rule("toxic-oxide-unsealed", Kind.UNSAFE, Trait.GASES_MATTER)
def leaves_a_toxic_oxide_open(profile: Profile, gas: Gas) -> str | None:
    """A target or a reagent with Hg or Tl, or with Os and oxygen or a halogen, is in an open furnace."""
    tolerance = profile.target.tolerance
    if gas.is_sealed_in:
        return None
    if tolerance.must_be_sealed:
        return f"{tolerance.reason}, so it is fired only in a sealed tube"
    for one in profile.reagents:
        if not one.elements.isdisjoint(TOXIC_VOLATILE_OXIDES) and "O" in one.elements and is_major(one, profile.target):
            return f"{one} gives a volatile and toxic oxide, which an open furnace lets out"
    return None


@gas_rule("toxic-reagent-boils", Kind.UNSAFE, Trait.BOILS | Trait.GASES_MATTER)
def boils_a_toxic_reagent_away(profile: Profile, gas: Gas) -> str | None:
    """Free Se, P, As, Cd, Hg, Br or I is in an open vessel."""
    return _boiling_away([one for one in profile.reagents if one.elements <= _TOXIC_AS_VAPOUR], profile, gas)


@gas_rule("reagent-boils", Kind.INFEASIBLE, Trait.BOILS | Trait.GASES_MATTER)
def boils_a_reagent_away(profile: Profile, gas: Gas) -> str | None:
    """Free sulfur is in an open vessel, which it leaves before it reacts: CaCO3 + Zn + S for CaZnOS."""
    return _boiling_away([one for one in profile.reagents if not one.elements <= _TOXIC_AS_VAPOUR], profile, gas)


@gas_rule("gas-in-tube", Kind.UNSAFE, Trait.GASES_MATTER)
def seals_gas_in(profile: Profile, gas: Gas) -> str | None:
    """The tube is sealed on a reaction that gives off or takes up gas: Tl2CO3 + MoO3."""
    if not gas.is_sealed_in or not profile.exchange.flows:
        return None
    tolerance = profile.target.tolerance
    if tolerance.must_be_sealed:
        return f"{tolerance.reason}, but {_no_flow_in_a_tube(profile)}"
    return _no_flow_in_a_tube(profile)


def _would_burn(one: ReagentProfile, profile: Profile, gas: Gas) -> bool:
    target = profile.target
    if one.is_hydride or (one.is_gas and one.is_fuel):
        return True
    if target.is_alkali_oxide:
        return False  # it is made by burning its metal
    if one.name in HEAVY_ALKALI:
        return True
    return one.is_pyrophoric and is_major(one, target) and (gas.is_oxidising or target.tolerance.survives_oxygen)


def _reacts_with_its_gas(profile: Profile) -> bool:
    """Whether NH3 or H2 is a reactant, which then also settles the oxygen."""
    return profile.exchange.source_gas is not None and profile.usual_gas in (AMMONIA, HYDROGEN)


def _boiling_away(reagents: list[ReagentProfile], profile: Profile, gas: Gas) -> str | None:
    for one in reagents:
        if one.boils_away and not gas.is_sealed_in and is_major(one, profile.target):
            reason = f"{one} would boil away from an open vessel"
            return f"{reason}, but {_no_flow_in_a_tube(profile)}" if profile.exchange.flows else reason
    return None


def _no_flow_in_a_tube(profile: Profile) -> str:
    return f"a sealed tube can neither give nor take the {listed(profile.exchange.flows)}"


RULES = (
    burns_its_charge,
    reduces_an_oxide_to_toxic_vapour,
    has_no_source_of_nitrogen,
    is_short_of_oxygen,
    has_oxygen_to_spare,
    lacks_its_reactant_gas,
    oxidises_the_target,
    leaves_a_toxic_oxide_open,
    boils_a_toxic_reagent_away,
    boils_a_reagent_away,
    seals_gas_in,
)
