"""The steps of a procedure, and the words for those that every method shares."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Action = Literal[
    "dry", "weigh", "make", "mix", "press", "seal", "fire", "regrind", "melt", "arc melt", "anneal", "densify", "cool",
    "wash", "check",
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


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def under(gas: str) -> str:
    return f"in {gas}" if gas == "air" or "pressure" in gas else f"under flowing {gas}"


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
    opening = opening.format(vessel=with_article(vessel), gas=under(gas or "Ar"))
    hold = f"hold for {hours:g} h" if hours else "hold overnight"
    goal = f"{temperature_c:g} °C" if temperature_c else "the temperature of a precedent, as the model has none,"
    slowly = " slowly," * (ramp_c_min <= 1)
    text = f"{opening} heat{slowly} at {ramp_c_min:g} °C/min{',' * bool(slowly)} to {goal} and {hold}. {remark}"
    return Step(action, text.rstrip(), temperature_c, hours, gas, vessel, ramp_c_min)
