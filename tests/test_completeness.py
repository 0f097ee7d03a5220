"""A crawl is complete, or says why not."""

import json
import re
import secrets
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shops import LoadMore, Shop, running
from support import HASTY, run, shop

from examples.demo_shop import PAGE_SIZE
from pagesight import Extractor
from pagesight.crawling.clues.extents import extent_of
from pagesight.crawling.clues.pagers import pagers
from pagesight.crawling.following import Follower
from pagesight.crawling.frontier import Frontier
from pagesight.crawling.habits.address_parts import key_without, parts_of
from pagesight.crawling.habits.editions import MAIN
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop import Shop as ShopState
from pagesight.crawling.visit import Kind, Lead, Visit
from pagesight.page.plain.parser import parse
from pagesight.record.keys import PageType
from pagesight.record.result import Result
from pagesight.sources.documents import SavedHtml
from pagesight.sources.sitemaps import sitemap_entries

CARD = '<li><a href="/p/{0}"><img src="/{0}.jpg"><h3>Jug {0}</h3></a><p>$12.00</p></li>'


@pytest.fixture(scope="module")
def crawler():
    with Extractor(browser=False, fetching=replace(HASTY, robots=True, host_concurrency=2)) as extractor:
        yield extractor


def crawled(crawler, shop, **options):
    with running(shop):
        crawl = crawler.crawl(shop.url, **options)
        return list(crawl), crawl.summaries[0]


def listing(above="", below="", cards=12):
    html = f"<h1>Jugs</h1>{above}<ul>{''.join(map(CARD.format, range(cards)))}</ul>{below}<script>1</script>"
    return parse(SavedHtml(html, None, None), "https://shop.example/jugs")


@pytest.mark.parametrize(
    ("said", "total", "last_page"),
    [
        *(("Showing 1–12 of 48 results", 48, 4), ("12 von 1.250 Artikeln", 1250, 0), ("Il y a 30 produits.", 30, 0)),
        *(("Pagina 1 van 5", 0, 5), ("Products: 40", 40, 0), ("24 products per page", 0, 0), ("Over 500 items", 0, 0)),
        *(("<a href=/mugs>40 products</a>", 0, 0), ("Ships in 2-3 days, for 30 days", 0, 0), ("Cart: 14 items", 0, 0)),
    ],
)
def test_what_a_list_says_of_its_length(said, total, last_page):
    extent = extent_of(listing(f"<p>{said}</p>"), {f"https://shop.example/p/{number}" for number in range(12)})
    assert (extent.total, extent.last_page) == (total, last_page)


@pytest.mark.parametrize(
    ("below", "safety"),
    [
        ("<button>Load more</button>", [True]),
        ("<div><b>1</b> <a href=\"javascript:__doPostBack('list','Page$2')\">2</a></div>", [True]),
        ("<form method=post action=/list><input type=hidden name=offset value=12><button>Next</button></form>", [True]),
        ("<form method=post action=/x><input type=hidden name=t value=7><button>Next</button></form>", [False]),
        ("<form method=post><input type=email><button>Next</button></form>", []),
        ("<h2>How did we do?</h2><div><button>1</button> <button>2</button></div>", []),
        ("<div>Order your samples <button>Next</button></div>", []),
        ('<div class="swiper"><button>Next</button></div>', []),
        ("<form>Page <select name=page><option>1<option>2</select> of 2</form>", [True]),
        ("<form>Page <select name=page><option>1<option selected>2</select> of 2</form>", []),
        ("<form><select name=quantity><option>1<option>2</select></form>", []),
        ("<div class=pager><select name=per-page><option>1<option>2</select></div>", []),
    ],
)
def test_only_what_pages_a_list_is_pressed(below, safety):
    assert [pager.is_safe for pager in pagers(listing(below=below), 0, "")] == safety


class Counted(Shop):
    """Each list states its total. `lost` is the category whose second page gives 404."""

    def __init__(self, lost=None):
        super().__init__()
        self.lost = lost

    def listing_page(self, category, number):
        page = None if (category, number) == (self.lost, 2) else super().listing_page(category, number)
        return page and page.replace("</h1>", "</h1><p>12 products</p>")


def test_a_list_that_falls_short_of_its_total_is_named_with_the_numbers(crawler):
    found, summary = crawled(crawler, shop := Counted(lost="mugs"))
    assert len(found) == 32 and summary.gaps == (f"{shop.url}/collections/mugs says 12 products, and showed 8",)


def test_a_short_list_is_no_gap_where_the_sitemap_has_its_products(crawler):
    shop = Counted(lost="mugs")
    entries = "".join(f"<url><loc>{shop.url}{shop.path_of(product)}</loc></url>" for product in shop.products)
    shop.overrides["/sitemap.xml"] = 200, {"Content-Type": "text/xml"}, f"<urlset>{entries}</urlset>"
    found, summary = crawled(crawler, shop)
    assert len(found) == 36 and summary.is_complete and "says 12 products, and showed 8" in summary.notes[0]


def test_a_part_that_the_user_asked_for_is_complete(crawler):
    found, summary = crawled(crawler, Counted(), exclude="page=2")
    assert len(found) == 3 * PAGE_SIZE and summary.is_complete


def test_a_button_that_no_browser_may_press_is_a_gap(crawler):
    found, summary = crawled(crawler, LoadMore())
    assert len(found) == 3 * PAGE_SIZE and all("need a browser" in gap for gap in summary.gaps) and summary.gaps


class OneList(Shop):
    def __init__(self):
        super().__init__()
        self.products = [product for product in self.products if product.category == "mugs"]


class PagedByMenu(OneList):
    def __init__(self, form):
        super().__init__()
        self.form = form

    def pager(self, number, has_more):
        options = "".join(f"<option {'selected' * (page == number)}>{page}</option>" for page in (1, 2))
        return self.form.format(options) if has_more or number > 1 else ""


@pytest.mark.browser
@pytest.mark.parametrize(
    "form",
    [
        '<form>Page <select name="page" onchange="this.form.submit()">{}</select> of 2</form>',
        '<form><select name="page">{}</select><button>Go</button></form>',
    ],
)
def test_a_drop_down_of_pages_is_followed_or_else_is_a_gap(crawler, form):
    with Extractor(fetching=HASTY) as extractor:
        found, summary = crawled(extractor, PagedByMenu(form), listings_only=True)
    assert len(found) == 12 and summary.is_complete
    assert "has 2 pages, of which 1 could be read" in crawled(crawler, PagedByMenu(form))[1].gaps[0]


class FailsToLoadMore(OneList, LoadMore):
    """Each press adds a card, if `condition` holds of the shop's answer."""

    def __init__(self, condition):
        super().__init__()
        self.overrides["/fault"] = 500, {}, "No"
        asking = "fetch(later.length > 2 ? '/' : '/fault')" if condition == "answer.ok" else "fetch('/fault')"
        self.control = f'<button onclick="{asking}.then(answer => {condition} && more())">Load more</button>'


@pytest.mark.browser
@pytest.mark.parametrize(("condition", "count"), [("answer.ok", 10), ("true", 12)])
def test_a_request_for_more_that_fails_is_a_gap_unless_the_list_does_without_it(condition, count):
    with Extractor(fetching=HASTY) as extractor:
        found, summary = crawled(extractor, shop := FailsToLoadMore(condition), listings_only=True)
    gap = f"{shop.url}/collections/mugs showed 10 products, and offers more: a request for more failed"
    assert (len(found), summary.gaps) == (count, (gap,) * (count < 12))


def test_a_sitemap_whose_products_show_none_is_a_gap(crawler):
    shop = Shop()
    paths = [f"/products/blank-{letter}" for letter in "abcde"]
    shop.overrides = {path: shop.page("Shop", "<p>Please switch scripts on.</p>") for path in paths}
    shop.overrides["/sitemap.xml"] = 200, {"Content-Type": "text/plain"}, "\n".join(shop.url + path for path in paths)
    assert crawled(crawler, shop)[1].gaps[0].startswith("5 of the sitemap's 5 products showed none")


@pytest.mark.parametrize(
    ("notice", "gap"),
    [("Wartungsarbeiten", "1 page failed with outage"), ("Tällä sivulla on häiriö", "1 card led to a page without")],
)
def test_an_error_page_with_http_200_is_a_failure(crawler, notice, gap):
    shop = Shop()
    shop.overrides[shop.path_of(shop.products[20])] = shop.page("Oakum", f"<h1>{notice}</h1>")
    found, summary = crawled(crawler, shop)
    assert len(found) == 35 and summary.gaps[0].startswith(gap)


@pytest.mark.parametrize(
    "text", ["<h1>Oops, something went wrong</h1><p>Page not found</p>", "<h1>Bicycle maintenance</h1><p>Our tips.</p>"]
)
def test_other_short_pages_are_no_outage(crawler, text):
    assert crawler.extract(text.encode()).error is None


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_run_that_finds_nothing_keeps_the_last_output_and_says_so_in_its_summary(site, tmp_path, output):
    site.add("/jug", shop())
    site.add("/", "<h1>Oakum</h1><a href=/jug>Jug</a>")
    command = ["crawl", site.url, "-o", tmp_path / output, "--summary", tmp_path / "summary.json", "--host-rate=0"]
    assert run(*command).returncode == 0
    before = (tmp_path / output).read_bytes()
    site.add("/", "<h1>We'll be back soon</h1>")
    assert run(*command).returncode == 1 and (tmp_path / output).read_bytes() == before
    (summary,) = json.loads((tmp_path / "summary.json").read_text())["shops"]
    assert (summary["is_complete"], summary["products"], summary["errors"]) == (False, 0, {"outage": 1})


class Remembering(Shop):
    """Its server keeps each visitor's branch, which a link that nothing gives away switches."""

    def __init__(self, *, needs_a_session=False):
        super().__init__()
        self.needs_a_session, self.in_the_north = needs_a_session, set()

    def answer_visitor(self, path, query, cookies):
        session = cookies.get("id") or secrets.token_hex(16)
        headers = {"Set-Cookie": f"id={session}; Path=/"}
        if path == "/collections/north":
            self.in_the_north.add(session)
        if path == "/collections/north" or (self.needs_a_session and path != "/" and not cookies):
            return 302, {"Location": "/", **headers}, ""
        page = self.answer(path, query)
        page = page and page.replace(
            "<nav>", '<nav><a href="/collections/north">Northgate</a> ' * (not self.needs_a_session)
        )
        return page and (200, headers, page.replace(".00<", ".99<") if session in self.in_the_north else page)


@pytest.mark.parametrize("needs_a_session", [False, True])
def test_no_link_changes_the_session_and_a_shop_that_needs_one_gets_it(crawler, needs_a_session):
    found, summary = crawled(crawler, shop := Remembering(needs_a_session=needs_a_session))
    assert sorted(result.fields["price"].value for result in found) == sorted(one.price for one in shop.products)
    assert summary.is_complete and bool(shop.in_the_north) != needs_a_session


def test_a_parameter_that_changes_nothing_is_learnt(crawler):
    class Tracking(Shop):
        def page(self, title, content):
            numbers = iter(range(len(self.requests) * 100, 10**9))
            return re.sub(
                r'href="(/[^"?]*)"', lambda link: f'href="{link[1]}?c={next(numbers)}"', super().page(title, content)
            )

    found, summary = crawled(crawler, shop := Tracking())
    assert len(found) == 36 and summary.is_complete and len(shop.requests) < 75


def test_translations_without_a_mark_in_their_address_give_one_record_in_the_starts_language(crawler):
    shop = Shop()
    shop.products = shop.products[:6]
    for product in shop.products:
        names = f'<link rel="alternate" hreflang="en" href="{shop.path_of(product)}"></head>'
        page = shop.product_page(product).replace("Stoneware Jug", "Steinzeugkrug").replace('"en-US"', '"de"')
        shop.overrides[f"/krug-{product.sku}"] = page.replace("</head>", names)
    shop.overrides["/sitemap.xml"] = (
        200,
        {"Content-Type": "text/plain"},
        "\n".join(shop.url + path for path in shop.overrides),
    )
    found, summary = crawled(crawler, shop)
    assert sorted(one.fields["name"].value for one in found) == sorted(product.name for product in shop.products)
    assert summary.is_complete


@given(st.text("ab1/?&=#%.-;", max_size=30), st.from_regex(r"[a-f]{4}[0-9]{12}", fullmatch=True))
def test_an_idle_part_never_changes_a_key_and_any_other_does(rest, session):
    first, second = (f"https://shop.example/{one}/{rest}" for one in (session, "f" + "0" * 15))
    idle = {parts_of(first)[0][0]}
    assert key_without(first, idle) == key_without(second, idle) and key_without(first, set()) != key_without(
        second, set()
    )


@given(
    st.lists(st.from_regex(r"[a-z]{1,5}=[a-z0-9]{1,3}", fullmatch=True), min_size=1, max_size=4),
    st.sampled_from(["&", "&amp;"]),
)
def test_a_sitemap_gives_the_same_address_with_bare_ampersands(pairs, joint):
    address = f"https://shop.example/?{joint.join(pairs)}"
    feeds = (
        f"<urlset>&nbsp;<url><loc>{address}</loc></url></urlset>",
        f"<rss><channel><item><title>Caf&eacute; & bar</title><link>{address}</link></item></channel></rss>",
        f'<feed><entry><link rel="edit" href="https://shop.example/edit"/><link href="{address}"/></entry></feed>',
    )
    for feed in feeds:
        assert list(sitemap_entries("feed", feed.encode())) == [(False, f"https://shop.example/?{'&'.join(pairs)}")]


def test_a_list_whose_links_are_all_broken_is_no_gap(whole_shop):
    cards = "".join(map(whole_shop.card, whole_shop.products[:8])).replace('href="/', 'href="https:///')
    pages = "".join(f'<a class="page-numbers" href="https:///shop/page/{n}/">{n}</a> ' for n in (2, 3, 4))
    whole_shop.overrides["/about"] = whole_shop.page("Shop", f'<h1>Shop</h1><ul class="grid">{cards}</ul>{pages}')
    with Extractor(browser=False, fetching=HASTY) as extractor:
        crawl = extractor.crawl(whole_shop.url)
        assert len(list(crawl)) == 36 and crawl.summaries[0].is_complete


def pages_followed(cards_by_page):
    """Of a list on whose pages the model sees a next page and no items."""
    frontier, opened = Frontier(None, {}), 0
    state = ShopState(0, sites=["shop.example"])
    follower = Follower(frontier, state, Scope.of("https://shop.example/"), uses_robots=False)
    follower.add("https://shop.example/chairs?page=1", Kind.CATEGORY)
    while task := frontier.take(0, MAIN):
        if "page=" in task.url:
            opened += 1
            cards = [Lead(f"https://shop.example/{name}", Kind.CARD) for name in cards_by_page(opened)]
            onward = Lead(f"https://shop.example/chairs?page={opened + 1}", Kind.NEXT_PAGE)
            result = Result(source=task.url, url=task.url, model="any", page_type=PageType.LISTING)
            follower.note_page(task, Visit(result, leads=(onward, *cards)), has_new_products=False)
    frontier.close()
    return opened


def test_a_list_without_items_is_followed_for_as_long_as_its_cards_are_new():
    assert 12 < pages_followed(lambda page: [f"chair-{min(page, 12)}"]) < 20


def test_an_empty_page_does_not_end_a_list_and_a_few_do():
    assert 3 < pages_followed(lambda page: []) < 7


class InFours(Shop):
    """Its lists have three pages. That of the jugs says `stated`, and may have an `empty` page or no page numbers."""

    def __init__(self, stated, *, empty=None, has_numbers=False):
        super().__init__()
        self.stated, self.empty, self.has_numbers = stated, empty, has_numbers

    def listing_page(self, category, number):
        shown = [product for product in self.products if product.category == category][4 * number - 4 : 4 * number]
        cards = "" if (category, number) == ("jugs", self.empty) else "".join(map(self.card, shown))
        stated = self.stated.format(f"{4 * number - 3}–{4 * number}") * (category == "jugs")
        numbers = "".join(f'<a href="?page={page}">{page}</a> ' for page in (1, 2, 3) if self.has_numbers)
        onward = f'<a href="?page={number + 1}" rel="next">Next</a>' * (number < 3)
        pager = f'<nav class="pagination">{numbers}{onward}</nav>'
        return self.page(category, f'<h1>{category}</h1><p>{stated}</p><ul class="grid">{cards}</ul>{pager}')


@pytest.mark.parametrize("has_numbers", [False, True])
@pytest.mark.parametrize("stated", ["Showing {} of 12 products", "12 products", ""])
@pytest.mark.parametrize("empty", [None, 2])
def test_a_list_that_reaches_its_last_item_may_have_had_an_empty_page(crawler, empty, stated, has_numbers):
    found, summary = crawled(crawler, InFours(stated, empty=empty, has_numbers=has_numbers))
    assert (len(found), summary.is_complete) == ((32, False) if empty else (36, True))


@pytest.mark.parametrize("has_numbers", [False, True])
@pytest.mark.parametrize("stated", ["Showing {} of 200 products", "200 products"])
def test_a_pager_that_ends_far_short_of_its_total_is_a_gap(crawler, stated, has_numbers):
    _, summary = crawled(crawler, shop := InFours(stated, has_numbers=has_numbers))
    assert summary.gaps == (f"{shop.url}/collections/jugs says 200 products, and showed 12",)


@pytest.mark.parametrize(("stated", "is_complete"), [("30 products", True), ("Showing {} of 30 products", False)])
def test_a_total_may_count_variants_that_were_not_read_unless_it_counts_cards(crawler, stated, is_complete):
    _, summary = crawled(crawler, InFours(stated), listings_only=True)
    assert summary.is_complete == is_complete
    assert any("says 30 products, and showed 12" in line for line in (*summary.gaps, *summary.notes))
