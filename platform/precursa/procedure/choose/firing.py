"""From a profile, the evidence and a wish to a whole firing."""

from precursa.procedure.choose import closed_firing, hydride_reduction, open_firing
from precursa.procedure.choose.bench import drying, weighing_out
from precursa.procedure.choose.charge import charge_of
from precursa.procedure.choose.conditions import choose_conditions
from precursa.procedure.choose.enclosure import enclosed
from precursa.procedure.choose.weighing import choose_weighing
from precursa.procedure.firing import Firing, Method, Place
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import NO_EVIDENCE, NO_WISH, Evidence, Wish

_OPERATIONS = {
    Method.POWDER: open_firing.powder,
    Method.AMMONOLYSIS: open_firing.ammonolysis,
    Method.TUBE: closed_firing.sealed_tube,
    Method.MELT: closed_firing.melt,
    Method.ARC: closed_firing.arc_melting,
    Method.HYDRIDING: closed_firing.hydriding,
    Method.HYDRIDE_REDUCTION: hydride_reduction.reduction,
}


def choose(profile: Profile, evidence: Evidence = NO_EVIDENCE, wish: Wish = NO_WISH) -> Firing:
    """The conditions, the masses and the operations of a route.

    Raises:
        InputError: if a set of the user's own cannot be weighed as its batch asks.
    """
    conditions = choose_conditions(profile, evidence, wish)
    weighing = choose_weighing(profile, conditions, wish)
    charge = charge_of(profile, conditions, weighing, wish)
    if conditions.method is None or not charge.solids:
        return Firing(conditions, weighing, (), wish.has_worked)
    operations = (*drying(charge), weighing_out(charge), *_OPERATIONS[conditions.method](charge))
    if charge.enclosure is not Place.BENCH:
        operations = tuple(enclosed(operations, charge.enclosure))
    return Firing(conditions, weighing, operations, wish.has_worked)
