import pytest

from precursa.errors import InputError
from precursa.structures.crystal import parse_cif

AXES = "3.905 0 0\n0 3.905 0\n0 0 3.905\n"
ATOMS = "0 0 0\n.5 .5 .5\n.5 .5 0\n.5 0 .5\n0 .5 .5\n"
POSCAR = f"a perovskite\n1.0\n{AXES}Sr Ti O\n1 1 3\nDirect\n{ATOMS}"


@pytest.mark.parametrize(
    "text",
    [
        POSCAR,
        "\ufeff" + POSCAR.replace("\n", "\r\n"),
        POSCAR.replace("a perovskite", ""),
        POSCAR.replace("a perovskite", "42"),
        POSCAR.replace("a perovskite", "1 1 1 supercell"),
        POSCAR.replace("1.0", f"{-(3.905**3)}"),
        POSCAR.replace("3.905", "1").replace("1.0", "3.905").replace("Direct", "Cartesian"),
        POSCAR.replace("Direct", "Cartesian").replace(".5", "1.9525"),
        POSCAR.replace("Direct", "Selective dynamics\nDirect").replace(".5\n", ".5 T T F\n") + "\n0 0 0\n" * 5,
        POSCAR.replace("Sr Ti O\n1 1 3", "Sr_sv/1a2b Ti_pv O O\n1 1 2 1 ! counts"),
        POSCAR.replace("3.905", "3.905E+000").replace(" 0\n", " 0.0000E+000\n").replace(".5 .5 .5", "5.0d-001 .5 .5"),
        POSCAR.replace(" 0\n", " 0.1234-100\n").replace("1.0", "1.0e+000"),
        POSCAR.replace("Sr Ti O\n", "").replace("a perovskite", "Sr Ti O"),
    ],
)
def test_the_same_crystal_however_it_was_written(text):
    crystal = parse_cif(text)
    assert (crystal.formula.text, len(crystal.structure)) == ("SrTiO3", 5)
    assert crystal.structure.volume == pytest.approx(3.905**3)
    assert crystal.structure.distance_matrix.max() == pytest.approx(3.905 * 0.75**0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POSCAR.replace("Sr Ti O\n", ""), "must name its 3 elements"),
        (POSCAR[:-8], "4 of its 5 atoms"),
        (POSCAR.partition("Sr")[0], "cut short"),
        (POSCAR.replace("1 1 3", "1 1 3000000000"), "1 to 2,000"),
        (POSCAR.replace("0 3.905 0", "0 1e999 0"), "1 of its 3 axes"),
        (POSCAR.replace(".5 .5 .5", ".5 1e308 .5"), "1 of its 5 atoms"),
        (POSCAR.replace("1.0", "0"), "impossible"),
        (POSCAR.replace("Direct", "Cartesian"), "apart"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_cif(text)
