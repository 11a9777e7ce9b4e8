"""From what a user gave for one target, a formula and perhaps a crystal, to what the model is asked."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target

if TYPE_CHECKING:
    from precursa.features.crystal import Crystal


@dataclass(frozen=True, slots=True)
class CifText:
    """The content of a CIF. A plain string always means a path, so text from a client must be wrapped in this."""

    text: str


@dataclass(slots=True)
class Target:
    formula: Formula
    crystal: "Crystal | None" = None


def typed_text(formula: object) -> str:
    """What to echo back for an entry of a list, which may be a blank cell (None, NaN)."""
    if isinstance(formula, str):
        return formula
    return "" if formula is None or (isinstance(formula, float) and formula != formula) else str(formula)


def read_target(text: str, structure: object) -> Target:
    """`structure` is None, a CIF path, `CifText`, a `Crystal` or a pymatgen `Structure`; alone it names the target."""
    if structure is None:
        return Target(parse_target(text))

    from precursa.features.crystal import Crystal, check_matches, parse_cif, read_crystal  # pymatgen is slow to import

    if isinstance(structure, CifText):
        structure = parse_cif(structure.text)
    crystal = structure if isinstance(structure, Crystal) else read_crystal(structure)
    if not text.strip():
        return Target(crystal.formula, crystal)
    formula = parse_target(text)
    check_matches(formula, crystal)
    return Target(formula, crystal)
