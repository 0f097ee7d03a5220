"""On a real Ray of two CPUs, which these tests start."""

import json
import os
import subprocess
from contextlib import suppress

import psutil
import pytest
from shops import running
from support import CASES, COMMAND, HASTY, cases, read_lines, run, shop, wait_until
from tiny_shops import TinyShop

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module")
def cluster():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    started = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200 << 20)
    yield started.address_info["gcs_address"]
    ray.shutdown()


def actors():
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("_ExtractRequests" in " ".join(process.cmdline()))
    return found


def test_the_same_records_as_a_local_run(cluster):
    pages = [f"{name}.html" for name, _ in cases()][:9]
    sources = [*pages, "absent.html", *pages]  # more than one block
    local, remote = (run("extract", *sources, *more, cwd=CASES) for more in ([], ["--ray", cluster]))
    assert remote.returncode == local.returncode == 1, remote.stderr
    assert remote.stdout == local.stdout and len(local.stdout.splitlines()) == len(sources)


def test_a_killed_worker_loses_nothing_and_a_hosts_limit_holds_across_actors(cluster, site, tmp_path):
    urls = [site.add(f"/{n}", shop(), delay=0.1) for n in range(64)]
    options = ["--no-browser", "--unordered", "--host-concurrency=2", "--host-rate=0", "--ignore-robots", "--timeout=9"]
    with subprocess.Popen(
        [*COMMAND, "extract", *urls, *options, "--ray", cluster, "-o", tmp_path / "out.jsonl"]
    ) as command:
        # Each actor works through a block of 16, so pages of two blocks mean that both are at work.
        wait_until(lambda: len({int(path[1:]) // 16 for path in site.requests}) > 1 and len(actors()) == 2, 120)
        actors()[0].kill()
        assert command.wait(180) == 0
    assert sorted(row["source"] for row in read_lines(tmp_path / "out.jsonl")) == sorted(urls)
    assert len(site.requests) > 64 and site.most_at_once == 2


def test_a_users_own_pipeline(cluster, site):
    import ray.data

    import pagesight.ray

    rows = [{"link": site.add(f"/{n}", shop(price=f"${n}.00")), "price": n} for n in (11, 12, 13)]
    found = pagesight.ray.extract(ray.data.from_items(rows), "link", actors=1, browser=False, fetching=HASTY).take_all()
    assert sorted((row["price"], row["input_price"]) for row in found) == [(11, 11), (12, 12), (13, 13)]
    assert json.loads(found[0]["record"])["source"] == found[0]["source"]


def test_a_crawl_on_the_cluster(cluster, whole_shop, tmp_path):
    done = run("crawl", whole_shop.url, "--ray", cluster, "--host-rate=0", "-o", tmp_path / "out.jsonl")
    assert done.returncode == 0, done.stderr
    found = sorted(record["fields"]["name"]["value"] for record in read_lines(tmp_path / "out.jsonl"))
    assert found == sorted(product.name for product in whole_shop.products)
    assert sum(bool(record["layout"]) for record in read_lines(tmp_path / "out.jsonl")) >= 20


def test_a_feed_on_the_cluster(cluster, tmp_path):
    with running(TinyShop("feed_of_shopify")) as server:
        options = ["--ray", cluster, "--host-rate=0", "--listings-only", "--no-browser", "-o", tmp_path / "out.jsonl"]
        done = run("crawl", server.url, *options)
    assert done.returncode == 0, done.stderr
    assert [record["read_with"] for record in read_lines(tmp_path / "out.jsonl")] == ["feed"] * 120
