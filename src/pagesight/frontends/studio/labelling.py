"""What a labeller sees and does: the next page, its elements and guesses, and a label for each click."""

import time
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.frontends.studio import quality
from pagesight.frontends.studio.page_view import Point, layout, values_at
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.qualification import QUALIFICATION, QUALIFIED, SPAM, Qualification
from pagesight.frontends.studio.store import PERSON, REFERENCE, RULING, TRIAL, WORK, Label
from pagesight.tree.address import find_xpath, xpath
from pagesight.values import FieldType, read_value

_HELD_SECONDS = 120  # for which a page that one person has open goes last for the others


class Labelling:
    def __init__(self, project: Project):
        self.qualification = Qualification(project)
        self._project, self._store = project, project.store
        self._open: dict[str, tuple[str, float]] = {}  # by person: a page, and since when

    def verdicts(self, page: str | None = None) -> dict[quality.Item, quality.Verdict]:
        rules = self._project.rules
        qualified = self.qualification.qualified() if rules.enabled else ()
        return quality.verdicts(self._store.labels(page), self._store.fields(), rules, qualified)

    def queue(self, author: str) -> list[str]:
        """The pages that need this person, those that the model is least certain of first."""
        verdicts, kinds, rules = self.verdicts(), self._store.fields(), self._project.rules

        def needs(verdict: quality.Verdict | None) -> bool:
            people = [label.author for camp in verdict.camps for label in camp] if verdict else []
            return not (verdict and verdict.final) and author not in people and len(people) < rules.labellers

        rows = self._store.run("SELECT page, min(certainty) AS least FROM guesses GROUP BY page")
        certainty = {row["page"]: row["least"] for row in rows}
        held = {
            page
            for name, (page, since) in list(self._open.items())
            if name != author and time.monotonic() - since < _HELD_SECONDS
        }
        waiting = [page for page in self._store.pages() if any(needs(verdicts.get((page, name))) for name in kinds)]
        return sorted(waiting, key=lambda page: (page in held and not rules.enabled, certainty.get(page, 0)))

    def overview(self, author: str) -> dict[str, Any]:
        verdicts, kinds, standing = self.verdicts(), self._store.fields(), self.qualification.standing(author)
        settled = Counter(page for (page, _), verdict in verdicts.items() if verdict.final)
        known = {reference.page for reference in self.qualification.references()}
        found = {
            "fields": list(kinds.items()),
            "pages": [
                {"id": page, **{key: about[key] for key in ("title", "source", "site")}}
                | {"settled": settled[page], "known": page in known}
                for page, about in self._store.pages().items()
            ],
            "standing": asdict(standing),
            "rules": asdict(self._project.rules),
            "queue": self.queue(author) if standing.stage == QUALIFIED else [],
        }
        if standing.stage == QUALIFICATION:
            found["queue"] = list(filter(None, [self.qualification.known_page(author)]))
        elif standing.stage == SPAM:
            label, _ = self.qualification.spam_item(author)
            found["spam"] = {"page": label.page, "field": label.field, **self._shown(label)}
        return found

    def team(self) -> dict[str, Any]:
        verdicts = self.verdicts()
        disputes = [
            {
                "page": page,
                "field": name,
                "answers": [self._shown(camp[0]) | {"by": [label.author for label in camp]} for camp in verdict.camps],
            }
            for (page, name), verdict in verdicts.items()
            if verdict.is_disputed
        ]
        return {
            "agreement": quality.agreement_rate(verdicts.values()),
            "disputes": disputes,
            "people": self.qualification.people(),
        }

    def open(self, author: str, page: str) -> dict[str, Any]:
        self._open[author] = page, time.monotonic()
        tree = self._project.tree(page)
        return {
            "picture": self._project.picture_path(page).exists(),
            **layout(tree),
            "answers": self.answers(author, page),
        }

    def answers(self, author: str, page: str) -> dict[str, Any]:
        """By field: this person's label, else the settled one, else the model's guess. A team sees no one else's."""
        stage, found = self.qualification.standing(author).stage, {}
        if stage == QUALIFIED:
            for row in self._store.run("SELECT * FROM guesses WHERE page = ?", page):
                node = row["xpath"] and find_xpath(self._project.tree(page), row["xpath"])
                guess = {"node": node, "value": row["text"], "certainty": row["certainty"]}
                found[row["field"]] = guess | {"state": "guess", "by": row["model"]}
            for (_, name), verdict in self.verdicts(page).items():
                if verdict.final:
                    found[name] = self._shown(verdict.final[0]) | {"state": "settled", "by": verdict.final[0].author}
        purposes = (WORK, RULING) if stage == QUALIFIED else (TRIAL,)
        for label in self._store.labels(page):
            if (label.kind, label.author) == (PERSON, author) and label.purpose in purposes:
                found[label.field] = self._shown(label) | {"state": "mine", "by": author}
        return found

    def label(
        self,
        author: str,
        page: str,
        name: str,
        node: int | None,
        *,
        point: Point | None = None,
        reading: int = 0,
        ruling: bool = False,
    ) -> None:
        """`node` is None for "not on this page". `reading` picks among an element's values, and goes round."""
        kinds, tree, stage = self._store.fields(), self._project.tree(page), self.qualification.standing(author).stage
        if name not in kinds:
            raise PagesightError(f"There is no field {name}.")
        if stage != QUALIFIED and (stage != QUALIFICATION or page != self.qualification.known_page(author)):
            raise PagesightError("Pass the tests first.")
        label = Label(
            page, name, PERSON, author, [], [], TRIAL if stage == QUALIFICATION else RULING if ruling else WORK
        )
        if node is not None:
            if not 0 <= node < len(tree) or not tree.is_element[node]:
                raise PagesightError("The page has no such element.")
            if not (values := values_at(tree, kinds[name], node, point)):
                wanted = "date with a year" if kinds[name] == FieldType.DATE else kinds[name]
                raise PagesightError(f"This element shows no {wanted}. N leaves the field unknown.")
            if reading and len(values) == 1:
                raise PagesightError("This element has no other value.")
            shown = [] if kinds[name] == FieldType.ELEMENT else [values[reading % len(values)]]
            label = replace(label, xpaths=[xpath(tree, node)], values=shown)
        self._store.add_labels([label])

    def accept_guesses(self, author: str, page: str) -> None:
        """They become this person's labels, and keep the name of the model that proposed them."""
        tree, kinds, labels = self._project.tree(page), self._store.fields(), []
        for name, answer in self.answers(author, page).items():
            if answer["state"] == "guess" and name in kinds:
                xpaths = [] if answer["node"] is None else [xpath(tree, answer["node"])]
                values = [answer["value"]] if xpaths and kinds[name] != FieldType.ELEMENT else []
                labels.append(Label(page, name, PERSON, author, xpaths, values, accepted_from=answer["by"]))
        self._store.add_labels(labels)

    def make_known(self, author: str, page: str) -> None:
        """This person's answers for the page become what newcomers are tested against."""
        answers = {name: verdict.final[0] for (_, name), verdict in self.verdicts(page).items() if verdict.final}
        answers |= {label.field: label for label in self._store.labels(page, WORK) if label.author == author}
        if missing := self._store.fields().keys() - answers.keys():
            raise PagesightError(f"Label {min(missing)} on this page first.")
        self._store.add_labels(
            [replace(label, kind=PERSON, author=author, purpose=REFERENCE) for label in answers.values()]
        )

    def _shown(self, label: Label) -> dict[str, Any]:
        tree = self._project.tree(label.page)
        node = find_xpath(tree, label.xpaths[0]) if label.xpaths else None
        control = None if node is None or label.values else read_value(tree, FieldType.ELEMENT, node)
        return {"node": node, "value": next(iter(label.values), control and control.value)}
