"""The elements, in the order of every per-element array, with their weights, groups and oxidation states."""

from collections.abc import Mapping
from typing import NamedTuple

from precursa.knowledge.elements import element_class
from precursa.knowledge.files import number_lists, numbers

ATOMIC_WEIGHT = numbers("atomic_weights.csv", "atomic_weight")  # in g/mol
SYMBOLS: tuple[str, ...] = tuple(ATOMIC_WEIGHT)
INDEX: dict[str, int] = {symbol: index for index, symbol in enumerate(SYMBOLS)}

GAS_FORMING = element_class("gas_forming")
ATMOSPHERIC = frozenset({"O", "N"})  # what the atmosphere may give, so that no reagent has to

ALKALI = element_class("alkali_metals")
BASIC_METALS = element_class("basic_metals")
HALOGENS = element_class("halogens")
CHALCOGENS = element_class("chalcogens")
NON_METALS = element_class("non_metals")
RARE_EARTHS = element_class("rare_earths")
RADIOACTIVE = element_class("radioactive")

ROMAN_STATES = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8}


class States(NamedTuple):
    """An element's oxidation states."""

    bottled: tuple[float, ...]  # as a cation, in compounds that keep on a shelf
    in_air: tuple[float, ...]  # the lowest and the highest mean state at firing temperatures, or the only one
    # (0, -0.6, 2, 0.4, 3) is state 0, then 2 above -0.6 V, then 3 above 0.4 V. The potentials only order the steps as
    # they occur in solids.
    ladder: tuple[float, ...]


def _read_states(file: str) -> dict[str, States]:
    bottled, in_air = number_lists(file, "in_bottles"), number_lists(file, "in_air")
    steps_v = number_lists(file, "steps_v")
    found = {}
    for element, (lowest, *higher) in number_lists(file, "all_states").items():
        ladder = [lowest]
        for potential_v, state in zip(steps_v.get(element, ()), higher, strict=True):
            ladder += [potential_v, state]
        found[element] = States(bottled.get(element, ()), in_air[element], tuple(ladder))
    return found


STATES = _read_states("oxidation_states.csv")


def molar_mass_g_mol(amounts: Mapping[str, float]) -> float:
    return sum([ATOMIC_WEIGHT[element] * amount for element, amount in amounts.items()])
