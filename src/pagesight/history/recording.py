"""One run's way into the history. Its sightings are gathered, checked, and then written down all at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from pagesight.common.databases import flush
from pagesight.common.files import locked
from pagesight.crawling.unchanged_pages import UnchangedPages
from pagesight.fetching.responses import now
from pagesight.history import health, known_products
from pagesight.history.alerts.rules import ProductNews, limit_in
from pagesight.history.alerts.watch import Alerting
from pagesight.history.database import naming_faults, one, open_history
from pagesight.history.earlier_readings import withhold_unproven_sell_outs
from pagesight.history.gathering import AT_ONCE, Gathering
from pagesight.history.ledger import ARRIVAL, Difference, Ledger, lowest_price
from pagesight.history.second_readings import Read, SecondReadings, keep_corrections
from pagesight.history.sightings import Outcome, Sighting, address_key, sighting_of
from pagesight.history.upheavals import changes_of_currency, withhold_mass_losses
from pagesight.layouts.corrections.file import Correction
from pagesight.layouts.store import LayoutStore
from pagesight.products.stock_words import IN_STOCK
from pagesight.record.result import Result
from pagesight.record.schema import Schema

_BEFORE_ANY_MOVE = 1e9  # percent, as a place in a digest
_MOST_UNFINISHED = 1  # runs in a row. The next run makes up for one kill, but more may be how all of them end


class Recording:
    def __init__(
        self,
        path: Path,
        alerting: Alerting | None = None,
        corrections: Sequence[Correction] = (),
        *,
        resume: bool = False,
        is_of_the_past: bool = False,
    ):
        """With `resume`, what an interrupted run had gathered is kept."""
        self._path, self._alerting, self._is_of_the_past = path, alerting or Alerting(), is_of_the_past
        self.warnings: list[str] = []
        self._currency_changes: list[tuple[str, str]] = []
        self._losses: dict[str, str] = {}  # by shop, the words for one that is too large to believe at once
        self._outdated = 0  # sightings from before what the history has
        with ExitStack() as stack, naming_faults(path):
            stack.enter_context(locked(path))
            self._database = stack.enter_context(closing(open_history(path, create=True)))
            self._ledger, self._gathering = Ledger(self._database), Gathering(self._database)
            self.layouts = LayoutStore(self._database)
            self._begin(corrections, resume=resume)
            self._resources = stack.pop_all()

    @property
    def is_settled(self) -> bool:
        """Whether no loss waits for the next run, and no alert for its address."""
        return not (self._losses or self._outbox.unsent)

    def add(self, result: Result, *, found_from: str | None = None, at: str | None = None) -> None:
        """`at` is the time for a result that has none."""
        seen = replace(self._sighting_of(result, at), found_from=found_from)
        with self._database:
            self._gathering.add(seen, limit_in(result.input, result.source) if self._outbox else None)

    def add_sightings(self, sightings: Iterable[Sighting]) -> None:
        with self._database:
            for seen in sightings:
                self._gathering.add(seen)

    def has_changed(self, result: Result) -> bool:
        """Whether a known product has another price or stock. Nothing is noted."""
        seen = self._sighting_of(result)
        return bool(self._differences(known_products.known_at(self._database, seen.addresses[1]), seen))

    def unchanged_pages(self, reader: str, schema: Schema) -> UnchangedPages:
        return UnchangedPages(self._database, reader, schema)

    def revisit(
        self, starts: Iterable[str], is_wanted: Callable[[str], bool], has_dropped: Callable[[str], bool], read: Read
    ) -> None:
        """Opens the products that earlier crawls from these starts found, and that this one did not meet.

        One that shows no product has gone if the shop `has_dropped` its address from all lists, whatever it says.
        """
        self._gathering.identify()
        self._absorb_variant_pages()
        unmet = (
            "SELECT id, url FROM products WHERE found_from = ? AND NOT is_gone AND id NOT IN (SELECT product FROM met)"
            f" AND id > ? ORDER BY id LIMIT {AT_ONCE}"
        )
        for start in starts:
            last, unlisted = 0, list[str]()
            while rows := self._database.execute(unmet, (start, last)).fetchall():
                for seen in map(self._sighting_of, read([url for _, url in rows if is_wanted(url)])):
                    is_dropped = seen.outcome == Outcome.OTHER and has_dropped(seen.source)
                    self.add_sightings([replace(seen, outcome=Outcome.GONE, is_dropped=True) if is_dropped else seen])
                    unlisted += [seen.url] * (seen.outcome == Outcome.PRODUCT)
                last = rows[-1][0]
            if unlisted:
                told = f"Known products that the crawl did not find, and that are still there: {len(unlisted):,}"
                self.warnings.append(f"{told}, such as {unlisted[0]}. They are watched, but are in no output.")

    def finish(self, read_again: Read | None, shops: Sequence[health.ShopRun] = ()) -> Counter[str]:
        """Gives the number of changes of each kind. A crawl tells how its `shops` went."""
        database = self._database
        shops = self._check(read_again, shops)
        with database:
            self._write_all()
            health.write_health(database, self._run, shops)
            of_the_run = self._alerting.of_the_run(self._path, None)
            self._outbox.tell(of_the_run | {shop.subject: shop.notice for shop in shops})
        self.warnings += self._outbox.send() if not self._is_of_the_past else []
        with database:
            database.execute("UPDATE runs SET finished_at = ? WHERE id = ?", (now(), self._run))
        if not flush(database):
            self.warnings.append(f"Another program is reading {self._path}. Until it stops, copy {self._path}-wal too.")
        counts = database.execute("SELECT kind, count(*) FROM changes WHERE run = ? GROUP BY kind", [self._run])
        return Counter(dict(counts))

    def close(self) -> None:
        self._resources.close()

    def _begin(self, corrections: Sequence[Correction], *, resume: bool) -> None:
        database, self._began = self._database, now()
        last_began = one(database, "SELECT started_at FROM runs ORDER BY id DESC") or ""
        last_finished = one(database, "SELECT max(id) FROM runs WHERE finished_at IS NOT NULL") or 0
        with database:
            self._run = database.execute("INSERT INTO runs (started_at) VALUES (?)", [self._began]).lastrowid or 0
            # A run that was killed while it sent alerts has changes that nobody has been shown.
            for table in ("changes", "health"):
                database.execute(f"UPDATE OR REPLACE {table} SET run = ? WHERE run > ?", (self._run, last_finished))
            self._corrections = keep_corrections(database, corrections)
            self._known_shops = {shop for (shop,) in database.execute("SELECT DISTINCT shop FROM products")}
            if not resume:
                self._gathering.forget()
            if self._began < last_began:
                self._warn("", f"The clock has been set back: the last run began at {last_began}. This one follows it.")
        self._outbox = self._alerting.outbox(database, self._run)
        if (unfinished := self._run - last_finished - 1) > _MOST_UNFINISHED:
            with database:
                self._outbox.tell(self._alerting.of_the_run(self._path, f"its last {unfinished} runs did not finish."))
            self._outbox.send(only_of_this_run=True)

    def _sighting_of(self, result: Result, at: str | None = None) -> Sighting:
        seen = sighting_of(result, at or now())
        if known_products.is_a_stand_in(self._database, seen):
            outcome = Outcome.GONE if seen.apologises else Outcome.OTHER
            seen = Sighting(seen.source, seen.url, seen.at, outcome, seen.read_from)
        return seen if self._is_of_the_past else replace(seen, corrections=self._corrections.get(seen.shop, ""))

    def _warn(self, shop: str, message: str) -> None:
        self.warnings.append(message)
        self._database.execute("INSERT INTO warnings VALUES (?, ?, ?)", (self._run, shop, message))

    def _absorb_variant_pages(self) -> None:
        with self._database as database:
            for product, seen in self._gathering:
                for offer in (offer for offer in seen.offers if product and offer.url and offer.variant):
                    other = known_products.known_at(database, address_key(str(offer.url)))
                    if other and other != product and not self._gathering.is_met(other):
                        self._ledger.absorb(product or 0, other, str(offer.variant))

    def _check(self, read_again: Read | None, shops: Sequence[health.ShopRun]) -> list[health.ShopRun]:
        """Leaves only what is to be believed."""
        database, gathering, ledger = self._database, self._gathering, self._ledger
        gathering.identify()
        shops = shops or health.runs_of_listed_pages(gathering, ledger)
        with database:
            self._losses = withhold_mass_losses(gathering, ledger)
            for shop, message in self._losses.items():
                self._warn(shop, message)
            self._currency_changes = list(changes_of_currency(gathering, ledger))
            self._suspect_restocks()
            if read_again:  # a record from a file may have been made without its variants
                self._name_last_variants()
        second_readings = SecondReadings(database, gathering, self._differences, self._second_sighting, read_again)
        second_readings.check_corrections()
        with database:
            for shop, message in withhold_unproven_sell_outs(gathering, ledger):
                self._warn(shop, message)
        second_readings.check_doubts()
        return [health.with_warnings(database, shop, self._losses) for shop in shops]

    def _name_last_variants(self) -> None:
        for product, seen in self._gathering:
            if (named := self._ledger.with_its_last_variant(product, seen)) is not seen:
                self._gathering.keep(named, product)

    def _second_sighting(self, product: int | None, result: Result) -> Sighting:
        return self._ledger.with_its_last_variant(product, self._sighting_of(result))

    def _suspect_restocks(self) -> None:
        """A card that has lost its "sold out" may be in stock again. That is a doubt, which its page will settle."""
        for product, seen in self._gathering:
            offer = seen.offers[0] if seen.read_from == "card" and seen.offers else None
            if product and offer and not offer.availability and self._ledger.is_sold_out(product, offer):
                suspected = replace(offer, availability=IN_STOCK, doubts=(*offer.doubts, "availability"))
                self._gathering.keep(replace(seen, offers=(suspected,)), product)

    def _is_outdated(self, product: int, seen: Sighting) -> bool:
        """What this run has fetched is the latest, whatever the clock said before."""
        return (self._is_of_the_past or seen.at < self._began) and self._ledger.is_outdated(product, seen)

    def _differences(self, product: int | None, seen: Sighting) -> list[Difference]:
        is_elsewhere = product is not None and seen.outcome == Outcome.GONE and self._gathering.is_there(product)
        if product is None or is_elsewhere or self._is_outdated(product, seen):
            return []
        return [found for found in self._ledger.differences(product, seen) if found[:2] not in seen.misread]

    def _write_all(self) -> None:
        self._database.execute("UPDATE products SET seen_at = at, is_missed = 0 FROM seen_again WHERE id = product")
        for product, seen in self._gathering:
            displaced = self._gathering.displaced(seen, product or known_products.by_address(self._database, seen))
            for former in displaced:
                self._write(former, Sighting(seen.source, seen.source, seen.at, Outcome.GONE))
            if product or not (displaced and known_products.has_a_twin(self._database, seen)):
                self._write(product, seen)
        self._gathering.forget()
        for shop, message in self._currency_changes:
            self._warn(shop, message)
            self._outbox.queue(message, now(), _BEFORE_ANY_MOVE)
        if self._outdated:
            self._warn("", f"{self._outdated:,} records were left out, since the history has later ones.")

    def _write(self, product: int | None, seen: Sighting) -> None:
        product = product or known_products.by_address(self._database, seen)  # this run may have added it
        # What follows an apology is only featured there, or is no longer sold.
        if product is None and seen.outcome == Outcome.PRODUCT and not seen.apologises:
            product = self._ledger.add_product(seen)
            differences = [Difference("new", None, None, lowest_price(seen), seen.currency)]
        elif product is None or self._is_outdated(product, seen):
            self._outdated += product is not None
            return
        else:
            differences = self._differences(product, seen)
        if not (differences or seen.outcome == Outcome.PRODUCT):
            return
        self._ledger.write(product, seen)
        for found in (found for found in differences if found.kind != ARRIVAL):
            row = (self._run, seen.at, found.kind, product, found.variant, found.before, found.after, found.currency)
            self._database.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        if self._outbox:
            limits, is_new = self._gathering.limits_of(seen), seen.shop not in self._known_shops
            for news in ProductNews(self._database, self._alerting.rules, product, seen, limits, is_new).of(
                differences
            ):
                self._outbox.queue(news.message, seen.at, news.size)
