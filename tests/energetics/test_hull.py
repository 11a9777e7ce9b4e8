"""The table and the hulls against pymatgen, which shares none of their code."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pymatgen.analysis.compatibility.computed_entries import GibbsComputedStructureEntry
from pymatgen.analysis.phase_diagram import GrandPotentialPhaseDiagram, PDEntry, PhaseDiagram
from pymatgen.core import Composition, Element, Lattice, Structure

from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.formula import Formula, atoms_of
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reagents.identity import reagent
from precursa.energetics.hull import energy_ev, hull, oxygen_ev, system
from precursa.energetics.melting import listed_points
from precursa.energetics.reaction import driving_force_ev
from precursa.energetics.table import SHIPPED, table

CATIONS = "Li Na K Mg Ca Ba La Y Yb Ti Zr Nb Mo Mn Fe Ni Cu Zn Al Sn Pb Bi P Si C H".split()
OXIDES = "BaO CaO MgO Li2O La2O3 TiO2 ZrO2 Nb2O5 Fe2O3 Al2O3 SiO2 ZnO WO3".split()
AMOUNT = st.integers(1, 4) | st.floats(0.001, 4)  # whole numbers land on phases and tie lines


def compositions(anions):
    cations = st.dictionaries(st.sampled_from(CATIONS), AMOUNT, min_size=1, max_size=3)
    return st.builds(lambda held, anion, amount: held | {anion: amount}, cations, st.sampled_from(anions), AMOUNT)


def entries(elements, temperature_k):
    rows = system(elements).rows
    phases = map(table().phase, rows.tolist())
    energies = system(elements).gibbs_ev(temperature_k)
    return [
        PDEntry(Composition(p.amounts), ev * sum(p.amounts.values())) for p, ev in zip(phases, energies, strict=True)
    ]


@settings(max_examples=40)
@given(compositions(["O", "S", "F", "N", "Sb"]), st.sampled_from([0, 700, 1273.15]))
def test_a_closed_hull_is_pymatgens(amounts, temperature_k):
    found = hull(amounts, temperature_k).at(amounts)
    diagram = PhaseDiagram(entries(amounts, temperature_k))
    assert found.energy_ev == pytest.approx(diagram.get_hull_energy(Composition(amounts)), abs=1e-6)
    assert found.system.fractions[:, found.corners] @ found.weights == pytest.approx(found.system.vector(amounts))
    plane_ev = -found.tableau[-1, : len(found.system.elements)] @ found.system.vector(amounts)
    assert plane_ev == pytest.approx(found.energy_ev, abs=1e-6)


@settings(max_examples=25)
@given(compositions(["O"]), st.sampled_from([1.0, 1e-5, 1e-18]))
def test_a_hull_open_to_oxygen_is_pymatgens(amounts, bar):
    diagram = GrandPotentialPhaseDiagram(entries(amounts, 1100), {Element("O"): oxygen_ev(1100, bar)})
    cations = Composition({element: amount for element, amount in amounts.items() if element != "O"})
    assert hull(amounts, 1100, bar).at(amounts).energy_ev == pytest.approx(diagram.get_hull_energy(cations), abs=1e-6)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(OXIDES), min_size=2, max_size=3, unique=True), st.randoms(use_true_random=False))
def test_a_reaction_energy_is_pymatgens(names, generator):
    moles = {
        reagent(name): generator.randint(1, 9) + math.sqrt(prime) for name, prime in zip(names, (2, 3, 5), strict=False)
    }
    mixture = sum((Composition(one.amounts) * amount for one, amount in moles.items()), Composition())
    target = Formula.of(mixture.get_el_amt_dict())
    assume(table().find(target.amounts) is None)
    listed = entries(target.amounts, 1300)
    by_formula = {entry.composition.reduced_formula: entry.energy_per_atom for entry in listed}
    start_ev = sum(by_formula[one.name] * sum(one.amounts.values()) * amount for one, amount in moles.items())
    expected_ev = (PhaseDiagram(listed).get_hull_energy(mixture) - start_ev) / mixture.num_atoms
    assert driving_force_ev(target, moles, {}, 1026.85, "air") == pytest.approx(expected_ev, abs=1e-6)


@pytest.mark.parametrize("elements", ["Ba Ti O", "Li Fe P O", "La Fe As O", "Cu Zn Sn S"])
def test_the_phases_left_out_of_a_hull_are_above_it_by_their_listed_distance(elements):
    for phase in map(table().phase, table().rows_within(elements.split()).tolist()):
        lowest_ev = hull(elements.split()).at(phase.amounts).energy_ev / sum(phase.amounts.values())
        assert phase.formation_ev - lowest_ev == pytest.approx(phase.above_hull_ev, abs=0.03)


@pytest.mark.parametrize(("formula", "volume_a3"), [("BaTiO3", 13.115), ("Fe2O3", 10.311)])
def test_a_gibbs_energy_is_pymatgens(formula, volume_a3):
    atoms = list(atoms_of(formula).elements())
    cell = Structure(Lattice.cubic((volume_a3 * 5) ** (1 / 3)), atoms, np.linspace([0] * 3, [0.8] * 3, 5))
    theirs = GibbsComputedStructureEntry(cell, table().find(atoms_of(formula)).formation_ev, temp=1150)
    assert energy_ev(atoms_of(formula), 1150) == pytest.approx(theirs.energy, abs=1e-3)


@pytest.mark.parametrize(("formula", "kj_mol"), [("BaCO3", -1134), ("Li2CO3", -1132), ("LiOH", -439), ("KNO3", -395)])
def test_salts_are_corrected_to_their_measured_gibbs_energies(formula, kj_mol):
    assert energy_ev(atoms_of(formula), 300) == pytest.approx(kj_mol / 96.485, abs=0.1)


def test_limestone_burns_to_a_real_gas():
    def products(temperature_k):
        return {phase.formula for phase, _ in hull(["Ca", "C", "O"], temperature_k).at(atoms_of("CaCO3")).phases}

    assert (products(900), products(1400)) == ({"CaCO3"}, {"CaO", "CO2"})
    assert table().gas_ev("CO2", 1000, math.exp(-1)) == pytest.approx(-4.1031 - 0.0862, abs=1e-3)


def test_gaps_in_the_source_are_filled_or_named():
    assert table().find(atoms_of("Tb4O7")).known
    assert energy_ev(atoms_of("Yb2O3")) == energy_ev(atoms_of("Lu2O3"))
    assert table().stand_ins == {"Yb": "Lu"}
    assert np.isfinite(system(table().covered).gibbs_ev(1000)).all()
    assert (table().lacks(["Ra", "O"]), energy_ev({"Ra": 1, "O": 1})) == (["Ra"], None)
    assert SHIPPED.stat().st_size < 4e6


def test_many_elements_find_the_same_phases_by_a_scan():
    few, many = SYMBOLS[18:30], SYMBOLS[18:31]
    scanned = [row for row in table().rows_within(many).tolist() if many[-1] not in table().phase(row).amounts]
    assert scanned == table().rows_within(few).tolist()


def test_every_name_reads_back_as_its_phase():
    for phase in map(table().phase, range(0, len(table().known), 41)):
        assert parse_formula(phase.formula).amounts == phase.amounts, phase.formula


def test_melting_points_are_listed():
    assert listed_points()["Bi2O3"].melting_c == pytest.approx(820, abs=10)
    assert listed_points()["Li"].boiling_c == pytest.approx(1342, abs=10)
