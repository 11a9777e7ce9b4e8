import pytest

from precursa.chemistry.parser import parse_target
from precursa.energetics.typing_errors import likely_corrections


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Pb(Zr,Ti)O33", "Pb(Zr,Ti)O3"),
        ("Pb(Zr,Ti)O33:La", "Pb(Zr,Ti)O3:La"),
        ("(Ba,Sr)TiO33", "(Ba,Sr)TiO3"),
        ("(K,Na)NbO33", "(K,Na)NbO3"),
        ("(Zr,Ti)O22", "(Zr,Ti)O2"),
        ("(Y,Gd)3Al5O122:Ce", "(Y,Gd)3Al5O12:Ce"),
        ("BaTiO33:Ti", "BaTiO3:Ti"),
        ("BaTiO33:Eu", "BaTiO3:Eu"),
        ("Y2O33:Eu,F", "Y2O3:Eu,F"),
    ],
)
def test_a_correction_keeps_every_element_of_the_host(typed, meant):
    assert likely_corrections(parse_target(typed), "O")[0] == meant


def test_a_correction_does_not_state_amounts_that_were_left_open():
    assert likely_corrections(parse_target("Ba(Ti,Zr)O"), "O") == []
