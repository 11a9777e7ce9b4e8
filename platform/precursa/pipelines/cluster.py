"""Joining the user's Ray cluster, or running a private one for the length of a command.

Every use of Ray's internals is in this file.
"""

import json
import logging
import os
import secrets
import signal
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import node, parameter, ray_constants, serialization, services, worker
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.autoscaler.v2.utils import is_autoscaler_v2
from ray.core.generated.autoscaler_pb2 import GetClusterStatusReply, NodeStatus
from ray.exceptions import AuthenticationError

from precursa.errors import InputError
from precursa.home import expanded, read_yaml

LAUNCHED_FROM = "~/ray_bootstrap_config.yaml"  # the copy of cluster.yaml that `ray up` leaves on the head
_MAX_TEMPORARY_BYTES = 70  # Ray's sockets lie below that folder, and a socket's path is limited to about 100


@contextmanager
def ray_session(*, log_to_driver: bool = False, **private_options: Any) -> Iterator[None]:
    """Connect to Ray for the length of the block.

    This joins `RAY_ADDRESS` (which a Ray job has set) or a cluster that `ray start` left running. With neither, it
    starts a private Ray, passing `private_options` to `ray.init`, and stops it on exit, on an error and on SIGTERM,
    which `ray.init` turns into SystemExit. Inside another session it does nothing.

    Whatever Ray hands to this process is a copy, and so stays valid after the block.
    """
    if ray.is_initialized():
        yield
        return
    quiet = {"logging_level": logging.ERROR, "log_to_driver": log_to_driver}
    address = running_cluster()
    with ExitStack() as stack:
        stack.enter_context(_copying_results())
        if address is None:
            folder = stack.enter_context(private_environment())
            stack.callback(ray.shutdown, wait_for_processes=True)
            with _private_node(folder):
                ray.init("local", **{"include_dashboard": False, **quiet, **private_options})
        else:
            stack.callback(ray.shutdown)
            _join(address, quiet)
        if threading.current_thread() is threading.main_thread():
            # Ray's native code has wrapped this handler in one that dumps a stack and aborts three seconds later.
            signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        yield


@contextmanager
def _copying_results() -> Iterator[None]:
    """Copy each NumPy, pandas or Arrow buffer out of the object store as this process receives it.

    Ray's own results are views of the store, which another job may overwrite once this process has disconnected.
    Tasks, actors, queues, Train and Data all deliver through the function that is wrapped here.
    """
    unpack = serialization.unpack_pickle5_buffers

    def unpack_copies(stored: object) -> tuple[object, list[bytearray]]:
        pickled, buffers = unpack(stored)
        return pickled, [bytearray(buffer) for buffer in buffers]

    with patch.object(serialization, "unpack_pickle5_buffers", unpack_copies):
        yield


@contextmanager
def private_environment() -> Iterator[Path]:
    """Keep a Ray started in this block on loopback, behind a token of its own, and from reporting usage.

    Yields the folder of its files.
    """
    parent = tempfile.gettempdir()
    if len(os.fsencode(parent)) > _MAX_TEMPORARY_BYTES:
        parent = "/tmp"
    with tempfile.TemporaryDirectory(prefix="precursa-", dir=parent, ignore_cleanup_errors=True) as folder:
        variables = {
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "disabled",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this is what binds Ray to loopback
            "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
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
def _private_node(folder: Path) -> Iterator[None]:
    """What `ray.init` has no options for."""
    ray_params = parameter.RayParams
    # On the agent's default port, a cluster started later could run no job. The sockets' default paths are too long
    # for the temporary folder of macOS.
    own: dict[str, Any] = {"dashboard_agent_listen_port": 0}
    if sys.platform != "win32":
        own |= {"plasma_store_socket_name": str(folder / "store"), "raylet_socket_name": str(folder / "raylet")}
    with (
        patch.object(parameter, "RayParams", lambda **options: ray_params(**options | own)),
        # Without a dashboard, all that this process does is to report usage. Even with that turned off, it asks three
        # cloud metadata addresses where it is running.
        patch.object(node.Node, "start_api_server", lambda *_, **__: None),
    ):
        yield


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


def is_private() -> bool:
    """Whether this process started the Ray that it is connected to."""
    return bool(worker.global_worker.node.is_head())


def startable_gpus() -> int:
    """The most that a cluster from `ray up` may start. Ray has a call for this, but nothing feeds it."""
    if is_private() or not expanded(LAUNCHED_FROM).is_file():
        return 0
    config: Any = read_yaml(Path(LAUNCHED_FROM)) or {}
    most = config.get("max_workers", 0)
    return sum(
        int(kind.get("resources", {}).get("GPU", 0)) * min(kind.get("max_workers", most), most)
        for name, kind in config.get("available_node_types", {}).items()
        if name != config["head_node_type"]
    )


def autoscaler_verdict(group_id: str) -> tuple[bool, str | None]:
    """Whether the autoscaler will start nothing for a placement group, and why a machine last failed to start."""
    gcs = worker.global_worker.gcs_client
    if not is_autoscaler_v2():  # the older one tells only what it is starting, and there may be none at all
        status = json.loads(gcs.internal_kv_get(ray_constants.DEBUG_AUTOSCALING_STATUS.encode(), None) or "{}")
        report = status.get("autoscaler_report") or {}
        return not (report.get("pending_nodes") or report.get("pending_launches")), None
    state = _cluster_status().autoscaling_state
    impossible = any(group_id in request.details for request in state.infeasible_gang_resource_requests)
    failures = sorted(state.failed_instance_requests, key=lambda failure: failure.failed_ts)
    return impossible, " ".join(failures[-1].reason.split()) if failures else None


def machines_in_set_up() -> set[str]:
    """The autoscaler's id of each machine that was launched and does not run Ray yet. The older one gives none."""
    if not is_autoscaler_v2():
        return set()
    return {machine.instance_id for machine in _cluster_status().autoscaling_state.pending_instances}


def nodes_by_type() -> Counter[str]:
    """How many live nodes there are of each of cluster.yaml's node types."""
    nodes = _cluster_status().cluster_resource_state.node_states
    return Counter(each.ray_node_type_name for each in nodes if each.status != NodeStatus.DEAD)


def _cluster_status() -> Any:
    return GetClusterStatusReply.FromString(worker.global_worker.gcs_client.get_cluster_status(timeout_s=30))


def serve_details() -> dict[str, Any] | None:
    """What Ray Serve was started with, or None if it does not run."""
    from ray.serve.context import _get_global_client  # slow to import

    client = _get_global_client(raise_if_no_controller_running=False)
    return None if client is None else dict(client.get_serve_details())


def running_cluster() -> str | None:
    """The address that a session would join, or None if it would start a private Ray."""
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
