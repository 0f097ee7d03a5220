"""Tiny shops that are each hard in one way. Those whose names end in 2 were written without a look at the source."""

from dataclasses import replace

import pytest
from shops import running
from support import HASTY
from tiny_shops import TinyShop, check_catalogue, shops

from pagesight import Extractor


@pytest.fixture(scope="module")
def crawler():
    with Extractor(fetching=replace(HASTY, robots=True, host_concurrency=2)) as extractor:
        yield extractor


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.browser] * is_scripted) for name, is_scripted in shops().items()]
)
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
