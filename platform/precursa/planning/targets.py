"""From what a user gave for one target, a formula and perhaps a crystal, to what the model is asked."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.errors import InputError

if TYPE_CHECKING:
    from precursa.structures.crystal import Crystal

MAX_ELEMENTS = 24  # the search takes a step for each, over ever more reagents


@dataclass(frozen=True, slots=True)
class CifText:
    """The content of a CIF. A plain string always means a path, so text from a client must be wrapped in this."""

    text: str


@dataclass(slots=True)
class Target:
    formula: Formula  # what is to be made: anhydrous
    reading: str
    notes: tuple[str, ...]
    crystal: "Crystal | None"


def typed_text(formula: object) -> str:
    """What to echo back for an entry of a list, which may be a blank cell (None, NaN, pandas' NA)."""
    if isinstance(formula, str):
        return formula.encode(errors="replace").decode()  # JSON cannot carry half of a surrogate pair
    return "" if str(formula) in ("None", "nan", "<NA>") else str(formula)


def with_phase(structure: object, phase: int | str | None) -> object:
    """The structure as `read_target` takes it, narrowed to the phase of this number, name or formula."""
    if phase is None:
        return structure
    if structure is None:
        raise InputError("a phase is chosen from a CIF, and none was given")
    return _read_structure(structure, phase)


def read_target(text: str, structure: object) -> Target:
    """`structure` is None, a CIF path, `CifText`, a `Crystal` or a pymatgen `Structure`; alone it names the target."""
    if structure is None or text.strip():
        formula = parse_target(text)
        crystal = None if structure is None else _read_structure(structure, of=formula)
    else:
        crystal = _read_structure(structure)
        formula = crystal.formula
    if len(formula.amounts) > MAX_ELEMENTS:
        raise InputError(f"a target may have at most {MAX_ELEMENTS} elements, and this one has {len(formula.amounts)}")
    notes = formula.notes
    if crystal:
        from precursa.structures.crystal import check_matches

        check_matches(formula, crystal)
        notes += crystal.notes
    dry = formula.anhydrous()
    if dry is not formula:
        notes += (f"Firing drives off hydrate water, so routes and masses are for anhydrous {dry.reading}.",)
    return Target(dry, formula.reading, notes, crystal)


def _read_structure(structure: object, phase: int | str | None = None, of: Formula | None = None) -> "Crystal":
    from precursa.structures.crystal import Crystal, parse_cif, read_crystal  # most targets have none

    if isinstance(structure, CifText):
        return parse_cif(structure.text, phase, of=of)
    return structure if isinstance(structure, Crystal) else read_crystal(structure, phase, of=of)
