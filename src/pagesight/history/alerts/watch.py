"""What a run has been told about alerts, and telling its addresses of a run that has failed."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.history.alerts.outbox import Notice, Outbox
from pagesight.history.alerts.recipients import Recipient
from pagesight.history.alerts.rules import Rules
from pagesight.history.database import open_history, temporary_history


@dataclass(frozen=True)
class Alerting:
    recipients: Sequence[Recipient] = ()
    rules: Rules = Rules()  # noqa: RUF009 (a tuple)
    has_digests: bool = True
    job: str = ""  # tells the commands apart that share a history

    def outbox(self, database: sqlite3.Connection, run: int) -> Outbox:
        return Outbox(database, self.recipients, run, has_digests=self.has_digests)

    def of_the_run(self, history: Path, failure: str | None) -> dict[str, Notice]:
        words = f"has failed: {failure}" if failure else "works again."
        return {f"job {self.job}": Notice(failure and "failed", f"The watch in {history.name} {words}")}

    def tell_of_failure(self, history: Path, cause: str) -> None:
        """A history that cannot be written cannot remember that it has been told, so each run then tells again."""
        try:
            self._tell(open_history(history, create=True), history, cause)
        except (PagesightError, sqlite3.Error):
            self._tell(temporary_history(), history, cause)

    def _tell(self, database: sqlite3.Connection, history: Path, cause: str) -> None:
        with closing(database):
            outbox = self.outbox(database, -1)
            with database:
                outbox.tell(self.of_the_run(history, cause))
            outbox.send(only_of_this_run=True)
