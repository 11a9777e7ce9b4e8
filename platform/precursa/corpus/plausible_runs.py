"""Whether a run that is on record as a success could have been one. The limits are model-labelled, and wide."""

from precursa.chemistry.elements import ALKALI, HALOGENS
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.energetics.table import ZERO_C_K
from precursa.procedure.profile.max_temperature import max_temperature

# Of the melting point in kelvin. Bulk diffusion starts at about half of it, by Tammann's rule.
_LEAST_TO_REACT = 0.4
_NEVER_TOO_COLD_C = 500
_NEVER_TOO_COLD_IF_REACTIVE_C = 150
_NEVER_TOO_COLD_IN_A_MOLTEN_SALT_C = 250
_NEVER_TOO_HOT_C = 1300
_MOST_ABOVE_MELTING_C = 400


def why_impossible(run: Recipe) -> str | None:
    """Why the run cannot have given its target at the temperature on record, which is then most likely a slip."""
    fired_c = run.temperature_c
    if fired_c is None or _NEVER_TOO_COLD_C <= fired_c <= _NEVER_TOO_HOT_C:
        return None
    melts_c = max_temperature(run.target).temperature_c
    if not melts_c:  # it is not made in a furnace
        return None
    melts = f"{run.target.text}, which melts or decomposes near {melts_c:.0f} °C"
    if fired_c > _NEVER_TOO_HOT_C:
        is_too_hot = "O" in run.target.amounts and fired_c > melts_c + _MOST_ABOVE_MELTING_C
        return f"{fired_c:g} °C is too hot for {melts}" if is_too_hot else None
    if len(run.precursors) == 1:  # a decomposition needs no diffusion
        return None
    least_c = _LEAST_TO_REACT * (melts_c + ZERO_C_K) - ZERO_C_K
    if any(map(_reacts_when_warm, run.precursors)) or all(map(_can_burn_as_a_gel, run.precursors)):
        least_c = min(least_c, _NEVER_TOO_COLD_IF_REACTIVE_C)
    elif any(map(_can_burn_as_a_gel, run.precursors)):
        least_c = min(least_c, _NEVER_TOO_COLD_IN_A_MOLTEN_SALT_C)
    return f"{fired_c:g} °C is too cold for solids to react to {melts}" if fired_c < least_c else None


def _reacts_when_warm(one: Reagent) -> bool:
    """Hydrides, chlorides, and the oxides and nitrates of the heavy alkalis melt or evaporate."""
    elements = one.elements
    if elements & (HALOGENS - {"F"}) or elements - {"O", "N"} <= ALKALI - {"Li"} | {"Hg"}:
        return True
    return "H" in elements and "O" not in elements


def _can_burn_as_a_gel(one: Reagent) -> bool:
    """Whether it is a nitrate or an organic salt."""
    return {"N", "O"} <= one.elements or {"C", "H"} <= one.elements
