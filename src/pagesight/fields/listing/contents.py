"""What in each card could be its address, its name or its price."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features import context
from pagesight.fields.features.conditions import is_tied_on_its_line
from pagesight.fields.features.measures import (
    against_the_largest,
    count_alike,
    each,
    mean_within,
    numbered,
    overlap,
    sum_within,
    variety,
    word_set,
)
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.view import PageView
from pagesight.fields.features.words import words_around
from pagesight.fields.listing.next_page import NEXT_PAGE, leads_back
from pagesight.fields.parts import LONGEST_TEXT, Parts
from pagesight.fields.types.money import amount_features
from pagesight.fields.types.value_type import Search, find_parts
from pagesight.page import RenderTree, has_tag
from pagesight.page.naming import Naming, naming_attributes
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.decoders import Choice, one_of_each
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Columns, Table
from pagesight.values import FieldType
from pagesight.values.links import link_addresses

Nodes = NDArray[np.intp]

_NEXT_PAGE_NEEDED = 0.5  # times the chance of none
_MOST_OF_A_CONDITION, _NEVER = 1.5, 20  # the ratio of two prices, and log odds
_TIED = "is tied to a condition"
_ALWAYS = ("url", "name")
_OF_NODE = (
    *("font size against the usual", "weight", "struck", "redness", "lightness", "has layout", "unclipped"),
    *("transparent", "absolute", "h2", "small heading", "link", "button", "choice", "bold", "elements inside"),
)


def address_shortlist(tree: RenderTree, cards: Nodes) -> Shortlist:
    card, links = _inside(tree, cards, Parts.of_nodes(tree, list(link_addresses(tree))))
    addresses = [link_addresses(tree)[node] for node in links.nodes.tolist()]
    same_address = numbered(zip(card.tolist(), addresses, strict=True))
    same_path = numbered(zip(card.tolist(), (address.partition("?")[0] for address in addresses), strict=True))
    pictures, length = tree.sum_up(has_tag(tree, "img"))[links.nodes], np.diff(links.spans)[:, 0]
    headings = has_tag(tree, "h2", "h3", "h4", "h5")
    columns = {
        "is displayed": tree.displayed[links.nodes],
        "pictures": pictures,
        "headings": (tree.sum_up(headings) + tree.sum_down(headings))[links.nodes],
        "pictures at its address": sum_within(same_address, pictures),
        "text at its address": against_the_largest(card, sum_within(same_address, length)),
        "links to its path": against_the_largest(card, sum_within(same_path, 1)),
        "length of the address": against_the_largest(card, each(len, addresses)),
        "parameters": each(lambda address: address.count("="), addresses),
    }
    return _shortlist(tree, cards, card, links, addresses, columns)


def name_shortlist(tree: RenderTree, cards: Nodes) -> Shortlist:
    card, texts = _inside(tree, cards, find_parts(tree, FieldType.TEXT, Search()))
    flow = PageView.of(tree).flow
    names = [flow.read(span) for span in texts.spans.tolist()]
    words, (captions, slugs) = list(map(word_set, names)), _descriptions(tree, cards)
    columns = {
        "words": each(len, words),
        "digits": each(lambda name: sum(map(str.isdecimal, name)) / max(1, len(name)), names),
        "lines": each(lambda span: flow.text.count("\n", *span), texts.spans.tolist()),
        "ends a sentence": each(lambda name: name.endswith((".", ":", "!", "?")), names),
        "is cut short": each(lambda name: name.endswith(("...", "…")), names),
        "is a whole element": np.diff(texts.spans)[:, 0] == PageView.of(tree).length[_elements(tree, texts)],
    }
    for source, references in (("captions", captions), ("addresses", slugs)):
        matches = [
            max((overlap(found, reference) for reference in references[place]), key=sum, default=(-1, -1))
            for found, place in zip(words, card.tolist(), strict=True)
        ]
        precision, recall = np.reshape(matches, (-1, 2)).T
        columns |= {f"precision against the {source}": precision, f"recall against the {source}": recall}
        columns[f"best match with the {source}"] = against_the_largest(card, precision.clip(0) * recall)
    return _shortlist(tree, cards, card, texts, names, columns)


def price_shortlist(tree: RenderTree, cards: Nodes) -> Shortlist:
    card, prices = _inside(tree, cards, find_parts(tree, FieldType.MONEY, Search()))
    columns, values = amount_features(PageView.of(tree), prices), [amount.value for amount in prices.values]
    marked = each(float, values) * columns["marked"]
    for of_the_page in ("prices on the page", "prices after the heading", "copies", "earlier copies"):
        del columns[of_the_page]
    columns |= {
        "against the card's highest": against_the_largest(card, marked),
        "against the card's lowest": against_the_largest(card, columns["marked"] / np.maximum(marked, 0.01)),
        _TIED: each(partial(is_tied_on_its_line, PageView.of(tree).flow.text), prices.values),
        "marked in the card": sum_within(card, columns["marked"]),
        "struck in the card": sum_within(card, node_features(tree).column("struck")[prices.nodes]),
    }
    return _shortlist(tree, cards, card, prices, values, columns)


CONTENTS: dict[str, Callable[[RenderTree, Nodes], Shortlist]] = {
    "url": address_shortlist,
    "name": name_shortlist,
    "price": price_shortlist,
}


def chosen_contents(name: str, ranking: Ranking) -> dict[int, Candidate]:
    """By the place of each card. Every card has an address and a name, but it may lack a price or a next page."""
    choices = one_of_each(_with_the_freer_prices(ranking) if name == "price" else ranking).items()
    return {card: choice.candidates[0] for card, choice in choices if _has_an_answer(name, ranking, choice)}


def _with_the_freer_prices(ranking: Ranking) -> Ranking:
    """Few labelled cards have a price for a code or without tax, so it yields to a free one that is a bit higher."""
    inputs, cards, scores = ranking.inputs, ranking.shortlist.contest_numbers, ranking.scores.copy()
    values = np.array([float(candidate.value) for candidate in ranking.shortlist.candidates])
    is_tied = inputs.column(_TIED) > 0
    is_free = ~is_tied & (inputs.column("marked") > 0) & (inputs.column("struck") <= 0)
    for tied in np.flatnonzero(is_tied & (scores > 0)):
        is_a_bit_higher = (values > values[tied]) & (values <= _MOST_OF_A_CONDITION * values[tied])
        if len(rivals := np.flatnonzero((cards == cards[tied]) & is_free & is_a_bit_higher)):
            freer = rivals[scores[rivals].argmax()]
            scores[freer], scores[tied] = max(scores[[freer, tied]]), -_NEVER
    return ranking._replace(scores=scores)


def _has_an_answer(name: str, ranking: Ranking, choice: Choice) -> bool:
    """A next page that is missed loses products, where a wrong one only costs a request."""
    is_likely = name in _ALWAYS or choice.chance_of_none <= 0.5
    if name != NEXT_PAGE:
        return is_likely
    if leads_back(ranking.inputs, choice.places[0]):  # on a last page, the earlier ones' small chances add up
        return choice.candidates[0].score > 0.5
    return is_likely or bool(choice.best(_NEXT_PAGE_NEEDED))


def _inside(tree: RenderTree, cards: Nodes, parts: Parts) -> tuple[Nodes, Parts]:
    """The candidates that are in a card, and which one each is in. The cards are in order, and none holds another."""
    card = np.searchsorted(cards, parts.nodes, side="right") - 1
    kept = np.flatnonzero((card >= 0) & (parts.nodes < tree.end[cards[card]]))
    return card[kept], parts.take(kept)


def _shortlist(
    tree: RenderTree, cards: Nodes, card: Nodes, parts: Parts, values: list[Any], columns: Columns
) -> Shortlist:
    """Adds what any content has: its look, its place in the card, and how the same place is filled in other cards."""
    page, by_node, elements = PageView.of(tree), node_features(tree).take(parts.nodes), _elements(tree, parts)
    starts, length = parts.spans[:, 0], np.diff(parts.spans)[:, 0]
    slot = numbered(_slot(tree, element) for element in elements.tolist())
    answers = numbered(zip(card.tolist(), values, strict=True))
    copies, earlier = count_alike(answers)
    on_the_page = Counter(values)
    columns = columns | {
        "length": length,
        "length against the card's longest": against_the_largest(card, length),
        "font size against the card's largest": against_the_largest(card, by_node.column("font size")),
        "text before it in the card": starts - page.flow.spans[:, 0][cards[card]],
        "earlier in the card": count_alike(card)[1],
        "rivals": sum_within(card, 1),
        "copies in the card": copies,
        "earlier copies in the card": earlier,
        "copies in other cards": (each(on_the_page.__getitem__, values) - copies) / len(cards),
        "times its slot is filled": sum_within(slot, 1) / len(cards),
        "variety in its slot": variety(slot, values),
        "usual length in its slot": mean_within(slot, length),
    }
    matches = [name for name in columns if name.startswith("best match")]
    columns |= {f"usual {name}": mean_within(slot, columns[name]) for name in matches}
    return Shortlist(
        [Candidate(value, *place) for value, place in zip(values, parts.places(), strict=True)],
        by_node.only(_OF_NODE).beside(context.concepts(page, parts), Table.of(columns)),
        words_around(tree, elements.tolist(), page.words.reach(parts.spans)),
        answers,
        contests=card,
    )


def _elements(tree: RenderTree, parts: Parts) -> Nodes:
    return PageView.of(tree).element[parts.nodes]


def _slot(tree: RenderTree, element: int) -> tuple[str, ...]:
    """Cards come from one template, so the same content has the same tags and classes around it."""
    around = (element, tree.parents[element])
    return tuple(f"{tree.tag[node]}.{tree.attributes[node].get('class', '').partition(' ')[0]}" for node in around)


def _descriptions(tree: RenderTree, cards: Nodes) -> tuple[list[set[frozenset[str]]], list[set[frozenset[str]]]]:
    """For each card, the words of its pictures' and links' captions, and those of its addresses."""
    captions, slugs, addresses = [], [], link_addresses(tree)
    for card in cards.tolist():
        inside = range(card, tree.end[card])
        texts = {text for node in inside for text in naming_attributes(tree, node, Naming.CAPTION).values()}
        paths = {addresses[node].partition("?")[0] for node in inside if node in addresses}
        captions.append({word_set(text[:LONGEST_TEXT]) for text in texts if text})
        slugs.append({word_set(unquote(max(re.split("[/.]", path), key=len))) for path in paths})
    return captions, slugs
