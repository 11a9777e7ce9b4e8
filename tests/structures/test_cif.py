"""Symmetry, labels, occupancies and phases, as files really give them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from precursa.errors import InputError
from precursa.planning.targets import CifText, read_target
from precursa.structures.crystal import parse_cif

MISREADS = [json.loads(line) for line in Path(__file__).with_name("misread_cifs.jsonl").read_text().splitlines()]


def cif(cell, sites, symmetry="", columns="", name="x"):
    tags = [f"length_{axis}" for axis in "abc"] + [f"angle_{angle}" for angle in ("alpha", "beta", "gamma")]
    lines = [f"_cell_{tag} {value}" for tag, value in zip(tags, [*cell, 90, 90, 90], strict=False)]
    heads = [f"_atom_site_{column}" for column in f"label fract_x fract_y fract_z {columns}".split()]
    return "\n".join([f"data_{name}", *lines, symmetry, "loop_", *heads, *sites.split("; "), ""])


def named(symbol):
    return f"_symmetry_space_group_name_H-M '{symbol}'\n"


def listed(*operations, tag="_symmetry_equiv_pos_as_xyz"):
    return "\n".join(["loop_", tag, *operations, ""])


SPINEL = ((8.083,) * 3, "Mg .125 .125 .125; Al .5 .5 .5; O .2624 .2624 .2624")
SPINEL_ORIGIN_1 = ((8.083,) * 3, "Mg 0 0 0; Al .625 .625 .625; O .3874 .3874 .3874")
LAVES = ((7.03,) * 3, "Mg .125 .125 .125; Cu .5 .5 .5")
ZIRCON = ((6.604, 6.604, 5.979), "Zr 0 .75 .125; Si 0 .25 .375; O 0 .0661 .1953")
PNICTIDE = ((4.035, 4.035, 8.741), "La .25 .25 .1415; Fe .75 .25 .5; As .25 .25 .6512; O .75 .25 0")
CALCITE = ((6.375,) * 3 + (46.08,) * 3, "Ca 0 0 0; C .25 .25 .25; O .507 -.007 .25")
FERRITE = ((5.349, 5.611, 7.669), "Gd .9844 .0563 .25; Fe 0 .5 0; O1 .1005 .4672 .25; O2 .6957 .3016 .0506")
MONAZITE = (
    (6.790, 7.020, 6.467, 90, 103.38, 90),
    "Ce .2818 .1591 .1; P .3047 .1635 .6124; O1 .2508 .0055 .4458; O2 .3811 .332 .4982; O3 .4745 .1054 .8042; "
    "O4 .1268 .2164 .7108",
)
FLUORITE = ((5.46,) * 3, "Ca 0 0 0; F .25 .25 .25")
PEROVSKITE = ((3.905,) * 3, "Sr 0 0 0; Ti .5 .5 .5; O .5 .5 0")


@pytest.mark.parametrize("case", MISREADS, ids=lambda case: case["class"])
def test_files_that_were_misread(case):
    if case["expect"] == "error":
        with pytest.raises(InputError, match="multiplicity"):
            parse_cif(case["input"])
    else:
        assert parse_cif(case["input"]).formula.amounts == pytest.approx(case["expect"])


@pytest.mark.parametrize(
    ("phase", "symmetry", "formula"),
    [
        *[(SPINEL, named(one), "MgAl2O4") for one in ("F d -3 m Z", "Fd3m", "F 41/d -3 2/m", "Fd3̅m", "227")],
        *[(SPINEL_ORIGIN_1, named(one), "MgAl2O4") for one in ("F d -3 m S", "Fd-3m", "Fd-3m (origin choice 1)")],
        (SPINEL, "_space_group_IT_number 227", "MgAl2O4"),
        (SPINEL, named("P 1") + "_space_group_IT_number 227", "MgAl2O4"),
        (LAVES, named("Fd-3m:2"), "MgCu2"),
        (LAVES, named("Fd-3m") + "_chemical_formula_sum 'Cu2 Mg'", "MgCu2"),
        (ZIRCON, named("I4_1/amd"), "ZrSiO4"),
        (PNICTIDE, named("P4/nmm") + listed("x,y,z"), "LaFeAsO"),
        *[(CALCITE, named(one), "CaCO3") for one in ("R-3c", "R -3 c RH", "R -3 2/c", "167")],
        *[(FERRITE, named(one), "GdFeO3") for one in ("Pbnm", "P 21/b 21/n 21/m", "62", "P b n m (No. 62)")],
        (FERRITE, named("Pbnm (62)"), "GdFeO3"),
        (((4.27,) * 3, "Cu 0 0 0; O .25 .25 .25"), named("Pn-3m"), "Cu2O"),
        (FLUORITE, "_space_group_name_Hall '-F 4 2 3'", "CaF2"),
        (FLUORITE, named("Fm-3m") + listed("x,y,z", "-x,-y,-z"), "CaF2"),
        (((3.41, 3.41, 5.7, 90, 90, 120), "Ti 0 0 0; S 1/3 2/3 .25"), '_space_group_name_Hall -P 3 2"', "TiS2"),
    ],
)
def test_a_group_is_read_in_the_setting_of_the_file(phase, symmetry, formula):
    assert parse_cif(cif(*phase, symmetry)).formula.text == formula


@pytest.mark.parametrize("symbol", ["P 21/n", "P2(1)/n", "P 1 21/n 1", "P2₁/n", "14"])
def test_a_monoclinic_cell_choice_keeps_its_phosphate(symbol):
    crystal = parse_cif(cif(*MONAZITE, named(symbol) + "_space_group_IT_number 14"))
    assert crystal.formula.text == "CePO4"
    assert crystal.sites.checked_spacing() > 0.85


def test_the_group_of_the_parent_does_not_fill_a_vacancy():
    nickel = "Ni 0 0 0; Ni .5 .5 0; Ni .5 0 .5; Ni 0 .5 .5"
    text = cif((4.18,) * 3, f"{nickel}; O .5 0 0; O 0 .5 0; O 0 0 .5", named("Fm-3m") + listed("x,y,z"))
    with pytest.raises(InputError, match="name its group as P 1"):
        parse_cif(text)
    assert parse_cif(text + "_chemical_formula_sum 'Ni4 O3'").formula.text == "Ni4O3"


def test_a_chosen_origin_is_reported():
    assert "F d -3 m:2" in parse_cif(cif(*SPINEL, named("Fd-3m"))).notes[0]
    assert parse_cif(cif(*SPINEL, named("Fd-3m:2"))).notes == ()


def test_a_whole_cell_beside_its_group_is_not_expanded_again():
    primitive = cif(
        (3.86,) * 3 + (60,) * 3, "Ca 0 0 0; F1 .25 .25 .25; F2 .75 .75 .75", named("Fm-3m") + listed("x,y,z")
    )
    assert parse_cif(primitive).formula.text == "CaF2"
    sites = "Sr 0 0 0 1; Ti .5 .5 .5 1; O1 .5 .5 0 .9; O2 .5 0 .5 .9; O3 0 .5 .5 .9"
    assert parse_cif(cif(PEROVSKITE[0], sites, named("Pm-3m"), "occupancy")).formula.text == "SrTiO2.7"


@pytest.mark.parametrize(
    "prefix", ["_space_group_symop_magn_", "_space_group_symop.magn_", "_magnetic_space_group_symop_"]
)
def test_a_magnetic_cell_is_filled_by_its_operations_and_centrings(prefix):
    operations = listed("x,y,z,+1", "y,x,z,-1", tag=f"{prefix}operation.xyz")
    centrings = listed(*(f"x,y,z+{n}/5,+1" for n in range(5)), tag=f"{prefix}centering_xyz")
    extras = '_space_group_magn.name_BNS "P_c m"\nloop_\n_parent_propagation_vector.kxkykz\n[0 0 1/5]\n'
    sites = "La 0 0 0; Mn .5 .5 .1; O1 .5 .5 0; O2 .5 0 .1"
    crystal = parse_cif(cif((3.9, 3.9, 19.5), sites, extras + operations + centrings))
    assert (crystal.formula.text, len(crystal.sites.contents), len(crystal.structure)) == ("LaMnO3", 25, 5)


@pytest.mark.parametrize(
    ("sites", "formula"),
    [
        ("Li .008 0 0 .05; W .5 .5 .5 1; O .5 .5 0 1", "Li0.3WO3"),
        ("Sr .004 0 0 1; Ti .5 .5 .5 1; O .5 .5 0 1", "SrTiO3"),
        ("Sr 0 0 0 1; Fe1 .5 .5 .5 .5; Fe2 .5 .5 .5 .5; O .5 .5 0 1", "SrFeO3"),
        ("La 0 0 0 .3333; Nb .5 .5 .5 1; O .5 .5 0 1", "La0.3333NbO3"),
    ],
)
def test_split_shared_and_sparse_sites_keep_their_amounts(sites, formula):
    assert parse_cif(cif(PEROVSKITE[0], sites, named("Pm-3m"), "occupancy")).formula.text == formula


def test_holmium_and_carbon_are_told_from_labels_like_theirs():
    assert parse_cif(cif((3.7,) * 3, "HO 0 0 0; AL .5 .5 .5; O .5 .5 0", named("Pm-3m"))).formula.text == "HoAlO3"
    carbide = cif((4.33,) * 3, "TI 0 0 0; CA .5 .5 .5", named("Fm-3m") + "_chemical_formula_sum 'C Ti'")
    assert parse_cif(carbide).formula.text == "TiC"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cif(*LAVES, named("Fd-3m")), r"Mg2Cu in 'F d -3 m:1'"),
        (cif(*FLUORITE, named("Xyz") + listed("x,y,z")), "symmetry 'Xyz' cannot be read"),
        (cif(*FLUORITE, "_space_group_magn.name_BNS 'Fm-3m'"), "cannot be read"),
        (cif(*FLUORITE, "_parent_space_group.name_H-M_alt 'Fm-3m'"), "cannot be read"),
        (cif(*FLUORITE, named("Fm-3m") + "_space_group_IT_number 62"), "two space groups"),
        (cif(*FERRITE, named("Pm-3m")), "cell does not have the symmetry"),
        (cif(PEROVSKITE[0], "Sr 0 0 0 .333; Fe .5 .5 .5 .333; O .5 .5 0 .85", named("Pm-3m"), "occupancy"), "scaled"),
        (cif(*FLUORITE, listed("x,y,z", "-y,x,z")), "incomplete"),
        (cif(*FLUORITE, listed("x,y,z", "x,y")), "operation 'x,y' cannot be read"),
        (cif(SPINEL[0], "Mg .125 .125 .125 .25; Al .5 .5 .5 .5; O .2624 .2624 .2624 1", named("Fd-3m:2"), "occupancy"),
         "multiplicity"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)  # fmt: skip
def test_what_cannot_be_settled_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_cif(text)


REFINEMENT = (
    "data_run_publ\n_publ_section_title\n;\ndata_in a title\n;\n"
    + cif(*PEROVSKITE, named("Pm-3m") + "_pd_phase_name 'main phase'", name="run_phase_0")
    + cif(*FLUORITE, named("Fm-3m"), name="run_phase_1")
    + "data_run_pwd\nloop_\n_pd_meas_counts_total\n12 15 13\n"
)


@pytest.mark.parametrize(
    ("phase", "formula"),
    [(1, "SrTiO3"), ("2", "CaF2"), ("Main phase", "SrTiO3"), ("run_phase_1", "CaF2"), ("CaF2",) * 2],
)
def test_a_phase_is_chosen_by_number_name_or_formula(phase, formula):
    assert parse_cif(REFINEMENT, phase).formula.text == formula


@pytest.mark.parametrize("phase", [None, 0, 3, "TiO2"])
def test_without_a_choice_the_phases_are_listed(phase):
    with pytest.raises(InputError, match=r"1: SrTiO3 \(main phase\); 2: CaF2 \(run_phase_1\)"):
        parse_cif(REFINEMENT, phase)


def test_reading_needs_no_pymatgen():
    code = "import sys, precursa.structures.crystal as c; c.parse_cif(sys.stdin.read()); print(*sys.modules)"
    text = cif(*SPINEL, named("Fd-3m"))
    modules = subprocess.run(
        [sys.executable, "-c", code], input=text, capture_output=True, text=True, check=True
    ).stdout
    assert "pymatgen" not in modules


def test_the_targets_formula_picks_its_phase():
    assert read_target("SrTiO3:Pr", CifText(REFINEMENT)).crystal.formula.text == "SrTiO3"
    for text in ("", "BaTiO3"):
        with pytest.raises(InputError, match="2: CaF2"):
            read_target(text, CifText(REFINEMENT))
