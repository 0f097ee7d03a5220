"""Large histories, made from sightings without reading any page."""

import random
from contextlib import closing
from datetime import date, timedelta

from pagesight.history.recording import Recording
from pagesight.history.sightings import Offer, Outcome, Sighting

FIRST_DAY = date(2026, 1, 1)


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
