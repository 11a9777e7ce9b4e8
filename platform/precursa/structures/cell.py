"""What an encoder is given: plain numbers, which can cross to another process or another environment."""

import json
from typing import NamedTuple


class Cell(NamedTuple):
    numbers: list[int]  # atomic
    positions: list[list[float]]  # Å
    lattice: list[list[float]]  # Å

    def to_json(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_json(cls, text: str) -> "Cell":
        return cls(*json.loads(text))
