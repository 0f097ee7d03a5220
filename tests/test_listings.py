"""A listing's items and next page, in each form of the record."""

import csv
import re
from decimal import Decimal

import numpy as np
import pytest
from support import HASTY, json_ld, read_lines, run
from zyte_common_items import ProductList

from pagesight import Extractor
from pagesight.fields.listing.contents import chosen_contents
from pagesight.fields.listing.next_page import next_page_shortlist
from pagesight.page.plain.parser import parse
from pagesight.ranking.ranker import Ranking
from pagesight.record.product import PRODUCT
from pagesight.record.result import result_from
from pagesight.sources.documents import SavedHtml


@pytest.fixture(scope="module", params=[True, False], ids=["browser", "html"])
def reader(request):
    with Extractor(browser=request.param, fetching=HASTY) as extractor:
        yield extractor


def values(item):
    return {name: field and field.value for name, field in item.fields.items()}


def test_each_card_gives_what_it_shows(reader, whole_shop):
    first, second = whole_shop.products[:2]
    second.in_stock = False
    page = whole_shop.listing_page("jugs", 1).replace(f"${first.price}.00", f"<s>$99.00</s> ${first.price}.00")
    result = reader.extract(page.encode(), base_url="https://oakum.example/collections/jugs")
    assert (result.page_type, len(result.items)) == ("listing", 8)
    assert values(result.items[0]) == {
        "url": f"https://oakum.example{whole_shop.path_of(first)}",
        "name": first.name,
        "price": Decimal(first.price),
        "regular_price": Decimal(99),
        "currency": "USD",
        "image": f"https://oakum.example/pictures/{first.sku}.jpg",
        "availability": None,
    }
    assert (values(result.items[1])["availability"], values(result.items[1])["regular_price"]) == ("OutOfStock", None)
    assert result.items[0].fields["name"].xpath.endswith("/li[1]/a[1]/h3[1]")
    assert result.next_page.value == "https://oakum.example/collections/jugs?page=2"
    assert result_from(result.to_dict(), PRODUCT) == result


def test_recommendations_are_no_items_and_a_last_page_has_no_next(reader, whole_shop):
    cards = "".join(map(whole_shop.card, whole_shop.products[-4:])).replace('"card"', '"slide"')
    aside = f'<aside class="recommended carousel"><h2>You may also like</h2><ul>{cards}</ul></aside>'
    whole_shop.overrides["/jugs"] = whole_shop.listing_page("jugs", 2).replace("</main>", f"</main>{aside}")
    result = reader.extract(f"{whole_shop.url}/jugs?page=2")
    assert [values(item)["name"] for item in result.items] == [product.name for product in whole_shop.products[8:12]]
    assert result.next_page is None


@pytest.mark.parametrize(("current", "is_tried"), [(1, True), (6, False)])
def test_a_doubtful_next_page_is_tried_unless_it_is_an_earlier_one(current, is_tried):
    numbers = (
        f'<a href="?page={number}">{number}</a>' if number != current else f"<b>{number}</b>" for number in range(1, 7)
    )
    tree = parse(SavedHtml(f"<nav>{' '.join(numbers)}</nav>", None, None), f"https://oakum.example/jugs?page={current}")
    controls = next_page_shortlist(tree, np.array([], dtype=int))
    scores = np.array([-0.2, -1, -1, -1, -1])
    assert bool(chosen_contents("next_page", Ranking(controls, controls.table, scores))) == is_tried


@pytest.mark.parametrize("onward", ['href="?page=2"', 'class="next disabled" aria-disabled=true href="#"'])
def test_a_last_page_may_keep_a_control_that_leads_nowhere(reader, whole_shop, onward):
    page = whole_shop.listing_page("jugs", 2).replace("</span> </nav>", f"</span> <a {onward}>Next</a></nav>")
    result = reader.extract(page.encode(), base_url="https://oakum.example/jugs?page=2")
    assert onward in page and result.items and result.next_page is None


@pytest.mark.parametrize(
    ("prices", "right"),
    [
        ("<p style='font-size:24px'>£{0}0.00 <small>ex VAT</small></p><p>£{1}.00 inc VAT</p>", 12),
        ("<p>£{1}.00</p><p style='color:red;font-weight:700'>£{0}0.00 with code WINTER</p>", 12),
        ("<p>Student edition</p><p style='font-size:24px'>£{0}0.00</p><p class='old-price'>£{1}.00</p>", 10),
    ],
)
def test_a_cards_price_is_the_one_that_anyone_pays(reader, whole_shop, prices, right):
    factors = iter(range(1, 100))
    page = whole_shop.listing_page("jugs", 1)
    page = re.sub(r"\$[\d.]+", lambda _: prices.format(factor := next(factors), 12 * factor), page)
    items = reader.extract(page.encode()).items
    assert items and all(item.fields["price"].value % right == 0 for item in items)
    assert items[0].fields["price"].value == right


def test_a_button_has_a_place_and_no_value(reader, whole_shop):
    page = whole_shop.listing_page("jugs", 1).replace(whole_shop.pager(1, True), "<button id=more>Load more</button>")
    onward = reader.extract(page.encode()).to_dict()["next_page"]
    assert (onward["value"], onward["selector"]) == (None, "#more")


def test_a_declared_next_page_stands_in_for_a_control(reader, whole_shop):
    page = whole_shop.listing_page("jugs", 1).replace(whole_shop.pager(1, True), json_ld({"@type": "ItemList"}))
    page = page.replace("</head>", '<link rel="next" href="?p=2"></head>')
    assert reader.extract(page.encode(), base_url="https://oakum.example/jugs").next_page.value.endswith("/jugs?p=2")


def test_zytes_product_list(reader, whole_shop):
    listing = ProductList.from_dict(reader.extract(f"{whole_shop.url}/collections/mugs").to_zyte())
    assert [product.name for product in listing.products] == [product.name for product in whole_shop.products[12:20]]
    assert listing.paginationNext.url.endswith("?page=2") and not listing.products[0]._unknown_fields_dict


def test_a_row_for_each_item_also_after_a_cut(whole_shop, tmp_path):
    pages, out = [f"{whole_shop.url}/collections/{name}" for name in ("jugs", "mugs")], tmp_path / "out.csv"
    command = ["extract", *pages, "--items", "--no-browser", "--host-rate=0", "-o", out, "--resume"]
    run(*command)
    out.write_bytes(b"".join(out.read_bytes().splitlines(keepends=True)[:-3]))
    run(*command)
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == [
        product.name for product in whole_shop.products[:8] + whole_shop.products[12:20]
    ]


@pytest.mark.browser
def test_fields_can_leave_the_items_out_and_a_screenshot_outlines_them(whole_shop, tmp_path):
    for name, fields in (("with", "items"), ("without", "name")):
        options = ["--fields", fields, "--screenshot", tmp_path / name, "-o", tmp_path / f"{name}.jsonl"]
        run("extract", f"{whole_shop.url}/collections/jugs", *options)
    assert [len(read_lines(tmp_path / f"{name}.jsonl")[0]["items"]) for name in ("with", "without")] == [8, 0]
    assert len({picture.read_bytes() for picture in tmp_path.glob("*/*.png")}) == 2
