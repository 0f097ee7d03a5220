import asyncio
from decimal import Decimal

import pytest
from playwright.async_api import async_playwright
from support import CASES, DEMO, browsers, cases, is_alive, outcome, shop, values

import pagesight
from pagesight.page.browser.borrowed import read_page
from pagesight.page.browser.chromium import find_chromium


@pytest.mark.browser
def test_the_demo_page():
    before = set(browsers())
    result = pagesight.extract(DEMO)
    assert result.probability > 0.9
    assert result.fields["price"].value == Decimal("64.50")
    found, picture = values(result), (DEMO.parent / "shop_files" / "kettle.svg").as_uri()
    assert found.pop("description").startswith("Enamelled steel with an ash handle.")
    assert [step["name"] for step in result.fields["breadcrumbs"].value] == ["Home", "Coffee", "Kettles"]
    assert result.fields["images"].value == [picture]
    del found["breadcrumbs"], found["images"]
    assert found == {
        "name": "Tarn Gooseneck Kettle, 900 ml",
        "price": "64.50",
        "regular_price": "79.00",
        "currency": "GBP",
        "image": picture,
        "add_to_cart": "Add to basket",
        "cart": "Basket (2)",
        "availability": "InStock",
        "sku": "FF-2041-GRN",
        "gtin": "2001234567893",
        "brand": "Tarn",
        "mpn": None,
        "rating": "4.8",
        "review_count": "212",
        "canonical_url": None,
        "specifications": None,
        "stock_status": "InStock",
    }
    assert not any(map(is_alive, set(browsers()) - before))


@pytest.mark.parametrize(("case", "expected"), cases())
def test_hard_cases(extractor, case, expected):
    assert outcome(extractor.extract(CASES / f"{case}.html"), expected) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<p>",
        "<h1>Opening hours</h1><p>We are open from 9 to 5.</p>",
        "<html hidden><img src=a.jpg>",
        "<frameset></frameset>",
    ],
)
def test_a_page_without_a_product(extractor, html):
    result = extractor.extract(html.encode())
    assert result.probability < 0.5
    assert set(values(result).values()) == {None}


@pytest.mark.browser
def test_without_markup():
    found = values(pagesight.extract(DEMO, markup=False))
    assert (found["price"], found["sku"], found["gtin"], found["brand"]) == ("64.50", "FF-2041-GRN", None, None)


def test_a_page_without_its_css(extractor):
    html = DEMO.read_text(encoding="utf-8").replace("<style>", "<style media=print>")
    found = values(extractor.extract(html.encode()))
    assert (found["name"], found["add_to_cart"], found["cart"]) == (
        "Tarn Gooseneck Kettle, 900 ml",
        "Add to basket",
        "Basket (2)",
    )


def test_results_keep_the_order_of_their_sources(extractor, site):
    urls = [site.add(f"/{n}", shop(price=f"${n}0.00"), delay=0.8 if n == 1 else 0) for n in range(1, 6)]
    assert [values(result)["price"] for result in extractor.extract_many(urls)] == [
        "10.00",
        "20.00",
        "30.00",
        "40.00",
        "50.00",
    ]


@pytest.mark.parametrize("source", [DEMO, CASES / "shadow-dom.html"])
def test_selectors_can_be_clicked(extractor, page, source):
    fields = extractor.extract(source).fields
    page.goto(source.as_uri())
    page.evaluate(
        "addEventListener('click', event =>"
        " { event.preventDefault(); window.clicked = event.composedPath()[0].textContent })"
    )
    for name in ("add_to_cart", "cart"):
        page.locator(fields[name].selector).click()
        assert page.evaluate("clicked") == fields[name].value


SCROLLING = """<style>body {height: 4000px} header {position: fixed; top: 0; left: 0; right: 0}
main {padding-top: 90px; height: 3000px}
main > div {position: sticky; top: 10px; align-self: start} p.sticky {position: sticky; top: 0}</style>"""
INNER_SCROLLING = """<style>html, body {height: 100%; overflow: hidden}
main {height: 400px; overflow: auto} main > div {height: 3000px}</style>"""


@pytest.mark.parametrize(
    ("css", "scroller"),
    [(SCROLLING, "window"), (INNER_SCROLLING, "document.querySelector('main')")],
    ids=["window", "element"],
)
def test_a_callers_page_is_untouched_and_its_scrolling_ignored(extractor, page, site, css, scroller):
    page.goto(site.add("/", shop(extra=css + "<p class=sticky>Made in Wales</p>")))
    at_top, boxes = extractor.extract(page), read_page(page).tree.box
    page.evaluate(f"{scroller}.scrollTo(0, 1200); window.changes = 0")
    page.evaluate(
        "new MutationObserver(() => changes++).observe(document, {subtree: true, attributes: true, childList: true})"
    )
    assert extractor.extract(page).fields == at_top.fields
    drawn = boxes[:, 2:].all(axis=1)
    assert read_page(page).tree.box[drawn] == pytest.approx(boxes[drawn], abs=1)
    assert values(at_top)["price"] == "46.00"
    assert page.evaluate(f"[{scroller}.scrollY ?? {scroller}.scrollTop, changes]") == [1200, 0]
    assert site.requests.count("/") == 1


def test_a_callers_page_on_a_dense_screen(extractor, page):
    dense = page.context.browser.new_page(viewport=page.viewport_size, device_scale_factor=2)
    for borrowed in (page, dense):
        borrowed.set_content(shop())
    assert extractor.extract(dense).fields["image"] == extractor.extract(page).fields["image"]
    dense.close()
    assert extractor.extract(dense).error.code == "unreadable"


@pytest.mark.browser
def test_async_and_sync_calls_inside_a_running_loop(site):
    async def notebook():
        async with pagesight.Extractor() as extractor, async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_chromium())
            borrowed = await browser.new_page()
            await borrowed.set_content(shop(price="$1.00"))
            results = await asyncio.gather(
                *map(extractor.aextract, (borrowed, site.add("/", shop(price="$2.00")), "absent.html"))
            )
            with pytest.raises(TypeError, match="aextract"):
                extractor.extract(borrowed)
            return [*results, extractor.extract(shop(price="$3.00").encode())]

    assert [result.error.code if result.error else values(result)["price"] for result in asyncio.run(notebook())] == [
        "1.00",
        "2.00",
        "not_found",
        "3.00",
    ]


def test_a_closed_extractor_says_so():
    with pagesight.Extractor() as extractor:
        pass
    with pytest.raises(RuntimeError, match="closed"):
        extractor.extract(DEMO)


@pytest.mark.parametrize(
    ("prices", "price", "regular_price"),
    [
        ("<span>Was $70.00</span> <span>Now $52.00</span>", "52.00", "70.00"),
        ("statt 70,00 € jetzt 52,00 €", "52.00", "70.00"),
        ("$52.00 – $70.00", "52.00", None),
        ("3 for $120.00<br>$52.00 each", "52.00", None),
        ("$47.00 for members<br>Everyone else: $52.00", "52.00", None),
        ("£4.50 per month<br>or £52.00", "52.00", None),
    ],
)
def test_the_price_is_what_anyone_pays_now(extractor, prices, price, regular_price):
    found = values(extractor.extract(shop(price=prices).encode()))
    assert (found["price"], found["regular_price"]) == (price, regular_price)


def test_a_picture_with_no_wrapper_and_no_text(extractor):
    html = shop().replace("<div><img", "<img").replace('alt=""></div>', 'alt="">')
    assert (
        values(extractor.extract(html.encode(), base_url="https://oakum.example/"))["image"]
        == "https://oakum.example/bowl.jpg"
    )
