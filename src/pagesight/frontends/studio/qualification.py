"""The two tests that a labeller passes before their labels count: known pages, and spotting spoiled labels."""

import random
from dataclasses import dataclass, replace
from typing import Any

from pagesight.frontends.studio.label import REFERENCE, TRIAL, Label
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import agree
from pagesight.page.address import xpath
from pagesight.training.datasets.labelling.matching import readings

QUALIFICATION, SPAM, QUALIFIED, FAILED = "qualification", "spam", "qualified", "failed"
_PASSED = "passed"


@dataclass(frozen=True)
class Standing:
    stage: str
    done: int = 0
    total: int = 0


class Qualification:
    def __init__(self, project: Project):
        self._project, self._store = project, project.store

    def standing(self, author: str) -> Standing:
        """A pass holds, however the tests change later. A test is cut down to the known pages that there are."""
        rules = self._project.rules
        if not rules.enabled or self._answers(author, _PASSED) or self._has_made_a_known_page(author):
            return Standing(QUALIFIED)
        pages = len({reference.page for reference in self.references()} | self._answers(author, QUALIFICATION).keys())
        items = rules.spam_items if self._spoilable() else min(rules.spam_items, len(self._answers(author, SPAM)))
        for test, total, share in (
            (QUALIFICATION, min(rules.known_pages, pages), rules.known_right / max(1, rules.known_pages)),
            (SPAM, items, rules.spam_share),
        ):
            answers = list(self._answers(author, test).values())[:total]
            if len(answers) < total:
                return Standing(test, len(answers), total)
            if sum(answers) < share * total - 1e-9:
                return Standing(FAILED, sum(answers), total)
        self.let_pass(author)
        return Standing(QUALIFIED)

    def let_pass(self, author: str) -> None:
        self._record(author, _PASSED, "", True)

    def people(self) -> dict[str, dict[str, Any]]:
        names = self._store.run("SELECT author FROM labels WHERE kind = 'person' UNION SELECT author FROM checks")
        return {
            name: {
                "stage": self.standing(name).stage,
                **{
                    test: [sum(answers.values()), len(answers)]
                    for test in (QUALIFICATION, SPAM)
                    if (answers := self._answers(name, test))
                },
            }
            for name in (row["author"] for row in names)
        }

    def qualified(self) -> set[str]:
        return {name for name, person in self.people().items() if person["stage"] == QUALIFIED}

    def references(self) -> list[Label]:
        """The latest for each page and field."""
        return list({(label.page, label.field): label for label in self._store.labels(purpose=REFERENCE)}.values())

    def known_page(self, author: str) -> str | None:
        """The next one of this person's test."""
        left = {reference.page for reference in self.references()} - self._answers(author, QUALIFICATION).keys()
        return min(left, key=lambda page: random.Random(f"{author} {page}").random(), default=None)

    def hand_in(self, author: str, page: str) -> None:
        """A known page is right if all its fields are."""
        labels, kinds = self._store.labels(page), self._store.fields()
        given = {label.field: label for label in labels if (label.author, label.purpose) == (author, TRIAL)}
        right = {reference.field: reference for reference in labels if reference.purpose == REFERENCE}
        is_right = all(
            name in given and agree(kinds[name].type, given[name], reference) for name, reference in right.items()
        )
        self._record(author, QUALIFICATION, page, is_right)

    def spam_item(self, author: str) -> tuple[Label, bool]:
        """The next label to judge, and whether it is right. About half are spoiled by moving them to a rival."""
        chance = random.Random(f"{author} {len(self._answers(author, SPAM))}")
        right = chance.choice(self._spoilable())
        tree, kind = self._project.tree(right.page), self._store.fields()[right.field].type
        rivals = (
            replace(right, xpaths=[xpath(tree, reading.node)], values=[str(reading.value)])
            for reading in readings(tree, kind, longest=200)[:300]
            if tree.box[reading.node, 2:].all()
        )
        spoiled = [rival for rival in rivals if not agree(kind, rival, right)]
        return (chance.choice(spoiled), False) if spoiled and chance.random() < 0.5 else (right, True)

    def answer_spam_item(self, author: str, says_right: bool) -> None:
        _, is_right = self.spam_item(author)
        self._record(author, SPAM, str(len(self._answers(author, SPAM))), says_right == is_right)

    def start_again(self, author: str) -> None:
        with self._store.transaction() as database:
            database.execute("DELETE FROM checks WHERE author = ?", (author,))
            database.execute("UPDATE labels SET undone = 1 WHERE author = ? AND purpose = ?", (author, TRIAL))

    def _spoilable(self) -> list[Label]:
        return [reference for reference in self.references() if reference.xpaths and not reference.is_list]

    def _has_made_a_known_page(self, author: str) -> bool:
        """Even one that has since been removed."""
        return bool(self._store.run("SELECT 1 FROM labels WHERE author = ? AND purpose = ?", author, REFERENCE))

    def _answers(self, author: str, test: str) -> dict[str, int]:
        rows = self._store.run("SELECT * FROM checks WHERE author = ? AND test = ? ORDER BY rowid", author, test)
        return {row["item"]: row["passed"] for row in rows}

    def _record(self, author: str, test: str, item: str, passed: bool) -> None:
        self._store.run("INSERT OR IGNORE INTO checks VALUES (?, ?, ?, ?)", author, test, item, passed)
