"""What is written around and inside a formula and is no part of its composition: phases, grades, charges, words."""

import re

from precursa.chemistry.acronyms import is_acronym
from precursa.chemistry.elements import NON_METALS, ROMAN_STATES
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.chemistry.wording import WATERS
from precursa.errors import InputError

_LIGANDS = {"O?[Aa]c": "CH3COO", "acac": "C5H7O2", "OMe": "OCH3", "OEt": "OC2H5", "O-?[in]?-?Pri?": "OC3H7"}
_LIGANDS["O-?[nst]?-?Bu"] = "OC4H9"

_DOPED = r"(?:co-?)?(?:doped|activated|substituted|modified|stabili[sz]ed|added)"
_WORD = r"(?:[A-Za-z][a-z]{3,}(?:-[a-z]{3,})*)"
# Words that change the composition, so that to skip them would be to misread.
_MEANINGFUL = (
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
_STACKING = r"(?:O?P|O|T)'?\d'?"
_PREFIX = (
    rf"(?:[α-ω]'*\d? ?-?|(?:{_STACKING}(?:[/+]{_STACKING})*|\d{{1,2}}[HRTCM][a-d]?'*|[HL][TP]|TT?|[RM]|[a-w]"
    rf"|L1[02]|B20?|A15|C1[45]|D0\d\d?|[Ee]ta|{_WORD}) ?-|\w+[- ](?:type|phase)|{_WORD}(?= )|[Rr]ed(?= P)|\(\d ?N\))"
    rf" ?(?=[A-Z(\[α-ω]|{_WORD}|\d\D)"
)
_REMARK = (
    r"s|l|g|aq|cr|am|[α-ω]'*|[ABMRT]\d?|[HL][TP]|\dN\d?\+?|\d+[HRTC]|[AG]R|ACS|[fb]cc|hcp|mp-\d+|(?:[A-Z][a-z]?-?)?\d{3,}"
    r"|[PFIRC](?:[-\d/]*[a-dmn]){2,}|[PFIRC]-?\d+/?[a-dmn]\d?|[PIR]-\d|[^()]*(?:[a-z]{4}|\d ?[nμ]m)[^()]*"
    r"|[^()]*\b9\d[\d.,+ ]*%[^()]*|9\d\.\d+|[AC]\.[RP]\.?|(?:in )?(?:mol|at)\.? ?%"
    rf"|[\d.]+ ?(?:°? ?C|K|h|GPa)|{_GRADE}"
)
_ABBREVIATION = re.compile(r"(?<=\S)( ?)[(\[]([A-Z][A-Z\d-]+)[)\]](?=$| ?[-+·/] ?[\w(\[])")
_GROUP = r"O?OH|H?COOH?|OOCH|[IV]+|(?:[A-Z]\d?)*[OFH]\d"
# Groups too, unless they spell the initials of an oxide before them: NiCo2O4 (NCO), Na2O-3SiO2 (NS3).
_GROUP_OR_INITIALS = r"S?CN|[CN]O|NC[OS]|(?:[A-Z]\d?)*[A-Z]\d"


def without_labels(text: str, notes: list[str]) -> str:
    """The formula alone, with any dopants after a colon."""
    if re.search(r"\( ?(?:in )?(?:wt|mass|vol)\.? ?% ?\)$", text) and ":" not in text:
        raise InputError("the shares are by weight or volume; give them in moles")
    text = re.sub(
        rf"[ ,]+\(?({'|'.join(WATERS)})?-?hydrated?\)?$", lambda word: f"·{WATERS.get(word[1], 'x')}H2O", text
    )
    if doped := re.fullmatch(rf"(?P<host>.+?),? {_DOPED} (?:with|by) (?P<dopant>.+)", text) or re.fullmatch(
        rf"(?P<dopant>.+?)[- ]+{_DOPED} (?P<host>.+)", text
    ):
        return f"{without_labels(doped['host'], notes)}:{re.sub('-(?=[, /])', '', doped['dopant'])}"
    dropped: list[str] = []
    for inner in reversed(list(_ABBREVIATION.finditer(text))):
        if inner.end() < len(text) and _abbreviates(inner):
            dropped.insert(0, inner[2])
            text = text[: inner.start()] + text[inner.end() :]
    while (label := re.match(_PREFIX, text) or _last_label(text)) and not re.search(_MEANINGFUL, label[0]):
        dropped.append(label[0].strip(" -,()[]"))
        text = text[: label.start()] + text[label.end() :]
        named = (
            label.start() == 0
            and re.fullmatch(_WORD, dropped[-1])
            and re.match(r"[A-Z]\d*(?:$| \(| [A-Z]?[a-z]+$)", text)
        )
        if named and not re.fullmatch(_FORM_OF_ELEMENT, dropped[-1]):
            raise InputError(f"{label.string} is a trade name or a label, not a formula; write the elements alone")
    if dropped:
        notes.append(f"Taken as a label, not as part of the composition: {', '.join(dropped)}.")
    if share := re.fullmatch(r"[^:]+[ (]([\d.]+ ?(?:wt\.? ?)?%)\)?", text):
        raise InputError(f"it does not say what {share[1]} is a share of; a reagent's purity is given separately")
    for ligand, atoms in _LIGANDS.items():
        if short := re.search(rf"\({ligand}\)|(?:(?<=Li|Na|H4|Ag|Cs|Rb)|(?<=[HK])){ligand}(?=$|[ ·.])", text):
            notes.append(f"{short[0].strip('()')} is read as {atoms}.")
            text = text.replace(short[0], f"({atoms})")
    # Scintillators are written NaI(Tl), and laser crystals Nd:YVO4.
    if (activator := re.search(rf"(?<=[\w)]) ?\(({ELEMENT})(\d?\+)?\)$", text)) and activator[1] not in NON_METALS:
        return f"{text[: activator.start()]}:{activator[0].strip(' ()')}"
    if lone := re.search(rf"(?<=[\w)]) ?\((?![IV]\))({ELEMENT})\)(?=[A-Z(]|$)", text):
        notes.append(f"({lone[1]}) is read as one atom, not as a label or a substitute for what precedes it.")
    left, colon, right = text.partition(":")
    ions = rf"(?:(?:[\d.]+ ?(?:(?:mol|at)?\.? ?% ?)?)?(?:{ELEMENT})(?:\d?\+|\^\{{\d?\+\}})?[ ,/]*)"
    if colon and len(re.findall("[A-Z]", re.split("[,/]", right)[0])) > 1:
        parts = re.split("[,/]", left)
        if all(re.fullmatch(ions, part.strip()) for part in parts):
            return f"{right.strip()}:{left}"
    return text


def without_charges(text: str, charges: list[tuple[str, int]], *, dopants: bool) -> str:
    """Move charges and oxidation states from the text into `charges`. A host that is an ion is refused."""
    roman = "|".join(ROMAN_STATES)
    text = re.sub(rf" ?\((?=[^)]*I[IV])(?:{roman})(?:[,/] ?(?:{roman}))+\)", "", text)  # Fe(II,III) has no one charge
    text = re.sub(r"\^\{([+-])(\d)\}|\^([+-])(\d)$", r"^{\2\4\1\3}", text)
    text = re.sub(rf"\^(\d?[+-]|(?:{roman})(?![A-Za-z]))", r"^{\1}", text)
    # Pb(I)2 is an iodide; Cu(I)2O is not.
    text = re.sub(rf"(?<=[A-Za-z\d]) ?\((?!I\)\d+$)({roman}|\d[+-])\)", r"^{\1}", text)
    text = re.sub(r"(?<=[A-HJ-Za-z])(III?|IV)(?![a-w])", r"^{\1}", text)
    if dopants:
        text = re.sub(r"(?<=[A-Za-z]) ?([+-])(\d)(?=$|[,/ ])", r"^{\2\1}", text)
        text = re.sub(r"(?<=[\w]) ?(?<![{])(\d? ?[+-])(?![}])(?=$|[,/;:& (]|(?<=\+)[\dxyz])", r"^{\1}", text)
    else:
        text = re.sub(r"(?<=[A-Za-z)\d])(\d?[+-])(?=\)|$)", r"^{\1}", text)
        for ion in re.finditer(rf"({ELEMENT})([1-7])\+(?=[A-Z(]| ?[\d.]+(?:[A-Z)]|$))", text):
            if ion[1] not in NON_METALS and ion[2] != "1":
                raise InputError(f"{ion[0]} may be a charge or a sum; write {ion[1]}^{ion[2]}+, or spaces around the +")
    marks = list(re.finditer(rf"(?:({ELEMENT})[\d. ]*)?\^\{{(?:(\d?) ?([+-])|({roman}))\}}", text))
    for mark in marks:
        if mark[1]:
            charges.append((mark[1], ROMAN_STATES[mark[4]] if mark[4] else int(mark[3] + (mark[2] or "1"))))
    alone = marks and len(re.findall("[A-Z]", re.sub(r"\^\{.*?\}", "", text))) == 1
    one_sign = len({mark[3] for mark in marks} - {None}) == 1
    if not dopants and (alone or (one_sign and marks[-1][3] and marks[-1].end() == len(text))):
        raise InputError("it ends in a charge, so it is an ion, not a neutral solid; a dopant goes after a colon")
    text = re.sub(rf"\^\{{(?:\d? ?[+-]|{roman})\}}", " ", text)
    if "^" in text:
        raise InputError("a superscript must be a charge such as 2+, not an amount or an isotope")
    return text


def _last_label(text: str) -> re.Match[str] | None:
    """A remark or an abbreviation in brackets, a purity, or a word that does not name an anion."""
    if label := re.search(rf"(?<=\S)(?:,? ?[(\[] ?(?:{_REMARK}) ?[)\]]|,? {_WORD}(?<!ide|ate)(?<!ides|ates))$", text):
        return label
    # A list of reagents that was cut at its commas leaves `La2O3(99.9`.
    if label := re.search(r"(?:,? [>≥]?9\d[\d.+]* ?%|(?<=\S) ?\([>≥]?(?:9[5-9](?:\.\d+)?\+? ?%?|[3-6] ?N))$", text):
        return label
    if label := re.search(r"(?<=\d)(?: \(\d\d?\)| ?\[\d+(?:[-,] ?\d+)*\])$", text):  # a sample number or a citation
        return label
    if label := re.search(r"(?<=\S)[- ](?:(?:N[PWSFRT]|QD|HEA)s?|N[BC]s|P25)$", text):  # nanoparticles, wires, sheets
        return label
    if label := re.search(rf"(?<=\S)(?:,? |-)(?:{_GRADE})$", text):  # ZnO USP
        return label
    if label := re.search(r"(?<=\S) ?[-, @/] ?\d{3,4} ?(?:[°o]? ?C|K)(?:[-, /]+\d+ ?h)?$", text):  # BaTiO3-1200C
        return label
    if re.match(r"\S+[A-Z]\S* \S+$", text) and (label := re.search(r",? [2-6]N5?$", text)):  # ZnO 4N
        return label
    # NaFeO2 (O3) and TiO2 P25. But in La20 O1 S29 and Ba3Ti2O6 F10 the last word is atoms.
    if label := re.search(r"(?<=O\d) ?\([A-Z]'?\d\d?\)$|(?<=\SO\d) (?!F)[A-Z]\d\d$", text):
        return label
    return next(
        (short for short in _ABBREVIATION.finditer(text) if short.end() == len(text) and _abbreviates(short)), None
    )


def _abbreviates(short: re.Match[str]) -> bool:
    """Whether capitals in brackets name the compound before them, as in KNbO3 (KN), and are not a group of atoms."""
    before, name = short.string[: short.start()], short[2]
    is_component = re.fullmatch(r"[\d(xyz].*[-+·] ?[\d.xyz]+|[^A-Z]*", before)  # 0.9BaTiO3-0.1(BNT)
    if is_component or re.fullmatch(_GROUP, name):
        return False
    initials = set(re.findall("[A-Z]", name)) <= set(before)
    if initials and re.search(r"O[\d.]+(?:[-+±][δdx])?$", before):
        return True
    if re.fullmatch(_GROUP_OR_INITIALS, name):
        return False
    return (initials and short[1] != "") or is_acronym(name) or not re.fullmatch(rf"(?:{ELEMENT}|\d)+", name)
