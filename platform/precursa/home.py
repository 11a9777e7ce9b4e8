"""Where precursa keeps its state, and how it writes there."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from precursa.errors import InputError, failing_as


def home() -> Path:
    """`PRECURSA_HOME`, or the user's data folder. It may not exist yet."""
    return Path(os.environ.get("PRECURSA_HOME") or user_data_path("precursa")).expanduser().absolute()


def citations_path() -> Path:
    """The curated public corpus that `precursa fetch` writes. It may not exist."""
    return home() / "corpus" / "citations.parquet"


def lock_file(name: str) -> Path:
    """A file in the home folder, made now."""
    path = home() / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError as error:
        raise InputError(f"cannot write in {home()} ({error.strerror}): point PRECURSA_HOME at a folder") from error
    return path


def read_yaml(path: Path) -> object:
    import yaml

    try:
        with failing_as(f"cannot open {path}"):
            return yaml.safe_load(expanded(path).read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error


def expanded(path: str | os.PathLike[str]) -> Path:
    """With a leading `~` as the home folder. `Path.expanduser` raises on a name such as `~old.csv`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yield a path to write a file or a folder at, and rename it to `destination` once it is whole."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=destination.parent))
    try:
        yield scratch / destination.name
        (scratch / destination.name).replace(destination)
    finally:
        shutil.rmtree(scratch)
