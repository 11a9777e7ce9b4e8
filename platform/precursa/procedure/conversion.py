"""Taking oxygen out of an oxide with a hydride, too cool for its cations to move. The rules are model-labelled."""

from collections.abc import Iterator, Sequence

from precursa.chemistry.elements import VOLATILE, molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.procedure.bench import PRESS, Charge, Plan
from precursa.procedure.closed_firing import tube_opening
from precursa.procedure.demands import TOXIC_OXIDES
from precursa.procedure.methods import Regime
from precursa.procedure.steps import Step, heating
from precursa.procedure.tubes import MOST_BAR, volume_ml_g
from precursa.procedure.vessels import SILICA_TUBE

HYDRIDE_GAS = "H2 from {}"
NET_EQUATION = "The equation is the net change of what is weighed. In the reduction, CaH2 takes the oxygen, as CaO."
_HYDRIDES = ("CaH2", "NaH", "LiH")
_EASILY_REDUCED = frozenset("Fe Co Ni Cu Ru Rh Ir".split())
_REDUCED = _EASILY_REDUCED | {"Ti", "V", "Cr", "Mn", "Nb", "Mo", "W"}
_KEPT = 0.6  # of the parent's oxygen, at least; SrFeO2 keeps two thirds
_HYDRIDE_PER_CATION = 2


def converting_hydride(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """The hydride of a set that is one with an oxide of the target's cations, from which it takes a little oxygen."""
    hydride = next((one for one in reagents if one.name in _HYDRIDES), None)
    if not hydride or len(reagents) != 2 or "O" not in target.amounts:
        return None
    [parent] = [one for one in reagents if one != hydride]
    cations = parent.elements - {"O"}
    if cations != target.amounts.keys() - {"O", "H"} or cations & (VOLATILE | TOXIC_OXIDES) or not cations & _REDUCED:
        return None
    if "O" not in parent.elements or cations <= _EASILY_REDUCED:
        return None  # with no other cation to hold it together, such an oxide goes straight to the metal
    kept = target.amounts["O"] / parent.amounts["O"] * parent.amounts[min(cations)] / target.amounts[min(cations)]
    return hydride.name if _KEPT <= kept < 1 else None


def regime(target: Formula, hydride: str) -> Regime:
    if hydride == "NaH":
        return Regime((170, 200, 210), (24, 72, 144), "NaH decomposes when it is any hotter")
    if _EASILY_REDUCED.isdisjoint(target.amounts):
        return Regime((450, 550, 600), (24, 72, 168), "an oxide of these metals gives up oxygen only when fairly hot")
    reason = "when hotter, the oxide breaks up to the metal"
    return Regime((400, 450, 475) if "H" in target.amounts else (250, 280, 350), (24, 48, 96), reason)


def reduction(plan: Plan, charge: Charge) -> Iterator[Step]:
    """The reagents are the parent, with or without the hydride, or else those of the parent."""
    hydride, mass_g_mol = (
        converting_hydride(plan.target, plan.reagents) or "CaH2",
        molar_mass_g_mol(plan.target.amounts),
    )
    moles = _HYDRIDE_PER_CATION * sum(amount for each, amount in plan.target.amounts.items() if each in _REDUCED)
    if hydride in charge.solids:
        moles = max(moles, 2 * plan.released.get("H2", 0))
        text = f"In the glovebox, grind together gently. That is the least {hydride}: up to twice as much is usual."
    else:
        check = "Check by X-rays that it is pure, and dry it under vacuum."
        if converting_hydride(plan.target, [*plan.reagents, reagent(hydride)]):
            yield Step("dry", f"{plan.reagents[0]} is the parent oxide. {check}")
        else:
            text = f"From these, first make {plan.parent} as a powder, by the procedure that it has as a target."
            yield Step("make", f"{text} {check}")
        share = moles * molar_mass_g_mol({"Ca": 1, "H": 2}) / mass_g_mol
        text = f"In a glovebox, grind each gram of it gently with {share:.2f} g of {hydride}, which reacts with water."
    yield Step("mix", text, gas="Ar", vessel="agate mortar")
    yield PRESS
    room = volume_ml_g(plan.target, moles, plan.hottest_c or 0)
    text = (
        f"Load into a silica tube, evacuate it and seal it, keeping the charge cool. Allow {room} mL for each gram of "
        f"oxide, which keeps the H2 under {MOST_BAR} bar, and put at most 1 g in a tube."
    )
    yield Step("seal", text, vessel=SILICA_TUBE)
    opening = "Put the tube in a steel or ceramic sleeve, in a furnace behind a shield, and"
    remark = "The reduction gives off heat, and can run away if it is hurried."
    yield heating("fire", opening, plan.hottest_c, plan.hours, plan.gas, SILICA_TUBE, 1, remark)
    yield tube_opening(SILICA_TUBE, True)
    yield Step("regrind", "Grind in the glovebox. If X-rays still show the parent, seal and heat again.")
    text = (
        f"Under Ar in a fume hood, wash out the spent {hydride} with 0.1 M NH4Cl in dry methanol, a little at a time, "
        "as it gives off H2. Never use water. Rinse with methanol, and dry under vacuum."
    )
    yield Step("wash", text, gas="Ar")
