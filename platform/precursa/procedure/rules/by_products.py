"""Gases of the equation that would not come or go as it has them."""

from math import inf

from precursa.chemistry.elements import BASIC_METALS
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import Atmosphere
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import HEAVY_ALKALI
from precursa.procedure.rules.rule import Kind, set_rule
from precursa.procedure.rules.traits import GETTERS, Trait

_MOST_STABLE_CARBONATES = element_class("most_stable_carbonates")
_NITRATE_GONE_C = threshold("nitrate_all_oxide_c")


@set_rule("higher-oxide-decomposes", Kind.INFEASIBLE, Trait.GASES_MATTER)
def decomposes_before_it_is_oxidised(profile: Profile) -> str | None:
    """O2 is to give a higher oxide that falls apart before air is hot enough: Cr2O3 for CrO2, Ag for Ag2O."""
    if profile.exchange.oxygen < 0 and profile.target.is_fragile_higher_oxide:
        return "O2 finishes the oxidation only above where the target falls apart"
    return None


@set_rule("nitrate-stays", Kind.INFEASIBLE, Trait.GASES_MATTER)
def keeps_its_nitrate(profile: Profile) -> str | None:
    """A nitrate does not decompose: the target falls apart first (PbO2), or is too basic (CsNO3 for Cs8In2O7)."""
    target = profile.target
    if "NO2" not in profile.exchange.flows:
        return None
    if target.is_fragile_higher_oxide and target.max_temperature.temperature_c <= _NITRATE_GONE_C:
        return "the NO2 has all left only above where the target falls apart"
    if target.is_caustic and any(one.is_nitrate and one.elements & HEAVY_ALKALI for one in profile.reagents):
        return "so basic an oxide does not drive the NO2 out of an alkali nitrate"
    return None


@set_rule("carbonate-stays", Kind.INFEASIBLE, Trait.GASES_MATTER)
def keeps_its_carbonate(profile: Profile) -> str | None:
    """The target is too basic to give up CO2 or water: Rb5GaO4, KO2, LiOH."""
    target, flows = profile.target, profile.exchange.flows
    if "CO2" not in flows and "H2O" not in flows:
        return None
    is_mostly_alkali = atoms_among(target.amounts, _MOST_STABLE_CARBONATES) > target.amounts.get("O", inf)
    if target.is_alkali_oxide or (is_mostly_alkali and target.tolerance.is_stable_oxide):
        return "so basic an oxide would stay a carbonate or a hydroxide"
    if "CO2" in flows and target.amounts.keys() - BASIC_METALS == {"O", "H"}:
        return "so basic a hydroxide would keep the CO2, as a carbonate"
    return None


@set_rule("needs-moisture", Kind.INFEASIBLE, Trait.GASES_MATTER)
def needs_moisture(profile: Profile) -> str | None:
    """The reaction takes up water from air, which the target does not survive: CuCl for Cu2O."""
    if profile.exchange.flows.get("H2O", 0) >= 0:
        return None
    tolerance = profile.target.tolerance
    if not tolerance.is_stable_oxide and (tolerance.anions or Atmosphere.SEALED in tolerance.atmospheres):
        return "it needs the moisture of air, which the target does not survive"
    return None


@set_rule("hydride-from-hydroxide", Kind.INFEASIBLE, Trait.GASES_MATTER | Trait.HOLDS_OXYGEN)
def takes_a_hydride_from_a_hydroxide(profile: Profile) -> str | None:
    """The hydrogen of an oxyhydride is to come from a hydroxide or an acid."""
    if "H" not in profile.target.amounts:
        return None
    tolerance = profile.target.tolerance
    has_protons = any("O" in one.elements and "H" in one.elements for one in profile.reagents)
    if has_protons and "H" in tolerance.anions and tolerance.reducing_gas is None:
        return "the hydrogen of a hydroxide or an acid does not become a hydride"
    return None


@set_rule("gas-oxidises-charge", Kind.INFEASIBLE, Trait.GASES_MATTER)
def is_oxidised_by_its_own_gas(profile: Profile) -> str | None:
    """Where the oxygen must be exact, a gas of the reaction spoils it: NO2 beside Se, or CO2 beside Ca."""
    flows = profile.exchange.flows
    if not flows or profile.target.tolerance.reducing_gas is not None:
        return None
    if "CO" in flows:
        return "carbon takes no oxygen from these reagents, and CO would spoil the target"
    if "NO2" in flows:
        return "the NO2 of a nitrate would oxidise the other reagents"
    if flows.get("CO2", 0) <= 0 and flows.get("H2O", 0) <= 0:
        return None
    if profile.target.tolerance.reacts_with_co2_and_steam:
        return "the CO2 or water that is given off would react with the target"
    for one in profile.reagents:
        if one.elements <= GETTERS or one.is_hydride:
            return f"{one} would take the oxygen of the CO2 or water that is given off"
    return None


RULES = (
    decomposes_before_it_is_oxidised,
    keeps_its_nitrate,
    keeps_its_carbonate,
    needs_moisture,
    takes_a_hydride_from_a_hydroxide,
    is_oxidised_by_its_own_gas,
)
