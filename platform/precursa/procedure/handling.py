"""How a reagent behaves on the bench and on the way up to temperature, from its elements. All is model-labelled."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, HALOGENS, NON_METALS, RARE_EARTHS, VOLATILE
from precursa.chemistry.reagents.bottles import SOLD_IN_WATER, usual_hydrate
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.energetics.melting import listed_points
from precursa.procedure.melting import OXIDE_MELTS_C, melting

REACTIVE_METALS = ALKALI | {"Ca", "Sr", "Ba", "Eu"}
# These take the oxygen of silica, and of water if they are beside a weak anion.
KEEN_METALS = REACTIVE_METALS | RARE_EARTHS | {"Mg", "Al", "U", "Th"}
_SOFT = REACTIVE_METALS | {"Ga", "In", "Tl", "Hg", "Yb"}
_STABLE_TRIHALIDES = RARE_EARTHS | {"Cr", "In", "Rh", "Ir", "Ru", "Pt", "Au", "Tl"}
_DELIQUESCENT = RARE_EARTHS | {"Li", "Mg", "Ca", "Sr", "Ba", "Zn", "In", "Mn", "Fe", "Co", "Ni", "Sn", "U", "Th"}
_HYDRIDES = {"S": "H2S", "Se": "H2Se", "Te": "H2Te", "P": "PH3", "As": "AsH3"}
_BASIC_OXIDES = ALKALI | {"Ca", "Sr", "Ba"}
_ONLY_LOSE_OXYGEN = frozenset({"Ag", "Au", "Pt", "Pd", "Hg", "Os", "Tc"})
# Reagents whose vapour fills a tube, with where it reaches one bar and a temperature at which it is safely taken up.
_VAPOURS_C = {
    "S": (445, 400), "P": (416, 400), "As": (614, 550), "Se": (685, 500), "Te": (988, 500), "I": (184, 150),
    "Br": (59, 50), "Hg": (357, 300), "P2S5": (514, 300), "P2Se5": (600, 400), "SeO2": (317, 300), "As2O3": (460, 400),
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Handling:
    with_water: str | None  # what water does to it, as a caution that follows its name
    glovebox: bool  # air or its moisture spoils it in the time that weighing takes
    dry_c: int | None  # what frees it of the water and CO2 that it picks up
    dry_mixing: bool  # it dissolves in ethanol, or reacts with it
    soft: bool  # cut or poured, not ground
    froths_c: int | None  # by when it has given off its ammonia, water or NO2
    melts_c: float | None  # if early, or sublimes
    boils_c: float | None  # if its vapour can fill a tube
    taken_up_c: float | None  # where to wait for that vapour to react


@lru_cache(maxsize=4096)
def handling(one: Reagent) -> Handling:
    metals = one.elements - VOLATILE
    hazard, halide = with_water(one.amounts), one.elements & VOLATILE <= HALOGENS and bool(one.elements & HALOGENS)
    damp = halide and bool(metals & ({"K", "Rb", "Cs"} if "F" in one.elements else _DELIQUESCENT))
    hydroxide = one.elements - ALKALI == {"O", "H"} and "Li" not in metals
    glovebox = (bool(hazard) and one.name not in ("CaO", "SrO")) or damp or hydroxide or one.elements <= RARE_EARTHS
    boils_c, taken_up_c = _VAPOURS_C.get(one.name) or _of_a_molecular_halide(one, hazard if halide else None)
    froths_c = _froths_c(one)
    soluble = bool(froths_c or usual_hydrate(one) or (halide and "F" not in one.elements) or one.name in SOLD_IN_WATER)
    return Handling(
        hazard,
        glovebox,
        None if glovebox else _dry_c(one, metals),
        bool(hazard) or glovebox or soluble or "O" not in one.elements or one.name in ("B2O3", "SeO2", "CrO3", "Re2O7"),
        one.elements <= _SOFT and len(one.elements) == 1,
        froths_c,
        _melts_c(one, metals),
        boils_c,
        taken_up_c,
    )


def with_water(amounts: Mapping[str, float]) -> str | None:
    """What water or moist air does to a compound, if that is a hazard."""
    elements = frozenset(amounts)
    metals, halogens = elements - NON_METALS, elements & HALOGENS
    if halogens and "H" not in elements and "N" not in elements:
        return _halide_with_water(amounts, halogens)
    if "O" in elements:
        strong = len(elements) == 2 and elements & (_BASIC_OXIDES | {"P"}) and not _is_stable_peroxide(amounts)
        return "reacts with water, with much heat, and is corrosive" if strong else None
    if metals & KEEN_METALS and elements - metals <= {"H", "N", "B"} and "H" in elements:
        return f"reacts with water, giving {'NH3' if 'N' in elements else 'H2'}, and can ignite"
    atoms = sum(amounts.values())
    if elements == metals:
        reactive = sum(amounts[each] for each in metals & REACTIVE_METALS) > 0.3 * atoms
        return "reacts with water and air, and can ignite" if reactive else None
    if elements - metals == {"N"} and metals & (KEEN_METALS - {"Al", "Sc"}) and amounts["N"] < 0.7 * atoms:
        return "reacts with water, giving NH3, and can ignite"
    salt_like = metals & (REACTIVE_METALS | {"Mg"}) or (metals & KEEN_METALS and "C" in elements and len(elements) == 2)
    if salt_like and elements - metals in ({"C"}, {"Si"}):
        return "reacts with water, giving a gas that can ignite"
    for anion, gas in _HYDRIDES.items():
        others = elements - {anion}
        hydrolysing = KEEN_METALS | (
            {"B", "Si", "P"} if anion in ("S", "Se", "Te") else {"Zn"} - others.difference({"Zn"})
        )
        if anion in elements and others & hydrolysing:
            return f"reacts with water, and gives toxic {gas} in moist air"
    return None


def _halide_with_water(amounts: Mapping[str, float], halogens: frozenset[str]) -> str | None:
    """A small, highly charged cation is hydrolysed, unless the halide is a salt of a complex anion."""
    cations = amounts.keys() - HALOGENS - {"O"}
    if not cations or (
        cations & REACTIVE_METALS and not (({"P", "Al"} & cations and halogens != {"F"}) or "P" in cations)
    ):
        return None
    held = sum(amounts[each] for each in halogens) / sum(amounts[each] for each in cations)
    weak = cations <= _STABLE_TRIHALIDES | {"Zr", "Hf", "Th", "U"} if "F" in halogens else cations <= _STABLE_TRIHALIDES
    least = 2 if cations & (NON_METALS | {"Be", "Xe"}) else 4 if "F" in halogens and not cations & {"Co", "Mn"} else 3
    if weak or held < least or amounts.get("O", 0) > sum(amounts[each] for each in halogens):
        return None
    return f"reacts with water, and fumes corrosive H{min(halogens)} in moist air"


def _is_stable_peroxide(amounts: Mapping[str, float]) -> bool:
    return any(amounts.get(metal, 0) == amounts["O"] / 2 for metal in ("Ca", "Sr", "Ba"))


def _of_a_molecular_halide(one: Reagent, hazard: str | None) -> tuple[float | None, float | None]:
    """What water attacks so is held together loosely, and boils not far above its melting point."""
    if not hazard or len(one.elements) != 2:
        return None, None
    melts_c = max(melting(one.amounts).temperature_c, 50)
    return (melts_c + 100, 25 * (melts_c // 25)) if melts_c < 450 else (None, None)


def _dry_c(one: Reagent, metals: frozenset[str]) -> int | None:
    if len(metals) != 1:
        return None
    if one.elements - metals == {"O"}:
        sesquioxide = metals <= RARE_EARTHS - {"Sc"} and one.amounts["O"] == 1.5 * one.amounts[min(metals)]
        return 900 if sesquioxide or one.name in ("MgO", "CaO", "SrO") else 200 if one.name == "B2O3" else None
    salt = (one.elements - metals == {"C", "O"} and "C2O4" not in one.name) or one.elements - metals <= HALOGENS
    return 200 if metals <= ALKALI and len(one.elements) > 1 and salt else None


def _froths_c(one: Reagent) -> int | None:
    amounts = one.amounts
    if nitrate(amounts):
        return 400 if one.elements <= VOLATILE else 600
    carbon, hydrogen = amounts.get("C", 0), amounts.get("H", 0)
    organic = carbon and "O" in amounts and (amounts["O"] <= 2 * carbon or "C2O4" in one.name)
    acid = hydrogen and "O" in amounts and not one.elements.isdisjoint({"P", "B", "S"})
    return 350 if organic or acid or (ammonium(amounts) and hydrogen >= 2 * amounts["N"] and _is_salt(one)) else None


def _is_salt(one: Reagent) -> bool:
    """Of ammonium or of an amine, and not an amide."""
    return not one.elements.isdisjoint(HALOGENS | {"O", "C"})


def _melts_c(one: Reagent, metals: frozenset[str]) -> float | None:
    if len(one.elements) == 1:
        points = listed_points().get(min(one.elements))
        return points.melting_c if points else None
    if len(metals) != 1 or "O" not in one.elements or metals & _ONLY_LOSE_OXYGEN:
        return None
    if metals <= ALKALI:
        return {"Li": 720, "Na": 850, "K": 890}.get(min(metals), 790) if "C" in one.elements else 450
    return OXIDE_MELTS_C.get(min(metals))
