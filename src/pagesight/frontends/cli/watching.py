"""`--history` and its alerts, for the commands that read pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options

if TYPE_CHECKING:
    from pagesight.crawling.summary import ShopSummary
    from pagesight.history.alerts.watch import Alerting
    from pagesight.history.recording import Recording
    from pagesight.history.second_readings import Read
    from pagesight.reading.engine import Engine
    from pagesight.sources.requests import Request

Addresses = Annotated[
    list[str] | None,
    typer.Option(
        "--alert", metavar="URL", envvar="PAGESIGHT_ALERT", help="An Apprise address to alert; may be repeated."
    ),
]
NoDigest = Annotated[bool, typer.Option("--no-digest", help="Send each alert apart, also when there are over ten.")]


@dataclass
class Watch:
    history: Path
    alerting: "Alerting"

    def fields(self, asked: str | None) -> str | None:
        """With those that tell products and variants apart."""
        from pagesight.history.sightings import NEEDED

        return asked and ",".join([asked, *NEEDED])

    @contextmanager
    def telling_of_failure(self, sources: Sequence[str]) -> Iterator[None]:
        """Nobody watches a run from cron. Whoever presses Ctrl-C knows."""
        from pagesight.products.identity import digest

        self.alerting = replace(self.alerting, job=digest(list(map(without_credentials, sources))).hex())
        try:
            yield
        except (Exception, SystemExit) as error:
            if self.alerting.recipients:
                self.alerting.tell_of_failure(self.history, _cause(error))
            raise

    def begin(self, stack: ExitStack, engine: "Engine", rows: Iterable["Request"] = (), *, resume: bool) -> "Recording":
        from pagesight.history.alerts.rules import LIMIT_COLUMN, Rules, limit_in
        from pagesight.history.recording import Recording

        if not engine.schema.is_product:
            raise PagesightError("--history is for products, and this model has other fields.")
        if self.alerting.recipients:
            limits = sum(bool(limit_in(row.columns, row.name)) for row in rows)
            if not limits and self.alerting.rules == Rules():
                rules = f"--drop, --rise, --below, --restock, --any-change or a list's column {LIMIT_COLUMN}"
                shared.warn(f"Without {rules}, only a run that fails gives an alert.")
        recording = Recording(self.history, self.alerting, engine.reader.corrections, resume=resume)
        return stack.enter_context(closing(recording))

    def finish(self, recording: "Recording", read_again: "Read", summaries: Iterable["ShopSummary"] = ()) -> bool:
        """Gives whether nothing waits for the next run."""
        from pagesight.history.health import ShopRun

        counts = recording.finish(read_again, [ShopRun(one.start, one.products, one.gaps) for one in summaries])
        tell_changes(self.history, counts, recording.warnings)
        return recording.is_settled


def tell_changes(name: Path, counts: Counter[str], warnings: Iterable[str]) -> None:
    told = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
    shared.messages.print(shared.inert(f"Changes in {name}: {told or 'none'}"))
    for warning in warnings:
        shared.warn(warning)


def watching(
    history: Annotated[Path | None, typer.Option(metavar="FILE", help="Note what changed in this SQLite file.")] = None,
    alert: Addresses = None,
    below: Annotated[str | None, typer.Option(metavar="PRICE", help="Alert when a price falls below this.")] = None,
    drop: Annotated[str | None, typer.Option(metavar="PERCENT", help="Alert when a price falls by this much.")] = None,
    rise: Annotated[str | None, typer.Option(metavar="PERCENT", help="Alert when a price rises by this much.")] = None,
    restock: Annotated[bool, typer.Option("--restock", help="Alert when something is in stock again.")] = False,
    any_change: Annotated[bool, typer.Option("--any-change", help="Alert on every change.")] = False,
    no_digest: NoDigest = False,
) -> Options:
    if (below or drop or rise or restock or any_change) and not (history and alert):
        raise PagesightError("--below, --drop, --rise, --restock and --any-change need --history and --alert.")
    if not history:
        return {"watch": None}
    from pagesight.history.alerts.recipients import recipients_at
    from pagesight.history.alerts.rules import Rules
    from pagesight.history.alerts.watch import Alerting

    rules = Rules(_amount(below, "--below"), _amount(drop, "--drop"), _amount(rise, "--rise"), restock, any_change)
    return {"watch": Watch(history, Alerting(recipients_at(alert or []), rules, not no_digest))}


def _amount(typed: str | None, option: str) -> Decimal | None:
    from pagesight.values.numbers import parse_typed_amount

    if typed and (amount := parse_typed_amount(typed)) is None:
        raise PagesightError(f"{option} must be a number, not {typed!r}.")
    return amount if typed else None


def _cause(error: BaseException) -> str:
    """The words of an unforeseen error might hold a secret."""
    if isinstance(error, PagesightError | OSError):
        return without_credentials(str(error))
    return "it was stopped." if isinstance(error, SystemExit) else f"it ended with {type(error).__name__}."
