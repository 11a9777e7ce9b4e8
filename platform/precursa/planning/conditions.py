"""A firing that is set, by a group's run or by advice, in place of the usual one."""

from dataclasses import dataclass, field, replace

from precursa.planning.firing import Firing, Span, unsintered
from precursa.procedure.atmosphere import USUAL_GASES
from precursa.procedure.methods import SILICA_LIMIT, Method

_COOLER_C = 50  # by which the firing that makes the powder has to be, to stay as it is


@dataclass(frozen=True, slots=True)
class Conditions:
    """What is None stays as is usual for the route."""

    temperature_c: float | None = None  # of the hottest firing
    time_h: float | None = None
    atmosphere: str | None = None
    gas: str | None = None
    excess: dict[str, float] = field(default_factory=dict)
    regrind: bool = False  # once more than is usual
    powder_bed: bool = False
    powder_only: bool = False  # an intermediate, which is not sintered
    why: str = "as in your run"  # for an atmosphere that is not the usual one

    def applied(self, usual: Firing) -> Firing:
        firing, span = usual, usual.sintering_c
        if usual.method is Method.CONVERSION and span:
            is_gentle = (self.temperature_c or 0) <= span.high and self.atmosphere in (None, usual.atmosphere)
            if not is_gentle or self.gas not in (None, usual.gas):
                return usual  # these are an ordinary firing's, and would burst a tube that holds a hydride
        if self.atmosphere not in (None, usual.atmosphere) or self.gas not in (None, usual.gas):
            atmosphere = self.atmosphere or usual.atmosphere
            gas = self.gas or USUAL_GASES.get(atmosphere)
            firing = replace(firing, atmosphere=atmosphere, gas=gas, atmosphere_reason=self.why)
        if firing.method in (Method.POWDER, Method.TUBE) or stays_solid(usual, self.temperature_c):
            firing = replace(firing, method=Method.TUBE if firing.atmosphere == "sealed" else Method.POWDER)
        hottest_c, note = self.temperature_c, None
        if firing.atmosphere == "sealed" and (hottest_c or usual.hottest_c or 0) > SILICA_LIMIT.temperature_c:
            hottest_c = SILICA_LIMIT.temperature_c
            note = f"Held at {hottest_c:g} °C: {SILICA_LIMIT.reason}. Go hotter only in a tube that is made for it."
        if hottest_c is not None:
            first = usual.calcination_c
            first = first if first and first.median <= hottest_c - _COOLER_C else None
            first = first and replace(first, high=min(first.high, hottest_c))
            firing = replace(firing, calcination_c=first, sintering_c=Span(hottest_c, hottest_c, hottest_c), note=note)
        if self.time_h is not None:
            firing = replace(firing, time_h=Span(self.time_h, self.time_h, self.time_h))
        return unsintered(firing) if self.powder_only else firing


def stays_solid(usual: Firing, temperature_c: float | None) -> bool:
    """Whether a charge that is usually melted is fired under its melting point."""
    span = usual.sintering_c
    return bool(usual.method is Method.MELT and span and temperature_c and temperature_c < span.low - _COOLER_C)
