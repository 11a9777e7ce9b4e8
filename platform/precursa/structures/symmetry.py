"""The symmetry that a CIF lists or names. An operation is an affine matrix on fractional coordinates."""

import re
from fractions import Fraction
from typing import NamedTuple

import gemmi
import numpy as np

from precursa.errors import InputError
from precursa.structures.cif_blocks import Block, first
from precursa.structures.sites import Array

MAX_OPERATIONS = 1536  # the largest space group, in a cell doubled along each axis
ADVICE = "list the operations under _symmetry_equiv_pos_as_xyz"

_LISTED = ("_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz", "_space_group_symop_magn_operation_xyz")
_HALL = ("_space_group_name_hall", "_symmetry_space_group_name_hall")
_NUMBER = ("_space_group_it_number", "_symmetry_int_tables_number")
_SYMBOL = (
    "_space_group_name_h-m_alt",
    "_symmetry_space_group_name_h-m",
    "_space_group_name_h-m_full",
    "_space_group_name_h-m_ref",
    "_space_group_name_h-m",
    "_space_group",  # TOPAS
)
_TERM = re.compile(r"([+-]?)(\d{0,9}\.?\d{1,12}(?:/[1-9]\d{0,3})?)?\*?([xyz]?)")
# The ICSD writes S and Z for the two origins, and H, R, HR or RH for rhombohedral axes.
_SUFFIX = re.compile(r"(?i)(?:(?::|o|\(?origin(?:choice)?)([12])\)?|:?([sz])|:?(?:h|r|hr|rh))$")
_ORIGINS = {"1": "1", "2": "2", "s": "1", "z": "2"}


class Setting(NamedTuple):
    symbol: str  # Hermann-Mauguin, which two choices of origin share
    name: str
    number: int
    operations: Array


def listed_operations(block: Block) -> Array:
    """With the identity first, and alone if none is listed."""
    texts = max(([text for text in block.get(tag, ()) if text] for tag in _LISTED), key=len)
    centrings = block.get("_space_group_symop_magn_centering_xyz") or ["x,y,z"]
    if max(len(texts), 1) * len(centrings) > MAX_OPERATIONS:
        raise InputError(f"the CIF lists over {MAX_OPERATIONS:,} symmetry operations")
    turns, shifts = (np.array([_operation(text) for text in ("x,y,z", *each)]) for each in (texts, centrings))
    operations = (shifts[:, None] @ turns).reshape(-1, 4, 4)
    operations[:, :3, 3] %= 1
    return np.asarray(operations[np.sort(np.unique(operations.round(3) + 0.0, axis=0, return_index=True)[1])])


def is_group(operations: Array) -> bool:
    """Whether the list is whole. Nearly any operation leads from a listed one to one that is missing."""
    trials = operations[1:][:: max(1, len(operations) // 4)]
    return all(holds(operations, trial @ operations) for trial in trials)


def holds(operations: Array, others: Array) -> bool:
    codes = [each[:, :3, :3].reshape(-1, 9).round() @ 16.0 ** np.arange(9) for each in (others, operations)]
    rows, columns = np.nonzero(codes[0][:, None] == codes[1])
    offsets = others[rows, :3, 3] - operations[columns, :3, 3]
    return len(set(rows[abs(offsets - offsets.round()).max(axis=1) < 0.015])) == len(others)


def claimed_group(block: Block) -> str:
    """How the block names a group other than P1, in whatever way, or ""."""
    tags = [tag for tag in block if re.match("_(?:symmetry_|magnetic_)?(?:space_group|int_tab)", tag)]
    tags = tags or [tag for tag in block if tag.startswith("_parent_space_group")]
    claims = [first(block, tag) for tag in tags if not re.search("symop(?!.*ssg)|system|transform|_id$", tag)]
    if first(block, _LISTED[2]):  # magnetic operations stand alone: any other group named is the parent's
        return ""
    return next((claim[:40] for claim in claims if claim.replace(" ", "").upper() not in ("", "P1", "1", "0")), "")


def named_settings(block: Block, lattice: Array) -> list[Setting]:
    """Each setting that the block's names may mean and that its cell allows, the standard one first."""
    if not (settings := _settings(block)):
        raise InputError(f"the CIF's symmetry {claimed_group(block)!r} cannot be read; {ADVICE}")
    if fitting := [setting for setting in settings if _fits(setting.operations, lattice)]:
        return fitting
    raise InputError(f"the CIF's cell does not have the symmetry of its space group, {settings[0].symbol}")


def named_numbers(block: Block) -> set[int]:
    return {setting.number for setting in _settings(block) if setting.number}


def _settings(block: Block) -> list[Setting]:
    return _from_hall(first(block, *_HALL)) or [
        Setting(group.hm, group.xhm(), group.number, _matrices(group.operations())) for group in _groups(block)
    ]


def _operation(text: str) -> Array:
    """gemmi's own reader takes only the translations of the 230 groups, and a magnetic cell may have fifths."""
    matrix = np.eye(4)
    matrix[:3] = 0
    parts = text.lower().replace(" ", "").split(",")  # a fourth part is time reversal
    for row, part in enumerate(parts[:3]):
        for term in filter(None, re.split("(?=[+-])", part)):
            if (found := _TERM.fullmatch(term)) and (found[2] or found[3]) and not {".", "/"} <= set(term):
                matrix[row, "xyz".index(found[3]) if found[3] else 3] += float(Fraction(found[1] + (found[2] or "1")))
            else:
                matrix[row] = 0
                break
    if abs(abs(np.linalg.det(matrix)) - 1) > 1e-3:
        raise InputError(f"the CIF's symmetry operation {text[:40]!r} cannot be read")
    return matrix


def _matrices(operations: gemmi.GroupOps) -> Array:
    return np.array([operation.float_seitz() for operation in operations])


def _from_hall(symbol: str) -> list[Setting]:
    try:
        operations = gemmi.symops_from_hall(symbol[:80])
    except (RuntimeError, ValueError):
        return []
    group = gemmi.find_spacegroup_by_ops(operations)
    return [Setting(symbol, symbol, group.number if group else 0, _matrices(operations))] if len(operations) > 1 else []


def _groups(block: Block) -> list[gemmi.SpaceGroup]:
    symbol = re.sub(r"(?i)\((?:no\.?\d+|#?\d{2,3})\)|[_{}$]", "", first(block, *_SYMBOL)[:80].replace(" ", ""))
    symbol = re.sub(r"\((\d)\)", r"\1", symbol)
    origin = first(block, "_space_group_it_coordinate_system_code")[:1]
    if suffix := _SUFFIX.search(symbol, 1):
        symbol, origin = symbol[: suffix.start()], _ORIGINS.get((suffix[1] or suffix[2] or "").lower(), origin)
    number = symbol if symbol.isdigit() else first(block, *_NUMBER)
    numbered = [group for group in gemmi.spacegroup_table() if str(group.number) == number != "1"]
    groups = [] if symbol.isdigit() or symbol.upper() in ("", "P1") else _with_symbol(symbol)
    if groups and numbered and groups[0].number != numbered[0].number:
        raise InputError(f"the CIF names two space groups: {groups[0].hm} is number {groups[0].number}, not {number}")
    return [group for group in groups or numbered if {group.ext, origin} != {"1", "2"}]


def _with_symbol(symbol: str) -> list[gemmi.SpaceGroup]:
    symbol = symbol.capitalize()
    if symbol.count("/") > 1 or "-3" in symbol:  # a full symbol, such as P 21/n 21/m 21/a
        symbol = re.sub(r"^(.)4[12]?/(?=.-?3)", r"\1", symbol)
        symbol = symbol[:3] + re.sub("21?/", "", symbol[3:]) if symbol[1] in "46" else re.sub("21?/", "", symbol)
    named = gemmi.find_spacegroup_by_name(symbol)
    return [
        group
        for group in gemmi.spacegroup_table()
        # A short monoclinic symbol leaves the unique axis open.
        if (named and group.hm == named.hm) or (3 <= group.number <= 15 and re.sub(r" 1\b| ", "", group.hm) == symbol)
    ]


def _fits(operations: Array, lattice: Array) -> bool:
    metric, turns = lattice @ lattice.T, operations[:, :3, :3]
    lengths = np.sqrt(metric.diagonal())
    return bool((abs(turns.transpose(0, 2, 1) @ metric @ turns - metric) / np.outer(lengths, lengths)).max() < 0.02)
