"""What to fire a charge in: the first material that nothing in it attacks."""

from collections.abc import Iterable, Mapping

from precursa.chemistry.elements import ALKALI, CHALCOGENS, GAS_FORMING, HALOGENS, NON_METALS
from precursa.chemistry.evaporation import lost_from_an_oxide
from precursa.knowledge import vessels
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AMMONIA, Gas
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import SILICA_TUBE, Vessel
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.route import Profile

_ATTACK_SILICA = element_class("attack_silica")
_CHALCOGENIDES_ATTACK_SILICA = element_class("chalcogenides_attack_silica")
_HALIDES_ATTACK_SILICA = element_class("halides_attack_silica")
_ALLOYS_ATTACK_SILICA = element_class("alloys_attack_silica")
_ATTACK_ALUMINA = element_class("attack_alumina")
_DISSOLVE_ALUMINA = element_class("dissolve_alumina")
_ALLOY_WITH_TANTALUM = element_class("alloy_with_tantalum")
_POISON_PLATINUM = element_class("poison_platinum")
_ACIDIC = element_class("acidic_oxide_formers")
_GUARDED_UNDER_ONSET_C = threshold("guarded_under_onset_c")
_MAGNESIA_FROM_C = threshold("alkali_attacks_alumina_c")
_MAGNESIA_SHARE = threshold("alkali_share_for_magnesia")
_MAGNESIA_LINER_SHARE = threshold("alkali_share_for_magnesia_liner")
_NO_CATIONS = GAS_FORMING - {"S"}

_Host = Mapping[str, float]


def tube_vessel(profile: Profile) -> Vessel:
    """A sealed silica tube, with whatever must line it."""
    liner = _liner(profile.target.host, profile.reagents)
    return SILICA_TUBE.around(liner) if liner else SILICA_TUBE


def open_vessel(host: _Host, gas: Gas, temperature_c: float, reagents: Iterable[ReagentProfile] = ()) -> Vessel:
    """The crucible or boat for a target whose main amounts are `host`, with a lid if it needs one."""
    if gas == AMMONIA:
        attacks_alumina = "O" not in host and not _ATTACK_ALUMINA.isdisjoint(host)
        return vessels.MOLYBDENUM_BOAT if attacks_alumina else vessels.ALUMINA_BOAT
    if not gas.is_oxidising and host.get("N", 0) > host.get("O", 0):
        return vessels.BORON_NITRIDE_CRUCIBLE if ALKALI.isdisjoint(host) else vessels.MOLYBDENUM_CRUCIBLE
    if not gas.is_oxidising and "O" not in host:
        crucible, needs_lid = _without_oxygen(host, temperature_c)
        return crucible.with_lid() if needs_lid and not gas.reagent else crucible  # a reagent has to reach the charge
    if temperature_c > vessels.ALUMINA_CRUCIBLE.max_temperature_c:
        return vessels.ZIRCONIA_CRUCIBLE if gas.is_oxidising else vessels.MOLYBDENUM_CRUCIBLE

    if gas.is_oxidising and not _DISSOLVE_ALUMINA.isdisjoint(host) and _spares_platinum(host, reagents):
        crucible = vessels.PLATINUM_CRUCIBLE
    elif temperature_c > _MAGNESIA_FROM_C and _free_alkali_share(host) >= _MAGNESIA_SHARE:
        crucible = vessels.MAGNESIA_CRUCIBLE  # alumina would give LiAlO2 or NaAlO2
    else:
        crucible = vessels.ALUMINA_CRUCIBLE
    return crucible.with_lid() if lost_from_an_oxide(host, temperature_c + _GUARDED_UNDER_ONSET_C) else crucible


def _liner(host: _Host, reagents: Iterable[ReagentProfile]) -> Vessel | None:
    elements, free_metals = set(host), set[str]()
    for one in reagents:
        elements |= one.elements
        if one.elements & NON_METALS <= {"H", "N"}:  # a hydride or a nitride leaves its metal
            free_metals |= one.elements
    is_chalcogenide, is_halide = not CHALCOGENS.isdisjoint(host), not HALOGENS.isdisjoint(host)

    if "O" in host:
        if free_metals & _ATTACK_ALUMINA and not is_chalcogenide:
            return vessels.NIOBIUM_TUBE
        is_alkaline = _free_alkali_share(host) > _MAGNESIA_LINER_SHARE
        return vessels.MAGNESIA_CRUCIBLE if is_alkaline else vessels.ALUMINA_CRUCIBLE
    if is_chalcogenide:  # their vapour eats niobium and tantalum
        return vessels.GLASSY_CARBON_CRUCIBLE if elements & _CHALCOGENIDES_ATTACK_SILICA else None
    if is_halide and free_metals.isdisjoint(_ATTACK_SILICA):
        if "F" in host:
            return vessels.PLATINUM_TUBE
        return vessels.GLASSY_CARBON_CRUCIBLE if elements & _HALIDES_ATTACK_SILICA else None
    if is_halide or not _ATTACK_ALUMINA.isdisjoint(host):
        if _ALLOY_WITH_TANTALUM.isdisjoint(host):
            return vessels.TANTALUM_TUBE
        return vessels.TANTALUM_TUBE.around(vessels.BORON_NITRIDE_CRUCIBLE)
    return vessels.ALUMINA_CRUCIBLE if elements & _ALLOYS_ATTACK_SILICA else None


def _without_oxygen(host: _Host, temperature_c: float) -> tuple[Vessel, bool]:
    """The crucible for a compound with no oxygen, and whether it needs a lid."""
    if not HALOGENS.isdisjoint(host) or not CHALCOGENS.isdisjoint(host):
        return vessels.GLASSY_CARBON_CRUCIBLE, True
    if not _ATTACK_ALUMINA.isdisjoint(host):
        spares_tantalum = _ALLOY_WITH_TANTALUM.isdisjoint(host)
        return vessels.TANTALUM_CRUCIBLE if spares_tantalum else vessels.BORON_NITRIDE_CRUCIBLE, True
    if "C" in host:
        return vessels.GRAPHITE_CRUCIBLE, True
    if "B" in host or temperature_c > vessels.ALUMINA_CRUCIBLE.max_temperature_c:
        return vessels.BORON_NITRIDE_CRUCIBLE, False
    return vessels.ALUMINA_CRUCIBLE, False


def _spares_platinum(host: _Host, reagents: Iterable[ReagentProfile]) -> bool:
    """A free element alloys with platinum, and the oxide or hydroxide of an alkali corrodes it."""
    for one in reagents:
        is_reducing = one.elements.isdisjoint({"O", "F"})
        is_caustic = one.elements - ALKALI in ({"O"}, {"O", "H"})
        if is_reducing or is_caustic:
            return False
    return _POISON_PLATINUM.isdisjoint(host)


def _free_alkali_share(host: _Host) -> float:
    """The alkali's share of the cations, or 0 if an acidic oxide binds it."""
    if ALKALI.isdisjoint(host) or not _ACIDIC.isdisjoint(host):
        return 0.0
    return atoms_among(host, ALKALI) / atoms_among(host, host.keys() - _NO_CATIONS)
