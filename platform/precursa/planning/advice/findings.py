"""What was found in a product, from the formulas and the words that a chemist writes down."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from precursa.chemistry.elements import STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.corpus.phases import Role, formula_named, roles, sign_named, without_qualifiers
from precursa.corpus.phases import Sign as Sign
from precursa.corpus.recipe import Phase
from precursa.corpus.structure_types import type_named
from precursa.energetics.hosts import LARGE_CATIONS
from precursa.errors import InputError

UNSTATED_SHARE = 0.2  # of the product, for a phase that was seen and not measured
MINOR = 0.1  # of the cations: an element with less is a dopant
# Model-labelled. The atoms on the large sites, on the small ones, and of oxygen, in the usual impurity of each type.
_TYPES = {
    "pyrochlore": (2, 2, 7), "perovskite": (1, 1, 3), "garnet": (3, 5, 12), "scheelite": (1, 1, 4),
    "sillenite": (25, 1, 39), "mullite": (2, 4, 9), "bronze": (2, 4, 11), "ruddlesden": (2, 1, 4),
    "spinel": (0, 3, 4), "fluorite": (0, 1, 2), "rock salt": (0, 1, 1),
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    share: float  # of the product
    amounts: dict[str, float] = field(default_factory=dict)  # empty for a sign
    sign: Sign | None = None
    assumed: bool = False  # the amounts are a guess from the name of a type

    @property
    def cations(self) -> frozenset[str]:
        return main_elements(self.amounts) - VOLATILE


def read_findings(phases: Sequence[Phase], target: Formula) -> tuple[list[Finding], list[InputError]]:
    """All but the target, the largest first, and why each of the rest could not be read."""
    findings, unread = [], []
    for phase, role in zip(phases, roles(phases, target), strict=True):
        if role is Role.TARGET or phase.fraction == 0:
            continue
        try:
            findings.append(_finding(phase, target))
        except InputError as error:
            unread.append(error)
    return sorted(findings, key=lambda each: -each.share), unread


def main_elements(amounts: Mapping[str, float]) -> frozenset[str]:
    """Without oxygen and dopants."""
    return frozenset(element for element, share in shares(amounts).items() if share >= MINOR)


def shares(amounts: Mapping[str, float], among: Iterable[str] | None = None) -> dict[str, float]:
    """Of the atoms other than oxygen, or of those `among` these."""
    counted = {element: amounts.get(element, 0.0) for element in among or amounts if element != "O"}
    total = sum(counted.values())
    return {element: amount / total for element, amount in counted.items()} if total else {}


def _finding(phase: Phase, target: Formula) -> Finding:
    share = UNSTATED_SHARE if phase.fraction is None else phase.fraction
    if named := formula_named(phase.name):
        text, formula = named
        return Finding(text, share, formula.anhydrous().amounts)
    if structure_type := type_named(phase.name):
        if structure_type in _TYPES and (amounts := _on_sites(target, *_TYPES[structure_type])):
            return Finding(phase.name, share, amounts, assumed=True)
        return Finding(phase.name, share, sign=Sign.UNIDENTIFIED)
    if sign := sign_named(phase.name):
        return Finding(phase.name, share, sign=sign)
    bare = without_qualifiers(phase.name)
    if not re.fullmatch(r"[A-Za-z][a-z -]{3,}", bare):
        parse_target(bare)  # which says what is wrong with it
    raise InputError(
        f"{phase.name!r:.60} is not a phase that is known by name: give its formula, a type such as pyrochlore or "
        "spinel, or one of melted, unreacted and unknown"
    )


def _on_sites(target: Formula, large: int, small: int, oxygen: int) -> dict[str, float] | None:
    """The target's most abundant cation of each size, and of equals the most charged. Lithium fits neither."""
    cations = sorted(
        target.amounts.keys() - VOLATILE - {"Li"},
        key=lambda element: (-round(target.amounts[element], 2), -STATES[element].in_air[-1], element),
    )
    amounts: dict[str, float] = {}
    for count, is_large in ((large, True), (small, False)):
        fitting = [element for element in cations if (element in LARGE_CATIONS) == is_large]
        if count and not fitting:
            return None
        amounts |= {fitting[0]: count} if count else {}
    if (large, oxygen) == (2, 7) and "Pb" in amounts and not {"Nb", "Ta"}.isdisjoint(amounts):
        amounts, oxygen = {each: 3 if each == "Pb" else 4 for each in amounts}, 13  # these pyrochlores lack lead
    return amounts | {"O": oxygen} if "O" in target.amounts else None
