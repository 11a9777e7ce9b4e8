"""What a furnace gas can give a target, so that no reagent has to: O from O2, N from N2 or NH3, and H from H2."""

from collections.abc import Collection, Sequence

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import CURRENT_CLASSES, ElementClasses


def from_gas(elements: Collection[str], classes: ElementClasses = CURRENT_CLASSES) -> frozenset[str]:
    """The elements that a furnace gas can give to a target of these elements."""
    if "H" in elements and classes.bind_protons.isdisjoint(elements) and not classes.gas_forming.issuperset(elements):
        return classes.atmospheric | {"H"}  # a hydride
    return classes.atmospheric


def is_made_from_oxides(elements: Collection[str], classes: ElementClasses = CURRENT_CLASSES) -> bool:
    """Whether a target with no oxygen is a nitride that ammonolysis gives, as it does Ta3N5."""
    return "N" in elements and len(elements) > 1 and classes.ammonolysed.issuperset(set(elements) - {"N"})


def is_ammonolysis(elements: Collection[str], reagents: Sequence[Reagent]) -> bool:
    """Whether all the metals of a nitride come as oxides or their salts, with no carbon or urea to take the oxygen."""
    return "N" in elements and all("O" in one.elements and not one.elements <= GAS_FORMING for one in reagents)
