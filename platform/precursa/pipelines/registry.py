"""Versions of the model in MLflow's registry, and the aliases that choose between them."""

import hashlib
import re
import shutil
import warnings
from contextlib import nullcontext
from importlib.metadata import packages_distributions
from importlib.metadata import version as installed_version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.models.model import ModelInfo
from mlflow.types import ColSpec, DataType, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import Array, Object, Property
from mlflow.utils.file_utils import local_file_uri_to_path

from precursa.errors import InputError, failing_as
from precursa.home import home, staged
from precursa.pipelines.tracking import connected, store_exists, store_lock, tracked_run

MODEL = "precursa"
CHAMPION = "champion"
CHALLENGER = "challenger"
PREVIOUS = "previous"
BUNDLED = "bundled"  # stands for the number of the model in the package, which is champion until another is
_WAS_CHAMPION = "was_champion"

_URI = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>[\w-]+)|/(?P<version>[0-9]{1,9}|bundled))")
_ROUTE = Object([Property("precursors", Array(DataType.string)), Property("probability", DataType.double)])
_SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec("string", "target")]),
    outputs=Schema([ColSpec("string", "target"), ColSpec(Array(_ROUTE), "routes"), ColSpec("string", "error", False)]),
    params=ParamSchema([ParamSpec("top", "long", 5)]),
)


def version_uri(version: str) -> str:
    return f"models:/{MODEL}/{version}"


def resolve_version(uri: str) -> str:
    """The number of the version that `models:/NAME@ALIAS` or `models:/NAME/NUMBER` means now, or BUNDLED."""
    version = _find(uri)
    return str(version.version) if version else BUNDLED


def number_of(version: str) -> str:
    """`resolve_version` for a number, an alias or a URI, as a user types one."""
    if version.startswith("models:/"):
        return resolve_version(version)
    return resolve_version(
        version_uri(version) if version.isdigit() or version == BUNDLED else f"models:/{MODEL}@{version}"
    )


def bundle_uri(client: MlflowClient, version: ModelVersion) -> str:
    return f"{client.get_model_version_download_uri(version.name, version.version)}/artifacts/bundle"


def bundle_folder(uri: str) -> Path:
    """The bundle of a registered version, copied into the home folder the first time it is asked for."""
    from precursa.model import bundle

    version = _find(uri)
    if version is None:
        return bundle.BUNDLED
    # Version numbers repeat from one store to the next; sources do not.
    folder = home() / "models" / hashlib.sha256(version.source.encode()).hexdigest()[:16]
    with failing_as(f"cannot copy {uri} to {folder.parent}"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), connected() as client:
            if not folder.exists():
                with staged(folder) as download:
                    mlflow.artifacts.download_artifacts(bundle_uri(client, version), dst_path=str(download))
                    bundle.Bundle.load(download / "bundle")  # a damaged copy is refused, not kept
    return folder / "bundle"


def register(bundle_folder: Path, alias: str | None = CHAMPION) -> str:
    """Register a saved bundle under the active run, or a new one, and return its version number.

    The version appears only once every file is stored. Only the first to be `champion` gets that alias here; any
    later one is `challenger` instead.
    """
    with nullcontext() if mlflow.active_run() else tracked_run("register"), connected() as client:
        logged = _logged(client, bundle_folder)
        with store_lock():
            if not client.search_registered_models(f"name = '{MODEL}'"):
                client.create_registered_model(MODEL)
            version = str(
                client.create_model_version(MODEL, logged.model_uri, logged.run_id, model_id=logged.model_id).version
            )
            if alias:
                is_taken = not _aliases(client).keys().isdisjoint({CHAMPION, PREVIOUS})
                client.set_registered_model_alias(MODEL, CHALLENGER if is_taken else alias, version)
    return version


def promote(version: str = CHALLENGER) -> str:
    """Make a version, given by number or alias, the champion, and return its number.

    The champion it replaces becomes `previous`, so `promote("previous")` rolls back.
    """
    number = number_of(version)
    bundle_folder(version_uri(number))  # never point servers at a version that cannot be loaded
    with connected() as client, store_lock():
        before = _aliases(client)
        outgoing = before.get(CHAMPION, BUNDLED)
        if outgoing not in (number, BUNDLED):
            client.set_model_version_tag(MODEL, outgoing, _WAS_CHAMPION, "true")
        moves = {CHAMPION: number, PREVIOUS: outgoing} if outgoing != number else {}
        for alias, to in moves.items():
            if to != BUNDLED:
                client.set_registered_model_alias(MODEL, alias, to)
            elif alias in before:
                client.delete_registered_model_alias(MODEL, alias)
        if before.get(CHALLENGER) == number:
            client.delete_registered_model_alias(MODEL, CHALLENGER)
    return number


def was_champion(number: str) -> bool:
    version = _find(version_uri(number))
    return version is None or _WAS_CHAMPION in version.tags or aliases().get(PREVIOUS) == number


def aliases() -> dict[str, str]:
    """The version number that each of MLflow's aliases points at."""
    with connected() as client:
        return _aliases(client)


def roles() -> dict[str, str]:
    """The aliases, with the bundled model as champion while there is no other, and as the one before the first."""
    held = aliases()
    return {PREVIOUS if CHAMPION in held else CHAMPION: BUNDLED} | held


def _logged(client: MlflowClient, bundle_folder: Path) -> ModelInfo:
    package, run = Path(__file__).parents[1], mlflow.active_run().info
    # MLflow's warning asks for an example, to infer the signature that it is given here.
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore", category=UserWarning):
        # MLflow stores an artifact under the name of its folder.
        named = shutil.copytree(bundle_folder, Path(scratch, "bundle"))
        try:
            return mlflow.pyfunc.log_model(
                name=MODEL,
                python_model=str(package / "pipelines" / "pyfunc.py"),
                artifacts={"bundle": str(named)},
                signature=_SIGNATURE,
                # The code goes with the model, so that rebuilding its environment asks no index for "precursa".
                code_paths=[str(package)],
                pip_requirements=_requirements(package),
            )
        except BaseException:
            # Half a model would keep the disk full.
            for model in client.search_logged_models([run.experiment_id], f"source_run_id = '{run.run_id}'"):
                if model.artifact_location.startswith("file:") and model.status != "READY":
                    shutil.rmtree(local_file_uri_to_path(model.artifact_location), ignore_errors=True)
            raise


def _requirements(package: Path) -> list[str]:
    """The installed releases of what the code imports. A job's uploaded checkout has no metadata to list them."""
    code = "\n".join(module.read_text(encoding="utf-8") for module in package.rglob("*.py"))
    used = set(re.findall(r"""(?m)(?:^ *from |^ *import |distribution\(")(\w+)""", code)) - {package.name}
    names = {name for module, its in packages_distributions().items() if module in used for name in its}
    return sorted(f"{name}=={installed_version(name).partition('+')[0]}" for name in names)


def _aliases(client: MlflowClient) -> dict[str, str]:
    if not client.search_registered_models(f"name = '{MODEL}'"):
        return {}
    return {alias: str(version) for alias, version in client.get_registered_model(MODEL).aliases.items()}


def _find(uri: str) -> ModelVersion | None:
    """None for the bundled model."""
    parts = _URI.fullmatch(uri)
    if parts is None:
        raise InputError(f"{uri!r} is not a model URI like models:/{MODEL}@{CHAMPION} or {version_uri('1')}")
    if not store_exists():
        raise InputError(f"no model is registered in {home()}: run `precursa train`, or set MLFLOW_TRACKING_URI")
    with connected() as client:
        is_ours = parts["name"] == MODEL and client.search_registered_models(f"name = '{MODEL}'")
        if is_ours and BUNDLED in (parts["version"], roles().get(parts["alias"])):
            return None
        try:
            if parts["alias"]:
                return client.get_model_version_by_alias(parts["name"], parts["alias"])
            return client.get_model_version(parts["name"], parts["version"])
        except MlflowException as error:
            if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                raise InputError(f"the registry has no {uri}") from error
            raise
