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
from support import COMMAND, invoke, json_ld, marked, run, shop, wait_until
from typer.testing import CliRunner

import pagesight
from pagesight.frontends.cli import app

FAST = ["--host-rate=0", "--retries=0", "--no-browser", "-j1"]
CAPTCHA = "<title>Just a moment</title><h1>Verify you are human</h1>"


@pytest.fixture
def history(tmp_path):
    return tmp_path / "shop.db"


@pytest.fixture
def small_shop(whole_shop):
    whole_shop.products = whole_shop.products[:10]
    return whole_shop


def watch(history, *arguments):
    """Gives what the run said."""
    arguments = [*map(str, arguments), f"--history={history}", *FAST]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code in (0, 1) and not done.stdout
    return done.stderr


def news(history):
    found = pagesight.changes(history)
    return sorted((change.kind, change.variant or change.name, change.before, change.after) for change in found)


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


def test_values_that_go_missing_at_once_mean_that_the_shop_has_changed(small_shop, history):
    watch(history, "crawl", small_shop.url)
    small_shop.overrides = {small_shop.path_of(product): (404, {}, "") for product in small_shop.products[:8]}
    assert "has changed: 8 of 10" in watch(history, "crawl", small_shop.url)
    assert news(history) == []


def test_a_product_stays_itself_under_a_new_name_and_address(small_shop, history):
    watch(history, "crawl", small_shop.url)
    small_shop.products[0] = replace(small_shop.products[0], name="Forest Milk Pitcher", price=20)
    small_shop.products[1].category = "pitchers"
    watch(history, "crawl", small_shop.url)
    assert news(history) == [("price", "Forest Milk Pitcher", Decimal(18), Decimal(20))]
    assert count(history, "products") == 10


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
        (["extract", "a.html", "--history=new.db", "--alert=json://127.0.0.1:1/secret"], "--alert needs"),
        (["extract", "a.html", "--history=new.db", "--alert=nothing://secret", "--restock"], "Apprise knows"),
    ],
)
def test_wrong_usage_names_its_cause(tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("Buy milk\n" * 100)
    done = run(*arguments, cwd=tmp_path, text=True)
    assert done.returncode == 2 and message in done.stderr and "secret" not in done.stderr


class Receiver:
    def __init__(self, site):
        self.site, self.messages = site, []
        self.option = f"--alert={site.url.replace('http', 'json')}/secret-token"
        self.answer_with(200)

    def answer_with(self, status, delay=0):
        self.site.add("/secret-token", lambda body: self.take(body, status), status=status, delay=delay)

    def take(self, body, status):
        self.messages += [json.loads(body)["message"]] * (status == 200)
        return ""


def test_alerts_are_sent_once_and_after_a_failure_on_the_next_run(small_shop, history, site, caplog):
    receiver, (cheaper, low, restocked, dearer) = Receiver(site), small_shop.products[3::-1]
    arguments = ["crawl", small_shop.url, receiver.option, "--drop=15%", "--below=$30", "--restock"]
    restocked.in_stock = False
    watch(history, *arguments)
    cheaper.price, low.price, restocked.in_stock, dearer.price = 32, 29, True, 19
    receiver.answer_with(500)
    said = watch(history, *arguments)
    assert "did not take 3" in said and not receiver.messages

    receiver.answer_with(200)
    said += watch(history, *arguments) + watch(history, *arguments)
    assert sorted(message.partition("\n")[0] for message in receiver.messages) == [
        f"{cheaper.name} fell by 18%: 32.00 USD (was 39.00)",
        f"{restocked.name} is in stock again",
        f"{low.name} is below 30: 29.00 USD (was 32.00)",
    ]
    stored = b"".join(file.read_bytes() for file in history.parent.iterdir())
    assert b"secret-token" not in stored and "secret-token" not in said + caplog.text


def test_a_kill_while_an_alert_is_sent_does_not_send_it_again(site, other_site, history, tmp_path):
    receiver, pages = Receiver(other_site), tmp_path / "pages.csv"
    pages.write_text(f'url;alert_below\n{site.add("/bowl", shop())};"50,00"\n')
    receiver.answer_with(200, delay=3)
    with subprocess.Popen([*COMMAND, "extract", pages, f"--history={history}", receiver.option, *FAST]) as process:
        wait_until(lambda: receiver.messages)
        process.send_signal(signal.SIGKILL)
    assert "may not have arrived" in watch(history, "extract", pages, receiver.option)
    assert len(receiver.messages) == 1 and [kind for kind, *_ in news(history)] == ["new"]


def test_shops_are_compared_with_the_evidence(site, other_site, history):
    code = json_ld({"@type": "Product", "name": "Bowl", "gtin13": "4006381333931", "offers": {"price": "46"}})
    first = site.add("/bowl", shop(head=code))
    second = other_site.add("/bowl", shop("Salad Bowl in Walnut", "$41.50", head=code.replace('"46"', '"41.5"')))
    watch(history, "extract", first, second)
    (row,) = csv.DictReader(invoke("compare", history, "--format=csv").lstrip("\ufeff").splitlines())
    assert (row["url"], row["difference"], row["evidence"]) == (second, "4.50", "GTIN 4006381333931")
