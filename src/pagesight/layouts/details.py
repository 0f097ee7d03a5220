"""A product's stock, facts and lists. A fact or a list with an unsettled question goes to its ranker alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pagesight.fields.assembly import assemble
from pagesight.fields.lists import ListPool
from pagesight.fields.mentions import ORIGINS, Mention
from pagesight.fields.product.availability import shown_notices
from pagesight.fields.product.declaration import product_field
from pagesight.layouts.paths import Paths, number_of, wording
from pagesight.layouts.rules import Rules
from pagesight.layouts.votes import NO, YES, Misfit, Verdict, Vote
from pagesight.page import Flow, RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Table
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.values import plain
from pagesight.values.members import identity

STOCK = "availability"

_DETAIL_WEIGHT = 0.5  # the model is less steady on details, so they need twice the pages
_KEYED_BY_CONTEXT = ("text", "label", "address", "named element")  # the keys of these mentions differ between products
_SURE = 9.0  # log odds
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "summary", "button")


class Unsettled(Exception):
    pass


def detail_votes(
    subject: Subject, field: str, spec: FieldSpec, chosen: Candidate | None, places: Mapping[str, Iterable[int]]
) -> Iterator[Vote]:
    if spec.has_members:
        return _list_votes(subject.tree, field, spec.type, chosen, places)
    return _stock_votes(subject, chosen) if field == STOCK else _fact_votes(subject, field, chosen)


def recall_detail(subject: Subject, field: str, spec: FieldSpec, rules: Rules) -> Candidate | None:
    """Raises `Unsettled` where only its ranker can tell."""
    if field not in rules.fields:
        raise Unsettled
    if spec.has_members:
        return _recall_list(subject.tree, field, spec.type, rules)
    return _recall_stock(subject, rules) if field == STOCK else _recall_fact(subject, field, rules)


def _states(subject: Subject) -> tuple[str, list[Candidate]]:
    """The question is all the evidence: each notice with its place, the button, the markup and the variants."""
    tree, find = subject.tree, product_field(STOCK).candidates
    states = find(subject) if find else []
    notices = {(Paths.of(tree)[node], wording(Flow.of(tree).text_of(node))) for _, node, _ in shown_notices(subject)}
    signs = [sorted([*state.words, *filter(state.features.get, state.features)]) for state in states]
    return f"{number_of(signs, sorted(notices)):x}", states


def _stock_votes(subject: Subject, chosen: Candidate | None) -> Iterator[Vote]:
    """Markup that agrees counts as a page."""
    question, _ = _states(subject)
    is_borne_out = chosen and chosen.features["declared"]
    yield Vote(STOCK, question, chosen.value if chosen else NO, chosen.score if chosen else 0, 2 if is_borne_out else 1)


def _recall_stock(subject: Subject, rules: Rules) -> Candidate | None:
    question, states = _states(subject)
    if not (verdict := rules.verdict(STOCK, question)):
        raise Misfit("other signs of stock")
    return next((state.scored(verdict.score) for state in states if state.value == verdict.answer), None)


def _mentions(subject: Subject, field: str) -> dict[str, tuple[Any, Mention]]:
    """By question, which is where and under which key each stands."""
    if not (find := product_field(field).mentions):
        raise Unsettled
    paths, earlier, found = Paths.of(subject.tree), Counter[str](), {}
    for value, mention in find(subject):
        key = "" if mention.generator in _KEYED_BY_CONTEXT else mention.key[-60:].lower()
        source = f"{mention.generator} {paths[mention.node or 0]:x} {key}"
        found[f"{source} {min(earlier[source], 9)}"] = value, mention
        earlier[source] += 1
    return found


def _fact_votes(subject: Subject, field: str, chosen: Candidate | None) -> Iterator[Vote]:
    for question, (value, _) in _mentions(subject, field).items() if product_field(field).mentions else ():
        if chosen and plain(value) == plain(chosen.value):
            yield Vote(field, question, YES, chosen.score, _DETAIL_WEIGHT)
        else:
            yield Vote(field, question, NO, 0, _DETAIL_WEIGHT)


def _recall_fact(subject: Subject, field: str, rules: Rules) -> Candidate | None:
    tree, found = subject.tree, _mentions(subject, field)
    verdicts = {question: rules.verdict(field, question) for question in found}
    scores = {question: verdict.score for question, verdict in verdicts.items() if verdict and verdict.answer == YES}
    values = {plain(found[question][0]) for question in scores}
    if len(values) > 1 or (not values and None in verdicts.values()):
        raise Unsettled
    if not values:
        return None
    # As in the model, the value's place is that of its most direct mention.
    copies = (pair for pair in found.values() if plain(pair[0]) in values)
    value, mention = min(copies, key=lambda pair: (list(ORIGINS).index(pair[1].generator), _is_hidden(tree, pair[1])))
    origin = ORIGINS[mention.generator]
    return Candidate(value, mention.node if origin == "page" else None, origin=origin, score=max(scores.values()))


def _is_hidden(tree: RenderTree, mention: Mention) -> bool:
    return mention.node is None or not tree.displayed[mention.node]


def _pool(tree: RenderTree, field: str, kind: FieldType, places: Mapping[str, Iterable[int]]) -> ListPool:
    """Specifications are often written into the description."""
    paths = {*places.get(field, ()), *(places.get("description", ()) if kind == FieldType.PAIR else ())}
    outermost: list[int] = []
    for node in Paths.of(tree).at_any(paths):
        if not (outermost and tree.contains(outermost[-1], node)):
            outermost.append(node)
    return ListPool(tree, kind, (), regions=outermost)


def _named_around(tree: RenderTree, node: int) -> int:
    is_named = Paths.of(tree).is_named
    return next((outer for outer in (node, *tree.ancestors(node)) if is_named[outer]), 0)


def _of_member(tree: RenderTree, member: Candidate) -> str:
    """Inside the nearest element with a name, only a heading is told from the rest."""
    node = member.place[0]
    is_heading = tree.tag[node] in _HEADINGS or tree.tag[tree.parents[node]] in _HEADINGS
    form = [name for name, amount in member.features.items() if amount is True and not name.startswith("name")]
    return f"{Paths.of(tree)[_named_around(tree, node)]:x} {is_heading:d} {number_of(form):x}"


def _list_votes(
    tree: RenderTree, field: str, kind: FieldType, chosen: Candidate | None, places: Mapping[str, Iterable[int]]
) -> Iterator[Vote]:
    """The members of one question share the page's vote."""
    place = Paths.of(tree)[_named_around(tree, chosen.node or 0)] if chosen else None
    known = {**places, field: [*places.get(field, ()), *([] if place is None else [place])]}
    members = () if not chosen else [chosen.value] if kind == FieldType.LONG_TEXT else chosen.value
    taken = [identity(kind, member) for member in members]
    answers = defaultdict[str, list[bool]](list)
    for member in _pool(tree, field, kind, known).members:
        said = identity(kind, member.value)
        is_inside = chosen and (kind == FieldType.IMAGE or tree.contains(chosen.node or 0, member.place[0]))
        is_taken = is_inside and (said in taken[0] if kind == FieldType.LONG_TEXT else said in taken)
        answers[_of_member(tree, member)].append(bool(is_taken))
    for question, of_members in answers.items():
        share = sum(of_members) / len(of_members)
        yield Vote(field, question, NO, 0, _DETAIL_WEIGHT * (1 - share))
        if chosen and share:
            yield Vote(field, question, YES, chosen.score, _DETAIL_WEIGHT * share, place)


def _recall_list(tree: RenderTree, field: str, kind: FieldType, rules: Rules) -> Candidate | None:
    pool, taken = _pool(tree, field, kind, rules.places), list[tuple[Candidate, Verdict]]()
    for member in pool.members:
        if not (verdict := rules.verdict(field, _of_member(tree, member))):
            raise Unsettled
        if verdict.answer == YES:
            taken.append((member, verdict))
    shortlist = Shortlist([member for member, _ in taken], None)
    found = assemble(pool, Ranking(shortlist, Table((), np.zeros((0, 0), np.float32)), np.full(len(taken), _SURE)))
    return found and replace(found, score=float(np.mean([verdict.score for _, verdict in taken])))
