"""Checks on where a command will write, made before its work so that no result is lost after it."""

import os
import tempfile
from pathlib import Path

from precursa.errors import InputError, failing_as
from precursa.home import expanded


def file_destination(out: Path) -> Path:
    return _checked(out, expanded(out).resolve().parent)


def report_destination(out: Path) -> Path:
    """Also makes the folder."""
    out = _checked(out, expanded(out).resolve())
    out.mkdir(parents=True, exist_ok=True)
    return out


def bundle_destination(out: Path) -> Path:
    from precursa.model.bundle import check_replaceable

    out = file_destination(out)  # a bundle is renamed into place whole, as a file is
    check_replaceable(out.resolve())
    if out.resolve() == Path.cwd():
        raise InputError(f"--out {out} is the current folder, which saving would replace: name a folder inside it")
    return out


def _checked(out: Path, folder: Path) -> Path:
    """`out` with its `~` expanded, if `folder` can be made and written in, and outlasts the command."""
    if "working_dir_files" in folder.parts:
        raise InputError(f"{out} is inside the job's uploaded folder, which Ray deletes: give an absolute path")
    with failing_as(f"cannot write to {out}"):
        tempfile.TemporaryFile(dir=next(filter(os.path.exists, (folder, *folder.parents)))).close()
    return expanded(out)
