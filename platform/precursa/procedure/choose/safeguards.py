"""What must hold however a set is fired, up to the hottest that it may be."""

from collections.abc import Sequence
from dataclasses import dataclass

from precursa.knowledge.temperatures import Limit
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import AUTOCLAVE, Vessel
from precursa.procedure.choose.charge import USUAL_C
from precursa.procedure.choose.limits import apparatus_limit
from precursa.procedure.choose.tubes import MOST_BAR, Hold, vapour_holds
from precursa.procedure.choose.vapours import contents_of, pressure_bar
from precursa.procedure.choose.vessels import tube_vessel
from precursa.procedure.firing import Firing, Method, Sealing
from precursa.procedure.profile.route import Profile


@dataclass(frozen=True, slots=True)
class Safeguards:
    limit: Limit | None = None  # if it could take anyone by surprise
    vessel: Vessel | None = None  # if it is closed
    reason: str = ""  # for that vessel
    hydrogen_bar: float | None = None
    holds: Sequence[Hold] = ()
    sealing: Sealing | None = None  # that of the steps, if its pressure matters at any temperature within the limit
    is_unsafe_hotter: bool = False  # than the steps, in that tube


def safeguards(profile: Profile, firing: Firing) -> Safeguards:
    conditions = firing.conditions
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

    sealing = firing.sealing
    if sealing is None:
        return Safeguards(limit, tube_vessel(profile), conditions.gas_reason)
    contents = contents_of(profile, conditions.gas, firing.weighing.excess)
    is_unsafe_hotter = pressure_bar(contents, sealing.room_ml_g, limit.temperature_c, sealing.cool_end_c) > MOST_BAR
    return Safeguards(
        limit,
        sealing.vessel,
        conditions.gas_reason,
        holds=vapour_holds(profile, conditions.hottest_c or USUAL_C),
        sealing=sealing if sealing.holds_gas or is_unsafe_hotter else None,
        is_unsafe_hotter=is_unsafe_hotter,
    )
