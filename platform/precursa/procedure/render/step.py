"""One step of a procedure, as users get it."""

from dataclasses import dataclass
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
