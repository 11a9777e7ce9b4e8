"""The targets that every benchmark times, and a shelf."""

import random
from collections.abc import Iterator
from itertools import islice

ALKALI = "Li Na K"
ALKALINE = "Ca Sr Ba"
RARE_EARTH = "La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Y"
DIVALENT = "Mg Mn Fe Co Ni Cu Zn"
TRIVALENT = "Al Ga In Sc Cr Mn Fe Co"
TETRAVALENT = "Ti Zr Hf Sn Ge Mn Ru"
PENTAVALENT = "V Nb Ta Sb"

_SHELF = """
Li2CO3 Na2CO3 K2CO3 CaCO3 SrCO3 BaCO3 MgO Al2O3 SiO2 TiO2 V2O5 Cr2O3 MnO2 Fe2O3 Co3O4 NiO CuO ZnO ZrO2 Nb2O5 MoO3
WO3 Ta2O5 Y2O3 La2O3 CeO2 Nd2O3 Eu2O3 Bi2O3 NH4H2PO4
"""
SHELF = _SHELF.split()

# Share of the targets, then each site as (elements, what may substitute there, atoms), then the rest of the formula.
FAMILIES = (
    (22, [(ALKALINE + " Pb", RARE_EARTH, 1), (TETRAVALENT, f"{TRIVALENT} {PENTAVALENT}", 1)], "O3"),
    (15, [(RARE_EARTH + " Bi", ALKALINE, 1), (TRIVALENT, f"{DIVALENT} {TETRAVALENT}", 1)], "O3"),
    (9, [(DIVALENT, DIVALENT, 1), (TRIVALENT, f"{TRIVALENT} {RARE_EARTH}", 2)], "O4"),
    (7, [(ALKALI, ALKALI, 1), ("Co Ni Mn Fe Cr", f"{DIVALENT} Al Ti", 1)], "O2"),
    (7, [(RARE_EARTH, RARE_EARTH, 3), ("Al Ga Fe", TRIVALENT, 5)], "O12"),
    (7, [(RARE_EARTH + " Bi", ALKALINE, 2), (TETRAVALENT, PENTAVALENT, 2)], "O7"),
    (6, [(ALKALINE, RARE_EARTH, 2), (DIVALENT, DIVALENT, 1), ("Mo W Te", PENTAVALENT, 1)], "O6"),
    (4, [(ALKALI, ALKALINE, 1), (PENTAVALENT, TETRAVALENT, 1)], "O3"),
    (3, [(ALKALINE, RARE_EARTH, 2), ("Mg Zn", DIVALENT, 1)], "Si2O7"),
    (5, [(ALKALI, ALKALI, 1), (f"{DIVALENT} {ALKALINE}", f"{DIVALENT} {RARE_EARTH}", 1)], "PO4"),
    (3, [(ALKALI, ALKALI, 3), ("V Ti Fe Cr Sc", TRIVALENT, 2)], "(PO4)3"),
    (3, [("Cu Ag", "Cu Ag Zn Li", 1), ("In Ga Cr Fe Sb Bi", TRIVALENT, 1)], "S2"),
    (2, [("Bi Sb In", f"Bi Sb Cu Sn {RARE_EARTH}", 2)], "Se3"),
    (1, [("Pb Sn Ge Cd", f"{DIVALENT} Bi Sb Ag Na", 1)], "Te"),
    (2, [(ALKALI, ALKALI, 1), (RARE_EARTH, RARE_EARTH, 1)], "F4"),
    (1, [("Cs Rb K", "Cs Rb K Na", 1), ("Pb Ca Sr Mn", DIVALENT, 1)], "Cl3"),
    (3, [("Ti Zr Hf", "Ti Zr Nb Sc", 1), ("Ni Co Fe", "Ni Co Cu Pd", 1)], "Sn"),
)


def stream_targets(seed: int = 0) -> Iterator[str]:
    """Endless distinct formulas. Every dopant level has four decimals, as next to no published recipe does."""
    generator = random.Random(seed)
    shares = [share for share, _, _ in FAMILIES]
    seen: set[int] = set()
    while True:
        [(_, sites, rest)] = generator.choices(FAMILIES, shares)
        doped = generator.randrange(len(sites))
        formula = "".join(
            _site(generator, *site, doped=index == doped or generator.random() < 0.3)
            for index, site in enumerate(sites)
        )
        formula += rest
        if hash(formula) not in seen:
            seen.add(hash(formula))
            yield formula


def make_targets(count: int, seed: int = 0) -> list[str]:
    return list(islice(stream_targets(seed), count))


def _site(generator: random.Random, hosts: str, dopants: str, atoms: int, *, doped: bool) -> str:
    host = generator.choice(hosts.split())
    if not doped:
        return f"{host}{atoms if atoms > 1 else ''}"
    dopant = generator.choice([element for element in dopants.split() if element != host])
    level = (generator.randrange(5, 400) * 10 + generator.randrange(1, 10)) / 10_000
    return f"{host}{atoms - level:.4f}{dopant}{level:.4f}"
