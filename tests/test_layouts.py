"""Learning a shop's layouts, reading by them, and auditing them, on shops that are served on loopback."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from urllib.parse import urljoin

import pytest
from shops import Shop, running
from support import HASTY, invoke, marked, read_lines, run
from support import shop as shop_page

from examples.demo_shop import PAGE_SIZE, Product
from pagesight import Extractor
from pagesight.crawling.scope import Scope
from pagesight.crawling.visit import Kind
from pagesight.layouts.checks.overlooked_prices import overlooked_price
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.layout import Layout
from pagesight.layouts.lesson import Lesson
from pagesight.layouts.questions.details import Unsettled, detail_votes, recall_detail
from pagesight.models.store import default_model
from pagesight.page.plain.parser import parse
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import PageType
from pagesight.sources.documents import SavedHtml
from pagesight.values import FieldType, read_value

POLITE = replace(HASTY, robots=True, host_concurrency=2)
CSS = {"Content-Type": "text/css"}
BUTTON, SOLD_OUT = "<button>Add to cart</button>", "<button disabled>Sold out</button>"


class Edited(Shop):
    """`edit` changes each product's page, and `edit_card` each card."""

    def __init__(self, edit=None, edit_card=None, sold_out=()):
        super().__init__()
        self.edit, self.edit_card = edit, edit_card
        for number in sold_out:
            self.products[number].in_stock = False

    def product_page(self, product):
        page = super().product_page(product)
        return self.edit(page, product) if self.edit else page

    def card(self, product):
        card = super().card(product)
        return self.edit_card(card, product) if self.edit_card else card

    @property
    def truth(self):
        return {one.name: (one.price, "InStock" if one.in_stock else "OutOfStock") for one in self.products}


def offers(results):
    values = [
        [field and field.value for field in map(one.fields.get, ("name", "price", "availability"))] for one in results
    ]
    assert len({name for name, *_ in values}) == len(values)
    return {name: (price, stock) for name, price, stock in values}


def silent(card, _):
    """A card that says nothing of stock."""
    return re.sub(r'<a href="/cart/add.*?</a>|<p>Sold out</p>', "", card)


def without_times(result):
    fields = {name: field and replace(field, confidence=1) for name, field in result.fields.items()}
    return replace(result, fields=fields, fetched_at=None, probability=None, layout=None)


@pytest.fixture(scope="module")
def crawler():
    with Extractor(browser=False, fetching=POLITE) as extractor:
        yield extractor


@pytest.fixture(scope="module")
def by_the_model():
    with Extractor(browser=False, fetching=POLITE, layouts=False) as extractor:
        yield extractor


@pytest.fixture(scope="module")
def auto():
    with Extractor(browser="auto", fetching=POLITE) as extractor:
        yield extractor


def test_a_layout_reads_most_pages_and_gives_the_models_records(crawler, by_the_model):
    def with_details(page, product):
        trail = '<nav class="breadcrumb"><a href="/">Home</a> / <a href="/collections/jugs">Pottery</a></nav>'
        table = f'<table class="specifications"><tr><th>Height</th><td>{product.price} cm</td></tr>'
        table += "<tr><th>Material</th><td>Stoneware</td></tr><tr><th>Finish</th><td>Glazed</td></tr></table>"
        return page.replace("<main>", f"<main>{trail}").replace("</main>", f"<h2>Specifications</h2>{table}</main>")

    with running(Edited(with_details, sold_out=(3, 20, 30))) as shop:
        found = sorted(crawl := crawler.crawl(shop.url), key=lambda result: result.url)
        requests = Counter(path for path in shop.requests if path != "/robots.txt")
        expected = sorted(plain := by_the_model.crawl(shop.url), key=lambda result: result.url)
    assert list(map(without_times, found)) == list(map(without_times, expected))
    assert all(result.fields["specifications"] and result.fields["sku"].selector for result in found)
    assert sum(bool(result.layout) for result in found) >= 20 and not any(result.layout for result in expected)
    assert max(requests.values()) == 1
    (summary,) = crawl.summaries
    assert summary.ways["layout"] + summary.ways["model"] == summary.pages == plain.summaries[0].pages
    assert re.search(
        r"read \d+ by layouts, \d+ by the model and 0 in a browser; (\d+) of \1 audits agreed", str(summary)
    )


def test_a_sale_that_the_first_pages_did_not_show_is_read_right(crawler):
    def on_sale(page, product):
        """The former price stands where the others have their price."""
        if product not in shop.products[-2:]:
            return page
        prices = f'<p class="price" style="text-decoration: line-through">$99.00</p><p>Now ${product.price}.00</p>'
        return re.sub(r'<p class="price">.*?</p>', prices, page)

    with running(shop := Edited(on_sale)):
        found = list(crawler.crawl(shop.url))
    assert offers(found) == shop.truth
    assert [one.fields["regular_price"].value for one in found if one.fields["regular_price"]] == [99, 99]


def test_style_sheets_are_fetched_once_and_say_what_is_hidden_or_struck(crawler):
    def with_all_states(page, product):
        states = f'<div class="{"s" if product.in_stock else "t"}"><b class="n">Sold out</b>{BUTTON}</div>'
        page = re.sub("<button.*</button>", states, page).replace('"price">', '"price"><i class="f">$99.00</i> ')
        return page.replace("</head>", '<link rel="stylesheet" href="/theme.css"></head>')

    sheet = ".f{text-decoration:line-through} .n{display:none}"
    sheet += "@media (min-width:900px){.t .n{display:block}.t button{display:none}}"
    with running(Edited(with_all_states, silent, sold_out=(2, 25))) as shop:
        shop.overrides["/theme.css"] = 200, CSS, sheet
        found = list(crawler.crawl(shop.url))
    assert offers(found) == shop.truth and {one.fields["regular_price"].value for one in found} == {99}
    assert shop.requests.count("/theme.css") == 1


def test_a_sheet_on_another_origin_gets_no_header_and_no_password(site, other_site):
    sheets = [server.add("/look.css", "a{display:block}", kind="text/css") for server in (site, other_site)]
    site.add("/", "".join(f'<link rel="stylesheet" href="{sheet}">' for sheet in sheets) + "<h1>Oakum</h1><p>Pottery")
    with Extractor(browser=False, fetching=replace(HASTY, headers={"X-Key": "secret"})) as extractor:
        list(extractor.crawl(site.url.replace("//", "//ann:pass@")))
    sent = [[server.headers["/look.css"][name] for name in ("X-Key", "Authorization")] for server in (site, other_site)]
    assert sent == [["secret", "Basic YW5uOnBhc3M="], [None, None]]


@pytest.mark.parametrize("has_markup", [True, False], ids=["against markup", "against the buttons alone"])
def test_a_notice_that_every_page_has_says_nothing(crawler, has_markup):
    def with_a_notice(page, product):
        offer = {"@type": "Offer", "availability": "InStock" if product.in_stock else "OutOfStock"}
        markup = marked(name=product.name, offers=offer) * has_markup
        return page.replace("<button", '<p class="notice">This product is sold out</p><button') + markup

    with running(Edited(with_a_notice, silent, sold_out=(22,))) as shop:
        scheduler = crawler.engine.scheduler(Scope.of(shop.url))
        assert offers(crawler.engine.crawl(scheduler)) == shop.truth
    assert len(scheduler.second_opinion(shop.url).advice.idle_notices) == 1


def test_a_shop_that_is_wholly_sold_out_stays_so(crawler):
    with running(
        Edited(lambda page, _: page.replace("<button", "<p>Out of stock</p><button"), sold_out=range(36))
    ) as shop:
        assert offers(crawler.crawl(shop.url)) == shop.truth


def test_a_notice_that_only_some_pages_have_outweighs_a_button(crawler, by_the_model):
    def with_facts(page, product):
        state = "Seven on the shelf" if product.in_stock else "Sold out, none left"
        return re.sub(
            "<button.*</button>", f"{BUTTON}<dl><dt>Made in</dt><dd>Devon</dd><dt>Store</dt><dd>{state}</dd></dl>", page
        )

    with running(Edited(with_facts, silent, sold_out=(0, 17, 35))) as shop:
        assert offers(by_the_model.crawl(shop.url)) != shop.truth
        assert offers(crawler.crawl(shop.url)) == shop.truth


@pytest.mark.parametrize("button", ["<button hidden>Add to cart</button>", "<button disabled>Add to cart</button>", ""])
def test_a_page_that_lacks_the_others_button_is_sold_out(crawler, button):
    with running(Edited(lambda page, _: page.replace(SOLD_OUT, button), silent, sold_out=(1, 30))) as shop:
        assert offers(crawler.crawl(shop.url)) == shop.truth


def test_a_notice_on_all_the_first_pages_counts_once_a_later_page_lacks_it(crawler):
    with running(Edited(lambda page, _: page.replace(SOLD_OUT, f"<p>Sold out</p>{BUTTON}"), silent, range(24))) as shop:
        assert offers(crawler.crawl(shop.url)) == shop.truth


@pytest.mark.parametrize("sharing", [8, 36])
def test_products_may_share_a_name_where_no_card_bears_it_out(crawler, sharing):
    with running(Edited()) as shop:
        for number, product in enumerate(shop.products):
            name = "Classic Jug" if number < sharing else product.name
            shop.overrides[f"/item/{number}"] = shop.product_page(product).replace(product.name, name)
        entries = "".join(f"<url><loc>{shop.url}{path}</loc></url>" for path in shop.overrides)
        shop.overrides["/sitemap.xml"], shop.products = (200, {}, f"<urlset>{entries}</urlset>"), []
        assert [one.fields["name"].value for one in crawler.crawl(shop.url)].count("Classic Jug") == sharing


def test_a_button_sells_in_a_shop_that_shows_no_prices(crawler):
    def without_price(html, _):
        return re.sub(r'<p class="price">.*?</p>', "", html)

    with running(Edited(without_price, without_price, sold_out=(9,))) as shop:
        found = offers(crawler.crawl(shop.url))
    assert found == {name: (None, stock) for name, (_, stock) in shop.truth.items()}


def test_a_heading_that_every_page_has_is_no_name(crawler, by_the_model):
    def under_the_firm(page, product):
        page = page.replace(f"<title>{product.name} - Oakum", "<title>Halden Ceramics").replace(
            f'alt="{product.name}"', ""
        )
        return page.replace(f"<h1>{product.name}</h1>", f"<h1>Halden Ceramics</h1><h5>{product.name}</h5>")

    with running(Edited(under_the_firm)) as shop:
        assert "Halden Ceramics" in [one.fields["name"].value for one in by_the_model.crawl(shop.url)]
        assert offers(crawler.crawl(shop.url)) == shop.truth


def test_a_price_that_the_cards_state_and_the_model_overlooks_is_chosen(crawler, by_the_model):
    def with_a_deposit(page, product):
        hire = (
            f'<p class="price">${product.price // 5}.50</p><p><small>Yours to keep for ${product.price}.00</small></p>'
        )
        return re.sub(r'<p class="price">.*?</p>', hire, page)

    with running(Edited(with_a_deposit)) as shop:
        assert offers(by_the_model.crawl(shop.url)) != shop.truth
        assert offers(crawler.crawl(shop.url)) == shop.truth


def test_a_bare_number_on_a_card_and_its_page_does_not_become_the_price():
    tree = parse(SavedHtml(shop_page(price="", extra="<p>3</p><p>$7</p>"), None, None))
    subject = Subject(tree, {"name": read_value(tree, FieldType.TEXT, tree.find("h1")[0])})
    assert [overlooked_price(subject, Card(price=price)) is None for price in ("3", "7")] == [True, False]


def test_a_category_in_one_form_is_no_product(crawler, by_the_model):
    with running(Edited()) as shop:
        rows = "".join(
            f'<tr><td>{shop.picture(one, 60)}</td><td><a href="{shop.path_of(one)}">{one.name}</a></td>'
            f'<td>${one.price}.00</td><td><input name="quantity" value="0"></td></tr>'
            for one in shop.products[:2]
        )
        picture = '<img src="/set.jpg" width="450" height="450">'
        form = f'<form method="post" action="/cart"><table>{rows}</table>{BUTTON}</form>'
        content = f'<div class="product">{picture}<section><h1>Breakfast Set</h1>{form}</section></div>'
        shop.overrides["/about"] = shop.page("Breakfast Set", content)
        assert "Breakfast Set" in offers(by_the_model.crawl(shop.url))
        assert offers(crawler.crawl(shop.url)) == shop.truth


def test_a_meta_refresh_is_followed_but_not_off_the_site_or_for_ever(crawler, other_site):
    def refresh(target):
        return f'<title>Oakum</title><meta http-equiv="Refresh" content="1; URL={target}"><p>One moment, please.</p>'

    with running(Edited()) as shop:
        home = shop.answer("/", {}).replace("<main>", '<main><a href="/loop">Round</a>')
        shop.overrides = {"/": refresh("'store/'"), "/store/": home, "/about": refresh(other_site.url)}
        shop.overrides |= {"/loop": refresh("/round"), "/round": refresh("/loop")}
        assert offers(crawl := crawler.crawl(shop.url)) == shop.truth
    assert crawl.summaries[0].is_complete and not other_site.connections and shop.requests.count("/round") <= 3


def with_a_script(source):
    return lambda page, product: (
        page.replace(SOLD_OUT, BUTTON) + f"<script>{source.replace('SKU', product.sku)}</script>"
    )


@pytest.mark.browser
def test_a_script_that_asks_for_stock_has_all_of_its_layouts_pages_rendered(auto):
    asking = """fetch('/live/SKU').then(answer => answer.json()).then(live => {
        if (!live.quantity) document.querySelector('button').outerHTML = '<button disabled>Sold out</button>' })"""
    with running(Edited(with_a_script(asking), silent, sold_out=(13,))) as shop:
        shop.products = shop.products[:14]
        for product in shop.products:
            shop.overrides[f"/live/{product.sku}"] = 200, {}, json.dumps({"quantity": int(product.in_stock)})
        found = list(auto.crawl(shop.url))
    assert offers(found) == shop.truth and {result.read_with for result in found} == {"browser"}
    assert shop.requests.count(shop.path_of(shop.products[11])) == 1  # once that is known, no HTML is fetched first


@pytest.mark.browser
def test_a_notice_that_all_the_html_has_counts_where_a_script_shows_it(auto):
    def with_both_notices(page, product):
        notices = f'<p class="in">In stock</p><p class="out">Out of stock</p>{BUTTON}'
        script = f"<script>document.querySelector('.{'out' if product.in_stock else 'in'}').hidden = true</script>"
        return re.sub("<button.*</button>", notices, page) + script

    with running(Edited(with_both_notices, silent, sold_out=(1, 7))) as shop:
        shop.products = shop.products[:8]
        assert offers(auto.crawl(shop.url)) == shop.truth


@pytest.mark.browser
def test_scripts_that_only_ask_for_the_cart_leave_the_pages_to_a_layout(auto):
    with running(Edited(with_a_script("fetch('/cart.js?shown=SKU')"))) as shop:
        shop.overrides["/cart.js"] = 200, {}, '{"total_price": 0}'
        found = list(auto.crawl(shop.url))
    assert offers(found) == shop.truth and {result.read_with for result in found} == {"html"}
    assert (
        sum(bool(result.layout) for result in found) >= 20
        and 3 <= sum("cart.js" in path for path in shop.requests) < 15
    )


@pytest.mark.browser
def test_an_audit_that_disagrees_has_the_held_pages_read_again(auto):
    """The last products' prices are stale in the HTML, which the first pages give no sign of."""

    def with_a_late_sale(page, product):
        is_stale = product in shop.products[24:]
        correction = f"document.querySelector('.price').textContent = '${product.price}.00'" if is_stale else "0"
        return (
            page.replace(f"${product.price}.00", f"${product.price + 5 * is_stale}.00")
            + f"<script>{correction}</script>"
        )

    with running(shop := Edited(with_a_late_sale)):
        tutors = auto.engine.tutors()
        found = list(
            auto.engine.in_order(
                auto.engine.requests([shop.url + shop.path_of(one) for one in shop.products]), None, tutors
            )
        )
    assert [one.fields["name"].value for one in found] == [one.name for one in shop.products]
    assert offers(found) == shop.truth and tutors.counts["audits disagreed"] >= 1


@pytest.mark.browser
def test_a_card_that_a_second_reading_lacks_has_its_page_opened(auto):
    class Thinned(Shop):
        """A script takes the last card off the later lists, which only an audit sees."""

        def listing_page(self, category, number):
            removal = "document.querySelector('.grid').lastElementChild.remove()" * (number > 7)
            return super().listing_page(category, number).replace("</main>", f"</main><script>{removal}</script>")

    with running(Thinned()) as shop:
        shop.products = [Product(f"Stoneware Jug {n}", "jugs", f"OK-{n}", 20 + n) for n in range(10 * PAGE_SIZE)]
        found = list(auto.crawl(shop.url, listings_only=True))
    assert sorted(result.fields["name"].value for result in found) == sorted(one.name for one in shop.products)
    assert {result.read_with for result in found} > {"card"}


@pytest.mark.browser
def test_a_list_that_a_script_lengthens_is_rendered_in_a_full_crawl(auto):
    class Lengthened(Shop):
        def listing_page(self, category, number):
            cards = [self.card(product) for product in self.products if product.category == category]
            page, last = super().listing_page(category, number), cards[: PAGE_SIZE * number][-1]
            adding = f"document.querySelector('.grid').insertAdjacentHTML('beforeend', {json.dumps(last)})"
            return page.replace(last, "").replace("</main>", f"</main><script>{adding}</script>")

    with running(Lengthened()) as shop:
        assert len(list(auto.crawl(shop.url))) == len(shop.products)


@pytest.mark.browser
def test_given_pages_come_in_their_order_though_some_are_held_back(auto, site):
    with running(Edited()) as shop:
        sources = [shop.url + shop.path_of(product) for product in shop.products]
        sources[7:7] = [site.url + "/missing", sources[0]]
        found, unordered = list(auto.extract_many(sources)), list(auto.extract_many(sources, ordered=False))
    assert [result.source for result in found] == sources and found[7].error
    assert sorted(result.source for result in unordered) == sorted(sources)
    assert all(sum(bool(result.layout) for result in results) >= 10 for results in (found, unordered))


def test_without_a_browser_to_check_with_the_model_reads_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGESIGHT_CHROMIUM", "absent")
    with running(Edited(with_a_script("0"))) as shop:
        shop.products = shop.products[:5]
        done = run("crawl", shop.url, "--host-rate=0", "-o", tmp_path / "out.jsonl", text=True)
    assert done.returncode == 0 and len(read_lines(tmp_path / "out.jsonl")) == 5
    assert done.stderr.count("No browser can check") == 1


def test_pages_that_are_held_back_when_a_crawl_stops_are_read_when_it_goes_on(crawler, tmp_path):
    with running(Edited()) as shop:
        scheduler, given, visited = crawler.engine.scheduler(Scope.of(shop.url), tmp_path / "state"), [], 0
        while visited < 10:
            task = scheduler.next_task(0)
            given += scheduler.note(task, crawler.engine.crawl_visit(task).result())
            visited += task.kind == Kind.ITEM
        scheduler.close()
        assert len(given) == 5
        assert offers(crawl := crawler.crawl(shop.url, state=tmp_path / "state")) == shop.truth
    assert crawl.summaries[0].pages == len({path for path in shop.requests if "." not in path})


@pytest.fixture
def watched(tmp_path):
    """A shop that has been crawled once with a history, and a function that crawls it again."""

    def crawl(*options):
        files = ["-o", tmp_path / "out.jsonl", "--history", tmp_path / "shop.db"]
        done = run("crawl", shop.url, "--host-rate=0", "--no-browser", *files, *options, text=True)
        assert done.returncode == 0, done.stderr
        return read_lines(tmp_path / "out.jsonl"), [
            json.loads(line) for line in invoke("changes", files[-1]).splitlines()
        ]

    with running(Edited()) as shop:
        crawl()
        yield shop, crawl


def test_the_next_day_starts_warm_and_a_redesign_is_learnt_anew(watched):
    shop, crawl = watched
    records, changes = crawl()
    assert all(record["layout"] for record in records) and not changes

    def redesigned(page, _):
        return page.replace('"price"', '"figure"').replace(
            "</button>", '</button><div>Shipping <p class="price">$4.95</p></div>'
        )

    shop.edit, shop.products[30].price = redesigned, 77
    records, changes = crawl()
    assert [(change["kind"], change["after"]) for change in changes] == [("price", "77.00")]
    assert 20 <= sum(bool(record["layout"]) for record in records) < 36


def test_a_style_sheet_that_fails_one_day_reports_no_change(tmp_path):
    def with_a_former_price(page, _):
        return page.replace('"price">', '"price"><i class="f">$99.00</i> ') + '<link rel="stylesheet" href="/look.css">'

    with running(Edited(with_a_former_price)) as shop:
        shop.products, runs = shop.products[:6], []
        for status in (200, 503):
            shop.overrides["/look.css"] = status, CSS, ".f{text-decoration:line-through}"
            runs.append(run("crawl", shop.url, "--host-rate=0", "--no-browser", "--history", tmp_path / "shop.db"))
    assert [done.returncode for done in runs] == [0, 1] and not invoke("changes", tmp_path / "shop.db")


def test_a_correction_teaches_the_layout_and_holds_without_layouts(watched, tmp_path):
    shop, crawl = watched
    shop.edit = lambda page, one: page.replace(
        "</button>", f'</button><p>Trade: <b class="trade">${one.price - 7}.00</b></p>'
    )
    crawl()
    first, file = shop.products[0], tmp_path / "corrections.json"
    invoke("correct", shop.url + shop.path_of(first), f"price={first.price - 7}", "--no-browser", "--corrections", file)
    for options in ([], ["--no-layouts"]):
        records, _ = crawl("--corrections", file, *options)
        prices = {one["fields"]["name"]["value"]: one["fields"]["price"] for one in records}
        assert all(
            prices[one.name]["value"] == f"{one.price - 7}.00" and prices[one.name]["corrected"]
            for one in shop.products
        )
        assert any(record["layout"] for record in records) != bool(options)


def test_what_was_learnt_is_shown_and_can_be_forgotten(watched, tmp_path):
    shop, crawl = watched
    for file in ("shop.db", "out.jsonl.crawl"):
        shown = " ".join(invoke("layouts", tmp_path / file).split())
        assert re.search(
            r"product-\w{6}: \d+ readings.* without the model.* name \w+ Stoneware .* price \d+\.00 p\.price", shown
        )
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("UPDATE layouts SET learnt = '{}'")
    assert "--forget" in run("layouts", tmp_path / "shop.db", text=True).stderr
    invoke("layouts", tmp_path / "shop.db", "--forget", shop.url)
    records, changes = crawl()
    assert not records[0]["layout"] and not changes


def test_a_shop_without_templates_keeps_few_layouts(crawler):
    def unique(page, product):
        return page.replace('class="product"', f'class="{product.slug}"')

    with running(Edited(unique)) as shop:
        shop.products += [
            Product(f"{one.name} Deluxe", one.category, f"{one.sku}D", one.price) for one in shop.products
        ]
        scheduler = crawler.engine.scheduler(Scope.of(shop.url))
        assert offers(crawler.engine.crawl(scheduler)) == shop.truth
    assert len(scheduler.second_opinion(shop.url).layouts) == 40


def with_a_related_card(page, product):
    card = f'<li class="card {product.slug}"><a href="/collections/jugs"><img src="/jug.jpg">Jugs</a> $5.00</li>'
    return page.replace("</main>", f"</main><aside><h2>You may also like</h2><ul>{card}</ul></aside>")


def with_a_coined_name(page, product):
    return page.replace("</main>", f'<span class="tag-{product.slug}">Pottery</span></main>')


def with_a_button_that_names_it(page, product):
    return page.replace(BUTTON, f"<button>Add {product.name} to cart</button>")


@pytest.mark.parametrize("edit", [with_a_related_card, with_a_coined_name, with_a_button_that_names_it])
def test_a_layout_reads_pages_that_each_have_another_name_or_label(crawler, edit):
    with running(Edited(edit, sold_out=(30,))) as shop:
        found = list(crawler.crawl(shop.url))
    assert offers(found) == shop.truth
    assert sum(bool(result.layout) for result in found) >= 12


@pytest.mark.parametrize(("doubtful", "usually", "pictures"), [(1, 0.7, 5), (1, 0.3, 4), (2, 0.7, None)])
def test_a_lists_few_doubtful_members_get_the_models_usual_answer(doubtful, usually, pictures):
    def shown(name, count):
        return f"""<p class="{name}">{"".join(f'<img src="/{name}{"abcd"[n]}.jpg">' for n in range(count))}</p>"""

    html = f'<div class="gallery">{shown("sure", 4)}{shown("doubtful", doubtful)}</div>'
    subject = Subject(parse(SavedHtml(html, None, None), "https://shop.example/jug"), {})
    spec, layout = default_model().card.schema["images"], Layout("product", "product", looked_for={"images": 10})
    addresses = [urljoin("https://shop.example", source) for source in re.findall(r'src="(.*?)"', html)]
    for page in range(10):
        chosen = Candidate(addresses if page < 10 * usually else addresses[:4], subject.tree.find("div")[0], score=0.9)
        votes = list(detail_votes(subject, "images", spec, chosen, layout.places))
        layout.learn(Lesson("product", PageType.PRODUCT, is_from_the_model=False, votes=votes))
    if pictures:
        assert recall_detail(subject, "images", spec, layout.rules()).value == addresses[:pictures]
    else:
        with pytest.raises(Unsettled):
            recall_detail(subject, "images", spec, layout.rules())
