"""At which pressures of oxygen an oxide keeps just the oxygen of its formula."""

from collections.abc import Mapping

from precursa.energetics.hull import hull, oxygen_ev, substance


def oxygen_held(amounts: Mapping[str, float], temperature_k: float, oxygen_bar: float) -> float:
    """The atoms of oxygen that the other elements of `amounts` hold at equilibrium with the gas."""
    return hull(amounts, temperature_k, oxygen_bar).at(amounts).oxygen_atoms


def oxygen_gain_ev(amounts: Mapping[str, float], temperature_k: float, oxygen_bar: float) -> float:
    """What the composition gains, per atom, by trading oxygen with the gas: its height above the hull open to oxygen.

    It starts from the closed hull, so that a poor energy for the phase itself does not count.
    """
    closed_ev = substance(amounts).lowest_ev(temperature_k) - amounts["O"] * oxygen_ev(temperature_k, oxygen_bar)
    return (closed_ev - hull(amounts, temperature_k, oxygen_bar).at(amounts).energy_ev) / sum(amounts.values())
