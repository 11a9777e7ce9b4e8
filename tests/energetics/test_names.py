import pytest

from precursa.chemistry.formula import atoms_of
from precursa.energetics.names import phase_name


@pytest.mark.parametrize(
    "name", ["Si3N4", "CaSiN2", "Ge3N4", "BN", "Li2NH", "NaBH4", "PtBi2", "Bi2Se3", "TiNiSn", "PbTe", "Ca3PbN"]
)
def test_a_phase_without_oxygen_ends_in_its_most_negative_element(name):
    assert phase_name(dict(sorted(atoms_of(name).items())))[0] == name
