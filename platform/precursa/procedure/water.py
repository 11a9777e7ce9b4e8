"""What water or moist air does to a compound, from its elements. The rules are model-labelled."""

from collections.abc import Mapping

from precursa.chemistry.elements import ALKALI, BASIC_METALS, HALOGENS, NON_METALS, RARE_EARTHS

REACTIVE_METALS = BASIC_METALS | {"Eu"}
# These take the oxygen of silica, and of water if they are beside a weak anion.
TARNISHING = BASIC_METALS - ALKALI  # oxidise right through at a low heat, without melting
KEEN_METALS = REACTIVE_METALS | RARE_EARTHS | {"Mg", "Al", "U", "Th"}
_STABLE_TRIHALIDES = RARE_EARTHS | {"Cr", "In", "Rh", "Ir", "Ru", "Pt", "Au", "Tl"}
_STABLE_FLUORIDES = _STABLE_TRIHALIDES | {"Zr", "Hf", "Th", "U"}
_CHALCOGENIDES_HYDROLYSE, _PNICTIDES_HYDROLYSE = KEEN_METALS | {"B", "Si", "P"}, KEEN_METALS | {"Zn"}
_TOXIC_HYDRIDES = {
    **{anion: (f"H2{anion}", _CHALCOGENIDES_HYDROLYSE) for anion in ("S", "Se", "Te")},
    **{anion: (f"{anion}H3", _PNICTIDES_HYDROLYSE) for anion in ("P", "As")},
}
_MAIN = 0.1  # of the atoms; less of a keen metal is a dopant


def with_water(amounts: Mapping[str, float]) -> str | None:
    """Words to follow the compound's name, if it is a hazard."""
    elements, atoms = frozenset(amounts), sum(amounts.values())
    anions = elements & NON_METALS
    if anions & HALOGENS and anions.isdisjoint({"H", "N", "S", "Se"}):
        return _of_a_halide(amounts)
    if "O" in elements:
        strong = len(elements) == 2 and elements & (BASIC_METALS | {"P"}) and not _is_earth_peroxide(amounts)
        return "reacts with water, with much heat, and is corrosive" if strong else None
    for anion, (gas, hosts) in _TOXIC_HYDRIDES.items():
        if anion in elements and sum(amounts[each] for each in hosts & elements - {anion}) > _MAIN * atoms:
            return f"reacts with water, and gives toxic {gas} in moist air"
    metals = elements - anions
    if not anions:
        reactive = sum(amounts[each] for each in metals & REACTIVE_METALS) > 0.3 * atoms
        return "reacts with water and air, and can ignite" if reactive else None
    if metals.isdisjoint(KEEN_METALS):
        return None
    if "H" in anions and anions <= {"H", "N", "B"}:
        return f"reacts with water, giving {'NH3' if 'N' in anions else 'H2'}, and can ignite"
    if anions == {"N"} and metals - {"Al", "Sc"} & KEEN_METALS and amounts["N"] < 0.7 * atoms:
        return "reacts with water, giving NH3, and can ignite"
    salt_like = metals & (REACTIVE_METALS | {"Mg"}) or (anions == {"C"} and len(metals) == 1)
    return "reacts with water, giving a gas that can ignite" if salt_like and anions in ({"C"}, {"Si"}) else None


def _of_a_halide(amounts: Mapping[str, float]) -> str | None:
    """A small, highly charged cation is hydrolysed. An alkali makes a stable salt of most, though not of P or AlCl4."""
    halogens = HALOGENS.intersection(amounts)
    cations, fluoride = amounts.keys() - halogens - {"O"}, "F" in halogens
    if cations & REACTIVE_METALS and "P" not in cations and (fluoride or "Al" not in cations):
        return None
    centres, held = cations - REACTIVE_METALS, sum(amounts[each] for each in halogens)
    if centres <= (_STABLE_FLUORIDES if fluoride else _STABLE_TRIHALIDES) or amounts.get("O", 0) > held:
        return None
    least = 2 if centres & (NON_METALS | {"Be", "Xe"}) else 4 if fluoride and not centres & {"Co", "Mn"} else 3
    if held < least * sum(amounts[each] for each in centres):
        return None
    return f"reacts with water, and fumes corrosive H{min(halogens)} in moist air"


def _is_earth_peroxide(amounts: Mapping[str, float]) -> bool:
    return any(amounts.get(metal, 0) == amounts["O"] / 2 for metal in BASIC_METALS - ALKALI)
