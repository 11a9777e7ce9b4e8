"""One way that a target has been made."""

from collections.abc import Iterable
from dataclasses import dataclass

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent

ATMOSPHERES = ("air", "oxygen", "inert", "reducing", "sealed")
PUBLIC_SOURCES = ("kononova", "lee", "ceder", "retro")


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


def ordered(reagents: Iterable[Reagent]) -> tuple[Reagent, ...]:
    """A precursor set in its one stored order."""
    return tuple(sorted(set(reagents), key=lambda each: each.key))


def route_key(reagents: Iterable[Reagent]) -> str:
    return "+".join(sorted(each.key for each in reagents))
