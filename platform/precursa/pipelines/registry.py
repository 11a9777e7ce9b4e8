"""Versions of the model in MLflow's registry, and the aliases that choose between them."""

import hashlib
import re
import shutil
import warnings
from contextlib import nullcontext
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import mlflow
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, DataType, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array, Object, Property

from precursa.errors import InputError
from precursa.home import home, staged
from precursa.pipelines import Say
from precursa.pipelines.tracking import connected, store_exists, store_lock, tracked_run

if TYPE_CHECKING:
    from precursa.model.bundle import Bundle

MODEL = "precursa"
CHAMPION = "champion"
CHALLENGER = "challenger"
PREVIOUS = "previous"

_URI = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>[\w-]+)|/(?P<version>[0-9]{1,9}))")
_ROUTE = Object([Property("precursors", Array(DataType.string)), Property("probability", DataType.double)])
_SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec("string", "target")]),
    outputs=Schema([ColSpec("string", "target"), ColSpec(Array(_ROUTE), "routes"), ColSpec("string", "error", False)]),
    params=ParamSchema([ParamSpec("top", "long", 5)]),
)


def version_uri(version: str) -> str:
    return f"models:/{MODEL}/{version}"


def resolve_version(uri: str) -> str:
    """The number of the version that `models:/NAME@ALIAS` or `models:/NAME/NUMBER` means now."""
    return str(_find(uri).version)


def bundle_folder(uri: str) -> Path:
    """The bundle of a registered version, copied into the home folder the first time it is asked for."""
    from precursa.model.bundle import Bundle

    version = _find(uri)
    # Version numbers repeat from one store to the next; sources do not.
    folder = home() / "models" / hashlib.sha256(version.source.encode()).hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), connected() as client:
        if not folder.exists():
            location = client.get_model_version_download_uri(version.name, version.version)
            with staged(folder) as download:
                mlflow.artifacts.download_artifacts(f"{location}/artifacts/bundle", dst_path=str(download))
                Bundle.load(download / "bundle")  # a damaged copy is refused, not kept
    return folder / "bundle"


def register(bundle_folder: Path) -> str:
    """Register a saved bundle under the active run, or a new one, and return its version number.

    The version appears only once every file is stored. It is `champion` if there is none, and otherwise `challenger`.
    """
    package = Path(__file__).parents[1]
    with nullcontext() if mlflow.active_run() else tracked_run("register"), connected() as client:
        # MLflow's warning asks for an example, to infer the signature that it is given here.
        with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore", category=UserWarning):
            # MLflow stores an artifact under the name of its folder.
            named = shutil.copytree(bundle_folder, Path(scratch, "bundle"))
            logged = mlflow.pyfunc.log_model(
                name=MODEL,
                python_model=str(package / "pipelines" / "pyfunc.py"),
                artifacts={"bundle": str(named)},
                signature=_SIGNATURE,
                # The code goes with the model, so that rebuilding its environment asks no index for "precursa".
                code_paths=[str(package)],
                pip_requirements=[line for line in requires("precursa") or () if "extra ==" not in line],
            )
        with store_lock():
            if not client.search_registered_models(f"name = '{MODEL}'"):
                client.create_registered_model(MODEL)
            version = str(
                client.create_model_version(MODEL, logged.model_uri, logged.run_id, model_id=logged.model_id).version
            )
            client.set_registered_model_alias(MODEL, CHALLENGER if CHAMPION in _aliases(client) else CHAMPION, version)
    return version


def register_trained(bundle: "Bundle", say: Say) -> None:
    """Register a bundle that is not saved yet, from a copy that no other job can write over."""
    with TemporaryDirectory() as scratch:
        bundle.save(Path(scratch, "bundle"))
        version = register(Path(scratch, "bundle"))
    alias = CHAMPION if aliases().get(CHAMPION) == version else f"{CHALLENGER}; `precursa promote` makes it {CHAMPION}"
    say(f"Registered {version_uri(version)} as {alias}")


def promote(version: str = CHALLENGER) -> str:
    """Make a version, given by number or alias, the champion, and return its number.

    The champion it replaces becomes `previous`, so `promote("previous")` rolls back.
    """
    number = resolve_version(version_uri(version) if version.isdigit() else f"models:/{MODEL}@{version}")
    bundle_folder(version_uri(number))  # never point servers at a version that cannot be loaded
    with connected() as client, store_lock():
        before = _aliases(client)
        client.set_registered_model_alias(MODEL, CHAMPION, number)
        if before.get(CHAMPION, number) != number:
            client.set_registered_model_alias(MODEL, PREVIOUS, before[CHAMPION])
        if before.get(CHALLENGER) == number:
            client.delete_registered_model_alias(MODEL, CHALLENGER)
    return number


def aliases() -> dict[str, str]:
    """The version number that each alias points at."""
    with connected() as client:
        return _aliases(client)


def _aliases(client: MlflowClient) -> dict[str, str]:
    return {alias: str(version) for alias, version in client.get_registered_model(MODEL).aliases.items()}


def _find(uri: str) -> ModelVersion:
    parts = _URI.fullmatch(uri)
    if parts is None:
        raise InputError(f"{uri!r} is not a model URI like models:/{MODEL}@{CHAMPION} or {version_uri('1')}")
    if not store_exists():
        raise InputError(f"no model is registered in {home()}: run `precursa train`, or set MLFLOW_TRACKING_URI")
    with connected() as client:
        try:
            if parts["alias"]:
                return client.get_model_version_by_alias(parts["name"], parts["alias"])
            return client.get_model_version(parts["name"], parts["version"])
        except MlflowException as error:
            if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                raise InputError(f"the registry has no {uri}") from error
            raise
