"""Connecting Ray Train's workers to each other.

Ray's `TorchConfig` would do it, but PyTorch's own rendezvous listens on every interface, whatever address it is given.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import ray.train
import torch
from ray.train.backend import Backend, BackendConfig
from ray.train.collective import broadcast_from_rank_zero
from torch import distributed
from torch.distributed import TCPStore  # type: ignore[attr-defined]


class _SharedCards(Backend):  # type: ignore[misc]
    share_cuda_visible_devices = True  # NCCL copies straight between the cards that it can see


class SharedCards(BackendConfig):  # type: ignore[misc]
    backend_cls = _SharedCards


def keep_to_loopback() -> None:
    """For the connections that carry the gradients."""
    os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = socket.if_indextoname(1)


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    """On one machine it listens on loopback alone, and on several at each node's Ray address. One worker needs none."""
    context = ray.train.get_context()
    rank, workers = context.get_world_rank(), context.get_world_size()
    if workers == 1:
        yield
        return
    host = ray.util.get_node_ip_address()
    if context.get_local_world_size() == workers:
        host = "127.0.0.1"
        keep_to_loopback()
    if rank == 0:
        listener = socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        host, port = broadcast_from_rank_zero((host, listener.getsockname()[1]))
        store = TCPStore(host, port, workers, is_master=True, master_listen_fd=listener.detach())
    else:
        host, port = broadcast_from_rank_zero(None)
        store = TCPStore(host, port, workers)
    backend = "nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, store=store, rank=rank, world_size=workers)
    yield
    distributed.destroy_process_group()  # not after an error, when it would wait for a worker that has died
