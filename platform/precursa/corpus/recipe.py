"""One way that a target has been made, or was tried."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent

ATMOSPHERES = ("air", "oxygen", "inert", "reducing", "sealed")
PUBLIC_SOURCES = ("kononova", "lee", "ceder", "retro")
OUTSIDE = TERNARY_OXIDES, THERMOELECTRICS = ("ternary_oxides", "thermoelectrics")  # published tables
TEXTBOOK = "textbook"  # the source of rows that a language model wrote: they train, and are never cited
BENCHMARK = " benchmark"  # ends the source of a benchmark's rows, which stay as they were published
OUTCOMES = PURE, IMPURE, FAILED, UNCLEAR = ("pure", "impure", "failed", "unclear")
WORKED = (PURE, None)  # a recipe with no outcome is on record because it worked


class Phase(NamedTuple):
    name: str  # as the user wrote it: a formula, or a word such as "pyrochlore"
    fraction: float | None = None  # of the product, from 0 to 1


@dataclass(frozen=True, slots=True)
class Recipe:
    target: Formula
    precursors: tuple[Reagent, ...]  # distinct, sorted by key: see `ordered`
    doi: str | None = None  # the earliest paper, in lower case; the year and the conditions are this paper's
    dois: tuple[str, ...] = ()  # every paper that reports this target from this set, earliest first
    year: int | None = None
    mp_id: str | None = None  # Materials Project entry of the target
    temperature_c: float | None = None  # the hottest firing
    calcination_c: float | None = None
    sintering_c: float | None = None
    time_h: float | None = None  # dwell of the hottest firing
    atmosphere: str | None = None  # one of ATMOSPHERES; None when the paper names none
    impurities: tuple[str, ...] = ()  # second phases that the paper reports
    source: str = ""  # one of PUBLIC_SOURCES, a benchmark, "starter" or the name of a file
    # The rest is known only of a group's own runs.
    row: int | None = None  # in its file
    outcome: str | None = None  # one of OUTCOMES; None when nothing says
    found: tuple[Phase, ...] = ()  # the phases of the product, which may or may not list the target
    excess: tuple[tuple[str, float], ...] = ()  # ("Li", 0.1) is a tenth more lithium than the formula needs

    @property
    def worked(self) -> bool:
        """Only these are learnt, scored and cited."""
        return self.outcome in WORKED

    @property
    def curated(self) -> bool:
        """Whether it was written down, and not mined from a text."""
        return is_curated(self.source)

    @property
    def own(self) -> bool:
        """Whether it is from a user's file."""
        return self.curated and self.source not in (*OUTSIDE, TEXTBOOK)

    @property
    def route(self) -> str:
        return route_key(self.precursors)

    @property
    def key(self) -> tuple[str, str]:
        """Equal for two reports of the same target from the same set."""
        return self.target.key, self.route

    @property
    def system(self) -> str:
        """The chemical system, such as `Ba-O-Ti`."""
        return "-".join(sorted(self.target.amounts))


def is_curated(source: str) -> bool:
    return source not in PUBLIC_SOURCES and not source.endswith(BENCHMARK)


def ordered(reagents: Iterable[Reagent]) -> tuple[Reagent, ...]:
    """A precursor set in its one stored order."""
    return tuple(sorted(set(reagents), key=lambda each: each.key))


def route_key(reagents: Iterable[Reagent]) -> str:
    return "+".join(sorted(each.key for each in reagents))
