"""One firing beside the usual one for its reagents, and a change to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from precursa.chemistry.formula import Formula
from precursa.chemistry.wording import listed
from precursa.corpus.outcomes import target_share
from precursa.corpus.recipe import Recipe
from precursa.energetics.table import ZERO_C_K
from precursa.planning.advice.findings import Finding, Sign
from precursa.planning.conditions import Conditions
from precursa.planning.firing import Firing
from precursa.procedure.atmosphere import Atmospheres, Obstacle
from precursa.procedure.temperature_limits import Ceiling

Change = Literal["excess", "temperature", "atmosphere", "regrind", "route"]

_COLD = 0.9  # of the temperature in kelvin at which the powder is usually made: diffusion is then ten times slower
_HOT_BY_C = 75


@dataclass(frozen=True, slots=True)
class Remedy:
    change: Change
    weight: float  # about 1 where the findings point straight at it; it only orders remedies
    reason: str
    conditions: Conditions


@dataclass(frozen=True)
class Case:
    target: Formula
    run: Recipe
    findings: list[Finding]
    usual: Firing
    workable: Atmospheres | Obstacle
    limit: Ceiling  # above which the target or its vessel does not last

    @property
    def gases(self) -> dict[str, str | None]:
        return self.workable.gases if isinstance(self.workable, Atmospheres) else {}

    @property
    def atmosphere(self) -> str:
        return self.run.atmosphere or self.usual.atmosphere

    @property
    def temperature_c(self) -> float | None:
        return self.run.temperature_c or self.usual.hottest_c

    @property
    def forming_c(self) -> float | None:
        span = self.usual.calcination_c or self.usual.sintering_c
        return span.median if span else None

    @property
    def highest_c(self) -> float:
        """The hottest to advise: nine in ten published firings stay under it, and nothing melts."""
        span = self.usual.sintering_c or self.usual.calcination_c
        return min(span.high, self.limit.firing_c) if span else self.limit.firing_c

    @property
    def is_cold(self) -> bool:
        return is_cold(self.run, self.usual)

    @property
    def is_hot(self) -> bool:
        fired_c, usual_c = self.run.temperature_c, self.usual.hottest_c
        return bool(fired_c and usual_c and fired_c > min(usual_c + _HOT_BY_C - 1, self.highest_c))

    @property
    def phases(self) -> list[Finding]:
        """Those that are made of the batch's own cations."""
        return [each for each in self.findings if each.cations and each.cations <= self.target.amounts.keys()]

    def shows(self, sign: Sign) -> bool:
        return any(each.sign is sign for each in self.findings)

    @property
    def as_run(self) -> Conditions:
        """The run's conditions, but for an atmosphere or a temperature that cannot work."""
        fired_c = self.run.temperature_c
        if fired_c and (fired_c > self.limit.temperature_c or self.is_cold):
            fired_c = None
        atmosphere = self.run.atmosphere if self.run.atmosphere in self.gases else None
        gas = self.gases[atmosphere] if atmosphere and atmosphere != self.usual.atmosphere else None
        return Conditions(fired_c, self.run.time_h, atmosphere, gas, dict(self.run.excess), why="for what was found")


def is_cold(run: Recipe, usual: Firing) -> bool:
    span = usual.calcination_c or usual.sintering_c
    return bool(span and run.temperature_c and run.temperature_c + ZERO_C_K < _COLD * (span.median + ZERO_C_K))


def named(findings: Iterable[Finding]) -> str:
    return listed([each.name for each in findings])


def how_fired(run: Recipe) -> str:
    """Such as ` at 900 °C for 12 h in air with 10% excess Li`, or nothing."""
    parts = [
        run.temperature_c and f" at {run.temperature_c:g} °C",
        run.time_h and f" for {run.time_h:.3g} h",
        run.atmosphere and f" in {atmosphere_in_words(run.atmosphere)}",
        run.excess and f" with {excess_in_words(dict(run.excess))}",
    ]
    return "".join(part for part in parts if isinstance(part, str))


def atmosphere_in_words(atmosphere: str) -> str:
    return {"inert": "inert gas", "reducing": "reducing gas", "sealed": "a sealed tube"}.get(atmosphere, atmosphere)


def excess_in_words(excess: dict[str, float]) -> str:
    return listed([f"{100 * share:.3g}% excess {element}" for element, share in excess.items()])


def purity(run: Recipe) -> float | None:
    share = target_share(run)
    return 1.0 if share is None and run.worked else share
