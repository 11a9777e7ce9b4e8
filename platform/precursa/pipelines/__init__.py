"""Ray Data, Train and Tune; MLflow tracking and registry."""

import os
from collections.abc import Callable

Say = Callable[[str], None]  # is given what to show the user, a line at a time

# MLflow reads these as it is imported, so they are set before any module of this package can import it.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")  # the default waits minutes for a server that is down
