"""Which of its elements a reagent can shed on firing, and for what kind of target. The tables are model-labelled."""

from collections.abc import Mapping

from precursa.chemistry.elements import ALKALI, HALOGENS, RARE_EARTHS, SYMBOLS, VOLATILE

# Carbon takes the oxides of these down to the element. Any other needs an anion to go to.
_REDUCIBLE = frozenset(
    "Ag As Au Bi Cd Co Cr Cu Fe Ga Ge Hg In Ir Mn Mo Ni Os P Pb Pd Pt Re Rh Ru Sb Se Sn Te Tl W Zn".split()
)
# Their sulfates and chlorides melt or evaporate before they give an oxide.
_STABLE_SULFATE = ALKALI | {"Ca", "Sr", "Ba", "Ra", "Tl", "Pb"}
_STABLE_CHLORIDE = _STABLE_SULFATE | {"Ag", "Cd", "Hg", "Zn"} | RARE_EARTHS - {"Sc", "Ce", "Pm"}
_ANION_FORMERS = HALOGENS | {"O", "B", "C", "N", "S"}
_ANY = frozenset(SYMBOLS)


def what_a_target_must_hold(amounts: Mapping[str, float]) -> tuple[frozenset[str], frozenset[str]]:
    """For this reagent to be of use: all of the first elements, and one of the second."""
    held = frozenset(amounts)
    solids = held - VOLATILE
    oxygen, carbon, nitrogen, hydrogen, sulfur = (amounts.get(element, 0) for element in "OCNHS")
    every = solids | held & {"F", "Br", "I"}
    one_of = _ANY

    if not solids:
        # Ammonium fluoride, urea and the like are there for an element of the target; carbon also to take oxygen.
        every |= held & {"S", "Cl"}
        one_of = _ANION_FORMERS | _REDUCIBLE if held == {"C"} else held - {"H", "O"}
    elif oxygen and solids - _REDUCIBLE:
        one_of = _ANION_FORMERS

    if sulfur:
        if oxygen >= 3 * sulfur and not solids & _STABLE_SULFATE:
            one_of &= {"O", "S"}
        else:
            every |= {"S"}
    if "Cl" in amounts:
        if solids & _STABLE_CHLORIDE:
            every |= {"Cl"}
        else:
            one_of &= {"O", "Cl"}
    if nitrate(amounts):
        every |= {"O"}
    elif solids and not oxygen and hydrogen < 3 * nitrogen < 9 * sum(amounts[each] for each in solids):
        every |= {"N"}  # a nitride or an amide, but not an azide or an ammonium salt
    if carbon and solids and not oxygen:
        every |= {"C"}
    return every, one_of


def ammonium(amounts: Mapping[str, float]) -> float:
    """Moles of nitrogen that leave as NH3: that of ammonium salts, amides and amines."""
    return amounts.get("N", 0) - nitrate(amounts) if "H" in amounts else 0.0


def nitrate(amounts: Mapping[str, float]) -> float:
    """Moles of nitrogen that leave as NO2: what is not ammonium, if there is the oxygen for it."""
    nitrogen, oxygen = amounts.get("N", 0), amounts.get("O", 0)
    rest = nitrogen - amounts.get("H", 0) / 4
    if rest > 0 and oxygen >= 3 * nitrogen:
        return nitrogen  # the hydrogen of HNO3 or Bi5O(OH)9(NO3)4 is not ammonium
    return rest if rest > 0 and oxygen >= 2 * rest and oxygen > nitrogen else 0.0
