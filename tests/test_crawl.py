"""Whole shops, crawled on loopback."""

import csv
import signal
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from shops import EndlessFilters, Growing, LoadMore, Scripted, Shop, running
from support import COMMAND, HASTY, read_lines, run, wait_until

from pagesight import Extractor, PagesightError
from pagesight.values import addresses
from pagesight.values.acts import acts

FAST = ["--host-rate=0", "--retries=0"]


@pytest.fixture(scope="module")
def crawler():
    with Extractor(fetching=replace(HASTY, robots=True, host_concurrency=2)) as extractor:
        yield extractor


def names(results):
    return sorted(result.fields["name"].value for result in results)


def stock(shop, category=""):
    return sorted(product.name for product in shop.products if category in product.category)


def sitemap(shop, paths, tag="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{shop.url}{path}</loc></{entry}>" for path in paths)
    return 200, {"Content-Type": "application/xml"}, f"<{tag}>{entries}</{tag}>"


def test_each_product_comes_out_once_and_no_link_that_acts_is_followed(crawler, whole_shop):
    found = list(crawl := crawler.crawl(whole_shop.url))
    assert names(found) == stock(whole_shop) and {result.read_with for result in found} == {"html"}
    assert [(summary.products, summary.is_complete) for summary in crawl.summaries] == [(36, True)]
    assert not [path for path in whole_shop.requests if "cart" in path or "logout" in path or "sort" in path]


@pytest.mark.browser
def test_a_shop_that_scripts_draw_is_rendered_and_that_is_remembered(crawler):
    with running(Scripted()) as shop:
        shop.products = shop.products[:10]
        found = list(crawler.crawl(shop.url))
    assert names(found) == stock(shop) and {result.read_with for result in found} == {"browser"}
    assert [shop.requests.count(path) for path in ("/", shop.path_of(shop.products[0]))] == [2, 1]


@pytest.mark.browser
def test_auto_renders_only_for_a_price_that_a_script_fills_in(whole_shop):
    first, second = whole_shop.products[:2]
    whole_shop.overrides["/plain"] = whole_shop.product_page(first) + "<script>1</script>"
    fill = f"<script>document.querySelector('.price').textContent = '${second.price}.00'</script>"
    whole_shop.overrides["/late"] = whole_shop.product_page(second).replace(f"${second.price}.00", "") + fill
    with Extractor(browser="auto", fetching=HASTY) as extractor:
        results = [extractor.extract(whole_shop.url + path) for path in ("/plain", "/late")]
    read = [(result.read_with, result.fields["price"].value) for result in results]
    assert read == [("html", first.price), ("browser", second.price)]


@pytest.mark.browser
@pytest.mark.parametrize("kind", [LoadMore, Growing])
def test_a_list_that_grows_is_read_to_its_end(crawler, kind):
    with running(kind()) as shop:
        shop.products = shop.products[:12]
        assert names(crawler.crawl(shop.url)) == stock(shop)


def test_endless_filters_and_calendars_end(crawler):
    with running(EndlessFilters()) as shop:
        assert names(crawl := crawler.crawl(shop.url)) == stock(shop)
    assert len(shop.requests) < 250 and crawl.summaries[0].is_complete and "not followed" in str(crawl.summaries[0])


def test_a_broken_sitemap_gives_what_it_has_and_two_addresses_give_one_product(crawler, whole_shop):
    unlinked = replace(whole_shop.products[0], name="Hidden Stoneware Vase", sku="OK-7")
    status, headers, pages = sitemap(whole_shop, ["/vase", *(f"/products/{one.slug}" for one in whole_shop.products)])
    whole_shop.overrides = {
        "/robots.txt": f"Sitemap: {whole_shop.url}/index.xml",
        "/index.xml": sitemap(whole_shop, ["/absent.xml", "/cut.xml"], "sitemapindex", "sitemap"),
        "/cut.xml": (status, headers, pages[:-30]),
        "/vase": whole_shop.product_page(unlinked),
    }
    assert names(crawl := crawler.crawl(whole_shop.url)) == sorted([*stock(whole_shop), unlinked.name])
    assert crawl.summaries[0].is_complete and "sitemap could not be read" in str(crawl.summaries[0])


@pytest.mark.parametrize("canonical", ["/", "https://elsewhere.invalid/jug"])
def test_a_wrong_canonical_address_merges_nothing_and_nor_does_one_name_in_several_colours(
    crawler, whole_shop, canonical
):
    whole_shop.products = whole_shop.products[:6]
    for product in whole_shop.products:
        page = (
            whole_shop.product_page(product).replace(product.name, "Stoneware Jug").replace(f"SKU: {product.sku}", "")
        )
        page = page.replace(f"${product.price}.00", "$20.00")
        whole_shop.overrides[whole_shop.path_of(product)] = page.replace(
            "</head>", f'<link rel="canonical" href="{canonical}">'
        )
    assert names(crawler.crawl(whole_shop.url)) == ["Stoneware Jug"] * 6


def test_listings_only_opens_no_product(crawler, whole_shop):
    found = list(crawler.crawl(whole_shop.url, listings_only=True))
    prices = {result.url: result.fields["price"].value for result in found}
    assert prices == {whole_shop.url + whole_shop.path_of(product): product.price for product in whole_shop.products}
    assert len(whole_shop.requests) < 15


def test_one_category_and_patterns(crawler, whole_shop):
    assert names(crawler.crawl(f"{whole_shop.url}/collections/mugs")) == stock(whole_shop, "mugs")
    found = names(crawler.crawl(whole_shop.url, include="/moss-", exclude="bowls"))
    assert found == ["Moss Stoneware Jug", "Moss Stoneware Mug"]
    assert not [path for path in whole_shop.requests if "bowls" in path]


def test_it_stays_on_the_shop_that_its_start_redirects_to(crawler, whole_shop, site, other_site):
    whole_shop.overrides["/about"] = whole_shop.page("About", f'<a href="{other_site.url}/collections/x">Friends</a>')
    start = site.add("/", status=301, headers={"Location": whole_shop.url})
    assert names(crawler.crawl(start)) == stock(whole_shop) and not other_site.requests


def test_shops_take_turns_and_each_has_its_limit(crawler, whole_shop):
    with running(Shop()) as other:
        found = list(crawl := crawler.crawl([whole_shop.url, other.url], max_pages=20))
    assert len({addresses.site_name(result.url) for result in found[: len(found) // 2 + 1]}) == 2
    assert [summary.pages for summary in crawl.summaries] == [20, 20]
    assert all("limit of 20 pages" in summary.gaps[0] for summary in crawl.summaries)


def test_the_summary_names_blocks_and_a_retry_completes_the_file(whole_shop, tmp_path):
    whole_shop.overrides = {whole_shop.path_of(product): (403, {}, "No") for product in whole_shop.products[:2]}
    command = ["crawl", whole_shop.url, "-o", tmp_path / "out.parquet", *FAST]
    done = run(*command)
    assert done.returncode == 1 and b"incomplete\n  2 pages failed with blocked" in done.stderr
    whole_shop.overrides, whole_shop.requests = {}, []
    assert run(*command, "--retry-failed").returncode == 0 and len(whole_shop.requests) == 3  # with robots.txt
    assert sorted(parquet.read_table(tmp_path / "out.parquet")["name"].to_pylist()) == stock(whole_shop)
    assert b"began with other choices of --listings-only" in run(*command, "--resume", "--listings-only").stderr


def test_kills_lose_and_double_nothing(whole_shop, tmp_path):
    command = ["crawl", whole_shop.url, "-o", str(tmp_path / "out.csv"), "--resume", "--host-rate=15"]
    for requests in (3, 14, 25, 40):
        with subprocess.Popen([*COMMAND, *command]) as process:
            wait_until(lambda requests=requests: len(whole_shop.requests) >= requests)
            process.send_signal(signal.SIGKILL)
    assert run(*command).returncode == 0
    rows = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert sorted(row["name"] for row in rows) == stock(whole_shop) and len(whole_shop.requests) < 80


def test_a_list_of_shops_and_a_file_without_its_state(whole_shop, tmp_path):
    (tmp_path / "shops.txt").write_text(f"{whole_shop.url}/collections/jugs\n")
    command = ["crawl", tmp_path / "shops.txt", "-o", tmp_path / "out.jsonl", "--fields=price", *FAST]
    assert run(*command).returncode == 0
    (tmp_path / "out.jsonl.crawl").unlink()
    assert b"cannot be resumed without" in run(*command, "--resume").stderr
    assert [list(record["fields"]) for record in read_lines(tmp_path / "out.jsonl")] == [["price"]] * 12


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shops": "jug.html"}, "not a shop's address"),
        ({"include": "("}, "regular expression"),
        ({"max_pages": 0}, "at least 1"),
    ],
)
def test_wrong_usage_is_named(crawler, options, cause):
    with pytest.raises(PagesightError, match=cause):
        crawler.crawl(**{"shops": "http://127.0.0.1:1/", **options})


@pytest.mark.parametrize(
    ("path", "is_an_act"),
    [
        *(("/cart/add?id=1", True), ("/index.php?route=account/logout", True), ("/wishlist/index/add/product/3", True)),
        *(("/index.php?action=buy_now&products_id=3", True), ("/de/warenkorb", True), ("/jug?add_to_wishlist=4", True)),
        *(("/products/golf-cart-cover", False), ("/collections/bag", False), ("/?route=product/product&id=3", False)),
    ],
)
def test_addresses_that_act(path, is_an_act):
    assert acts(f"https://shop.example{path}") == is_an_act


@given(st.text().map("https://shop.example/{}".format))
def test_tracking_and_fragments_never_change_a_pages_key(url):
    url = url.partition("#")[0].rstrip()
    marked = f"{url}{'&' if '?' in url else '?'}utm_source=mail#top"
    assert addresses.page_key(marked) == addresses.page_key(url)


def test_a_priced_card_is_opened_wherever_it_stands_and_whatever_is_on_its_picture(crawler, whole_shop):
    vase = replace(whole_shop.products[0], name="Hidden Stoneware Vase", sku="OK-7")
    heart = '<a href="/vase" title="Add to wishlist"><img src="/vase.jpg" alt="Add to wishlist"></a>'
    card = f'<div>{heart}<a href="/vase">{vase.name}</a><p>$18.00</p></div>'
    texts = [*(f'<a href="/story-{number}">On to {number}</a>' for number in range(1, 5)), card]
    for path, text in zip(["/about", *(f"/story-{number}" for number in range(1, 5))], texts, strict=True):
        whole_shop.overrides[path] = whole_shop.page(
            "Our story", f"<h1>Our story</h1>{'<p>We love clay.</p>' * 40}{text}"
        )
    whole_shop.overrides["/vase"] = whole_shop.product_page(vase)
    assert names(crawler.crawl(whole_shop.url)) == sorted([*stock(whole_shop), vase.name])


def test_a_page_that_a_layout_reads_keeps_its_apology(crawler, whole_shop):
    last = whole_shop.products[-1]
    page = whole_shop.product_page(last).replace("<header>", "<p>Sorry, we cannot find that item.</p><header>")
    whole_shop.overrides[whole_shop.path_of(last)] = page
    (found,) = (one for one in crawler.crawl(whole_shop.url) if one.warnings)
    assert (found.fields["name"].value, found.warnings[0].code) == (last.name, "apology") and found.layout
