"""The alerts that wait in a history. Each stays until its address has taken it, so a kill may send one twice."""

import sqlite3
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pagesight.fetching.responses import now
from pagesight.history.alerts.recipients import Recipient
from pagesight.history.alerts.wording import as_text, clipped, digest_of
from pagesight.history.database import one

MOST_APART = 10  # alerts, above which they become one digest

_FAILURES = 5  # in a row, from the oldest on and then from the newest, after which an address is taken to be down


class Alert(NamedTuple):
    id: int
    message: str
    at: str
    run: int | None
    size: float  # of its change, in percent
    is_apart: bool  # it is about a run, or its address refused it while it took others


class Notice(NamedTuple):
    trouble: str | None  # None, once all is well again
    message: str


class Outbox:
    def __init__(
        self, database: sqlite3.Connection, recipients: Sequence[Recipient], run: int = 0, *, has_digests: bool = True
    ):
        self._database, self._run, self._has_digests = database, run, has_digests
        salt = one(database, "SELECT salt FROM salt")
        digests = [recipient.digests(salt) for recipient in recipients]
        self._recipients = {alone: recipient for (alone, _), recipient in zip(digests, recipients, strict=True)}
        self._move([(as_typed, alone) for alone, as_typed in digests if alone != as_typed])

    def __bool__(self) -> bool:
        return bool(self._recipients)

    @property
    def unsent(self) -> int:
        return sum(map(self._count, self._recipients))

    def queue(self, message: str, at: str, size: float = 0) -> None:
        for recipient in self._recipients:
            self._queue(recipient, message, at, size, is_apart=False)

    def tell(self, notices: Mapping[str, Notice]) -> None:
        """By their subjects. An address gets those that differ from the last that it got, all in one message."""
        for recipient in self._recipients:
            asking = "SELECT subject, trouble FROM troubles WHERE recipient = ?"
            told = dict(self._database.execute(asking, [recipient]))
            news = {subject: notice for subject, notice in notices.items() if notice.trouble != told.get(subject)}
            rows = [(recipient, subject, notice.trouble) for subject, notice in news.items()]
            self._database.executemany("REPLACE INTO troubles VALUES (?, ?, ?)", rows)
            if news:
                self._queue(recipient, "\n".join(notice.message for notice in news.values()), now(), 0, is_apart=True)

    def adopt_all(self) -> None:
        """Those that wait for other addresses then wait for these."""
        others = self._database.execute("SELECT DISTINCT recipient FROM alerts").fetchall()
        self._move([(other, one) for (other,) in others if other not in self._recipients for one in self._recipients])

    def send(self, *, only_of_this_run: bool = False) -> list[str]:
        """Gives warnings."""
        warnings = []
        for digest, recipient in self._recipients.items():
            asking = "SELECT id, message, at, run, size, is_apart FROM alerts WHERE recipient = ? ORDER BY id"
            alerts = list(map(Alert._make, self._database.execute(asking, [digest])))
            self._send_to(recipient, [alert for alert in alerts if alert.run == self._run or not only_of_this_run])
            if left := self._count(digest):
                warnings.append(
                    f"Alert address {recipient.place} did not take {left:,} of its alerts. They wait for the next run."
                )
        if stranded := one(self._database, "SELECT count(*) FROM alerts") - self.unsent:
            warnings.append(
                f"{stranded:,} earlier alerts wait for an address that this run was not given."
                " `pagesight alerts HISTORY` shows them, and has --send and --drop."
            )
        return warnings

    def _send_to(self, recipient: Recipient, alerts: list[Alert]) -> None:
        together = sorted((alert for alert in alerts if not alert.is_apart), key=lambda alert: -alert.size)
        if self._has_digests and len(together) > MOST_APART:
            # A refusal may be of one of them. If the first alone is taken, the address is not down.
            is_sent = self._deliver(recipient, together) or (
                self._deliver(recipient, together[:1]) and self._deliver(recipient, together[1:])
            )
            alerts = [alert for alert in alerts if (alert.is_apart or not is_sent) and self._is_waiting(alert)]
        self._send_apart(recipient, alerts)

    def _send_apart(self, recipient: Recipient, alerts: list[Alert]) -> None:
        waiting, refused, in_a_row = deque(alerts), [], 0
        while waiting and in_a_row < 2 * _FAILURES:
            alert = waiting.popleft()
            in_a_row = 0 if self._deliver(recipient, [alert]) else in_a_row + 1
            refused += [alert.id] * bool(in_a_row)
            if in_a_row == _FAILURES:
                waiting.reverse()
        if len(refused) < len(alerts) - len(waiting):
            with self._database:
                self._database.executemany("UPDATE alerts SET is_apart = 1 WHERE id = ?", zip(refused))

    def _deliver(self, recipient: Recipient, alerts: Sequence[Alert]) -> bool:
        messages, limit = [as_text(self._dated(alert)) for alert in alerts], recipient.longest_message
        if not recipient.takes(digest_of(messages, limit) if messages[1:] else clipped(messages[0], limit)):
            return False
        with self._database:
            self._database.executemany("DELETE FROM alerts WHERE id = ?", ((alert.id,) for alert in alerts))
        return True

    def _dated(self, alert: Alert) -> str:
        return alert.message if alert.run == self._run else f"Seen on {alert.at[:10]}: {alert.message}"

    def _queue(self, recipient: str, message: str, at: str, size: float, *, is_apart: bool) -> None:
        adding = "INSERT INTO alerts (recipient, message, at, run, size, is_apart) VALUES (?, ?, ?, ?, ?, ?)"
        self._database.execute(adding, (recipient, message, at, self._run, size, is_apart))

    def _move(self, moves: Sequence[tuple[str, str]]) -> None:
        """Each is from one recipient to another, which may already have the same alert."""
        copying = """
            INSERT INTO alerts (recipient, message, at, run, size, is_apart)
            SELECT ?2, message, at, run, size, is_apart FROM alerts WHERE recipient = ?1
            AND (message, at) NOT IN (SELECT message, at FROM alerts WHERE recipient = ?2) ORDER BY id"""
        with self._database:
            self._database.executemany(copying, moves)
            self._database.executemany("DELETE FROM alerts WHERE recipient = ?", (move[:1] for move in moves))

    def _count(self, recipient: str) -> int:
        return one(self._database, "SELECT count(*) FROM alerts WHERE recipient = ?", recipient)

    def _is_waiting(self, alert: Alert) -> bool:
        return bool(one(self._database, "SELECT 1 FROM alerts WHERE id = ?", alert.id))
