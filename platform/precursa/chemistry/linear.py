"""A few linear equations over the amounts of a few reagents.

Plain Python, because at this size the call overhead of numpy or scipy is more than the work.
"""

from collections.abc import Sequence

Row = list[float]  # a coefficient for each amount, then the right-hand side

_ZERO = 1e-10
# An amount under this is the rounding error of an idle reagent. The smallest real dopants are near 1e-6.
_IDLE = 1e-9
# Eliminating a free amount can square the number of bounds. Real recipes stay far below this many.
_MOST_BOUNDS = 2000


class Amounts:
    """The amounts that satisfy the equations added so far, kept in reduced row echelon form."""

    __slots__ = ("count", "floors", "pivots")

    def __init__(self, count: int) -> None:
        self.count = count
        self.pivots: dict[int, Row] = {}
        self.floors: list[Row] = []  # each row's sum must reach its right-hand side

    def copy(self) -> "Amounts":
        other = Amounts(self.count)
        other.pivots, other.floors = dict(self.pivots), list(self.floors)
        return other

    def equate(self, row: Row) -> float | None:
        """Add an equation. If earlier ones already fix its sum, leave it out and return the sum's surplus."""
        row = self._reduced(row)
        sizes = [abs(value) for value in row[:-1]]
        largest = max(sizes)
        if largest < _ZERO:
            return -row[-1]
        pivot = sizes.index(largest)
        scale = row[pivot]
        row = [value / scale for value in row]
        for column, other in self.pivots.items():
            if factor := other[pivot]:
                self.pivots[column] = [a - factor * b for a, b in zip(other, row, strict=True)]
        self.pivots[pivot] = row
        return None

    def value(self, column: int) -> float | None:
        """One amount, or None while the equations leave it open."""
        row = self.pivots.get(column)
        if row is None or any(abs(row[free]) > _ZERO for free in self._free()):
            return None
        return row[-1]

    def can_be_positive(self) -> bool:
        """Whether some solution has every amount positive and meets the floors, by Fourier-Motzkin elimination."""
        free = self._free()
        bounds = [[-row[column] for column in free] + [_IDLE - row[-1]] for row in self.pivots.values()]
        bounds += [[float(column == own) for column in free] + [_IDLE] for own in free]
        for floor in self.floors:
            row = self._reduced(floor)
            bounds.append([row[column] for column in free] + [row[-1] - _ZERO])
        for _ in free:
            bounds = _without_first(bounds)
        return all(bound[0] <= 0 for bound in bounds)

    def _free(self) -> list[int]:
        return [column for column in range(self.count) if column not in self.pivots]

    def _reduced(self, row: Row) -> Row:
        for column, other in self.pivots.items():
            if factor := row[column]:
                row = [a - factor * b for a, b in zip(row, other, strict=True)]
        return row


def _without_first(bounds: Sequence[Row]) -> list[Row]:
    """The bounds that remain on the other amounts when the first may take any value."""
    lower = [[value / bound[0] for value in bound[1:]] for bound in bounds if bound[0] > _ZERO]
    upper = [[value / -bound[0] for value in bound[1:]] for bound in bounds if bound[0] < -_ZERO]
    kept = [bound[1:] for bound in bounds if abs(bound[0]) <= _ZERO]
    return kept + [[a + b for a, b in zip(low, high, strict=True)] for low in lower for high in upper]
