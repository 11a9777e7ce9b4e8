"""The phases of a product as a chemist or a refinement names them, and which of them is the target."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache

from precursa.chemistry.acronyms import expansion
from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Phase
from precursa.corpus.same_phase import differs_only_by_dopants, have_as_many_sites, is_same_phase
from precursa.corpus.structure_types import type_named, types_of
from precursa.errors import InputError

_NICKNAMES = {"green phase": "Y2BaCuO5"}
_QUALIFIER = re.compile(
    r"(?i)\b(?:unreacted|residual|leftover|excess|some|traces?|minor|major|main|of|metallic|metal|elemental|free|phase"
    r"|impurity|cubic|tetragonal|monoclinic|hexagonal|orthorhombic|rhombohedral|peaks?|only|pure|single)\b"
)
_CARD = re.compile(r"(?i)(?<![a-z])(?:icsd|cod|pdf|icdd|jcpds|mp|collcode)[\s_#:-]*\d[\d-]*|\.(?:cif|str|xy)$")
_SUBSCRIPTED = re.compile(r"[^_]+_\d|(?:[^_]*[A-Za-z)]_\{?+[\d.]++\}?+){2,}[A-Za-z]*")  # TiO_2, Y_3Al_5O_12
_THE_TARGET = re.compile(
    r"(?i)(?:(?:the|only|pure)\s+)*(?:(?:target|desired|intended)(?:\s+(?:phase|product|compound))?|product"
    r"|single[\s-]phase|phase[\s-]pure|pure(?:\s+phase)?)(?:\s+only)?"
)
_NEGATED = re.compile(r"(?i)\b(?:no|not|without|absent|missing)\s|\s(?:absent|missing)\b|\?")
_CALLED_AN_IMPURITY = re.compile(r"(?i)unreacted|residual|leftover|impur|second|trace|minor")
_DOPANT_LEFT_OUT = 0.05  # of the product: with this much of a dopant's own phase, the host may hold none


class Sign(Enum):
    """What can be seen without naming a phase."""

    MELTED = r"melt|molten|glass|fused|slump"
    UNREACTED = r"unreacted|no reaction|starting|precursors?|reagents?|amorphous|broad"
    UNIDENTIFIED = r"unknown|unidentified|unindexed|impur|second|extra|other"


class Role(Enum):
    TARGET = auto()
    OTHER = auto()
    UNKNOWN = auto()  # it may be either


class _Match(Enum):
    """How one name relates to the target, before the other phases are considered."""

    NAMED = auto()
    HOST = auto()
    TYPE = auto()
    END_MEMBER = auto()  # or another member of the solid solution, by which a pattern may have been indexed
    OTHER = auto()
    UNKNOWN = auto()


def roles(phases: Sequence[Phase], target: Formula) -> list[Role]:
    """The role of each phase. A host or a type stands for the target only where no phase names the target outright."""
    matches = [_match(phase.name, target) for phase in phases]
    is_named = any(match is _Match.NAMED and phase.fraction != 0 for phase, match in zip(phases, matches, strict=True))
    left_out = _elements_of(phase for phase in phases if (phase.fraction or 0) >= _DOPANT_LEFT_OUT)
    seen = _elements_of(phases)
    found = []
    for phase, match in zip(phases, matches, strict=True):
        lacking = target.amounts.keys() - _elements_of([phase]) - GAS_FORMING
        if match is _Match.NAMED:
            found.append(Role.TARGET)
        elif match is _Match.HOST and not is_named:
            found.append(Role.UNKNOWN if lacking & left_out else Role.TARGET)
        elif match is _Match.END_MEMBER and not is_named:
            found.append(Role.OTHER if lacking and lacking <= seen else Role.UNKNOWN)
        elif match is _Match.TYPE and not is_named:
            found.append(Role.TARGET)
        elif match in (_Match.TYPE, _Match.UNKNOWN):
            found.append(Role.UNKNOWN)
        else:
            found.append(Role.OTHER)
    return found


def sign_named(name: str) -> Sign | None:
    return next((sign for sign in Sign if re.search(sign.value, name.casefold())), None)


def without_qualifiers(name: str) -> str:
    return " ".join(_QUALIFIER.sub(" ", name).split()).strip("-") or name


@lru_cache(maxsize=4096)
def formula_named(name: str) -> tuple[str, Formula] | None:
    """The part of a name that says which compound it is, and its formula: BaTiO3 of `BaTiO3_99_(icsd_12345)`."""
    if nickname := _NICKNAMES.get(name.casefold()):
        return name, parse_target(nickname)
    bare = without_qualifiers(_CARD.sub("", name).strip(" _-") or name)
    is_only_a_type = type_named(bare) is not None and re.fullmatch(r"[OP]['′]?[23]\b.*|[A-Za-z -]+", bare)
    has_label = "_" in bare and not _SUBSCRIPTED.fullmatch(bare)
    if not has_label and not is_only_a_type and (formula := _formula(bare)):
        return bare, formula
    for separator in (r"_|\s+[(\[]|[)\]]$", r"[_\s,]+|-type"):
        parts = [_unbracketed(part.strip()) for part in re.split(separator, bare)]
        named = {
            part: formula
            for at, part in enumerate(parts)
            if part and not type_named(part) and (formula := _formula(part))
            if at == 0 or len(formula.amounts) > 1  # space groups such as P1 and C2 read as elements
        }
        if len({formula.key for formula in named.values()}) == 1:
            return next(iter(named.items()))
    return None


@lru_cache(maxsize=16384)
def _match(name: str, target: Formula) -> _Match:
    if name == target.text or _THE_TARGET.fullmatch(name):
        return _Match.NAMED
    sign, is_impurity = sign_named(name), _CALLED_AN_IMPURITY.search(name)
    if sign is not None and (sign is not Sign.UNIDENTIFIED or not _NEGATED.search(name)):
        return _Match.OTHER
    if _NEGATED.search(name):
        return _Match.UNKNOWN
    if named := formula_named(name):
        text, formula = named
        if is_same_phase(formula.anhydrous(), target.anhydrous()) or _is_family_of(text, formula, target):
            return _Match.NAMED
        if is_impurity:
            return _Match.OTHER
        if differs_only_by_dopants(formula, target):
            return _Match.HOST
        return _Match.END_MEMBER if _is_in_series_with(formula, target) else _Match.OTHER
    if is_impurity:
        return _Match.OTHER
    if (structure_type := type_named(name)) and types_of(target):
        return _Match.TYPE if structure_type in types_of(target) else _Match.OTHER
    return _Match.UNKNOWN


def _is_family_of(text: str, formula: Formula, target: Formula) -> bool:
    """An acronym such as PZT names a solid solution at any composition."""
    is_family = text.isalpha() and expansion(text) is not None and _is_solid_solution(formula)
    return is_family and formula.amounts.keys() == target.amounts.keys()


def _is_in_series_with(formula: Formula, target: Formula) -> bool:
    if not _is_solid_solution(target) or not formula.amounts.keys() <= target.amounts.keys():
        return False
    return have_as_many_sites(formula, target) and bool(types_of(formula) & types_of(target))


def _is_solid_solution(formula: Formula) -> bool:
    """Whether two or more elements have fractional amounts, as those do that share a site."""
    return sum(amount % 1 > 0 for element, amount in formula.amounts.items() if element != "O") > 1


def _elements_of(phases: Iterable[Phase]) -> set[str]:
    formulas = [named[1] for phase in phases if (named := formula_named(phase.name))]
    return {element for formula in formulas for element in formula.amounts}


def _unbracketed(word: str) -> str:
    is_enclosed = re.fullmatch(r"[(\[][^()\[\]]*[)\]]?|[^()\[\]]*[)\]]", word)
    return word.strip("()[]") if is_enclosed else word


def _formula(text: str) -> Formula | None:
    with suppress(InputError):
        return parse_target(expansion(text) or text)
    with suppress(InputError):
        return parse_target(reagent(text).name)
    return None
