"""What is on the shelf, and the form in which a reagent is usually sold."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import inf, isnan, nan

from precursa.chemistry.elements import molar_mass_g_mol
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
        text, fill = self.form, partial(object.__setattr__, self)
        reagent(text)
        if not is_bare(text):
            label = read_label(text)
            if any("excess" in remark.lower() for remark in label.remarks):
                raise InputError(f"{text[:60]!r} has an excess: give it as the excess of an element, as in Li=5%")
            fill("form", form(text))
            fill("lot", self.lot or label.lot)
            fill("quantity_g", label.quantity_g if self.quantity_g is None else self.quantity_g)
            fill("remarks", self.remarks or label_remarks(label))
            if isnan(self.purity) and (stated := stated_purity(label, self.form)):
                fill("form", stated[0])
                fill("purity", stated[1])
            if is_name(label.name) and (hydrate := only_hydrate(self.form, self.purity, self.remarks)):
                fill("form", hydrate)
                fill("remarks", ", ".join(filter(None, (self.remarks, ASSUMED))))
        if isnan(self.purity):
            fill("purity", 1.0)
        if not LEAST_PURITY <= self.purity <= 1:
            raise InputError(f"the purity of {self.form} must be from 0.01% to 100%, not {100 * self.purity:g}%")
        if not 0 <= (self.quantity_g or 0) < inf:
            raise InputError(f"the quantity of {self.form} must be zero or more grams, not {self.quantity_g:g}")
        if max(len(self.lot), len(self.remarks)) > MAX_CHARACTERS:
            raise InputError(f"the lot and the remarks of {self.form} may have {MAX_CHARACTERS} characters each")

    @property
    def reagent(self) -> Reagent:
        return reagent(self.form)

    @property
    def is_solution(self) -> bool:
        return self.reagent.name in SOLD_IN_WATER or bool(self.remarks and re.search(SOLUTION, self.remarks))

    def __str__(self) -> str:
        """A label that reads back as this bottle."""
        lot = self.lot if re.fullmatch(r"[\w./-]*", self.lot) else '"' + self.lot.replace('"', "'") + '"'
        name = f"{self.form} {100 * self.purity:.10g}%" if self.purity < 1 else self.form
        quantity = "" if self.quantity_g is None else f"{self.quantity_g:.10g} g"
        label = ", ".join(filter(None, (name, lot and f"lot {lot}", quantity)))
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
        return next(iter(self.bottles_of(wanted)), None)


def _unknowns(bottle: Bottle) -> tuple[bool, bool]:
    """Whether its water is unknown, and whether its strength is. Either keeps a mass from being right."""
    return parse_target(bottle.form).water is None, bottle.is_solution and bottle.purity == 1


def _drawbacks(bottle: Bottle) -> tuple[bool, ...]:
    is_nearly_empty = bottle.quantity_g is not None and bottle.quantity_g < _NEARLY_EMPTY_G
    return *_unknowns(bottle), is_nearly_empty, bottle.is_solution


def _shortfall(bottle: Bottle, moles: float) -> tuple[bool, bool, float]:
    """A key that ends in the moles that a bottle lacks. One of no stated quantity is taken to have enough."""
    unknown_water, unknown_strength = _unknowns(bottle)
    if bottle.quantity_g is None or unknown_water:
        return unknown_water, unknown_strength, 0.0
    per_mole_of_form, _ = form_parts(bottle.form)
    held_moles = per_mole_of_form * bottle.quantity_g * bottle.purity / form_mass_g_mol(bottle.form)
    return unknown_water, unknown_strength, max(moles - held_moles, 0.0)


def label_remarks(label: Label) -> str:
    return ", ".join(dict.fromkeys(("anhydrous",) * (label.water == "0") + label.remarks))


def stated_purity(label: Label, its_form: str) -> tuple[str, float] | None:
    """The form and the purity that a label gives."""
    if not label.purity:
        if (damp := next(filter(partial(re.search, DAMP), label.remarks), None)) and not parse_target(its_form).water:
            raise InputError(f"{its_form} with {damp[:60]!r} is not pure: dry it, or give its purity")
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
    purity, by_content = read_purity(text, reagent(its_form).amounts if written.water is None else written.amounts)
    return reagent(its_form).name if by_content and written.water is None else its_form, purity


def usual_hydrate(one: Reagent) -> str | None:
    """The hydrate in which a reagent is usually sold, such as Co(NO3)2·6H2O."""
    water = _USUAL_WATER.get(one.name)
    return None if water is None else hydrate_formula(one.name, water)


def only_hydrate(its_form: str, purity: float, remarks: str) -> str | None:
    """What a name that says nothing of water must mean: nobody has a bottle of anhydrous "cobalt nitrate"."""
    one = reagent(its_form)
    if (
        purity < DRY_BASIS_PURITY or "anhydrous" in remarks or re.search(SOLUTION, remarks)
    ):  # such a share is of the dry salt
        return None
    return usual_hydrate(one) if its_form == one.name and one.name in _NEVER_SOLD_DRY else None


@lru_cache(maxsize=4096)
def form_parts(text: str) -> tuple[float, float]:
    """Moles of the anhydrous reagent, and of water, in one mole of a form: (2, 0) for P4O10, (1, 1) for LiOH·H2O."""
    written, dry = parse_target(form(text)), reagent(text).amounts
    if written.unknown:
        raise InputError(f"{text} does not say how much water it holds; give the number from its assay")
    marker = min(dry, key=lambda element: element in ("H", "O"))
    scale = written.anhydrous().amounts[marker] / dry[marker]
    return scale, round((written.amounts.get("H", 0) - scale * dry.get("H", 0)) / 2, 9)


@lru_cache(maxsize=4096)
def form_mass_g_mol(text: str) -> float:
    scale, water = form_parts(text)
    return scale * molar_mass_g_mol(reagent(text).amounts) + water * molar_mass_g_mol({"H": 2, "O": 1})
