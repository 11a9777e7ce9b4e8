"""Anhydrous halides that suppliers sell, but that published oxide recipes seldom use. Model-labelled.

Strong fluorinating agents (AgF2, CoF3), pyrophoric halides (TiCl3) and fuming liquids (TiCl4) are left out.
"""

from functools import cache

from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.wording import salt_formula

_RARE_EARTHS = "Sc Y La Ce Pr Nd Sm Gd Tb Dy Ho Er Tm Lu"
# The cations of each halogen, by their charge.
_HALIDES = {
    "F": {2: "Cr Hg", 4: "Ti Sn", 5: "Nb Ta"},
    "Cl": {
        1: "In Au Hg",
        2: "Be V Cr Pt Eu Yb",
        3: "Ga V Mo Re Rh Ir Au",
        4: "Pt Th U",
        5: "Mo",
        6: "W",
    },
    "Br": {
        1: "In Hg",
        2: "Fe Ge Pd Pt",
        3: f"Al Ga V Cr Fe Ru Rh Au Yb {_RARE_EARTHS}",
        4: "Ti Zr Hf Sn Te Pt",
        5: "Nb Ta",
    },
    "I": {
        1: "In Au Hg",
        2: "Cr Mn Fe Co Ni Pd Pt Sm Yb",
        3: f"Al Ga In As Ru Rh {_RARE_EARTHS}",
        4: "Ti Zr Hf Ge Sn Te Pt",
        5: "Nb Ta",
    },
}


@cache
def less_common_halides() -> tuple[Reagent, ...]:
    """The halides that a route may use although the model does not know them."""
    return tuple(
        reagent(salt_formula(cation, charge, halogen, 1))
        for halogen, by_charge in _HALIDES.items()
        for charge, cations in by_charge.items()
        for cation in cations.split()
    )
