"""From a reagent's English name to its anhydrous formula, by the rules of nomenclature."""

import re
from dataclasses import dataclass
from functools import cache

from precursa.chemistry.elements import INDEX, ROMAN_STATES, STATES
from precursa.chemistry.formula import atoms_of
from precursa.chemistry.reagents.cas import forms_by_cas
from precursa.chemistry.wording import COUNTS, repeated, salt_formula
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers, texts

_ELEMENT_NAMES = texts("element_names.csv", "name")
ELEMENT_BY_NAME = {name: symbol for symbol, name in _ELEMENT_NAMES.items()}
_DIATOMIC = element_class("diatomic_elements")
_SOLD_AS_ACID_PHOSPHATES = element_class("sold_as_acid_phosphates") | {"NH4"}
_MONOVALENT_PEROXIDE_FORMERS = element_class("monovalent_peroxide_formers")
_DIVALENT_PEROXIDE_FORMERS = element_class("divalent_peroxide_formers")
_MEANT_BY_NAME = frozenset(reagent_class("meant_by_name"))

# Patterns of other spellings, and the spelling that the tables use.
_SPELLINGS = {
    "sulph": "sulf",
    "aluminium": "aluminum",
    "caesium": "cesium",
    "flour": "fluor",
    "oxyde": "oxide",
    "phosphorous(?!acid)": "phosphorus",
    "wolfram(?!ate)": "tungsten",
}
_STATE_OF_NUMERAL = {numeral.lower(): state for numeral, state in ROMAN_STATES.items()}
_NUMERAL_OF_STATE = {state: numeral for numeral, state in _STATE_OF_NUMERAL.items()}
_PHOSPHATE_PREFIXES = {"monobasic": "dihydrogen", "dibasic": "hydrogen", "tribasic": "ortho"}


@dataclass(frozen=True, slots=True)
class _Ion:
    formula: str
    charge: int  # without its sign; 0 where the name alone does not fix it, as for iron or a carbide


def _read_ions() -> tuple[dict[str, _Ion], dict[str, _Ion]]:
    """The cations and the anions, by name. A row with no charge is an anion whose compounds follow no rule."""
    charges = numbers("ions.csv", "charge")
    cations, anions = {}, {}
    for name, formula in texts("ions.csv", "formula").items():
        charge = int(charges.get(name, 0))
        if charge > 0:
            cations[name] = _Ion(formula, charge)
        else:
            anions[name] = _Ion(formula, -charge)
    for name, symbol in ELEMENT_BY_NAME.items():
        cations[name] = _Ion(symbol, 0)
    return cations, anions


_CATIONS, _ANIONS = _read_ions()


def formulas_of_name(name: str) -> tuple[str, ...]:
    """Each formula that the name may mean, which is none if it is no name.

    >>> formulas_of_name("Ferric sulphate"), formulas_of_name("tin oxide")
    (('Fe2(SO4)3',), ('SnO', 'SnO2'))
    """
    meanings = _meanings(_normalised(name))
    return tuple(_MEANT_BY_NAME.intersection(meanings)) or meanings


def might_mean(name: str) -> tuple[str, ...]:
    """Each formula that the name could stand for, even if it usually means one: WO2 is a "tungsten oxide" too."""
    return _meanings(_normalised(name))


def element_named(name: str) -> str | None:
    """The symbol of the element that has this English name, if any."""
    return ELEMENT_BY_NAME.get(_normalised(name)) if name.isalpha() else None


def _normalised(name: str) -> str:
    """The name in lower case and American spelling, with no spaces, and with any oxidation state as in iron(iii)."""
    symbol = re.match(r"([A-Z][a-z]?)(?=[ (-].*[a-z]{4})", name)  # Fe(III) nitrate
    if symbol and symbol[1] in _ELEMENT_NAMES:
        name = _ELEMENT_NAMES[symbol[1]] + name[symbol.end() :]
    name = re.sub(r"\(\+?([1-8])\+?\)", lambda state: f"({_NUMERAL_OF_STATE[int(state[1])]})", name.lower())
    name = re.sub(r"(?<=[a-z])[ -](i[iv]|iii|vi{0,3}|i)(?=[ -]|$)", r"(\1)", name)
    name = re.sub(r"\b(?:n|tert|sec|t)-(?=prop|but)|\([+-]\)|[\s-]", "", name)
    for other, ours in _SPELLINGS.items():
        name = re.sub(other, ours, name)
    name = name.replace("hydrogenortho", "hydrogen")

    basic = re.search("(?:mono|di|tri)?basic", name)
    if not basic:
        return name
    name = name.replace(basic[0], "")
    if basic[0] in _PHOSPHATE_PREFIXES:
        return name.replace("phosphate", _PHOSPHATE_PREFIXES[basic[0]] + "phosphate")
    return name + "hydroxide"


@cache
def _trivial_names() -> dict[str, tuple[str, ...]]:
    """The formulas of the names that no rule gives. A name with several formulas is ambiguous."""
    found: dict[str, tuple[str, ...]] = {}
    for name, symbol in ELEMENT_BY_NAME.items():
        found[name] = (f"{symbol}2",) if symbol in _DIATOMIC else (symbol,)
    for name, formulas in texts("trivial_names.csv", "formulas").items():
        found[re.sub(r"[\s-]", "", name.lower())] = tuple(formulas.split())
    return found


@cache
def _systematic_name() -> re.Pattern[str]:
    prefix = "|".join(COUNTS)
    numerals = "[iv,/]+"
    return re.compile(
        rf"(?P<cation_prefix>{prefix})??(?P<cation>{'|'.join(_CATIONS)})(?:\((?P<state>{numerals})\))?"
        rf"(?P<anion_prefix>sesqui|{prefix}|(?:mon|tetr|pent|hept)(?=o))??"
        rf"(?P<anion>{'|'.join(_ANIONS)})(?:\((?P<late_state>{numerals})\))?"
    )


@cache
def _sold() -> dict[str, dict[str, int]]:
    """The anhydrous formulas that have a CAS number, with their atoms. Those are right only if it has no brackets."""
    formulas = [form.partition("·")[0] for form in forms_by_cas().values()]
    return {formula: atoms_of(formula) for formula in formulas}


def _meanings(name: str) -> tuple[str, ...]:
    """The formulas of a normalised name."""
    if name in _trivial_names():
        return _trivial_names()[name]
    parts = _systematic_name().fullmatch(name)
    if parts:
        return _systematic_meanings(parts)
    if name.endswith("e"):  # a salt's trivial name, with an oxidation state that it does not need
        return _trivial_names().get(re.sub(r"\([iv]+\)", "", name), ())
    return ()


def _systematic_meanings(parts: re.Match[str]) -> tuple[str, ...]:
    cation, anion = _CATIONS[parts["cation"]].formula, _ANIONS[parts["anion"]]
    cation_count = COUNTS.get(parts["cation_prefix"])
    states = _stated_oxidation_states(parts)
    if states is None:
        return ()
    may_be_acid_salt = parts["anion"] == "phosphate" or (cation_count and anion.formula.endswith("PO4"))
    if may_be_acid_salt and cation in _SOLD_AS_ACID_PHOSPHATES:
        return _acid_phosphates(cation, cation_count)
    if anion.formula in INDEX and cation in INDEX and len(states) != 1:
        if states:
            return _mixed_valence_binaries(cation, anion, states)
        if parts["anion_prefix"]:
            return (_counted_binary(cation, anion, cation_count, parts["anion_prefix"]),)
        return _uncounted_binaries(cation, anion, cation_count)
    if anion.formula == "O2":
        return _peroxides(cation, anion)
    if not anion.charge or len(states) > 1:
        return ()
    return _salts(cation, anion, states, parts["anion_prefix"])


def _stated_oxidation_states(parts: re.Match[str]) -> list[int] | None:
    """The oxidation states that a name gives its cation, or None if a numeral is not one."""
    cation = _CATIONS[parts["cation"]]
    if cation.charge:
        return [cation.charge]
    stated = parts["state"]
    # A state at the end may be the anion's, as in sodium molybdate(VI).
    if parts["anion"].endswith("ide") or len(STATES[cation.formula].bottled) > 1:
        stated = stated or parts["late_state"]
    numerals = re.findall("[iv]+", stated or "")
    if not all(numeral in _STATE_OF_NUMERAL for numeral in numerals):
        return None
    return [_STATE_OF_NUMERAL[numeral] for numeral in numerals]


def _anion_count(prefix: str) -> int:
    """The number of anions that a prefix gives, which may have lost its last vowel, as in pentoxide."""
    if prefix == "sesqui":
        return 3
    return next(count for word, count in COUNTS.items() if word.startswith(prefix))


def _salts(cation: str, anion: _Ion, states: list[int], anion_prefix: str | None) -> tuple[str, ...]:
    """The salts that fit a name. If some of them are sold, the others are left out."""
    states = states or [int(state) for state in STATES[cation].bottled]
    salts = [salt_formula(cation, state, anion.formula, anion.charge) for state in states]
    count = _anion_count(anion_prefix) if anion_prefix else 1
    if count > 1:
        salts = [salt for salt in salts if salt.endswith(repeated(anion.formula, count))]
    sold = [salt for salt in salts if salt in _sold()]
    return tuple(sold or salts)


def _peroxides(cation: str, anion: _Ion) -> tuple[str, ...]:
    """The peroxide or the superoxide, if the cation forms one."""
    if cation in _MONOVALENT_PEROXIDE_FORMERS:
        return (repeated(cation, anion.charge) + "O2",)
    if cation in _DIVALENT_PEROXIDE_FORMERS:
        return (f"{cation}O2",)
    return ()


def _acid_phosphates(cation: str, cation_count: int | None) -> tuple[str, ...]:
    """The phosphates that fit a name: sodium phosphate is any of three salts, and disodium phosphate is one."""
    state = 2 if cation == "Ca" else 1
    phosphates = [_ANIONS[name] for name in ("dihydrogenphosphate", "hydrogenphosphate", "phosphate")]
    return tuple(
        salt_formula(cation, state, anion.formula, anion.charge)
        for anion in phosphates
        if cation_count in (None, anion.charge)
    )


def _sold_binaries(cation: str, anion: _Ion) -> list[str]:
    elements = {cation, anion.formula}
    return [formula for formula, atoms in _sold().items() if atoms.keys() == elements and not formula.endswith(")")]


def _binaries_by_charge(cation: str, anion: _Ion) -> list[str]:
    """A binary compound for each oxidation state in which the cation is sold."""
    if not anion.charge:
        return []
    return [salt_formula(cation, int(state), anion.formula, anion.charge) for state in STATES[cation].bottled]


def _mixed_valence_binaries(cation: str, anion: _Ion, states: list[int]) -> tuple[str, ...]:
    """The compounds that are sold whose mean oxidation state lies between those of a name: iron(II,III) oxide."""
    fitting = []
    for formula in _sold_binaries(cation, anion):
        atoms = _sold()[formula]
        mean_state = anion.charge * atoms[anion.formula] / atoms[cation]
        if min(states) < mean_state < max(states):
            fitting.append(formula)
    return tuple(fitting)


def _uncounted_binaries(cation: str, anion: _Ion, cation_count: int | None) -> tuple[str, ...]:
    """The compounds that fit a name with neither an oxidation state nor a count of the anions: tin oxide."""
    by_charge = _binaries_by_charge(cation, anion)
    if cation_count:
        return tuple(formula for formula in by_charge if atoms_of(formula)[cation] == cation_count)
    sold = _sold_binaries(cation, anion)
    if len(by_charge) == 1 and (by_charge[0] in sold or anion.formula == "O"):
        return tuple(by_charge)
    return tuple(sold or by_charge)


def _counted_binary(cation: str, anion: _Ion, cation_count: int | None, anion_prefix: str) -> str:
    """The compound of a name that counts its anions: manganese dioxide."""
    if anion_prefix == "sesqui":
        is_phosphorus_sulfide = (cation, anion.formula) == ("P", "S")
        return "P4S3" if is_phosphorus_sulfide else f"{cation}2{anion.formula}3"
    count = _anion_count(anion_prefix)
    anions = repeated(anion.formula, count)
    if cation_count:
        return repeated(cation, cation_count) + anions

    # Antimony trioxide is Sb2O3, as the count of the metal is often left out.
    sold = _sold_binaries(cation, anion)
    candidates = sold + _binaries_by_charge(cation, anion)
    fitting = [formula for formula in candidates if atoms_of(formula)[anion.formula] == count]
    if count > 2 and anion.charge * count / 2 in STATES[cation].bottled:
        fitting.append(f"{cation}2{anions}")
    return min(fitting, key=lambda formula: (formula not in sold, len(formula)), default=cation + anions)
