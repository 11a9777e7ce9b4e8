"""The one place where the gas of a firing is decided."""

from precursa.knowledge.gases import ARGON, GAS_OF_REAGENT, HYDROGEN, PRESSURISED_OXYGEN, Atmosphere, Gas
from precursa.procedure.choose.methods import is_arc_melted, is_metal_hydride
from precursa.procedure.profile.gases import gas_of
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import Evidence, Wish

USUAL_HYDRIDE = "CaH2"


def choose_gas(profile: Profile, evidence: Evidence, wish: Wish) -> tuple[Gas, str]:
    """The gas, and the reason for it."""
    gas, reason = _for_an_indirect_route(profile) or _among_the_suitable(profile, evidence)
    if not gas.is_sealed_in and not gas.reagent and is_arc_melted(profile):
        gas = ARGON  # the button is annealed under the gas of the arc
    wished = wish.gas
    if wished is None and wish.atmosphere not in (None, gas.atmosphere):
        wished = gas_for(wish.atmosphere, profile)
    if wished is not None and wished != gas:
        gas, reason = wished, wish.gas_reason
    if not gas.is_oxidising and not gas.reagent and is_metal_hydride(profile.target.host):
        if gas != HYDROGEN and wished is not None:
            reason = "a hydride loses its hydrogen unless it is kept under it"
        gas = HYDROGEN  # in an autoclave, which stands in for a sealed tube too
    return gas, reason


def gas_for(atmosphere: Atmosphere, profile: Profile) -> Gas:
    """The exact gas that an atmosphere means for this route, whether or not it suits."""
    for gas in profile.suitable.gases:
        if gas.atmosphere is atmosphere:
            return gas
    return gas_of(atmosphere, profile.target)


def _for_an_indirect_route(profile: Profile) -> tuple[Gas, str] | None:
    """For an oxide that has more oxygen than a furnace can give, or is only reached by taking some out gently."""
    if hydride := profile.reducing_hydride:
        reason = f"{hydride} takes oxygen from the parent oxide, in a tube with room for the H2"
        return GAS_OF_REAGENT[hydride.name], reason
    sentence = profile.target.beyond_a_furnace
    if sentence is None:
        return None
    reason = sentence[0].lower() + sentence[1:].rstrip(".")
    if profile.target.parent_oxide:
        return GAS_OF_REAGENT[USUAL_HYDRIDE], reason
    if any(gas.is_oxidising for gas in profile.suitable.gases):
        return PRESSURISED_OXYGEN, reason
    return None


def _among_the_suitable(profile: Profile, evidence: Evidence) -> tuple[Gas, str]:
    """The model picks, but it has no say for or against a tube, which text miners record as argon or vacuum."""
    gases, reason = profile.suitable
    if not gases[0].is_sealed_in:
        for gas in gases:
            if gas.atmosphere is evidence.atmosphere and not gas.is_sealed_in:
                return gas, reason
    return gases[0], reason
