"""Put an ion that is written after a colon on a site of its host: CaF2:0.05Eu3+ is Ca0.95Eu0.05F2.05."""

import math
from collections.abc import Mapping

from precursa.chemistry.elements import ATMOSPHERIC, HALOGENS, STATES, number_table
from precursa.chemistry.parser.charge_balance import ANION_CHARGE
from precursa.errors import InputError

# Six-coordinate radii in pm after Shannon 1976, written by a language model and not checked. A key with a charge
# overrides its element's usual radius.
_RADIUS_PM = number_table("""
Li 76 Na 102 K 138 Rb 152 Cs 167 Be 45 Mg 72 Ca 100 Sr 118 Ba 135 B 27 Al 54 Ga 62 In 80 Tl 150 Tl3 89 Si 40 Ge 53
Sn 69 Sn2 110 Pb 119 Pb4 78 P 38 As 46 Sb 76 Sb5 60 Bi 103 Bi5 76 S 29 Se 42 Te 56 Te4 97 Sc 75 Ti 61 Ti3 67 V 54
V3 64 V4 58 Cr 62 Cr2 80 Cr4 55 Cr6 44 Mn 83 Mn3 65 Mn4 53 Mn5 48 Fe 65 Fe2 78 Co 75 Co3 61 Ni 69 Cu 73 Cu1 77 Zn 74
Y 90 Zr 72 Nb 64 Mo 59 Ru 62 Rh 67 Pd 86 Ag 115 Cd 95 Hf 71 Ta 64 W 60 Re 55 Os 63 Ir 63 Pt 63 Au 137 Au3 85 Hg 102
La 103 Ce 101 Ce4 87 Pr 99 Pr4 85 Nd 98 Pm 97 Sm 96 Sm2 117 Eu 95 Eu2 117 Gd 94 Tb 92 Tb4 76 Dy 91 Ho 90 Er 89 Tm 88
Tm2 103 Yb 87 Yb2 102 Lu 86 Th 94 U 89 U3 103 U6 73 Np 87 Pu 86 Am 98 Cm 97
""")
# The log ratio of radii that counts as much as one unit of charge. A site closes in more easily than it yields, so
# Dy3+ replaces the Sr of Sr2MgSi2O7, not the Mg.
_STRAIN = {"smaller": 0.21, "larger": 0.15}
_DUST = 1e-9
_ADDED = "A dopant's amount is added to the host as written; nothing is taken off for it."

Amounts = dict[str, float]


def on_their_sites(total: Amounts, dopants: list[Amounts], stated: list[tuple[str, int]], notes: list[str]) -> Amounts:
    """`total` is the host with its dopants added. Take off what each ion replaces, and keep the whole neutral."""
    host = {element: amount - sum(each.get(element, 0) for each in dopants) for element, amount in total.items()}
    host = {element: amount for element, amount in host.items() if amount > _DUST}
    charges = _host_charges(host) | {each: charge for each, charge in stated[::-1] if total.get(each) == host.get(each)}
    anions = [element for element in host if charges[element] < 0]
    anion = "O" if "O" in anions else max(anions, key=host.__getitem__, default="")
    ions = _ions(dopants, stated, charges, anion) if anion else []
    if len(ions) < sum(amount > _DUST for dopant in dopants for amount in dopant.values()):
        notes.append(_ADDED)
    if not ions:
        return total
    result = dict(total)
    beside: dict[str, str] = {}  # where each ion stands in the reading
    room = left = _room(host, charges, sum(amount for _, amount, charge in ions if charge > 0))
    excess = 0.0  # of positive charge
    carrier = "Li" if _is_lithium_conductor(host, charges) else anion  # what makes up for a difference in charge
    sites = [(anion if ion[2] < 0 else _site(*ion, host, charges), *ion) for ion in ions]
    # The room is first for those whose site is short: the Ce of Y2.94Al5O12:0.01Cr3+,0.06Ce3+.
    for site, element, amount, charge in sorted(sites, key=lambda each: _is_whole(host[each[0]])):
        fits = min(amount, left) if charge > 0 else 0 if _is_whole(host[site]) else amount
        left -= fits * (charge > 0)
        taken = amount - fits
        if taken > _DUST or anion != "O":  # a reading puts oxygen last by itself
            beside[element] = site
        if taken <= _DUST:
            notes.append(f"The host leaves room for the {element}, so nothing is taken off for it.")
            continue
        result[site] -= taken
        excess += taken * (charge - charges[site])
        ion = f"{element}{abs(charge)}{'+-'[charge < 0]}".replace("1", "")
        notes.append(f"{ion} is taken to replace {taken:g} {site} per formula unit; write it out for another site.")
    # A furnace settles the O of Ca0.98TiO3:0.02Pr3+, but not the F of Ca0.95F2:0.05Eu3+.
    if room and anion not in ATMOSPHERIC:
        net = sum(charges[each] * (host[each] + result[each] - total[each]) for each in host)
        net += sum(amount * charge for _, amount, charge in ions)
        excess = net if abs(net) <= sum(amount * abs(charge) for _, amount, charge in ions) else excess
    if abs(excess) > _DUST:
        result[carrier] -= excess / charges[carrier]
        notes.append(f"The amount of {carrier} is set to {result[carrier]:g}, which keeps the compound neutral.")
    if short := [element for element in result if result[element] < -_DUST]:
        raise InputError(f"the dopants would replace more {short[0]} than the host has; write the formula out")
    rank = {element: index for index, element in enumerate(result)}
    order = sorted(result, key=(rank | {element: rank[site] for element, site in beside.items()}).__getitem__)
    return {element: result[element] for element in order}


def with_halide_for_traces(nominal: Amounts, unknown: frozenset[str], stated: list[tuple[str, int]]) -> Amounts:
    """CaF2:Eu3+ gives no amount, but unless its nominal Eu brings a third F, the route will be from EuF2."""
    traces = [{each: nominal[each]} for each in dict(stated) if each in unknown and nominal[each] < 0.5]
    if not traces or "O" in nominal or HALOGENS.isdisjoint(nominal):
        return nominal
    placed = on_their_sites(nominal, traces, stated, [])
    if all(placed[each] == nominal[each] for each in HALOGENS.intersection(nominal)):
        return nominal
    return {element: round(amount, 12) for element, amount in placed.items() if amount > _DUST}


def _ions(
    dopants: list[Amounts], stated: list[tuple[str, int]], host: Mapping[str, float], anion: str
) -> list[tuple[str, float, float]]:
    """The element, amount and charge of each dopant that is an ion."""
    unused = list(stated)
    ions: list[tuple[str, float, float]] = []
    for dopant in dopants:
        if not ANION_CHARGE.keys().isdisjoint(dopant) and len(dopant) > 1:  # 0.01Eu2O3 brings its own anion
            continue
        for element, amount in dopant.items():
            if given := next((pair for pair in unused if pair[0] == element), None):
                unused.remove(given)
                ions.append((element, amount, given[1]))
            # In a halide, or beside an ion, no charge is needed: NaYF4:0.18Yb cannot mean the metal.
            elif (anion in HALOGENS or stated) and element not in ANION_CHARGE and STATES[element].bottled:
                nearest = min(
                    STATES[element].bottled, key=lambda state: min(abs(state - each) for each in host.values())
                )
                ions.append((element, amount, int(nearest)))
    return [ion for ion in ions if ion[1] > _DUST and ion[0] != anion and (ion[2] < 0 or ion[0] in _RADIUS_PM)]


def _host_charges(host: Amounts) -> dict[str, float]:
    """Every element at its highest usual charge; then, the most oxidising first, at the one nearest to neutral."""
    choices = {element: STATES[element].bottled or STATES[element].in_air for element in host}
    for rank, element in enumerate(each for each in ANION_CHARGE if each in host):
        certain = rank == 0 or element == "O" or element in HALOGENS  # the S of Y2O2S is an anion, that of BaSO4 is not
        choices[element] = (ANION_CHARGE[element], *(() if certain else choices[element]))
    charges = {element: max(states) for element, states in choices.items()}
    for element in 2 * sorted(host, key=lambda each: STATES[each].ladder[-2:], reverse=True):
        rest = sum(charges[other] * host[other] for other in host if other != element)
        charges[element] = min((abs(rest + state * host[element]), state) for state in choices[element])[1]
    return charges


def _site(element: str, amount: float, charge: float, host: Amounts, charges: Mapping[str, float]) -> str:
    """The host's cation that is nearest in size and charge, among those that it has enough of."""

    def misfit(site: str) -> tuple[bool, float]:
        strain = math.log(_radius_pm(element, charge) / _radius_pm(site, charges[site]))
        size = strain / _STRAIN["larger" if strain > 0 else "smaller"]
        return host[site] < min(amount, 0.1), size**2 + (charge - charges[site]) ** 2

    # The one site that radii cannot tell: Al goes among the tetrahedral Li of a garnet, whose Zr is nearer in charge.
    if element in ("Al", "Ga", "Fe") and host.get("O") == 12 and "La" in host and _is_lithium_conductor(host, charges):
        return "Li"
    sites = [each for each in host if charges[each] > 0 and each in _RADIUS_PM]
    if not sites:
        raise InputError(f"the host has no cation for {element} to replace; write the formula out")
    return min(sites, key=misfit)


def _is_lithium_conductor(host: Amounts, charges: Mapping[str, float]) -> bool:
    """Where Li is at least half of the cations, as in Li3YCl6 but not LiYF4, it yields more easily than the anion."""
    others = sum(amount for element, amount in host.items() if charges[element] > 0 and element != "Li")
    return 0 < others < host.get("Li", 0) + _DUST and host["Li"] >= 3


def _room(host: Amounts, charges: Mapping[str, float], wanted: float) -> float:
    """How many cations the writer has already taken off: 0.02 in Sr1.98SiO4, but none in Li6.4La3Zr1.4Ta0.6O12."""
    cations = sum(amount for element, amount in host.items() if charges[element] > 0)
    short_of_charge = sum(charges[element] * amount for element, amount in host.items()) < -_DUST
    gaps = [round(-cations % step, 9) % step for step in (1, 0.5)]
    return max((gap for gap in gaps if short_of_charge or gap <= 2 * wanted + _DUST), default=0)


def _radius_pm(element: str, charge: float) -> float:
    return _RADIUS_PM.get(f"{element}{charge:g}", _RADIUS_PM[element])


def _is_whole(amount: float) -> bool:
    return abs(amount - round(amount)) < _DUST
