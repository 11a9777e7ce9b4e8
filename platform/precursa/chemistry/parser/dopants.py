"""Put an ion that is written after a colon on a site of its host: CaF2:0.05Eu3+ is Ca0.95Eu0.05F2.05."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from precursa.chemistry.elements import ATMOSPHERIC, HALOGENS, STATES
from precursa.chemistry.parser.charge_balance import ANION_CHARGE
from precursa.chemistry.parser.charges import StatedCharges
from precursa.errors import InputError
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold

# A row with a charge, such as Eu2+, overrides its element's usual radius.
_RADIUS_PM = numbers("ionic_radii.csv", "six_coordinate_radius_pm")
_STRAIN_PER_CHARGE = {
    "smaller": threshold("smaller_dopant_strain_per_charge"),
    "larger": threshold("larger_dopant_strain_per_charge"),
}
_REPLACE_LITHIUM_IN_GARNETS = element_class("replace_lithium_in_garnets")
_LEAST_LITHIUM_IN_A_CONDUCTOR = threshold("lithium_conductor_least_lithium")
_TOLERANCE = 1e-9  # for rounding errors in amounts and charges

Amounts = dict[str, float]


class _Ion(NamedTuple):
    element: str
    amount: float
    charge: float

    @property
    def label(self) -> str:
        """The ion as it is written: Eu3+, F-."""
        size = "" if abs(self.charge) == 1 else abs(self.charge)
        return f"{self.element}{size}{'-' if self.charge < 0 else '+'}"


def on_their_sites(total: Amounts, dopants: list[Amounts], stated: StatedCharges, notes: list[str]) -> Amounts:
    """The amounts after each dopant ion has replaced a host ion, with the whole kept neutral.

    Args:
        total: The host's amounts with those of the dopants added.
        dopants: The amounts of each dopant.
        stated: The charges that the text gives.
        notes: What is replaced or assumed is added to this list.
    """
    host = {element: amount - sum(each.get(element, 0) for each in dopants) for element, amount in total.items()}
    host = {element: amount for element, amount in host.items() if amount > _TOLERANCE}
    charges = _host_charges(host)
    for element, charge in reversed(stated):  # the first that is stated holds, unless the element is also a dopant
        if total.get(element) == host.get(element):
            charges[element] = charge
    anion = _main_anion(host, charges)
    ions = _dopant_ions(dopants, stated, charges, anion) if anion else []
    dopant_elements = [element for dopant in dopants for element, amount in dopant.items() if amount > _TOLERANCE]
    if len(ions) < len(dopant_elements):
        notes.append("A dopant's amount is added to the host as written; nothing is taken off for it.")
    if not ions:
        return total

    result = dict(total)
    vacancies = _cation_vacancies(host, charges, sum(ion.amount for ion in ions if ion.charge > 0))
    vacancies_left = vacancies
    excess_charge = 0.0
    written_after: dict[str, str] = {}  # the host element that each dopant follows in the reading
    placements = [(ion, anion if ion.charge < 0 else _best_site(ion, host, charges)) for ion in ions]
    # Vacancies go first to the ions whose own site is short: the Ce of Y2.94Al5O12:0.01Cr3+,0.06Ce3+.
    placements.sort(key=lambda placement: _is_whole(host[placement[1]]))
    for ion, site in placements:
        if ion.charge > 0:
            in_vacancies = min(ion.amount, vacancies_left)
            vacancies_left -= in_vacancies
        else:
            in_vacancies = 0 if _is_whole(host[site]) else ion.amount
        replaced = ion.amount - in_vacancies
        if replaced > _TOLERANCE or anion != "O":  # a reading puts oxygen last by itself
            written_after[ion.element] = site
        if replaced <= _TOLERANCE:
            notes.append(f"The host leaves room for the {ion.element}, so nothing is taken off for it.")
            continue
        result[site] -= replaced
        excess_charge += replaced * (ion.charge - charges[site])
        notes.append(
            f"{ion.label} is taken to replace {replaced:g} {site} per formula unit; write it out for another site."
        )

    # A furnace settles the O of Ca0.98TiO3:0.02Pr3+, but not the F of Ca0.95F2:0.05Eu3+.
    if vacancies and anion not in ATMOSPHERIC:
        net_charge = sum(charges[each] * (host[each] + result[each] - total[each]) for each in host)
        net_charge += sum(ion.amount * ion.charge for ion in ions)
        if abs(net_charge) <= sum(ion.amount * abs(ion.charge) for ion in ions):  # more is not the dopants' doing
            excess_charge = net_charge
    if abs(excess_charge) > _TOLERANCE:
        compensator = "Li" if _is_lithium_conductor(host, charges) else anion
        result[compensator] -= excess_charge / charges[compensator]
        notes.append(
            f"The amount of {compensator} is set to {result[compensator]:g}, which keeps the compound neutral."
        )
    for element, amount in result.items():
        if amount < -_TOLERANCE:
            raise InputError(f"the dopants would replace more {element} than the host has; write the formula out")
    return _reordered(result, written_after)


def with_halide_for_traces(nominal: Amounts, unknown: frozenset[str], stated: StatedCharges) -> Amounts:
    """A halide's nominal amounts, with the halogen that a dopant of unknown amount needs for its charge.

    CaF2:Eu3+ gives no amount, but unless its nominal Eu brings a third F, the route will be from EuF2.
    """
    halogens = HALOGENS.intersection(nominal)
    charged = [element for element in dict(stated) if element in unknown and nominal[element] < 0.5]
    if not charged or not halogens or "O" in nominal:
        return nominal
    # Every trace has the same nominal amount. One with no charge is a dopant too, and no site for the others.
    uncharged = [each for each in sorted(unknown) if each not in charged and nominal[each] == nominal[charged[0]]]
    traces = [{element: nominal[element]} for element in charged + uncharged]
    placed = on_their_sites(nominal, traces, stated, [])
    if all(placed[halogen] == nominal[halogen] for halogen in halogens):
        return nominal
    return {element: round(amount, 12) for element, amount in placed.items() if amount > _TOLERANCE}


def _main_anion(host: Amounts, charges: Mapping[str, float]) -> str:
    """Oxygen if the host has it, or else its most abundant anion. An empty text if it has none."""
    anions = [element for element in host if charges[element] < 0]
    if "O" in anions:
        return "O"
    return max(anions, key=lambda element: host[element], default="")


def _dopant_ions(
    dopants: list[Amounts], stated: StatedCharges, host_charges: Mapping[str, float], anion: str
) -> list[_Ion]:
    """The dopants that are ions and can be put on a site."""
    unused_charges = list(stated)
    # In a halide, or beside an ion, no charge is needed: NaYF4:0.18Yb cannot mean the metal.
    metals_are_ions = anion in HALOGENS or bool(stated)
    ions = []
    for dopant in dopants:
        if len(dopant) > 1 and not ANION_CHARGE.keys().isdisjoint(dopant):  # 0.01Eu2O3 brings its own anion
            continue
        for element, amount in dopant.items():
            its_charges = [charge for symbol, charge in unused_charges if symbol == element]
            if its_charges:
                unused_charges.remove((element, its_charges[0]))
                ions.append(_Ion(element, amount, its_charges[0]))
            elif metals_are_ions and element not in ANION_CHARGE and STATES[element].bottled:
                ions.append(_Ion(element, amount, _usual_charge(element, host_charges)))
    present = [ion for ion in ions if ion.amount > _TOLERANCE and ion.element != anion]
    return [ion for ion in present if ion.charge < 0 or ion.element in _RADIUS_PM]


def _usual_charge(element: str, host_charges: Mapping[str, float]) -> int:
    """The element's usual oxidation state that is nearest to the charge of any host ion."""

    def distance(state: float) -> float:
        return min(abs(state - charge) for charge in host_charges.values())

    return int(min(STATES[element].bottled, key=distance))


def _host_charges(host: Amounts) -> dict[str, float]:
    """An oxidation state for each element, chosen among its usual ones to bring the host near to neutral."""
    choices = {element: STATES[element].bottled or STATES[element].in_air for element in host}
    possible_anions = [element for element in ANION_CHARGE if element in host]
    for element in possible_anions:
        if element == possible_anions[0] or element == "O" or element in HALOGENS:
            choices[element] = (ANION_CHARGE[element],)
        else:  # the S of Y2O2S is an anion, and that of BaSO4 is not
            choices[element] = (ANION_CHARGE[element], *choices[element])
    charges = {element: max(states) for element, states in choices.items()}
    # The end of a ladder is the potential of the element's last oxidation, and the state that it gives.
    most_oxidising_first = sorted(host, key=lambda element: STATES[element].ladder[-2:], reverse=True)
    for _ in range(2):  # the second pass lets the first elements answer to the later ones
        for element in most_oxidising_first:
            others = sum(charges[other] * host[other] for other in host if other != element)
            _, charges[element] = min((abs(others + state * host[element]), state) for state in choices[element])
    return charges


def _best_site(ion: _Ion, host: Amounts, charges: Mapping[str, float]) -> str:
    """The host's cation that is nearest to the ion in size and charge, among those that it has enough of."""

    def misfit(site: str) -> tuple[bool, float]:
        is_too_scarce = host[site] < min(ion.amount, 0.1)
        strain = math.log(_radius_pm(ion.element, ion.charge) / _radius_pm(site, charges[site]))
        size_difference = strain / _STRAIN_PER_CHARGE["larger" if strain > 0 else "smaller"]
        return is_too_scarce, size_difference**2 + (ion.charge - charges[site]) ** 2

    # The one site that radii cannot tell: Al goes among the tetrahedral Li of a garnet, whose Zr is nearer in charge.
    is_lithium_garnet = host.get("O") == 12 and "La" in host and _is_lithium_conductor(host, charges)
    if is_lithium_garnet and ion.element in _REPLACE_LITHIUM_IN_GARNETS:
        return "Li"
    sites = [element for element in host if charges[element] > 0 and element in _RADIUS_PM]
    if not sites:
        raise InputError(f"the host has no cation for {ion.element} to replace; write the formula out")
    return min(sites, key=misfit)


def _is_lithium_conductor(host: Amounts, charges: Mapping[str, float]) -> bool:
    """Whether Li yields more easily than the anion: it is three or more and half of the cations, as in Li3YCl6."""
    lithium = host.get("Li", 0)
    other_cations = sum(amount for element, amount in host.items() if charges[element] > 0 and element != "Li")
    return lithium >= _LEAST_LITHIUM_IN_A_CONDUCTOR and 0 < other_cations < lithium + _TOLERANCE


def _cation_vacancies(host: Amounts, charges: Mapping[str, float], dopant_cations: float) -> float:
    """How many cations the writer has already taken off: 0.02 in Sr1.98SiO4, but none in Li6.4La3Zr1.4Ta0.6O12."""
    cations = sum(amount for element, amount in host.items() if charges[element] > 0)
    lacks_charge = sum(charges[element] * amount for element, amount in host.items()) < -_TOLERANCE
    # What is missing from the next whole number, and from the next half.
    shortfalls = [round(-cations % step, 9) % step for step in (1, 0.5)]
    if not lacks_charge:  # then only a shortfall of about the dopants' size was left for them
        shortfalls = [shortfall for shortfall in shortfalls if shortfall <= 2 * dopant_cations + _TOLERANCE]
    return max(shortfalls, default=0)


def _reordered(amounts: Amounts, written_after: Mapping[str, str]) -> Amounts:
    """The amounts with each dopant moved to follow its host element."""
    position = {element: index for index, element in enumerate(amounts)}
    order = sorted(amounts, key=lambda element: position[written_after.get(element, element)])
    return {element: amounts[element] for element in order}


def _radius_pm(element: str, charge: float) -> float:
    return _RADIUS_PM.get(f"{element}{charge:g}+", _RADIUS_PM[element])


def _is_whole(amount: float) -> bool:
    return abs(amount - round(amount)) < _TOLERANCE
