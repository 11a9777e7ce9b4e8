"""Elements in brackets that share one site: (CoCrFeMnNi)3O4 has three cations, but Sr2(FeMo)O6 has one Fe and one Mo.

A group is read as written unless that is implausible and a shared site is plausible. Charge balance decides for salts,
and the way that amounts add up for alloys, carbides and the like.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from precursa.chemistry.elements import BASIC_METALS, CHALCOGENS, HALOGENS, INDEX, NON_METALS, RARE_EARTHS
from precursa.chemistry.formula import NEGLIGIBLE
from precursa.chemistry.parser.charge_balance import NEARLY_NEUTRAL, NEUTRAL, charge_misfit
from precursa.chemistry.parser.patterns import SHARE
from precursa.errors import InputError
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold

Amounts = Mapping[str, float]

# Brackets around elements, of which at least two have no amount, and the number after them.
_GROUP = re.compile(r"\((?=(?:[A-Z][a-z]?[\d.]+)*+[A-Z][a-z]?,?[A-Z])((?:[A-Z][a-z]?[\d.]*,?){2,}+)\)([\d.]*)")
_MEMBER = re.compile(r"([A-Z][a-z]?)([\d.]*)")
_NEVER_ON_A_METAL_SITE = element_class("never_on_a_metal_site")

_HIGH_ENTROPY_ELEMENTS = threshold("high_entropy_least_elements")
# With more groups than this, only "none shared" and "all shared" are compared.
_MOST_GROUPS_TRIED_SINGLY = 3
_FAR_FROM_NEUTRAL = threshold("far_from_neutral_charge_misfit")
_LEAST_ANIONS_IN_A_SALT = threshold("salt_least_anion_share")
_MOST_PARTNERS_IN_AN_ALLOY = threshold("alloy_most_partner_atoms")
# The most atoms of each element for one metal site in its usual compounds: MC, M3N4, MB2, MSb3.
_METAL_SITES = numbers("partners_of_a_metal_site.csv", "metal_sites")
_MOST_PER_SITE = {
    element: atoms / _METAL_SITES[element]
    for element, atoms in numbers("partners_of_a_metal_site.csv", "most_atoms").items()
}
_BORON_PER_LARGE_CATION = (4, 6, 12)  # as in LaB6


@dataclass(frozen=True, slots=True)
class _Group:
    start: int  # of the opening bracket
    end: int  # after the closing bracket
    parts: dict[str, float]  # each element's amount as written
    has_commas: bool
    count: float | None  # the number after the brackets; None if there is none, or if it has a variable
    has_count: bool

    def shared(self) -> str:
        """The group with amounts that add up to one."""
        total = sum(self.parts.values())
        shares = [f"{element}{amount:g}/{total:g}" for element, amount in self.parts.items()]
        return f"({''.join(shares)})"


def may_share_a_site(text: str) -> bool:
    """Whether the text has a group for `with_shared_sites` to consider."""
    return bool(_groups(text))


def with_shared_sites(host: str, amounts_of: Callable[[str], Amounts], notes: list[str]) -> str:
    """The host with each shared site written out.

    Args:
        host: A punctuated formula. Each part of a mixture is judged alone.
        amounts_of: Gives the amounts of a punctuated formula, or raises `InputError`.
        notes: How each group was read is added to this list.
    """
    if not may_share_a_site(host):
        return host
    pieces = []
    for piece in _split_at_joins(host):
        share = re.match(rf"{SHARE}(?:%[mw])?", piece)
        assert share  # it may be empty
        pieces.append(share[0] + _compound_with_shared_sites(piece[share.end() :], amounts_of, notes))
    return "".join(pieces)


def _split_at_joins(host: str) -> Iterator[str]:
    """The compounds of a mixture, and the signs between them."""
    depth = start = 0
    for position, sign in enumerate(host):
        if sign == "(":
            depth += 1
        elif sign == ")":
            depth -= 1
        elif sign in "·|@" and depth == 0:
            yield host[start:position]
            yield sign
            start = position + 1
    yield host[start:]


def _groups(text: str) -> list[_Group]:
    groups: list[_Group] = []
    for found in _GROUP.finditer(text):
        members = _MEMBER.findall(found[1])
        numbers = [number for _, number in members if number]
        if not all(re.fullmatch(r"\d*\.?\d+", number) for number in [*numbers, found[2] or "1"]):
            continue
        parts = {element: float(number or 1) for element, number in members}
        if len(parts) < len(members) or not parts.keys() <= INDEX.keys():
            continue
        has_commas = "," in found[1]
        if has_commas and (numbers or len(parts) < _HIGH_ENTROPY_ELEMENTS):
            continue
        if numbers and len(parts) - len(numbers) < 3:  # (Al0.5CoCrFeNi) is shorthand, but (AlSi3) is not
            continue
        is_anion_site = len(parts) > 2 and (parts.keys() <= CHALCOGENS or parts.keys() <= HALOGENS)
        follows_a_metal_site = bool(groups) and not found[2]
        is_anion_pair = follows_a_metal_site and (parts.keys() == {"C", "N"} or parts.keys() <= CHALCOGENS)
        if not (_NEVER_ON_A_METAL_SITE.isdisjoint(parts) or is_anion_site or is_anion_pair):
            continue
        rest = text[found.end() :]
        # pymatgen writes SmGe2Rh2 as Sm(GeRh)2. No reduced formula has the 100 atoms of Fe80(SiB)20.
        if len(parts) == 2 and found[2].isdigit() and not rest and not groups and not _is_in_percent(text):
            continue
        has_arithmetic = re.match(r"[-+/a-zα-ω]|\([^A-Z]+\)", rest) is not None
        count = float(found[2]) if found[2] and not has_arithmetic else None
        groups.append(_Group(found.start(), found.start(2), parts, has_commas, count, bool(found[2]) or has_arithmetic))
    return groups


def _is_in_percent(text: str) -> bool:
    return abs(sum(float(number) for number in re.findall(r"\d*\.?\d+", text)) - 100) < NEGLIGIBLE


def _compound_with_shared_sites(compound: str, amounts_of: Callable[[str], Amounts], notes: list[str]) -> str:
    groups = _groups(compound)
    listed = [group for group in groups if group.has_commas]
    bare = [group for group in groups if not group.has_commas]

    def amounts_if_shared(chosen: Sequence[_Group]) -> Amounts:
        amounts = amounts_of(
            _rewritten(compound, {group.start: group.shared() for group in (*listed, *chosen)}, groups)
        )
        return {element: amount for element, amount in amounts.items() if amount > NEGLIGIBLE}

    try:
        shared = _choose_shared(bare, amounts_if_shared) if bare else []
        is_alloy = not _is_salt(amounts_if_shared(bare)) and CHALCOGENS.isdisjoint(amounts_if_shared(bare))
    except InputError:  # the whole formula is read next, and its error names the cause
        return compound
    if shared is None:
        shared = []
        if doubtful := [group for group in bare if NON_METALS.isdisjoint(group.parts)]:
            written = compound[doubtful[0].start : doubtful[0].end]
            notes.append(f"{written} is read as one atom of each; if they share one site, write {_shown(doubtful[0])}.")
    # Pb(ZrTi)O3 names a solid solution, not a ratio.
    ratio_is_open = not is_alloy and all(len(group.parts) == 2 for group in groups)
    replacements = {}
    for group in sorted([*listed, *shared], key=lambda group: group.start):
        written = compound[group.start : group.end]
        if ratio_is_open:
            replacements[group.start] = f"({','.join(group.parts)})"
            notes.append(f"{written} is read as sharing one site, since one atom of each does not fit the formula.")
        else:
            replacements[group.start] = group.shared()
            how = "equally" if len(set(group.parts.values())) == 1 else "in that ratio"
            notes.append(f"{written} is read as sharing one site {how}: {_shown(group)}.")
    return _rewritten(compound, replacements, groups)


def _shown(group: _Group) -> str:
    """The shared site as a chemist would write it: (Zr0.5Ti0.5), but (Co1/3Fe1/3Ni1/3)."""
    total = sum(group.parts.values())
    if any(round(amount / total, 4) != round(amount / total, 12) for amount in group.parts.values()):
        return group.shared()
    return "(" + "".join(f"{element}{amount / total:g}" for element, amount in group.parts.items()) + ")"


def _rewritten(compound: str, replacements: Mapping[int, str], groups: Sequence[_Group]) -> str:
    """The compound with new text for the groups that start at the positions in `replacements`."""
    for group in reversed(groups):
        if group.start in replacements:
            compound = compound[: group.start] + replacements[group.start] + compound[group.end :]
    return compound


def _choose_shared(
    groups: list[_Group], amounts_if_shared: Callable[[Sequence[_Group]], Amounts]
) -> Sequence[_Group] | None:
    """The groups that are shared sites, or None if nothing tells."""
    choices: list[Sequence[_Group]] = [groups]
    if len(groups) <= _MOST_GROUPS_TRIED_SINGLY:  # (BiNa)0.5(TiZrHfSn)O3 shares only its second site
        for size in range(len(groups) - 1, 0, -1):
            choices += itertools.combinations(groups, size)
    as_written = amounts_if_shared([])
    readings = [(choice, amounts_if_shared(choice)) for choice in choices]
    all_shared = readings[0][1]
    if as_written.keys() <= {element for group in groups for element in group.parts} and len(groups) == 1:
        return []  # (CoCrFeNi) alone has the same proportions either way
    is_salt = _is_salt(all_shared)
    is_high_entropy = any(len(group.parts) > 2 for group in groups)
    # Ti2+ would make one atom of each neutral in (BaSr)TiO3. But low states are meant in Na3(VCr)(PO4)3 and (LaSr)VO4.
    is_simple_oxide = NON_METALS.intersection(all_shared) == {"O"}
    only_shared_survives_air = (
        charge_misfit(all_shared, in_air=True) <= NEUTRAL and charge_misfit(as_written, in_air=True) > _FAR_FROM_NEUTRAL
    )
    in_air = (is_salt and is_high_entropy) or (is_simple_oxide and only_shared_survives_air)

    def misfit(amounts: Amounts) -> float:
        return round(charge_misfit(amounts, in_air=in_air), 9)

    best, best_amounts = min(readings, key=lambda reading: misfit(reading[1]))
    if misfit(best_amounts) <= NEARLY_NEUTRAL or (is_salt and is_high_entropy):
        if misfit(as_written) > 2 * misfit(best_amounts) + NEUTRAL:
            return best
        if misfit(best_amounts) <= misfit(as_written) and _fills_its_sites(best_amounts, as_written):
            return best  # (InNb)0.01Ti0.99O2
    if misfit(as_written) <= NEUTRAL:
        return []
    if is_salt:
        return None
    for choice, amounts in readings:
        if _is_normalised(amounts) and not _is_normalised(as_written):  # (CoCrFeNi)94Al6
            return choice
    if _fills_its_sites(all_shared, as_written):  # (TiZrHfNb)0.9Mo0.1C
        return groups
    if _is_normalised(as_written):  # (CoCrFeNi)23.5Al6
        return []
    if all(group.count is not None and abs(group.count * len(group.parts) - 1) < 1e-6 for group in groups):
        return []  # (HfZrTiTaNb)0.2C gives each share itself
    if is_high_entropy:
        shared = [group for group in groups if _is_site_of_a_compound(group, groups, all_shared)]
        if any(len(group.parts) > 2 for group in shared):
            return shared
    return None


def _is_salt(amounts: Amounts) -> bool:
    anions = sum(amount for element, amount in amounts.items() if element == "O" or element in HALOGENS)
    return anions > _LEAST_ANIONS_IN_A_SALT * sum(amounts.values())


def _is_normalised(amounts: Amounts) -> bool:
    """Whether the amounts are atomic fractions or percentages."""
    total = sum(amounts.values())
    return abs(total - 1) < 1e-3 or abs(total - 100) < 0.1


def _fills_its_sites(shared: Amounts, as_written: Amounts) -> bool:
    """Whether the metals add up to a whole number only if they share a site."""

    def is_whole(amounts: Amounts) -> bool:
        metals = sum(amount for element, amount in amounts.items() if element not in _NEVER_ON_A_METAL_SITE)
        return abs(metals - round(metals)) < 1e-6

    return is_whole(shared) and not is_whole(as_written)


def _is_site_of_a_compound(group: _Group, groups: Sequence[_Group], all_shared: Amounts) -> bool:
    """Whether a group is a site of a carbide, boride or intermetallic, and not the base of an alloy."""
    if group.has_count:  # (TiVCr)2AlC
        return group.count is not None and group.count > 1
    if not _NEVER_ON_A_METAL_SITE.isdisjoint(group.parts):  # the (CN) of a carbonitride
        return True
    metal_sites = [each for each in groups if _NEVER_ON_A_METAL_SITE.isdisjoint(each.parts)]
    members = {element for each in metal_sites for element in each.parts}
    others = {element: amount for element, amount in all_shared.items() if element not in members}
    if not others:  # (LaNdSm)(FeCoNi)5
        return any(each.has_count for each in groups)
    if group.parts.keys() <= RARE_EARTHS | BASIC_METALS:  # (LaCeSm)B6, (GdTbDyHoEr)Al2
        return others.get("B") in _BORON_PER_LARGE_CATION or 1 <= max(others.values()) <= max(3, len(group.parts) - 1)
    partners = {element: amount for element, amount in others.items() if element in _MOST_PER_SITE}
    if sum(partners.values()) <= _MOST_PARTNERS_IN_AN_ALLOY:
        return False
    return all(amount <= _MOST_PER_SITE[element] + 1e-6 for element, amount in partners.items())
