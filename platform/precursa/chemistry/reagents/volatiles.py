"""Which of its elements a reagent can shed on firing, and for what kind of target."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from precursa.chemistry.elements import ATMOSPHERIC, SYMBOLS
from precursa.knowledge.elements import element_class


@dataclass(frozen=True, slots=True)
class ElementClasses:
    """The classes of elements that decide which reagents suit a target. `knowledge/element_classes/` explains them.

    The rules take them as an argument, because stored models go by a frozen copy: see `features/frozen.py`.
    """

    all_elements: frozenset[str]
    atmospheric: frozenset[str]
    gas_forming: frozenset[str]
    retained_halogens: frozenset[str]
    reduced_by_carbon: frozenset[str]
    anion_formers: frozenset[str]
    stable_sulfates: frozenset[str]
    stable_chlorides: frozenset[str]
    bind_protons: frozenset[str]
    usually_from_oxides: frozenset[str]
    made_with_carbon: frozenset[str]
    ammonolysed: frozenset[str]


def _read_classes() -> ElementClasses:
    classes = {"all_elements": frozenset(SYMBOLS), "atmospheric": ATMOSPHERIC}
    for field in fields(ElementClasses):
        if field.name not in classes:
            classes[field.name] = element_class(field.name)
    return ElementClasses(**classes)


CURRENT_CLASSES = _read_classes()


def what_a_target_must_hold(
    amounts: Mapping[str, float], classes: ElementClasses = CURRENT_CLASSES
) -> tuple[frozenset[str], frozenset[str]]:
    """The elements of which a target must hold all, and those of which it must hold one, for a reagent to suit it.

    `amounts` is the composition of the anhydrous reagent.
    """
    elements = frozenset(amounts)
    solids = elements - classes.gas_forming
    all_of = solids | (elements & classes.retained_halogens)
    one_of = classes.all_elements

    if not solids:
        # Ammonium fluoride, urea and the like are there for an element of the target; carbon also to take oxygen.
        all_of |= elements & {"S", "Cl"}
        one_of = elements - {"H", "O"}
        if elements == {"C"}:
            one_of = classes.anion_formers | classes.reduced_by_carbon
    elif "O" in elements and not solids <= classes.reduced_by_carbon:
        one_of = classes.anion_formers

    if "S" in elements:
        is_sulfate = amounts.get("O", 0) >= 3 * amounts["S"]
        if is_sulfate and solids.isdisjoint(classes.stable_sulfates):
            one_of &= {"O", "S"}
        else:
            all_of |= {"S"}
    if "Cl" in elements:
        if solids.isdisjoint(classes.stable_chlorides):
            one_of &= {"O", "Cl"}
        else:
            all_of |= {"Cl"}
    if nitrate(amounts):
        all_of |= {"O"}
    if solids and "O" not in elements:
        if _is_nitride_or_amide(amounts, solids):
            all_of |= {"N"}
        if "C" in elements:
            all_of |= {"C"}
    return all_of, one_of


def _is_nitride_or_amide(amounts: Mapping[str, float], solids: frozenset[str]) -> bool:
    """Whether a reagent with no oxygen keeps its nitrogen, as an ammonium salt or an azide does not."""
    if "N" not in amounts:
        return False
    is_ammonium_salt = amounts.get("H", 0) >= 3 * amounts["N"]
    is_azide = amounts["N"] >= 3 * sum(amounts[element] for element in solids)
    return not is_ammonium_salt and not is_azide


def ammonium(amounts: Mapping[str, float]) -> float:
    """Moles of nitrogen that leave as NH3: that of ammonium salts, amides and amines."""
    if "H" not in amounts:
        return 0.0
    return amounts.get("N", 0) - nitrate(amounts)


def nitrate(amounts: Mapping[str, float]) -> float:
    """Moles of nitrogen that leave as NO2: what is not ammonium, if there is the oxygen for it."""
    if "N" not in amounts:
        return 0.0
    nitrogen, oxygen = amounts["N"], amounts.get("O", 0)
    not_ammonium = nitrogen - amounts.get("H", 0) / 4
    if not_ammonium <= 0:
        return 0.0
    if oxygen >= 3 * nitrogen:
        return nitrogen  # the hydrogen of HNO3 or Bi5O(OH)9(NO3)4 is not ammonium
    if oxygen >= 2 * not_ammonium and oxygen > nitrogen:
        return not_ammonium
    return 0.0
