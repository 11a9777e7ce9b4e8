"""Maximum temperatures, from `temperature_limits.csv`, and the windows of methods, from `firing_windows.csv`."""

from typing import NamedTuple

from precursa.knowledge.files import numbers, texts

_USUAL_MARGIN = 0.1  # of the limit


class Limit(NamedTuple):
    """A temperature that a firing stays under."""

    temperature_c: float  # 0 for what is not made in a furnace at all
    reason: str
    margin_c: float | None = None  # how far under it a firing stays; a tenth if None

    @property
    def firing_c(self) -> float:
        """The hottest firing that the limit allows."""
        if self.margin_c is None:
            return (1 - _USUAL_MARGIN) * self.temperature_c
        return self.temperature_c - self.margin_c


class Window(NamedTuple):
    """The hottest stage of a method that sets its own, whatever papers on other methods report."""

    temperature_c: tuple[float, float, float]  # low, usual and high
    hours: tuple[float, float, float]
    reason: str
    pressure_bar: float = 1


def _read_limits(file: str) -> dict[str, Limit]:
    reasons, margins_c = texts(file, "reason"), numbers(file, "margin_c")
    temperatures_c = numbers(file, "temperature_c")
    return {name: Limit(limit_c, reasons[name], margins_c.get(name)) for name, limit_c in temperatures_c.items()}


def _read_windows(file: str) -> dict[str, Window]:
    low_c, usual_c, high_c = (numbers(file, column) for column in ("low_c", "usual_c", "high_c"))
    low_h, usual_h, high_h = (numbers(file, column) for column in ("low_h", "usual_h", "high_h"))
    pressure_bar = numbers(file, "pressure_bar")
    windows = {}
    for name, reason in texts(file, "reason").items():
        temperature_c = low_c[name], usual_c[name], high_c[name]
        windows[name] = Window(temperature_c, (low_h[name], usual_h[name], high_h[name]), reason, pressure_bar[name])
    return windows


LIMITS = _read_limits("temperature_limits.csv")
WINDOWS = _read_windows("firing_windows.csv")
