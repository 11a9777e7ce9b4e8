"""Made-up targets for fine-tuning. A base may hold no recipes, so it is asked about these instead."""

from collections.abc import Mapping, Sequence

import numpy as np

from precursa.chemistry.elements import STATES
from precursa.chemistry.formula import Formula
from precursa.features.familiarity import Familiarity, anion_groups
from precursa.features.frozen import SYMBOLS

_ANION_CHARGE = {"O": 2, "S": 2, "Se": 2, "Te": 2, "N": 3, "C": 4, "H": 1, "F": 1, "Cl": 1, "Br": 1, "I": 1}
_CATIONS = np.array([symbol not in _ANION_CHARGE for symbol in SYMBOLS])
_CATION_COUNTS = {1: 0.04, 2: 0.2, 3: 0.28, 4: 0.25, 5: 0.14, 6: 0.06, 7: 0.03}
_HOST_AMOUNTS = (0.5, 1, 1, 1, 2, 2, 3, 4)
_DOPANT_AMOUNTS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5)
_FLATTENING = 0.75  # of the paper counts, so that rare families and elements are rehearsed too


def made_up_targets(familiarity: Familiarity, count: int, random: np.random.Generator) -> list[Formula]:
    """Charge-balanced compositions, with families and elements about as common as in the model's training papers."""
    papers = familiarity.papers.astype(float) ** _FLATTENING
    cations = papers * _CATIONS
    sizes = familiarity.papers.max(1) ** _FLATTENING * cations.any(1)
    targets = []
    for family in random.choice(len(sizes), count if sizes.any() else 0, p=_shares(sizes)):
        wanted = random.choice(list(_CATION_COUNTS), p=list(_CATION_COUNTS.values()))
        kinds = min(wanted, np.count_nonzero(cations[family]))
        chosen = random.choice(len(SYMBOLS), kinds, replace=False, p=_shares(cations[family]))
        hosts = random.integers(2, 5)
        amounts = {
            SYMBOLS[element]: float(random.choice(_HOST_AMOUNTS if place < hosts else _DOPANT_AMOUNTS))
            for place, element in enumerate(chosen)
        }
        charge = charge_of(amounts, random)
        anions = []
        for group in anion_groups(family):
            chances = _shares(papers[family, [SYMBOLS.index(anion) for anion in group]])
            anions.append(group[random.choice(len(group), p=chances)])
        targets.append(Formula.of(amounts | anions_for(charge, anions)))
    return targets


def charge_of(cations: Mapping[str, float], random: np.random.Generator) -> float:
    """The total charge of these amounts, with a likely state drawn for each element."""
    return sum(amount * _state(element, random) for element, amount in cations.items())


def anions_for(charge: float, anions: Sequence[str]) -> dict[str, float]:
    """The amounts that balance `charge`. The first anion takes three times the share of each other."""
    shares = _shares(np.array([1.0 if place else 3.0 for place in range(len(anions))]))
    return {
        anion: max(round(charge * share / _ANION_CHARGE[anion], 3), 0.01)
        for anion, share in zip(anions, shares, strict=True)
    }


def _state(element: str, random: np.random.Generator) -> float:
    """Mostly as in air, and sometimes reduced."""
    states = STATES[element].in_air if random.random() < 0.85 else STATES[element].bottled or STATES[element].in_air
    return states[random.integers(len(states))]


def _shares(weights: np.ndarray) -> np.ndarray:
    shares: np.ndarray = weights / (weights.sum() or 1)
    return shares
