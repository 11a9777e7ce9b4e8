"""The columns of a laboratory's inventory, and the bottle in each row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Self
from unicodedata import normalize

from precursa.chemistry.elements import GAS_FORMING, INDEX, molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import MAX_CHARACTERS, parse_target
from precursa.chemistry.reagents import remarks as words
from precursa.chemistry.reagents.bottles import (
    ASSUMED,
    SOLD_IN_WATER,
    Bottle,
    assay,
    label_remarks,
    only_hydrate,
    stated_purity,
)
from precursa.chemistry.reagents.cas import CAS_NUMBER, forms_by_cas
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.labels import Label, check_name, form_of, is_name, read_label, usual_form, with_water
from precursa.chemistry.reagents.purity import with_decimal_points
from precursa.corpus.availability import Availability
from precursa.corpus.quantities import Quantities
from precursa.errors import InputError
from precursa.tables.table import Table

_FORMULA: tuple[str, ...] = ("formula", "formulas", "formulae", "chemical formula", "formula pretty")
_FORMULA += ("pretty formula", "mf", "formel", "summenformel", "formule")
_NAME = tuple("reagent reagents precursor precursors chemical chemicals compound material substance name".split())
_NAME += ("item", "product", "description", "stock", "bezeichnung", "nom", "nombre")
_CAS = ("cas", "cas no", "cas nr", "cas number", "cas rn", "cas registry number")
IDENTITY_COLUMN = (*_NAME, *_FORMULA, *_CAS)

_NOT_OF_THE_REAGENT = r"supplier|vendor|manufacturer|owner|user|location|room|\blab\b|group|contact"
_HEADINGS = {
    "unused": r"uncertain|toleran|error|method|deviation",
    "strength unit": r"(?:conc|strength).*unit|unit.*(?:conc|strength)",
    "strength": r"^(?!.*purity).*(?:[ck]on[cz]entra|\bconc(?:\b|_)|strength)|mola[rl]it|normalit"
    r"|(?:purity|assay).*(?:mol.?l\b|g/m?l\b|\(m?m\))",
    "purity": r"(?<!im)purity|assay|reinheit|puret|^pur\b|^(?:content\b.*|wt\.? ?)?%\)?$",
    "content": r"metal.*(?:content|assay|%)",
    "grade": r"grade|quality|\bspec",
    "impurity": r"impurit",
    "water": r"hydrat|^(?:form|water|[nx]? ?h2o)$",
    "molar": r"^[mf]\.?w\b|(?:mol\w*\.?|formula) ?(?:weight|wt|mass)|g/mol",
    "notes": r"note|comment|remark|description",
    "lot": r"\b(?:lot|batch|charge)(?:\b|_|n)",
    "state": r"^(?:physical.)?(?:state|form)$|^solution|^solvent",
}
_BY_VOLUME_HEADING = (
    r"(?<![A-Za-z/%])(?:[mμun]?M|N)(?![A-Za-z/])|(?i:mol(?:ar|al|\b)|normal|pp[mb]|g[/ _](?:per.)?[md]?l\b|[wv]/v|\bvol"
    r"|_m?m\b)"
)
_SOLUTION_IN_NOTES = (
    rf"(?:^|[,;(] ?|(?i:solution|aqueous|aq\.?)[:,]? )~?(?:{words.MOLAR})|(?:{words.MOLAR}) ?{words.SOLUTION}"
)
_WEAKEST_SOLID = 0.9  # a higher purity beside a molarity is that of what was dissolved
_BLANK = r"(?i)[\W_]*|\W?n\W?a\W?|n\.?d\.?|none|null|nan|unknown|tb[dc]|not \w+|#n/a"
_EQUIPMENT = r"(?i)\b(?:crucible|boat|tube|substrate|wafer|sputtering|mortar|balls|milling|paper|wool)s?\b"


@dataclass(frozen=True, slots=True)
class Columns:
    header: list[str]
    identity: dict[str, int]  # of the name, the formula and the CAS number, in the order that their water counts
    kinds: dict[str, list[int]]  # by the keys of `_HEADINGS`
    availability: Availability
    quantities: Quantities

    @classmethod
    def of(cls, table: Table) -> Self:
        headings = [normalize("NFKC", text[:100]).strip().casefold() for text in table.header]
        formulas, numbers = table.columns_like(*_FORMULA), table.columns_like(*_CAS)
        names = [at for at in table.columns_like(*_NAME) if not re.search(_NOT_OF_THE_REAGENT, headings[at])]
        names = [at for at in names if at not in formulas + numbers]
        if not (names or formulas or numbers):
            names = list(range(len(headings)))
        candidates = {"name": names, "formula": formulas, "cas": numbers}
        identity = {
            kind: max(columns, key=lambda at: sum(holds_reagent(row.cells[at]) for row in table.sample))
            for kind, columns in candidates.items()
            if columns
        }
        kinds: dict[str, list[int]] = {kind: [] for kind in _HEADINGS}
        for at, heading in enumerate(headings):
            found = [kind for kind, pattern in _HEADINGS.items() if re.search(pattern, heading)]
            if found and at not in identity.values():
                kind = "content" if "content" in found and "basis" not in heading else found[0]
                kinds[kind].append(at)
        naming = list(identity.values())
        taken = {*naming, *(at for columns in kinds.values() for at in columns)}
        quantities = Quantities.of(table, taken, kinds["purity"])
        return cls(table.header, identity, kinds, Availability.of(table, naming), quantities)

    @classmethod
    def of_labels(cls) -> Self:
        """The one column of a plain list."""
        return cls.of(Table("", ["reagent"], iter(())))

    def bottle(self, cells: list[str], notes: list[str]) -> Bottle:
        """Adds to `notes` what it assumes."""
        cells = [" ".join(cell[: MAX_CHARACTERS + 1].split()) for cell in cells]
        if mark := self.availability.mark(cells, self.quantities.has_some_left(cells)):
            raise InputError(f"{self._called(cells)!r} is marked {mark!r}")
        if re.search(_EQUIPMENT, self._called(cells)):
            raise InputError(f"{self._called(cells)!r} is not a reagent")
        labels = self._labels(cells, notes)
        form = _agreed(labels, notes)
        if not any(label.water for label in labels.values()):
            form = self._with_water_of_molar_mass(cells, form, notes)
        remarks = ", ".join(dict.fromkeys(filter(None, map(label_remarks, labels.values()))))
        stated = [found for label in labels.values() if (found := stated_purity(label, form))]
        stated += self._assays(cells, form, bool(re.search(words.SOLUTION, remarks)), notes)
        form, purity = min(stated, key=lambda each: each[1], default=(form, 1.0))
        self._refuse_solution(cells, form, purity)
        if "name" in labels and self._is_named(cells) and (hydrate := only_hydrate(form, purity, remarks)):
            notes.append(f"read as {hydrate}, the form in which it is sold; write 'anhydrous' if it is not")
            form, remarks = hydrate, ", ".join(filter(None, (remarks, ASSUMED)))
        lot = next(self._texts(cells, "lot"), "") or "".join(label.lot for label in labels.values())
        label_g = next((label.quantity_g for label in labels.values() if label.quantity_g is not None), None)
        quantity_g = self.quantities.total_g(cells, label_g)
        if quantity_g == 0:
            raise InputError(f"none of {form} is left")
        return Bottle(form, purity, lot, quantity_g, remarks[:MAX_CHARACTERS])

    def _texts(self, cells: list[str], *kinds: str) -> Iterator[str]:
        return (cells[at] for kind in kinds for at in self.kinds.get(kind, ()) if not re.fullmatch(_BLANK, cells[at]))

    def _called(self, cells: list[str]) -> str:
        return next((cells[at][:60] for at in self.identity.values() if cells[at]), "")

    def _is_named(self, cells: list[str]) -> bool:
        """In words. A formula with no water is taken as written."""
        return bool(re.search(r"(?i)[a-z]{5}", read_label(cells[self.identity["name"]]).name))

    def _with_water_of_molar_mass(self, cells: list[str], form: str, notes: list[str]) -> str:
        """The molar mass is copied from the bottle, and so tells of water that its name and formula leave out."""
        written = parse_target(form)
        number = re.match(r"\d+\.\d+", next(self._texts(cells, "molar"), "").replace(",", "."))
        if not number or written.water != 0 or form in INDEX:
            return form
        halves = 2 * (float(number[0]) - molar_mass_g_mol(written.amounts)) / molar_mass_g_mol({"H": 2, "O": 1})
        if not 1 <= round(halves) <= 36 or abs(halves - round(halves)) > 0.012:
            return form
        hydrate = with_water(form, f"{round(halves) / 2:g}")
        notes.append(f"read as {hydrate}, whose molar mass is {number[0]}")
        return hydrate

    def _labels(self, cells: list[str], notes: list[str]) -> dict[str, Label]:
        """One for each cell that names the reagent. A name that is not known still tells its water and purity."""
        texts = {
            kind: cells[at]
            for kind, at in self.identity.items()
            if cells[at] in INDEX or not re.fullmatch(_BLANK, cells[at])
        }
        if "cas" in texts:
            # A spreadsheet takes 7758-02-3 for a date.
            number = re.search(CAS_NUMBER, re.sub(r"^(\d{4}-\d\d-)0(\d)\b.*", r"\1\2", texts["cas"]))
            texts["cas"] = number[1] if number else texts["cas"]
        labels = {kind: read_label(text) for kind, text in texts.items()}
        if "formula" in labels:
            labels["formula"] = replace(labels["formula"], name=_from_hill(labels["formula"].name))
        errors = {}
        for kind, label in labels.items():
            try:
                check_name(label)
            except InputError as error:
                errors[kind] = error
        if len(errors) == len(labels):
            raise errors.get("formula") or next(iter(errors.values()), InputError("it names no reagent"))
        if "formula" in errors:
            notes.append(f"the formula is passed over: {errors['formula']}")
        known = {kind: label for kind, label in labels.items() if kind not in errors}
        if "name" in errors or (len(known) > 1 and re.search(r"\bsalt\b", texts.get("name", ""))):
            known.pop("name", None)
            other = next(iter(known.values())).name
            form_of([Label(other, remarks=(texts["name"].replace("salt", ""),))])  # `Zinc stearate` is not Zn
            kept = tuple(remark for remark in labels["name"].remarks if "salt" not in remark)
            known = {"name": replace(labels["name"], name=other, remarks=kept), **known}
            if re.search(r"(?i)\bbasic\b", texts["name"]) and not labels["name"].water:
                known["name"] = replace(known["name"], water=read_label(f"{other} basic").water)
        return self._with_other_columns(cells, known)

    def _with_other_columns(self, cells: list[str], labels: dict[str, Label]) -> dict[str, Label]:
        """A column of water counts first. Notes count last, and only for a number of waters or a solution's share."""
        name = next(iter(labels.values())).name
        for text in self._texts(cells, "water"):
            text = re.sub(r"(?i)^(?:y|yes|true|x)$", "hydrate", text)
            if water := text if re.fullmatch(r"\d\d?(?:\.\d)?", text) else words.water_in(f", {text}"):
                labels = {"water": Label(name, water), **labels}
        for text in self._texts(cells, "notes"):
            if (water := words.water_in(f", {text}")) not in ("", "0", "x"):
                labels = {**labels, "notes": Label(name, water)}
            elif share := re.search(rf"(?<![\d.])([\d.]+ ?(?:wt\.? ?)?%) ?(?:{words.SOLUTION})", text):
                labels = {**labels, "notes": Label(name, purity=share[1], remarks=("solution",))}
        return labels

    def _assays(self, cells: list[str], form: str, dissolved: bool, notes: list[str]) -> Iterator[tuple[str, float]]:
        metals = [element for element in reagent(form).amounts if element not in GAS_FORMING]
        for kind in ("purity", "strength", "content", "grade"):
            for at in self.kinds.get(kind, ()):
                text = with_decimal_points(normalize("NFKC", cells[at]))
                is_number = re.fullmatch(r"[>≥~ ]*[\d.]+(?: ?- ?[\d.]+)? ?%?", text)
                if re.fullmatch(_BLANK, text) or (kind == "grade" and not re.search(r"%|\dN|9\d", text)):
                    continue
                if kind == "strength" and not self._is_by_mass(cells, at):
                    continue
                if kind == "strength" and re.fullmatch(r"[\d.]+", text) and float(text) > 1:
                    text += "%"
                if kind == "content" and is_number and len(metals) == 1:
                    share = f"{100 * float(text):g}" if re.fullmatch(r"0\.\d+", text) else text.rstrip("% ")
                    text = f"{share}% {metals[0]}"
                elif re.search(words.NOT_ONE_COMPOUND, text) or re.match(r"[\d.]+ ?pp[mb]$", text):
                    raise InputError(f"{form} at {text[:60]!r} is not one compound of known strength")
                assayed, purity = assay(text, form)
                if purity is None:
                    if kind != "grade" and not words.is_remark(text):
                        notes.append(f"{form} is taken as pure, as {text[:60]!r} states no purity")
                    continue
                is_assay = kind in ("purity", "strength") and "purity" not in self.header[at].lower()
                may_be_content = is_assay and not dissolved
                if may_be_content and is_number and len(metals) == 1:
                    _refuse_metal_content(text, form, metals[0], purity)
                yield assayed, purity

    def _refuse_solution(self, cells: list[str], form: str, purity: float) -> None:
        """Refuse a solution whose strength is given only by volume, as the mass to weigh depends on its density."""
        if purity < _WEAKEST_SOLID:  # it has its share by mass too, as in HCl of 37% and 12 M
            return
        for at in self.kinds.get("strength", ()):
            if re.search("[1-9]", cells[at]) and not self._is_by_mass(cells, at):
                strength = f"{self.header[at][:40]}: {cells[at][:40]}"
                raise InputError(f"{form} at {strength!r} is not of known strength by mass: give it as in 85%")
        for text in self._texts(cells, "water", "notes", "state", "grade"):
            if re.search(_SOLUTION_IN_NOTES, text):
                raise InputError(f"{form} at {text[:60]!r} is not of known strength by mass: give it as in 85%")

    def _is_by_mass(self, cells: list[str], at: int) -> bool:
        """Whether a concentration is a share of the mass. With no unit, 0.5 may as well be a molarity."""
        text = with_decimal_points(normalize("NFKC", cells[at]))
        unit_columns = self.kinds["strength unit"] or self.quantities.unit_columns
        unit = normalize("NFKC", " ".join([self.header[at][:100], *(cells[other] for other in unit_columns)]))
        if re.search(words.BY_VOLUME, text) or re.fullmatch(r"[\d.]+ N|[12]N", text):
            return False
        if "%" in text:
            return not re.search(r"(?i)[wv]/v|\b(?:vol|mol)\b", unit)
        if re.search(_BY_VOLUME_HEADING, unit):
            return False
        if not re.fullmatch(r"\d*\.?\d+", text):
            return True  # words, which `_assays` reads
        return float(text) >= 20 or 0.95 <= float(text) < 1 or ("%" in unit and float(text) > 1)


def holds_reagent(cell: str) -> bool:
    """Not for the `B2` of a shelf or the `C` of a cupboard alone."""
    label = read_label(cell.strip())
    try:
        check_name(label)
    except InputError:
        return False
    return is_name(label.name) or not re.fullmatch(r"[A-Z]+[\d. -]*", label.name)


def _agreed(labels: dict[str, Label], notes: list[str]) -> str:
    """The name with either of the others outvotes the third, as those two are often filled in from each other."""
    try:
        form = form_of(list(labels.values()))
    except InputError:
        for odd in ("cas", "formula") if {"name", "formula", "cas"} <= labels.keys() else ():
            if labels["name"].name in (labels["formula"].name, labels["cas"].name):
                break
            try:
                form = form_of([label for kind, label in labels.items() if kind != odd])
            except InputError:
                continue
            notes.append(f"read as {form}, which {labels[odd].name} is not")
            return form
        raise
    written = labels.get("formula")
    if (
        written
        and not (written.water or is_name(written.name))
        and parse_target(written.name).key != parse_target(form).key
    ):
        notes.append(f"read as {form}, although the formula is given as {written.name}")
    return form


def _refuse_metal_content(text: str, form: str, metal: str, purity: float) -> None:
    """Salts are often sold by their metal's share, which a column named Assay then holds."""
    written = parse_target(form)
    amounts = reagent(form).amounts if written.water is None else written.amounts
    content = molar_mass_g_mol({metal: amounts[metal]}) / molar_mass_g_mol(amounts)
    if purity < 0.7 and 0.7 < purity / content < 1.03 and reagent(form).name not in SOLD_IN_WATER:
        advice = f"write '{purity:.0%} {metal}' or '{purity:.0%} pure'"
        raise InputError(f"{text} may be the purity of {form} or its content of {metal}: {advice}")


def _from_hill(text: str) -> str:
    """Databases sort a formula's elements, and count a hydrate's water among them: CBaO3, H3LiO2."""
    symbols = re.findall("[A-Z][a-z]?", text)
    rest = [symbol for symbol in symbols if symbol not in ("C", "H")]
    if not re.fullmatch(r"(?:[A-Z][a-z]?\d*){2,}", text) or rest != sorted(rest) or len(set(symbols)) < len(symbols):
        return text
    try:
        key = parse_target(text).key
    except InputError:
        return text
    return ({"H", "O"} <= set(symbols) and _hydrates().get(key)) or usual_form(text)


@cache
def _hydrates() -> dict[str, str]:
    hydrates = {}
    for form in forms_by_cas().values():
        if found := re.fullmatch(r"(.+)·([\d.]*)H2O", form):
            amounts, water = dict(reagent(found[1]).amounts), float(found[2] or 1)
            amounts |= {"H": amounts.get("H", 0) + 2 * water, "O": amounts.get("O", 0) + water}
            hydrates[Formula(form, amounts).key] = form
    return hydrates
