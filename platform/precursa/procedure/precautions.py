"""The limits to keep to, said as cautions, for those who weigh a set of their own and fire it their own way."""

from collections.abc import Iterator, Mapping, Sequence

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.procedure.methods import Method, Regime, apparatus_limit, plan_method
from precursa.procedure.steps import with_article
from precursa.procedure.temperature_limits import ceiling, host_of
from precursa.procedure.tubes import LEAST_ML_G, MOST_BAR, room_ml_g, vapour_holds
from precursa.procedure.vessels import AUTOCLAVE, tube_vessel

_USUAL_FIRING_C = 1000  # a melting point above this seldom takes anyone by surprise


def precautions(
    target: Formula, reagents: Sequence[Reagent], gas: str | None, why: str, released: Mapping[str, float]
) -> Iterator[str]:
    """`target` is anhydrous. `gas` is None in a sealed tube, and `why` is the reason for that."""
    own = ceiling(target)
    method, bounds = plan_method(target, reagents, gas, own, None)
    if isinstance(bounds, Regime) and method is Method.HYDRIDING:
        yield f"This needs H2 at about {bounds.pressure_bar} bar, in {with_article(AUTOCLAVE)} that is rated for it."
        return
    if method is Method.ARC or not own.temperature_c:
        return
    limit = apparatus_limit(target, reagents, gas) if gas not in ("air", "O2") else own
    limit = min(limit, limit if method is Method.MELT else own, key=lambda each: each.temperature_c)
    if gas is None:
        yield f"Fire in {with_article(tube_vessel(host_of(target), reagents))}: {why}."
        for hold in vapour_holds(target, reagents, limit.firing_c):
            yield f"Heat slowly to {hold.temperature_c:g} °C and hold for {hold.hours:g} h. {hold.remark}"
        room = room_ml_g(target, reagents, max(-released.get("O2", 0), 0), limit.firing_c)
        if room > LEAST_ML_G:
            yield f"Allow {room} mL of tube for each gram, which keeps its gas under {MOST_BAR} bar."
    if gas is None or limit.temperature_c < _USUAL_FIRING_C or (limit != own and limit.temperature_c < 2000):
        yield f"Stay below about {limit.temperature_c:.0f} °C: {limit.reason}."
