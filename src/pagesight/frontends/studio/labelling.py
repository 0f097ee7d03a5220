"""What a labeller sees and does: the next page, its elements and guesses, and a label for each click."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.frontends.studio import quality
from pagesight.frontends.studio.label import PERSON, REFERENCE, RULING, TRIAL, WORK, Label
from pagesight.frontends.studio.members import Member, members_of, read_members, toggled
from pagesight.frontends.studio.page_view import Click, layout, members_like, values_at
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.qualification import QUALIFICATION, QUALIFIED, SPAM, Qualification
from pagesight.page import RenderTree
from pagesight.page.address import find_xpath, xpath
from pagesight.record.schema import FieldSpec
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
        kinds = {name: spec.type for name, spec in self._store.fields().items()}
        return quality.verdicts(self._store.labels(page), kinds, rules, qualified)

    def settled(self) -> set[quality.Item]:
        return {item for item, verdict in self.verdicts().items() if verdict.final}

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
        rules, aside = self._project.rules, self._store.set_aside() if standing.stage == QUALIFIED else {}
        fitting = rules.for_a_team_of(len(self.qualification.qualified())) if rules.enabled else rules
        found = {
            "fields": [(name, str(spec)) for name, spec in kinds.items()],
            "disputes": sum(verdict.is_disputed for verdict in verdicts.values()),
            "has_scores": bool(self._store.setting("training")),
            "pages": [
                {"id": page, **{key: about[key] for key in ("title", "source", "site")}}
                | {"settled": settled[page], "known": page in known}
                | {"awaits": quality.awaited({name: verdicts.get((page, name)) for name in kinds}, rules)}
                | {"set_aside": {name: aside[page, name] for name in kinds if (page, name) in aside}}
                for page, about in self._store.pages().items()
            ],
            "standing": asdict(standing),
            "rules": asdict(rules),
            "fitting_rules": None if fitting == rules else asdict(fitting),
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
        rulings = [
            {"page": page, "field": name, "by": verdict.final[0].author, **self._shown(verdict.final[0])}
            for (page, name), verdict in verdicts.items()
            if verdict.final and verdict.final[0].purpose == RULING
        ]
        return {
            "rulings": rulings,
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
        """By field: the label that counts, else this person's, else the model's guess. A newcomer sees only theirs."""
        stage, found = self.qualification.standing(author).stage, {}
        mine = self._labels_by(author, page, WORK if stage == QUALIFIED else TRIAL)
        for name, (guess, certainty) in self._guesses(author, page).items() if stage == QUALIFIED else ():
            found[name] = self._shown(guess) | {"state": "guess", "certainty": certainty}
        for name, label in mine.items():
            found[name] = self._shown(label) | {"state": "waiting" if stage == QUALIFIED else "trial"}
        for (_, name), verdict in self.verdicts(page).items() if stage == QUALIFIED else ():
            if verdict.final:
                counted, kind = verdict.final[0], self._store.fields()[name].type
                is_outweighed = name in mine and not quality.agree(kind, mine[name], counted)
                found[name] = self._shown(counted) | {
                    "state": "settled",
                    "by": [label.author for label in verdict.final],
                    "purpose": counted.purpose,
                    "outweighed": self._shown(mine[name]) if is_outweighed else None,
                }
        return found

    def label(self, author: str, page: str, name: str, click: Click, *, ruling: bool = False) -> None:
        """On a known page or a ruling, a label corrects that, since it would not count beside it."""
        specs, stage = self._store.fields(), self.qualification.standing(author).stage
        if name not in specs:
            raise PagesightError(f"There is no field {name}.")
        if stage != QUALIFIED and (stage != QUALIFICATION or page != self.qualification.known_page(author)):
            raise PagesightError("Pass the tests first.")
        earlier = {label.purpose for label in self._store.labels(page) if label.field == name}
        if stage == QUALIFICATION:
            purposes = [TRIAL]
        else:
            purposes = [RULING if ruling or RULING in earlier else WORK, *earlier & {REFERENCE}]
        is_an_edit = specs[name].has_members and (click.toggles or click.members)
        place = self._edited(author, page, name, click) if is_an_edit else self._read(page, specs[name], click)
        self._store.add_labels([Label(page, name, PERSON, author, *place, purpose) for purpose in purposes], author)

    def confirm_ruling(self, author: str, page: str, name: str) -> None:
        """In a dispute, this person's label becomes the ruling."""
        if (verdict := self.verdicts(page).get((page, name))) and not verdict.final:
            if not (mine := self._labels_by(author, page, WORK).get(name)):
                raise PagesightError(f"Click the right {name}, or press X if it is not on this page.")
            self._store.add_labels([replace(mine, purpose=RULING, imported=False, made_at="")], author)

    def accept_guesses(self, author: str, page: str, seen: Mapping[str, Any]) -> None:
        """They become this person's labels. `seen` has the value of each that was on the screen."""
        guessed = {name for name, answer in self.answers(author, page).items() if answer["state"] == "guess"}
        guesses = [guess for name, (guess, _) in self._guesses(author, page).items() if name in guessed]
        if any(seen.get(guess.field, ...) != self._shown(guess)["value"] for guess in guesses):
            raise PagesightError("The guesses have changed meanwhile. Look at them again.")
        self._store.add_labels(guesses, author)

    def make_known(self, author: str, page: str) -> None:
        """What the screen shows of the page becomes what newcomers are tested against."""
        counted = {name: verdict.final[0] for (_, name), verdict in self.verdicts(page).items() if verdict.final}
        answers = self._labels_by(author, page, WORK) | counted
        if missing := self._store.fields().keys() - answers.keys():
            raise PagesightError(f"Label {min(missing)} on this page first.")
        as_mine = {"kind": PERSON, "author": author, "purpose": REFERENCE, "imported": False, "made_at": ""}
        self._store.add_labels([replace(label, **as_mine) for label in answers.values()], author)  # type: ignore[arg-type]

    def _labels_by(self, author: str, page: str, purpose: str) -> dict[str, Label]:
        labels = self._store.labels(page, purpose)
        return {label.field: label for label in labels if (label.kind, label.author) == (PERSON, author)}

    def _guesses(self, author: str, page: str) -> dict[str, tuple[Label, float]]:
        """Each as the label that it would be, with the model's certainty."""
        specs, found = self._store.fields(), {}
        for row in self._store.run("SELECT * FROM guesses WHERE page = ?", page):
            if spec := specs.get(name := row["field"]):
                xpaths = [row["xpath"]] if row["xpath"] else []
                has_value = xpaths and spec != FieldSpec(FieldType.ELEMENT)
                values = (json.loads(row["text"]) if spec.many else [row["text"]]) if has_value else []
                guess = Label(page, name, PERSON, author, xpaths, values, WORK, row["model"], is_list=spec.has_members)
                found[name] = guess, row["certainty"]
        return found

    def _read(self, page: str, spec: FieldSpec, click: Click) -> tuple[list[str], list[str]]:
        """The XPaths and values that a click means."""
        tree, node = self._project.tree(page), click.node
        if node is None:
            return [], []
        _check_elements(tree, [node, click.other or node])
        if click.other and spec.has_members:
            readings = (read_value(tree, spec.type, member) for member in members_like(tree, click.other, node))
            if members := list(filter(None, readings)):
                return [xpath(tree, member.node) for member in members], [str(member.value) for member in members]
        if not (values := values_at(tree, spec.type, node, click.point)):
            raise PagesightError(f"This element shows no {spec.type}. N leaves the field unknown.")
        if click.reading and len(values) == 1:
            raise PagesightError("This element has no other value.")
        is_control = spec == FieldSpec(FieldType.ELEMENT)
        return [xpath(tree, node)], [] if is_control else [values[click.reading % len(values)]]

    def _edited(self, author: str, page: str, name: str, click: Click) -> tuple[list[str], list[str]]:
        """The XPaths and values of the list that this person sees, after the click."""
        tree, kind = self._project.tree(page), self._store.fields()[name].type
        _check_elements(tree, click.members or [click.node or 0])
        if click.members:
            members = read_members(tree, kind, click.members)
        else:
            shown = self.answers(author, page).get(name, {})
            before = list(map(Member, shown.get("nodes", ()), shown.get("values", ())))
            members = toggled(tree, kind, before, click.node or 0)
        return [xpath(tree, member.node) for member in members], [member.value for member in members]

    def _shown(self, label: Label) -> dict[str, Any]:
        tree, values = self._project.tree(label.page), label.values if label.is_list else label.values[:1]
        if label.is_list:
            members = members_of(tree, self._store.fields()[label.field].type, label.xpaths, values)
            nodes: list[int | None] = [member.node for member in members]
        else:
            nodes = [find_xpath(tree, path) for path in label.xpaths[:1]]
        node = next(iter(nodes), None)
        control = None if node is None or values else read_value(tree, FieldType.ELEMENT, node)
        value = " · ".join(values) or (control and control.value)
        return {"node": node, "nodes": nodes, "value": value, "values": values, "members": len(values) * label.is_list}


def _check_elements(tree: RenderTree, nodes: Iterable[int]) -> None:
    if not all(0 <= node < len(tree) and tree.is_element[node] for node in nodes):
        raise PagesightError("The page has no such element.")
