"""All that the operations of a firing follow from."""

from collections.abc import Iterable
from dataclasses import dataclass

from precursa.chemistry.elements import HALOGENS
from precursa.knowledge.thresholds import threshold
from precursa.procedure.choose.enclosure import enclosure_for
from precursa.procedure.firing import Conditions, Place, Weighing
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.route import Profile, oxidiser_and_fuel
from precursa.procedure.profile.target import TargetProfile
from precursa.procedure.types import Wish

USUAL_C = threshold("usual_firing_c")
USUAL_RAMP = threshold("usual_ramp_c_min")
CAREFUL_RAMP = threshold("careful_ramp_c_min")
SLOW_RAMP = threshold("slow_ramp_c_min")


@dataclass(slots=True)
class Charge:
    """What goes into the vessel and what comes out, with the conditions that were chosen for it."""

    profile: Profile
    target: TargetProfile
    conditions: Conditions
    weighing: Weighing
    wish: Wish
    solids: list[ReagentProfile]  # the reagents that are weighed
    bulk: list[ReagentProfile]  # those of them that are more than a dopant
    can_ignite: bool  # it has the heat to run away, or holds an oxidiser and a fuel
    product_needs_glovebox: bool
    needs_glovebox: bool  # the product or a reagent does
    enclosure: Place  # that its toxic dust and fumes call for

    @property
    def hottest_or_usual_c(self) -> float:
        """For choices that need a temperature although the model gives none."""
        return self.conditions.hottest_c or USUAL_C

    @property
    def is_toxic(self) -> bool:
        return self.enclosure is not Place.BENCH


def charge_of(profile: Profile, conditions: Conditions, weighing: Weighing, wish: Wish) -> Charge:
    target = profile.target
    solids = [one for one in profile.reagents if not one.is_gas]
    bulk = [one for one in solids if one.cations <= target.main_elements]
    reagent_needs_glovebox = any(one.needs_glovebox for one in solids)
    is_damp_halide = reagent_needs_glovebox and not HALOGENS.isdisjoint(target.main_elements)
    product_needs_glovebox = target.is_moisture_sensitive or is_damp_halide
    return Charge(
        profile,
        target,
        conditions,
        weighing,
        wish,
        solids,
        bulk,
        can_ignite=profile.runaway_heat_kj_g is not None or oxidiser_and_fuel(profile.reagents) is not None,
        product_needs_glovebox=product_needs_glovebox,
        needs_glovebox=reagent_needs_glovebox or product_needs_glovebox,
        enclosure=enclosure_for(profile),
    )


def place_for(in_glovebox: bool) -> Place:
    """Where air allows the work to be done. `enclosed` then moves it, if the charge is toxic."""
    return Place.GLOVEBOX if in_glovebox else Place.BENCH


def names_of(reagents: Iterable[ReagentProfile]) -> tuple[str, ...]:
    return tuple([one.name for one in reagents])
