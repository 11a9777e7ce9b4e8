"""What was found in a product, from the formulas and the words that a chemist writes down."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from precursa.chemistry.elements import GAS_FORMING, STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.corpus.phases import Role, Sign, formula_named, roles, sign_named, without_qualifiers
from precursa.corpus.recipe import Phase
from precursa.corpus.structure_types import type_named
from precursa.energetics.hosts import LARGE_CATIONS
from precursa.errors import InputError
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold

UNSTATED_SHARE = threshold("unstated_phase_share")
MINOR = threshold("minor_in_a_phase_share")
_LARGE_SITES = numbers("impurity_types.csv", "large_sites")
_SMALL_SITES = numbers("impurity_types.csv", "small_sites")
_OXYGEN = numbers("impurity_types.csv", "oxygen")


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    share: float  # of the product
    amounts: dict[str, float] = field(default_factory=dict)  # empty for a sign
    sign: Sign | None = None
    assumed: bool = False  # the amounts are a guess from the name of a type

    @property
    def cations(self) -> frozenset[str]:
        return main_elements(self.amounts) - GAS_FORMING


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
        if structure_type in _OXYGEN and (amounts := _on_sites(target, structure_type)):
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


def _on_sites(target: Formula, structure_type: str) -> dict[str, float] | None:
    """The target's most abundant cation of each size, and of equals the most charged. Lithium fits neither site."""
    if "O" not in target.amounts:
        return None
    cations = sorted(
        target.amounts.keys() - GAS_FORMING - {"Li"},
        key=lambda element: (-round(target.amounts[element], 2), -STATES[element].in_air[-1], element),
    )
    large = next((element for element in cations if element in LARGE_CATIONS), None)
    small = next((element for element in cations if element not in LARGE_CATIONS), None)
    if structure_type == "pyrochlore" and large == "Pb" and small in ("Nb", "Ta"):
        structure_type = "lead-deficient pyrochlore"
    amounts = {}
    for cation, sites in ((large, _LARGE_SITES[structure_type]), (small, _SMALL_SITES[structure_type])):
        if sites and cation is None:
            return None
        if sites and cation:
            amounts[cation] = sites
    return amounts | {"O": _OXYGEN[structure_type]}
