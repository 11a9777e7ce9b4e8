"""A route's whole procedure, from its reagents, its method and its firing. The rules are model-labelled."""

from precursa.procedure import closed_firing, conversion, open_firing
from precursa.procedure.bench import Plan, charge_of, check, drying, weighing
from precursa.procedure.methods import Method
from precursa.procedure.steps import Step

_METHODS = {
    Method.POWDER: open_firing.powder,
    Method.AMMONOLYSIS: open_firing.ammonolysis,
    Method.TUBE: closed_firing.sealed_tube,
    Method.MELT: closed_firing.melt,
    Method.ARC: closed_firing.arc_melting,
    Method.HYDRIDING: closed_firing.under_hydrogen,
    Method.CONVERSION: conversion.reduction,
}


def procedure(plan: Plan) -> tuple[Step, ...]:
    charge = charge_of(plan)
    if not charge.solids:
        return ()
    return (*drying(plan, charge), weighing(plan, charge), *_METHODS[plan.method](plan, charge), check(plan.impurities))
