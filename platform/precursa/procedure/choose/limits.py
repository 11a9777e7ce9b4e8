"""How hot the vessel, the gas and a free metal allow a firing to be."""

from collections.abc import Iterator

from precursa.chemistry.elements import ALKALI, NON_METALS
from precursa.energetics.melting import listed_points
from precursa.knowledge.gases import AMMONIA, Gas
from precursa.knowledge.temperatures import LIMITS, Limit
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import Vessel
from precursa.procedure.choose.vessels import tube_vessel
from precursa.procedure.firing import Firing
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TargetProfile

DISSOLVED_SHARE = threshold("dissolved_share")
_UNDER_BOILING = threshold("margin_under_boiling_share")


def apparatus_limit(profile: Profile, gas: Gas) -> Limit:
    """The lowest of them."""
    if gas.is_sealed_in:
        limit = vessel_limit(profile.target, tube_vessel(profile))
    else:
        limit = LIMITS["ammonia" if gas == AMMONIA else "furnace"]
    boiling = boiling_limit(profile)
    return boiling if boiling and boiling.firing_c < limit.firing_c else limit


def vessel_limit(target: TargetProfile, vessel: Vessel) -> Limit:
    """What the vessel stands with this target in it."""
    if not vessel.is_sealed:
        return Limit(vessel.max_temperature_c, f"the {vessel.name} softens", 0)
    has_alkali = atoms_among(target.amounts, ALKALI) > DISSOLVED_SHARE * target.atoms
    if has_alkali and not vessel.is_welded:
        return LIMITS["alkali_in_silica"]
    return Limit(vessel.max_temperature_c, f"a sealed {vessel.name} softens", 0)


def vessel_limits_passed(target: TargetProfile, firing: Firing) -> Iterator[tuple[float, Limit]]:
    """The temperature in °C of each stage that is too hot for its own vessel, with what that vessel stands."""
    for stage in firing.stages:
        if stage.temperature_c and (stage.vessel.is_sealed or stage.temperature_c > stage.vessel.max_temperature_c):
            limit = vessel_limit(target, stage.vessel)
            if stage.temperature_c > limit.firing_c:
                yield stage.temperature_c, limit


def boiling_limit(profile: Profile) -> Limit | None:
    """Where the first free metal boils. A hydride that is fired with no H2 leaves its metal."""
    target, boiling = profile.target, []
    least = DISSOLVED_SHARE * target.atoms
    for one in profile.reagents:
        if len(left := one.elements - {"H"}) != 1:
            continue
        [metal] = left
        points = listed_points().get(metal)
        if metal not in NON_METALS and points and points.boiling_c and target.amounts.get(metal, least) >= least:
            boiling.append((points.boiling_c, metal))
    if not boiling:
        return None
    boils_c, metal = min(boiling)
    return Limit(boils_c, f"{metal} boils there", _UNDER_BOILING * boils_c)
