"""What must hold however a set is fired, up to the hottest that it may be."""

from collections.abc import Sequence
from dataclasses import dataclass

from precursa.knowledge.temperatures import Limit
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import AUTOCLAVE, Vessel
from precursa.procedure.choose.charge import USUAL_C
from precursa.procedure.choose.limits import apparatus_limit
from precursa.procedure.choose.tubes import LEAST_ML_G, Hold, room_ml_g, vapour_holds
from precursa.procedure.choose.vessels import tube_vessel
from precursa.procedure.firing import Conditions, Method
from precursa.procedure.profile.route import Profile


@dataclass(frozen=True, slots=True)
class Safeguards:
    limit: Limit | None = None  # if it could take anyone by surprise
    vessel: Vessel | None = None  # if it is closed
    reason: str = ""  # for that vessel
    hydrogen_bar: float | None = None
    holds: Sequence[Hold] = ()
    room_ml_g: float | None = None  # if the gas sets it


def safeguards(profile: Profile, conditions: Conditions) -> Safeguards:
    if conditions.method in (None, Method.ARC, Method.HYDRIDE_REDUCTION):
        return Safeguards()
    if conditions.method is Method.HYDRIDING:
        return Safeguards(vessel=AUTOCLAVE, hydrogen_bar=conditions.pressure_bar)

    own = limit = profile.target.max_temperature
    if not conditions.gas.is_oxidising:
        apparatus = apparatus_limit(profile, conditions.gas)
        if conditions.method is Method.MELT or apparatus.temperature_c <= own.temperature_c:
            limit = apparatus
    if not conditions.gas.is_sealed_in:
        is_surprising = limit.temperature_c < (USUAL_C if limit is own else threshold("noted_apparatus_limit_c"))
        return Safeguards(limit if is_surprising else None)

    room = room_ml_g(profile, profile.exchange.oxygen_from_solid, limit.firing_c)
    return Safeguards(
        limit,
        tube_vessel(profile),
        conditions.gas_reason,
        holds=vapour_holds(profile, limit.firing_c),
        room_ml_g=room if room > LEAST_ML_G else None,
    )
