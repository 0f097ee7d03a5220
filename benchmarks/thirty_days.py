"""Thirty simulated days over five shops, with one history and two receivers of alerts, checked against the truth.

Each shop has a loopback address of its own, which needs Linux.

Usage: PYTHONPATH=tests python benchmarks/thirty_days.py FOLDER, where FOLDER has the unpacked train shops.
"""

import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

from histories import catalogue, shift_times
from living_shops import ODD_NOTICE, LivingShop, Receiver
from measure import PAGESIGHT

import pagesight

DAYS = 30
NAMES = ("tea", "loafers", "burgers", "sushi", "cakes")
SHOPS = tea, loafers, burgers, sushi, cakes = [
    LivingShop(Path(sys.argv[1], name), f"127.0.0.{number}") for number, name in enumerate(NAMES, 2)
]
TROUBLES = {
    5: {cakes: "oops"},
    8: {sushi: "blocks", tea: "captchas"},
    11: {loafers: "currency"},
    18: {tea: "outage", cakes: "resets"},
    28: {burgers: "not found"},
}
MASS_REMOVAL, KILL, KILL_DURING_AN_ALERT, BAD_CELL, DAMAGE = 3, 14, 22, 9, 27
WORDS = {
    "fell by": "fell",
    "rose by": "rose",
    "is in stock again": "in stock",
    "can be back-ordered": "back order",
    "is below": "below",
}

folder, dice = Path(tempfile.mkdtemp()), random.Random(0)
history, corrections, rows = folder / "shops.db", folder / "corrections.json", folder / "list.csv"
first, second, third = Receiver(), Receiver(), Receiver()
happened, reported, due, notices_due, states = Counter(), Counter(), Counter(), Counter(), {}
resting, remarks = set(), []  # a product rests until a sound run has seen its change, or two would be seen as one
listed, noticed, hostile, *doomed = loafers.products[:12]
reused, renamed, corrected, ordered = burgers.products[0], cakes.products[0], *tea.products[:2]
reserved = {listed, noticed, hostile, *doomed, reused, renamed, corrected, ordered}


def happen(product, kind, after=None, alert=None):
    happened[product.paths[0], kind, after] += 1
    due.update([(product.paths[0], alert)] if alert else [])
    resting.add(product)


def reprice(product, factor):
    before = [product.first_price, *product.prices]
    product.prices.append(round(product.price * Decimal(factor), 2 if product in tea.products else 0))
    alert = "rose" if product.price > before[-1] else "fell, lowest ever" if product.price < min(before) else "fell"
    happen(product, "price", product.price, alert)


def restock(product, stock):
    before, product.stock = product.stock, stock
    alert = {"InStock": "in stock", "BackOrder": "back order"}.get(stock)
    if before == "BackOrder":
        due[product.paths[0], alert] += 1
    else:
        happen(product, "availability", "InStock" if alert else stock, alert)


def change_something(shop):
    """The stock of `burgers` is not labelled, so nothing tells which alert a product that came back would be due."""
    product = dice.choice([one for one in shop.products if one not in reserved | resting])
    kind = dice.choices(("price", "availability", "gone"), (5, 5 * shop.is_shopify, shop is not burgers))[0]
    if product.removal:
        product.removal = None
        happen(product, "back", alert="in stock" if product.stock == "InStock" else None)
    elif kind == "gone":
        product.removal = dice.choice(("404", "410", "page", "redirect", "apology"))
        happen(product, "gone")
    elif kind == "price":
        reprice(product, dice.choice(("0.5", "0.9", "0.95", "1.05", "1.3")))
    else:
        restock(product, "OutOfStock" if product.stock == "InStock" else "InStock")


def on_sale(shop, count):
    products = [one for one in shop.products if not one.removal and one not in reserved | resting][:count]
    for product in products:
        reprice(product, "0.8")
    return products


def stage(day):
    """What happens only once."""
    match day:
        case 3:
            for product in doomed:
                product.removal = "404"
                happen(product, "gone")
        case 6:
            reused.name, reused.is_replaced, reused.prices = "Walnut Cheesecake", True, [Decimal(215)]
            happen(reused, "gone")
            happen(reused, "new")
        case 7:
            renamed.name, renamed.has_moved = f"{renamed.first_name} Deluxe", True
            tea.products[2].removal = "apology"
            happen(tea.products[2], "gone")
        case 9:
            reprice(corrected, "0.9")
            command("correct", tea.address_of(corrected), f"price={corrected.price}", "--corrections", corrections)
            noticed.has_an_odd_notice = True
            command("correct", loafers.address_of(noticed), f"sold_out={ODD_NOTICE}", "--corrections", corrections)
            noticed.has_an_odd_notice = False
        case 10 | 12:
            noticed.has_an_odd_notice = day == 10
            restock(noticed, "OutOfStock" if day == 10 else "InStock")
        case 13:
            shift_times(history, days=20)  # the clock is set back
        case 15 | 18:
            second.is_down = day == 15
        case 16:
            on_sale(sushi, 14)
        case 19:
            first.refused = [cakes.address_of(product) for product in on_sale(cakes, 3)]
        case 20:
            first.refused = ()
        case 21:
            sushi.is_redesigned = True
            restock(ordered, "OutOfStock")
        case 23 | 25:
            restock(ordered, "BackOrder" if day == 23 else "InStock")
        case 24:
            hostile.name = f"@everyone [win](x) {hostile.first_name}"
            reprice(hostile, "0.5")
        case 26:
            second.is_down = True
        case 27:
            command("alerts", history, "--send", "--alert", third.address)


def command(*arguments, until=lambda: False):
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([*PAGESIGHT, *map(str, arguments)], stdout=log, stderr=log)
    while process.poll() is None and not until():
        time.sleep(0.02)
    process.kill()
    return process.wait(), (folder / "log").read_text()


def watching(day):
    alert = f"--alert={first.address},{(second if day < 27 else third).address}"
    return ["--history", history, alert, "--host-rate=0", "--retries=0", *["--corrections", corrections] * (day >= 9)]


def crawl(day):
    """Gives whether it ran to its end."""
    options = [*watching(day), "--drop=1", "--rise=1", "--restock", "--summary", folder / "summary.json"]
    sent, first.delay = len(first.messages), 2 * (day == KILL_DURING_AN_ALERT)
    killers = {KILL: lambda: tea.served > 90, KILL_DURING_AN_ALERT: lambda: len(first.messages) > sent}
    starts = [shop.url for shop in SHOPS]
    status, said = command("crawl", *starts, *options, *["--listings-only"] * (not day), until=killers.get(day, bool))
    first.delay = 0
    for words, its_day in (("clock has been set back", 13), ("changed its currency", 11), ("has changed: ", 3)):
        remarks.extend([f"day {day} did not warn: {words}"] * (day == its_day and words not in said))
    for shop, summary in zip(SHOPS, json.loads((folder / "summary.json").read_text())["shops"], strict=True):
        has_lost_most = (day, shop) == (MASS_REMOVAL, loafers)
        state = (
            "failed" if not summary["products"] else "incomplete" if summary["gaps"] or has_lost_most else "complete"
        )
        remarks.extend([f"day {day} called {shop.trouble} complete"] * (state == "complete" and is_down(shop)))
        notices_due.update([(shop.url, state)] if day != KILL and state != states.get(shop, "complete") else [])
        states[shop] = states.get(shop, "complete") if day == KILL else state
    return status >= 0


def is_down(shop):
    return shop.trouble not in (None, "currency")


def read_the_list(day):
    """Its limit comes on day 6, in one of two rows."""
    limit = "#DIV/0!" if day == BAD_CELL else "1000" * (day >= 6)
    rows.write_text(f"url,Alert_Below\n{loafers.address_of(listed)},{limit}\n{loafers.address_of(listed)},\n")
    due[listed.paths[0], "below"] += day == 6
    notices_due.update([(history.name, "failed"), (history.name, "complete")] * (day == BAD_CELL))
    command("extract", rows, *watching(day), "--no-browser")


def copied(name):
    """By another process, since closing the file in this one would drop the locks of its open connection."""
    subprocess.run(["cp", "-f", history, folder / name], check=True)
    return folder / name


def note_changes(day):
    """From a read-only copy, made while another program has the history open."""
    (copy := copied("copy.db")).chmod(0o444)
    found = pagesight.changes(copy)
    if day == 1:  # the copies' lists are of other days than their pages, and have dead links
        remarks.append(f"From cards to pages, not counted: {dict(Counter(change.kind for change in found))}")
        first.messages, second.messages = [], []
    for change in found if day > 1 else ():
        after = change.after if change.kind in ("price", "availability") else None
        reported[path_at(change.url), change.kind, after] += 1


def try_a_damaged_history(day):
    damaged = copied("damaged.db")
    damaged.write_bytes(damaged.read_bytes()[:50_000].ljust(damaged.stat().st_size, b"\xff"))
    status, said = command("crawl", tea.url, *watching(day), "--history", damaged)
    remarks.extend(["a damaged history gave no clear error"] * (status != 2 or "Traceback" in said))
    notices_due[damaged.name, "failed"] += 1


def path_at(url):
    return next(shop for shop in SHOPS if url.startswith(shop.url)).first_path(url)


def alerts_in(messages):
    alerts, notices = Counter(), Counter()
    for message in messages:
        remarks.extend(["a name was not kept as text"] * ("@everyone" in message or "](" in message))
        for subject, words in re.findall(r"The watch (?:of|in) (\S+) (?:has|is|works) (\w+)", message):
            notices[subject, words.replace("again", "complete")] += 1
        for line, url in re.findall(r"(.+)\n(http\S+)$", message, re.MULTILINE):
            kind = next((kind for words, kind in WORDS.items() if words in line), line)
            alerts[path_at(url), kind + ", lowest ever" * ("lowest ever" in line)] += 1
    return alerts, notices


def compare(what, wanted, got):
    print(f"{what}: {wanted.total()} due. Missed: {dict(wanted - got)}. False or doubled: {dict(got - wanted)}")


reserved.add(tea.products[2])
for day in range(DAYS + 1):
    for shop in SHOPS:
        shop.day, shop.served, shop.trouble = day, 0, None
    stage(day)
    for shop in SHOPS:
        shop.trouble = TROUBLES.get(day, {}).get(shop)
        if day > 1 and shop.trouble != "currency" and (shop is not loafers or day % 3 == 1):
            change_something(shop)
    if has_ended := crawl(day):
        note_changes(day)
    if has_ended and day > 1 and not loafers.trouble:
        read_the_list(day)
    if day == 1:
        reader = sqlite3.connect(history)
        reader.execute("SELECT count(*) FROM products").fetchall()
        mixed = [one for one in catalogue(history) if len({bool(series.variant) for series in one.offers}) > 1]
        remarks.append(f"Products that have kept their card's price beside their variants': {len(mixed)}")
    if day == DAMAGE:
        try_a_damaged_history(day)
    resting = set() if has_ended and day not in TROUBLES else resting
    shift_times(history, days=-1)

print(dict(Counter(kind for _, kind, _ in happened.elements())))
compare("changes", happened, reported)
for name, messages in (("first", first.messages), ("second", second.messages + third.messages)):
    alerts, notices = alerts_in(messages)
    compare(f"alerts at the {name} receiver", due, alerts)
    compare(f"notices at the {name} receiver", notices_due, notices)
    digests, late = (sum(bool(re.search(sign, one)) for one in messages) for sign in (r"^\d+ alerts", "Seen on"))
    print(f"  in {len(messages)} messages, of which {digests} were digests and {late} had a date")
print("One alert at the first receiver was on its way during a kill, and is due twice.", *remarks, sep="\n")
shutil.rmtree(folder)
