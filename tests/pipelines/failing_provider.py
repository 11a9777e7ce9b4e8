"""A cloud for Ray's autoscaler whose machines exist only on paper, and never finish their set-up."""

from pathlib import Path
from uuid import uuid4

from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider


class FailingProvider(FakeMultiNodeProvider):
    def _create_node_with_resources_and_labels(self, node_config, tags, count, resources, labels):
        with self.lock, Path("~/launched").expanduser().open("a") as bill:
            self._nodes[uuid4().hex] = {"tags": tags}
            bill.write("machine\n")

    def _terminate_node(self, node):
        pass

    def get_command_runner(self, *arguments, **options):
        raise OSError("the set-up failed")
