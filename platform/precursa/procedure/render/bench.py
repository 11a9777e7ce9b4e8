"""The words for work away from the furnace."""

from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.wording import listed, mass_text
from precursa.knowledge.gases import AIR, OXYGEN_FROM_SOLID, VACUUM
from precursa.procedure.choose.tubes import MOST_BAR, has_metal_tube
from precursa.procedure.firing import BenchWork, Drying, Place, Regrinding, Sealing, Task, WeighingOut
from precursa.procedure.render.step import Action, Step
from precursa.procedure.render.words import vessel_name, with_article

_MORTAR = "agate mortar"
_WHERE = {Place.BENCH: "", Place.FUME_HOOD: "in a fume hood", Place.GLOVEBOX: "in the glovebox"}
_ADD_PIECES = "Do not grind {names}: add it in small, clean pieces to the rest{place}."
_ARC_MELT = "Under Ar, melt a Ti or Zr getter, then the charge. Turn the button over and melt it again, four times."
_PURE_AND_DRY = "Check by X-rays that it is pure, and dry it under vacuum."


class _Wording(NamedTuple):
    action: Action
    text: str
    tool: str | None = None
    gas: str | None = None


_WORDING = {
    Task.TAKE_PIECES: _Wording("mix", "Take {names} in small, clean pieces{place}."),
    Task.TAKE_COARSE_POWDER: _Wording("mix", "Take {names} as a coarse powder, and do not grind it{place}."),
    Task.GRIND_ALONE: _Wording("mix", "Grind {names} to a fine powder{place}."),
    Task.GRIND_DRY: _Wording("mix", "Grind together dry for 20 min in an agate mortar{place}.", _MORTAR),
    Task.GRIND_UNDER_ETHANOL: _Wording(
        "mix", "Grind together under ethanol for 20 min in an agate mortar{place}, and let the powder dry.", _MORTAR
    ),
    Task.BLEND: _Wording("mix", "Do not grind the powders together: blend them gently with a spatula{place}."),
    Task.ADD_PIECES: _Wording("mix", _ADD_PIECES),
    Task.ADD_PIECES_APART: _Wording(
        "mix", _ADD_PIECES + " Keep the {others} in a crucible apart, so that only the vapour reaches the metal."
    ),
    Task.FREEZE_LIQUID: _Wording(
        "mix", "Add {names} last, in a fume hood, and freeze it with liquid N2 before you evacuate."
    ),
    Task.STIR_IN_LIQUID: _Wording(
        "mix", "In a fume hood, stir {names} drop by drop into the rest. Dry at 120 °C, and grind."
    ),
    Task.STIR_IN_LIQUID_ON_ICE: _Wording(
        "mix",
        "In a fume hood, stir {names} drop by drop into the rest, cooled in ice, as it spits. "
        "Dry at 120 °C, and grind.",
    ),
    Task.GRIND_ALL_BUT_TOXIC: _Wording("mix", "Keep the {others} aside. Grind {names} in an agate mortar.", _MORTAR),
    Task.GRIND_WITH_TOXIC: _Wording(
        "regrind",
        "Let it cool under dry gas, as it takes CO2 back from air, and grind it with the {names} in a glovebox.",
        _MORTAR,
    ),
    Task.PRESS: _Wording("press", "Press into pellets at about 200 MPa.", "steel die"),
    Task.RESEAL: _Wording("seal", "Seal the pellets in a new tube, as before."),
    Task.STACK_PIECES: _Wording(
        "mix", "Put the reagents together as small, clean pieces, with the one that melts first on top."
    ),
    Task.LOAD_HEARTH: _Wording(
        "mix",
        "Put clean pieces on the hearth, with the highest-melting on top. Press powders, or the arc scatters them.",
    ),
    Task.ARC_MELT: _Wording("arc melt", _ARC_MELT + " It should lose under 1% of its mass.", gas="Ar"),
    Task.ARC_MELT_AND_MAKE_UP: _Wording(
        "arc melt", _ARC_MELT + " Weigh it, and make up any loss as {names}.", gas="Ar"
    ),
    Task.SEAL_BUTTON: _Wording("seal", "Wrap the button in tantalum foil, and seal it in an evacuated silica tube."),
    Task.POWDER_BUTTON: _Wording("regrind", "Crush or file a piece of the button to a powder, which may be flammable."),
    Task.CRUSH_BUTTON: _Wording("regrind", "Crush the button to a coarse powder under Ar.", gas="Ar"),
    Task.CUT_UNDER_ARGON: _Wording("mix", "Cut or crush it to small pieces with a fresh surface, under Ar.", gas="Ar"),
    Task.BALL_MILL: _Wording("mix", "Ball-mill together under Ar for 2 h.", "steel mill", "Ar"),
    Task.GRIND_HYDRIDE: _Wording(
        "regrind", "Open and grind in a glovebox, as the powder can ignite in air. Repeat if metal is left."
    ),
    Task.CHECK_PARENT: _Wording("dry", "{names} is the parent oxide. " + _PURE_AND_DRY),
    Task.MAKE_PARENT: _Wording(
        "make", "From these, first make {names} as a powder, by the procedure that it has as a target. " + _PURE_AND_DRY
    ),
    Task.GRIND_WITH_WEIGHED_HYDRIDE: _Wording(
        "mix",
        "In the glovebox, grind together gently. That is the least {names}: up to twice as much is usual.",
        _MORTAR,
        "Ar",
    ),
    Task.GRIND_WITH_ADDED_HYDRIDE: _Wording(
        "mix",
        "In a glovebox, grind each gram of it gently with {mass_g:.2f} g of {names}, which reacts with water.",
        _MORTAR,
        "Ar",
    ),
    Task.GRIND_AND_LOOK_FOR_PARENT: _Wording(
        "regrind", "Grind in the glovebox. If X-rays still show the parent, seal and heat again."
    ),
    Task.WASH_OUT_HYDRIDE: _Wording(
        "wash",
        "Under Ar in a fume hood, wash out the spent {names} with 0.1 M NH4Cl in dry methanol, a little at a time, "
        "as it gives off H2. Never use water. Rinse with methanol, and dry under vacuum.",
        gas="Ar",
    ),
}
# The tasks whose wording says where they are done.
_IN_A_FUME_HOOD = {Task.FREEZE_LIQUID, Task.STIR_IN_LIQUID, Task.STIR_IN_LIQUID_ON_ICE, Task.WASH_OUT_HYDRIDE}
_IN_A_GLOVEBOX = {
    Task.GRIND_WITH_TOXIC,
    Task.GRIND_HYDRIDE,
    Task.GRIND_WITH_WEIGHED_HYDRIDE,
    Task.GRIND_WITH_ADDED_HYDRIDE,
    Task.GRIND_AND_LOOK_FOR_PARENT,
}


@lru_cache(maxsize=1024)
def bench_step(work: BenchWork) -> Step:
    wording = _WORDING[work.task]
    text = wording.text.format(
        names=listed(work.names) if work.names else "",
        others=listed(work.others) if work.others else "",
        place="" if work.place is Place.BENCH else f", {_WHERE[work.place]}",
        mass_g=work.mass_g,
    )
    if work.place is not Place.BENCH and "{place}" not in wording.text and not _names_its_place(work):
        text += f" Do this {_WHERE[work.place]}."
    return Step(wording.action, text, gas=wording.gas, vessel=vessel_name(work.vessel) if work.vessel else wording.tool)


def _names_its_place(work: BenchWork) -> bool:
    return work.task in _IN_A_GLOVEBOX or (work.task in _IN_A_FUME_HOOD and work.place is Place.FUME_HOOD)


@lru_cache(maxsize=1024)
def drying_step(drying: Drying) -> Step:
    names, temperature_c, hours = listed(drying.names), drying.temperature_c, drying.hours
    if drying.gas == VACUUM:
        text = (
            f"The masses are for anhydrous solids. Dry {names} under vacuum, raising the heat slowly to "
            f"{temperature_c:g} °C, to constant mass, and check the loss against the water of the formula."
        )
    else:
        lost = "water and CO2" if drying.drives_off_co2 else "water"
        text = f"Dry {names} at {temperature_c:g} °C for {hours:g} h to drive off {lost}, and cool in a desiccator."
    vessel = vessel_name(drying.vessel) if drying.vessel else None
    return Step("dry", text, temperature_c, hours, drying.gas.name, vessel)


def weighing_step(weighing: WeighingOut) -> Step:
    if weighing.masses_g:
        what = listed([f"{mass_text(mass_g)} g of {form}" for form, mass_g in weighing.masses_g])
    elif len(weighing.names) > 1:
        what = f"{listed(weighing.names)} in the ratio of the reaction"
    else:
        what = listed(weighing.names)

    if weighing.air_sensitive:
        text = f"Weigh {what}, in a glovebox: air spoils {listed(weighing.air_sensitive)}."
    elif weighing.place is Place.GLOVEBOX:
        text = f"Weigh {what}, in a glovebox that is kept for such toxic dust."
    elif weighing.place is Place.FUME_HOOD:
        text = f"Weigh {what}, in a fume hood."
    else:
        text = f"Weigh {what}."
    if weighing.excess_left_out:
        shares = listed([f"{share:.0%} of {element}" for element, share in weighing.excess_left_out])
        text += f" An excess of about {shares} would make up for what evaporates; it is not included."
    return Step("weigh", text, gas="Ar" if weighing.air_sensitive else None)


@lru_cache(maxsize=256)
def regrinding_step(regrinding: Regrinding) -> Step:
    gas = regrinding.cools_in
    if regrinding.repeat_if_unreacted:
        opening = "Then, and again after a second such firing if X-rays show reagents,"
    elif gas is None:
        opening = "Then"
    elif gas.is_flammable:
        opening = "Let it cool under the gas, flush with Ar, and"
    elif gas == AIR:
        opening = "Let it cool, and"
    else:
        opening = "Let it cool under the gas, and"
    text = f"{opening} grind the product to a fine powder {_WHERE[regrinding.place]}"
    return Step("regrind", f"{text.rstrip()}.", vessel=_MORTAR)


@lru_cache(maxsize=1024)
def sealing_step(sealing: Sealing) -> Step:
    loading = f"Load into {with_article(vessel_name(sealing.vessel, is_sealed_yet=False))}"
    most = f"and put at most {sealing.most_g:g} g in a tube."
    if sealing.gas.reagent:
        text = (
            f"{loading}, evacuate it and seal it, keeping the charge cool. Allow {sealing.room_ml_g:g} mL for each "
            f"gram of oxide, which keeps the H2 under {MOST_BAR:g} bar, {most}"
        )
        return Step("seal", text, vessel=vessel_name(sealing.vessel))

    sentences = [f"{loading}."]
    if sealing.vessel.is_welded:
        sentences.append("Weld the metal tube shut under Ar.")
    if sealing.gas == OXYGEN_FROM_SOLID:
        sentences.append(_oxygen_source(sealing.silver_oxide_g))
    sentences.append("Evacuate the silica tube and seal it, keeping the charge cool.")
    sentences.append(tube_size(sealing))
    return Step("seal", " ".join(sentences), vessel=vessel_name(sealing.vessel))


def tube_size(sealing: Sealing) -> str:
    """The room, the charge and any cool end of a tube."""
    tube = "metal tube" if has_metal_tube(sealing.vessel) else "tube"
    text = f"Allow {sealing.room_ml_g:g} mL of {tube} for each gram, and put at most {sealing.most_g:g} g in a tube"
    text += f": weigh out {sealing.tubes} equal shares, one for each tube." if sealing.tubes > 1 else "."
    if sealing.cool_end_c is not None:
        return (
            f"{text} Heated evenly, its vapour could burst it. Make it at least 25 cm long, for a two-zone furnace, "
            f"with the charge at one end: the empty end, at no more than {sealing.cool_end_c:g} °C by its own "
            f"thermocouple, keeps the vapour under {MOST_BAR:g} bar."
        )
    if sealing.holds_gas:
        return (
            f"{text} Up to {sealing.hottest_c:g} °C, that keeps its gas under {MOST_BAR:g} bar even if nothing reacts."
        )
    return text


def _oxygen_source(mass_g: float | None) -> str:
    if mass_g is None:
        return "Once the amounts are fixed, put in a second crucible 2 Ag2O for each O2 that the reaction takes up."
    return f"To give the oxygen, put {mass_g:.4g} g of Ag2O for each gram of charge, and no more, in a second crucible."
