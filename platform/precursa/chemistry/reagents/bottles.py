"""What is on the shelf, and the form in which a reagent is usually sold."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import inf, isnan, nan

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import marker_element
from precursa.chemistry.parser import MAX_CHARACTERS, parse_target
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.labels import Label, form, is_bare, is_name, read_label
from precursa.chemistry.reagents.purity import LEAST_PURITY, read_purity
from precursa.chemistry.reagents.remarks import ANY, DAMP, SOLUTION
from precursa.chemistry.wording import hydrate_formula
from precursa.errors import InputError
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.files import texts
from precursa.knowledge.thresholds import threshold

SOLD_IN_WATER = frozenset(reagent_class("sold_in_water"))
VARIABLE_WATER = frozenset(reagent_class("variable_water"))
_NEVER_SOLD_DRY = frozenset(reagent_class("never_sold_dry"))
_USUAL_WATER = texts("catalogue.csv", "usual_water")

LEAST_STATED_PURITY = threshold("least_stated_purity")
DRY_BASIS_PURITY = threshold("dry_basis_purity")
_NEARLY_EMPTY_G = threshold("nearly_empty_bottle_g")

ASSUMED = "usual water assumed"  # a remark, so that it stays with the bottle's label


@dataclass(frozen=True, slots=True)
class Bottle:
    """`form` may be a whole label, such as "lithium carbonate, 99.5%, lot A1", which fills the fields left out."""

    form: str  # the formula, hydrate water included
    purity: float = field(default_factory=lambda: nan)  # by mass; 1 if neither it nor the label is given
    lot: str = ""
    quantity_g: float | None = None  # how much there is
    remarks: str = ""  # the rest of the label, such as "anatase, Sigma"

    def __post_init__(self) -> None:
        reagent(self.form)  # refuses a text that names no reagent
        if not is_bare(self.form):
            self._fill_from_label(self.form)
        if isnan(self.purity):
            self._set("purity", 1.0)
        if not LEAST_PURITY <= self.purity <= 1:
            raise InputError(f"the purity of {self.form} must be from 0.01% to 100%, not {100 * self.purity:g}%")
        if not 0 <= (self.quantity_g or 0) < inf:
            raise InputError(f"the quantity of {self.form} must be zero or more grams, not {self.quantity_g:g}")
        if max(len(self.lot), len(self.remarks)) > MAX_CHARACTERS:
            raise InputError(f"the lot and the remarks of {self.form} may have {MAX_CHARACTERS} characters each")

    def _fill_from_label(self, text: str) -> None:
        label = read_label(text)
        if any("excess" in remark.lower() for remark in label.remarks):
            raise InputError(f"{text[:60]!r} has an excess: give it as the excess of an element, as in Li=5%")
        self._set("form", form(text))
        self._set("lot", self.lot or label.lot)
        self._set("remarks", self.remarks or label_remarks(label))
        if self.quantity_g is None:
            self._set("quantity_g", label.quantity_g)

        stated = stated_purity(label, self.form) if isnan(self.purity) else None
        if stated:
            assayed_form, purity = stated
            self._set("form", assayed_form)
            self._set("purity", purity)

        hydrate = only_hydrate(self.form, self.purity, self.remarks) if is_name(label.name) else None
        if hydrate:
            self._set("form", hydrate)
            self._set("remarks", f"{self.remarks}, {ASSUMED}" if self.remarks else ASSUMED)

    def _set(self, name: str, value: object) -> None:
        """Set a field while the bottle is being made. After that it is frozen."""
        object.__setattr__(self, name, value)

    @property
    def reagent(self) -> Reagent:
        return reagent(self.form)

    @property
    def is_solution(self) -> bool:
        return self.reagent.name in SOLD_IN_WATER or bool(self.remarks and re.search(SOLUTION, self.remarks))

    def __str__(self) -> str:
        """A label that reads back as this bottle."""
        label = self.form
        if self.purity < 1:
            label += f" {100 * self.purity:.10g}%"
        if re.fullmatch(r"[\w./-]+", self.lot):
            label += f", lot {self.lot}"
        elif self.lot:
            without_double_quotes = self.lot.replace('"', "'")
            label += f', lot "{without_double_quotes}"'
        if self.quantity_g is not None:
            label += f", {self.quantity_g:.10g} g"
        if not self.remarks:
            return label
        # With no word in it, a remark such as (HP) would read as atoms.
        marked = "" if re.search(ANY, f"{label} {self.remarks}") else "marked "
        return f"{label} ({marked}{self.remarks})"


class Stock:
    """The bottles on a shelf. Of several of one reagent, the first that can be weighed and holds enough is used."""

    def __init__(self, bottles: Iterable[Bottle], skipped: Iterable[str] = (), notes: Iterable[str] = ()) -> None:
        self.bottles = tuple(bottles)
        self.skipped = tuple(skipped)  # why each row or sheet of its file was left out
        self.notes = tuple(notes)  # what was assumed in reading the others
        self._by_reagent: dict[Reagent, list[Bottle]] = {}
        for bottle in self.bottles:
            self._by_reagent.setdefault(bottle.reagent, []).append(bottle)
        self.reagents = frozenset(self._by_reagent)
        self.duplicated = frozenset(one for one, its in self._by_reagent.items() if len(its) > 1)
        for one in self.duplicated:
            self._by_reagent[one].sort(key=_drawbacks)

    def bottles_of(self, wanted: Reagent) -> list[Bottle]:
        """The bottles of a reagent, with the one to use first."""
        return self._by_reagent.get(wanted, [])

    def for_moles(self, moles: Mapping[Reagent, float]) -> "Stock":
        """The same shelf, where a bottle with less than these moles of its reagent comes after those with more."""
        stock = copy(self)
        stock._by_reagent = dict(self._by_reagent)
        for one in self.duplicated.intersection(moles):
            stock._by_reagent[one] = sorted(self._by_reagent[one], key=partial(_shortfall, moles=moles[one]))
        return stock

    def bottle(self, wanted: Reagent) -> Bottle | None:
        """The bottle of a reagent to use first, if the shelf has any."""
        return next(iter(self.bottles_of(wanted)), None)


def _unknowns(bottle: Bottle) -> tuple[bool, bool]:
    """Whether its water is unknown, and whether its strength is. Either keeps a mass from being right."""
    return parse_target(bottle.form).water is None, bottle.is_solution and bottle.purity == 1


def _drawbacks(bottle: Bottle) -> tuple[bool, ...]:
    """A sort key that puts the best bottle of a reagent first."""
    unknown_water, unknown_strength = _unknowns(bottle)
    is_nearly_empty = bottle.quantity_g is not None and bottle.quantity_g < _NEARLY_EMPTY_G
    return unknown_water, unknown_strength, is_nearly_empty, bottle.is_solution


def _shortfall(bottle: Bottle, moles: float) -> tuple[bool, bool, float]:
    """A key that ends in the moles that a bottle lacks. One of no stated quantity is taken to have enough."""
    unknown_water, unknown_strength = _unknowns(bottle)
    if bottle.quantity_g is None or unknown_water:
        return unknown_water, unknown_strength, 0.0
    per_mole_of_form, _ = form_parts(bottle.form)
    held_moles = per_mole_of_form * bottle.quantity_g * bottle.purity / form_mass_g_mol(bottle.form)
    return unknown_water, unknown_strength, max(moles - held_moles, 0.0)


def label_remarks(label: Label) -> str:
    """The remarks of a label as one text, which begins with "anhydrous" if the label says so."""
    remarks = ("anhydrous", *label.remarks) if label.water == "0" else label.remarks
    return ", ".join(dict.fromkeys(remarks))


def stated_purity(label: Label, its_form: str) -> tuple[str, float] | None:
    """The form and the purity (a mass fraction) that a label gives, or None if it gives no purity."""
    if not label.purity:
        damp = [remark for remark in label.remarks if re.search(DAMP, remark)]
        if damp and not parse_target(its_form).water:
            raise InputError(f"{its_form} with {damp[0][:60]!r} is not pure: dry it, or give its purity")
        return None
    dissolved = reagent(its_form).name in SOLD_IN_WATER or re.search(SOLUTION, " ".join(label.remarks))
    if dissolved and "%" not in label.purity and "N" in label.purity:
        raise InputError(f"{label.purity} may be the normality of {its_form}: give its share by mass, as in 85%")
    assayed, purity = assay(label.purity, its_form)
    if purity is None:
        return None
    if purity < LEAST_STATED_PURITY and assayed == its_form and not dissolved:
        raise InputError(
            f"{label.purity} is too low for the purity of {its_form}; say if it is a solution, or write wt% for a flux"
        )
    return assayed, purity


def assay(text: str, its_form: str) -> tuple[str, float | None]:
    """The form and the purity. A metal's share of a hydrate with no fixed water gives that of the anhydrous salt."""
    written = parse_target(its_form)
    if written.water is not None:
        purity, _ = read_purity(text, written.amounts)
        return its_form, purity
    anhydrous = reagent(its_form)
    purity, is_by_content = read_purity(text, anhydrous.amounts)
    return (anhydrous.name if is_by_content else its_form), purity


def usual_hydrate(one: Reagent) -> str | None:
    """The hydrate in which a reagent is usually sold, such as Co(NO3)2·6H2O."""
    water = _USUAL_WATER.get(one.name)
    return None if water is None else hydrate_formula(one.name, water)


def only_hydrate(its_form: str, purity: float, remarks: str) -> str | None:
    """The hydrate that a name must mean if it says nothing of water: nobody has anhydrous "cobalt nitrate"."""
    one = reagent(its_form)
    is_anhydrous = purity < DRY_BASIS_PURITY or "anhydrous" in remarks or re.search(SOLUTION, remarks)
    if is_anhydrous or its_form != one.name or one.name not in _NEVER_SOLD_DRY:
        return None
    return usual_hydrate(one)


@lru_cache(maxsize=4096)
def form_parts(text: str) -> tuple[float, float]:
    """Moles of the anhydrous reagent, and of water, in one mole of a form: (2, 0) for P4O10, (1, 1) for LiOH·H2O."""
    written, dry = parse_target(form(text)), reagent(text).amounts
    if written.unknown:
        raise InputError(f"{text} does not say how much water it holds; give the number from its assay")
    element = marker_element(dry)
    reagent_moles = written.anhydrous().amounts[element] / dry[element]
    water_moles = (written.amounts.get("H", 0) - reagent_moles * dry.get("H", 0)) / 2
    return reagent_moles, round(water_moles, 9)


@lru_cache(maxsize=4096)
def form_mass_g_mol(text: str) -> float:
    """The molar mass of a form as it is written, with its water."""
    reagent_moles, water_moles = form_parts(text)
    return reagent_moles * molar_mass_g_mol(reagent(text).amounts) + water_moles * molar_mass_g_mol({"H": 2, "O": 1})
