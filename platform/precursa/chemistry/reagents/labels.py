"""A reagent as a label gives it: a formula, name or CAS number, then its water, purity, lot, quantity and remarks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import marker_element
from precursa.chemistry.parser import MAX_CHARACTERS, parse_target
from precursa.chemistry.reagents import remarks as words
from precursa.chemistry.reagents.cas import CAS_NUMBER, forms_by_cas, formula_of_cas
from precursa.chemistry.reagents.names import formulas_of_name, might_mean
from precursa.chemistry.reagents.purity import NINES, SHARE, admixture, with_decimal_points
from precursa.chemistry.reagents.spelling import usual_spelling
from precursa.chemistry.wording import hydrate_formula, listed
from precursa.errors import InputError
from precursa.knowledge.elements import element_class

# Nothing but a formula, unless it is a name in capitals.
_BARE = re.compile(r"(?![A-Z]{4,}$|TIN$)(?:[A-Z][a-z]?|[\d.·*)]|\((?=[A-Z][A-Za-z\d]*\)\d))+")
_CAS = rf"(?i:CAS[\w .]*?[ :#]*)?{CAS_NUMBER}"
_ATOMS = r"(?:[A-Z][a-z]?[\d./]*,? ?)+"
_STATE = r"\( ?(?:[IViv]+(?: ?[,/] ?[IViv]+)*|\+?\d\+?) ?\)"
_ORGANIC_NAME = rf"{words.LOCANTS}(?!{words.DESCRIPTION}|doped|coated|type)(?:[(\[]|[A-Za-z][a-z]{{2}}|\d+-)"
_IN_BRACKETS = (
    r" [(\[]([^()]*(?:\([^()]*\)[^()]*)*)[)\]](?![\d·])|\(([^()]*(?:%|[a-z]{3}|\b\dN\d?\b|\b[AG]R\b)[^()]*)\)(?![\d·])"
)


@dataclass(frozen=True, slots=True)
class Label:
    """The parts of a label, as they were written. Whether it names a reagent at all shows only in `form_of`."""

    name: str  # a formula, a name or a CAS number
    water: str = ""  # moles, "0" if it says anhydrous, "x" for a hydrate of no stated water, "" if it does not say
    purity: str = ""
    lot: str = ""
    quantity_g: float | None = None
    remarks: tuple[str, ...] = ()


@lru_cache(maxsize=8192)
def read_label(text: str) -> Label:
    """Split a label into its parts.

    >>> read_label("Cobalt(II) nitrate hexahydrate, ACS, 98% (Sigma), lot A1, 0.5 kg")
    Label(name='Cobalt(II) nitrate', water='6', purity='98%', lot='A1', quantity_g=500.0, remarks=('ACS', 'Sigma'))
    """
    if is_bare(text):
        return Label(text)
    # Only the wide and the spacing characters: a superscript must stay one.
    text = re.sub(r"[\u2160-\u216f\uff00-\uffef]", lambda wide: normalize("NFKC", wide[0]), " ".join(text.split()))
    if not re.search(words.ANY, text) or re.match(_ORGANIC_NAME, text):
        return Label(text)
    lot = re.search(words.LOT, text)
    text = with_decimal_points(re.sub(words.LOT, ",", text))
    text, bottle_count = _without_bottle_count(text)
    text = re.sub(rf" (?={_STATE})", "", text.replace("hemi(pentahydrate)", "hemipentahydrate"))

    name, pieces = _name_and_pieces(text)
    water = words.water_in(" , ".join([name, *pieces]))
    name = _without_water(name)
    pieces = [_without_water(piece) for piece in pieces]
    name, pieces = _without_leading_remarks(name, pieces)

    for piece in pieces:
        basic = re.search(words.BASIC, piece)
        if basic:
            name += f" {basic[0]}"
    basic_carbonate = re.fullmatch(r"(\S+CO3\S*) (?i:basic)", name)
    if basic_carbonate:
        name = basic_carbonate[1]
        if not water and "OH" not in name:
            water = "x"  # its share of hydroxide varies, as water does

    purities, remarks = _purities_and_remarks(pieces)
    masses_g = [mass_g for mass_g in map(words.quantity_g, pieces) if mass_g is not None]
    return Label(
        name=name,
        water=water,
        purity=", ".join(purities),
        lot=(lot[1] or lot[2]) if lot else "",
        quantity_g=masses_g[-1] * bottle_count if masses_g else None,
        remarks=tuple(remarks),
    )


def _without_bottle_count(text: str) -> tuple[str, int]:
    """The text without words such as "2 bottles", and that number, which is 1 if there are none."""
    found = re.search(words.COUNT, text)
    if not found:
        return text, 1
    rest = text[: found.start()] + text[found.end() :]
    return rest.replace("()", "").strip(" ,"), int(found[1] or found[2])


def _name_and_pieces(text: str) -> tuple[str, list[str]]:
    """The name, and each piece that follows it, even after no more than a space."""
    name, *pieces = _pieces(text)
    start = re.search(rf"(?<=\S) (?:{words.STARTS_REMARKS})", name)
    if start and not re.search(":|dop|stabili", name) and not is_name(name):  # acetylene black is one name
        pieces.insert(0, name[start.start() + 1 :])
        name = name[: start.start()]
    named_twice = re.fullmatch(r"(?P<words>.+[a-z]{3}) (?P<formula>\S+)", name)  # phosphoric acid H3PO4
    if named_twice and is_name(named_twice["words"]) and _is_reagent(named_twice["formula"]) and not is_name(name):
        name = named_twice["formula"]
    return name, pieces


def _without_water(piece: str) -> str:
    return re.sub(words.WATER, " ", piece).strip(" -")


def _without_leading_remarks(name: str, pieces: list[str]) -> tuple[str, list[str]]:
    """The name and the pieces, after what stands before the name, as in "99% fumed silica", has become a piece."""
    while not formulas_of_name(name):
        leading = re.match(rf"(?:{words.DESCRIPTION}|{NINES}|{SHARE}|{words.QUANTITY})[ -]+(?=\S)", name)
        if not leading:
            break
        pieces = [leading[0].strip(" -"), *pieces]
        name = name[leading.end() :]
    return name, pieces


def _purities_and_remarks(pieces: list[str]) -> tuple[list[str], list[str]]:
    """The purities that the pieces state, and what is left of them without purities and quantities."""
    purities: list[str] = []
    remarks: list[str] = []
    for piece in pieces:
        piece = re.sub(rf"{words.QUANTITY}|{words.BASIC}", "", piece).strip()
        remarks += [found[0].strip() for found in re.finditer(words.OTHER_SHARE, piece)]
        piece = re.sub(words.OTHER_SHARE, "", piece).strip()
        purities += [found[0].strip() for found in re.finditer(words.PURITY, piece)]
        remark = " ".join(re.sub(words.PURITY, "", piece).split()).strip(" -:")
        if remark:
            remarks.append(remark)
    return purities, remarks


def is_bare(text: str) -> bool:
    """Whether a text goes straight to the formula parser: it is a bare formula, or the parser must refuse it."""
    return not isinstance(text, str) or len(text) > MAX_CHARACTERS or bool(_BARE.fullmatch(text))


def _pieces(text: str) -> list[str]:
    """The name, and what follows it in brackets or after commas."""
    text = re.sub(_STATE, lambda state: state[0].replace(",", "/"), text)
    bracketed: list[str] = []

    def take_out_remark(found: re.Match[str]) -> str:
        inner = found[1] or found[2] or ""
        sets_a_variable = "=" in inner.replace(">=", "") and "%" not in inner
        is_ligand = re.fullmatch(r"acac|O-?[a-z]*-?(?:Pr|Bu)|OH|[A-Z]+\d", inner)
        if sets_a_variable or is_ligand:
            return found[0]
        if re.fullmatch(_ATOMS, inner) and re.match(r" ?(?:[A-Z](?![a-z]{2})|\()", text[found.end() :]):
            return found[0]  # a site, as in Pb (Zr0.5Ti0.5) O3
        bracketed.append(inner)
        return " " if re.match(r" ?[a-z]+(?:ide|ate)\b", found.string[found.end() :]) else ","

    outside = re.sub(_IN_BRACKETS, take_out_remark, text)
    between = r";| - (?=[^A-Z\d]|[A-Z][a-z]{2}|[A-Z]{2,}\b)|,(?!\d)(?![^()]*\)| ?[a-z] ?=)|,(?=\d[\d.]*\+? ?(?:%|N\b))"
    if ":" in outside:  # its dopants may be listed with commas
        outside = re.sub(r", ?(?=[A-Z][a-z]?[\d.])", "&", outside)
    return [piece.strip() for piece in re.split(between, ";".join([outside, *bracketed]))]


@lru_cache(maxsize=8192)
def form(text: str) -> str:
    """The formula of what `text` names, with its water.

    >>> form("ferric chloride, 6-hydrate"), form("554-13-2"), form("TiO2 (anatase, 99.8%)")
    ('FeCl3·6H2O', 'Li2CO3', 'TiO2')
    """
    return text if is_bare(text) else form_of([read_label(text)])


def form_of(labels: Sequence[Label]) -> str:
    """The one formula that several labels of a bottle give. The first of them to state its water is believed."""
    for remark in (remark for label in labels for remark in label.remarks):
        if re.search(words.NOT_ONE_COMPOUND, remark):
            raise InputError(f"{labels[0].name} with {remark[:60]!r} is not one compound of known strength")
    # A remark may name it again, as in `iron oxide (Fe2O3)`.
    again = [Label(remark) for label in labels for remark in label.remarks if _is_reagent(remark)]
    labels = [*labels, *again]
    choices = [_choices(label.name) for label in labels]
    keys = {_dry_key(formula) for formula in choices[0]}
    for formulas in choices[1:]:
        keys &= {_dry_key(formula) for formula in formulas}
    if not keys:
        raise InputError(f"{' and '.join(repr(label.name[:60]) for label in labels)} are not the same reagent")
    choices = [tuple(one for one in each if _dry_key(one) in keys) for each in choices]
    waters = [label.water or _water(each[0]) for label, each in zip(labels, choices, strict=True)]
    water = _believed_water([water for water in waters if water])
    formula = _one_formula(labels[0].name, choices[0], water)
    for label in labels:
        _check_remarks(label, formula, water)
    if water in ("", _water(formula)):
        return formula
    return with_water(formula, water)


def _believed_water(stated: list[str]) -> str:
    """The first number of waters that is stated. "Anhydrous" counts only if no label has said "hydrate" before."""
    if not stated:
        return ""
    if stated[0] != "x":
        return stated[0]
    return next((water for water in stated if water not in ("x", "0")), "x")


def _one_formula(name: str, formulas: Sequence[str], water: str) -> str:
    """The one of a name's formulas that is sold with this water, or else the one that the name usually means."""
    if len(formulas) == 1:
        return formulas[0]
    sold = [formula for formula in formulas if water and with_water(formula, water) in forms_by_cas().values()]
    if len(sold) == 1:
        return sold[0]
    usual = [formula for formula in formulas if formula in formulas_of_name(name)]
    if len(usual) == 1:
        return usual[0]
    raise InputError(f"{name!r} may be {listed(usual or formulas, 'or')}: give the formula")


def _check_remarks(label: Label, formula: str, water: str) -> None:
    """Refuse a label whose other words show that it is not the substance of this formula."""
    if formula in INDEX and formula not in element_class("sold_in_several_colours"):
        signs = [repr(each[:60]) for each in label.remarks if re.search(words.OF_A_COMPOUND, each)]
        if water not in ("", "0"):
            signs.append("water")
        if signs:
            raise InputError(f"{label.name} with {signs[0]} is a compound, not the element: give the formula")
    if label.purity:
        other = admixture(label.purity, parse_target(formula).amounts)
        if other:
            raise InputError(f"{label.name} with {other} is a mixture: write it as one formula")


def check_name(label: Label) -> None:
    """Raise `InputError` unless the label has a formula, a known CAS number or a known name, even an ambiguous one."""
    _choices(label.name)


def is_name(text: str) -> bool:
    """Whether a text is the English name of a reagent."""
    return bool(might_mean(text))


def usual_form(formula: str) -> str:
    """The formula in its usual spelling, with its water after a dot."""
    return with_water(formula, _water(formula))


def with_water(formula: str, water: str) -> str:
    """The formula in its usual spelling, with `water`, as `Label.water` gives it, in place of its own."""
    written = parse_target(formula)
    dry = usual_spelling(written.anhydrous())
    if not dry:
        dry = formula if written.water == 0 else written.anhydrous().reading
    return dry if water in ("", "0") else hydrate_formula(dry, water)


@lru_cache(maxsize=8192)
def _choices(name: str) -> tuple[str, ...]:
    """Each formula that a CAS number, a name or a formula may stand for."""
    number = re.fullmatch(_CAS, name)
    if number:
        return (formula_of_cas(number[1]),)
    meanings = might_mean(name)
    if meanings:
        return meanings
    unknown = InputError(f"the name {name[:60]!r} is not known; give the formula")
    if re.match(_ORGANIC_NAME, name):
        raise unknown
    try:
        elements = parse_target(name).amounts.keys()
    except InputError:
        is_all_words = re.match(rf"(?:[A-Za-z][a-z]{{2,}}+|{_STATE}|[ -])++(?:[A-Z]?$)", name)
        if is_all_words:
            raise unknown from None
        raise
    # The parser skips a word before a formula, but Eosin Y is no yttrium, and Tris HCl no acid.
    if re.match(r".*[a-z]{3}[ -]", name) and (len(elements) == 1 or elements <= element_class("never_on_a_metal_site")):
        raise unknown
    return (name,)


def _is_reagent(remark: str) -> bool:
    if re.fullmatch(_CAS, remark):
        return re.sub(r"^\D*0*", "", remark) in forms_by_cas()
    if re.fullmatch(r"(?=.*(?:[a-z]|O\d))(?:[A-Z][a-z]?[\d.·]*|[()][\d.]*){2,}|[A-Z(].+H[2₂]O", remark):
        try:
            return bool(_choices(remark))
        except InputError:
            return False
    return is_name(remark) and not re.fullmatch("(?i)argon|nitrogen", remark)


@lru_cache(maxsize=8192)
def _dry_key(formula: str) -> str:
    dry = parse_target(formula).anhydrous()
    name = usual_spelling(dry)
    return parse_target(name).key if name else dry.key


def _water(formula: str) -> str:
    """A formula's water, as `Label.water` gives it. A Hill formula such as CoH12N2O12 has it among its atoms."""
    written = parse_target(formula)
    if written.water != 0:
        return "x" if written.water is None else f"{written.water:g}"
    name = usual_spelling(written) if "H" in written.amounts else None
    if not name:
        return ""
    dry = parse_target(name).amounts
    marker = marker_element(dry)
    water = (written.amounts["H"] * dry[marker] / written.amounts[marker] - dry.get("H", 0)) / 2
    return f"{water:g}" if water > 1e-6 else ""
