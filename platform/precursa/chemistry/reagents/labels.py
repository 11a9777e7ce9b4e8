"""A reagent as a label gives it: a formula, name or CAS number, then its water, purity, lot, quantity and remarks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

from precursa.chemistry.elements import INDEX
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
    """Each part as it was written. Whether it names a reagent at all shows only in `form_of`."""

    name: str  # a formula, a name or a CAS number
    water: str = ""  # moles, "0" if it says anhydrous, "x" for a hydrate of no stated water, "" if it does not say
    purity: str = ""
    lot: str = ""
    quantity_g: float | None = None
    remarks: tuple[str, ...] = ()


@lru_cache(maxsize=8192)
def read_label(text: str) -> Label:
    """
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
    count = re.search(words.COUNT, text)
    if count:
        text = (text[: count.start()] + text[count.end() :]).replace("()", "").strip(" ,")
    text = re.sub(rf" (?={_STATE})", "", text.replace("hemi(pentahydrate)", "hemipentahydrate"))
    name, *rest = _pieces(text)
    start = re.search(rf"(?<=\S) (?:{words.STARTS_REMARKS})", name)
    if start and not re.search(":|dop|stabili", name) and not is_name(name):  # acetylene black is one name
        name, rest = name[: start.start()], [name[start.start() + 1 :], *rest]
    if (
        (twice := re.fullmatch(r"(.+[a-z]{3}) (\S+)", name))
        and is_name(twice[1])
        and _is_reagent(twice[2])
        and not is_name(name)
    ):
        name = twice[2]  # phosphoric acid H3PO4
    water = words.water_in(" , ".join([name, *rest]))
    name, *rest = (re.sub(words.WATER, " ", piece).strip(" -") for piece in (name, *rest))
    while not formulas_of_name(name) and (
        first := re.match(rf"(?:{words.DESCRIPTION}|{NINES}|{SHARE}|{words.QUANTITY})[ -]+(?=\S)", name)
    ):
        name, rest = name[first.end() :], [first[0].strip(" -"), *rest]
    name += "".join(f" {found[0]}" for piece in rest if (found := re.search(words.BASIC, piece)))
    if basic := re.fullmatch(r"(\S+CO3\S*) (?i:basic)", name):  # its share of hydroxide varies, as water does
        name, water = basic[1], water or "x" * ("OH" not in name)
    purities: list[str] = []
    remarks: list[str] = []
    quantity_g = None
    for piece in rest:
        if (mass_g := words.quantity_g(piece)) is not None:
            quantity_g = mass_g
        piece = re.sub(rf"{words.QUANTITY}|{words.BASIC}", "", piece).strip()
        remarks += [found[0].strip() for found in re.finditer(words.OTHER_SHARE, piece)]
        piece = re.sub(words.OTHER_SHARE, "", piece).strip()
        if stated := [found[0].strip() for found in re.finditer(words.PURITY, piece)]:
            purities += stated
            piece = re.sub(words.PURITY, "", piece)
        if piece := " ".join(piece.split()).strip(" -:"):
            remarks.append(piece)
    if count and quantity_g is not None:
        quantity_g *= int(count[1] or count[2])
    return Label(name, water, ", ".join(purities), (lot[1] or lot[2]) if lot else "", quantity_g, tuple(remarks))


def is_bare(text: str) -> bool:
    """Whether there is nothing to read but for the formula parser, which also refuses what is no short text."""
    return not isinstance(text, str) or len(text) > MAX_CHARACTERS or bool(_BARE.fullmatch(text))


def _pieces(text: str) -> list[str]:
    """The name, and what follows it in brackets or after commas."""
    text = re.sub(_STATE, lambda state: state[0].replace(",", "/"), text)
    bracketed: list[str] = []

    def lifted(found: re.Match[str]) -> str:
        inner = found[1] or found[2] or ""
        if ("=" in inner.replace(">=", "") and "%" not in inner) or re.fullmatch(
            r"acac|O-?[a-z]*-?(?:Pr|Bu)|OH|[A-Z]+\d", inner
        ):
            return found[0]
        if re.fullmatch(_ATOMS, inner) and re.match(r" ?(?:[A-Z](?![a-z]{2})|\()", text[found.end() :]):
            return found[0]  # a site, as in Pb (Zr0.5Ti0.5) O3
        bracketed.append(inner)
        return " " if re.match(r" ?[a-z]+(?:ide|ate)\b", found.string[found.end() :]) else ","

    outside = re.sub(_IN_BRACKETS, lifted, text)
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
    keys = set.intersection(*(set(map(_dry_key, each)) for each in choices))
    if not keys:
        raise InputError(f"{' and '.join(repr(label.name[:60]) for label in labels)} are not the same reagent")
    choices = [tuple(one for one in each if _dry_key(one) in keys) for each in choices]
    waters = [label.water or _water(each[0]) for label, each in zip(labels, choices, strict=True)]
    stated = [water for water in waters if water]
    water = next(
        (water for water in stated if water != "x" and (water != "0" or stated[0] == "0")), "x" if stated else ""
    )
    meant: Sequence[str] = choices[0]
    if len(meant) > 1:
        sold = [one for one in meant if water and with_water(one, water) in forms_by_cas().values()]
        meant = [one for one in meant if one in formulas_of_name(labels[0].name)] if len(sold) != 1 else sold
    if len(meant) > 1:
        raise InputError(f"{labels[0].name!r} may be {listed(meant, 'or')}: give the formula")
    for label in labels:
        _check_remarks(label, meant[0], water)
    return meant[0] if water in ("", _water(meant[0])) else with_water(meant[0], water)


def _check_remarks(label: Label, formula: str, water: str) -> None:
    """Refuse a label whose other words show that it is not the substance of this formula."""
    if formula in INDEX and formula not in element_class("sold_in_several_colours"):
        signs = [repr(each[:60]) for each in label.remarks if re.search(words.OF_A_COMPOUND, each)]
        if signs or water not in ("", "0"):
            raise InputError(
                f"{label.name} with {[*signs, 'water'][0]} is a compound, not the element: give the formula"
            )
    if label.purity and (other := admixture(label.purity, parse_target(formula).amounts)):
        raise InputError(f"{label.name} with {other} is a mixture: write it as one formula")


def check_name(label: Label) -> None:
    """Raise `InputError` unless it is a formula, a known name, be it ambiguous, or a known CAS number."""
    _choices(label.name)


def is_name(text: str) -> bool:
    return bool(might_mean(text))


def usual_form(formula: str) -> str:
    return with_water(formula, _water(formula))


def with_water(formula: str, water: str) -> str:
    written = parse_target(formula)
    dry = usual_spelling(written.anhydrous()) or (formula if written.water == 0 else written.anhydrous().reading)
    return dry if water in ("", "0") else hydrate_formula(dry, water)


@lru_cache(maxsize=8192)
def _choices(name: str) -> tuple[str, ...]:
    if number := re.fullmatch(_CAS, name):
        return (formula_of_cas(number[1]),)
    if meanings := might_mean(name):
        return meanings
    unknown = InputError(f"the name {name[:60]!r} is not known; give the formula")
    if re.match(_ORGANIC_NAME, name):
        raise unknown
    try:
        elements = parse_target(name).amounts.keys()
    except InputError as error:
        raise (unknown if re.match(rf"(?:[A-Za-z][a-z]{{2,}}+|{_STATE}|[ -])++(?:[A-Z]?$)", name) else error) from None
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
    return parse_target(name).key if (name := usual_spelling(dry)) else dry.key


def _water(formula: str) -> str:
    """As in `Label.water`. A Hill formula, such as CoH12N2O12, has its water among its atoms."""
    written = parse_target(formula)
    if written.water != 0:
        return "x" if written.water is None else f"{written.water:g}"
    if "H" not in written.amounts or not (name := usual_spelling(written)):
        return ""
    dry = parse_target(name).amounts
    marker = min(dry, key=lambda element: element in ("H", "O"))
    water = (written.amounts["H"] * dry[marker] / written.amounts[marker] - dry.get("H", 0)) / 2
    return f"{water:g}" if water > 1e-6 else ""
