"""Follows a page of the manual as a newcomer would. For any installation: `python tests/guides.py ENV/bin`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
GUIDES = ("guide-bench.md", "guide-model.md")


def wording(text):
    """Masses are kept. Other numbers move whenever the bundled model is trained again."""
    return " ".join(re.sub(r"(?<![\w.])\d+(\.\d+)?(?![\d.]| g )", "#", text).split())


def follow(page, programs, folder, variables):
    """Runs each `sh` block with the `precursa` in `programs`, and seeks each `text` block in what it printed."""
    variables = {name: value for name, value in variables.items() if name != "PRECURSA_DATA"}
    variables |= {"PRECURSA_HOME": str(folder / "home"), "RAY_ADDRESS": "local", "COLUMNS": "200"}
    variables["PATH"] = f"{programs}{os.pathsep}{variables['PATH']}"
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    assert {kind for kind, _ in blocks} == {"sh", "text"}
    for kind, block in blocks:
        if kind == "sh":
            done = subprocess.run(["bash", "-ec", block], cwd=folder, env=variables, text=True, capture_output=True)
            sys.stdout.write(done.stdout + done.stderr)
            assert done.returncode == 0, block
        else:
            missing = [line for line in block.splitlines() if wording(line) not in wording(done.stdout)]
            assert not missing, f"{page.name} shows lines that were not printed: {missing}"


if __name__ == "__main__":
    for guide in GUIDES:
        with tempfile.TemporaryDirectory() as empty:
            installed = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
            follow(DOCS / guide, Path(sys.argv[1]).absolute(), Path(empty), installed)
