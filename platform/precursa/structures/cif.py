"""From CIF text to a pymatgen structure.

pymatgen splits the text and supplies the symmetry. The sites are placed here, because its own reader drops hydrogen
from a shared site, does not say which site is overfull and has no bound on its work.
"""

import re
import warnings
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymatgen.core import Lattice, Structure
from pymatgen.io.cif import CifBlock, CifFile, CifParser, str2float

from precursa.chemistry.elements import INDEX
from precursa.errors import InputError

MAX_SITES = 2000
MAX_LINE = 2048  # the CIF standard's own limit
MAX_OPERATIONS = 1536  # the largest space group, in a cell doubled along each axis
# Coordinates rounded to three decimals put the images of a special position this far apart.
SAME_SITE_ANGSTROM = 0.1
# Refined occupancies of one site often add up to 1.001 or 1.01.
MAX_OCCUPANCY = 1.02
_NOT_GIVEN = ("", ".", "?")
_P1 = ("P1", "P 1", "1", "triclinic")


def read_cif(text: str) -> tuple[Structure, str]:
    """The one structure in the text, and the formula that its header claims (or "")."""
    try:
        with warnings.catch_warnings(action="ignore"):
            block = _structure_block(text)
            lattice = _lattice(block)
            return _place_sites(block, lattice, _operations(block)), str(block.get("_chemical_formula_sum", ""))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the CIF has no {error.args[0]}") from error
    except (ValueError, IndexError, TypeError, AttributeError, ZeroDivisionError) as error:
        cause = "a loop has a missing or a surplus value" if "not a multiple" in str(error) else str(error)[:100]
        raise InputError(f"the CIF is malformed or cut short: {cause}") from error


def _structure_block(text: str) -> dict[str, Any]:
    lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    if any(len(line) > MAX_LINE for line in lines):
        raise InputError(f"not a CIF: it has a line of over {MAX_LINE:,} characters")
    # pymatgen deletes what is not ASCII, which would turn −0.25 into 0.25. Keywords have no case in a CIF.
    tidy = re.sub(r"[^\S\n]", " ", re.sub("[−–]", "-", "\n".join(lines)))
    tidy = re.sub(r"(?im)^ *loop_", "loop_", tidy)
    # Blocks are numbered because pymatgen keeps only the last of two with the same name.
    numbers = iter(range(len(lines)))
    tidy = re.sub(r"(?im)^ *data_.*", lambda _: f"data_{next(numbers)}", tidy)
    blocks = [
        {tag.lower().replace(".", "_"): value for tag, value in block.data.items()}
        for block in CifFile.from_str(tidy).data.values()
    ]
    if not blocks:
        raise InputError("not a CIF: it has no data_ block")
    blocks = [block for block in blocks if block.get("_atom_site_fract_x")]
    if not blocks:
        raise InputError("the CIF lists no atom sites (_atom_site_fract_x)")
    if len(blocks) > 1:
        raise InputError(f"the CIF holds {len(blocks)} structures; keep the data_ block of the target alone")
    return blocks[0]


def _lattice(block: dict[str, Any]) -> Lattice:
    lengths = [str2float(block[f"_cell_length_{axis}"]) for axis in "abc"]
    angles = [str2float(block[f"_cell_angle_{name}"]) for name in ("alpha", "beta", "gamma")]
    cosines = np.cos(np.radians(angles))
    squared_volume = 1 - (cosines**2).sum() + 2 * cosines.prod()
    if not (all(1 <= length <= 1000 for length in lengths) and squared_volume > 1e-6):
        raise InputError(f"the CIF's cell is impossible: lengths {lengths} Å, angles {angles}")
    return Lattice.from_parameters(*lengths, *angles)


def _operations(block: dict[str, Any]) -> NDArray[np.float64]:
    """Affine matrices, [n, 4, 4]."""
    listed = block.get("_symmetry_equiv_pos_as_xyz") or block.get("_space_group_symop_operation_xyz")
    if isinstance(listed, list) and len(listed) > MAX_OPERATIONS:
        raise InputError(f"the CIF lists over {MAX_OPERATIONS:,} symmetry operations")
    name = block.get("_symmetry_space_group_name_h-m") or block.get("_space_group_name_h-m_alt")
    number = block.get("_space_group_it_number") or block.get("_symmetry_int_tables_number")
    tags = {"_symmetry_space_group_name_H-M": name, "_space_group_IT_number": number}
    parser = CifParser.from_str("")
    operations = parser.get_symops(CifBlock({"_symmetry_equiv_pos_as_xyz": listed} if listed else tags, [], ""))
    # Also a Hall symbol, magnetic operations, or the bare `_space_group` of TOPAS: P1 would lose atoms.
    claims = (
        value for tag, value in block.items() if re.match("_(?:symmetry_)?(?:space_group|equiv_pos|int_tab)", tag)
    )
    claimed = any(value not in _NOT_GIVEN and value not in _P1 for value in claims)
    if claimed and any("Defaulting to P1" in warning for warning in parser.warnings):
        raise InputError("the CIF's symmetry cannot be read; list the operations under _symmetry_equiv_pos_as_xyz")
    return np.array([operation.affine_matrix for operation in operations])


def _place_sites(block: dict[str, Any], lattice: Lattice, operations: NDArray[np.float64]) -> Structure:
    count = len(_column(block, "fract_x", 1))
    if count > 4 * MAX_SITES:  # several rows may share one site
        raise InputError(f"the structure has over {MAX_SITES:,} sites")
    columns = ("label", "type_symbol", "occupancy", "calc_flag", "fract_x", "fract_y", "fract_z")
    positions = np.empty((0, 3))
    sites: list[Counter[str]] = []
    for label, symbol, share, flag, *xyz in zip(*(_column(block, name, count) for name in columns), strict=True):
        label = (symbol if label in _NOT_GIVEN else label)[:20]
        occupancy = 1.0 if share in _NOT_GIVEN else str2float(share)
        if occupancy == 0 or flag.startswith("dum"):
            continue
        if any(value in _NOT_GIVEN or not np.isfinite(str2float(value)) for value in xyz):
            raise InputError(f"site {label} of the CIF has no coordinates")
        element = _element(label if symbol in _NOT_GIVEN else symbol)
        images = (operations @ [*map(str2float, xyz), 1])[:, :3] % 1
        while len(images):
            image, images = images[0], images[~_coincide(images, images[0], lattice)]
            shared = np.flatnonzero(_coincide(positions, image, lattice))
            if not len(shared):
                positions = np.vstack([positions, image])
                sites.append(Counter())
            site = sites[shared[0] if len(shared) else -1]
            if site[element] == occupancy == 1:  # an atom listed beside its own image
                continue
            site[element] += occupancy  # type: ignore[assignment]
            if not (occupancy > 0 and site.total() <= MAX_OCCUPANCY):
                raise InputError(f"site {label} of the CIF has occupancy {site.total():g}; it must be from 0 to 1")
        if len(sites) > MAX_SITES:
            raise InputError(f"the structure has over {MAX_SITES:,} sites")
    if not sites:
        raise InputError("every site of the CIF is empty")
    if (fullest := max(site.total() for site in sites)) < 0.5:
        raise InputError(f"the CIF's fullest site has occupancy {fullest:g}: are they scaled by multiplicity?")
    species = [{element: share / max(1, site.total()) for element, share in site.items()} for site in sites]
    return Structure(lattice, species, positions)


def _column(block: dict[str, Any], name: str, count: int) -> list[str]:
    values = block.get(f"_atom_site_{name}", ["?"] * count)
    return [values] if isinstance(values, str) else list(values)


def _coincide(points: NDArray[np.float64], point: NDArray[np.float64], lattice: Lattice) -> NDArray[np.bool_]:
    offsets = points - point
    squared = (((offsets - offsets.round()) @ lattice.matrix) ** 2).sum(axis=1)
    return np.asarray(squared < SAME_SITE_ANGSTROM**2)


def _element(name: str) -> str:
    """From a type symbol or a label: Fe3+, FE1, O2-, OW1, Wat, D1."""
    if re.match(r"[A-Z][a-z]?\d*[/,][A-Z]", name):
        raise InputError(f"site {name[:20]} of the CIF names two elements; give each its own row and occupancy")
    letters = re.sub(r"[^A-Za-z].*", "", name).title()
    if letters.startswith("Wat"):
        return "O"
    for symbol in (letters[:2], letters[:1]):
        if symbol in INDEX or symbol == "D":
            return "H" if symbol == "D" else symbol
    raise InputError(f"site {name[:20]} of the CIF names no element")
