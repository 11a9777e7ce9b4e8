"""The reagents that are sold, by CAS number."""

from functools import cache

from precursa.errors import InputError
from precursa.knowledge.files import texts

CAS_NUMBER = r"(?<![\w-])0*(\d{2,7}-\d\d-\d)(?![\w-])"


def formula_of_cas(number: str) -> str:
    """The formula that has this CAS number, with its water. An unknown number raises `InputError`."""
    if number in forms_by_cas():
        return forms_by_cas()[number]
    if not has_right_check_digit(number):
        raise InputError(f"the CAS number {number} is mistyped: its last digit does not fit the others")
    raise InputError(f"the CAS number {number} is not one of an ordinary reagent; give the formula")


def has_right_check_digit(number: str) -> bool:
    """Whether the last digit of a CAS number fits the others."""
    check_digit, *digits = [int(digit) for digit in reversed(number.replace("-", ""))]
    return sum(place * digit for place, digit in enumerate(digits, start=1)) % 10 == check_digit


@cache
def forms_by_cas() -> dict[str, str]:
    """The formula of each known CAS number, with its water. That of a hydrate of no fixed water ends in ·xH2O."""
    forms = {}
    for form, cas_numbers in texts("cas_numbers.csv", "cas_numbers").items():
        for number in cas_numbers.split():
            forms[number] = form
    return forms
