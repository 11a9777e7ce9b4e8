"""The facts that reach a stored model, from `frozen.json`, which is part of the bundle format and is never edited.

A network was trained on these numbers, and its softmax ran over the candidates that these classes leave. So `features`
reads no fact from anywhere else, and a correction in `knowledge/` changes no model's inputs or raw scores. A new input
needs a new key here, and a changed one a new bundle format.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from precursa.chemistry.reagents.volatiles import ElementClasses

PATH = Path(__file__).with_suffix(".json")


@dataclass(frozen=True, slots=True)
class Element:
    states: list[float]  # its oxidation states, lowest first
    steps_v: list[float]  # the potential above which it takes each state after the first
    in_air: list[float]  # the lowest and the highest mean state at firing temperatures
    oxide_melts_c: float  # where its usual oxide melts, sublimes or decomposes; 0 if it has none


_FACTS = json.loads(PATH.read_bytes())

ELEMENTS = {symbol: Element(**facts) for symbol, facts in _FACTS["elements"].items()}
SYMBOLS = tuple(ELEMENTS)  # in the order of every per-element array of a model
INDEX = {symbol: index for index, symbol in enumerate(SYMBOLS)}
CLASSES = ElementClasses(
    all_elements=frozenset(SYMBOLS), **{name: frozenset(text.split()) for name, text in _FACTS["classes"].items()}
)
ANION_GROUPS: tuple[list[str], ...] = tuple(group.split() for group in _FACTS["anion_groups"])
# Measured. A compound has its elements in alphabetical order and every count written: Bi2O3, Cl1Na1, Li.
MELTING_POINTS_C: dict[str, float] = _FACTS["melting_points_c"]
