"""The grammar of a punctuated formula. `punctuation` says what each sign means."""

from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from precursa.chemistry.parser.patterns import ARITHMETIC, ELEMENT, VARIABLE
from precursa.errors import InputError

# In 0.9Ba(Zr0.2Ti0.8)O3|0.1CaTiO3 there are two terms. The first has the share 0.9 and three units: Ba, a site, and O3.
# _OPEN is a bracket around arithmetic, which its priority tells from the bracket of a site.
_GRAMMAR = rf"""
    mixture: term (JOIN term)*
    term:    [product] [PERCENT] unit+
    unit:    (ELEMENT | VACANCY | site) [ABOUT] [sum]
    site:    "(" mixture ("," mixture)* ")"
    sum:     product (SIGN product)*
    product: (NUMBER | factor) (factor | OVER (NUMBER | factor))*
    ?factor: VARIABLE | _OPEN sum ")"

    ELEMENT:  /{ELEMENT}/
    VACANCY:  "□"
    JOIN:     "·" | "|" | "@"
    PERCENT:  "%m" | "%w"
    ABOUT:    "~"
    SIGN:     "+" | "-" | "±"
    OVER:     "/"
    NUMBER:   /[0-9]*\.?[0-9]+/
    VARIABLE: /{VARIABLE}/
    _OPEN.2:  /(?={ARITHMETIC})\(/
"""

Node = Tree[Token]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="mixture", parser="lalr")


def parse(text: str) -> Node:
    """The tree of a punctuated formula. Raises an `InputError` that says where the text stops making sense."""
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)  # there is none for an unexpected character
        if token is not None and token.type == "$END":
            raise InputError("it ends where an element or an amount should follow") from error
        position = error.pos_in_stream or 0
        as_typed = text.replace("|", "-")
        before, rest = as_typed[:position], as_typed[position:]
        if not before:
            raise InputError(f"{rest[:12]!r} cannot start a formula") from error
        raise InputError(f"{rest[:12]!r} cannot follow {before[-20:]!r}") from error


def variables_in(node: Node) -> set[str]:
    """The letters that stand for amounts anywhere in a tree."""
    return {str(token) for token in node.scan_values(lambda value: getattr(value, "type", "") == "VARIABLE")}
