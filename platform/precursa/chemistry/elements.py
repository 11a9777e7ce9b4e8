"""The elements, in the order of every per-element array, with their weights, groups and oxidation states."""

from collections.abc import Mapping
from typing import NamedTuple


def number_table(text: str) -> dict[str, float]:
    return dict(zip(text.split()[::2], map(float, text.split()[1::2]), strict=True))


# Standard atomic weights in g/mol; the conventional value where IUPAC gives an interval, and the mass number of a
# long-lived isotope where it gives none.
ATOMIC_WEIGHT = number_table("""
H 1.008 He 4.0026 Li 6.94 Be 9.01218 B 10.81 C 12.011 N 14.007 O 15.999 F 18.9984 Ne 20.1797 Na 22.98977 Mg 24.305
Al 26.98154 Si 28.085 P 30.97376 S 32.06 Cl 35.45 Ar 39.95 K 39.0983 Ca 40.078 Sc 44.95591 Ti 47.867 V 50.9415
Cr 51.9961 Mn 54.93804 Fe 55.845 Co 58.93319 Ni 58.6934 Cu 63.546 Zn 65.38 Ga 69.723 Ge 72.63 As 74.9216 Se 78.971
Br 79.904 Kr 83.798 Rb 85.4678 Sr 87.62 Y 88.90584 Zr 91.224 Nb 92.90637 Mo 95.95 Tc 99 Ru 101.07 Rh 102.9055
Pd 106.42 Ag 107.8682 Cd 112.414 In 114.818 Sn 118.71 Sb 121.76 Te 127.6 I 126.9045 Xe 131.293 Cs 132.9055
Ba 137.327 La 138.9055 Ce 140.116 Pr 140.9077 Nd 144.242 Pm 145 Sm 150.36 Eu 151.964 Gd 157.25 Tb 158.9254 Dy 162.5
Ho 164.9303 Er 167.259 Tm 168.9342 Yb 173.045 Lu 174.9668 Hf 178.486 Ta 180.9479 W 183.84 Re 186.207 Os 190.23
Ir 192.217 Pt 195.084 Au 196.9666 Hg 200.592 Tl 204.38 Pb 207.2 Bi 208.9804 Po 209 At 210 Rn 222 Fr 223 Ra 226 Ac 227
Th 232.0377 Pa 231.0359 U 238.0289 Np 237 Pu 244 Am 243 Cm 247 Bk 247 Cf 251 Es 252 Fm 257 Md 258 No 259 Lr 262
""")
SYMBOLS: tuple[str, ...] = tuple(ATOMIC_WEIGHT)
INDEX: dict[str, int] = {symbol: index for index, symbol in enumerate(SYMBOLS)}

# What a reagent may bring although the target lacks it.
VOLATILE = frozenset({"C", "H", "O", "N", "S", "F", "Cl", "Br", "I"})
# What the atmosphere may give, so that no reagent has to.
ATMOSPHERIC = frozenset({"O", "N"})

ALKALI = frozenset({"Li", "Na", "K", "Rb", "Cs"})
BASIC_METALS = ALKALI | {"Ca", "Sr", "Ba"}  # whose oxides are strong bases
HALOGENS = frozenset({"F", "Cl", "Br", "I"})
CHALCOGENS = frozenset({"S", "Se", "Te"})
NON_METALS = frozenset({"H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "As", "Se", "Br", "Te", "I"})
RARE_EARTHS = frozenset({"Sc", "Y", *SYMBOLS[INDEX["La"] : INDEX["Hf"]]})
RADIOACTIVE = frozenset({"Tc", "Pm", *SYMBOLS[INDEX["Po"] :]})

ROMAN_STATES = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6, "VII": 7, "VIII": 8}

# Model-labelled. An entry is `elements: in a bottle | in air | ladder`; see `States`.
_STATES = """
H: 1 | 1 | -1 -1.8 1;                                     He Ne Ar Kr Rn: - | 3 | 0;
Li Na K Rb Cs: 1 | 1 | 0 -3 1;                            Be Mg Ca Sr Ba Ra: 2 | 2 | 0 -2.8 2;
B: 3 | 3 | 0 -1.4 3;                                      C: 4 | 4 | -4 -1.8 0 0 4;
N: - | 5 | -3 0.4 0 1 5;                                  O: - | -2 | -2 2.4 -1 2.8 0;
F: - | -1 | -1;                                           Al: 3 | 3 | 0 -2.2 3;
Si: 4 | 4 | 0 -1.4 4;                                     P: 5 | 5 | -3 -1 0 -0.6 5;
S: 4 6 | 6 | -2 0.2 0 0.4 6;                              Cl: - | 5 7 | -1 2 7;
Sc Y La Nd Pm Gd Dy Ho Er Tm Lu Ac: 3 | 3 | 0 -2.6 3;     Ti: 2 3 4 | 4 | 0 -2 2 -1.6 3 -0.8 4;
V: 3 4 5 | 5 | 0 -1.6 2 -1 3 0 4 0.6 5;                   Cr: 3 4 6 | 3 6 | 0 -1.4 2 -1 3 1.6 6;
Mn: 2 3 4 | 2.6 4 | 0 -1.4 2 0.8 3 1.2 4 2.2 7;           Fe: 2 3 | 3 4 | 0 -0.6 2 0.4 3 1.8 4;
Co: 2 3 | 2 3.5 | 0 -0.4 2 1.2 3 1.8 4;                   Ni: 2 | 2 | 0 -0.4 2 1.6 3 2 4;
Cu: 1 2 | 1.65 2 | 0 -0.2 1 0.6 2 1.8 3;                  Zn Cd: 2 | 2 | 0 -1.2 2;
Ga In: 3 | 3 | 0 -1 3;                                    Ge: 2 4 | 4 | 0 -0.6 4;
As: 3 5 | 3 5 | -3 -1.4 0 -0.2 3 0.8 5;                   Se: 4 6 | 4 6 | -2 0 0 0.4 4 1.6 6;
Br: - | 5 7 | -1 1.8 5;                                   Zr Hf: 4 | 4 | 0 -2 4;
Nb: 4 5 | 5 | 0 -1.6 2 -1.2 4 -0.6 5;                     Mo: 4 6 | 6 | 0 -0.8 4 0 6;
Tc Re: 4 6 7 | 6 7 | 0 -0.2 4 0.4 7;                      Ru Ir: 3 4 | 4 6 | 0 0.2 3 0.6 4 1.4 5 2 6;
Rh: 3 4 | 3 4 | 0 0.4 3 1.4 4;                            Pd: 2 | 2 4 | 0 0.4 2 1.8 4;
Ag: 1 | 1 | 0 0 1 2.2 3;                                  Sn: 2 4 | 4 | 0 -0.6 2 0 4;
Sb: 3 5 | 4 5 | -3 -1.4 0 -0.2 3 0.8 5;                   Te: 4 6 | 4 6 | -2 -0.2 0 0.2 4 1.2 6;
I: - | 5 7 | -1 0.8 5 1.8 7;                              Xe: - | 3 | 0 2.4 6;
Ce: 3 4 | 4 | 0 -2.6 3 0.6 4;                             Pr Tb: 3 4 | 3 4 | 0 -2.6 3 1.6 4;
Sm Yb: 3 | 3 | 0 -2.8 2 -1.6 3;                           Eu: 2 3 | 3 | 0 -2.8 2 -0.6 3;
Ta: 5 | 5 | 0 -1.4 5;                                     W: 4 6 | 6 | 0 -0.6 4 -0.2 6;
Os: 4 | 4 6 | 0 0.2 4 1 6 1.6 8;                          Pt: 2 4 | 2 4 | 0 0.6 2 1.2 4;
Au: 1 3 | 3 | 0 0.8 1 1.4 3;                              Hg: 1 2 | 2 | 0 0 2;
Tl: 1 3 | 1 3 | 0 -0.8 1 1.2 3;                           Pb: 2 4 | 2 4 | 0 -0.6 2 1.6 4;
Bi: 3 | 3 5 | 0 -0.2 3 2 5;                               Po: - | 3 | 0 0.4 4;
At: - | 3 | -1 0.8 5 1.8 7;                               Fr: - | 1 | 0 -3 1;
Th: 4 | 4 | 0 -2.4 4;                                     Pa: 5 | 3 | 0 -2 3 -1.6 4 0.2 6;
U: 4 6 | 5 6 | 0 -2 3 -1.6 4 0.2 6;                       Np: 4 5 | 4 6 | 0 -2 3 -1.6 4 0.2 6;
Pu: 3 4 | 4 6 | 0 -2 3 0 4;                               Am Cm: 3 4 | 3 | 0 -2.2 3 1.8 4;
Bk Cf Es Fm Md No Lr: - | 3 | 0 -2.2 3 1.8 4;
"""


class States(NamedTuple):
    """An element's oxidation states."""

    bottled: tuple[float, ...]  # as a cation, in compounds that keep on a shelf
    in_air: tuple[float, ...]  # the lowest and the highest mean state at firing temperatures, or the only one
    # "0 -0.6 2 0.4 3" is state 0, then 2 above -0.6 V, then 3 above 0.4 V. The potentials only order the steps as they
    # occur in solids. Stored models take the ladders as inputs, so a change to one is a change of bundle format.
    ladder: tuple[float, ...]


STATES: dict[str, States] = {
    symbol: States(*(tuple(float(word) for word in column.split() if word != "-") for column in columns.split("|")))
    for symbols, columns in (entry.split(":") for entry in _STATES.split(";")[:-1])
    for symbol in symbols.split()
}


def molar_mass_g_mol(amounts: Mapping[str, float]) -> float:
    return sum([ATOMIC_WEIGHT[element] * amount for element, amount in amounts.items()])
