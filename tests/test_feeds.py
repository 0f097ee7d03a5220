"""Shops that publish their catalogue. The tiny shops named `feed_*` have further cases."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from decimal import Decimal

import pytest
from _looks import BOXED, PLAIN
from _platforms import catalogue, products, repriced, shopify, woo
from _shop import Response
from hypothesis import given
from hypothesis import strategies as st
from shops import running
from support import HASTY, ROOT, invoke, read_lines, shop
from tiny_shops import TinyShop, check_catalogue

from pagesight import Extractor, changes
from pagesight.products.feeds import PLATFORMS
from pagesight.products.feeds.platform import MALFORMED

STOCK = products(30, seed=5)
FIELDS = "name,price,regular_price,currency,availability,variants"
GTIN = "4006381333931"
FAST = ["--host-rate=0", "--retries=0", "--no-browser", "-j1"]
each_platform = pytest.mark.parametrize("platform", [shopify, woo])


@pytest.fixture(scope="module")
def crawler():
    with Extractor(fields=FIELDS, browser=False, jobs=1, fetching=replace(HASTY, robots=True)) as extractor:
        yield extractor


@contextmanager
def serving(platform, stock=STOCK, instead=lambda _: None, **options):
    """`instead` may answer first."""
    look = PLAIN if platform is shopify else BOXED

    def respond(request):
        return instead(request) or platform(request, look, stock, **options)

    with running(TinyShop(respond=respond)) as server:
        yield server


def crawled(crawler, url, **options):
    crawl = crawler.crawl(url, **options)
    return [result.to_dict() for result in crawl], crawl.summaries[0]


def as_json(data):
    return Response(json.dumps(data), content_type="application/json")


def ways(records):
    return {record["read_with"] for record in records}


def offers(records):
    def of(record):
        values = {name: field and field["value"] for name, field in record["fields"].items()}
        return values, [(one["name"], Decimal(one["price"]), one["availability"]) for one in record["variants"]]

    return {record["url"]: of(record) for record in records}


@each_platform
def test_a_feed_gives_the_records_that_the_pages_give(crawler, platform):
    with serving(platform) as server:
        from_feed, summary = crawled(crawler, server.url)
        requests, server.requests = len(server.requests), []
        from_pages, _ = crawled(crawler, server.url, feeds=False)
    assert (ways(from_feed), ways(from_pages)) == ({"feed"}, {"html"})
    assert summary.is_complete and "agreed with" in summary.notes[0] and requests < 20
    assert not [line for line in server.requests if "json" in line]
    check_catalogue(from_feed, catalogue(STOCK))
    assert offers(from_feed) == offers(from_pages)


def feed_page(number, answer):
    return lambda request: answer if request.path == "/products.json" and request.query["page"] == str(number) else None


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"forbids": ("/products.json",)}, "disallowed"),
        ({"instead": feed_page(1, Response("No", 403))}, "blocked"),
        ({"instead": feed_page(2, Response("Later", 500))}, "could not be read to its end"),
        ({"instead": feed_page(1, Response('{"products": [{"id": 1', content_type="application/json"))}, "its end"),
        ({"instead": feed_page(1, Response('{"products": [{"id": 1}]}', content_type="application/json"))}, "its end"),
        ({"feed": [repriced(product, Decimal("0.8")) for product in STOCK[:12]]}, "has the price"),
    ],
)
def test_a_feed_that_fails_or_disagrees_gives_way_to_the_pages(crawler, options, told):
    with serving(shopify, STOCK[:12], **options) as server:
        records, summary = crawled(crawler, server.url)
    check_catalogue(records, catalogue(STOCK[:12]))
    assert ways(records) == {"html"} and summary.is_complete
    assert told in summary.notes[0] and "read by its pages" in summary.notes[0]


def test_no_other_shop_is_asked_for_a_feed(crawler, whole_shop):
    whole_shop.products = whole_shop.products[:3]
    assert len(crawled(crawler, whole_shop.url)[0]) == 3
    assert not [path for path in whole_shop.requests if "json" in path or "rest_route" in path]


def test_patterns_a_category_and_the_most_pages_hold(crawler):
    with serving(shopify) as server:
        records, _ = crawled(crawler, server.url, include="-(jug|lamp|kettle|stool)", exclude="stool")
        wanted = [one for one in STOCK if any(f"-{thing}" in one.handle for thing in ("jug", "lamp", "kettle"))]
        check_catalogue(records, catalogue(wanted))
        assert ways(records) == {"feed"} and not [line for line in server.requests if "stool" in line]

        records, _ = crawled(crawler, f"{server.url}collections/all")
        assert len(records) == 30 and "GET /collections/all/products.json?limit=250&page=1" in server.requests

        _, summary = crawled(crawler, server.url, max_pages=6)
        assert summary.pages <= 6 and not summary.is_complete


def test_a_stopped_crawl_goes_on(crawler, tmp_path):
    with serving(woo) as server:
        crawl = crawler.crawl(server.url, state=tmp_path / "state")
        next(crawl)
        crawl.close()
        records, summary = crawled(crawler, server.url, state=tmp_path / "state")
    check_catalogue(records, catalogue(STOCK))
    assert summary.is_complete


@each_platform
def test_going_from_one_way_to_the_other_is_no_change(platform, tmp_path):
    history = tmp_path / "shop.db"
    with serving(platform, STOCK[:14]) as server:
        for run, way in enumerate((["--no-feeds"], [], ["-o", tmp_path / "all.jsonl"], ["--listings-only"])):
            invoke("crawl", server.url, "--history", history, *FAST, *way)
            assert len(changes(history)) == (0 if run else 14)
    assert ways(read_lines(tmp_path / "all.jsonl")) == {"html"}  # a feed lacks most of a whole record


def test_a_product_that_the_feed_lacks_has_not_gone_and_a_gtin_is_kept(tmp_path):
    history, feed = tmp_path / "shop.db", list(STOCK)
    with serving(woo, feed=feed) as server:
        invoke("crawl", server.url, "--history", history, *FAST)
        with closing(sqlite3.connect(history)) as database, database:
            database.execute("UPDATE products SET gtin = 4006381333900 + id, last_sighting = NULL")
        del feed[4]
        invoke("crawl", server.url, "--history", history, *FAST)
    assert not changes(history) and f"GET /product/{STOCK[4].handle}/" in server.requests
    with closing(sqlite3.connect(history)) as database:
        assert database.execute("SELECT count(gtin) FROM products").fetchone() == (30,)


def test_a_feed_shows_that_all_variants_but_one_have_gone(tmp_path):
    history, stock = tmp_path / "shop.db", list(STOCK[:10])
    with serving(shopify, stock) as server:
        invoke("crawl", server.url, "--history", history, *FAST)
        stock[1] = replace(stock[1], variants=stock[1].variants[:1])
        invoke("crawl", server.url, "--history", history, *FAST)
    assert {(change.kind, change.variant) for change in changes(history)} == {("gone", "Medium"), ("gone", "Large")}


def test_a_feed_that_is_shorter_than_the_shop_claims_needs_a_sitemap(crawler):
    def instead(request):
        if request.path == "/meta.json":
            return as_json({"currency": "USD", "published_products_count": 12})
        return Response("No", 404) if request.path.endswith(".xml") else None

    with serving(shopify, STOCK[:12], instead, feed=STOCK[:8]) as server:
        records, summary = crawled(crawler, server.url)
    assert ways(records) == {"html"} and len(records) == 12
    assert "ends after 8 of the shop's 12 products" in summary.notes[0]


def one_product(**variant):
    variants = [{"id": 7, "title": "Default Title", "option1": "Default Title", "barcode": GTIN} | variant]
    return {"id": 1, "title": "Moss Jug", "handle": "jug", "options": [{"name": "Title"}], "variants": variants}


@pytest.mark.parametrize(
    ("data", "stock"),
    [
        (one_product(price=2050, compare_at_price=None, available=True) | {"images": ["//cdn.example/a"]}, "InStock"),
        ({"product": one_product(price="20.50", compare_at_price="", price_currency="AED")}, None),
    ],
)
def test_both_forms_of_one_product_are_read(data, stock):
    (entry,) = PLATFORMS["Shopify"].entries("https://shop.example", data)
    assert (entry.offer.price, entry.offer.gtin, entry.offer.availability) == (Decimal("20.50"), GTIN, stock)
    assert entry.images == ("https://cdn.example/a",) * bool(stock)


@pytest.mark.parametrize(("barcode", "asked"), [(GTIN, 5), ("no code", 3)])
def test_sampled_products_are_asked_for_their_gtins_while_that_gives_any(barcode, asked):
    stock = products(5, seed=5, has_sizes=False)
    by_path = {f"/products/{one.handle}.js": 44_000_000_000 + one.first.id for one in stock}

    def instead(request):
        if number := by_path.pop(request.path, None):
            product = one_product(id=number, price=1, available=False, barcode=barcode)
            return as_json(product | {"handle": request.path.removeprefix("/products/").removesuffix(".js")})

    extractor = Extractor(fields="name,price,gtin", browser=False, jobs=1, fetching=replace(HASTY, robots=True))
    with serving(shopify, stock, instead) as server, extractor:
        found = list(extractor.crawl(server.url))
    assert len(by_path) == len(stock) - asked
    assert {one.fields["gtin"] and one.fields["gtin"].value for one in found} == {GTIN if barcode == GTIN else None}
    assert {one.fields["price"].value for one in found} == {one.first.price for one in stock}


def test_a_shop_with_corrections_is_read_by_its_pages(tmp_path):
    corrections, output = f"--corrections={tmp_path / 'shops.json'}", tmp_path / "out.jsonl"
    with serving(shopify, STOCK[:10]) as server:
        page = f"{server.url}products/{STOCK[0].handle}"
        invoke("correct", page, f"price={STOCK[0].first.price}", corrections, "--no-browser")
        invoke("crawl", server.url, corrections, f"--fields={FIELDS}", "-o", output, *FAST)
    assert ways(read_lines(output)) == {"html"}


def test_a_feeds_text_stays_text(tmp_path):
    stock = [*STOCK[:7], replace(STOCK[7], name="=SUM(A1) Moss Lamp")]
    with serving(shopify, stock) as server:
        invoke("crawl", server.url, "--listings-only", "-o", tmp_path / "out.csv", *FAST)
    assert "'=SUM(A1) Moss Lamp" in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")


def test_the_scrapy_spider_uses_it_too(tmp_path):
    with serving(shopify) as server:
        spider = ["runspider", ROOT / "examples" / "spider.py", "-O", tmp_path / "out.jsonl"]
        options = ["-a", f"start={server.url}", "-a", "listings_only=true", "-s", "TELNETCONSOLE_ENABLED=0"]
        subprocess.run([sys.executable, "-m", "scrapy", *spider, *options], capture_output=True, check=True)
    assert ways(records := read_lines(tmp_path / "out.jsonl")) == {"feed"} and len(records) == 30


def test_a_variation_is_named_by_its_label_where_its_slug_misleads(crawler):
    labels = {"black": "Red", "dark-blue": "Dark blue"}
    item = {
        "id": 1,
        "parent": 0,
        "name": "Cable &#8211; 2 mm",
        "permalink": "https://shop.example/cable",
        "sku": "",
        "on_sale": False,
        "is_in_stock": True,
        "images": [],
        "prices": {"price": "4600", "regular_price": "4600", "currency_minor_unit": 0, "currency_code": "JPY"},
        "attributes": [{"name": "Colour", "terms": [{"slug": slug, "name": name} for slug, name in labels.items()]}],
        "variations": [{"id": slug, "attributes": [{"name": "Colour", "value": slug}]} for slug in labels],
    }
    (entry,) = PLATFORMS["WooCommerce"].entries("https://shop.example/wp-json/", [item])
    assert (entry.name, entry.offer.price) == ("Cable – 2 mm", 4600)

    variations = [{"attributes": {"attribute_pa_colour": slug}, "display_price": 46} for slug in labels]
    choices = "".join(f'<option value="{slug}">{name}</option>' for slug, name in labels.items())
    form = f"<form data-product_variations='{json.dumps(variations)}'><label>Colour</label><select>{choices}</select>"
    page = crawler.extract(shop().replace("<button>", f"{form}<button>").encode())
    assert [one.name for one in entry.variants] == [one.name for one in page.variants] == ["Red", "dark-blue"]


_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
_KEYS = st.sampled_from(["products", "id", "handle", "title", "options", "variants", "price", "prices", "images"])
_JSON = st.recursive(_SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner))


@given(st.sampled_from(sorted(PLATFORMS)), _JSON)
def test_any_json_gives_entries_or_is_malformed(name, data):
    try:
        entries = PLATFORMS[name].entries("https://shop.example", data)
    except MALFORMED:
        return
    assert all(entry.url.startswith("http") for entry in entries)
