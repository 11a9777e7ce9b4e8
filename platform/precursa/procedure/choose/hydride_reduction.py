"""The operations that take oxygen out of a parent oxide with a hydride, in a sealed tube."""

from collections.abc import Iterator

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.reagents.identity import reagent
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import SILICA_TUBE
from precursa.procedure.choose.bench import PRESS
from precursa.procedure.choose.charge import SLOW_RAMP, Charge
from precursa.procedure.choose.closed_firing import tube_opening
from precursa.procedure.choose.tubes import volume_ml_g
from precursa.procedure.firing import BenchWork, Care, Operation, Place, Precaution, Purpose, Sealing, Stage, Task
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.hydride_reduction import REDUCED_BY_HYDRIDES, is_parent_oxide


def reduction(charge: Charge) -> Iterator[Operation]:
    """The reagents are the parent, with or without the hydride, or else those of the parent."""
    profile, target, conditions = charge.profile, charge.target, charge.conditions
    assert conditions.gas.reagent
    hydride = reagent(conditions.gas.reagent)
    hydride_moles = threshold("hydride_per_reduced_cation") * atoms_among(target.amounts, REDUCED_BY_HYDRIDES)
    hydrogen_moles = hydride_moles  # at most
    if profile.reducing_hydride:
        hydrogen_moles = max(hydrogen_moles, 2 * profile.released.get("H2", 0))  # up to twice the hydride may be taken
        yield BenchWork(Task.GRIND_WITH_WEIGHED_HYDRIDE, (hydride.name,), place=Place.GLOVEBOX)
    else:
        first = profile.reagents[0]
        if len(profile.reagents) == 1 and is_parent_oxide(first, target):
            yield BenchWork(Task.CHECK_PARENT, (first.name,))
        else:
            yield BenchWork(Task.MAKE_PARENT, (target.parent_oxide or "the parent oxide",))
        mass_g = hydride_moles * molar_mass_g_mol(hydride.amounts) / molar_mass_g_mol(target.amounts)
        yield BenchWork(Task.GRIND_WITH_ADDED_HYDRIDE, (hydride.name,), place=Place.GLOVEBOX, mass_g=mass_g)
    yield PRESS

    room = volume_ml_g(target, hydrogen_moles, charge.hottest_or_usual_c)
    yield Sealing(SILICA_TUBE, conditions.gas, room, threshold("tube_hazardous_charge_g"), holds_gas=True)
    yield Stage(
        Purpose.REDUCE,
        conditions.gas,
        SILICA_TUBE,
        conditions.hottest_c,
        conditions.hours,
        SLOW_RAMP,
        (Precaution(Care.REDUCTION_CAN_RUN_AWAY),),
        tube_opening(in_glovebox=True),
    )
    yield BenchWork(Task.GRIND_AND_LOOK_FOR_PARENT, place=Place.GLOVEBOX)
    yield BenchWork(Task.WASH_OUT_HYDRIDE, (hydride.name,), place=Place.FUME_HOOD)
