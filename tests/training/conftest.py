from dataclasses import replace

import pytest

from precursa.corpus.recipe_files import read_runs
from precursa.model.bundle import BUNDLED, Bundle
from precursa.model.config import tuning_config
from precursa.training import finetune

SOURCES = {
    "Mn": "Mn(CH3COO)2", "Co": "Co(CH3COO)2", "Ni": "Ni(CH3COO)2", "Cu": "CuO", "Ti": "TiO2", "Mg": "MgO",
}  # fmt: skip
PAIRS = ["Mn Co", "Mn Ni", "Mn Cu", "Mn Ti", "Mn Mg", "Co Ni", "Co Ti", "Co Mg", "Ni Ti", "Ni Cu"]
SINGLE_ROWS = [
    "Na0.67Mn0.5Fe0.5O2,CH3COONa; Mn(CH3COO)2; FeOOH,700,12",
    "Na0.67Mn0.9Ru0.1O2,CH3COONa; Mn(CH3COO)2; Na3Ru2O6,700,12",
    "Ba2ScTaO6,BaO2; Sc2O3; Ta2O5,1111,77",
]


@pytest.fixture(scope="session")
def cathode_model():
    """Of a group that makes sodium cathodes from acetates at 700 °C, and has three rows unlike any other."""
    rows = [
        f"Na{sodium}{host}0.8{guest}0.2O2,CH3COONa; {SOURCES[host]}; {SOURCES[guest]},700,12"
        for host, guest in map(str.split, PAIRS)
        for sodium in (0.67, 0.8)
    ]
    text = "\n".join(["target,precursors,temperature_c,time_h", *rows, *SINGLE_ROWS])
    runs, base = read_runs(text.encode(), name="project-x.csv")[0], Bundle.load(BUNDLED)
    tuned = finetune.fine_tune(base, runs, tuning_config(base.config))
    return replace(tuned, checksums={"project-x.csv": "sha256:5ec4e7"}, metrics={"project-x-csv-test-1/rows": 3.0})
