"""Families of links that keep giving nothing, such as each product's review form or its page to print."""

import sqlite3
from collections.abc import Iterator

from pagesight.crawling.task import Task
from pagesight.crawling.visit import Kind
from pagesight.products.identity import digest
from pagesight.values.addresses import shape_of

TABLES = "CREATE TABLE families (family BLOB PRIMARY KEY, tried INTEGER, has_given INTEGER) WITHOUT ROWID;"

_BY_LABEL, _BY_SHAPE = 3, 20  # pages of a family that has given nothing, after which it is left


class LinkFamilies:
    def __init__(self, database: sqlite3.Connection):
        self._database = database

    def is_worth_a_try(self, task: Task) -> bool:
        """It counts as tried from now on."""
        families = dict(_families(task)) if task.kind >= Kind.CATEGORY else {}
        if any(self._is_spent(family, tries) for family, tries in families.items() if tries):
            return False
        trying = "INSERT INTO families VALUES (?, 1, 0) ON CONFLICT DO UPDATE SET tried = tried + 1"
        self._database.executemany(trying, ([family] for family in families))
        return True

    def note_gift(self, task: Task) -> bool:
        """For a page that has given something. Gives whether others of its family may have been left."""
        was_left = any(self._is_spent(family, tries or _BY_SHAPE) for family, tries in _families(task))
        giving = "INSERT INTO families VALUES (?, 0, 1) ON CONFLICT DO UPDATE SET has_given = 1"
        self._database.executemany(giving, ([family] for family, _ in _families(task)))
        return was_left

    def _is_spent(self, family: bytes, tries: int) -> bool:
        asking = "SELECT 1 FROM families WHERE family = ? AND tried >= ? AND NOT has_given"
        return bool(self._database.execute(asking, (family, tries)).fetchone())


def _families(task: Task) -> Iterator[tuple[bytes, int]]:
    """Each with the tries that such a link gives it, or 0 for no limit. Categories may share a shape with anything."""
    if task.label:
        yield digest((task.shop, task.label)), _BY_LABEL
    if shape := shape_of(task.url):
        yield digest((task.shop, "shape", shape)), _BY_SHAPE * (task.kind >= Kind.OTHER)
