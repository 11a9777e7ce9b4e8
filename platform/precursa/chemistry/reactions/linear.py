"""A few linear equations over the amounts of a few reagents.

Plain Python, because at this size the call overhead of numpy or scipy is more than the work. Ranking solves thousands
of these a second, so the loops are written out.
"""

Row = list[float]  # a coefficient for each amount, then the right-hand side

_ZERO = 1e-10  # a coefficient under this is rounding error


class Amounts:
    """The amounts that satisfy the equations added so far, kept in reduced row echelon form."""

    __slots__ = ("count", "floors", "least", "pivots")

    def __init__(self, count: int, least: float) -> None:
        self.count = count
        self.least = least  # an amount under this does not count as positive
        self.pivots: dict[int, Row] = {}  # by column; a row is replaced and never changed, so copies share them
        self.floors: list[Row] = []  # inequalities: each row's sum must reach its right-hand side

    def copy(self) -> "Amounts":
        other = Amounts(self.count, self.least)
        other.pivots, other.floors = self.pivots.copy(), self.floors
        return other

    @property
    def is_determined(self) -> bool:
        """Whether the equations fix every amount."""
        return len(self.pivots) == self.count

    def equate(self, row: Row) -> float | None:
        """Add an equation. If earlier ones already fix its sum, leave it out and return the sum's surplus."""
        pivots = self.pivots
        row = _eliminated(row, pivots)
        for pivot in range(self.count):
            scale = row[pivot]
            if scale and abs(scale) > _ZERO:
                break
        else:
            return -row[-1]
        if scale != 1:
            row = [value / scale for value in row]
        for column, other in pivots.items():
            if other[pivot]:
                pivots[column] = _subtracted(other, other[pivot], row)
        pivots[pivot] = row
        return None

    def with_equation(self, row: Row) -> "Amounts | None":
        """A copy with one more equation, or None if that settles nothing or leaves no positive solution."""
        other = self.copy()
        if other.equate(row) is None and other.can_be_positive():
            return other
        return None

    def values(self) -> list[float | None]:
        """Each amount, or None while the equations leave it open."""
        values: list[float | None] = [None] * self.count
        free = self._free_columns()
        for column, row in self.pivots.items():
            for each in free:
                if abs(row[each]) > _ZERO:
                    break
            else:
                values[column] = row[-1]
        return values

    def can_be_positive(self) -> bool:
        """Whether some solution has every amount positive and meets the floors."""
        least, free = self.least, self._free_columns()
        if not free and not self.floors:
            for row in self.pivots.values():  # noqa: SIM110
                if row[-1] < least:
                    return False
            return True
        # Each slack as a function of how far the free amounts lie above `least`: coefficients, then the constant.
        slacks = []
        for row in self.pivots.values():
            slack, total = [], 0.0
            for column in free:
                slack.append(-row[column])
                total -= row[column]
            slack.append(row[-1] - least + least * total)
            slacks.append(slack)
        for floor in self.floors:
            row = _eliminated(floor, self.pivots)
            slack = [row[column] for column in free]
            slack.append(least * sum(slack) - row[-1])
            slacks.append(slack)
        return _can_all_be_nonnegative(slacks, len(free))

    def _free_columns(self) -> list[int]:
        pivots = self.pivots
        if len(pivots) == self.count:
            return []
        return [column for column in range(self.count) if column not in pivots]


def _eliminated(row: Row, pivots: dict[int, Row]) -> Row:
    """The row with a zero in the column of each pivot."""
    for column, other in pivots.items():
        if row[column]:
            row = _subtracted(row, row[column], other)
    return row


def _subtracted(row: Row, factor: float, other: Row) -> Row:
    """`row - factor * other`. Most coefficients are 0, as a reagent holds few of the elements."""
    row, column = row.copy(), 0
    for value in other:
        if value:
            row[column] -= factor * value
        column += 1  # noqa: SIM113  # `enumerate` takes a third longer
    return row


def _can_all_be_nonnegative(slacks: list[Row], count: int) -> bool:
    """The dual simplex method with no objective. Taking the lowest label (the rule of Bland) prevents cycles."""
    negative = [index for index, slack in enumerate(slacks) if slack[-1] < 0]
    if not negative:
        return True
    column_labels, row_labels = list(range(count)), list(range(count, count + len(slacks)))
    while negative:
        leaving = min(negative, key=row_labels.__getitem__)
        row = slacks[leaving]
        helping = [column for column in range(count) if row[column] > _ZERO]
        if not helping:
            return False
        entering = min(helping, key=column_labels.__getitem__)
        solved = [-value / row[entering] for value in row]
        solved[entering] = 1 / row[entering]
        for index, slack in enumerate(slacks):
            factor, slack[entering] = slack[entering], 0.0
            if factor and index != leaving:
                slacks[index] = _subtracted(slack, -factor, solved)
        slacks[leaving] = solved
        column_labels[entering], row_labels[leaving] = row_labels[leaving], column_labels[entering]
        negative = [index for index, slack in enumerate(slacks) if slack[-1] < 0]
    return True
