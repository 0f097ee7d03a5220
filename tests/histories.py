"""Making and reading histories. Large ones are made from sightings, without reading any page."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

from typer.testing import CliRunner

import pagesight
from pagesight.frontends.cli import app
from pagesight.history.catalogue import read_catalogue
from pagesight.history.database import reading_history
from pagesight.history.recording import Recording
from pagesight.history.sightings import Offer, Outcome, Sighting

FIRST_DAY = date(2026, 1, 1)
FAST = ["--host-rate=0", "--retries=0", "--no-browser", "-j1"]
TIMES = {
    "runs": ("started_at", "finished_at"),
    "products": ("seen_at",),
    "prices": ("since",),
    "stock": ("since",),
    "changes": ("at",),
    "alerts": ("at",),
}


def watch(history, *arguments, status=None):
    """Gives what the run said."""
    done = CliRunner().invoke(app, [*map(str, arguments), f"--history={history}", *FAST], catch_exceptions=False)
    assert done.exit_code in ((0, 1) if status is None else [status]) and not done.stdout, done.stderr
    return done.stderr


def news(history):
    found = pagesight.changes(history)
    return sorted((change.kind, change.variant or change.name, change.before, change.after) for change in found)


def catalogue(history):
    with reading_history(history) as database:
        return read_catalogue(database)


def shift_times(history, days):
    """To the next run, that is as if the clock had gone the other way."""
    with closing(sqlite3.connect(history)) as database, database:
        for table, columns in TIMES.items():
            for column in columns:
                shifted = f"strftime('%Y-%m-%dT%H:%M:%SZ', {column}, '{days} days')"
                database.execute(f"UPDATE {table} SET {column} = {shifted}")


def sighting(number, day, price, is_sold_out=False, name=None):
    url, at = f"https://oakum.example/products/{number}", f"{FIRST_DAY + timedelta(day)}T06:00:00Z"
    offer = Offer(None, None, f"{price}.00", "OutOfStock" if is_sold_out else "InStock")
    description = {"name": name or f"Stoneware Jug {number}", "sku": f"OK-{number}"}
    return Sighting(url, url, at, Outcome.PRODUCT, "html", description, "USD", (offer,))


def record(history, sightings):
    with closing(Recording(history)) as recording:
        recording.add_sightings(sightings)
        recording.finish(None)


def simulate(history, products, days, changes_a_day):
    """Day 0 sees all products, and each later one those that change, since the others would add no row."""
    for day in days:
        dice = random.Random(day)
        seen = dice.sample(range(products), changes_a_day) if day else range(products)
        record(history, (sighting(number, day, dice.randint(50, 60), dice.random() < 0.1) for number in seen))
