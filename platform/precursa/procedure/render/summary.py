"""The conditions of a firing, as users get them."""

from dataclasses import dataclass

from precursa.procedure.firing import Conditions, Method, Span
from precursa.procedure.render.words import gas_name

_VERBS: dict[Method | None, str] = {
    Method.MELT: "melt",
    Method.ARC: "anneal",
    Method.AMMONOLYSIS: "fire",
    Method.HYDRIDING: "fire",
    Method.HYDRIDE_REDUCTION: "reduce",
}


@dataclass(frozen=True, slots=True)
class FiringSummary:
    calcination_c: Span | None  # the firing that makes the powder
    sintering_c: Span | None  # the firing that densifies it; the hottest one, if the training recipes name no step
    time_h: Span | None  # dwell of the hottest firing
    atmosphere: str  # air, oxygen, inert, reducing or sealed
    atmosphere_reason: str
    note: str | None = None  # why a temperature is held down or left out
    gas: str | None = None  # exactly: air, O2, Ar, N2, NH3, H2, 5% H2 in Ar and so on; None in a tube with none
    method: Method | None = None  # the kind of procedure; None if no furnace procedure gives the target

    @property
    def hottest_c(self) -> float | None:
        span = self.sintering_c or self.calcination_c
        return span.median if span else None

    @property
    def verb(self) -> str:
        """What is done at `sintering_c`."""
        return _VERBS.get(self.method, "sinter")

    def __str__(self) -> str:
        parts = []
        if self.calcination_c:
            parts.append(f"calcine at {self.calcination_c} °C")
        if self.sintering_c:
            parts.append(f"{self.verb} at {self.sintering_c} °C")
        if self.time_h:
            parts.append(f"{self.time_h} h")
        line = ", ".join([*parts, f"atmosphere: {self.atmosphere} ({self.atmosphere_reason})"])
        return f"{line}. {self.note}" if self.note else line


def summary(conditions: Conditions) -> FiringSummary:
    return FiringSummary(
        conditions.calcination_c,
        conditions.sintering_c,
        conditions.time_h,
        conditions.gas.atmosphere.value,
        conditions.gas_reason,
        conditions.note,
        gas_name(conditions.gas),
        conditions.method,
    )
