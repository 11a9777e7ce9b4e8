import subprocess
import sys
from pathlib import Path

import pytest

from precursa.cli.corpus import prepare
from precursa.corpus.store import read_recipes
from precursa.errors import InputError


def test_the_prepare_job_reports_and_writes(tmp_path, starter):
    ours, out = tmp_path / "ours.csv", tmp_path / "out.parquet"
    ours.write_text("target,precursors,year\nBaHfO3,BaCO3;HfO2,2020\nBaHfO3,BaCO3,2020\nBaTiO3,TiO2;BaCO3,\n")
    job = Path(__file__).parents[2] / "jobs" / "prepare.py"
    arguments = ["--recipes", ours, "--recipes", "starter", "--out", out]
    report = subprocess.check_output([sys.executable, job, *arguments], text=True)
    for expected in ("1  dropped: no precursor supplies", "row 3: skipped", "0  merged", "2020:", "100.0% / 100.0%"):
        assert expected in report
    assert len(read_recipes(out)) == len(starter) + 2  # a user's row is never merged into another


def test_prepare_never_overwrites_a_users_file(tmp_path):
    (tmp_path / "ours.parquet").write_text("precious")
    with pytest.raises(InputError, match="another --out"):
        prepare(["starter"], tmp_path / "ours.parquet")
    assert (tmp_path / "ours.parquet").read_text() == "precious"
