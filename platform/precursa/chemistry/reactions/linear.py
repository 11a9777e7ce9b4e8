"""A few linear equations over the amounts of a few reagents.

Plain Python, because at this size the call overhead of numpy or scipy is more than the work.
"""

Row = list[float]  # a coefficient for each amount, then the right-hand side

_ZERO = 1e-10  # a coefficient under this is rounding error


class Amounts:
    """The amounts that satisfy the equations added so far, kept in reduced row echelon form."""

    __slots__ = ("count", "floors", "least", "pivots")

    def __init__(self, count: int, least: float) -> None:
        self.count = count
        self.least = least  # an amount under this does not count as positive
        self.pivots: dict[int, Row] = {}
        self.floors: list[Row] = []  # each row's sum must reach its right-hand side

    def copy(self) -> "Amounts":
        other = Amounts(self.count, self.least)
        other.pivots, other.floors = dict(self.pivots), self.floors
        return other

    def equate(self, row: Row) -> float | None:
        """Add an equation. If earlier ones already fix its sum, leave it out and return the sum's surplus."""
        row = self._reduced(row)
        for pivot in range(self.count):
            if abs(scale := row[pivot]) > _ZERO:
                break
        else:
            return -row[-1]
        if scale != 1:
            row = [value / scale for value in row]
        for column, other in self.pivots.items():
            if factor := other[pivot]:
                self.pivots[column] = _less(other, factor, row)
        self.pivots[pivot] = row
        return None

    def values(self) -> list[float | None]:
        """Each amount, or None while the equations leave it open."""
        values: list[float | None] = [None] * self.count
        free = self._free()
        for column, row in self.pivots.items():
            for each in free:
                if abs(row[each]) > _ZERO:
                    break
            else:
                values[column] = row[-1]
        return values

    def can_be_positive(self) -> bool:
        """Whether some solution has every amount positive and meets the floors."""
        least, free = self.least, self._free()
        if not free and not self.floors:
            return min([row[-1] for row in self.pivots.values()]) >= least
        # Each slack as a function of how far the free amounts lie above `least`: coefficients, then the constant.
        slacks = [[-row[column] for column in free] + [row[-1] - least] for row in self.pivots.values()]
        slacks += [[row[column] for column in free] + [-row[-1]] for row in map(self._reduced, self.floors)]
        for slack in slacks:
            slack[-1] += least * sum(slack[:-1])
        return _can_all_be_nonnegative(slacks, len(free))

    def _free(self) -> list[int]:
        return [] if len(self.pivots) == self.count else [each for each in range(self.count) if each not in self.pivots]

    def _reduced(self, row: Row) -> Row:
        for column, other in self.pivots.items():
            if factor := row[column]:
                row = _less(row, factor, other)
        return row


def _less(row: Row, factor: float, other: Row) -> Row:
    """Most coefficients are 0, as a reagent holds few of the elements."""
    row, column = row.copy(), 0
    for value in other:
        if value:
            row[column] -= factor * value
        column += 1  # noqa: SIM113  # `enumerate` takes a third longer
    return row


def _can_all_be_nonnegative(slacks: list[Row], count: int) -> bool:
    """The dual simplex method with no objective. Taking the lowest label (the rule of Bland) prevents cycles."""
    across, down = list(range(count)), list(range(count, count + len(slacks)))
    while short := [index for index, slack in enumerate(slacks) if slack[-1] < 0]:
        leaving = min(short, key=down.__getitem__)
        row = slacks[leaving]
        helping = [column for column in range(count) if row[column] > _ZERO]
        if not helping:
            return False
        entering = min(helping, key=across.__getitem__)
        solved = [-value / row[entering] for value in row]
        solved[entering] = 1 / row[entering]
        for index, slack in enumerate(slacks):
            factor, slack[entering] = slack[entering], 0.0
            slacks[index] = _less(slack, -factor, solved) if factor else slack
        slacks[leaving] = solved
        across[entering], down[leaving] = down[leaving], across[entering]
    return True
