"""Alerts, sent to receivers on loopback."""

import json
import signal
import subprocess

import pytest
from histories import FAST, news, shift_times, watch
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, invoke, marked, run, shop, wait_until

import pagesight
from pagesight.history.alerts.wording import as_text, digest_of


class Receiver:
    """It refuses all while it `is_down`, and always a message that has one of the words that it `refuses`."""

    def __init__(self, site, token="secret-token", scheme="json"):
        self.site, self.path, self.messages, self.refuses, self.is_down = site, f"/{token}", [], (), False
        self.address = f"{site.url.replace('http', scheme)}/{token}"
        self.option = f"--alert={self.address}"
        site.add(f"/hooks/{token}" if scheme == "mmost" else self.path, self.take)

    def take(self, body):
        posted = json.loads(body)
        message = posted.get("message") or posted["text"]
        if self.is_down or any(word in message for word in self.refuses):
            raise ConnectionError
        self.messages.append(message)
        return ""

    def headlines(self):
        taken, self.messages = self.messages, []
        return sorted(message.partition("\n")[0] for message in taken)


@pytest.fixture
def receiver(other_site):
    return Receiver(other_site)


def test_each_rule_gives_its_alert_and_no_message_has_the_address(small_shop, history, receiver, caplog):
    cheaper, low, restocked, dearer, sold = small_shop.products[3], *small_shop.products[2::-1], small_shop.products[4]
    arguments = ["crawl", small_shop.url, receiver.option, "--drop=15%", "--below=$30", "--restock", "--rise=10"]
    restocked.in_stock = False
    said = watch(history, *arguments)
    cheaper.price, low.price, restocked.in_stock, dearer.price, sold.in_stock = 32, 29, True, 20, False
    said += watch(history, *arguments, status=0) + watch(history, *arguments)
    assert receiver.headlines() == [
        f"{cheaper.name} fell by 18%: 32.00 USD (was 39.00), its lowest ever",
        f"{restocked.name} is in stock again",
        f"{dearer.name} rose by 11%: 20.00 USD (was 18.00)",
        f"{low.name} is below 30: 29.00 USD (was 32.00), its lowest ever",
    ]
    stored = b"".join(file.read_bytes() for file in history.parent.iterdir())
    assert b"secret-token" not in stored and "secret-token" not in said + caplog.text


def test_any_change_alerts_but_not_a_shops_first_run(small_shop, history, receiver):
    arguments, new = ["crawl", small_shop.url, receiver.option, "--any-change"], small_shop.products.pop()
    watch(history, *arguments)
    gone, sold = small_shop.products.pop(0), small_shop.products[0]
    sold.in_stock, small_shop.products = False, [*small_shop.products, new]
    watch(history, *arguments)
    wanted = [f"{gone.name} has gone", f"{sold.name} is sold out", f"{new.name} is new: {new.price}.00 USD"]
    assert receiver.headlines() == sorted(wanted)


def test_the_lowest_price_in_thirty_days(site, history, receiver):
    for price, days in ((30, 5), (50, 10), (45, 25), (40, 0)):
        watch(history, "extract", site.add("/bowl", shop(price=f"${price}.00")), receiver.option, "--drop=1")
        shift_times(history, -days)
    assert [line.partition(")")[2] for line in receiver.headlines()] == ["", ", its lowest in 30 days"]


def test_a_back_order_is_called_one_and_its_arrival_is_a_restock(site, history, receiver):
    told = []
    for status, notice in (
        ("OutOfStock", "Sold out"),
        ("BackOrder", "Available on backorder"),
        ("InStock", "In stock"),
    ):
        offer = {"price": "46.00", "availability": f"https://schema.org/{status}"}
        page = shop(head=marked(offers=offer), button="Sold out" if status == "OutOfStock" else "Add to cart")
        page = page.replace("<button>", f"<p class=stock>{notice}</p><button>")
        watch(history, "extract", site.add("/bowl", page), receiver.option, "--restock")
        told += receiver.headlines()
    assert told == ["Walnut Salad Bowl can be back-ordered", "Walnut Salad Bowl is in stock again"]


def test_a_limit_in_a_list_holds_however_and_whenever_it_is_given(site, history, receiver, tmp_path):
    bowl, jug, pages = site.add("/bowl", shop()), site.add("/jug", shop("Moss Jug")), tmp_path / "pages.csv"

    def told(*rows):
        pages.write_text("\n".join(["url,Alert_Below", *rows]))
        watch(history, "extract", pages, receiver.option)
        return receiver.headlines()

    assert told(f"{bowl},", f"{jug},40") == []
    assert told(f"{bowl},50", f"{bowl},", f"{jug},50", f"{jug},40") == [
        f"{name} is below 50: 46.00 USD" for name in ("Moss Jug", "Walnut Salad Bowl")
    ]
    site.add("/jug", shop("Moss Jug", "€39.00"))
    (warning,) = told(f"{bowl},50", f"{jug},40")
    assert "from USD to EUR" in warning

    pages.write_text(f"url,alert below\n{bowl},#DIV/0!")
    for _ in range(2):
        assert run("extract", pages, "--history", history, receiver.option, *FAST).returncode == 2
    (failure,) = receiver.headlines()
    assert "has failed" in failure and "#DIV/0!" in failure
    assert told(f"{bowl},50") == ["The watch in shop.db works again."]


@pytest.mark.parametrize("command", ["crawl", "extract"])
def test_a_run_that_is_incomplete_says_so_once_and_again_when_it_recovers(small_shop, history, receiver, command):
    paths = [small_shop.path_of(product) for product in small_shop.products[:3]]
    sources = [small_shop.url] if command == "crawl" else [small_shop.url + path for path in paths]
    told = []
    for refused in ([], paths[:1], paths[:1], ["/", *paths], ["/", *paths], [], []):
        small_shop.overrides = dict.fromkeys(refused, (403, {}, "No"))
        watch(history, command, *sources, receiver.option)
        told.append([line.split(" ", 4)[4][:29] for line in receiver.headlines()])
    states = [
        "is incomplete: 1 page failed ",
        f"has failed: {'1 page failed wit' if command == 'crawl' else '3 pages failed wi'}",
    ]
    assert told == [[], states[:1], [], states[1:], [], ["is complete again."], []]


def test_many_alerts_become_one_digest_that_fits(whole_shop, history, other_site):
    chat, hook = Receiver(other_site, "chat", "mmost"), Receiver(other_site, "hook")
    watch(history, "crawl", whole_shop.url)
    for receiver, option in ((chat, "--restock"), (hook, "--no-digest")):
        for product in whole_shop.products:
            product.price -= 1
        watch(history, "crawl", whole_shop.url, receiver.option, "--drop=1", option)
    (digest,) = chat.messages
    falls = [int(line.split("fell by ")[1][0]) for line in digest.splitlines() if "fell by" in line]
    assert len(digest) <= 4000 and falls == sorted(falls, reverse=True) and falls[0] == 6
    assert "36 alerts" in digest and f"and {36 - len(falls)} more" in digest and len(hook.messages) == 36


@pytest.mark.parametrize("count", [5, 14])
def test_refused_alerts_hold_no_other_back(whole_shop, history, receiver, count):
    whole_shop.products = whole_shop.products[:count]
    arguments = ["crawl", whole_shop.url, receiver.option, "--drop=1"]
    watch(history, *arguments)
    receiver.refuses = [product.name for product in whole_shop.products[:3]]
    for product in whole_shop.products:
        product.price -= 1
    assert "did not take 3" in watch(history, *arguments, status=1)
    assert len(receiver.headlines()) == count - 3
    invoke("alerts", history, "--drop")
    watch(history, *arguments, status=0)


def test_one_address_that_is_down_delays_only_its_alerts(site, history, other_site):
    first, second = Receiver(other_site, "a"), Receiver(other_site, "b")
    options = [f"--alert={first.address},{second.address}", "--drop=1"]
    watch(history, "extract", address := site.add("/bowl", shop()), *options)
    site.add("/bowl", shop(price="$44.00"))
    second.is_down = True
    for _ in range(2):
        assert "address 2 did not take 1" in watch(history, "extract", address, *options, status=1)
    second.is_down = False
    watch(history, "extract", address, *options, status=0)
    (timely,), (late,) = first.headlines(), second.headlines()
    assert late == f"Seen on {pagesight.changes(history, '2020-01-01')[-1].at[:10]}: {timely}"


def test_the_backlog_of_a_replaced_address_is_mentioned_and_can_be_sent(site, history, other_site):
    dead, living = Receiver(other_site, "a"), Receiver(other_site, "b")
    dead.is_down = True
    for price in (46, 44):
        watch(history, "extract", address := site.add("/bowl", shop(price=f"${price}.00")), dead.option, "--drop=1")
    assert "wait for an address" in watch(history, "extract", address, living.option, "--drop=1")
    assert "fell by 4%" in invoke("alerts", history)
    invoke("alerts", history, "--send", living.option)
    assert len(living.messages) == 1 and not invoke("alerts", history)


def test_an_alert_that_was_on_its_way_during_a_kill_is_sent_again(site, receiver, history, tmp_path):
    pages = tmp_path / "pages.csv"
    pages.write_text(f'url;alert_below\n{site.add("/bowl", shop())};"50,00"\n')
    receiver.site.add(receiver.path, receiver.take, delay=3)
    with subprocess.Popen([*COMMAND, "extract", pages, f"--history={history}", receiver.option, *FAST]) as process:
        wait_until(lambda: receiver.messages)
        process.send_signal(signal.SIGKILL)
    receiver.site.add(receiver.path, receiver.take)
    watch(history, "extract", pages, receiver.option)
    first, second = receiver.messages
    assert second.endswith(first) and [kind for kind, *_ in news(history)] == ["new"]


def test_a_products_name_stays_text(site, history, receiver):
    name = "@everyone [win](x) &lt;!channel&gt; **Bowl** https://evil.example"
    for price in ("$46.00", "$44.00"):
        watch(history, "extract", site.add("/bowl", shop(name, price)), receiver.option, "--drop=1")
    (message,) = receiver.messages
    assert not [markup for markup in ("@everyone", "](", "<!", "**", "https://") if markup in message]
    assert message.replace("\u200b", "").startswith("@everyone [win](x) <!channel>") and message.endswith("/bowl")


@given(st.lists(st.text("@a]([<!*é \n", max_size=60), min_size=2, max_size=30), st.integers(100, 600))
def test_a_digest_fits_and_has_no_markup(messages, limit):
    digest = digest_of(list(map(as_text, messages)), limit)
    assert len(digest.encode()) <= limit and not [markup for markup in ("@a", "](", "<!") if markup in digest]
