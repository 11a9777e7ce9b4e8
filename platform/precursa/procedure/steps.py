"""The steps of a procedure, and the words for those that every method shares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from precursa.chemistry.reagents.identity import Reagent
from precursa.procedure.handling import handling

Action = Literal[
    "dry", "weigh", "mix", "press", "seal", "fire", "regrind", "melt", "arc melt", "anneal", "densify", "cool", "check"
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Step:
    """None where a field does not apply. A step with a ramp starts from the one before, if that has a ramp too."""

    action: Action
    text: str  # the whole instruction
    temperature_c: float | None = None
    hours: float | None = None  # at that temperature
    gas: str | None = None  # None in an evacuated tube too
    vessel: str | None = None
    ramp_c_min: float | None = None  # on the way to the temperature; for `cool`, down to that of the room


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


@lru_cache(maxsize=8192)
def heating(
    action: Action,
    opening: str,
    temperature_c: float | None,
    hours: float | None,
    gas: str | None,
    vessel: str,
    ramp_c_min: float,
    remark: str = "",
) -> Step:
    """`opening` may name the {vessel} and the {gas}."""
    opening = opening.format(vessel=with_article(vessel), gas="in air" if gas == "air" else f"under flowing {gas}")
    hold = f"hold for {hours:g} h" if hours else "hold overnight"
    goal = f"{temperature_c:g} °C" if temperature_c else "the temperature of a precedent, as the model has none,"
    slowly = " slowly," * (ramp_c_min <= 1)
    text = f"{opening} heat{slowly} at {ramp_c_min:g} °C/min{',' * bool(slowly)} to {goal} and {hold}. {remark}"
    return Step(action, text.rstrip(), temperature_c, hours, gas, vessel, ramp_c_min)


def drying(reagents: Sequence[Reagent], hydrates: Sequence[str], weighed_wet: frozenset[str]) -> list[Step]:
    """`hydrates` must lose their water, and the reagents named in `weighed_wet` keep theirs."""
    steps = []
    if hydrates:
        text = (
            f"The masses are for anhydrous solids. Dry {listed(hydrates)} under vacuum, raising the heat slowly to "
            "200 °C, to constant mass, and check the loss against the water of the formula."
        )
        steps.append(Step("dry", text, 200, 12, "vacuum"))
    by_temperature: dict[int, list[str]] = {}
    for one in reagents:
        if (dry_c := handling(one).dry_c) and one.name not in weighed_wet:
            by_temperature.setdefault(dry_c, []).append(one.name)
    return steps + [_dry(tuple(names), dry_c) for dry_c, names in by_temperature.items()]


@lru_cache(maxsize=1024)
def _dry(names: tuple[str, ...], temperature_c: int) -> Step:
    hours, taken = (4, "water and CO2") if temperature_c > 500 else (2, "water")
    text = f"Dry {listed(names)} at {temperature_c} °C for {hours} h to drive off {taken}, and cool in a desiccator."
    return Step("dry", text, temperature_c, hours, "air", "alumina crucible")


@lru_cache(maxsize=4096)
def check(impurities: tuple[str, ...]) -> Step:
    sought = f"Look for {listed(impurities)}, and for" if impurities else "Look for"
    return Step("check", f"Take a powder X-ray pattern. {sought} unreacted reagents.")
