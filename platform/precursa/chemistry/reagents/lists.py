"""Several reagents in one text, as they are typed on the command line, on the page or in a cell."""

import re

from precursa.chemistry.parser import MAX_CHARACTERS
from precursa.chemistry.reagents.labels import is_name, read_label
from precursa.chemistry.reagents.names import formulas_of_name
from precursa.chemistry.reagents.remarks import is_remark

_BETWEEN = re.compile(
    r"""( [\r\n]
    | (?: \+(?!\s*[a-zδ\]](?![a-z])|\s*%)(?<!%\+)(?<!\dN\+)  # not the + of La2NiO4+δ, 99+% or 4N+
        | ,(?!\d)                                            # nor the comma of Li1,5
          (?!(?<=[NOSP'′],)\ ?[NOSP]['′]*(?:,\ ?[NOSP]['′]*){0,3}-)  # or of N,N-dimethylformamide
        | ,(?=\d{2,7}-\d\d-\d)
        | [;；|] | \band\b
      ) (?![^()\n]{0,200}\))(?![^"\n]{0,80}"(?:,|$|\ \())     # nor any in (99%, Aldrich) or in a quoted lot
    )""",
    re.VERBOSE | re.MULTILINE,
)
_SPACE_BETWEEN = re.compile(r"(?<=[^\s·•*.%])(?<![Ee]lemental)\s+(?=[A-Z])(?![^()]{0,80}\))")
_LIKE_A_REAGENT = re.compile(r"[(\[]?(?:[A-Z][a-z]?(?![a-z])|[a-z]{1,6}\d|[a-z]{2,4}$)|\d+-\d\d-\d")


def split_reagents(text: str, *, at_spaces: bool = False, any_remark: bool = False) -> list[str]:
    """The label of each reagent that a text lists.

    With `at_spaces`, `Cl F` is two elements, though the grammar would forgive the space and read ClF.

    A known remark after a comma stays with its reagent. With `any_remark`, so does all that is not like a reagent.

    >>> split_reagents("Li2CO3 (99%, dry) + La2NiO4+δ; Li1,5Al0,5O2, TiO2, anatase")
    ['Li2CO3 (99%, dry)', 'La2NiO4+δ', 'Li1,5Al0,5O2', 'TiO2, anatase']
    """
    if re.match(r"""\s*\[\s*['"]""", text):  # a list, as pandas writes one into a cell
        text = ";".join(re.findall(r"""['"]([^'"]+)['"]""", text))
    names: list[str] = []
    separated = ["", *_BETWEEN.split(text)]  # each part follows its separator
    for position in range(0, len(separated), 2):
        separator, part = separated[position], separated[position + 1].strip()
        if names and part and separator in (",", ";") and _describes(part, names[-1], any_remark):
            names[-1] += f", {part}"
        elif at_spaces and " " in part and not is_name(read_label(part).name):
            first, *others = _SPACE_BETWEEN.split(part)
            names.append(first)
            for word in others:
                if is_remark(word):
                    names[-1] += f" {word}"
                else:
                    names.append(word)
        elif part:
            names.append(part)
    return names


def _describes(part: str, before: str, any_remark: bool) -> bool:
    """Whether a part is a remark on the reagent before it, and not another reagent."""
    if len(before) + len(part) > MAX_CHARACTERS or re.search(r"[^<>]=", part):
        return False
    if re.fullmatch(r"[>≥~]?[1-8]?\d(?:[.-][\d.-]+)? ?% [A-Z][a-z]?(?:\d?O\d?)?|.*%-\w+|.* basis", part):
        return True  # a metal's share, where `99% TiO2` is another reagent
    if is_remark(part):
        # `alpha alumina` starts like a remark, and `rutile` is one only after an oxide of titanium.
        name = read_label(part.rstrip("!?")).name
        if is_name(name):
            return formulas_of_name(name) == ("TiO2",) and "ti" in before.lower()
        return is_remark(name) or not _LIKE_A_REAGENT.match(name)
    return any_remark and not _LIKE_A_REAGENT.match(part) and not is_name(read_label(part).name)
