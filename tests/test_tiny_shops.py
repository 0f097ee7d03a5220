"""Tiny shops that are each hard in one way. Those whose names end in 2 were written without a look at the source."""

from dataclasses import replace

import pytest
from shops import running
from support import HASTY, read_lines
from tiny_shops import TinyShop, check_catalogue, check_changes, shops
from typer.testing import CliRunner

from pagesight import Extractor, changes
from pagesight.frontends.cli import app


@pytest.fixture(scope="module")
def crawler():
    with Extractor(fetching=replace(HASTY, robots=True, host_concurrency=2)) as extractor:
        yield extractor


def each_shop(*, of_several_days):
    chosen = (shop for shop in shops() if shop.has_several_days == of_several_days)
    return pytest.mark.parametrize(
        "name", [pytest.param(shop.name, marks=[pytest.mark.browser] * shop.needs_a_browser) for shop in chosen]
    )


@each_shop(of_several_days=False)
def test_a_crawl_gives_the_catalogue_or_says_that_it_could_not(crawler, name):
    with running(TinyShop(name)) as shop:
        crawl = crawler.crawl(shop.url)
        records = [result.to_dict() for result in crawl]
    (day,), (summary,) = shop.module["DAYS"], crawl.summaries
    print(summary, *shop.requests, sep="\n")
    if day.products is not None:
        check_catalogue(records, day.products)
    assert summary.is_complete == day.is_complete
    shop.check_requests()


@each_shop(of_several_days=True)
def test_each_change_is_reported_once_and_no_other(name, tmp_path):
    output, history = tmp_path / "products.jsonl", tmp_path / "shop.db"
    with running(TinyShop(name)) as shop:
        for number, day in enumerate(shop.module["DAYS"]):
            shop.day, shop.requests = number, []
            command = [
                "crawl",
                shop.url,
                "-o",
                output,
                "--history",
                history,
                "--host-rate=0",
                "--retries=0",
                "--jobs=1",
            ]
            done = CliRunner().invoke(
                app, [*map(str, command), *shop.module.get("OPTIONS", ())], catch_exceptions=False
            )
            assert done.exit_code == (not day.is_complete), done.stderr
            assert output.stat().st_size
            if day.products is not None:
                check_catalogue(read_lines(output), day.products)
            if shop.day:
                check_changes(changes(history), day.changes)
            shop.check_requests()
