"""The report, in a real browser."""

import re
from contextlib import closing
from dataclasses import replace

import pytest
from histories import record, sighting, simulate
from playwright.sync_api import expect
from support import invoke

from pagesight import Result
from pagesight.history.recording import Recording
from pagesight.history.sightings import Offer, Outcome
from pagesight.record.keys import Failure

NOT_FOUND = {"model": "", "error": Failure("http_error", "HTTP 404"), "http_status": 404}
HOSTILE = "</script><img src=x onerror=\"document.title='taken'\"> Mug"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    simulate(history := folder / "oakum.db", 10_000, [0], 0)
    record(history, [sighting(7, 1, 40, is_sold_out=True)])
    record(history, [sighting(7, 5, 9), sighting(10_000, 5, 99, name=HOSTILE)])
    invoke("report", history, "-o", folder / "report.html")
    return (folder / "report.html").as_uri()


def test_it_shows_the_changes_and_needs_nothing_else(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    expect(page.locator("#rows tr")).to_contain_text([re.compile("40.00 → 9.00.*lowest ever.*In stock"), HOSTILE])
    assert requests == [report] and page.title() == "Prices in oakum"


def test_a_large_catalogue_is_searched_and_sorted_a_page_at_a_time(page, report):
    page.goto(report)
    page.get_by_text("Catalogue (10,001)").click()
    expect(page.locator("#rows tr")).to_have_count(100)
    for first in ("Stoneware Jug 7", HOSTILE):
        page.get_by_role("button", name="Price").click()
        expect(page.locator("#rows tr").first).to_contain_text(first)
    page.get_by_label("Search").fill("jug ok-4321")
    expect(page.locator("#rows tr")).to_have_count(1)


def test_on_a_phone_a_product_opens_with_its_chart_and_its_sold_out_span(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("#rows tr").first.click()
    expect(page.locator("#chart circle")).to_have_count(3)
    chart, span = (page.locator(selector).bounding_box() for selector in ("#chart", "#chart rect"))
    assert 0.5 < span["width"] / chart["width"] < 0.8  # four days of five


def two_shops(history):
    """A café's pot has sizes, a jug goes, a mug's price goes down and up again, and the other shop then blocks."""
    code = "4006381333931"

    def pot(day, small):
        sizes = Offer("Grande", "POT-G", "70.00", "InStock", gtin=code), Offer("Petite", "POT-P", small, "InStock")
        return replace(sighting(1, day, 0, name="Café Pot"), offers=sizes, has_variants=True, variants_from="markup")

    def elsewhere(seen):
        url = "https://a-rather-long-name-of-a-kitchen-shop.example/pot"
        return replace(seen, source=url, url=url, description={"name": "Coffee Pot", "gtin": code})

    record(history, [pot(0, "50.00"), sighting(2, 0, 20), sighting(3, 0, 30), elsewhere(sighting(4, 0, 65, True))])
    record(history, [pot(2, "45.00"), sighting(2, 2, 20), sighting(3, 2, 28)])
    record(history, [pot(4, "40.00"), sighting(3, 4, 30)])
    with closing(Recording(history)) as recording:
        recording.add_sightings([pot(6, "41.00"), replace(sighting(2, 6, 20), outcome=Outcome.GONE)])
        recording.finish(lambda sources: [Result(source=source, **NOT_FOUND) for source in sources])
    record(history, [replace(elsewhere(sighting(4, 7, 65)), outcome=Outcome.UNREAD, failure="blocked", offers=())])


@pytest.fixture
def open_report(page, history):
    two_shops(history)

    def show(*options):
        invoke("report", history, "-o", history.with_suffix(".html"), *options)
        page.goto(history.with_suffix(".html").as_uri())

    return show


def test_it_opens_with_each_shops_health_and_its_last_runs_changes(page, open_report):
    open_report()
    blocked = re.compile("1 product.*last complete on.*Incomplete.*failed with blocked")
    expect(page.locator("#shops li")).to_contain_text([blocked, re.compile("2 products.*Complete")])
    expect(page.locator("#rows tr")).to_contain_text(["40.00 → 41.00", "Gone"])
    page.get_by_text("Stoneware Jug 2").click()
    expect(page.locator("#steps tr").first).to_contain_text("Gone")


def test_since_a_day_a_product_has_one_row_with_its_net_change(page, open_report):
    open_report("--since=2026-01-02")
    expect(page.locator("#rows tr")).to_have_text([re.compile("50.00 → 41.00"), re.compile("Gone")])


def test_variants_are_hinted_at_and_searched_and_a_phone_has_room_for_two_shops(page, open_report):
    page.set_viewport_size({"width": 390, "height": 800})
    open_report()
    page.get_by_text("Catalogue").click()
    for words in ("cafe", "grande", "pot-p", "4006381333931 oakum"):
        page.get_by_label("Search").fill(words)
        expect(page.locator("#rows tr")).to_have_text([re.compile("2 variants.*from 41.00")])
    page.locator("#rows tr").click()
    expect(page.locator("#variant")).to_have_value("Petite")
    page.keyboard.press("Escape")
    page.get_by_text("Across shops").click()
    expect(page.locator("#rows tr")).to_have_text([re.compile("65.00.*Sold out.*70.00.*Grande")])
    assert page.evaluate("document.documentElement.scrollWidth") == 390
