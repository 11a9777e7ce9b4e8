"""Read a formula as a chemist writes it.

Most formulas are plain, and `plain` reads them directly. `reading` takes any other text through these steps:

1. `typography` removes markup, and `variables` splits off the values that follow the formula.
2. `labels` drops phases and grades, and `charges` collects oxidation states.
3. `punctuation` and `signs` decide what each dot, dash and space means.
4. `shared_sites` writes out high-entropy shorthand.
5. `grammar` parses the result, and `evaluation` adds up its amounts.
6. `unknowns` and `dopants` settle the amounts that are still open.

`mistakes` and `strays` name what is wrong with a text, and `suggestions` repairs it.
"""

import itertools
import math

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser.limits import MAX_CHARACTERS, MAX_SERIES
from precursa.chemistry.parser.reading import host_text, read
from precursa.chemistry.parser.typography import plain_text
from precursa.chemistry.parser.variables import split_values
from precursa.errors import InputError

__all__ = ["MAX_CHARACTERS", "expand_series", "host_text", "parse_formula", "parse_target"]


def parse_formula(text: str) -> Formula:
    """Read a formula whose amounts are all given.

    Args:
        text: One formula of up to 500 characters. It may have markup, labels, hydrate water, dopants, and values for
            its variables.

    Returns:
        The moles of each element in one mole of the formula, with notes on what was assumed.

    Raises:
        InputError: If the text is not one formula, or leaves an amount open. The message names the cause.

    >>> parse_formula("La1-xSrxMnO3 (x = 0.3)").amounts
    {'La': 0.7, 'Sr': 0.3, 'Mn': 1.0, 'O': 3.0}
    """
    return read(text, strict=True)


def parse_target(text: str) -> Formula:
    """Read a formula that may leave amounts open, such as Y2O3:Eu or YBa2Cu3Oy.

    Args:
        text: One formula, written as for `parse_formula`.

    Returns:
        The formula. An element with no amount gets a nominal one, and is listed in `unknown`.

    Raises:
        InputError: If the text is not one formula. The message names the cause.
    """
    return read(text, strict=False)


def expand_series(text: str) -> list[str]:
    """Split a series such as La1-xSrxMnO3 (x = 0.1, 0.2) into its members.

    Args:
        text: Any text.

    Returns:
        One text for each value or combination of values, if there are 2 to 200. Any other text comes back alone and
        unchanged, whether or not it can be read.
    """
    if "=" not in text or len(text) > MAX_CHARACTERS:
        return [text]
    try:
        formula, values = split_values(plain_text(text))
    except InputError:
        return [text]
    if not 1 < math.prod(map(len, values.listed.values())) <= MAX_SERIES:
        return [text]
    clauses_by_variable = []
    for name, listed in values.listed.items():
        if name in values.ambiguous:  # each member keeps the comma of x=0,1, so that it is refused for it
            listed = [listed[0].replace(".", ",")]
        clauses_by_variable.append([f"{name}={value}" for value in listed])
    members = []
    for clauses in itertools.product(*clauses_by_variable):
        members.append(f"{formula} ({', '.join((*clauses, *values.ranges))})")
    return members
