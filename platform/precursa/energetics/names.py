"""How a chemist writes the formula of a phase: BaY2CuO5, Li3Fe2(PO4)3, LiOH, BaO2."""

from collections.abc import Mapping

from precursa.chemistry.acronyms import is_acronym
from precursa.chemistry.elements import ALKALI, HALOGENS, SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.chemistry.wording import repeated

# Large cations, then the others by rising charge and electronegativity, then the anions. Model-labelled.
_WRITTEN = """
Cs Rb K Na Li Ba Sr Ca La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Y Ac Th Pa U Np Pu Tl Pb Bi Ag Cd Hg Mg Be Sc Zr Hf
Zn Ni Co Mn Fe Cu Cr Ti Al Ga In V Nb Ta Mo W Tc Re Ru Os Rh Ir Pd Pt Au Sn Ge H B Si C Sb As P Te Se S O N I Br Cl F
""".split()
_IN_OXIDES = {element: place for place, element in enumerate(dict.fromkeys([*_WRITTEN, *SYMBOLS]))}
# With no oxygen, the heavy main-group metals are the negative part, and the early transition metals the positive.
_FOLLOWS = {"Ti": "Hf", "Nb": "Hf", "Ta": "Hf", "Tl": "Au", "Pb": "Au", "Bi": "C", "N": "P", "H": "O"}
_ELSEWHERE = _IN_OXIDES | {element: _IN_OXIDES[before] + 0.5 for element, before in _FOLLOWS.items()}
# The oxygens that each centre holds in the anions that are written in brackets.
_OXOANIONS = {"P": (4, 3), "S": (4,), "C": (3,), "N": (3,), "As": (4,), "B": (3,), "Mo": (4,), "W": (4,)}
_MOLECULES = frozenset({"H", "N", "O"}) | HALOGENS


def phase_name(counts: Mapping[str, int]) -> tuple[str, dict[str, float]]:
    """The formula, and the atoms of the unit that it names. `counts` have no common factor."""
    others = counts.keys() - {"O"}
    doubled = counts.keys() <= _MOLECULES if len(counts) == 1 else (len(others) == 1 and others <= ALKALI | {"H"})
    if doubled and set(counts.values()) == {1}:
        counts = dict.fromkeys(counts, 2)  # O2 and Li2O2
    places = _IN_OXIDES if "O" in counts else _ELSEWHERE
    left = {element: counts[element] for element in sorted(counts, key=places.__getitem__)}
    amounts = {element: float(count) for element, count in left.items()}
    tail = ""
    if "O" in left and not others <= _MOLECULES | {"C", "S"} - {"H"} and len(left) > 2:
        centre = next((each for each in _OXOANIONS if each in left and left["O"] / left[each] in _OXOANIONS[each]), "")
        if centre:
            groups = left.pop(centre)
            halogens = {element: left.pop(element) for element in list(left) if element in HALOGENS}
            tail = repeated(f"{centre}O{left.pop('O') // groups}", groups) + _plain(halogens)
        elif left.get("H") == left["O"] and left.keys().isdisjoint("CNPS"):
            tail = repeated("OH", min(left.pop("H"), left.pop("O")))
    name = _plain(left) + tail
    if len(left) > 2 and ("H2O" in name or "H20" in name):  # which would read as water, or as a slip for it
        name = _plain({"H": left["H"]} | left) + tail
    return Formula.of(amounts).reading if is_acronym(name) else name, amounts


def _plain(counts: Mapping[str, int]) -> str:
    return "".join(element + str(count) * (count > 1) for element, count in counts.items())
