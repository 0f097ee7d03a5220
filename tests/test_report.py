"""The report, in a real browser."""

import pytest
from histories import record, sighting, simulate
from playwright.sync_api import expect
from support import invoke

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
    expect(page.locator("#rows tr")).to_contain_text(["40.00 → 9.00", "In stock", HOSTILE])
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
