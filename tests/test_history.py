"""Watching a shop on loopback from day to day."""

import csv
import json
import signal
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import pytest
from histories import FAST, catalogue, news, record, shift_times, simulate, watch
from support import COMMAND, invoke, json_ld, marked, run, shop, wait_until

import pagesight
from pagesight.history.comparison import compare_prices
from pagesight.history.sightings import Offer, Outcome, Sighting

CAPTCHA = "<title>Just a moment</title><h1>Verify you are human</h1>"


def count(history, table):
    with closing(sqlite3.connect(history)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_each_kind_of_change_is_told_once_and_only_changes_take_rows(small_shop, history):
    cheaper, sold, removed = small_shop.products[:3]
    watch(history, "crawl", small_shop.url)
    assert [kind for kind, *_ in news(history)] == ["new"] * 10

    cheaper.price, sold.in_stock = 15, False
    small_shop.products.remove(removed)  # so no link leads to it
    watch(history, "crawl", small_shop.url)
    assert news(history) == [
        ("availability", sold.name, "InStock", "OutOfStock"),
        ("gone", removed.name, None, None),
        ("price", cheaper.name, Decimal(18), Decimal(15)),
    ]

    watch(history, "crawl", small_shop.url)
    assert news(history) == [] and (count(history, "prices"), count(history, "stock")) == (11, 11)
    small_shop.products.append(removed)
    watch(history, "crawl", small_shop.url)
    assert news(history) == [("back", removed.name, None, removed.price)]
    assert len(pagesight.changes(history, since="2020-01-01")) == 14 and not pagesight.changes(history, "2999-01-01")


def test_blocks_failures_missing_values_and_other_currencies_are_no_changes(small_shop, history):
    watch(history, "crawl", small_shop.url)
    pages = list(map(small_shop.product_page, small_shop.products))
    troubles = [
        (403, {}, "No"),
        (503, {}, "Later"),
        CAPTCHA,
        (302, {"Location": "/password"}, ""),
        pages[4].replace(f"${small_shop.products[4].price}.00", ""),
        pages[5].replace(f"${small_shop.products[5].price}.00", "€11.00"),
    ]
    small_shop.overrides = dict(zip(map(small_shop.path_of, small_shop.products), troubles, strict=False))
    small_shop.overrides["/password"] = small_shop.page("Opening soon", "<h1>Opening soon</h1><input type=password>")
    watch(history, "crawl", small_shop.url)
    assert news(history) == []

    small_shop.overrides = {}
    watch(history, "crawl", small_shop.url, "--max-pages=3")
    assert news(history) == []
    watch(history, "crawl", small_shop.url)
    assert news(history) == []


@pytest.mark.parametrize("answer", ["410", "redirect", "not found"])
def test_a_product_has_gone_when_its_address_says_so(small_shop, history, answer):
    product = small_shop.products[0]
    address = small_shop.url + small_shop.path_of(product)
    watch(history, "extract", address)
    missing = small_shop.page("Page not found", "<h1>404 Page not found</h1><a href='/'>Continue shopping</a>")
    answers = {"410": (410, {}, ""), "redirect": (301, {"Location": "/collections/jugs"}, ""), "not found": missing}
    small_shop.overrides[small_shop.path_of(product)] = answers[answer]
    watch(history, "extract", address)
    assert news(history) == [("gone", product.name, None, None)]


@pytest.mark.parametrize("command", ["crawl", "extract"])
def test_a_redirect_to_a_home_page_that_features_a_product_is_no_new_product(small_shop, history, command):
    removed, featured = small_shop.products[:2]
    feature = f"<h3>{featured.name}</h3><p class=price>${featured.price}.00</p><button>Add to cart</button>"
    welcome = f"<h1>Welcome to Oakum</h1>{small_shop.picture(featured, 450)}{feature}<h2>Our story</h2><p>A shed.</p>"
    small_shop.overrides["/"] = small_shop.page("Home", welcome)
    start = small_shop.url + small_shop.path_of(removed) * (command == "extract")
    watch(history, command, start)
    small_shop.overrides[small_shop.path_of(removed)] = (301, {"Location": "/"}, "")
    watch(history, command, start)
    assert news(history) == [("gone", removed.name, None, None)]


def test_a_loss_of_most_products_counts_once_the_next_run_confirms_it_page_by_page(small_shop, history):
    watch(history, "crawl", small_shop.url)
    small_shop.overrides = {small_shop.path_of(product): (404, {}, "") for product in small_shop.products[:8]}
    assert "has changed: 8 of 10" in watch(history, "crawl", small_shop.url, status=1)
    assert news(history) == []

    del small_shop.overrides[small_shop.path_of(small_shop.products[7])]
    assert "has changed" not in watch(history, "crawl", small_shop.url)
    assert news(history) == sorted(("gone", product.name, None, None) for product in small_shop.products[:7])


def test_a_loss_that_has_passed_confirms_no_later_one(small_shop, history):
    missing = {small_shop.path_of(product): (404, {}, "") for product in small_shop.products[:8]}
    for small_shop.overrides in ({}, missing, {}, missing):
        watch(history, "crawl", small_shop.url)
    assert news(history) == []


def test_a_product_that_no_list_has_and_whose_page_shows_none_has_gone_in_any_language(small_shop, history):
    watch(history, "crawl", small_shop.url)
    dropped, listed = small_shop.products.pop(0), small_shop.products[0]
    notice = small_shop.page("Oakum", "<h1>Ein stori</h1>" + "<p>Rydym yn gwneud crochenwaith ger yr afon.</p>" * 9)
    small_shop.overrides = {small_shop.path_of(dropped): notice}
    watch(history, "crawl", small_shop.url)
    assert news(history) == [("gone", dropped.name, None, None)]

    small_shop.overrides = {small_shop.path_of(listed): notice}
    watch(history, "crawl", small_shop.url)
    assert news(history) == []


@pytest.mark.parametrize(
    ("notice", "has_gone"),
    [("Leider ist dieser Artikel nicht mehr verfügbar.", True), ("Oops! Please reload this page.", False)],
)
@pytest.mark.parametrize("cards", [0, 4])
def test_an_apology_tells_that_a_product_has_gone_and_an_oops_does_not(small_shop, history, notice, has_gone, cards):
    path = small_shop.path_of(product := small_shop.products[0])
    watch(history, "extract", small_shop.url + path)
    others = "".join(map(small_shop.card, small_shop.products[1 : 1 + cards]))
    small_shop.overrides[path] = small_shop.page("Oakum", f'<h1>{notice}</h1><ul class="grid">{others}</ul>')
    watch(history, "extract", small_shop.url + path)
    assert news(history) == [("gone", product.name, None, None)] * has_gone


def test_an_apology_above_a_featured_product_brings_no_new_one(site, history):
    watch(history, "extract", address := site.add("/bowl", shop()))
    featured = shop("Moss Jug", "$12.00", image='src="/jug.jpg"')
    site.add("/bowl", featured.replace("<main>", "<p>Sorry, that item is no longer available.</p><main>"))
    watch(history, "extract", address, site.add("/bowls/bowl", site.routes["/bowl"][0]))
    assert news(history) == [("gone", "Walnut Salad Bowl", None, None)]


def test_an_address_that_shows_another_known_product_brings_no_new_one(small_shop, history):
    watch(history, "crawl", small_shop.url)
    removed = small_shop.products.pop(0)
    small_shop.overrides[small_shop.path_of(removed)] = small_shop.product_page(small_shop.products[0])
    watch(history, "crawl", small_shop.url)
    assert news(history) == [("gone", removed.name, None, None)]


def test_a_product_without_a_code_may_be_renamed_behind_a_redirect(site, history):
    watch(history, "extract", address := site.add("/bowl", shop()))
    site.add("/large-bowl", shop("Large Walnut Salad Bowl", image='src="/large-bowl.jpg"'))
    site.add("/bowl", status=301, headers={"Location": "/large-bowl"})
    watch(history, "extract", address)
    assert news(history) == [] and count(history, "products") == 1


def test_another_currency_is_a_warning_and_the_catalogue_follows_it_back(site, history):
    watch(history, "extract", address := site.add("/bowl", shop()))
    for price, told in (("€42.00", "from USD to EUR"), ("$46.00", "from EUR to USD")):
        site.add("/bowl", shop(price=price))
        assert told in watch(history, "extract", address) and news(history) == []
    assert [product.price for product in catalogue(history)] == [("46.00", "USD")]


def test_changes_count_after_the_clock_is_set_back(site, history):
    watch(history, "extract", address := site.add("/bowl", shop()))
    shift_times(history, days=400)
    site.add("/bowl", shop(price="$44.00"))
    assert "clock has been set back" in watch(history, "extract", address)
    assert news(history) == [("price", "Walnut Salad Bowl", 46, 44)]


def test_a_product_stays_itself_under_a_new_name_and_address(small_shop, history):
    watch(history, "crawl", small_shop.url)
    small_shop.products[0] = replace(small_shop.products[0], name="Forest Milk Pitcher", price=20)
    small_shop.products[1].category = "pitchers"
    watch(history, "crawl", small_shop.url)
    assert news(history) == [("price", "Forest Milk Pitcher", Decimal(18), Decimal(20))]
    assert count(history, "products") == 10


def test_a_product_that_is_met_in_another_category_with_another_picture_is_not_new(small_shop, history):
    watch(history, "crawl", small_shop.url)
    product, path = small_shop.products[1], small_shop.path_of(small_shop.products[1])
    small_shop.overrides[path], product.category = small_shop.product_page(product), "pitchers"
    small_shop.overrides[small_shop.path_of(product)] = small_shop.overrides[path].replace(".jpg", "-side.jpg")
    watch(history, "crawl", small_shop.url)
    assert news(history) == [] and count(history, "products") == 10


def test_cards_tell_of_stock_by_their_badge(small_shop, history):
    product = small_shop.products[0]
    for in_stock, wanted in (
        (True, None),
        (False, [(None, "OutOfStock")]),
        (True, [("OutOfStock", "InStock")]),
        (True, []),
    ):
        product.in_stock = in_stock
        watch(history, "crawl", small_shop.url, "--listings-only")
        assert wanted is None or news(history) == [("availability", product.name, *change) for change in wanted]


def test_a_new_correction_is_no_change(site, history, tmp_path):
    def offer(price):
        return site.add("/bowl", shop(extra=f"<p>For the trade: <span class=trade>${price}</span></p>"))

    watch(history, "extract", address := offer(40))
    invoke("correct", address, "price=40", corrections := f"--corrections={tmp_path / 'shops.json'}", "--no-browser")
    watch(history, "extract", address, corrections)
    assert news(history) == []
    watch(history, "extract", offer(38), corrections)
    assert news(history) == [("price", "Walnut Salad Bowl", 40, 38)]


def test_a_change_on_the_day_that_a_correction_begins_or_ends_is_told(site, history, tmp_path):
    watch(history, "extract", address := site.add("/bowl", shop()))
    invoke("correct", address, "price=46", corrections := f"--corrections={tmp_path / 'shops.json'}", "--no-browser")
    for before, after, options in ((46, 44, [corrections]), (44, 41, [])):
        site.add("/bowl", shop(price=f"${after}.00"))
        watch(history, "extract", address, *options)
        assert news(history) == [("price", "Walnut Salad Bowl", before, after)]


def test_corrected_stock_is_followed_out_and_in_again(site, history, tmp_path):
    address = site.add("/bowl", resting := shop(extra="<p class=state>Resting at the kiln</p>"))
    corrections = f"--corrections={tmp_path / 'shops.json'}"
    invoke("correct", address, "sold_out=Resting at the kiln", corrections, "--no-browser")
    told = []
    for page in (shop(), resting, shop()):
        site.add("/bowl", page)
        watch(history, "extract", address, corrections)
        told += [after for kind, _, _, after in news(history) if kind != "new"]
    assert told == ["OutOfStock", "InStock"]


def test_a_large_jump_counts_only_if_a_second_reading_agrees(site, history):
    watch(history, "extract", address := site.add("/bowl", shop()))
    site.add("/bowl", shop(price="$4.60"), then=shop())
    watch(history, "extract", address)
    assert news(history) == [] and site.requests.count("/bowl") == 3
    site.add("/bowl", shop(price="$4.60"))
    watch(history, "extract", address)
    assert news(history) == [("price", "Walnut Salad Bowl", Decimal(46), Decimal("4.6"))]


@pytest.mark.browser
def test_the_second_reading_uses_the_browser_and_has_the_last_word(site, history):
    arguments = ["extract", site.add("/bowl", shop()), "--browser=auto", f"--history={history}"]
    invoke(*arguments)
    fill = "<script>document.querySelector('#price').textContent = '$46.00'</script>"
    site.add("/bowl", shop(price="$999.00", extra=fill))
    invoke(*arguments)
    assert news(history) == [] and site.requests.count("/bowl") == 3


def bowl_in_sizes(chosen, prices):
    offers = [{"@type": "Offer", "name": name, "sku": f"B-{name}", "price": price} for name, price in prices.items()]
    options = "".join(f"<option {'selected' * (name == chosen)}>{name}</option>" for name in prices)
    page = shop(price=f"${prices[chosen]}", head=marked(offers=[offer | {"priceCurrency": "USD"} for offer in offers]))
    return page.replace("<button>", f"<select name=size>{options}</select><button>")


def test_another_selected_variant_is_no_change_and_a_variants_change_names_it(site, history):
    prices = {"Small": "46.00", "Large": "58.00"}
    watch(history, "extract", address := site.add("/bowl", bowl_in_sizes("Small", prices)))
    site.add("/bowl", bowl_in_sizes("Large", prices))
    watch(history, "extract", address)
    assert news(history) == []
    site.add("/bowl", bowl_in_sizes("Large", prices | {"Small": "44.00"}))
    watch(history, "extract", address)
    assert news(history) == [("price", "Small", Decimal(46), Decimal(44))]


@pytest.mark.parametrize("browser", ["never", pytest.param("auto", marks=pytest.mark.browser)])
@pytest.mark.parametrize(("price", "sku"), [("58.00", "B"), ("52.00", "B-Large")])
def test_the_last_variant_is_known_once_its_page_drops_the_choice(site, history, browser, price, sku):
    sizes, told = bowl_in_sizes("Small", {"Small": "46.00", "Large": "58.00"}), []
    alone = shop(price=f"${price}", head=marked(sku=sku, offers={"@type": "Offer", "price": price}))
    for page in (sizes, alone, alone, sizes):
        invoke("extract", site.add("/bowl", page), f"--browser={browser}", "--host-rate=0", f"--history={history}")
        told.append({(kind, name) for kind, name, *_ in news(history)})
    repriced = {("price", "Large")} if price != "58.00" else set()
    assert told[1:] == [{("gone", "Small"), *repriced}, set(), {("back", "Small"), *repriced}]


def test_the_last_variant_sells_out_under_its_name(site, history):
    sizes = bowl_in_sizes("Small", {"Small": "46.00", "Large": "58.00"})
    for page in (sizes, shop(price="$58.00"), shop(price="$58.00", button="Sold out")):
        watch(history, "extract", site.add("/bowl", page))
    assert news(history) == [("availability", "Large", "InStock", "OutOfStock")]


def test_a_price_that_changed_while_no_variants_were_listed_is_reported_once(site, history):
    before, after = (bowl_in_sizes("Small", {"Small": price, "Large": price}) for price in ("46.00", "44.00"))
    told = []
    for page in (before, shop(price="$44.00"), after):
        watch(history, "extract", site.add("/bowl", page))
        told += news(history)
    assert told[1:] == [("price", "Walnut Salad Bowl", 46, 44)]


@pytest.mark.browser
def test_no_variant_has_gone_if_only_a_script_draws_the_choice(site, history):
    sizes = bowl_in_sizes("Small", {"Small": "46.00", "Large": "58.00"})
    drawing = "<script>document.querySelector('button').insertAdjacentHTML('beforebegin', '%s')</script>"
    drawn = shop(price="$46.00", extra=drawing % "<select name=size><option>Small<option>Large (+$12.00)</select>")
    for page in (sizes, drawn):
        invoke("extract", site.add("/bowl", page), "--browser=auto", "--host-rate=0", f"--history={history}")
    assert news(history) == []


@pytest.mark.parametrize("script", ["", "<script>let counter = 1</script>"])
def test_a_cards_price_leaves_the_catalogue_once_the_variants_are_known(small_shop, history, script):
    watch(history, "crawl", small_shop.url, "--listings-only")
    product = small_shop.products[0]
    sizes = "<label>Size</label><select><option selected>Small - $20.00<option>Large - $25.00</select>"
    page = small_shop.product_page(replace(product, price=20)).replace("<button>", f"{sizes}{script}<button>")
    small_shop.overrides[small_shop.path_of(product)] = page
    watch(history, "crawl", small_shop.url)
    assert [known.price[0] for known in catalogue(history) if known.name == product.name] == ["20.00"]


def test_a_damaged_history_is_named_before_any_page_is_fetched(site, history):
    simulate(history, 500, [0], 0)
    content = history.read_bytes()
    history.write_bytes(content[:100_000] + b"\xff" * (len(content) - 100_000))
    for command in (["changes"], ["compare"], ["extract", site.add("/bowl", shop()), "--history"]):
        done = run(*command, history, text=True)
        assert done.returncode == 2 and str(history) in done.stderr and "Traceback" not in done.stderr
    assert not site.requests


def test_a_copy_has_the_last_run_although_another_program_has_the_file_open(site, history, tmp_path):
    watch(history, "extract", address := site.add("/bowl", shop()))
    with closing(sqlite3.connect(history)) as other:
        other.execute("SELECT * FROM products").fetchall()
        site.add("/bowl", shop(price="$44.00"))
        watch(history, "extract", address)
        subprocess.run(["cp", history, tmp_path / "copy.db"], check=True)
    assert news(tmp_path / "copy.db") == [("price", "Walnut Salad Bowl", 46, 44)]


def test_a_price_changes_when_a_product_gains_or_loses_all_its_variants(site, history):
    sizes, told = bowl_in_sizes("Small", {"Small": "46.00", "Large": "58.00"}), []
    for page in (shop(), sizes, shop(price="$40.00"), sizes):
        watch(history, "extract", site.add("/bowl", page))
        told += [(before, after) for kind, _, before, after in news(history) if kind == "price"]
    assert told == [(46, 40), (40, 46)]


@pytest.mark.parametrize("command", ["crawl", "extract"])
def test_a_redirect_to_a_login_is_a_failure_and_no_change(small_shop, history, command):
    path = small_shop.path_of(small_shop.products[0])
    form = "<h1>Log in</h1><form><input type=email><input type=password><button>Log in</button></form>"
    to_login = (302, {"Location": "/login"}, "")
    small_shop.overrides = {"/login": small_shop.page("Log in", form), "/about": to_login}
    watch(history, command, start := small_shop.url + path * (command == "extract"), status=0)
    small_shop.overrides[path] = to_login
    assert "login" in watch(history, command, start, status=1) and news(history) == []


def test_a_killed_runs_changes_count_with_the_next(small_shop, history):
    watch(history, "crawl", small_shop.url)
    small_shop.products[0].price, begun = 17, len(small_shop.requests)
    with subprocess.Popen([*COMMAND, "crawl", small_shop.url, f"--history={history}", "--host-rate=5"]) as process:
        wait_until(lambda: len(small_shop.requests) > begun + 9)
        process.send_signal(signal.SIGSTOP)  # or it might finish while the next command starts
        rival = run("extract", small_shop.url, "--history", history, text=True)
        process.send_signal(signal.SIGKILL)
    assert "Another run" in rival.stderr
    assert news(history) == [] and "has not finished" in run("changes", history, text=True).stderr
    watch(history, "crawl", small_shop.url)
    assert [kind for kind, *_ in news(history)] == ["price"]


def test_changes_come_as_json_lines_or_csv_in_which_page_text_stays_text(site, history, tmp_path):
    watch(history, "extract", site.add("/bowl", shop(name="=Walnut Salad Bowl")))
    line = json.loads(invoke("changes", history))
    assert line.items() >= {"kind": "new", "url": f"{site.url}/bowl", "before": None, "after": "46.00"}.items()
    invoke("changes", history, "-o", tmp_path / "changes.csv")
    with (tmp_path / "changes.csv").open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=Walnut Salad Bowl"]


def test_earlier_results_are_imported_oldest_first(site, history, tmp_path):
    for name, price, day in (("a.jsonl", "$41.00", "2026-03-02"), ("b.jsonl", "$46.00", "2026-03-01")):
        record = json.loads(invoke("extract", site.add("/bowl", shop(price=price)), *FAST))
        (tmp_path / name).write_text(json.dumps(record | {"fetched_at": f"{day}T08:00:00Z"}) + "\r\n", "utf-8-sig")
    invoke("import", tmp_path / "a.jsonl", tmp_path / "b.jsonl", "--history", history)
    assert news(history) == [("price", "Walnut Salad Bowl", Decimal(46), Decimal(41))]
    invoke("import", tmp_path / "a.jsonl", tmp_path / "b.jsonl", "--history", history)
    assert len(pagesight.changes(history, "2026-03-01")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["changes", "absent.db"], "no history"),
        (["changes", "notes.txt"], "cannot be opened as a history"),
        (["import", "notes.txt", "--history=new.db"], "notes.txt:1"),
        (["extract", "a.html", "--drop=10"], "need --history"),
        (["alerts", "new.db", "--send"], "needs --alert"),
        (["extract", "a.html", "--history=new.db", "--alert=nothing://secret", "--restock"], "Apprise knows"),
    ],
)
def test_wrong_usage_names_its_cause(tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("Buy milk\n" * 100)
    done = run(*arguments, cwd=tmp_path, text=True)
    assert done.returncode == 2 and message in done.stderr and "secret" not in done.stderr


def test_shops_are_compared_with_the_evidence(site, other_site, history):
    code = json_ld({"@type": "Product", "name": "Bowl", "gtin13": "4006381333931", "offers": {"price": "46"}})
    first = site.add("/bowl", shop(head=code))
    second = other_site.add("/bowl", shop("Salad Bowl in Walnut", "$41.50", head=code.replace('"46"', '"41.5"')))
    watch(history, "extract", first, second)
    (row,) = csv.DictReader(invoke("compare", history, "--format=csv").lstrip("\ufeff").splitlines())
    assert (row["url"], row["difference"], row["evidence"]) == (second, "4.50", "GTIN 4006381333931")


def test_the_matched_variant_is_compared_and_only_like_offers_are_ranked(history):
    def bowl(host, currency, *offers, **description):
        url = f"https://{host}/bowl"
        return Sighting(url, url, "2026-01-01T06:00:00Z", Outcome.PRODUCT, "html", description, currency, offers)

    code = "4006381333931"
    sizes = Offer("Small", None, "20", "InStock"), Offer("Large", None, "50", "InStock", gtin=code)
    record(
        history,
        [
            bowl("a.example", "USD", *sizes, name="Walnut Bowl"),
            bowl("b.example", "USD", Offer(None, None, "30", "OutOfStock"), name="Big Bowl", gtin=code),
            bowl("c.example", "JPY", Offer(None, None, "900", "InStock"), name="Bowl", gtin=code),
        ],
    )
    rows = {frozenset((row["shop"][0], row["other_shop"][0])): row for row in compare_prices(catalogue(history))}
    told = ("price", "availability", "other_price", "other_variant", "difference", "cheaper")
    assert [rows[frozenset("ab")][key] for key in told] == ["30", "OutOfStock", "50", "Large", "20", None]
    assert [rows[frozenset("ac")][key] for key in ("price", "difference", "cheaper")] == ["50", None, None]
