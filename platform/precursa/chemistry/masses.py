"""Molar masses."""

from collections.abc import Mapping

# Standard atomic weights in g/mol; the conventional value where IUPAC gives an interval, and the mass number of a
# long-lived isotope where it gives none.
_WEIGHTS = """
H 1.008 He 4.0026 Li 6.94 Be 9.01218 B 10.81 C 12.011 N 14.007 O 15.999 F 18.9984 Ne 20.1797 Na 22.98977 Mg 24.305
Al 26.98154 Si 28.085 P 30.97376 S 32.06 Cl 35.45 Ar 39.95 K 39.0983 Ca 40.078 Sc 44.95591 Ti 47.867 V 50.9415
Cr 51.9961 Mn 54.93804 Fe 55.845 Co 58.93319 Ni 58.6934 Cu 63.546 Zn 65.38 Ga 69.723 Ge 72.63 As 74.9216 Se 78.971
Br 79.904 Kr 83.798 Rb 85.4678 Sr 87.62 Y 88.90584 Zr 91.224 Nb 92.90637 Mo 95.95 Tc 99 Ru 101.07 Rh 102.9055
Pd 106.42 Ag 107.8682 Cd 112.414 In 114.818 Sn 118.71 Sb 121.76 Te 127.6 I 126.9045 Xe 131.293 Cs 132.9055
Ba 137.327 La 138.9055 Ce 140.116 Pr 140.9077 Nd 144.242 Pm 145 Sm 150.36 Eu 151.964 Gd 157.25 Tb 158.9254 Dy 162.5
Ho 164.9303 Er 167.259 Tm 168.9342 Yb 173.045 Lu 174.9668 Hf 178.486 Ta 180.9479 W 183.84 Re 186.207 Os 190.23
Ir 192.217 Pt 195.084 Au 196.9666 Hg 200.592 Tl 204.38 Pb 207.2 Bi 208.9804 Po 209 At 210 Rn 222 Fr 223 Ra 226 Ac 227
Th 232.0377 Pa 231.0359 U 238.0289 Np 237 Pu 244 Am 243 Cm 247 Bk 247 Cf 251 Es 252 Fm 257 Md 258 No 259 Lr 262
"""
_FIELDS = _WEIGHTS.split()
ATOMIC_WEIGHT: dict[str, float] = dict(zip(_FIELDS[::2], map(float, _FIELDS[1::2]), strict=True))


def molar_mass_g_mol(amounts: Mapping[str, float]) -> float:
    return sum(ATOMIC_WEIGHT[element] * amount for element, amount in amounts.items())
