"""What one entry of `exclude` rules out: an element, a kind of reagent such as the nitrates, or one reagent."""

import re
from collections.abc import Callable, Set

from precursa.chemistry.elements import GAS_FORMING, HALOGENS, NON_METALS
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import nitrate

_Test = Callable[[Reagent], bool]


def _spelled(pattern: str) -> _Test:
    """A test for a pattern in a reagent's usual spelling, which shows groups that its composition does not."""
    return lambda one: re.search(pattern, one.name) is not None


def _anion(element: str) -> _Test:
    """A test for an element as the bare anion: a sulfate is no sulfide, while an oxychloride is a chloride."""
    has_oxoanion = _spelled(rf"{element}\d*O[3-9]")
    return lambda one: len(one.elements) > 1 and element in one.elements and not has_oxoanion(one)


def _compound_of(element: str, *, without: Set[str]) -> _Test:
    """A test for a compound of an element that holds none of the elements in `without`."""
    return lambda one: len(one.elements) > 1 and element in one.elements and one.elements.isdisjoint(without)


def _is_organic(one: Reagent) -> bool:
    return "C2O4" in one.name or ({"C", "H"} <= one.elements and "CO3" not in one.name)


# Each kind, after the words and formulas that name it.
_KINDS: dict[str, _Test] = {
    "nitrate NO3": lambda one: nitrate(one.amounts) > 0,
    "carbonate CO3": _spelled(r"CO3"),
    "bicarbonate HCO3": _spelled(r"HCO3"),
    "hydroxide OH": _spelled(r"\(OH\)|(?<!CO)(?<!H[35])OH$"),
    "sulfate sulphate SO4": _spelled(r"SO4"),
    "phosphate PO4": lambda one: {"P", "O"} < one.elements,
    "ammonium NH4": _spelled(r"NH4"),
    "acetate CH3COO CH3CO2 C2H3O2 OAc": _spelled(r"CH3COO"),
    "oxalate C2O4": _spelled(r"C2O4"),
    "alkoxide": _spelled(r"\(OC\d?H\d+\)"),
    "organic": _is_organic,
    "cyanide CN": _spelled(r"CN(?![\da-zH])"),
    "azide": _spelled(r"\(N3\)|^(Li|Na|K|Rb|Cs)N3$"),
    "peroxide": _spelled(r"^(H|Li|Na|K|Rb|Cs)2O2$|^(Na|K|Rb|Cs|Mg|Ca|Sr|Ba|Zn|Cd)O2$"),
    "oxide": _compound_of("O", without=GAS_FORMING - {"O"}),
    "halide halogen": lambda one: not HALOGENS.isdisjoint(one.elements),
    "fluoride": _anion("F"),
    "chloride": _anion("Cl"),
    "bromide": _anion("Br"),
    "iodide": _anion("I"),
    "sulfide sulphide": _anion("S"),
    "selenide": _anion("Se"),
    "nitride": _compound_of("N", without={"O", "C", "H"}),
    "carbide": _compound_of("C", without={"O", "N", "H"}),
    "hydride": _compound_of("H", without=GAS_FORMING - {"H"}),
    "metal": lambda one: one.elements.isdisjoint(NON_METALS),
    "element": lambda one: len(one.elements) == 1,
}
KINDS = {names.split()[0]: test for names, test in _KINDS.items()}
_KIND_NAMED = {name: names.split()[0] for names in _KINDS for name in names.split()}
_DECORATION = re.compile(
    r"^(?:all|any|no)\s+|\s+(?:salts?|compounds?)$|[()\[\]]|[\s^]*(?:(?<=[\d\s^)])[1-3])?[-−+]$|[²³]?[⁻⁺]"
)


def kind_named(text: str) -> str | None:
    """The key of `KINDS` that `text` names, if any.

    >>> kind_named("Nitrates"), kind_named("CO3^2-"), kind_named("NH4+"), kind_named("BaCO3")
    ('nitrate', 'carbonate', 'ammonium', None)
    """
    bare = _DECORATION.sub("", text.translate(str.maketrans("₂₃₄", "234")))
    return _KIND_NAMED.get(bare) or _KIND_NAMED.get(bare.lower().removesuffix("s"))
