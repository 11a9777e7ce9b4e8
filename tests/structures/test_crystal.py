import json
from pathlib import Path

import pytest
from pymatgen.core import Lattice, Structure

from precursa.chemistry.parser import parse_target
from precursa.errors import InputError
from precursa.structures.crystal import check_matches, matches, parse_cif, read_crystal

CASES = [json.loads(line) for line in Path(__file__).with_name("cifs.jsonl").read_text().splitlines()]
COLUMNS = ("label", "fract_x", "fract_y", "fract_z", "occupancy")


def cif(sites, group="P m -3 m", edge=3.905, angles=(90, 90, 90), header=""):
    cell = [f"_cell_length_{axis} {edge}" for axis in "abc"]
    cell += [f"_cell_angle_{name} {angle}" for name, angle in zip(("alpha", "beta", "gamma"), angles, strict=True)]
    loop = ["loop_", *(f"_atom_site_{column}" for column in COLUMNS), *sites]
    return "\n".join(["data_sample", header, *cell, f"_symmetry_space_group_name_H-M '{group}'", *loop, ""])


PEROVSKITE = ["Sr1 0 0 0 1", "Ti1 0.5 0.5 0.5 1", "O1 0.5 0.5 0 1"]
SRTIO3 = cif(PEROVSKITE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.get("note") or case["cause"])
def test_labelled_cases(case):
    if case["expect"] == "error":
        with pytest.raises(InputError, match=r"site Sr1 of the CIF has occupancy 2|SrTiO but its header says SrTiO3"):
            parse_cif(case["input"])
    else:
        crystal = parse_cif(case["input"])
        assert crystal.formula.amounts == pytest.approx(case["expect"])
        assert crystal.structure.is_ordered
        assert "main element" in crystal.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        SRTIO3,
        "\ufeff" + SRTIO3.replace("\n", "\r\n"),
        SRTIO3.replace("\n", "\r"),
        SRTIO3.upper().replace("P M -3 M", "P m -3 m"),
        SRTIO3.replace("3.905", "3.905(2)").replace(" 0 0 0 1", "\t0\u00a00 0 ."),
        SRTIO3.replace("_cell_", "_cell.").replace("_atom_site_", "_atom_site."),
        SRTIO3.replace("name_H-M 'P m -3 m'", "name_Hall '-P 4 2 3'"),
        SRTIO3.replace("_symmetry_space_group_name_H-M", "_space_group"),
        SRTIO3.replace("'", ""),
        SRTIO3.replace("'P m -3 m'", "\n;\nP m -3 m\n;"),
        "Exported on 3 May\n" + SRTIO3.replace("data_sample", "data_my sample") + "_title Müller's 'cell\n\x1a",
        SRTIO3 + "loop_\n_refln_index_h\n_refln_index_k\n1 0\n1\n",
        "data_global\n_journal_year 1999\n# Müller\n" + SRTIO3,
        cif([*PEROVSKITE, "O2 0 0.5 0.5 1", "Ba1 0.2 0.2 0.2 0"]),
        cif(["Sr2+ 0 0 0 1.004", "Ti4+ 0.5 0.5 0.5 1", "O2- 0.5 0.5 1 1"], header="_chemical_formula_sum 'O3 Sr Ti'"),
        cif(["Sr1 0 0 0 1", "Ti1 0.25 0.25 0.25 1", "Sr2 0.5 0.5 0.5 1", "Sr3 0.5 0 0 1", "Sr4 0 0.5 0.5 1",
             "O1 0.25 0.25 0 1", "O2 0.25 0.25 0.5 1"], edge=7.81),
    ],
)  # fmt: skip
def test_the_same_crystal_however_it_was_saved(text, tmp_path):
    (tmp_path / "a.cif").write_bytes(text.encode())
    crystal = read_crystal(tmp_path / "a.cif")
    assert crystal.formula.text == "SrTiO3"
    assert len(crystal.structure) == 5
    assert crystal.structure.volume == pytest.approx(3.905**3)
    assert crystal.notes == ()


def test_a_rounded_special_position_is_one_site():
    sites = ["Zn1 0.333 0.667 0 1", "O1 0.333 0.667 0.382 1"]
    crystal = parse_cif(cif(sites, "P 63 m c", 3.9, (90, 90, 120)))
    assert (crystal.formula.text, len(crystal.structure)) == ("ZnO", 4)


def test_a_sparse_site_counts_in_the_formula_and_not_in_the_cell():
    crystal = parse_cif(cif(["Na1 0 0 0 0.3", "W1 0.5 0.5 0.5 1", "O1 0.5 0.5 0 1"]))
    assert crystal.formula.amounts == {"Na": 0.3, "W": 1, "O": 3}
    assert crystal.structure.composition.reduced_formula == "WO3"


def test_hydrogen_that_the_sites_lack_comes_from_the_header():
    sites = ["Mg1 0 0 0 1", "OH 0.3333 0.6667 0.22 1"]
    crystal = parse_cif(cif(sites, "P -3 m 1", 3.9, (90, 90, 120), header="_chemical_formula_sum 'Mg2 O4 H4'"))
    assert crystal.formula.amounts == {"Mg": 1, "O": 2, "H": 2}
    assert "header" in crystal.notes[0]


def test_a_split_site_is_one_atom():
    crystal = parse_cif(cif(["Cs1 0 0 0 1", "Cl1 0.46 0.5 0.5 0.5"], group="P m m m"))
    assert (crystal.formula.amounts, len(crystal.structure)) == ({"Cs": 1, "Cl": 1}, 2)


def test_a_pymatgen_structure_with_charges_is_left_unchanged():
    structure = Structure.from_spacegroup("Fm-3m", Lattice.cubic(4.2), ["Mg2+", "O2-"], [[0, 0, 0], [0.5, 0.5, 0.5]])
    crystal = read_crystal(structure)
    assert (crystal.formula.text, len(crystal.structure), len(structure)) == ("MgO", 2, 8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no data_ block"),
        ("BaTiO3", "no data_ block"),
        (SRTIO3.encode("utf-16").decode(errors="replace"), "UTF-16"),
        (SRTIO3[:-6], "cut short"),
        (SRTIO3[:100], "no atom sites"),
        (SRTIO3.replace("_cell_length_b 3.905", ""), "no _cell_length_b"),
        (SRTIO3.replace("3.905", "3,905"), "malformed"),
        (SRTIO3 + SRTIO3, "2 structures"),
        (cif(PEROVSKITE, group="Q 9"), "symmetry"),
        (cif(["Sr1 0 0 0 0.02083", "Ti1 0.5 0.5 0.5 0.02083", "O1 0.5 0.5 0 0.0625"]), "multiplicity"),
        (SRTIO3.replace("Sr1", "La/Sr"), "two elements"),
        (cif(PEROVSKITE, edge=0), "impossible"),
        (cif(PEROVSKITE, edge="nan"), "not a number"),
        (cif(PEROVSKITE, angles=(120, 120, 120)), "impossible"),
        (cif(PEROVSKITE, edge=1.5), "denser"),
        (cif([*PEROVSKITE, "Ba1 0 0 0 0.5"]), "Ba1 of the CIF has occupancy 1.5"),
        (cif(["Sr1 0 0 0 -1"]), "occupancy -1"),
        (cif(["Sr1 0 0 0 0"]), "empty"),
        (cif(["Sr1 0 ? 0 1"]), "no coordinates"),
        (cif(["M1 0 0 0 1"]), "M1 of the CIF names no element"),
        (cif(["Sr1 0 0 0 1", "O1 0.1 0 0 1"], group="P 1"), "apart"),
        (cif([f"C{n} 0.0{n} 0.13 0.31 1" for n in range(11, 99, 7)], "F m -3 m", 99), "over 2,000 sites"),
        (SRTIO3 + "#\n" * 3_000_000, "5 MB"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_bad_cif_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_cif(text)


def test_what_is_not_a_readable_file_is_named(tmp_path):
    for source in (tmp_path / "absent.cif", tmp_path, SRTIO3, "a\0b"):
        with pytest.raises(InputError, match="cannot read the CIF"):
            read_crystal(source)
    with pytest.raises(InputError, match="not a dict"):
        read_crystal({})


@pytest.mark.parametrize("text", ["SrTiO3", "Sr2Ti2O6", "SrTiO3-δ", "SrTiO3:Pr", "Sr0.95La0.05TiO3", "SrTiOx"])
def test_a_formula_fits_its_own_structure_or_that_of_its_host(text):
    assert matches(parse_target(text), parse_cif(SRTIO3))


@pytest.mark.parametrize("text", ["BaTiO3", "Sr2TiO4", "Sr0.5Ba0.5TiO3", "TiO2", "Sr2TiOx", "BaTiO3:Sr"])
def test_a_formula_that_contradicts_its_structure_is_an_error(text):
    with pytest.raises(InputError, match="contradicts the structure, which is SrTiO3"):
        check_matches(parse_target(text), parse_cif(SRTIO3))
