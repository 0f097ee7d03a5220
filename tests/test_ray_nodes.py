"""On a real Ray cluster of three nodes."""

import os
import subprocess

import pytest
from support import COMMAND, read_lines, wait_until

pytestmark = pytest.mark.ray


def test_a_crawl_loses_nothing_when_a_node_is_killed(whole_shop, tmp_path):
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "object_store_memory": 100 << 20}
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    cluster = Cluster(True, head_node_args=node | {"include_dashboard": False, "_system_config": quick})
    try:
        nodes = [cluster.add_node(**node) for _ in range(2)]
        command = ["crawl", whole_shop.url, "--ray", cluster.address, "--host-rate=6", "-o", tmp_path / "out.jsonl"]
        with subprocess.Popen([*COMMAND, *command]) as crawl:
            wait_until(lambda: len(whole_shop.requests) > 20, 120)
            cluster.remove_node(nodes[0], allow_graceful=False)
            assert len(whole_shop.requests) < 45 and crawl.wait(120) == 0
    finally:
        cluster.shutdown()
    found = sorted(record["fields"]["name"]["value"] for record in read_lines(tmp_path / "out.jsonl"))
    assert found == sorted(product.name for product in whole_shop.products)
