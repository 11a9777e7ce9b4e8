"""The kind of procedure that a route calls for, and what that kind says about its temperature."""

from collections.abc import Mapping
from functools import lru_cache
from math import ceil

from precursa.chemistry.elements import CHALCOGENS, HALOGENS, NON_METALS, RARE_EARTHS
from precursa.chemistry.evaporation import LOST_FROM_ALLOYS
from precursa.chemistry.oxidation import balance_charges
from precursa.energetics.hull import energy_ev, hull
from precursa.energetics.melting import listed_points
from precursa.energetics.table import ZERO_C_K, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AMMONIA, Gas
from precursa.knowledge.temperatures import LIMITS, WINDOWS, Limit, Window
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import SILICA_TUBE
from precursa.procedure.choose.limits import DISSOLVED_SHARE, apparatus_limit
from precursa.procedure.firing import Method
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.hydride_reduction import EASILY_REDUCED
from precursa.procedure.profile.max_temperature import max_temperature, melting_point_of
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TargetProfile

_NEED_CONTAINMENT = element_class("need_containment")
_NOT_IN_ALLOYS = element_class("not_in_alloys")
_MELTED_FROM_ELEMENTS = element_class("melted_from_elements")
_ATTACK_ALL_CRUCIBLES = element_class("attack_all_crucibles")
_HYDRIDE_FORMERS = element_class("hydride_formers")
_SALINE_HYDRIDE_FORMERS = element_class("saline_hydride_formers")
_COMPLEX_HYDRIDE_FORMERS = element_class("complex_hydride_formers")
_SUPERHEAT_C = threshold("superheat_c")


def choose_method(profile: Profile, gas: Gas, estimate_c: float | None) -> tuple[Method, Window | Limit]:
    """The first method that applies, with its own window, or else the limit under which the model's range is held.

    `estimate_c` is the hottest firing by the model. A limit of 0 °C means that there is no procedure.
    """
    target = profile.target
    if profile.holds(_NEED_CONTAINMENT):
        return Method.POWDER, LIMITS["containment"]
    if gas.is_sealed_in and gas.reagent:
        return Method.HYDRIDE_REDUCTION, reduction_window(target, gas.reagent)
    plain_method = Method.TUBE if gas.is_sealed_in else Method.POWDER
    limit = _limit_of_the_product(profile)
    if not limit.temperature_c or gas.is_oxidising:
        return plain_method, limit
    if is_metal_hydride(target.host):
        return Method.HYDRIDING, _hydriding_window(target)

    apparatus = apparatus_limit(profile, gas)
    if apparatus.firing_c < limit.firing_c:
        limit = apparatus
    if gas == AMMONIA and limit.firing_c >= threshold("coolest_ammonolysis_c"):
        return Method.AMMONOLYSIS, _ammonolysis_window(limit)
    if is_arc_melted(profile):
        return Method.ARC, _annealing_window(target)
    if _can_be_melted(target, gas) and (window := _melting_window(profile, apparatus, estimate_c)):
        return Method.MELT, window
    return plain_method, limit


def is_metal_hydride(amounts: Mapping[str, float]) -> bool:
    return "H" in amounts and _NOT_IN_ALLOYS.intersection(amounts) == {"H"} and "C" not in amounts


def is_storage_alloy(hydride: Mapping[str, float]) -> bool:
    """Whether it is mostly of metals that take no hydrogen by themselves, so that the alloy has to be made first."""
    metals = hydride.keys() - {"H"}
    if metals & _SALINE_HYDRIDE_FORMERS:
        return False
    inert_atoms = atoms_among(hydride, metals - _HYDRIDE_FORMERS)
    return inert_atoms >= threshold("storage_alloy_inert_share") * atoms_among(hydride, metals)


def is_arc_melted(profile: Profile) -> bool:
    """Whether it is such an alloy or silicide. Carbides and boron-rich borides break up or will not melt."""
    host = profile.target.host
    if len(host) < 2 or not _NOT_IN_ALLOYS.isdisjoint(host):
        return False
    if any(one.elements & _NOT_IN_ALLOYS for one in profile.reagents):
        return False
    atoms = sum(host.values())
    is_boron_rich = host.get("B", 0) > threshold("boron_rich_share") * atoms
    is_carbide = host.get("C", 0) > threshold("carbide_share") * atoms and RARE_EARTHS.isdisjoint(host)
    would_boil = atoms_among(host, LOST_FROM_ALLOYS) > threshold("arc_volatile_share") * atoms
    if is_boron_rich or is_carbide or would_boil:
        return False

    needs_the_arc = not _ATTACK_ALL_CRUCIBLES.isdisjoint(host)
    for element in host:
        points = listed_points().get(element)
        if not points or (points.boiling_c or 0) <= threshold("arc_boils_below_c"):
            return False
        needs_the_arc = needs_the_arc or points.melting_c > threshold("arc_melts_above_c")
    return needs_the_arc


def reduction_window(target: TargetProfile, hydride: str) -> Window:
    if hydride == "NaH":
        return WINDOWS["reduction_by_sodium_hydride"]
    if EASILY_REDUCED.isdisjoint(target.amounts):
        return WINDOWS["reduction_of_early_metals"]
    return WINDOWS["oxyhydride_of_late_metals" if "H" in target.amounts else "reduction_of_late_metals"]


def _limit_of_the_product(profile: Profile) -> Limit:
    target = profile.target
    if not profile.is_direct_reaction:
        return LIMITS["outside_the_rules"]
    if target.beyond_a_furnace and not target.parent_oxide:
        surplus = balance_charges(target.formula).surplus
        if surplus > threshold("unreachable_surplus_per_oxygen") * target.amounts["O"]:
            return LIMITS["far_above_air"]
    return max_temperature(profile.product)


@lru_cache(maxsize=256)
def _hydriding_window(target: TargetProfile) -> Window | Limit:
    """The weaker a hydride, the cooler it must be kept, and the more pressure it needs."""
    amounts = target.host
    metals = {element: amount for element, amount in amounts.items() if element != "H"}
    heat_ev = threshold("weak_hydride_ev")  # for each H2
    if not table().lacks(amounts):
        heat_ev = 2 * (hull(metals).at(metals).energy_ev - (energy_ev(amounts) or 0.0)) / amounts["H"]

    is_salt = not metals.keys().isdisjoint(_SALINE_HYDRIDE_FORMERS | _COMPLEX_HYDRIDE_FORMERS)
    if is_salt and heat_ev < threshold("unreachable_hydride_ev"):
        return LIMITS["unstable_hydride"]
    if is_storage_alloy(amounts):
        return WINDOWS["storage_alloy"]
    if heat_ev < threshold("weak_hydride_ev"):
        return WINDOWS["weak_hydride"]
    if heat_ev > threshold("stable_hydride_ev") and metals.keys() <= _HYDRIDE_FORMERS - {"Mg"}:
        return WINDOWS["stable_hydride"]
    return WINDOWS["borohydride" if "B" in metals else "moderate_hydride"]


def _ammonolysis_window(limit: Limit) -> Window:
    window = WINDOWS["ammonolysis"]
    low_c, usual_c, high_c = window.temperature_c
    cooler_by_c = max(usual_c - 25 * round(limit.firing_c / 25), 0)
    span_c = low_c - cooler_by_c, usual_c - cooler_by_c, min(high_c - cooler_by_c, limit.temperature_c)
    return Window(span_c, window.hours, limit.reason if cooler_by_c else window.reason)


def _annealing_window(target: TargetProfile) -> Window:
    window = WINDOWS["arc_annealing"]
    low_c, usual_c, high_c = window.temperature_c
    melts_k = melting_point_of(target.formula).temperature_c + ZERO_C_K
    annealing_c = 50 * round((threshold("button_annealing_share") * melts_k - ZERO_C_K) / 50)
    cooler_by_c = max(usual_c - annealing_c, 0)
    return Window((low_c - cooler_by_c, usual_c - cooler_by_c, high_c - cooler_by_c), window.hours, window.reason)


def _can_be_melted(target: TargetProfile, gas: Gas) -> bool:
    """Whether it is an alloy, or a chalcogenide whose melt a sealed tube can hold."""
    host = target.host
    atoms = sum(host.values())
    anions = NON_METALS.intersection(host) - {"Si"}
    if len(host) < 2 or any(host[anion] > DISSOLVED_SHARE * atoms for anion in anions - CHALCOGENS):
        return False
    if not anions:
        return True
    if not gas.is_sealed_in or target.is_moisture_sensitive:
        return False
    if atoms_among(host, ("S", "Se")) > threshold("chalcogen_melt_share") * atoms:
        return False
    # The chalcogenides of a refractory metal give off vapour long before they melt.
    points = [listed_points().get(element) for element in host]
    return not any(each and each.melting_c > threshold("refractory_metal_c") for each in points)


def _melting_window(profile: Profile, apparatus: Limit, estimate_c: float | None) -> Window | None:
    """Soft alloys, selenides and tellurides are melted from their elements; any other only if papers fire it so hot."""
    target, host = profile.target, profile.target.host
    melts_c = melting_point_of(target.formula).temperature_c
    least_c = 25 * ceil((melts_c + _SUPERHEAT_C) / 25)
    most_c = min(apparatus.firing_c, SILICA_TUBE.max_temperature_c)

    is_from_elements = all(one.is_element or one.elements & HALOGENS for one in profile.reagents)
    is_sulfide = host.get("S", 0) >= threshold("sulfide_share") * sum(host.values())
    is_usually_melted = is_from_elements and not is_sulfide and not _MELTED_FROM_ELEMENTS.isdisjoint(host)
    is_fired_so_hot = estimate_c is not None and estimate_c >= least_c
    decomposes_first = target.max_temperature.temperature_c < melts_c - 10
    if least_c > most_c or decomposes_first or not (is_usually_melted or is_fired_so_hot):
        return None

    usual_c = min(max(estimate_c or 0, least_c + _SUPERHEAT_C), most_c)
    hours = threshold("melt_shortest_h"), threshold("melt_usual_h"), threshold("melt_longest_h")
    reason = f"the charge is melted on purpose, above about {round(melts_c, -1):g} °C"
    return Window((least_c, usual_c, min(usual_c + 100, most_c)), hours, reason)
