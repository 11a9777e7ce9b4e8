"""Purities and assays as catalogues and laboratories write them."""

import re
from collections.abc import Mapping

from precursa.chemistry.elements import INDEX, molar_mass_g_mol
from precursa.chemistry.formula import atoms_of, marker_element
from precursa.errors import InputError
from precursa.knowledge.thresholds import threshold

LEAST_PURITY = 1e-4  # no solution is sold thinner than this
HIGHEST_STATED_PURITY = threshold("highest_stated_purity")
_METALS_BASIS = threshold("metals_basis_purity")
_LEAST_ADMIXTURE = threshold("least_admixture_share")

_NUMBER = r"\d*\.?\d+"
_SUBSTANCE = r"(?:[A-Z][a-z]?\d*)+(?![a-z])"
_BOUND = r"(?i:[>≥≧=~≈]|min(?:imum|d)?\b\.?|ca\b\.|approx\w*\.?|about|at least|nlt)"
_BY_MASS = r"(?i:(?:wt|mass|weight)\.? ?)"
# What is not found in free text without a % or an N, as it could be anything.
NINES = r"(?<![\w.])(?P<nines>[2-7]) ?N(?P<last>\d?)\+?(?!\w)"
SHARE = (
    rf"(?:\b(?P<before>{_SUBSTANCE})(?: content)? ?[:=]? ?)??(?P<most>(?:[<≤]=?|(?i:max\w*\.?)) ?)?(?:{_BOUND} ?)*"
    rf"(?<![\w.])(?P<low>{_NUMBER})(?: ?%? ?(?:-|to) ?(?P<high>{_NUMBER}))? ?\+? ?{_BY_MASS}?%\+?"
    rf"(?: ?\(?(?i:w/w|wt\b\.?|min\b\.?)\)?)?(?P<at_most> ?(?i:max)\w*\.?)?"
    rf"(?:(?: ?\(?as | ?-| ?\(?)(?P<after>{_SUBSTANCE})(?: basis)?\)?)?"
)
# 1,250 g, 1'250.5 g and 1.250,5 g. A lone comma before kg is a decimal one.
_THOUSANDS = re.compile(
    r"(?<![\w).,])(?:(?P<whole>[1-9]\d{0,2}(?:[,'’]\d{3})+)(?:\.(?P<decimals>\d+))?"
    r"|(?P<european>[1-9]\d{0,2}(?:[.'’]\d{3})+),(?P<after_comma>\d\d?)) ?(?=m?g(?:rams?)?\b)"
)


def with_decimal_points(text: str) -> str:
    """The text with `98,5 %` as `98.5 %` and `99.5 ± 0.2%` as `99.5%`.

    The commas of `BaCO3,99%` and `1,000 g` are not decimal ones.
    """
    text = re.sub(r"(?<=\d)(?: ?%)? ?(?:±|\+/?-) ?\d+(?:[.,]\d+)?(?: ?%)?", _without_uncertainty, text)
    text = _THOUSANDS.sub(_without_thousands_marks, text)
    number = r"(?=\+? ?(?:%|wt|[mk]?g\b|m?M\b|mol|[-)]|$))"
    return re.sub(rf"(?<![\w).,])(\d+),(\d+){number}", r"\1.\2", text).replace("–", "-").replace("−", "-")


def _without_uncertainty(found: re.Match[str]) -> str:
    return "%" if "%" in found[0] else ""


def _without_thousands_marks(found: re.Match[str]) -> str:
    whole = re.sub(r"\D", "", found["whole"] or found["european"])
    decimals = found["decimals"] or found["after_comma"]
    return f"{whole}.{decimals} " if decimals else f"{whole} "


def read_purity(text: str, amounts: Mapping[str, float]) -> tuple[float | None, bool]:
    """The mass fraction of the compound `amounts` that a text states, if any, and whether a metal's content gave it.

    >>> cobalt_carbonate = {"Co": 1, "C": 1, "O": 3}
    >>> [read_purity(text, cobalt_carbonate)[0] for text in ("ACS, min. 99,5%", "3N", "46% Co", "n/a")]
    [0.995, 0.999, 0.9284, None]
    """
    text = with_decimal_points(text)
    shares = [_share(found, amounts) for found in re.finditer(SHARE, text)]
    purities = [share for share in shares if share]
    if purities:
        return min(purities)
    nines = re.search(NINES, text)
    if nines:
        return float("0." + "9" * int(nines["nines"]) + nines["last"]), False
    alone = rf"^(?:{_BOUND} ?)*({_NUMBER}(?:[eE][-+]?\d+)?)(?: ?- ?{_NUMBER})? ?\+?$"
    among_words = r"(?<![\w.-])(9\d(?:\.\d+)?|0\.9\d+)(?![\w.%]| ?[nµμ]m)"
    number = re.match(alone, text) or re.search(among_words, text)
    return (_bare(float(number[1]), text) if number else None), False


def admixture(text: str, amounts: Mapping[str, float]) -> str | None:
    """The share of another compound that is too large for an impurity, as in `3% Y2O3`."""
    for found in re.finditer(SHARE, text):
        basis = _basis(found)
        if not basis or found["most"] or found["at_most"]:
            continue
        is_another_compound = not basis.keys() - {"O", "H"} <= amounts.keys()
        if is_another_compound and _LEAST_ADMIXTURE <= float(found["low"]) / 100 < _METALS_BASIS:
            return found[0].strip()
    return None


def _basis(found: re.Match[str]) -> Mapping[str, float] | None:
    """The atoms of the substance that a share is of, as the Co of `46% Co`. Capitals alone are a grade: ACS."""
    named = [atoms_of(word) for word in found.group("after", "before") if word and not re.fullmatch("[A-Z]{2,}", word)]
    return next((atoms for atoms in named if atoms and atoms.keys() <= INDEX.keys()), None)


def _bare(number: float, text: str) -> float:
    """A purity that was written with no % sign, as a mass fraction."""
    if 0.2 <= number <= HIGHEST_STATED_PURITY:
        return min(number, 1.0)
    if 20 <= number <= 100 * HIGHEST_STATED_PURITY:
        return min(round(number / 100, 12), 1.0)
    raise InputError(f"the purity {text[:60]!r} is not like 99.9%, 0.999 or 3N")


def _share(found: re.Match[str], amounts: Mapping[str, float]) -> tuple[float, bool] | None:
    """The purity that a share gives, and whether it came from a metal's content. None for an impurity's share."""
    if found["most"] or found["at_most"]:
        return None
    low, high = float(found["low"]) / 100, float(found["high"] or found["low"]) / 100
    basis = _basis(found)
    purity = low
    if basis is not None:
        marker = marker_element(basis)
        if marker in amounts:
            content = molar_mass_g_mol(basis) * amounts[marker] / basis[marker] / molar_mass_g_mol(amounts)
            is_metals_basis = low >= _METALS_BASIS and (len(basis) == 1 or low > content * HIGHEST_STATED_PURITY)
            if not is_metals_basis:
                purity = round((low + high) / 2 / content, 4)
            if purity > HIGHEST_STATED_PURITY:
                raise InputError(f"{found[0].strip()!r} is more than the {content:.1%} that the pure compound holds")
        elif low < _METALS_BASIS:
            return None
    if not LEAST_PURITY <= purity <= HIGHEST_STATED_PURITY:
        raise InputError(f"the purity {found[0].strip()!r} is not from 0.01% to 100%")
    return min(round(purity, 12), 1.0), purity != low
