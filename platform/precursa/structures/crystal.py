"""A crystal structure with its exact formula, from a CIF, a POSCAR file or a pymatgen structure."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.errors import InputError, naming
from precursa.home import expanded
from precursa.structures.cif import read_sites
from precursa.structures.cif_blocks import Block, first, read_blocks
from precursa.structures.poscar import is_poscar, read_poscar
from precursa.structures.sites import Sites

if TYPE_CHECKING:
    from pymatgen.core import Structure

MAX_CIF_BYTES = 5 * 2**20
# The share of atoms in which a formula may differ from a structure: a tenth of one perovskite site is 0.02, and Fe2O3
# against Fe3O4 is 0.029.
MATCH_TOLERANCE = 0.025
_PHASES_READ = 12  # to list them or to find one by formula; a later one is chosen by its number or name
_PHASE_NAMES = ("_pd_phase_name", "_chemical_name_mineral", "_chemical_name_common", "data_")
_PARTLY_OCCUPIED = (
    "The structure has partly occupied sites. Its formula is exact; for the structure's features each site takes its "
    "main element, and sites under half full are left empty."
)

os.environ.setdefault("SPGLIB_WARNING", "OFF")  # its C code reports on standard error each attempt that it retries


@dataclass(frozen=True)
class Crystal:
    formula: Formula  # exact, with partial occupancies
    sites: Sites
    notes: tuple[str, ...] = ()

    @cached_property
    def structure(self) -> "Structure":
        """The primitive cell with one element on each site, as the encoders need it."""
        from precursa.structures.primitive import primitive_cell  # pymatgen takes seconds to import

        return primitive_cell(self.sites)


def read_crystal(source: object, phase: int | str | None = None, *, of: Formula | None = None) -> Crystal:
    """From the path of a CIF or a POSCAR file, or from a pymatgen structure. The rest is as in `parse_cif`."""
    if not isinstance(source, str | os.PathLike):
        _check_only_phase(phase)
        return _crystal(_pymatgen_sites(source))
    text = cif_text(expanded(source), str(source))
    with naming(source):
        return parse_cif(text, phase, of=of)


def cif_text(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            return file.read(MAX_CIF_BYTES + 1).decode(errors="replace")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the CIF {name!r:.200}: {getattr(error, 'strerror', error)}") from error


def parse_cif(text: str, phase: int | str | None = None, *, of: Formula | None = None) -> Crystal:
    """From the text of a CIF or a POSCAR file.

    Of several phases, `phase` gives one's number, name or formula. Without it, the one that fits `of` is taken.
    """
    if len(text) > MAX_CIF_BYTES or len(text.encode(errors="replace")) > MAX_CIF_BYTES:
        raise InputError("the CIF is larger than 5 MB")
    if "\0" in text:
        raise InputError("not a CIF: it is binary or UTF-16; save it as plain UTF-8 text")
    if is_poscar(text):
        _check_only_phase(phase)
        return _crystal(read_poscar(text))
    blocks = read_blocks(text)
    if phase is None and len(blocks) == 1:
        return _read_phase(blocks[0])
    return _choose_phase(blocks, "" if phase is None else str(phase).strip(), of)


def matches(formula: Formula, crystal: Crystal) -> bool:
    """Whether the crystal can be this formula's structure, or that of its host if it is lightly doped."""
    found = crystal.formula.amounts
    if not found.keys() <= formula.amounts.keys():
        return False
    if (formula.unknown - {"O"}) & found.keys():  # the structure gives what Sr1-xLaxTiO3 leaves open
        return found.keys() >= formula.amounts.keys() - formula.unknown
    ignored = formula.unknown | ({"H"} - found.keys())  # X-rays often miss hydrogen
    stated, found = (
        {element: amount for element, amount in amounts.items() if element not in ignored}
        for amounts in (formula.amounts, found)
    )
    if not found:
        return False
    stated_total, found_total = sum(stated.values()), sum(found.values())
    gaps = (abs(amount / stated_total - found.get(element, 0) / found_total) for element, amount in stated.items())
    return sum(gaps) / 2 <= MATCH_TOLERANCE


def check_matches(formula: Formula, crystal: Crystal) -> None:
    if not matches(formula, crystal):
        raise InputError(
            f"the formula {formula.text.strip()} contradicts the structure, which is {crystal.formula.text}"
        )


def _check_only_phase(phase: int | str | None) -> None:
    if phase not in (None, 1, "1"):
        raise InputError("the structure is one phase, so there is none to choose")


def _choose_phase(blocks: list[Block], choice: str, of: Formula | None) -> Crystal:
    numbered = [block for number, block in enumerate(blocks, start=1) if str(number) == choice]
    wanted = choice.lower().removeprefix("data_")
    named = numbered or [
        one for one in blocks if wanted and wanted in (first(one, tag).lower() for tag in _PHASE_NAMES)
    ]
    if len(named) == 1:
        return _read_phase(named[0])
    crystals = {}
    for at, block in enumerate(blocks[:_PHASES_READ]):
        with suppress(InputError):  # choosing it by number gives the cause
            crystals[at] = _read_phase(block)
    formula = _formula_or_none(choice) if choice else of
    fitting = [crystal for crystal in crystals.values() if formula and matches(formula, crystal)]
    if len(fitting) == 1 and len(crystals) == len(blocks):
        return fitting[0]
    listing = "; ".join(
        f"{at + 1}: {crystals[at].formula.text if at in crystals else 'unreadable'}"
        + f" ({first(block, *_PHASE_NAMES)[:40]})" * bool(first(block, *_PHASE_NAMES))
        for at, block in enumerate(blocks[:_PHASES_READ])
    )
    problem = f"the CIF holds {len(blocks)} structures"
    if choice:
        problem = f"{choice[:40]!r} does not pick out one phase of the CIF"
    raise InputError(
        f"{problem}; choose a phase by number, name or formula. {listing}" + "; ..." * (len(blocks) > _PHASES_READ)
    )


def _formula_or_none(text: str) -> Formula | None:
    try:
        return parse_formula(text)
    except InputError:
        return None


def _read_phase(block: Block) -> Crystal:
    claimed = _formula_or_none(first(block, "_chemical_formula_sum"))  # optional, and free text in practice

    def fits_header(sites: Sites) -> bool:
        return claimed is not None and matches(claimed, Crystal(sites.formula(), sites))

    crystal = _crystal(*read_sites(block, set(claimed.amounts if claimed else ()), fits_header))
    if claimed is None:
        return crystal
    if not matches(claimed, crystal):
        raise InputError(f"the CIF's sites give {crystal.formula.text} but its header says {claimed.reading}")
    if claimed.amounts.keys() - crystal.formula.amounts.keys() == {"H"}:  # X-rays often miss it
        found = crystal.formula.amounts
        hydrogen = claimed.amounts["H"] * sum(found.values()) / sum(claimed.amounts[element] for element in found)
        note = "The CIF's sites have no hydrogen; its amount is taken from the header."
        return replace(crystal, formula=Formula.of(found | {"H": round(hydrogen, 6)}), notes=(*crystal.notes, note))
    if claimed.amounts.keys() != crystal.formula.amounts.keys():
        note = f"The CIF's sites give {crystal.formula.text}, which is used; its header says {claimed.reading}."
        return replace(crystal, notes=(*crystal.notes, note))
    return crystal


def _crystal(sites: Sites, notes: tuple[str, ...] = ()) -> Crystal:
    is_ordered = all(list(site.values()) == [1] for site in sites.contents)
    return Crystal(sites.formula(), sites, notes if is_ordered else (*notes, _PARTLY_OCCUPIED))


def _pymatgen_sites(structure: Any) -> Sites:
    if not hasattr(structure, "lattice"):
        raise InputError(f"a structure is the path of a CIF or a pymatgen Structure, not a {type(structure).__name__}")
    # Charges and magnetic moments would split one kind of site in two.
    contents = [dict(site.species.element_composition.get_el_amt_dict()) for site in structure]
    sites = Sites(structure.lattice.matrix, structure.frac_coords, contents)
    sites.checked_spacing()
    return sites
