"""A product's stock, facts and lists. A fact or a list with an unsettled question goes to its ranker alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from pagesight.fields.assembly import assemble, size_of
from pagesight.fields.lists import ListPool, outermost
from pagesight.fields.mentions import ORIGINS, Mention
from pagesight.fields.product.availability import shown_notices
from pagesight.fields.product.declaration import product_field
from pagesight.layouts.paths import Paths, number_of, wording
from pagesight.layouts.questions.elements import label_of
from pagesight.layouts.rules import Rules
from pagesight.layouts.votes import NO, WAVERS, YES, Misfit, Verdict, Vote
from pagesight.page import Flow, RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.calibration import EVEN
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Table
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.values import plain
from pagesight.values.members import identity

STOCK = "availability"

_FACT_WEIGHT = 0.5  # the model is less steady on facts, so they need twice the pages
_KEYED_BY_CONTEXT = ("text", "label", "address", "named element")  # the keys of these mentions differ between products
_LOOSE = ("text", "label", "address")
_LEVELS = 3
_START, _PROSE = 30, 60  # characters
_MOST_DOUBTFUL = 0.3  # of the size of a list's settled members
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
    signs = [" ".join([state.value, *sorted(filter(state.features.get, state.features))]) for state in states]
    button = subject.readings.get("add_to_cart")
    return f"{number_of(button and label_of(tree, button), *signs, *sorted(notices)):x}", states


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
            yield Vote(field, question, YES, chosen.score, _FACT_WEIGHT)
        else:
            yield Vote(field, question, NO, 0, _FACT_WEIGHT)


def _recall_fact(subject: Subject, field: str, rules: Rules) -> Candidate | None:
    tree, found = subject.tree, _mentions(subject, field)
    verdicts = {question: rules.outcome(field, question) for question in found}
    scores = {question: verdict.score for question, verdict in verdicts.items() if verdict and verdict.answer == YES}
    values = {plain(found[question][0]) for question in scores}
    is_open = any(_is_open(verdicts[question], mention) for question, (_, mention) in found.items())
    if len(values) > 1 or (not values and is_open):
        raise Unsettled
    if not values:
        return None
    # As in the model, the value's place is that of its most direct mention.
    copies = (pair for pair in found.values() if plain(pair[0]) in values)
    value, mention = min(copies, key=lambda pair: (list(ORIGINS).index(pair[1].generator), _is_hidden(tree, pair[1])))
    origin = ORIGINS[mention.generator]
    return Candidate(value, mention.node if origin == "page" else None, origin=origin, score=max(scores.values()))


def _is_open(verdict: Verdict | None, mention: Mention) -> bool:
    """A loose word or number in a new place is seldom the answer."""
    return verdict.answer == WAVERS if verdict else mention.generator not in _LOOSE


def _is_hidden(tree: RenderTree, mention: Mention) -> bool:
    return mention.node is None or not tree.displayed[mention.node]


def _pool(tree: RenderTree, field: str, kind: FieldType, places: Mapping[str, Iterable[int]]) -> ListPool:
    """Specifications are often written into the description."""
    paths = {*places.get(field, ()), *(places.get("description", ()) if kind == FieldType.PAIR else ())}
    return ListPool(tree, kind, (), regions=outermost(tree, Paths.of(tree).at_any(paths)))


def _named_around(tree: RenderTree, node: int) -> Iterator[int]:
    """The paths of the elements with a name that hold it, the nearest first, and last the root's."""
    paths = Paths.of(tree)
    return (paths[outer] for outer in (node, *tree.ancestors(node)) if paths.is_named[outer] or not outer)


def _of_member(tree: RenderTree, kind: FieldType, member: Candidate) -> list[str]:
    """Its questions, the narrowest first. The wider ones serve where the shopkeeper has pasted in tags and names."""
    node, (start, stop) = member.place
    is_heading = tree.tag[node] in _HEADINGS or tree.tag[tree.parents[node]] in _HEADINGS
    form = [name for name, amount in member.features.items() if amount is True and not name.startswith("name")]
    shape, around = " ".join([f"{is_heading:d}", *form]), list(islice(_named_around(tree, node), _LEVELS))
    if kind not in (FieldType.LONG_TEXT, FieldType.PAIR):
        return [f"{around[0]:x} {shape}"]
    # A caption, or a line that many products share, is told by how it starts.
    caption, colon, _ = Flow.whole(tree).text[start : min(stop, start + _START)].partition(":")
    shape = f"{shape} {'caption' if colon else 'prose' if stop - start > _PROSE else 'short'}"
    by_start = f"{around[0]:x} {shape} {wording(caption)}"
    return [by_start, *(f"{path:x} {shape}{'+' * bool(level)}" for level, path in enumerate(around))]


def _test_for(tree: RenderTree, kind: FieldType, chosen: Candidate | None) -> Callable[[Candidate], bool]:
    """Whether the model has taken a member, or a copy of it."""
    if not chosen:
        return lambda _: False
    members = chosen.value.split("\n") if kind == FieldType.LONG_TEXT else chosen.value
    taken = {identity(kind, member) for member in members}

    def is_taken(member: Candidate) -> bool:
        said, node = identity(kind, member.value), member.place[0]
        is_a_cell = kind == FieldType.LONG_TEXT and any(tree.tag[outer] == "tr" for outer in tree.ancestors(node))
        is_inside = kind == FieldType.IMAGE or tree.contains(chosen.node or 0, node)
        return is_inside and (said in taken or (is_a_cell and any(said in row for row in taken)))

    return is_taken


def _list_votes(
    tree: RenderTree, field: str, kind: FieldType, chosen: Candidate | None, places: Mapping[str, Iterable[int]]
) -> Iterator[Vote]:
    """The members of one question share the page's vote."""
    place = next(_named_around(tree, chosen.node or 0)) if chosen else None
    known = {**places, field: [*places.get(field, ()), *([] if place is None else [place])]}
    answers, is_taken = defaultdict[str, list[bool]](list), _test_for(tree, kind, chosen)
    for member in _pool(tree, field, kind, known).members:
        answer = is_taken(member)
        for question in _of_member(tree, kind, member):
            answers[question].append(answer)
    for question, of_members in answers.items():
        share = sum(of_members) / len(of_members)
        yield Vote(field, question, NO, 0, 1 - share)
        if chosen and share:
            yield Vote(field, question, YES, chosen.score, share, place)


def _recall_list(tree: RenderTree, field: str, kind: FieldType, rules: Rules) -> Candidate | None:
    """A few doubtful members cannot change much of a list, so the model's usual answer does for them."""
    pool, taken, scores = _pool(tree, field, kind, rules.places), list[Candidate](), list[float]()
    settled, doubtful = dict[object, int](), dict[object, int]()  # sizes, by what the members say
    for member in pool.members:
        verdict = next(filter(None, (rules.outcome(field, asked) for asked in _of_member(tree, kind, member))), None)
        if not verdict or verdict.answer == WAVERS:
            doubtful[identity(kind, member.value)] = size_of(kind, member.value)
            taken += [member] * bool(verdict and verdict.score >= EVEN)
        elif verdict.answer == YES:
            taken.append(member)
            scores.append(verdict.score)
            settled[identity(kind, member.value)] = size_of(kind, member.value)
    if sum(size for said, size in doubtful.items() if said not in settled) > _MOST_DOUBTFUL * sum(settled.values()):
        raise Unsettled
    shortlist = Shortlist(taken, None)
    found = assemble(pool, Ranking(shortlist, Table((), np.zeros((0, 0), np.float32)), np.full(len(taken), _SURE)))
    return found and replace(found, score=float(np.mean(scores)))
