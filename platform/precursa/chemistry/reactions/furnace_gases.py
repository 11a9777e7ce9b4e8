"""What a furnace gas can give a target, so that no reagent has to: O from O2, N from N2 or NH3, and H from H2."""

from collections.abc import Collection, Sequence

from precursa.chemistry.elements import ATMOSPHERIC, HALOGENS, VOLATILE
from precursa.chemistry.reagents.identity import Reagent

_PROTONS = HALOGENS | {"O", "C", "S"}  # beside these, hydrogen is in a hydroxide, an acid or an organic ion
_WITH_HYDROGEN = ATMOSPHERIC | {"H"}
# Model-labelled: NH3 takes all the oxygen from the oxides of these, below about 1100 °C.
AMMONOLYSED = frozenset("V Nb Ta Cr Mo W Re Fe Co Ni Ga In Ge".split())


def from_gas(elements: Collection[str]) -> frozenset[str]:
    """For a target of these elements."""
    is_hydride = "H" in elements and _PROTONS.isdisjoint(elements) and not VOLATILE.issuperset(elements)
    return _WITH_HYDROGEN if is_hydride else ATMOSPHERIC


def is_made_from_oxides(elements: Collection[str]) -> bool:
    """Whether a target with no oxygen is a nitride that ammonolysis gives, as it does Ta3N5."""
    return "N" in elements and len(elements) > 1 and AMMONOLYSED.issuperset(set(elements) - {"N"})


def is_ammonolysis(elements: Collection[str], reagents: Sequence[Reagent]) -> bool:
    """Whether all the metals of a nitride come as oxides or their salts, with no carbon or urea to take the oxygen."""
    return "N" in elements and all("O" in one.elements and not one.elements <= VOLATILE for one in reagents)
