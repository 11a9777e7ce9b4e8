"""The service as a Ray Serve application: `build` for a Serve config, `running` for `precursa serve`."""

import asyncio
import gc
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
import uvicorn
from ray import serve
from starlette.types import ASGIApp

from precursa.errors import InputError
from precursa.home import expanded, home
from precursa.pipelines.cluster import ray_session, serve_details
from precursa.serving.access import check_binding, token_from_environment
from precursa.serving.api import create_app
from precursa.serving.endpoints.common import Service
from precursa.serving.gate import MAX_REQUESTS_IN_PROGRESS
from precursa.serving.scaling import Load
from precursa.serving.served import ServedModel

NAME = "precursa"

# A replica's errors reach the terminal; Serve's progress notes and its warnings about its own code do not.
_QUIET_CONTROLLER = {
    "logging_config": {"log_level": "ERROR"},
    "controller_options": {"runtime_env": {"env_vars": {"PYTHONWARNINGS": "ignore::DeprecationWarning"}}},
}


class Planner:
    """One replica. Where Serve runs no proxy, it listens at Serve's `http_options` itself, as its fellows do.

    Serve's Python proxy costs more per request than the model does. Serve's own ways round it do not fit: HAProxy
    opens a statistics port on every interface, and a replica's direct port is not reopened after the replica is killed.
    """

    def __init__(self, model: str | None, token: str | None) -> None:
        self._server: uvicorn.Server | None = None
        self._load: Load | None = None
        self._service: Service | None = None
        details = serve_details() or {}
        self._host, self._port = details["http_options"]["host"], details["http_options"]["port"]
        self._has_proxy = details["proxy_location"] != "Disabled"
        check_binding(self._host, token)
        if not self._has_proxy and len(_replicas(details)) <= 1:
            _listen(self._host, self._port).close()  # else it would share the port with another service, unnoticed
        gc.freeze()  # a full collection would walk all that torch and Ray have imported, while requests wait
        self._served = ServedModel(model)
        self._token = token

    async def __serve_build_asgi_app__(self) -> ASGIApp:
        app = create_app(self._served, self._token)
        self._service = app.state.service
        self._following = asyncio.create_task(self._served.follow())
        if not self._has_proxy:
            self._load = Load(app)
            config = uvicorn.Config(
                self._load, lifespan="off", log_config=None, access_log=False, timeout_keep_alive=90
            )
            self._server = uvicorn.Server(config)
            self._listening = asyncio.create_task(self._server.serve([_listen(self._host, self._port, shared=True)]))
        return app

    async def check_health(self) -> None:
        """Serve replaces a replica for which this keeps raising."""
        if fault := self._fault():
            raise RuntimeError(fault)

    def _fault(self) -> str | None:
        return None if self._service is None else self._service.fault()

    async def record_autoscaling_stats(self) -> dict[str, float]:
        if self._load is None:
            return {}
        # The replica's own `world_size` stays 1 under autoscaling.
        replicas = await asyncio.to_thread(lambda: _replicas(serve_details() or {}))
        self._load.has_company = sum(replica["state"] == "RUNNING" for replica in replicas) > 1
        return self._load.measure()

    async def __del__(self) -> None:
        if self._server is not None:
            self._server.should_exit = True
            if not self._fault():  # else the requests in progress never finish
                await self._listening


_DEPLOYMENT = serve.deployment(
    serve.ingress()(Planner),
    # Above the application's own limit, so that its 503 comes first and health checks still get through.
    max_ongoing_requests=2 * MAX_REQUESTS_IN_PROGRESS,
    max_queued_requests=MAX_REQUESTS_IN_PROGRESS,
    max_constructor_retry_count=3,
    graceful_shutdown_wait_loop_s=0.1,
    logging_config={"enable_access_log": False, "log_level": "WARNING"},
    ray_actor_options={"num_cpus": 0},  # so that training can still have every core of a small machine
)


def build(args: dict[str, Any]) -> Any:
    """The application. `args["model"]` is a bundle's folder or a `models:/` URI; without it, the bundled model."""
    if unknown := args.keys() - {"model"}:
        raise InputError(f"the application's only argument is model, not {', '.join(sorted(unknown))}")
    return _DEPLOYMENT.bind(args.get("model"), token_from_environment())


@contextmanager
def running(model: str | None, host: str, port: int) -> Iterator[None]:
    """Serve from one replica on this machine for the length of the block."""
    token = token_from_environment()
    # Whatever the user can put right is found here, as a replica's failure comes late and as a traceback.
    check_binding(host, token)
    _listen(host, port).close()
    ServedModel(model)
    if model is not None and not model.startswith("models:/"):
        model = str(expanded(model).absolute())

    with ray_session(log_to_driver=True):
        if serve_details() is not None:
            raise InputError("Ray Serve already runs on this cluster: stop it, or set RAY_ADDRESS=local to serve apart")
        # A cluster that was already running has its own environment, and perhaps other machines.
        variables = {"PRECURSA_HOME": str(home()), "MLFLOW_TRACKING_URI": os.environ.get("MLFLOW_TRACKING_URI", "")}
        here = {
            **_DEPLOYMENT.ray_actor_options,
            "label_selector": {"ray.io/node-id": ray.get_runtime_context().get_node_id()},
            "runtime_env": {"env_vars": variables},
        }
        try:
            serve.start(proxy_location="Disabled", http_options={"host": host, "port": port}, **_QUIET_CONTROLLER)
            serve.run(_DEPLOYMENT.options(ray_actor_options=here).bind(model, token), name=NAME)
            yield
        finally:
            serve.shutdown()


def _replicas(details: dict[str, Any]) -> list[dict[str, Any]]:
    own = serve.get_replica_context()
    try:
        return list(details["applications"][own.app_name]["deployments"][own.deployment]["replicas"])
    except KeyError:  # the application is being deleted
        return []


def _listen(host: str, port: int, *, shared: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, port), family=family, reuse_port=shared and hasattr(socket, "SO_REUSEPORT")
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0].lower()
        raise InputError(f"cannot listen on {host} port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a reply's body waits 40 ms behind its header
    return listener
