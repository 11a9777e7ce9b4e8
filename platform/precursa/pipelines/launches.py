"""Machines whose set-up fails. Ray's autoscaler reports none of them, and launches another for each without end.

The head of cluster.yaml runs this module, which then stops those launches whichever job is asking for them.
"""

import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import ray
import yaml

from precursa.home import expanded, read_yaml, staged
from precursa.pipelines.cluster import LAUNCHED_FROM, machines_in_set_up, nodes_by_type, ray_session

logger = logging.getLogger(__name__)

_MAX_FAILED_SET_UPS = 4
_POLL_S = 2


class SetUpCounter:
    """Counts the machines that left their set-up without joining the cluster, since all was last well."""

    def __init__(self) -> None:
        self._start_again()

    def failures(self) -> int:
        """Call this every few seconds: it knows only the machines that it has seen in set-up."""
        in_set_up = machines_in_set_up()
        self._seen |= in_set_up
        ended = len(self._seen - in_set_up - self._earlier_machines)
        # The autoscaler's ids are not those of Ray's nodes, so the two can only be compared by number.
        joined = len(_node_ids() - self._earlier_nodes)
        if joined and not in_set_up:
            self._start_again()
            return 0
        return max(0, ended - joined)

    def _start_again(self) -> None:
        self._earlier_nodes = _node_ids()
        self._earlier_machines = machines_in_set_up()  # one of them may already be among the nodes
        self._seen: set[str] = set()


def _node_ids() -> set[str]:
    return {node["NodeID"] for node in ray.nodes()}


def limit_to_running_workers(path: Path) -> None:
    """Lower each `max_workers` of the autoscaler's file, which it reads anew every few seconds, to what runs now."""
    config: Any = read_yaml(path)
    running = nodes_by_type()
    for name, node_type in config["available_node_types"].items():
        if name != config["head_node_type"]:
            node_type["max_workers"] = running[name]
            node_type["min_workers"] = min(node_type.get("min_workers", 0), running[name])
    with staged(path) as draft:
        draft.write_text(yaml.safe_dump(config), encoding="utf-8")
        draft.chmod(path.stat().st_mode)


def main() -> None:
    """Watch for as long as the cluster runs."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with ray_session():
        counter = SetUpCounter()
        logger.info("Watching for workers that fail their set-up")
        while True:
            time.sleep(_POLL_S)
            with suppress(ray.exceptions.RpcError):  # a busy head; Ray ends this process if the head is gone
                failures = counter.failures()
                if failures >= _MAX_FAILED_SET_UPS:
                    limit_to_running_workers(expanded(LAUNCHED_FROM))
                    counter = SetUpCounter()
                    logger.warning("%d workers failed their set-up, so no more are added until `ray up`", failures)


if __name__ == "__main__":
    main()
