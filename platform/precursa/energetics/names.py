"""How a chemist writes the formula of a phase: BaY2CuO5, Li3Fe2(PO4)3, LiOH, BaO2."""

from collections.abc import Mapping

from precursa.chemistry.acronyms import is_acronym
from precursa.chemistry.elements import ALKALI, GAS_FORMING, HALOGENS, SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.chemistry.wording import repeated
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import number_lists, texts

_ORDER = " ".join(texts("formula_order.csv", "elements").values()).split()
_ORDER += [element for element in SYMBOLS if element not in _ORDER]
_PLACE_IN_OXIDES = {element: float(place) for place, element in enumerate(_ORDER)}
# With no oxygen, the heavy main-group metals are the negative part, and the early transition metals the positive.
_PLACE_WITHOUT_OXYGEN = _PLACE_IN_OXIDES | {
    element: _PLACE_IN_OXIDES[before] + 0.5
    for element, before in texts("formula_order_without_oxygen.csv", "follows").items()
}
_OXYGENS_BY_CENTRE = number_lists("bracketed_oxoanions.csv", "oxygens")
_DIATOMIC = element_class("diatomic_elements")
_PEROXIDE_FORMERS = ALKALI | {"H"}


def phase_name(counts: Mapping[str, int]) -> tuple[str, dict[str, float]]:
    """The formula, and the atoms of the unit that it names. `counts` have no common factor."""
    if _is_written_doubled(counts):
        counts = dict.fromkeys(counts, 2)
    places = _PLACE_IN_OXIDES if "O" in counts else _PLACE_WITHOUT_OXYGEN
    ordered = {element: counts[element] for element in sorted(counts, key=places.__getitem__)}
    amounts = {element: float(count) for element, count in ordered.items()}

    rest, anions = _split_off_anion_groups(ordered)
    name = _spell(rest) + anions
    if len(rest) > 2 and ("H2O" in name or "H20" in name):  # which would read as water, or as water mistyped
        name = _spell({"H": rest["H"]} | rest) + anions
    if is_acronym(name):
        name = Formula.of(amounts).reading
    return name, amounts


def _is_written_doubled(counts: Mapping[str, int]) -> bool:
    """Whether it is a diatomic element such as O2, or a peroxide such as Li2O2."""
    if set(counts.values()) != {1}:
        return False
    if len(counts) == 1:
        return _DIATOMIC.issuperset(counts)
    return len(counts) == 2 and "O" in counts and not _PEROXIDE_FORMERS.isdisjoint(counts)


def _split_off_anion_groups(counts: dict[str, int]) -> tuple[dict[str, int], str]:
    """The atoms that are written one by one, and the text of the oxoanions or hydroxides that follow them."""
    if "O" not in counts or len(counts) <= 2 or GAS_FORMING.issuperset(counts):
        return counts, ""
    for centre, oxygens in _OXYGENS_BY_CENTRE.items():
        if centre in counts and counts["O"] / counts[centre] in oxygens:
            oxoanions = repeated(f"{centre}O{counts['O'] // counts[centre]}", counts[centre])
            halides = {element: count for element, count in counts.items() if element in HALOGENS}
            return _without(counts, centre, "O", *halides), oxoanions + _spell(halides)
    if counts.get("H") == counts["O"] and counts.keys().isdisjoint(("C", "N", "P", "S")):
        return _without(counts, "H", "O"), repeated("OH", counts["O"])
    return counts, ""


def _without(counts: Mapping[str, int], *elements: str) -> dict[str, int]:
    return {element: count for element, count in counts.items() if element not in elements}


def _spell(counts: Mapping[str, int]) -> str:
    return "".join([f"{element}{count}" if count > 1 else element for element, count in counts.items()])
