"""A listing's cards, the address, name and price in each, and its next page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import cast

import numpy as np

from pagesight.fields.listing.choices import ListingChoices
from pagesight.fields.listing.next_page import NEXT_PAGE, is_usable, onward_controls, steps_ahead
from pagesight.layouts.paths import Paths, wording
from pagesight.layouts.questions.elements import question_of
from pagesight.layouts.questions.prices import arrangement_in
from pagesight.layouts.rules import Rules
from pagesight.layouts.votes import NO, UNKNOWN, YES, Misfit, Vote
from pagesight.page import Flow, RenderTree
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Origin
from pagesight.values import FieldType
from pagesight.values.links import link_addresses
from pagesight.values.reading import label

CARDS = "items"

_KINDS = {"url": FieldType.LINK, "name": FieldType.TEXT}
_CARD_WEIGHT = 0.5
_WITHOUT_PRICES = 0.25  # of the cards of a listing that only leads on, whose products' pages will tell


def listing_votes(tree: RenderTree, chosen: ListingChoices, places: Mapping[str, Iterable[int]]) -> Iterator[Vote]:
    paths = Paths.of(tree)
    for card in _possible_cards(tree, {*places.get(CARDS, ()), *map(paths.__getitem__, chosen.cards)}):
        chance = chosen.cards.get(card)
        yield Vote(CARDS, f"{paths[card]:x}", YES if chance else NO, chance or 0, _CARD_WEIGHT, paths[card])
    for name in _KINDS:
        found = chosen.contents[name]
        known = {*places.get(name, ()), *(paths[candidate.place[0]] for candidate in found.values())}
        for place, options in enumerate(_in_cards(tree, name, list(chosen.cards), known)):
            yield from _content_votes(tree, name, options, found.get(place))
    for place, card in enumerate(chosen.cards):
        arrangement, price = arrangement_in(tree, card, with_cards=True), chosen.contents["price"].get(place)
        yield Vote("price", arrangement.question, arrangement.answer(tree, price), price.score if price else 0)
    onward = chosen.next_page
    for control, question in _controls(tree, list(chosen.cards)).items():
        if onward and (control == onward.node or link_addresses(tree).get(control, "") == onward.value):
            yield Vote(NEXT_PAGE, question, YES, onward.score)
        else:
            yield Vote(NEXT_PAGE, question, NO)


def recall_listing(tree: RenderTree, rules: Rules, *, only_leads_on: bool) -> ListingChoices:
    cards: dict[int, float] = {}
    for card in _possible_cards(tree, rules.places.get(CARDS, ())):
        if not (verdict := rules.verdict(CARDS, f"{Paths.of(tree)[card]:x}")):
            raise Misfit("another kind of card")
        if verdict.answer == YES and not (cards and tree.contains(next(reversed(cards)), card)):
            cards[card] = verdict.score
    if not cards:
        raise Misfit("no cards")
    contents = {}
    for name in _KINDS:
        in_cards = _in_cards(tree, name, list(cards), rules.places.get(name, ()))
        contents[name] = dict(enumerate(_recall_content(tree, name, options, rules) for options in in_cards))
    contents["price"] = _recall_prices(tree, list(cards), rules, only_leads_on=only_leads_on)
    return ListingChoices(cards, contents, _recall_next_page(tree, list(cards), rules))


def currency_votes(by_mark: Mapping[str, Candidate | None]) -> Iterator[Vote]:
    for mark, chosen in by_mark.items():
        answer, score = (f"{chosen.value} {chosen.origin}", chosen.score) if chosen else (NO, 0)
        yield Vote("currency", mark, answer, score)


def recall_currency(mark: str, rules: Rules) -> Candidate | None:
    if not (verdict := rules.verdict("currency", mark)):
        raise Misfit("another currency")
    code, _, origin = verdict.answer.partition(" ")
    return None if verdict.answer == NO else Candidate(code, origin=cast(Origin, origin), score=verdict.score)


def _possible_cards(tree: RenderTree, places: Iterable[int]) -> list[int]:
    links = tree.sum_up(np.bincount(np.fromiter(link_addresses(tree), np.intp), minlength=len(tree)))
    return [node for node in Paths.of(tree).at_any(places) if links[node] and Flow.of(tree).text_of(node)]


def _in_cards(tree: RenderTree, name: str, cards: list[int], places: Iterable[int]) -> Iterator[dict[int, str]]:
    """For each card, the questions of the nodes that could be this content."""
    paths = Paths.of(tree)
    nodes = np.array([node for node in paths.at_any(places) if _value(tree, name, node)], dtype=np.intp)
    for card in cards:
        earlier, options = Counter[int](), {}
        for node in nodes[slice(*nodes.searchsorted([card, tree.ends[card]]))].tolist():
            options[node] = question_of(tree, _KINDS[name], node, earlier[paths[node]])
            earlier[paths[node]] += 1
        yield options


def _value(tree: RenderTree, name: str, node: int) -> str | None:
    return link_addresses(tree).get(node) if name == "url" else Flow.of(tree).text_of(node)


def _content_votes(tree: RenderTree, name: str, options: Mapping[int, str], chosen: Candidate | None) -> Iterator[Vote]:
    for node, question in options.items():
        if chosen and _value(tree, name, node) == chosen.value:
            yield Vote(name, question, YES, chosen.score, _CARD_WEIGHT, Paths.of(tree)[node])
        else:
            yield Vote(name, question, UNKNOWN if chosen and node == chosen.node else NO, 0, _CARD_WEIGHT)


def _recall_content(tree: RenderTree, name: str, options: Mapping[int, str], rules: Rules) -> Candidate:
    verdicts = ((node, rules.verdict(name, question)) for node, question in options.items())
    scores = {node: verdict.score for node, verdict in verdicts if verdict and verdict.answer == YES}
    if not scores:
        raise Misfit(f"a card without its {name}")
    node = max(scores, key=scores.__getitem__)
    return Candidate(_value(tree, name, node), node, Flow.of(tree).span(node), score=scores[node])


def _recall_prices(tree: RenderTree, cards: list[int], rules: Rules, *, only_leads_on: bool) -> dict[int, Candidate]:
    """By the card's place. One that only leads on needs no price where the model has wavered."""
    arrangements = [arrangement_in(tree, card, with_cards=True) for card in cards]
    verdicts = [rules.verdict("price", arrangement.question) for arrangement in arrangements]
    ask = rules.outcome if only_leads_on else rules.verdict
    unknown = sum(not ask("price", arrangement.question) for arrangement in arrangements)
    if unknown > _WITHOUT_PRICES * only_leads_on * len(cards):
        raise Misfit("another arrangement of prices")
    return {
        place: Candidate(amount.value, amount.node, amount.span, score=verdict.score)
        for place, (arrangement, verdict) in enumerate(zip(arrangements, verdicts, strict=True))
        if verdict and (amount := arrangement.amount(verdict))
    }


def _controls(tree: RenderTree, cards: list[int]) -> dict[int, str]:
    """The questions of those that could lead on. A numbered one is told by whether its page is the next."""
    controls, found = onward_controls(tree, np.array(cards, dtype=np.intp)), {}
    for node, ahead in zip(controls, steps_ahead(tree, controls), strict=True):
        text = label(tree, node)[:30]
        said = "" if text.isdecimal() else wording(text) or text
        found[node] = f"{Paths.of(tree)[node]:x} {said} {ahead and ahead == 1} {is_usable(tree, node):d}"
    return found


def _recall_next_page(tree: RenderTree, cards: list[int], rules: Rules) -> Candidate | None:
    verdicts = {node: rules.verdict(NEXT_PAGE, question) for node, question in _controls(tree, cards).items()}
    scores = {node: verdict.score for node, verdict in verdicts.items() if verdict and verdict.answer == YES}
    targets = {link_addresses(tree).get(node) for node in scores}
    if len(targets) > 1 or (not scores and None in verdicts.values()):
        raise Misfit("another pager")
    if not scores:
        return None
    node = max(scores, key=scores.__getitem__)
    return Candidate(targets.pop(), node, Flow.of(tree).span(node), score=scores[node])
