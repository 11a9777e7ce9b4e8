"""Undo what word processors, web pages and LaTeX do to a formula. Superscripts come out as `^{2+}`."""

import html
import re
import unicodedata
from decimal import Decimal

from precursa.chemistry.parser.limits import MAX_BRACKET_DEPTH
from precursa.chemistry.parser.suggestions import SlipError
from precursa.errors import InputError

# Signs that look alike, and the one that the parser uses for them.
_SIGNS = {
    **dict.fromkeys("‐‑‒–—―−﹣", "-"),
    **dict.fromkeys("•∙⋅・●‧∗⁎*×⨯✕", "·"),
    **dict.fromkeys("◻☐▢⬜⌷▯▫", "□"),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys("∂ẟΔ∆", "δ"),
    **dict.fromkeys("′’", "'"),
    **dict.fromkeys("∼≈≃", "~"),
    **dict.fromkeys("⩽≦", "≤"),
    **dict.fromkeys("⩾≧", "≥"),
    "ɑ": "α",
    "、": ",",
    "。": ".",
    "【": "[",
    "】": "]",
}
_LATEX_SYMBOLS = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε", "lambda": "λ"},
    **{"cdot": "·", "bullet": "·", "times": "·", "pm": "±", "square": "□", "Box": "□", "prime": "'"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "approx": "~", "sim": "~"},
}
_LATEX_FONTS = r"\\(?:ce|ch|chem|ensuremath|math[a-z]{2}|text(?:[a-z]{2})?|mbox|rm|it|bf|left|right)(?![a-z])"
# An underscore that starts no subscript, and all that follows it.
_SAMPLE_NAME = re.compile(
    r"""
    (?: (?<=\d) _ (?![{\\])                                  # BaTiO3_2
      | _ (?= \d{3} | 0\d | [A-Z](?<![XYZ]) | [a-z]{2} )     # ZnO_500C, ZnO_01, ZnO_S1, ZnO_old
      | (?<=O) _ (?= 1$ | \d\d[CHK]$ )                       # ZnO_1, ZnO_24H
    ) .*
    """,
    re.VERBOSE,
)
# Cyrillic and Greek letters, and the Latin ones that look the same.
_LATIN = str.maketrans("АВСЕНІКМОРЅТХУасеіорѕхуΑΒΕΗΙΚΜΝΟΡΤΥΧΖο", "ABCEHIKMOPSTXYaceiopsxyABEHIKMNOPTYXZo")
_TO_PLAIN_SIGNS = str.maketrans(_SIGNS)


def plain_text(text: str) -> str:
    """The text on one line, with single spaces and plain signs, and without markup or quotation marks."""
    text = html.unescape(text)
    text = "".join(sign for sign in text if unicodedata.category(sign) != "Cf").strip()  # Cf is invisible formatting
    if len(text.splitlines()) > 1:
        raise InputError("it has several lines; give one target at a time")
    text = _without_html(text)
    text = _without_unicode_forms(text)
    text = _without_cif_markup(text)
    text = re.sub(r"(?<![\d.])\d+(?:\.\d+)?[eE]-(?:10|0?\d)(?![\d.])", _without_exponent, text)  # Ga5e-05
    if re.search(r"[\\$_]", text):
        text = _without_latex(text)
    text = text.replace("+/-", "±")
    text = re.sub(r"(?i)(?<=[-+±(,;])\s*delta(?![a-z])", "δ", text)
    return " ".join(text.split()).strip("\"“”‘'` ").rstrip(".,; ")


def refuse_lookalikes(text: str) -> None:
    """Refuse a Cyrillic or Greek letter that stands in place of a Latin one."""
    if text.translate(_LATIN) == text:
        return
    letter = next(sign for sign in text if ord(sign) in _LATIN)
    script = unicodedata.name(letter).split()[0].title()
    word = next(word for word in re.split("[ :]", text) if letter in word)
    cause = f"{letter} is a {script} letter (U+{ord(letter):04X}), not a Latin one"
    raise SlipError(cause, word, word.translate(_LATIN))


def round_brackets(text: str) -> str:
    """The text with every kind of bracket made round. Brackets that are unpaired or empty are refused."""
    _refuse_unpaired_brackets(text)
    text = re.sub(r"\[ ?\](?= ?[\dxyz])", "□", text)  # []0.1 is a vacancy
    text = text.translate(str.maketrans("[]{}", "()()"))
    if re.search(r"\( ?\)", text):
        raise InputError("it has empty brackets")
    return text


def _refuse_unpaired_brackets(text: str) -> None:
    opened: list[str] = []
    for bracket in re.findall(r"[][(){}]", text):
        if bracket in "([{":
            opened.append(bracket)
            if len(opened) > MAX_BRACKET_DEPTH:
                raise InputError(f"brackets are nested more than {MAX_BRACKET_DEPTH} deep")
            continue
        if not opened:
            raise InputError(f"the bracket {bracket} was never opened")
        opening = opened.pop()
        if opening + bracket not in ("()", "[]", "{}"):
            raise InputError(f"the bracket {opening} is closed by {bracket}")
    if opened:
        raise InputError(f"the bracket {opened[-1]} is never closed")


def _without_html(text: str) -> str:
    text = re.sub(r"(?is)<sup>(.*?)</sup>", r"^{\1}", text)
    # A full-size digit after a subscript of either kind starts a new number: SO₄7H₂O.
    text = re.sub(r"(?i)(</sub>|[₀-₉])(?=[0-9])", r"\1 ", text)
    return re.sub(r"(?i)</?(?:sub|inf|i|b|em|strong|span|p|font)(?: [^<>]*)?>", "", text)


def _without_unicode_forms(text: str) -> str:
    if text.isascii():
        return text.translate(_TO_PLAIN_SIGNS)
    # These two go before normalisation, which would make an amount of a charge, and 11/2 of 1½.
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻ᴵⱽ]+", r"^{\g<0>}", text)
    text = re.sub(r"(?<![\d.])([0-9]+)([¼-¾⅐-⅞])", _mixed_number_as_decimal, text)
    return unicodedata.normalize("NFKC", text).translate(_TO_PLAIN_SIGNS)


def _mixed_number_as_decimal(number: re.Match[str]) -> str:
    whole, fraction = number.groups()
    return f"{int(whole) + unicodedata.numeric(fraction):.12g}"


def _without_exponent(number: re.Match[str]) -> str:
    return f"{Decimal(number[0]):f}"


def _without_cif_markup(text: str) -> str:
    r"""A CIF has subscripts between tildes and superscripts between carets: La~0.7~Sr~0.3~MnO~3-\d~:Eu^3+^."""
    text = re.sub(r"~((?:[-+\d./xyzδ]|\\?d)+)~", lambda subscript: subscript[1].replace("\\d", "δ"), text)
    return re.sub(r"\^(\d?[+-])\^", r"^{\1}", text)


def _without_latex(text: str) -> str:
    if sample := _SAMPLE_NAME.search(text):
        raise InputError(f"{sample[0][:20]} looks like a sample number or name, not a subscript; leave it out")
    text = re.sub(r"\\textsuperscript", "^", text)
    text = re.sub(r"\\[td]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/\2", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _LATEX_SYMBOLS.get(command[1], command[0]), text)
    text = re.sub(rf"\\textsubscript|{_LATEX_FONTS}|\\[()]|\$", "", text)
    text = re.sub(r"\\[,;:! ]", " ", text)
    text = text.replace(r"\%", "%").replace(r"\{", "(").replace(r"\}", ")")
    text = re.sub(r"(?<=\d)\}(?=\d)", "} ", text)  # a digit after a subscript starts a new number
    # Only a superscript keeps its braces. Others group for the typesetter alone: {\rm SrTiO}_3 has one Sr.
    return re.sub(r"\^\{+([^{}]*)\}|[{}_]", lambda found: f"^{{{found[1]}}}" if found[1] else "", text)
