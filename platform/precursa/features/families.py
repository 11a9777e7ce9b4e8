"""The families of compounds that a group has made, which set how far its habits reach.

A family is a set of anions and the share of each class of cation: NaFeO2 and Na(Ni,Mn)O2 are both oxides that are half
alkali metal and half 3d metal. Y3Fe5O12 and NiFe2O4 share elements with them, but no family.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.features.frozen import CLASSES

HABIT_SYSTEMS = 3  # the chemical systems in which a reagent must be used to count in all of a group's families

# Model-labelled: cations that often replace one another. Stored families have their shares in this order.
CATION_CLASSES = {
    "alkali metals": "Li Na K Rb Cs",
    "alkaline earths": "Ca Sr Ba",
    "rare earths": "Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu",
    "3d metals": "V Cr Mn Fe Co Ni Cu",
    "small divalent metals": "Be Mg Zn Cd",
    "tetravalent metals": "Ti Zr Hf Sn",
    "pentavalent metals": "Nb Ta Sb",
    "hexavalent metals": "Mo W Re",
    "trivalent main-group metals": "Al Ga In",
    "heavy main-group metals": "Hg Tl Pb Bi",
    "noble metals": "Ru Rh Pd Ag Os Ir Pt Au",
    "network formers": "B Si Ge",
    "pnictogens": "P As",
    "heavy chalcogens": "Se Te",
    "others": "",
}
_CLASS_OF = {element: number for number, members in enumerate(CATION_CLASSES.values()) for element in members.split()}
_GAS_FORMING = CLASSES.gas_forming
_ALIKE_ANIONS = {"Br": "Cl", "I": "Cl"}
_LEAST_ANION_SHARE = 0.1  # of the anions; less is doping
_SHARE_STEP = 0.05
# A distance is the share of cations that would have to change class, or to become elements that the group uses.
_CLOSE = 0.1  # within which one chemical system is enough; more are needed the further away a target lies
_FADING = 0.15  # beyond close, after which no number of systems is enough
_UNRELATED = 0.25  # the distance between two families that count as different fields
_NARROW_FIELDS = 15  # a group with more fields than this reaches further for each, up to _UNRELATED
_REACH_PER_FIELD = 0.01
_SHARE_GROWTH = 2  # an element counts as used up to this many times its largest share, so a dopant is not a host
_WHOLE_CLASS = 3  # elements of a class that must reach a share for the rest of the class to count up to it

Shares = tuple[float, ...]  # of each of CATION_CLASSES


@dataclass(frozen=True)
class Family:
    anions: str  # such as "O" or "F O"; empty for an alloy
    shares: Shares
    systems: int  # how many chemical systems of the group lie here
    reagents: frozenset[Reagent]  # those used here


@dataclass(frozen=True)
class Families:
    members: Sequence[Family]
    largest_shares: Mapping[str, Mapping[str, float]]  # by anions, each element's largest share of a target's cations
    habits: frozenset[Reagent]  # used in at least HABIT_SYSTEMS chemical systems
    is_pooled: bool = False  # whether these are an export's, in which no single recipe shows

    @classmethod
    def of(cls, recipes: Sequence[Recipe]) -> "Families":
        by_family: defaultdict[tuple[str, Shares], list[Recipe]] = defaultdict(list)
        largest_shares: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for recipe in recipes:
            anions, cations = anions_of(recipe.target), cation_shares(recipe.target)
            by_family[anions, rounded_shares(class_shares(cations))].append(recipe)
            for element, share in cations.items():
                largest_shares[anions][element] = max(share, largest_shares[anions].get(element, 0))
        members = []
        for (anions, shares), its in by_family.items():
            reagents = frozenset(reagent for recipe in its for reagent in recipe.precursors)
            members.append(Family(anions, shares, count_systems(its), reagents))
        return cls(members, dict(largest_shares), widely_used(recipes))

    def joined(self, other: "Families") -> "Families":
        """The families of both. Counts are not added, since both may have come from the same recipes."""
        members = {(family.anions, family.shares): family for family in self.members}
        for family in other.members:
            same = members.get((family.anions, family.shares), family)
            systems, reagents = max(family.systems, same.systems), family.reagents | same.reagents
            members[family.anions, family.shares] = Family(family.anions, family.shares, systems, reagents)
        largest_shares = {anions: dict(shares) for anions, shares in self.largest_shares.items()}
        for anions, shares in other.largest_shares.items():
            largest = largest_shares.setdefault(anions, {})
            for element, share in shares.items():
                largest[element] = max(share, largest.get(element, 0))
        return Families(list(members.values()), largest_shares, self.habits | other.habits)

    def includes(self, target: Formula) -> bool:
        """Whether the group has made enough that is like `target`."""
        return bool(self._closeness(target) @ self._systems >= 1)

    def may_offer(self, reagent: Reagent, target: Formula) -> bool:
        """Whether `reagent` is a habit, or else was used for compounds that are like `target`."""
        if reagent in self.habits:
            return True
        return bool(self._closeness(target)[self._used_in.get(reagent, [])].sum() >= 1)

    def _closeness(self, target: Formula) -> np.ndarray:
        """[families]: 1 for a family that is close to `target`, falling to 0 for one that is far."""
        anions = anions_of(target)
        most = self._most_shares.get(anions, {})
        used = {element: min(share, most.get(element, 0)) for element, share in cation_shares(target).items()}
        beyond_close = distances(self._shares, class_shares(used)) - self._close
        return np.where(self._anions == anions, (1 - beyond_close / _FADING).round(6).clip(0, 1), 0)

    @cached_property
    def _close(self) -> float:
        """The distance that counts as close, which is greater for a group that has worked in many fields."""
        fields, left = 0, np.argsort(-self._systems, kind="stable")
        while len(left):
            fields += 1
            left = left[distances(self._shares[left], self._shares[left[0]]) > _UNRELATED]
        return min(_CLOSE + _REACH_PER_FIELD * max(0, fields - _NARROW_FIELDS), _UNRELATED)

    @cached_property
    def _most_shares(self) -> dict[str, dict[str, float]]:
        """By anions, the share up to which each element counts as used."""
        most: dict[str, dict[str, float]] = {}
        for anions, largest in self.largest_shares.items():
            most[anions] = {element: _SHARE_GROWTH * share for element, share in largest.items()}
            for members in map(str.split, CATION_CLASSES.values()):
                shares = sorted((largest[element] for element in members if element in largest), reverse=True)
                if len(shares) >= _WHOLE_CLASS:
                    for element in members:
                        most[anions][element] = max(most[anions].get(element, 0), shares[_WHOLE_CLASS - 1])
        return most

    @cached_property
    def _shares(self) -> np.ndarray:
        shares = np.array([family.shares for family in self.members]).reshape(-1, len(CATION_CLASSES))
        return np.asarray(shares / shares.sum(1, keepdims=True))

    @cached_property
    def _anions(self) -> np.ndarray:
        return np.array([family.anions for family in self.members], str)

    @cached_property
    def _systems(self) -> np.ndarray:
        return np.array([family.systems for family in self.members], float)

    @cached_property
    def _used_in(self) -> dict[Reagent, list[int]]:
        numbers = defaultdict(list)
        for number, family in enumerate(self.members):
            for reagent in family.reagents:
                numbers[reagent].append(number)
        return dict(numbers)

    def to_json(self, vocabulary: Sequence[Reagent]) -> dict[str, Any]:
        """For a bundle's manifest, with each reagent as its place in `vocabulary`."""
        places = {reagent: place for place, reagent in enumerate(vocabulary)}
        members = [
            [family.anions, family.shares, family.systems, sorted(places[reagent] for reagent in family.reagents)]
            for family in self.members
        ]
        return {
            "members": members,
            "largest_shares": self.largest_shares,
            "habits": sorted(places[reagent] for reagent in self.habits),
            "is_pooled": self.is_pooled,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], vocabulary: Sequence[Reagent]) -> "Families":
        members = [
            Family(anions, tuple(shares), systems, frozenset(vocabulary[place] for place in places))
            for anions, shares, systems, places in stored["members"]
        ]
        habits = frozenset(vocabulary[place] for place in stored["habits"])
        return cls(members, stored["largest_shares"], habits, stored["is_pooled"])


def widely_used(recipes: Iterable[Recipe]) -> frozenset[Reagent]:
    """The reagents that were used in at least HABIT_SYSTEMS chemical systems."""
    uses = {(reagent, recipe.system) for recipe in recipes for reagent in recipe.precursors}
    systems = Counter(reagent for reagent, _ in uses)
    return frozenset(reagent for reagent, count in systems.items() if count >= HABIT_SYSTEMS)


def count_systems(recipes: Iterable[Recipe]) -> int:
    return len({recipe.system for recipe in recipes})


def anions_of(target: Formula) -> str:
    """The main anions of `target`, such as "O" or "F O". "Cl" also stands for Br and I."""
    amounts = {element: amount for element, amount in target.anhydrous().amounts.items() if element in _GAS_FORMING}
    least = _LEAST_ANION_SHARE * sum(amounts.values())
    main = {_ALIKE_ANIONS.get(element, element) for element, amount in amounts.items() if amount >= least}
    return " ".join(sorted(main))


def cation_shares(target: Formula) -> dict[str, float]:
    """Each cation's share of all the cations. Every element counts in a target that has none, such as C3N4."""
    amounts = {element: amount for element, amount in target.amounts.items() if element not in _GAS_FORMING}
    amounts = amounts or target.amounts
    total = sum(amounts.values())
    return {element: amount / total for element, amount in amounts.items()}


def class_of(element: str) -> int:
    """The place of the element's class in CATION_CLASSES."""
    return _CLASS_OF.get(element, len(CATION_CLASSES) - 1)


def class_shares(cations: Mapping[str, float]) -> list[float]:
    shares = [0.0] * len(CATION_CLASSES)
    for element, share in cations.items():
        shares[class_of(element)] += share
    return shares


def distances(shares: np.ndarray, others: ArrayLike) -> np.ndarray:
    """For each row of `shares`, the share of its cations that `others` has in another class or not at all."""
    return np.asarray(1 - np.minimum(shares, others).sum(1))


def rounded_shares(shares: Iterable[float]) -> Shares:
    return tuple(round(round(share / _SHARE_STEP) * _SHARE_STEP, 2) for share in shares)
