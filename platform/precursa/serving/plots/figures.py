"""What each plot shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from precursa.chemistry.reactions.balancing import Balance, balance_moles
from precursa.chemistry.reagents.identity import reagent
from precursa.energetics.reaction import driving_force_ev
from precursa.energetics.stability import stability
from precursa.energetics.table import NOISE_EV
from precursa.errors import InputError
from precursa.procedure.render.step import Step
from precursa.serving.plots.chart import Axis, Chart, Point

_ROOM_C = 25.0
_COOLEST_C, _HOTTEST_C = 100, 1700  # the energies of solids are for 300 to 2000 K
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, slots=True)
class Fired:
    balance: Balance
    temperature_c: float
    atmosphere: str

    def force_ev(self, at_c: float) -> float:
        balance = self.balance
        force_ev = driving_force_ev(balance.target, balance.moles, balance.reaction().released, at_c, self.atmosphere)
        if force_ev is None:
            raise InputError("the table of energies lacks one of the elements or gases of this reaction")
        return force_ev


def furnace_plot(procedure: Sequence[Step], width_px: int) -> str:
    """Work at the bench, and the natural cooling before it, take no set time and are drawn as a dashed drop."""
    spells: list[list[Point]] = [[]]  # in the furnace, each from room temperature; in hours of the programme
    holds: list[tuple[Point, str]] = []
    now_h, now_c = 0.0, _ROOM_C
    for step in procedure:
        if step.ramp_c_min is None:
            spells += [[]] * bool(spells[-1])
            now_c = _ROOM_C
            continue
        goal_c, hours = _ROOM_C if step.action == "cool" else step.temperature_c, step.hours or 0
        if goal_c is None or not (0 <= goal_c <= 5000 and 0 <= hours <= 1e4 and step.ramp_c_min >= 1e-3):
            raise InputError("each firing needs a temperature, a time and a ramp that a furnace could have")
        there_h = now_h + abs(goal_c - now_c) / step.ramp_c_min / 60
        spells[-1] += [(now_h, now_c), (there_h, goal_c), (there_h + hours, goal_c)]
        now_h, now_c = there_h + hours, goal_c
        holds += [((there_h + hours / 2, goal_c), f"{goal_c:g} °C, {hours:g} h")] * bool(hours)
    if now_h < 0.01:
        raise InputError("the procedure has no furnace programme")
    spells = list(filter(None, spells))
    hottest_c = max(temperature_c for spell in spells for _, temperature_c in spell)
    description = f"Furnace programme: {', then '.join(text for _, text in holds)}"
    time = Axis("Time in the furnace (h)", 0, now_h)
    chart = Chart(description, time, Axis("Temperature (°C)", 0, 1.17 * hottest_c + 1), width_px)
    for spell in spells:
        chart.draw("noise", [(spell[0][0], 0), *spell, (spell[-1][0], 0)])
        chart.draw("line", spell)
        chart.draw("guide", [spell[-1], (spell[-1][0], _ROOM_C)])
    for point, text in sorted(holds, key=lambda hold: -hold[0][1]):
        chart.label(point, text)
    return chart.svg()


def path_plot(fired: Fired, width_px: int) -> str:
    """The reagents, the mixture of other phases that the target competes with, and the target, as energy levels."""
    end_ev = fired.force_ev(fired.temperature_c)
    levels = [(0.0, "reagents"), (end_ev, f"target: {_signed(end_ev)}")]
    rivals = stability(fired.balance.target).competes_with
    # The table names some phases that are no reagent, and a mixture that is rounded may not balance.
    with suppress(InputError):
        last = replace(fired, balance=balance_moles(fired.balance.target, list(map(reagent, rivals))))
        if last.balance.moles.keys() != fired.balance.moles.keys():
            levels.insert(1, (end_ev - last.force_ev(fired.temperature_c), " + ".join(rivals).translate(_SUBSCRIPTS)))
    along = Axis(f"Along the reaction, at {fired.temperature_c:g} °C", 0, len(levels), has_ticks=False)
    description = f"Energy along the reaction: {', then '.join(name for _, name in levels)}"
    chart = Chart(description, along, _energies([ev for ev, _ in levels]), width_px)
    chart.draw("guide", [(at + side, ev) for at, (ev, _) in enumerate(levels) for side in (0.15, 0.85)])
    for at, (ev, name) in reversed(list(enumerate(levels))):
        if at:
            chart.draw("noise", _noise([(at + 0.15, ev), (at + 0.85, ev)]))
        chart.draw("line", [(at + 0.15, ev), (at + 0.85, ev)])
        chart.label((at + 0.5, ev), name)
    return chart.svg()


def energy_plot(fired: Fired, width_px: int) -> str:
    hottest_c = int(min(max(round(fired.temperature_c, -2) + 200, 1000), _HOTTEST_C))
    curve = [(float(at_c), fired.force_ev(at_c)) for at_c in range(_COOLEST_C, hottest_c + 1, 50)]
    across = Axis("Temperature (°C)", _COOLEST_C, hottest_c)
    chart = Chart("Energy of the reaction against temperature", across, _energies([ev for _, ev in curve]), width_px)
    chart.draw("noise", _noise(curve))
    chart.draw("guide", [(across.low, 0), (across.high, 0)])
    chart.draw("line", curve)
    if across.low <= fired.temperature_c <= across.high:
        chart.draw("dot", [point := (fired.temperature_c, fired.force_ev(fired.temperature_c))])
        chart.label(point, f"as fired: {_signed(point[1])}")
    return chart.svg()


def _energies(values_ev: Sequence[float]) -> Axis:
    low_ev, high_ev = min(0, *values_ev), max(0, *values_ev)
    margin_ev = NOISE_EV + (high_ev - low_ev) / 8
    return Axis("ΔG (eV/atom)", low_ev - margin_ev, high_ev + margin_ev)


def _noise(line: Sequence[Point]) -> list[Point]:
    return [*((x, ev - NOISE_EV) for x, ev in line), *((x, ev + NOISE_EV) for x, ev in reversed(line))]


def _signed(energy_ev: float) -> str:
    return f"{energy_ev:+.2f}".replace("-", "−")
