"""Remove what is written around a formula and is no part of its composition: phases, grades, abbreviations, words."""

import re

from precursa.chemistry.acronyms import is_acronym
from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.patterns import ELEMENT
from precursa.chemistry.wording import WATERS
from precursa.errors import InputError

# The spellings of each ligand, and its atoms.
_LIGANDS = {
    "O?[Aa]c": "CH3COO",
    "acac": "C5H7O2",
    "OMe": "OCH3",
    "OEt": "OC2H5",
    "O-?[in]?-?Pri?": "OC3H7",
    "O-?[nst]?-?Bu": "OC4H9",
}

_DOPED = r"(?:co-?)?(?:doped|activated|substituted|modified|stabili[sz]ed|added)"
_HYDRATE_IN_WORDS = rf"[ ,]+\(?({'|'.join(WATERS)})?-?hydrated?\)?$"
_WORD = r"(?:[A-Za-z][a-z]{3,}(?:-[a-z]{3,})*)"  # of four letters or more, so that it is no run of symbols
# Words that change the composition, so that to skip them would be to misread. Anhydrous and Aldrich do not.
_CHANGES_COMPOSITION = (
    r"(?i)dop|substit|stabili|modif|activated|coat|(?<!an)hydr[ao]|deficien|(?<!ald)rich\b|poor|excess|with|plus"
    r"|lithiat|sodiat|reduced|\bwt\b"
)
_GRADE = r"USP|[BCEHJS]P|UHP|NF|FCC|ACS|[AGL]R|HPLC|[AC]\.[RP]|p\.a"
# The words that may stand before a lone capital: red P is phosphorus, but Super P and Zeolite Y are names.
_FORM_OF_ELEMENT = (
    r"(?i)black|white|yellow|violet|amorphous|.*crystalline|elementa[lr]y?|metal(?:lic)?|.*pur(?:e|ity|ified)|.*sublimed"
    r"|powder(?:ed)?|nano.*|.*graphit.*|glassy|solid|fullerene|boron|carbon|sul(?:f|ph)ur|phosphorus|iodine|potassium"
    r"|vanadium|yttrium|tungsten|uranium|alpha|beta"
)
_LONE_CAPITAL = r"[A-Z]\d*(?:$| \(| [A-Z]?[a-z]+$)"  # what is left of Super P, Super C65 or Super P Li

_STACKING = r"(?:O?P|O|T)'?\d'?"  # of a layered oxide: P2, O'3, OP4
_BEFORE_A_DASH = "|".join(
    (
        rf"{_STACKING}(?:[/+]{_STACKING})*",  # P2/O3
        r"\d{1,2}[HRTCM][a-d]?'*",  # a polytype: 2H, 1T'
        r"[HL][TP]",  # high or low temperature or pressure
        r"TT?|[RM]|[a-w]",  # a polymorph: TT-Nb2O5, c-ZrO2
        r"L1[02]|B20?|A15|C1[45]|D0\d\d?",  # a Strukturbericht symbol
        rf"[Ee]ta|{_WORD}",
    )
)
_PREFIX = "|".join(
    (
        r"[α-ω]'*\d? ?-?",  # α-, β''
        rf"(?:{_BEFORE_A_DASH}) ?-",
        r"\w+[- ](?:type|phase)",  # n-type
        rf"{_WORD}(?= )",  # cubic
        r"[Rr]ed(?= P)",
        r"\(\d ?N\)",  # a purity in nines
    )
)
# A prefix counts only where a formula or another prefix follows it.
_FIRST_LABEL = rf"(?:{_PREFIX}) ?(?=[A-Z(\[α-ω]|{_WORD}|\d\D)"

_REMARK = "|".join(
    (
        r"s|l|g|aq|cr|am",  # a state
        r"[α-ω]'*|[ABMRT]\d?|[HL][TP]",  # a polymorph
        r"\dN\d?\+?",  # a purity in nines
        r"\d+[HRTC]",  # a polytype
        r"[AG]R|ACS",  # a grade
        r"[fb]cc|hcp",
        r"mp-\d+",
        r"(?:[A-Z][a-z]?-?)?\d{3,}",  # a code or a plane: Bi-2212, 111
        r"[PFIRC](?:[-\d/]*[a-dmn]){2,}|[PFIRC]-?\d+/?[a-dmn]\d?|[PIR]-\d",  # a space group: Fd-3m, P21/c, R-3
        r"[^()]*(?:[a-z]{4}|\d ?[nμ]m)[^()]*",  # anything with a word or a particle size
        r"[^()]*\b9\d[\d.,+ ]*%[^()]*|9\d\.\d+",  # a purity
        r"[AC]\.[RP]\.?",  # a grade with full stops
        r"(?:in )?(?:mol|at)\.? ?%",  # the unit of the shares
        r"[\d.]+ ?(?:°? ?C|K|h|GPa)",  # a condition
        _GRADE,
    )
)
# What may end a text and be a label. The first that is found is taken.
_LAST_LABELS = (
    # A remark in brackets, or a word that does not name an anion.
    rf"(?<=\S)(?:,? ?[(\[] ?(?:{_REMARK}) ?[)\]]|,? {_WORD}(?<!ide|ate)(?<!ides|ates))$",
    # A purity. A list of reagents that was cut at its commas leaves La2O3(99.9 with its bracket open.
    r"(?:,? [>≥]?9\d[\d.+]* ?%|(?<=\S) ?\([>≥]?(?:9[5-9](?:\.\d+)?\+? ?%?|[3-6] ?N))$",
    # A sample number or a citation: NiCo2O4 (2), NiCo2O4 [12].
    r"(?<=\d)(?: \(\d\d?\)| ?\[\d+(?:[-,] ?\d+)*\])$",
    # Nanoparticles, nanowires, quantum dots and the like.
    r"(?<=\S)[- ](?:(?:N[PWSFRT]|QD|HEA)s?|N[BC]s|P25)$",
    # A grade: ZnO USP.
    rf"(?<=\S)(?:,? |-)(?:{_GRADE})$",
    # A firing: BaTiO3-1200C, ZnO 500 °C 2 h.
    r"(?<=\S) ?[-, @/] ?\d{3,4} ?(?:[°o]? ?C|K)(?:[-, /]+\d+ ?h)?$",
)
_COMPOUND_AND_ONE_WORD = r"\S+[A-Z]\S* \S+$"
_PURITY_IN_NINES = r",? [2-6]N5?$"  # ZnO 4N
# NaFeO2 (O3) and TiO2 P90. But in La20 O1 S29 and Ba3Ti2O6 F10 the last word is atoms.
_CODE_AFTER_OXIDE = r"(?<=O\d) ?\([A-Z]'?\d\d?\)$|(?<=\SO\d) (?!F)[A-Z]\d\d$"

# Capitals in brackets that end the text or a component of a mixture.
_ABBREVIATION = re.compile(r"(?<=\S)(?P<space> ?)[(\[](?P<name>[A-Z][A-Z\d-]+)[)\]](?=$| ?[-+·/] ?[\w(\[])")
# Capitals that are always a group of atoms or a numeral: OH, COO, IV, PO4, BF4, NH4.
_GROUP = r"O?OH|H?COOH?|OOCH|[IV]+|(?:[A-Z]\d?)*[OFH]\d"
# Groups too, unless they spell the initials of an oxide before them: NiCo2O4 (NCO), Na2O-3SiO2 (NS3).
_GROUP_OR_INITIALS = r"S?CN|[CN]O|NC[OS]|(?:[A-Z]\d?)*[A-Z]\d"
# Elements, each with any amount before it and any charge after it: 1% Nd3+.
_DOPANT_ION = rf"(?:[\d.]+ ?(?:(?:mol|at)?\.? ?% ?)?)?(?:{ELEMENT})(?:\d?\+|\^\{{\d?\+\}})?[ ,/]*"


def without_labels(text: str, notes: list[str]) -> str:
    """The formula alone, with any dopants after a colon. What is dropped or assumed is added to `notes`."""
    if re.search(r"\( ?(?:in )?(?:wt|mass|vol)\.? ?% ?\)$", text) and ":" not in text:
        raise InputError("the shares are by weight or volume; give them in moles")
    text = re.sub(_HYDRATE_IN_WORDS, lambda hydrate: f"·{WATERS.get(hydrate[1], 'x')}H2O", text)

    doped = re.fullmatch(rf"(?P<host>.+?),? {_DOPED} (?:with|by) (?P<dopant>.+)", text)
    doped = doped or re.fullmatch(rf"(?P<dopant>.+?)[- ]+{_DOPED} (?P<host>.+)", text)
    if doped:
        dopants = re.sub("-(?=[, /])", "", doped["dopant"])  # Yb- and Er-doped
        return f"{without_labels(doped['host'], notes)}:{dopants}"

    text = _drop_labels(text, notes)
    if share := re.fullmatch(r"[^:]+[ (]([\d.]+ ?(?:wt\.? ?)?%)\)?", text):  # H3PO4 (85%)
        raise InputError(f"it does not say what {share[1]} is a share of; a reagent's purity is given separately")
    text = _spell_out_ligands(text, notes)

    activator = re.search(rf"(?<=[\w)]) ?\(({ELEMENT})(\d?\+)?\)$", text)  # scintillators are written NaI(Tl)
    if activator and activator[1] not in NON_METALS:
        return f"{text[: activator.start()]}:{activator[0].strip(' ()')}"
    if lone := re.search(rf"(?<=[\w)]) ?\((?![IV]\))({ELEMENT})\)(?=[A-Z(]|$)", text):  # KTi(Nb)TaO5
        notes.append(f"({lone[1]}) is read as one atom, not as a label or a substitute for what precedes it.")
    return _host_first(text)


def _drop_labels(text: str, notes: list[str]) -> str:
    """The text without the abbreviations of its components, and without the labels at either end."""
    dropped: list[str] = []
    for abbreviation in reversed(list(_ABBREVIATION.finditer(text))):
        if abbreviation.end() < len(text) and _is_abbreviation(abbreviation):
            dropped.insert(0, abbreviation["name"])
            text = text[: abbreviation.start()] + text[abbreviation.end() :]
    while label := re.match(_FIRST_LABEL, text) or _last_label(text):
        if re.search(_CHANGES_COMPOSITION, label[0]):
            break
        name = label[0].strip(" -,()[]")
        rest = text[: label.start()] + text[label.end() :]
        is_word_before_capital = label.start() == 0 and re.fullmatch(_WORD, name) and re.match(_LONE_CAPITAL, rest)
        if is_word_before_capital and not re.fullmatch(_FORM_OF_ELEMENT, name):
            raise InputError(f"{text} is a trade name or a label, not a formula; write the elements alone")
        dropped.append(name)
        text = rest
    if dropped:
        notes.append(f"Taken as a label, not as part of the composition: {', '.join(dropped)}.")
    return text


def _last_label(text: str) -> re.Match[str] | None:
    """The label that ends the text, if there is one."""
    for pattern in _LAST_LABELS:
        if label := re.search(pattern, text):
            return label
    purity = re.search(_PURITY_IN_NINES, text)
    if purity and re.match(_COMPOUND_AND_ONE_WORD, text):  # after an element, as in Cu 4N, it may be nitrogen
        return purity
    if code := re.search(_CODE_AFTER_OXIDE, text):
        return code
    for abbreviation in _ABBREVIATION.finditer(text):
        if abbreviation.end() == len(text) and _is_abbreviation(abbreviation):
            return abbreviation
    return None


def _is_abbreviation(capitals: re.Match[str]) -> bool:
    """Whether capitals in brackets name the compound before them, as in KNbO3 (KN), and are not a group of atoms."""
    before, name = capitals.string[: capitals.start()], capitals["name"]
    is_component = re.fullmatch(r"[\d(xyz].*[-+·] ?[\d.xyz]+|[^A-Z]*", before)  # 0.9BaTiO3-0.1(BNT)
    if is_component or re.fullmatch(_GROUP, name):
        return False
    are_initials = set(re.findall("[A-Z]", name)) <= set(before)
    follows_oxide = re.search(r"O[\d.]+(?:[-+±][δdx])?$", before)
    if are_initials and follows_oxide:
        return True
    if re.fullmatch(_GROUP_OR_INITIALS, name):
        return False
    if are_initials and capitals["space"]:
        return True
    return is_acronym(name) or not re.fullmatch(rf"(?:{ELEMENT}|\d)+", name)


def _spell_out_ligands(text: str, notes: list[str]) -> str:
    """Zn(OAc)2 becomes Zn(CH3COO)2. Without brackets, a ligand must end the salt of a singly charged cation: NaOAc."""
    for spellings, atoms in _LIGANDS.items():
        in_brackets = rf"\({spellings}\)"
        after_cation = rf"(?:(?<=Li|Na|H4|Ag|Cs|Rb)|(?<=[HK])){spellings}(?=$|[ ·.])"
        if ligand := re.search(f"{in_brackets}|{after_cation}", text):
            notes.append(f"{ligand[0].strip('()')} is read as {atoms}.")
            text = text.replace(ligand[0], f"({atoms})")
    return text


def _host_first(text: str) -> str:
    """Laser crystals are written with the dopant first: Nd:YVO4 becomes YVO4:Nd."""
    left, colon, right = text.partition(":")
    if not colon:
        return text
    right_is_compound = len(re.findall("[A-Z]", re.split("[,/]", right)[0])) > 1
    if right_is_compound and all(re.fullmatch(_DOPANT_ION, part.strip()) for part in re.split("[,/]", left)):
        return f"{right.strip()}:{left}"
    return text
