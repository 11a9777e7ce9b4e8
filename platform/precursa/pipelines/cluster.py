"""Joining the user's Ray cluster, or running a private one for the length of a command.

Every use of Ray's internals is in this file.
"""

import logging
import os
import secrets
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import parameter, ray_constants, services, state
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.exceptions import AuthenticationError

from precursa.errors import InputError
from precursa.home import home


@contextmanager
def ray_session(*, log_to_driver: bool = False, **private_options: Any) -> Iterator[None]:
    """Connect to Ray for the length of the block.

    This joins `RAY_ADDRESS` (which a Ray job has set) or a cluster that `ray start` left running. With neither, it
    starts a private Ray, passing `private_options` to `ray.init`, and stops it on exit, on an error and on SIGTERM,
    which `ray.init` turns into SystemExit. Inside another session it does nothing.
    """
    if ray.is_initialized():
        yield
        return
    quiet = {"logging_level": logging.ERROR, "log_to_driver": log_to_driver}
    address = _running_cluster()
    with ExitStack() as stack:
        if address is None:
            folder = stack.enter_context(private_environment())
            stack.callback(ray.shutdown, wait_for_processes=True)
            # `ray.init` has no option for this port. On its default, a cluster started later could run no job.
            any_agent_port = partial(parameter.RayParams, dashboard_agent_listen_port=0)
            with exported(HOME=str(folder)), patch.object(parameter, "RayParams", any_agent_port):
                ray.init("local", **{"include_dashboard": False, **quiet, **private_options})
        else:
            stack.callback(ray.shutdown)
            _join(address, quiet)
        if threading.current_thread() is threading.main_thread():
            # Ray's native code has wrapped this handler in one that dumps a stack and aborts three seconds later.
            signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        yield


@contextmanager
def private_environment() -> Iterator[Path]:
    """Keep a Ray started in this block on loopback, behind a token of its own, and from reporting usage.

    Yields the folder that its processes must be given as HOME: Ray asks three cloud metadata addresses where it is
    running unless it finds a bootstrap file there.
    """
    # In /tmp because Ray's sockets live here, and the path of a socket is limited to about 100 characters.
    with tempfile.TemporaryDirectory(prefix="precursa-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}\n")
        variables = {
            "PRECURSA_HOME": str(home()),  # it must not move with HOME
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "disabled",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this is what binds Ray to loopback
            "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
            "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
        }
        # This process read two of those variables when it imported Ray, and it caches the first token it sees.
        constants = patch.multiple(ray_constants, ENABLE_RAY_CLUSTER=False, RAY_ENABLE_UV_RUN_RUNTIME_ENV=False)
        tokens = AuthenticationTokenLoader.instance()
        with exported(**variables), constants:
            tokens.reset_cache()
            try:
                yield Path(folder)
            finally:
                tokens.reset_cache()


@contextmanager
def exported(**variables: str) -> Iterator[None]:
    """Set environment variables for the block. `patch.dict` would empty the environment under Ray's threads."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - before.keys():
            os.environ.pop(name, None)
        os.environ.update(before)


def quiet_datasets(*, in_order: bool) -> None:
    """Datasets made from now on print nothing, and with `in_order` yield their blocks in the order of the input."""
    from ray.data import DataContext  # slow to import, and serving has no use for it

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context = DataContext.get_current()
    context.enable_progress_bars = False
    context.execution_options.preserve_order = in_order


def startable_resources() -> dict[str, float]:
    """The most that the autoscaler may start."""
    return state.state.get_max_resources_from_cluster_config() or {}


def serve_details() -> dict[str, Any] | None:
    """What Ray Serve was started with, or None if it does not run."""
    from ray.serve.context import _get_global_client  # slow to import

    client = _get_global_client(raise_if_no_controller_running=False)
    return None if client is None else dict(client.get_serve_details())


def _running_cluster() -> str | None:
    if address := os.environ.get("RAY_ADDRESS"):
        return None if address == "local" else address
    # A killed cluster leaves its address behind, and Ray would wait on it for minutes.
    recorded: str | None = services.find_bootstrap_address(None)
    services.find_gcs_addresses.cache_clear()
    return recorded if recorded and recorded in services.find_gcs_addresses() else None


def _join(address: str, options: dict[str, Any]) -> None:
    if address.startswith(("http://", "https://")):
        raise InputError(f"RAY_ADDRESS={address} is a dashboard: use it with `ray job submit`, or unset it to run here")
    try:
        ray.init(address, **options)
    except AuthenticationError as error:
        raise InputError(f"the Ray cluster at {address} wants its token: set RAY_AUTH_TOKEN") from error
    except (ConnectionError, ValueError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {str(error).splitlines()[0]}") from error
