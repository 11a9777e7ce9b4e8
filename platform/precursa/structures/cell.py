"""What an encoder is given: plain numbers, which can cross to another process or another environment."""

from typing import NamedTuple


class Cell(NamedTuple):
    numbers: list[int]  # atomic
    positions: list[list[float]]  # Å
    lattice: list[list[float]]  # Å
