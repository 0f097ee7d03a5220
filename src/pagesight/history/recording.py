"""One run's way into the history. Its sightings are gathered, checked, and then written down all at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pagesight.common.files import locked
from pagesight.crawling.unchanged_pages import UnchangedPages
from pagesight.fetching.responses import now
from pagesight.history import known_products
from pagesight.history.alerts import Alerts
from pagesight.history.database import one, open_history
from pagesight.history.ledger import Difference, Ledger, lowest_price
from pagesight.history.sightings import Outcome, Sighting, address_key, sighting_of
from pagesight.layouts.store import LayoutStore
from pagesight.record.result import Result
from pagesight.record.schema import Schema

Read = Callable[[list[str]], Iterable[Result]]  # a result for each source, in order

_AT_ONCE = 1000  # sightings in memory
_MOST_LOST, _FEWEST_LOST = 0.5, 4  # a larger share of a shop's products, and this many, means that the shop has changed


class Recording:
    def __init__(self, path: Path, alerts: Alerts | None = None, *, resume: bool = False):
        """With `resume`, what an interrupted run had gathered is kept."""
        with ExitStack() as stack:
            stack.enter_context(locked(path))
            self._database = stack.enter_context(closing(open_history(path, create=True)))
            self._resources = stack.pop_all()
        self._ledger, self._alerts = Ledger(self._database), alerts or Alerts()
        self.layouts = LayoutStore(self._database)
        self.warnings: list[str] = []
        self.outdated = 0  # sightings from before what the history has
        with self._database as database:
            database.execute("CREATE TEMPORARY TABLE met (product INTEGER PRIMARY KEY, is_there INTEGER)")
            self._run = database.execute("INSERT INTO runs (started_at) VALUES (?)", [now()]).lastrowid
            # A run that was killed while it sent alerts has changes that nobody has been shown.
            unfinished = "SELECT id FROM runs WHERE finished_at IS NULL"
            database.execute(f"UPDATE changes SET run = ? WHERE run IN ({unfinished})", [self._run])
            if not resume:
                self._forget_sightings()

    def add(self, result: Result, *, found_from: str | None = None, at: str | None = None) -> None:
        """`at` is the time for a result that has none."""
        self.add_sightings([replace(sighting_of(result, at or now()), found_from=found_from)])

    def add_sightings(self, sightings: Iterable[Sighting]) -> None:
        with self._database:
            for seen in sightings:
                if product := self._as_it_was(seen):  # as most are, and those need no further look
                    self._database.execute("REPLACE INTO seen_again VALUES (?, ?)", (product, seen.at))
                else:
                    self._keep(seen)

    def has_changed(self, result: Result) -> bool:
        """Whether a known product has another price or stock. Nothing is noted."""
        seen = sighting_of(result, now())
        return bool(self._differences(known_products.known_at(self._database, seen.addresses[1]), seen))

    def unchanged_pages(self, reader: str, schema: Schema) -> UnchangedPages:
        return UnchangedPages(self._database, reader, schema)

    def revisit(self, starts: Iterable[str], is_wanted: Callable[[str], bool], read: Read) -> None:
        """Opens the products that earlier crawls from these starts found, and that this one did not meet."""
        self._identify()
        self._absorb_variant_pages()
        unmet = (
            "SELECT id, url FROM products WHERE found_from = ? AND NOT is_gone AND id NOT IN (SELECT product FROM met)"
        )
        for start in starts:
            last = 0
            while rows := self._database.execute(
                f"{unmet} AND id > ? ORDER BY id LIMIT ?", (start, last, _AT_ONCE)
            ).fetchall():
                for result in read([url for _, url in rows if is_wanted(url)]):
                    self.add(result)
                last = rows[-1][0]

    def finish(self, read_again: Read | None) -> Counter[str]:
        """Gives the number of changes of each kind. Without `read_again`, a value of low confidence is passed over."""
        self._identify()
        self._withhold_mass_losses()
        self._suspect_restocks()
        self._check_doubts(read_again)
        with self._database as database:
            database.execute("UPDATE products SET seen_at = max(seen_at, at) FROM seen_again WHERE id = product")
            for product, seen in self._sightings():
                self._write(product, seen)
            self._forget_sightings()
        self.warnings += self._alerts.send(self._database)
        with self._database as database:
            database.execute("UPDATE runs SET finished_at = ? WHERE id = ?", (now(), self._run))
        return Counter(
            dict(database.execute("SELECT kind, count(*) FROM changes WHERE run = ? GROUP BY kind", [self._run]))
        )

    def close(self) -> None:
        self._resources.close()

    def _forget_sightings(self) -> None:
        self._database.execute("DELETE FROM sightings")
        self._database.execute("DELETE FROM seen_again")

    def _as_it_was(self, seen: Sighting) -> int | None:
        """The product whose last sighting was the same in all but its time."""
        asking = "SELECT id FROM addresses JOIN products ON id = product WHERE address = ? AND last_sighting = ?"
        is_there = seen.outcome == Outcome.PRODUCT
        return (
            one(self._database, f"{asking} AND seen_at <= ?", seen.addresses[1], seen.digest, seen.at)
            if is_there
            else None
        )

    def _keep(self, seen: Sighting, product: int | None = None) -> None:
        keeping = "INSERT INTO sightings VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET sighting = ?2, product = ?3"
        self._database.execute(keeping, (seen.source.encode(errors="replace").decode(), seen.to_json(), product))

    def _sightings(self) -> Iterator[tuple[int | None, Sighting]]:
        """Each with its product, if that is known. They may be changed meanwhile."""
        asking, last = f"SELECT rowid, product, sighting FROM sightings WHERE rowid > ? LIMIT {_AT_ONCE}", 0
        while rows := self._database.execute(asking, [last]).fetchall():
            yield from ((product, Sighting.from_json(stored)) for _, product, stored in rows)
            last = rows[-1][0]

    def _identify(self) -> None:
        """By address first, so that a description can only claim a product that is not at its address."""
        with self._database as database:
            database.execute("DELETE FROM met")
            database.execute("INSERT INTO met SELECT product, 1 FROM seen_again")
            reached: dict[str, int] = {}
            for _, seen in self._sightings():
                self._assign(seen, product := known_products.by_address(database, seen))
                if product and seen.outcome == Outcome.PRODUCT and len(set(seen.addresses)) > 1:
                    reached[seen.addresses[1]] = product
            for product, seen in self._sightings():
                if product is None and seen.outcome == Outcome.PRODUCT:
                    led_here = reached.get(seen.addresses[1])  # an old address may redirect to this one
                    self._assign(seen, led_here or known_products.by_description(database, seen))

    def _absorb_variant_pages(self) -> None:
        with self._database as database:
            for product, seen in self._sightings():
                for offer in (offer for offer in seen.offers if product and offer.url and offer.variant):
                    other = known_products.known_at(database, address_key(str(offer.url)))
                    if other and other != product and not one(database, "SELECT 1 FROM met WHERE product = ?", other):
                        self._ledger.absorb(product or 0, other, str(offer.variant))

    def _assign(self, seen: Sighting, product: int | None) -> None:
        meeting = "INSERT INTO met VALUES (?1, ?2) ON CONFLICT DO UPDATE SET is_there = max(is_there, ?2)"
        self._keep(seen, product)
        if product is not None:
            self._database.execute(meeting, (product, seen.outcome != Outcome.GONE))
        if (former := self._displaced(seen, product)) is not None:
            self._database.execute(meeting, (former, False))

    def _displaced(self, seen: Sighting, product: int | None) -> int | None:
        """The product whose address now redirects to another one."""
        asked, reached = seen.addresses
        former = known_products.known_at(self._database, asked) if asked != reached else None
        return former if former != product and seen.outcome == Outcome.PRODUCT else None

    def _is_there(self, product: int) -> bool:
        return bool(one(self._database, "SELECT is_there FROM met WHERE product = ?", product))

    def _withhold_mass_losses(self) -> None:
        """A shop does not drop most of its products or prices overnight. It has changed its pages, or is down."""
        again = self._database.execute(
            "SELECT shop, count(*) FROM seen_again JOIN products ON id = product GROUP BY shop"
        )
        lost, shops = Counter[str](), Counter[str](dict(again))
        for product, seen in self._sightings():
            if product is not None and seen.outcome != Outcome.UNREAD and not self._ledger.is_gone(product):
                is_gone = seen.outcome == Outcome.GONE and not self._is_there(product)
                lacks_price = (
                    seen.outcome != Outcome.GONE and not lowest_price(seen) and self._ledger.has_price(product)
                )
                shops[seen.shop] += 1
                lost[seen.shop] += is_gone or lacks_price
        changed = {shop for shop, count in lost.items() if count >= _FEWEST_LOST and count > _MOST_LOST * shops[shop]}
        with self._database as database:
            for shop in sorted(changed):
                message = (
                    f"{shop or 'The shop'} has changed: {lost[shop]:,} of {shops[shop]:,} products lost their page or"
                    " price at once. None of them counts as gone."
                )
                self.warnings.append(message)
                database.execute("INSERT INTO warnings VALUES (?, ?, ?)", (self._run, shop, message))
            for product, seen in self._sightings() if changed else ():
                if seen.shop in changed and seen.outcome == Outcome.GONE:
                    self._keep(replace(seen, outcome=Outcome.UNREAD), product)

    def _suspect_restocks(self) -> None:
        """A card that has lost its "sold out" may be in stock again. That is a doubt, which its page will settle."""
        with self._database:
            for product, seen in self._sightings():
                offer = seen.offers[0] if seen.read_from == "card" and seen.offers else None
                if product and offer and not offer.availability and self._ledger.is_sold_out(product, offer):
                    suspected = replace(offer, availability="InStock", doubts=(*offer.doubts, "availability"))
                    self._keep(replace(seen, offers=(suspected,)), product)

    def _differences(self, product: int | None, seen: Sighting) -> list[Difference]:
        is_elsewhere = product is not None and seen.outcome == Outcome.GONE and self._is_there(product)
        if product is None or is_elsewhere or self._ledger.is_outdated(product, seen):
            return []
        return list(self._ledger.differences(product, seen))

    def _check_doubts(self, read_again: Read | None) -> None:
        doubted = (pair for pair in self._sightings() if any(found.is_doubtful for found in self._differences(*pair)))
        while batch := list(islice(doubted, _AT_ONCE)):
            if read_again:
                seconds = (sighting_of(result, now()) for result in read_again([seen.source for _, seen in batch]))
                checked = [self._confirmed(*pair, second) for pair, second in zip(batch, seconds, strict=True)]
            else:
                checked = [_without_doubts(seen) for _, seen in batch]
            with self._database:
                for (product, _), seen in zip(batch, checked, strict=True):
                    self._keep(seen, product)

    def _confirmed(self, product: int | None, first: Sighting, second: Sighting) -> Sighting:
        """Doubtful values count only if the second reading has them too. A better way of reading has the last word."""
        is_better = first.read_from != second.read_from and first.read_from != "browser"
        claims = {found.claim for found in self._differences(product, second)}
        claims |= {("availability", offer.variant, offer.availability) for offer in second.offers}
        denied = [
            found for found in self._differences(product, first) if found.is_doubtful and found.claim not in claims
        ]
        if not denied:
            return first
        if second.outcome == Outcome.PRODUCT and is_better and not any(offer.doubts for offer in second.offers):
            return replace(second, source=first.source, limit=first.limit, found_from=first.found_from)
        if first.outcome == Outcome.GONE:
            return replace(first, outcome=Outcome.UNREAD)
        if any(found.kind == "gone" for found in denied):  # a variant, which that reading must have missed
            first, denied = replace(first, variants_from=None), [found for found in denied if found.kind != "gone"]
        offers = (
            replace(offer, **{found.kind: None for found in denied if found.variant == offer.variant})  # type: ignore[arg-type]
            for offer in first.offers
        )
        return replace(first, offers=tuple(offers))

    def _write(self, product: int | None, seen: Sighting) -> None:
        former = self._displaced(seen, product)
        if former is not None and not self._is_there(former):
            self._write(former, Sighting(seen.source, seen.source, seen.at, Outcome.GONE))
        if product is None:  # this run may have added it
            product = known_products.by_address(self._database, seen)
        if product is None and seen.outcome == Outcome.PRODUCT:
            product = self._ledger.add_product(seen)
            differences = [Difference("new", None, None, lowest_price(seen), seen.currency)]
        elif product is not None and self._ledger.is_outdated(product, seen):
            self.outdated += 1
            return
        else:
            differences = self._differences(product, seen)
        if product is not None and (differences or seen.outcome == Outcome.PRODUCT):
            self._ledger.write(product, seen)
        for found in differences:
            row = (self._run, seen.at, found.kind, product, found.variant, found.before, found.after, found.currency)
            self._database.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            self._alerts.queue(self._database, found, seen)


def _without_doubts(seen: Sighting) -> Sighting:
    offers = (replace(offer, **dict.fromkeys(offer.doubts)) for offer in seen.offers)  # type: ignore[arg-type]
    return replace(seen, offers=tuple(offers))
