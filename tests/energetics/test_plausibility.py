import pytest

from precursa.chemistry.parser import parse_target
from precursa.energetics.plausibility import is_implausible
from precursa.energetics.reach import beyond_a_furnace

MADE = """
Ti4Co2O Ti4Ni2O
Zr4Rh2O Hf4Rh2O Zr5Pt3O Zr3.5Nb0.5Rh2O BaTi2Sb1.6Bi0.4O Ba0.9K0.1Ti2Sb1.6Bi0.4O Ba2MgPuO6 Ba3PuO6 Yb3PbO Ba3Sb1.4Bi0.6O
La3RuBr2.4Cl0.6 Cs2.1Rb0.9O
""".split()
SLIPS = "BaTiO33 La0.7Ca0.3MnO Li7La3Zr2O LiFeO SrFeO K3O In1.9Al0.1O MgAl22O4 SrBi4Ti4O Zn0.98Mg0.02N6".split()
LABELS = ("c-{}", "α-{}", "2H-{}", "nano-{}", "{} (99%)", "{} (LLZO-11)", "{} powder")


def refused(text):
    return is_implausible(parse_target(text).anhydrous())


@pytest.mark.parametrize("text", MADE)
def test_an_analogue_of_a_known_phase_is_plausible(text):
    assert not refused(text)


@pytest.mark.parametrize("text", SLIPS)
def test_a_slip_is_refused(text):
    assert refused(text)


@pytest.mark.parametrize("label", LABELS)
def test_a_label_never_changes_the_verdict(label):
    assert [text for text in MADE + SLIPS if refused(label.format(text))] == SLIPS


@pytest.mark.parametrize(
    "text",
    [
        "La1-xCaxMnO (x = 0.3)",
        "La0.7Ca0.3MnO1-δ",
        "Li7La3Zr2O:Al",
        "Eu-doped SrBi4Ti4O",
        "0.9La0.7Ca0.3MnO-0.1BaTiO3",
    ],
)
def test_a_variable_a_dopant_or_a_second_oxide_does_not_hide_a_slip(text):
    assert refused(text)


@pytest.mark.parametrize("text", ["0.3Al2O3-0.7Ni", "α-0.3Al2O3+0.7Ni", "(1-x)Al2O3-xNi (x = 0.8)", "0.5NaCl-0.5Fe"])
def test_a_composite_may_hold_free_metal(text):
    assert not refused(text)


def test_a_label_does_not_hide_that_the_oxygen_is_left_open():
    assert beyond_a_furnace(parse_target("NdNiO3 (NNO)"))
    assert beyond_a_furnace(parse_target("NdNiO3-δ (NNO)")) is None


def test_a_fluoride_with_no_room_for_more_oxygen_is_not_taken_for_an_oxide_that_lost_its_number():
    assert not refused("H3AsOF7")
