"""One firing that went wrong, beside the usual one for its reagents; and a remedy for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from precursa.chemistry.wording import listed
from precursa.corpus.outcomes import target_share
from precursa.corpus.phases import Sign
from precursa.corpus.recipe import Recipe
from precursa.energetics.table import ZERO_C_K
from precursa.knowledge.gases import Gas
from precursa.knowledge.temperatures import Limit
from precursa.knowledge.thresholds import threshold
from precursa.planning.advice.findings import Finding, read_findings
from precursa.planning.advice.states import oxidised_phases, reduced_phases
from precursa.planning.advice.wishes import wish_of
from precursa.procedure.check import check, dangers
from precursa.procedure.choose.conditions import choose_conditions, stays_solid
from precursa.procedure.choose.firing import choose
from precursa.procedure.choose.limits import apparatus_limit
from precursa.procedure.firing import Conditions, Method, Span
from precursa.procedure.profile.route import Profile
from precursa.procedure.render.changes import excess_in_words
from precursa.procedure.types import Evidence, Objection, Wish

Change = Literal["excess", "temperature", "atmosphere", "regrind", "route"]

_COLD_SHARE = threshold("too_cold_share")
_HOT_BY_C = threshold("too_hot_by_c")
_SOLID_STATE_SHARES = (0.7, 0.9, 1)  # of the hottest that a target stands: the range for one that is usually melted


@dataclass(frozen=True, slots=True)
class Remedy:
    """What to do is not worded here: it follows from the firing that the wish gives."""

    change: Change
    weight: float  # about 1 where the findings point straight at it; it only orders remedies
    cause: str  # what went wrong
    wish: Wish
    tip: str = ""  # on what no step shows, such as a leak


class Case:
    def __init__(self, profile: Profile, evidence: Evidence, run: Recipe) -> None:
        self.profile, self.evidence, self.run = profile, evidence, run
        self.target = profile.target.formula
        self.findings = read_findings(run.found, self.target)[0]
        self.as_fired = choose(profile, evidence, wish_of(run))
        self.gas: Gas = self.as_fired.conditions.gas

    @cached_property
    def usual(self) -> Conditions:
        """For a charge that is usually melted but was not, the usual firing of a solid."""
        usual = choose_conditions(self.profile, self.evidence)
        if not stays_solid(usual, self.run.temperature_c):
            return usual
        hottest_c = self.profile.target.max_temperature.firing_c
        span = Span(*(5 * round(share * hottest_c / 5) for share in _SOLID_STATE_SHARES))
        return replace(usual, method=Method.TUBE if usual.gas.is_sealed_in else Method.POWDER, sintering_c=span)

    @cached_property
    def limit(self) -> Limit:
        """The temperature above which the target or its vessel does not last."""
        own = self.profile.target.max_temperature
        apparatus = apparatus_limit(self.profile, self.next_gas)
        is_melted = self.usual.method is Method.MELT and self.next_gas.is_sealed_in == self.usual.gas.is_sealed_in
        if not is_melted and 0 < own.firing_c < apparatus.firing_c:
            return own
        return apparatus

    @property
    def temperature_c(self) -> float | None:
        return self.run.temperature_c or self.usual.hottest_c

    @property
    def highest_c(self) -> float:
        """The hottest to advise: nine in ten published firings stay under it, and nothing melts."""
        span = self.usual.hottest_span
        if span is None:
            return self.limit.firing_c
        return max(min(span.high, self.limit.firing_c), span.median)

    @property
    def is_cold(self) -> bool:
        return is_cold(self.run, self.usual)

    @property
    def is_hot(self) -> bool:
        fired_c, usual_c = self.run.temperature_c, self.usual.hottest_c
        if not fired_c or not usual_c:
            return False
        return fired_c >= usual_c + _HOT_BY_C or fired_c > self.highest_c

    @cached_property
    def phases(self) -> list[Finding]:
        """The findings that are made of the batch's own cations."""
        return [each for each in self.findings if each.cations and each.cations <= self.target.amounts.keys()]

    @cached_property
    def oxidised(self) -> list[Finding]:
        return oxidised_phases(self.profile.target, self.phases)

    @cached_property
    def reduced(self) -> list[Finding]:
        return reduced_phases(self.profile, self.phases, self.gas)

    @property
    def solid_state_phases(self) -> list[Finding]:
        """The phases that the gas does not explain. It also explains what is left when it takes one cation away."""
        if self.has_oxygen_to_remove and self.keeps_its_gas:
            return self.phases
        if not self.profile.target.has_oxygen:
            return [phase for phase in self.phases if phase not in self.oxidised]
        is_on_one_side = bool(self.oxidised) != bool(self.reduced)  # on both sides, they have yet to react
        return [] if is_on_one_side else self.phases

    @property
    def has_oxygen_to_remove(self) -> bool:
        """Whether a target with no oxygen is made from reagents that hold some, as Ta3N5 is from Ta2O5."""
        return not self.profile.target.has_oxygen and any("O" in one.elements for one in self.profile.reagents)

    def shows(self, sign: Sign) -> bool:
        return any(each.sign is sign for each in self.findings)

    @cached_property
    def keeps_its_gas(self) -> bool:
        """Whether the run's gas suits the route, or it can work and the findings make the usual one a step back."""
        usual = self.usual.gas
        if self.gas in self.profile.suitable.gases or self.gas == usual:
            return True
        if usual.is_sealed_in or bool(self.oxidised) == bool(self.reduced):
            return False
        is_step_back = (
            usual.oxygen_bar > self.gas.oxygen_bar if self.oxidised else usual.oxygen_bar < self.gas.oxygen_bar
        )
        return is_step_back and self.danger_of_its_gas is None

    @cached_property
    def danger_of_its_gas(self) -> Objection | None:
        """What `check` has against the run's gas at the usual temperature."""
        in_that_gas = choose(self.profile, self.evidence, Wish(gas=self.gas))
        return next(iter(dangers(check(self.profile, in_that_gas))), None)

    @property
    def next_gas(self) -> Gas:
        """The gas of the next firing, unless a remedy asks for another."""
        return self.gas if self.keeps_its_gas else self.usual.gas

    @property
    def as_run(self) -> Wish:
        """The run's conditions, but for an atmosphere or a temperature that does not suit. Each remedy starts here."""
        wish = replace(wish_of(self.run), has_worked=False, gas_reason="for what was found")
        if wish.temperature_c and (wish.temperature_c > self.limit.temperature_c or self.is_cold):
            wish = replace(wish, temperature_c=None)
        return wish if self.keeps_its_gas else replace(wish, atmosphere=None)


def is_cold(run: Recipe, usual: Conditions) -> bool:
    """Whether a run was far under the temperature at which the powder is usually made."""
    if not run.temperature_c or not usual.forming_c:
        return False
    return run.temperature_c + ZERO_C_K < _COLD_SHARE * (usual.forming_c + ZERO_C_K)


def named(findings: Iterable[Finding]) -> str:
    return listed([each.name for each in findings])


def how_fired(run: Recipe) -> str:
    """Such as ` at 900 °C for 12 h in air with 10% excess Li`, or nothing."""
    words = ""
    if run.temperature_c:
        words += f" at {run.temperature_c:g} °C"
    if run.time_h:
        words += f" for {run.time_h:.3g} h"
    if run.atmosphere:
        words += f" in {atmosphere_in_words(run.atmosphere)}"
    if run.excess:
        words += f" with {excess_in_words(dict(run.excess))}"
    return words


def atmosphere_in_words(atmosphere: str) -> str:
    return {"inert": "inert gas", "reducing": "reducing gas", "sealed": "a sealed tube"}.get(atmosphere, atmosphere)


def purity(run: Recipe) -> float | None:
    share = target_share(run)
    return 1.0 if share is None and run.worked else share
