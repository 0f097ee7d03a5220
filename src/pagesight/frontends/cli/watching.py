"""`--history` and its alerts, for the commands that read pages."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options

if TYPE_CHECKING:
    from pagesight.history.recording import Read, Recording
    from pagesight.reading.engine import Engine
    from pagesight.sources.requests import Request


@dataclass(frozen=True)
class Watch:
    history: Path
    addresses: list[str] = field(repr=False)
    below: Decimal | None
    drop: Decimal | None
    restock: bool

    def fields(self, asked: str | None) -> str | None:
        """With those that tell products and variants apart."""
        from pagesight.history.sightings import NEEDED

        return asked and ",".join([asked, *NEEDED])

    def begin(self, stack: ExitStack, engine: "Engine", rows: Iterable["Request"] = (), *, resume: bool) -> "Recording":
        from pagesight.history.alerts import LIMIT_COLUMN, Alerts
        from pagesight.history.recording import Recording

        if not engine.schema.is_product:
            raise PagesightError("--history is for products, and this model has other fields.")
        typed = ((row.name, row.columns.get(LIMIT_COLUMN)) for row in (rows if self.addresses else ()))
        limits = sum(bool(_amount(limit, f"The {LIMIT_COLUMN} of {name}")) for name, limit in typed if limit)
        if self.addresses and not (limits or self.below or self.drop is not None or self.restock):
            raise PagesightError(f"--alert needs --below, --drop, --restock, or a list with the column {LIMIT_COLUMN}.")
        alerts = Alerts(self.addresses, self.below, self.drop, self.restock)
        return stack.enter_context(closing(Recording(self.history, alerts, resume=resume)))

    def finish(self, recording: "Recording", read_again: "Read") -> None:
        counts = recording.finish(read_again)
        tell_changes(self.history, counts, recording.warnings)


def tell_changes(name: Path, counts: Counter[str], warnings: Iterable[str]) -> None:
    told = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
    shared.messages.print(shared.inert(f"Changes in {name}: {told or 'none'}"))
    for warning in warnings:
        shared.warn(warning)


def watching(
    history: Annotated[Path | None, typer.Option(metavar="FILE", help="Note what changed in this SQLite file.")] = None,
    alert: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", envvar="PAGESIGHT_ALERT", help="An Apprise address to alert; may be repeated."),
    ] = None,
    below: Annotated[str | None, typer.Option(metavar="PRICE", help="Alert when a price falls below this.")] = None,
    drop: Annotated[str | None, typer.Option(metavar="PERCENT", help="Alert when a price falls by this much.")] = None,
    restock: Annotated[bool, typer.Option("--restock", help="Alert when something is in stock again.")] = False,
) -> Options:
    if (below or drop or restock) and not (history and alert):
        raise PagesightError("--below, --drop and --restock need --history and --alert.")
    amounts = [_amount(typed, option) if typed else None for typed, option in ((below, "--below"), (drop, "--drop"))]
    return {"watch": history and Watch(history, list(dict.fromkeys(alert or [])), amounts[0], amounts[1], restock)}


def _amount(typed: str, what: str) -> Decimal:
    from pagesight.values.numbers import parse_typed_amount

    if (amount := parse_typed_amount(typed)) is None:
        raise PagesightError(f"{what} must be a number, not {typed!r}.")
    return amount
