"""From CIF text to the items of each phase. gemmi parses; it is strict, so it sees only the items that matter here."""

import re
import unicodedata
from typing import cast

import gemmi

from precursa.errors import InputError

# Values by tag, in lower case with `_` for `.`; "" is a value that is not given. The block's name is under "data_".
Block = dict[str, list[str]]

_WANTED = re.compile(
    r"(?i)(?<!\S)(?:data_|_(?:cell[_.](?:length|angle)|atom_site[_.]fract|symmetry|(?:magnetic_|parent_)?space_group"
    r"|chemical[_.](?:formula.sum|name)|pd_phase.name))"
)
_ITEM = re.compile(r"(?im)^(?:loop_(?:\s+_\S+)*|data_|save_|_)")
_SEVERAL_WORDS = re.compile(r"(_\S+ +)([^\s'\"#_]\S*(?: +[^\s#_]\S*)+)(\s*(?:#.*\s*)?)")


def read_blocks(text: str) -> list[Block]:
    """The blocks that list atoms."""
    tidy = _wanted_items(_plain(text))
    if not tidy.strip():
        raise InputError("not a CIF or a POSCAR file: it has no data_ block")
    try:
        blocks = [_items(block) for block in gemmi.cif.read_string(tidy, check_level=0)]
    except (ValueError, RuntimeError) as error:
        line = re.match(r"\w+:(\d+)", str(error))
        cause = "a loop has a missing or a surplus value" if "number of values" in str(error) else "it cannot be parsed"
        raise InputError(
            f"the CIF is malformed or cut short: {f'at line {line[1]}, ' if line else ''}{cause}"
        ) from None
    if phases := [block for block in blocks if "_atom_site_fract_x" in block]:
        return phases
    raise InputError("the CIF lists no atom sites (_atom_site_fract_x)")


def first(block: Block, *tags: str) -> str:
    """The first value given under any of these tags, or ""."""
    return next((value for tag in tags for value in block.get(tag, ()) if value), "")


def _plain(text: str) -> str:
    """ASCII without comments or text fields, line for line."""
    text = re.sub("\r\n?", "\n", text)
    if not text.isascii():
        text = re.sub(r"(\d)[\u0304\u0305]", r"-\1", re.sub("[−–‐‑]", "-", text))  # a bar over a digit is its sign
        text = unicodedata.normalize("NFKC", re.sub("[“”]", '"', re.sub("[‘’]", "'", text)))
        text = re.sub(r"[^\x00-\x7f]", "?", re.sub("[\ufeff\u200b]", "", text))
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f]", " ", text)
    text = re.sub(r"(?ms)^;(.*?)^;", lambda field: f" {_quoted(field[1])} " + "\n" * field[0].count("\n"), text)
    return re.sub(r"(?m)^ *#.*|^ +", "", text)


def _quoted(value: str) -> str:
    return "'" + " ".join(value.replace("'", " ").split()) + "'"  # a Hall symbol may hold the other quote


def _wanted_items(text: str) -> str:
    """Blank lines in place of the rest: a stray quote in an author's name is no reason to refuse a structure."""
    starts = [item.start() for item in _ITEM.finditer(text)]
    kept, in_block = ["\n" * text.count("\n", 0, starts[0])] if starts else [], False
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        item = text[start:end]
        if item[:5].lower() == "data_":
            in_block = True
            item = "_".join(item.partition("\n")[0].partition(" #")[0].split()) + "\n" * item.count("\n")
        if not (in_block and _WANTED.search(item)):
            item = "\n" * item.count("\n")
        elif unquoted := _SEVERAL_WORDS.fullmatch(item):
            item = unquoted[1] + _quoted(unquoted[2]) + unquoted[3]
        kept.append(item)
    return "".join(kept)


def _items(block: gemmi.cif.Block) -> Block:
    items = {"data_": [block.name.strip()]}
    for item in block:
        if item.pair:
            tag, value = cast(tuple[str, str], item.pair)
            columns = [(tag, [value])]
        elif item.loop:
            values, width = item.loop.values, item.loop.width()
            columns = [(tag, values[at::width]) for at, tag in enumerate(item.loop.tags)]
        else:
            continue
        for tag, column in columns:
            tag = tag.lower().replace(".", "_").replace("_magnetic_space_group_symop_", "_space_group_symop_magn_")
            texts = [text if (text := gemmi.cif.as_string(value).strip()) not in "?." else "" for value in column]
            if tag == "_atom_site_fract_x" and tag in items:
                raise InputError("the CIF has two lists of atoms in one block; give each phase its own data_ line")
            if not any(items.get(tag, ())):
                items[tag] = texts
    return items
