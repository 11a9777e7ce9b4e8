"""Which reagents are real, and which ordinary ones a chemist can buy. All tables here are model-labelled."""

from collections.abc import Iterator, Mapping
from functools import cache

from precursa.chemistry.elements import ALKALI, HALOGENS, INDEX, RADIOACTIVE, RARE_EARTHS, STATES
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.wording import salt_formula

# One paper alone is as likely a slip of the text miner as a reagent.
LEAST_SUPPORT = 2
_NEUTRAL = 1e-3  # the charge that rounded amounts can leave

_RARE_EARTHS = " ".join(sorted(RARE_EARTHS - RADIOACTIVE, key=INDEX.__getitem__))
_ALKALI = " ".join(sorted(ALKALI, key=INDEX.__getitem__))
_NONMETALS = frozenset({"H", "C", "N", "O", "P", "S", *HALOGENS})
# The most electronegative first: in a compound, the first of these that it holds is an anion.
_ANION = {"O": -2, **dict.fromkeys(sorted(HALOGENS), -1), "N": -3, "S": -2, "Se": -2}

# Salts by anion, its charge, and the charge of the cations.
_SALTS = {
    ("O", 2): {
        1: "Li Na Ag Cu",
        2: "Be Mg Ca Sr Ba Ti V Nb Mn Fe Co Ni Cu Zn Cd Hg Pd Sn Pb Si",
        3: "B Al Ga In Tl As Sb Bi Ti V Cr Mn Fe Co Ni Rh Au Sc Y La Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu",
        4: "Si Ge Sn Pb Se Te Ti Zr Hf V Nb Cr Mo W Mn Tc Re Ru Os Rh Ir Pt Ce Th U Np Pu Am Cm",
        5: "P As Sb V Nb Ta",
        6: "Te Cr Mo W Re U",
        7: "Re",
    },
    ("CO3", 2): {1: f"{_ALKALI} Ag Tl", 2: "Mg Ca Sr Ba Ra Mn Co Ni Zn Cd Pb", 3: "Y La Ce Pr Nd Sm Eu Gd"},
    ("OH", 1): {1: _ALKALI, 2: "Mg Ca Sr Ba Co Ni Cu Zn Cd", 3: "Al In Bi Y La Nd", 4: "Zr", 6: "Te"},
    ("NO3", 1): {
        1: f"{_ALKALI} Ag Tl",
        2: "Mg Ca Sr Ba Mn Co Ni Cu Zn Cd Hg Pd Pb",
        3: f"Al Ga In Bi Cr Fe Rh {_RARE_EARTHS}",
        4: "Zr Th",
    },
    ("CH3COO", 1): {1: "Li Na K", 2: "Mg Ca Sr Ba Mn Co Ni Cu Zn Pb"},
    ("C2O4", 2): {2: "Mn Fe Co Ni"},
    ("SO4", 2): {1: _ALKALI, 2: "Mg Ca Sr Ba Mn Fe Co Ni Cu Zn Pb"},
    ("F", 1): {
        1: f"{_ALKALI} Ag Tl",
        2: "Be Mg Ca Sr Ba Mn Fe Co Ni Cu Zn Cd Sn Pb Eu",
        3: f"Al Ga In Sb Bi Ti V Cr Mn Fe {_RARE_EARTHS}",
        4: "Zr Hf Th U",
    },
    ("Cl", 1): {
        1: f"{_ALKALI} Cu Ag Tl",
        2: "Mg Ca Sr Ba Mn Fe Co Ni Cu Zn Cd Hg Pd Sn Pb",
        3: f"Al In Sb Bi Cr Fe Ru {_RARE_EARTHS}",
        4: "Zr Hf Te",
        5: "Nb Ta",
    },
    ("Br", 1): {1: f"{_ALKALI} Cu Ag Tl", 2: "Mg Ca Sr Ba Mn Co Ni Cu Zn Cd Hg Sn Pb Eu", 3: "In Sb Bi Y La Ce Gd"},
    ("I", 1): {1: f"{_ALKALI} Cu Ag Tl", 2: "Mg Ca Sr Ba Zn Cd Hg Ge Sn Pb Eu", 3: "Sb Bi La Ce"},
    ("S", 2): {
        1: "Li Na K Cu Ag",
        2: "Mg Ca Sr Ba Mn Fe Co Ni Cu Zn Cd Hg Ge Sn Pb Eu",
        3: "Al Ga In As Sb Bi Cr Y La Ce Pr Nd Sm Gd",
        4: "Si Ge Sn Ti Zr Nb Ta Mo W",
        5: "P",
    },
    ("N", 3): {1: "Li", 2: "Mg Ca Sr Ba Zn", 3: "B Al Ga Ti Zr Hf V Nb Ta Cr La Ce Eu", 4: "Si Ge"},
    ("H", 1): {1: "Li Na", 2: "Mg Ca Sr Ba Ti Zr"},
}
_ELEMENTS = f"""
{_ALKALI} Be Mg Ca Sr Ba B Al Ga In Tl C Si Ge Sn Pb P As Sb Bi S Se Te I Ti Zr Hf V Nb Ta Cr Mo W Mn Re Fe Ru Os Co Rh
Ir Ni Pd Pt Cu Ag Au Zn Cd Hg Th U {_RARE_EARTHS}
"""
_OTHER_ORDINARY = """
Pr6O11 Tb4O7 Fe3O4 Co3O4 Mn3O4 Pb3O4 U3O8 Sb2O4 Li2O2 Na2O2 KO2 SrO2 BaO2 NaHCO3 KHCO3 Mg5(CO3)4(OH)2 Cu2CO3(OH)2
Ni3CO3(OH)4 Zn5(CO3)2(OH)6 (BiO)2CO3 FeOOH MnOOH AlOOH ZrO(NO3)2 UO2(NO3)2 H3BO3 H3PO4 NH4H2PO4 (NH4)2HPO4 NH4H2AsO4
NH4VO3 (NH4)6Mo7O24 H2WO4 NH4ReO4 (NH4)2SO4 NH4F NH4HF2 NH4Cl NH4Br NH4I
"""
# Real, although charge balance or a single paper would not show it.
_ALSO_REAL = """
Ti(OC4H9)4 Ti(OC3H7)4 Zr(OC4H9)4 Zr(OC3H7)4 Al(OC3H7)3 Si(OC2H5)4 Nb(OC2H5)5 Ta(OC2H5)5 FeC6H5O7 (NH4)2Ce(NO3)6
C6H8O7 CO(NH2)2 CS(NH2)2 C3H6N6 NH4NO3 CH3NH3Cl CH3NH3Br CH3NH3I CaO2 MgO2 RbO2 NaBiO3 KMnO4 CuCN YBa2Cu3O7 LiNiO2
SrCoO3 SrFeO3 FeS2 CoS2 CrS P4S3 Rb2S3 K2S3 GaSe InSe MoBr2 MoI2 Mn2N Fe2N Fe3N Ta3N5 Tb7O12 Br2 HAuCl4 H2PtCl6 VOSO4
VOPO4 BiOI MgHPO4 SrHPO4 BaHPO4 RbH2PO4 Sr2P2O7 CaC2O4 SrC2O4 BaC2O4 MgC2O4 (NH4)6H2W12O40 NH4NbO(C2O4)2 Li3PS4 Li3P
"""
# These pass the rules, but are misprints (BaCo3) or a wrong guess at a salt that a paper only names ("cobalt nitrate").
_NOT_REAL = """
Co(NO3)3 Mn(NO3)3 Fe(NO3)2 Ce(NO3)4 Cr(NO3)6 Pb(NO3)4 Co2(CO3)3 Bi2(CO3)3 Al2(CO3)3 Pb(CO3)2 Zr(CO3)2 Co(CH3COO)3
Mn(CH3COO)3 Pb(CH3COO)4 Ce(CH3COO)4 Co2(C2O4)3 Sr2C2O4 Fe2C2O4 Co(OH)3 Mn(OH)3 Mn(OH)4 Ce2O3 Ru2O3 Ti3N4 Nb3N5 TiH4
BaCo3 CaCo3 SrCo3 Na2Co3 BaCu3 MnH3C2O3 CoH3C2O3 C4H6Mn CaC6H6O4 Y2ZrO5 NiNb2O5 MgNb2O5 (NH4)2VO3 W0.5Al0.5
"""


@cache
def ordinary_reagents() -> tuple[Reagent, ...]:
    """Each element's common oxides, carbonate, hydroxide, nitrate, halides, sulfide and nitride, and the element."""
    return tuple(dict.fromkeys(map(reagent, [*_salts(), *_ELEMENTS.split(), *_OTHER_ORDINARY.split()])))


def is_real(one: Reagent, support: int) -> bool:
    """Whether a reagent that `support` papers are said to use exists, rather than being an error of text mining."""
    if one in _verdicts():
        return _verdicts()[one]
    return support >= LEAST_SUPPORT and _can_be_neutral(one.amounts)


@cache
def _verdicts() -> dict[Reagent, bool]:
    real = dict.fromkeys((*ordinary_reagents(), *map(reagent, _ALSO_REAL.split())), True)
    return real | dict.fromkeys(map(reagent, _NOT_REAL.split()), False)


def _salts() -> Iterator[str]:
    for (anion, negative), cations in _SALTS.items():
        for positive, elements in cations.items():
            yield from (salt_formula(element, positive, anion, negative) for element in elements.split())


def _can_be_neutral(amounts: Mapping[str, float]) -> bool:
    """With one metal, in a whole oxidation state; with several, in any mixture of their states."""
    anion = next((element for element in _ANION if element in amounts), None)
    if anion is None:
        return True  # an element, alloy, carbide or phosphide has no charges to go by
    totals = {0.0}
    for element, amount in amounts.items():
        totals = {total + amount * state for total in totals for state in _states(element, amounts, anion)}
    if not totals:
        return False
    if len(amounts.keys() - _NONMETALS) > 1:
        return min(totals) < _NEUTRAL and max(totals) > -_NEUTRAL
    return any(abs(total) < _NEUTRAL for total in totals)


def _states(element: str, amounts: Mapping[str, float], anion: str) -> tuple[float, ...]:
    if element == anion or element in HALOGENS:
        return (_ANION[element],)
    if element == "N":
        return (-3, 5) if amounts.get("O", 0) >= 3 * amounts["N"] else (-3,)
    if element == "C":
        # Carbonate, oxalate, formate, and the mean of acetate or acetylacetonate.
        per_carbon = amounts.get("O", 0) / amounts["C"]
        return (4,) if per_carbon > 2 else (3, 2) if per_carbon == 2 else (0, -0.8)
    return (*STATES[element].bottled, *([_ANION[element]] if element in _ANION else []))
