"""What is on the shelf, and the form in which a reagent is usually sold. The tables are model-labelled."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from precursa.chemistry.elements import RARE_EARTHS, molar_mass_g_mol
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError

LEAST_PURITY = 1e-4  # no solution is sold thinner than this
_USUAL_HYDRATES = """
Mg(NO3)2·6 Ca(NO3)2·4 Al(NO3)3·9 Cr(NO3)3·9 Mn(NO3)2·4 Fe(NO3)3·9 Co(NO3)2·6 Ni(NO3)2·6 Cu(NO3)2·3 Zn(NO3)2·6
Cd(NO3)2·4 Bi(NO3)3·5 Zr(NO3)4·5 Th(NO3)4·4 UO2(NO3)2·6 Hg(NO3)2·1 Pd(NO3)2·2 Be(NO3)2·4 Tl(NO3)3·3
Y(NO3)3·6 La(NO3)3·6 Ce(NO3)3·6 Pr(NO3)3·6 Nd(NO3)3·6 Sm(NO3)3·6 Eu(NO3)3·6 Gd(NO3)3·6 Tb(NO3)3·6 Dy(NO3)3·5
Ho(NO3)3·5 Er(NO3)3·5 Tm(NO3)3·5 Yb(NO3)3·5
LiCH3COO·2 Mg(CH3COO)2·4 Ca(CH3COO)2·1 Mn(CH3COO)2·4 Mn(CH3COO)3·2 Co(CH3COO)2·4 Ni(CH3COO)2·4 Cu(CH3COO)2·1
Zn(CH3COO)2·2 Cd(CH3COO)2·2 Pb(CH3COO)2·3 UO2(CH3COO)2·2
FeC2O4·2 Fe2(C2O4)3·6 MnC2O4·2 CoC2O4·2 NiC2O4·2 ZnC2O4·2 MgC2O4·2 CaC2O4·1 K2C2O4·1 H2C2O4·2 (NH4)2C2O4·1
LiOH·1 Sr(OH)2·8 Ba(OH)2·8 CsOH·1 Mg5(CO3)4(OH)2·4 Ni3CO3(OH)4·4 C6H8O7·1
FePO4·2 Fe3(PO4)2·8 Co3(PO4)2·8 Zn3(PO4)2·4 MgHPO4·3 Ca(H2PO4)2·1 MnPO4·1 NH4MnPO4·1 NH4FePO4·1 NH4CoPO4·1 (NH4)3PO4·3
(NH4)6Mo7O24·4 (NH4)10W12O41·5 (NH4)10H2W12O42·4 (NH4)2Fe(SO4)2·6 NH4Al(SO4)2·12 Na2MoO4·2 Na2WO4·2
FeSO4·7 CoSO4·7 NiSO4·6 CuSO4·5 ZnSO4·7 MnSO4·1 Al2(SO4)3·18
MgCl2·6 SrCl2·6 BaCl2·2 MnCl2·4 FeCl2·4 FeCl3·6 CoCl2·6 NiCl2·6 CuCl2·2 SnCl2·2 CrCl3·6 ZrOCl2·8 HfOCl2·8
HAuCl4·3 H2PtCl6·6
"""
# Sold with an amount of water, or of hydroxide, that differs from batch to batch.
_VARIABLE = """
ZrO(NO3)2 Ga(NO3)3 In(NO3)3 Sc(NO3)3 Lu(NO3)3 Rh(NO3)3 Sr(CH3COO)2 NH4NbO(C2O4)2 (NH4)6H2W12O40 H3PW12O40 H3PMo12O40
CoCO3 NiCO3 MgCO3 ZnCO3 CuCO3 Zr(OH)4 Ti(OH)4 H2SiO3 RuCl3 IrCl3 RhCl3 VOSO4 KOH RbOH
Co5(CO3)2(OH)6 Ni5(CO3)2(OH)6 Mg2CO3(OH)2 Fe(OH)3 Sn(OH)4 H2TiO3 H4SiO4 H2MoO4
"""
# `Li2CO3 (99%)` and `Mn(NO3)2 (50% solution)`, but not `TiO2 (20% rutile)`.
_STATED_PURITY = re.compile(
    r"(?<![\d.])(?<!\d,)(?:(9\d(?:\.\d+)?)\+? ?%|(\d\d?(?:\.\d+)?) ?% ?(?:solution|aq|in water))"
)
_RARE_EARTH_SALTS = ("{}2(CO3)3", "{}2(C2O4)3", "{}(CH3COO)3", "{}Cl3", "{}2(SO4)3")
VARIABLE_WATER = {*_VARIABLE.split(), *(salt.format(one) for salt in _RARE_EARTH_SALTS for one in RARE_EARTHS - {"Sc"})}
_USUAL_WATER = dict(entry.split("·") for entry in _USUAL_HYDRATES.split())


@dataclass(frozen=True, slots=True)
class Bottle:
    form: str  # as on the label, hydrate water included
    purity: float = 1.0  # by mass; if none is given, that in the form

    def __post_init__(self) -> None:
        reagent(self.form)
        if self.purity == 1 and (stated := _STATED_PURITY.search(self.form)):
            object.__setattr__(self, "purity", round(float(stated[1] or stated[2]) / 100, 12))
        if not LEAST_PURITY <= self.purity <= 1:
            raise InputError(f"the purity of {self.form} must be from 0.01% to 100%, not {100 * self.purity:g}%")

    @property
    def reagent(self) -> Reagent:
        return reagent(self.form)


class Stock:
    """The bottles on a shelf. Of two bottles of one reagent, the first is used."""

    def __init__(self, bottles: Iterable[Bottle]) -> None:
        self.bottles = tuple(bottles)
        self._by_reagent = {bottle.reagent: bottle for bottle in reversed(self.bottles)}
        self.reagents = frozenset(self._by_reagent)

    def bottle(self, wanted: Reagent) -> Bottle | None:
        return self._by_reagent.get(wanted)


def usual_hydrate(one: Reagent) -> str | None:
    """The hydrate in which a reagent is usually sold, such as Co(NO3)2·6H2O."""
    water = _USUAL_WATER.get(one.name)
    return None if water is None else f"{one.name}·{'' if water == '1' else water}H2O"


@lru_cache(maxsize=4096)
def form_parts(form: str) -> tuple[float, float]:
    """Moles of the anhydrous reagent, and of water, in one mole of `form`: (2, 0) for P4O10, (1, 1) for LiOH·H2O."""
    written, dry = parse_target(form), reagent(form).amounts
    if written.unknown:
        raise InputError(f"{form} does not say how much water it holds; give the number from its assay")
    marker = min(dry, key=lambda element: element in ("H", "O"))
    scale = written.anhydrous().amounts[marker] / dry[marker]
    return scale, round((written.amounts.get("H", 0) - scale * dry.get("H", 0)) / 2, 9)


def form_mass_g_mol(form: str) -> float:
    scale, water = form_parts(form)
    return scale * molar_mass_g_mol(reagent(form).amounts) + water * molar_mass_g_mol({"H": 2, "O": 1})
