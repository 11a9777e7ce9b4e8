"""Which of its elements a reagent can shed on firing, and for what kind of target. The tables are model-labelled."""

from collections.abc import Mapping

from precursa.chemistry.elements import BIT, HALOGENS, SYMBOLS, VOLATILE, bits


def _bits_of(names: str) -> int:
    return bits(names.split())


# Carbon takes the oxides of these down to the element. Any other needs an anion to go to.
_REDUCIBLE = _bits_of("Ag As Au Bi Cd Co Cr Cu Fe Ga Ge Hg In Ir Mn Mo Ni Os P Pb Pd Pt Re Rh Ru Sb Se Sn Te Tl W Zn")
# Their sulfates and chlorides melt or evaporate before they give an oxide.
_STABLE_SULFATE = _bits_of("Li Na K Rb Cs Ca Sr Ba Ra Tl Pb")
_STABLE_CHLORIDE = _STABLE_SULFATE | _bits_of("Ag Cd Hg Zn Y La Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu")

_EVERY = bits(SYMBOLS)
_VOLATILE = bits(VOLATILE)
_OXYGEN = BIT["O"]
_ANION_FORMERS = bits({"O", "B", "C", "N", "S", *HALOGENS})


def demands(amounts: Mapping[str, float]) -> tuple[int, int]:
    """What a target must hold for this reagent to be of use: all of the first elements, and one of the second."""
    held = bits(amounts)
    solids = held & ~_VOLATILE
    oxygen, carbon, nitrogen, hydrogen, sulfur = (amounts.get(element, 0) for element in "OCNHS")
    every = solids | held & bits(("F", "Br", "I"))
    one_of = _EVERY

    if not solids:
        # Ammonium fluoride, urea and the like are there for an element of the target; carbon also to take oxygen.
        every |= held & bits(("S", "Cl"))
        one_of = _ANION_FORMERS | _REDUCIBLE if held == BIT["C"] else held & ~bits("HO")
    elif oxygen and solids & ~_REDUCIBLE:
        one_of = _ANION_FORMERS

    if sulfur:
        if oxygen >= 3 * sulfur and not solids & _STABLE_SULFATE:
            one_of &= _OXYGEN | BIT["S"]
        else:
            every |= BIT["S"]
    if "Cl" in amounts:
        if solids & _STABLE_CHLORIDE:
            every |= BIT["Cl"]
        else:
            one_of &= _OXYGEN | BIT["Cl"]
    if nitrate(amounts):
        every |= _OXYGEN
    elif nitrogen and solids and not oxygen and not hydrogen and nitrogen < 3 * _atoms(amounts):
        every |= BIT["N"]  # a nitride, but not an azide
    if carbon and solids and not oxygen:
        every |= BIT["C"]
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


def _atoms(amounts: Mapping[str, float]) -> float:
    return sum(amount for element, amount in amounts.items() if element not in VOLATILE)
