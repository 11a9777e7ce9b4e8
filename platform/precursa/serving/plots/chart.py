"""Two axes, and marks on them. matplotlib's SVG is all inline styles, which the page's policy forbids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from jinja2 import Environment, PackageLoader, Template

Point = tuple[float, float]

_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 14, 12, 40
_HEIGHT = 230
_LETTER_PX, _LINE_PX = 7, 13


@dataclass(frozen=True, slots=True)
class Axis:
    title: str
    low: float
    high: float
    has_ticks: bool = True

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def ticks(self, most: int) -> list[float]:
        if not self.has_ticks:
            return []
        rough = (self.high - self.low) / most
        step = min(step for times in (1, 2, 5, 10) if (step := times * 10 ** math.floor(math.log10(rough))) >= rough)
        return [round(at * step, 6) for at in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


@dataclass(slots=True)
class Chart:
    """Points are in the units of the axes, and are held within them."""

    description: str
    x: Axis
    y: Axis
    width: int
    shapes: list[tuple[str, list[Point]]] = field(default_factory=list)
    labels: list[tuple[float, float, str]] = field(default_factory=list)

    def draw(self, kind: Literal["line", "guide", "noise", "dot"], points: Sequence[Point]) -> None:
        self.shapes.append((kind, list(map(self._pixels, points))))

    def label(self, point: Point, text: str) -> None:
        """Over the point, or else as near as it fits inside the frame and clear of the earlier labels."""
        x, y = self._pixels(point)
        half = _LETTER_PX * len(text) / 2
        x = min(max(x, _LEFT + half + 2), self.width - _RIGHT - half)
        for at in (y - 8, y + 17, y - 8 - _LINE_PX, y + 17 + _LINE_PX):
            if _TOP + 4 <= at <= _HEIGHT - _BOTTOM - 3 and not any(
                abs(at - other_y) < _LINE_PX and abs(x - other_x) < half + _LETTER_PX * len(other) / 2
                for other_x, other_y, other in self.labels
            ):
                self.labels.append((x, at, text))
                return

    def svg(self) -> str:
        return _template().render(
            chart=self,
            height=_HEIGHT,
            frame={"left": _LEFT, "right": self.width - _RIGHT, "top": _TOP, "bottom": _HEIGHT - _BOTTOM},
            x_ticks=[(self._pixels((value, 0))[0], _number(value)) for value in self.x.ticks(self.width // 65)],
            y_ticks=[(self._pixels((0, value))[1], _number(value)) for value in self.y.ticks(7)],
        )

    def _pixels(self, point: Point) -> Point:
        x = _LEFT + self.x.share(point[0]) * (self.width - _LEFT - _RIGHT)
        return round(x, 1), round(_HEIGHT - _BOTTOM - self.y.share(point[1]) * (_HEIGHT - _TOP - _BOTTOM), 1)


def _number(value: float) -> str:
    return f"{value:g}".replace("-", "−")


@cache
def _template() -> Template:
    return Environment(loader=PackageLoader("precursa.serving"), autoescape=True).get_template("chart.svg")
