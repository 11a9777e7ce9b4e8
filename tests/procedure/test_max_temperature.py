import pytest

from precursa.chemistry.parser import parse_target
from precursa.procedure.profile.max_temperature import max_temperature, melting_point_of


@pytest.mark.parametrize("target", ["H2O", "CO2", "C6H12O6", "NH4Cl", "TiCl4", "OsO4", "Hg", "Ar", "CuSO4·5H2O"])
def test_molecules_and_hydrates_are_not_fired(target):
    assert max_temperature(parse_target(target)).temperature_c == 0


@pytest.mark.parametrize(
    ("target", "most_c"),
    [
        ("B2O3", 450),
        ("V2O5", 690),
        ("MnO2", 600),
        ("CH3NH3PbI3", 300),
        ("CsPbBr3", 570),
        ("NaCl", 801),
        ("NaNO3", 380),
        ("CaCO3", 825),
        ("KH2PO4", 400),
        ("LiBH4", 380),
        ("KMnO4", 300),
        ("Li3OCl", 400),
        ("SnPb", 330),
        ("Li6PS5Cl", 750),
    ],
)
def test_a_fragile_target_has_a_low_ceiling(target, most_c):
    assert 100 <= max_temperature(parse_target(target)).temperature_c <= most_c


@pytest.mark.parametrize(
    ("target", "fired_c"),
    [("BaZrO3", 1700), ("Ca5(PO4)3OH", 1300), ("Ca2PO4Cl:Eu", 1000), ("V2O3", 1400), ("SiC", 2100), ("BPO4", 1000)],
)
def test_a_refractory_target_is_not_held_down(target, fired_c):
    assert max_temperature(parse_target(target)).temperature_c >= fired_c


@pytest.mark.parametrize(
    ("target", "least_c", "most_c"),
    [
        ("Na2Mo0.98Nb0.02O4", 687, 687),  # as its host
        ("YBa2Cu3Ox", 1010, 1010),  # whatever the oxygen
        ("LiVO2", 1000, 2000),  # not as LiVO3
        ("Ag3In", 600, 900),
        ("TiS3", 500, 700),
        ("SrTaO2N", 950, 1100),
    ],
)
def test_a_melting_point_follows_from_like_compounds(target, least_c, most_c):
    assert least_c <= max_temperature(parse_target(target)).temperature_c <= most_c


def test_the_elements_of_a_shared_site_are_part_of_the_host():
    assert melting_point_of(parse_target("Pb(Zr,Ti)O3")) == melting_point_of(parse_target("PbZr0.5Ti0.5O3"))
