"""Importing the package, where that differs from an ordinary installation."""

import os
import subprocess
import sys

WITHOUT_METADATA = """
import importlib.metadata as metadata, sys
from pathlib import Path

find = metadata.Distribution.from_name
metadata.Distribution.from_name = lambda name: find("not-installed" if name == "precursa" else name)

from precursa.pipelines.screen import screen
from precursa.planning.options import Options
from precursa.serving.api import create_app
from precursa.serving.served import ServedModel

Path("in.txt").write_text("BaTiO3\\n")
print(screen(Path("in.txt"), Path("out.csv"), Options(), model=sys.argv[1]).rows)
print(create_app(ServedModel(sys.argv[1])).version)
"""


def test_an_uploaded_checkout_screens_and_serves(tiny_bundle, tmp_path):
    from precursa.version import __version__

    output = subprocess.check_output([sys.executable, "-c", WITHOUT_METADATA, tiny_bundle], cwd=tmp_path, text=True)
    assert output.split() == ["1", __version__]


def test_on_macos_two_openmps_may_load_and_start_no_threads():
    script = "import os, sys; sys.platform = 'darwin'; import precursa; "
    script += "print(os.environ['KMP_DUPLICATE_LIB_OK'], os.environ['OMP_NUM_THREADS'], 'torch' in sys.modules)"
    variables = {name: value for name, value in os.environ.items() if "MP_" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], env=variables, text=True) == "TRUE 1 False\n"
