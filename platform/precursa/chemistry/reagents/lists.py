"""Several reagents in one text, as they are typed on the command line, on the page or in a cell."""

import re

_BETWEEN = re.compile(
    r"""[;；|\r\n]
    | (?: \+(?!\s*[a-zδ\]](?![a-z])|\s*%)  # not the + of La2NiO4+δ or 99+%
        | ,(?!\d)                          # nor the comma of Li1,5
        | \band\b
      ) (?![^()]{0,80}\))                  # nor any in (99%, Aldrich)
    """,
    re.VERBOSE,
)
_SPACE_BETWEEN = re.compile(r"(?<=[^\s·•*.])(?<![Ee]lemental)\s+(?=[A-Z])")


def split_reagents(text: str, *, at_spaces: bool = False) -> list[str]:
    """With `at_spaces`, `Cl F` is two elements, though the grammar would forgive the space and read ClF.

    >>> split_reagents("Li2CO3 (99%, dry) + La2NiO4+δ; Li1,5Al0,5O2")
    ['Li2CO3 (99%, dry)', 'La2NiO4+δ', 'Li1,5Al0,5O2']
    """
    if re.match(r"""\s*\[\s*['"]""", text):  # a list, as pandas writes one into a cell
        text = ";".join(re.findall(r"""['"]([^'"]+)['"]""", text))
    parts = _BETWEEN.split(_SPACE_BETWEEN.sub(";", text) if at_spaces else text)
    return [name for part in parts if (name := part.strip())]
