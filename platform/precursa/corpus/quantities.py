"""How much of a reagent an inventory's row has, from its columns of amounts, sizes, counts and units."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, Self

from precursa.chemistry.reagents.purity import with_decimal_points
from precursa.chemistry.reagents.remarks import GRAMS, quantity_g
from precursa.tables.table import Table, heading_words

# The first that a heading matches is its role.
_ROLES = {
    "count": r"^(?:(?:no|number|num|n|qty|quantity) (?:of )?)?(?:bottles|containers|jars|packs|units in stock)"
    r"(?: left| remaining| in stock| on hand)?$|^(?:(?:bottle|container|pack|item) )?count$|^anzahl$",
    "left": r"remain|\bleft\b|^current$|current (?:amount|q|mass|weight|stock|level)|^(?:in ?)?stock\b|in stock|on hand"
    r"|^available\b|(?:amount|quantity|qty|mass) available|fill level|% ?full|^balance\b|restmenge",
    "size": r"size|initial|original|nominal|capacity|per (?:bottle|container|unit|pack)|^pack(?:age|aging)?$|gebinde"
    r"|^volume$",
    "quantity": r"quantity|\bqty|amount|^(?:net |total )?(?:mass|weight)\b|menge",
}
_NO_AMOUNT = (
    r"\b(?:min|max|minimum|maximum|date|days|life|price|cost|used|consumed|taken|tare|gross|empty|disposed|mol|id|no"
    r"|number|code|location|particle|grain|mesh|pore|crystallite|[nμu]m|mm)\b|order"
)
_UNIT_HEADING = r"\b(?:units?|uom|einheit|unité|unidad)\b"
_NEVER_A_COUNT = r"mass|weight|^(?!.*(?:qty|quantity)).*(?:remain|left|current|balance|rest)"
_VOLUMES = r"[mμuc]?l|lit(?:er|re)s?|cc|gal"
_CONTAINERS = r"bottles?|containers?|jars?|packs?|pcs?|pieces?|ea|each|units?|x"
_AMOUNT = re.compile(r"(?:[~≈<>≤≥]|ca\.?|approx\.?|about)? ?(-?[.,]?\d(?:[\d.,'’]| \d{3}\b)*(?:e[-+]?\d\d?)?) ?(.*)")
_MOST_USUAL_BOTTLES = 10  # a column of larger numbers holds masses


class Amount(NamedTuple):
    number: float
    unit: str  # a key of `GRAMS`, "volume", "%", "count", or "" if none is stated

    @property
    def mass_g(self) -> float | None:
        return self.number * GRAMS[self.unit] if self.unit in GRAMS else None


@dataclass(frozen=True, slots=True)
class _Column:
    at: int
    role: str  # a key of `_ROLES`
    unit: str  # that of its heading
    unit_at: int | None  # the column that holds its units
    may_count: bool  # its numbers with no unit are bottles


@dataclass(frozen=True, slots=True)
class Quantities:
    """The columns of an inventory that say how much there is."""

    columns: tuple[_Column, ...] = ()
    unit_columns: tuple[int, ...] = ()
    has_decimal_commas: bool = False  # so that 1.200 g is over a kilogram

    @classmethod
    def of(cls, table: Table, taken: Collection[int], purities: Collection[int]) -> Self:
        """`taken` are the columns that hold something else. Those of `purities` show how decimals are written."""
        headings = {at: heading_words(text) for at, text in enumerate(table.header) if at not in taken}
        roles, units = {}, {}
        for at, heading in headings.items():
            role = next((role for role, pattern in _ROLES.items() if re.search(pattern, heading)), None)
            if role != "count" and re.search(_NO_AMOUNT, heading):
                continue
            if role != "count" and _holds_units(heading):
                units[at] = role
            elif role:
                roles[at] = role
        numbers = [row.cells[at] for row in table.sample for at in (*roles, *purities)]
        commas = any(re.search(r"\d,\d\d?(?!\d)", text) for text in numbers)
        bare: dict[int, list[float]] = {}
        for at in roles:
            amounts = (_amount(row.cells[at], commas) for row in table.sample)
            bare[at] = [amount.number for amount in amounts if amount and not amount.unit]
        # In `Qty 1, Size 500, Unit g` the unit is that of the size alone, and so it is with `Amount` for `Size`.
        sizes = [at for at, role in roles.items() if role == "size"]
        counts = [at for at in roles if headings[at] in ("qty", "quantity")]
        if counts and not sizes:
            sizes = [at for at, role in roles.items() if role == "quantity" and at not in counts]
        of_sizes = {_unit_column(at, "size", units) for at in sizes if bare[at] or at + 1 in units}
        columns = []
        for at, role in roles.items():
            unit = "count" if role == "count" else _heading_unit(headings[at])
            unit_at = _unit_column(at, role, units)
            is_small = median(bare[at] or [0]) <= _MOST_USUAL_BOTTLES
            may_count = at not in sizes and is_small and not re.search(_NEVER_A_COUNT, headings[at])
            if may_count and unit_at is not None and unit_at in of_sizes and units[unit_at] != role:
                unit_at = None
            columns.append(_Column(at, role, unit, unit_at, may_count))
        return cls(tuple(columns), tuple(units), commas)

    def has_some_left(self, cells: list[str]) -> bool:
        """Whether the row says how much is left, and not only what was bought."""
        return any(amount.number > 0 for amount in self._amounts(cells)["left"])

    def total_g(self, cells: list[str], label_g: float | None) -> float | None:
        """What is left, or else what was bought. `label_g` is the size of a bottle, if the reagent's name gives it."""
        amounts = self._amounts(cells)
        held = [*amounts["left"], *amounts["count"], *amounts["quantity"]]
        if label_g == 0 or any(amount.number <= 0 for amount in amounts["left"] or held):
            return 0.0
        sizes_g = [amount.mass_g for amount in amounts["size"]] + [label_g]
        size_g = next(filter(None, sizes_g), None)
        count = next((amount.number for amount in held if amount.unit in ("count", "") and amount.number > 0), 1)
        full_g = next(filter(None, (amount.mass_g for amount in amounts["quantity"])), None)
        if full_g is None and size_g is not None:
            full_g = count * size_g
        total_g = full_g
        for amount in reversed(amounts["left"]):
            if amount.mass_g is not None:
                total_g = amount.mass_g
            elif amount.unit == "%" and full_g is not None:
                total_g = full_g * amount.number / 100
        return None if total_g is None else round(total_g, 9)

    def _amounts(self, cells: list[str]) -> dict[str, list[Amount]]:
        """The row's amounts by role, each with the unit that belongs to it."""
        amounts: dict[str, list[Amount]] = {role: [] for role in _ROLES}
        for column in self.columns:
            beside = "" if column.unit_at is None else cells[column.unit_at]
            unit = column.unit or _unit(beside.casefold()) or ""
            amount = _amount(cells[column.at], self.has_decimal_commas, unit)
            if amount and (amount.unit or column.may_count or amount.number <= 0):
                amounts[column.role].append(amount)
        for at in self.unit_columns:  # `Qty 2, Unit 500 g`
            if size := _amount(cells[at], self.has_decimal_commas):
                amounts["size"].append(size)
        return amounts


def _holds_units(heading: str) -> bool:
    """`Unit` and `Size unit` do, but `Unit size` and `Amount per unit` hold numbers."""
    return bool(re.search(_UNIT_HEADING, heading)) and not re.search(r"^unit (?:size|mass|weight)|per unit", heading)


def _unit_column(at: int, role: str, units: dict[int, str | None]) -> int | None:
    """The column of units named after this role, or else the next one, or else the one before."""
    own = [other for other, its_role in units.items() if its_role == role]
    return min(own or units, key=lambda other: (other < at, abs(other - at)), default=None)


def _heading_unit(heading: str) -> str:
    units = [_unit(word) for word in heading.split()]
    return next((unit for unit in units if unit and unit != "count"), "")


def _unit(text: str) -> str | None:
    """The `Amount.unit` that a text starts with, or None if it is some other word, such as `mesh`."""
    word = re.split(r"[^\w%/]", text.strip(" (["))[0]
    if word.removesuffix("s") in GRAMS:
        return word.removesuffix("s")
    if re.fullmatch(_VOLUMES, word):
        return "volume"
    if re.fullmatch(_CONTAINERS, word):
        return "count"
    if word in ("%", "percent"):
        return "%"
    return None if word else ""


def _amount(cell: str, has_decimal_commas: bool, default_unit: str = "") -> Amount | None:
    """A cell's number, with the unit that the cell states, or else the default."""
    text = " ".join(cell[:100].casefold().replace("µ", "μ").split())
    if text in ("none", "nil", "zero"):
        return Amount(0, "") if cell.strip() != "None" else None  # Python writes a blank as None
    text = re.sub(rf"^(\d+) ?(?:(?:{_CONTAINERS})(?: of| x| ×|,)?|\*) ?(?=\d)", r"\1 x ", text)
    text = re.sub(r"^(\d[\d.,]* ?[a-z]+) ?[x×*] ?(\d+)$", r"\2 x \1", text)  # 500 g x 2
    found = _AMOUNT.fullmatch(text)
    if found and not re.match(r"[x×/-] ?\d", found[2]):
        unit = _unit(found[2])
        if unit == "":
            unit = default_unit
        number = _number(found[1], has_decimal_commas, in_kilograms=unit in ("kg", "kilogram"))
        if number is not None and unit is not None:
            return Amount(number, unit)
    mass_g = quantity_g(with_decimal_points(text))  # as on a label: `2 x 500 g`
    return None if mass_g is None else Amount(mass_g, "g")


def _number(text: str, has_decimal_commas: bool, in_kilograms: bool) -> float | None:
    """A number with its thousands marked in any usual way: 1,250.5, 1.250,5, 1 250,5 or 1'250.5."""
    text = re.sub("[ '’]", "", text).rstrip(".,")
    marks = re.findall("[.,]", text)
    if len(set(marks)) == 2:
        decimal_mark = marks[-1]
    elif len(marks) > 1:
        decimal_mark = ""
    elif re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and not in_kilograms:  # no shelf holds 1,250 kg
        decimal_mark = "," if has_decimal_commas else "."
    else:
        decimal_mark = "".join(marks)
    digits = re.sub("[.,]", lambda mark: "." if mark[0] == decimal_mark else "", text)
    try:
        return float(digits)
    except ValueError:
        return None
