"""The words that laboratories write around a reagent's name, as patterns. They are model-labelled."""

import re

from precursa.chemistry.elements import INDEX
from precursa.chemistry.reagents.purity import NINES, SHARE
from precursa.chemistry.wording import WATERS

GRAMS = {"mg": 0.001, "g": 1, "gm": 1, "gr": 1, "gram": 1, "kg": 1000, "kilogram": 1000, "lb": 453.59, "oz": 28.35}
GRAMS |= {"milligram": 0.001, "gramme": 1}
_LOOKS = """
(?:nano|micro)?-?(?:powder(?:ed)?|particles?|crystal(?:s|line)?) granul(?:es|ar|ated) pellets? flakes? pieces? chunks?
lumps? shot foam commercial flowers foil wire rod ribbon ingots? turnings filings sponge beads? dust grains? plate
metal(?:lic)? elemental solid nano (?:ultra-?)?fine coarse light heavy fumed fused amorphous calcined dried dry sublimed
precipitated activated red yellow black white green brown gr[ae]y alpha beta gamma [α-ω] cubic hexagonal monoclinic
tetragonal rutile anatase (?:ultra-?|extra.?|high.)?pur(?:e|ity|um|iss\\.?|ified) reagent(?:plus)? analytical analar
technical tech\\.? battery optical electronic laboratory certified grade assay (?:trace.)?metals?.basis
for.(?:analysis|synthesis) p\\.?a\\.? acs a\\.?r\\.? g\\.?r\\.? c\\.?p\\.? lr usp reo puratronic reacton emsure suprapur
old new opened sigma(?:.aldrich)? aldrich alfa(?:.aesar)? merck fisher thermo acros strem fluka vwr tci wako kojundo
aladdin macklin sinopharm
"""

# Those that may also stand before the name.
DESCRIPTION = rf"(?i:{'|'.join(_LOOKS.split())})(?![\w])"
WATER = (
    rf"(?i:(?<![a-z])(?:(?P<count>{'|'.join(WATERS)}|(?<![\w).])\d+(?:\.\d)?|[xn])[- ]?)?"
    r"(?:h[yi]dra?t(?:e?d?|é|ad[oa])\b|hyd\b\.?|hydrous)|(?<![\w).])(?P<waters>1?\d)[- ]?(?:water|aq)\b"
    r"|(?P<dry>\banh[yi]d(?!rid)\w*\.?|\bwater-free|\bwasserfrei))|(?<=[一二三四五六七八九十])水|水合"
    r"|(?:(?<=[a-zA-Z]{3}[a-zE])[ ·.*•]+|(?<=,) ·?|^(?=\d)| [x×] (?=\d))(?P<moles>\d+(?:\.\d)?|[xn]|) ?H2O\b"
)
# Beside the name of a metal, these name a compound: white arsenic, `Iron, dichloro-` or `Co (glycolate)`.
OF_A_COMPOUND = (
    r"(?i:\b(?:white|red|yellow|green|brown|specular|salen|acac)\b|chlor|fluor|brom|oxo|hydroxy|cyan|nitrat|sulfat"
    r"|\b(?!\w*side|separ|certif|partic|granul|substr|priv|upd)(?:\w{3,}(?:at[eo]|ide|ocene)|oxide)s?\b(?!.free))"
)
# A text with none of these holds no remark, whatever its brackets, commas and spaces.
ANY = (
    r"[a-z]{3}|[A-Z]{4}|[%>≥]|(?<![\w.])[2-7] ?N\d?(?![\w.])|\b(?i:[AGL]\.?R|C\.?P|p\.?a|ACS|USP|REO|CAS|lot|aq)\b"
    r"|\d ?(?:[mk]?g|[nµμu]m|M|lb|oz)\b|[ ,(]9\d|(?:,| [x×]) ?\d*H2O|^[α-ω]-|\d N$|\d-\d\d-\d[)\]]"
    r"|[ ,(]\d\d? ?[x×]\)?$|^\d\d? ?[x×] |\d ?mM\b"
)
BASIC = r"(?i:\b(?:mono|di|tri)?basic\b)"
LOT = r'(?i:\b(?:lot|batch)\b(?: ?(?:no\b\.?|number))?)[ :#]*(?:"([^"]*)"|([\w./#-]+))'
QUANTITY = rf"(?<![\w./])(?:(\d+) ?[x×] ?)?(\d*\.?\d+) ?((?i:{'|'.join(GRAMS)}))s?\b(?!/)"
# A number of bottles. `x 6` is one only after a mass, since `CoCl2 x 6` is a hydrate.
COUNT = (
    r"(?<![^ ,(])(?:(\d\d?) ?(?:[x×]|(?i:bottles?|jars?))|(?:(?<=\dg )|(?<=[ k]g ))[x×] ?(\d\d?))(?![^ ,)])"
    r"(?! ?(?:[\d.]|H2O|aq|[mk]?g\b))"
)
# What places a group in an organic name, as in N,N-dimethylformamide, and is not the element.
LOCANTS = r"[NOSPBCH]['′]*(?:, ?[NOSP\d]['′]*)*-"
SOLUTION = r"(?i:\bsol(?:ution|n)\b|\baq\b|\baqueous|\bin (?:water|H2O|\w+ol\b|dilute|\w+ acid))"
# With no % sign, only what cannot be a size or a count.
PURITY = rf"{SHARE}|{NINES}|^[>≥]?9\d(?:\.\d+)?\+?$"
_PERCENT = r"[<>≤≥~]? ?(?<![\d.])\d+(?:\.\d+)? ?%"
_WET = r"(?i:water|moisture|loss|\bLOI\b)"
_NOT_THE_REAGENT = rf"(?:{_WET}|(?i:excess|left|remaining|full|used))"
_PHASE = r"(?:(?i:rutile|anatase|alpha|beta|gamma)|[αβγ])"
_MINOR = rf"(?![>≥~ ]*9[6-9]){_PERCENT}"  # `anatase 99%` is a purity
OTHER_SHARE = (
    rf"{_PERCENT} ?{_NOT_THE_REAGENT}|(?<!in ){_NOT_THE_REAGENT}:? ?{_PERCENT}|{_MINOR} ?{_PHASE}|{_PHASE}:? ?{_MINOR}"
)
DAMP = rf"^(?!.*[<≤])(?=.*(?<![\d.])[1-9][\d.]* ?%).*(?<!in ){_WET}"
_SIZE = r"[<~-]? ?\d[\d.-]* ?(?:[nµμum]m|mesh|microns?)\b"
# Not g/mL, which is a density, nor µM, which on a shelf is a misspelt size.
MOLAR = (
    r"(?<![\w.])\d*\.?\d+ ?(?:m?M\b|(?i:(?:milli)?mola[rl]\b|normal\b|m?mol[ /·]?(?:l|dm|kg)(?![a-z])"
    r"|[mμµu]g ?/ ?m?l\b|g ?/ ?d?l\b|(?:mg m?|g )l-1))|(?<![\w.])(?:\d*\.\d+|1) ?N\b"
)
BY_VOLUME = rf"{MOLAR}|(?i:[wv]/v|\bvol\b|^[\d.]+ ?pp[mb]\b)"
NOT_ONE_COMPOUND = (
    r"(?i:doped|stabili[sz]ed|coated|mixt|\balloy|dispersion|suspension|slurry|paste|colloid|standard|\bsalt\b"
    r"|\bsol\b(?![-.])|ludox|\b\d*YSZ|^as \w+ate$"
    r"|complex|^acid$|\bon (?:\w+ )?(?:carbon|charcoal|alumina|silica)|% in (?:\w+ )?oil|\b(?:mol|at|vol)\.? ?%|w/v"
    r"|v/v|\b(?:m?g|mol)/m?l|enriched|atom ?%)|" + MOLAR
)
STARTS_REMARKS = (
    rf"{DESCRIPTION}|{NINES}|(?=[^A-Z]){SHARE}|{QUANTITY}|{SOLUTION}|{_SIZE}|{MOLAR}|[>≥]?9\d(?:\.\d+)?\+?$"
)


def is_remark(text: str) -> bool:
    """Whether a text can only describe the reagent before it."""
    return text not in INDEX and bool(
        re.match(rf"{STARTS_REMARKS}|{LOT}|{COUNT}$|{BASIC}|(?i:anhyd|(?:[\w.]+[- ]?)?hydrated?$)", text)
    )


def water_in(text: str) -> str:
    """The moles of water that a text states: "0" if anhydrous, "x" for a hydrate of no stated water, else ""."""
    found = re.search(WATER, text)
    if not found:
        return ""
    if found["moles"] is not None:
        return found["moles"].replace("n", "x") or "1"
    count = (found["count"] or found["waters"] or "").lower()
    if count in WATERS:
        return f"{WATERS[count]:g}"
    if count[:1].isdigit():
        return count
    return "0" if found["dry"] else "x"


def quantity_g(text: str) -> float | None:
    """The mass that a text such as "2 x 250 g" states, if any."""
    found = re.search(QUANTITY, text)
    if not found:
        return None
    packs, amount, unit = found.groups()
    return round(int(packs or 1) * float(amount) * GRAMS[unit.lower()], 9)
