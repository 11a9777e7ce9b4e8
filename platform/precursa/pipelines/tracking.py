"""Where MLflow keeps its records, and runs that write to them."""

import logging
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import mlflow
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy import make_url
from sqlalchemy.exc import DatabaseError

from precursa.errors import InputError, failing_as
from precursa.home import home, lock_file
from precursa.pipelines.relocation import relocate

EXPERIMENT = "precursa"
_DATABASE = "mlflow.db"
_SQLITE = "sqlite:///"
_ROOM_BYTES = 200_000
_LONGEST_NAME = 250

# It logs a traceback for each database error that it then raises, and `connected` words those for the user.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)


def tracking_uri() -> str:
    """`MLFLOW_TRACKING_URI`, or a SQLite file in the home folder."""
    if chosen := os.environ.get("MLFLOW_TRACKING_URI"):
        return chosen
    uri = f"{_SQLITE}{home() / _DATABASE}"
    if make_url(uri).database != str(home() / _DATABASE):  # MLflow would open an empty store somewhere else
        raise InputError(f"MLflow would misread the ? or % in {home()}: rename that folder, and set PRECURSA_HOME")
    return uri


def store_exists() -> bool:
    """False if connecting would create the default store."""
    return bool(os.environ.get("MLFLOW_TRACKING_URI")) or (home() / _DATABASE).exists()


def store_lock() -> FileLock:
    """Held by whoever creates the store or moves an alias. The system releases it if the holder is killed."""
    return FileLock(lock_file("mlflow.lock"))


@contextmanager
def connected() -> Iterator[MlflowClient]:
    """Point MLflow at the store for the length of the block, creating the store if it is new.

    A store in the home folder uses the artifacts beside it, wherever that folder was before.
    """
    uri, chosen = tracking_uri(), os.environ.get("MLFLOW_TRACKING_URI")
    mlflow.set_tracking_uri(uri)
    if not chosen:
        # MLflow exports the URI. Left there, the default would outlive a change of PRECURSA_HOME.
        os.environ.pop("MLFLOW_TRACKING_URI", None)
    try:
        with store_lock():  # processes that create the tables at the same time break each other
            client = MlflowClient(uri, uri)
            if _is_in_home(uri):
                relocate(home() / _DATABASE, EXPERIMENT, _artifacts_folder())
        yield client
    except (MlflowException, DatabaseError, sqlite3.Error) as error:
        place = urlsplit(uri).hostname or uri  # a server's URI may hold a password
        cause = getattr(error.__cause__, "orig", error)  # the database's own words, such as that the disk is full
        raise InputError(f"MLflow at {place}: {str(cause).replace(uri, place).splitlines()[0]}") from error


@contextmanager
def tracked_run(name: str, nested: bool = False) -> Iterator[str]:
    """Start a run that `mlflow.log_*` writes to, and yield its id. It ends as FAILED, or as KILLED if interrupted."""
    with failing_as(f"cannot finish `{name}`"), connected() as client:
        with store_lock():
            experiment = client.get_experiment_by_name(EXPERIMENT)
            experiment_id = experiment.experiment_id if experiment else _create_experiment(client)
        # On a full disk the database could not record the failure, so some room is kept back for that.
        with tempfile.TemporaryFile(dir=home(), buffering=0) as room:
            room.write(os.urandom(_ROOM_BYTES))
            run_id, status = mlflow.start_run(None, experiment_id, name[:_LONGEST_NAME], nested).info.run_id, "FAILED"
            try:
                yield run_id
                status = "FINISHED"
            except (KeyboardInterrupt, SystemExit):
                status = "KILLED"
                raise
            finally:
                room.truncate(0)
                mlflow.end_run(status)


def _is_in_home(uri: str) -> bool:
    """Whether the store is the home folder's own file. One that is only linked there may serve other homes too."""
    if not uri.startswith(_SQLITE):
        return False
    return Path(make_url(uri).database or "").resolve() == home().resolve() / _DATABASE


def _artifacts_folder() -> Path:
    """Resolved, so that it is the same by whichever link the home folder is reached."""
    return home().resolve() / "artifacts"


def _create_experiment(client: MlflowClient) -> str:
    # A server stores artifacts itself. A database would put them in whichever folder the first run started in.
    server = tracking_uri().startswith(("http", "databricks"))
    return str(client.create_experiment(EXPERIMENT, None if server else _artifacts_folder().as_uri()))
