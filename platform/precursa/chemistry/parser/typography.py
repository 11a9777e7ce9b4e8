"""Undo what word processors, web pages and LaTeX do to a formula. Superscripts come out as `^{2+}`."""

import html
import re
import unicodedata
from decimal import Decimal

from precursa.chemistry.parser.suggestions import SlipError
from precursa.errors import InputError

MAX_DEPTH = 10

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
_COMMANDS = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε", "lambda": "λ"},
    **{"cdot": "·", "bullet": "·", "times": "·", "pm": "±", "square": "□", "Box": "□", "prime": "'"},
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "approx": "~", "sim": "~"},
}
_FONTS = r"\\(?:ce|ch|chem|ensuremath|math[a-z]{2}|text(?:[a-z]{2})?|mbox|rm|it|bf|left|right)(?![a-z])"
# An underscore that starts no subscript: BaTiO3_2, ZnO_500C, ZnO_01, ZnO_S1, ZnO_old.
_SAMPLE_NAME = r"(?:(?<=\d)_(?![{\\])|_(?=\d{3}|0\d|[A-Z](?<![XYZ])|[a-z]{2})|(?<=O)_(?=1$|\d\d[CHK]$)).*"
_LATIN = str.maketrans("АВСЕНІКМОРЅТХУасеіорѕхуΑΒΕΗΙΚΜΝΟΡΤΥΧΖο", "ABCEHIKMOPSTXYaceiopsxyABEHIKMNOPTYXZo")


def plain_text(text: str) -> str:
    text = "".join(sign for sign in html.unescape(text) if unicodedata.category(sign) != "Cf").strip()
    if len(text.splitlines()) > 1:
        raise InputError("it has several lines; give one target at a time")
    text = re.sub(r"(?is)<sup>(.*?)</sup>", r"^{\1}", text)
    # A full-size digit after a subscript starts a new number: SO₄7H₂O.
    text = re.sub(r"(?i)(</sub>|[₀-₉])(?=[0-9])", r"\1 ", text)
    text = re.sub(r"(?i)</?(?:sub|inf|i|b|em|strong|span|p|font)(?: [^<>]*)?>", "", text)
    # Before NFKC, which would make amounts of charges and 11/2 of 1½.
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻ᴵⱽ]+", r"^{\g<0>}", text)
    text = re.sub(r"(?<![\d.])([0-9]+)([¼-¾⅐-⅞])", lambda m: f"{int(m[1]) + unicodedata.numeric(m[2]):.12g}", text)
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans(_SIGNS))
    # The markup of a CIF: La~0.7~Sr~0.3~MnO~3-\d~:Eu^3+^
    text = re.sub(r"~((?:[-+\d./xyzδ]|\\?d)+)~", lambda script: script[1].replace("\\d", "δ"), text)
    text = re.sub(r"\^(\d?[+-])\^", r"^{\1}", text)
    text = re.sub(r"(?<![\d.])\d+(?:\.\d+)?[eE]-(?:10|0?\d)(?![\d.])", lambda n: f"{Decimal(n[0]):f}", text)  # Ga5e-05
    if re.search(r"[\\$_]", text):
        text = _without_latex(text)
    text = re.sub(r"(?i)(?<=[-+±(,;])\s*delta(?![a-z])", "δ", text.replace("+/-", "±"))
    return " ".join(text.split()).strip("\"“”‘'` ").rstrip(".,; ")


def refuse_lookalikes(text: str) -> None:
    if (latin := text.translate(_LATIN)) != text:
        odd = next(sign for sign, twin in zip(text, latin, strict=True) if sign != twin)
        script = unicodedata.name(odd).split()[0].title()
        word = next(word for word in re.split("[ :]", text) if odd in word)
        cause = f"{odd} is a {script} letter (U+{ord(odd):04X}), not a Latin one"
        raise SlipError(cause, word, word.translate(_LATIN))


def round_brackets(text: str) -> str:
    """The text with every kind of bracket made round, once they are seen to pair up."""
    opened: list[str] = []
    for bracket in re.findall(r"[][(){}]", text):
        if bracket in "([{":
            opened.append(bracket)
            if len(opened) > MAX_DEPTH:
                raise InputError(f"brackets are nested more than {MAX_DEPTH} deep")
        elif not opened:
            raise InputError(f"the bracket {bracket} was never opened")
        elif (pair := opened.pop() + bracket) not in ("()", "[]", "{}"):
            raise InputError(f"the bracket {pair[0]} is closed by {bracket}")
    if opened:
        raise InputError(f"the bracket {opened[-1]} is never closed")
    text = re.sub(r"\[ ?\](?= ?[\dxyz])", "□", text).translate(str.maketrans("[]{}", "()()"))
    if re.search(r"\( ?\)", text):
        raise InputError("it has empty brackets")
    return text


def _without_latex(text: str) -> str:
    if sample := re.search(_SAMPLE_NAME, text):
        raise InputError(f"{sample[0][:20]} looks like a sample number or name, not a subscript; leave it out")
    text = re.sub(r"\\textsuperscript", "^", text)
    text = re.sub(r"\\[td]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/\2", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _COMMANDS.get(command[1], command[0]), text)
    text = re.sub(rf"\\textsubscript|{_FONTS}|\\[()]|\$", "", text)
    text = re.sub(r"\\[,;:! ]", " ", text).replace(r"\%", "%").replace(r"\{", "(").replace(r"\}", ")")
    # Braces only group for the typesetter: {\rm SrTiO}_3 has one Sr.
    text = re.sub(r"(?<=\d)\}(?=\d)", "} ", text)
    return re.sub(r"\^\{+([^{}]*)\}|[{}_]", lambda m: f"^{{{m[1]}}}" if m[1] else "", text)
