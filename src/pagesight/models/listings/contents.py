"""What in each card could be its address, its name or its price."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import LONGEST_TEXT, Candidates, find_candidates
from pagesight.models.boosted.features import amounts, context
from pagesight.models.boosted.features.measures import Columns, count_alike, each, overlap, word_set
from pagesight.models.boosted.features.nodes import node_features
from pagesight.models.boosted.features.view import PageView
from pagesight.models.boosted.words import hashed_contexts
from pagesight.models.forest import Table
from pagesight.models.listings.options import (
    Options,
    against_the_largest,
    mean_within,
    numbered,
    sum_within,
    variety,
    whole_elements,
)
from pagesight.tree import RenderTree, has_tag
from pagesight.values import FieldType
from pagesight.values.links import link_addresses

Nodes = NDArray[np.intp]

_OF_NODE = (
    *("font size against the usual", "weight", "struck", "redness", "lightness", "has layout", "unclipped"),
    *("transparent", "absolute", "h2", "small heading", "link", "button", "choice", "bold", "elements inside"),
)
_NAMING = ("alt", "title", "aria-label", "data-name", "data-title", "data-product-name", "data-product-title")


def address_options(tree: RenderTree, cards: Nodes) -> Options:
    card, links = _inside(tree, cards, whole_elements(tree, list(link_addresses(tree))))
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
    return _options(tree, cards, card, links, addresses, columns)


def name_options(tree: RenderTree, cards: Nodes) -> Options:
    card, texts = _inside(tree, cards, find_candidates(tree, FieldType.TEXT, LONGEST_TEXT))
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
    return _options(tree, cards, card, texts, names, columns)


def price_options(tree: RenderTree, cards: Nodes) -> Options:
    card, prices = _inside(tree, cards, find_candidates(tree, FieldType.MONEY, LONGEST_TEXT))
    columns, values = amounts.of_amount(PageView.of(tree), prices), [amount.value for amount in prices.amounts]
    marked = each(float, values) * columns["marked"]
    for of_the_page in ("prices on the page", "prices after the heading", "copies", "earlier copies"):
        del columns[of_the_page]
    columns |= {
        "against the card's highest": against_the_largest(card, marked),
        "against the card's lowest": against_the_largest(card, columns["marked"] / np.maximum(marked, 0.01)),
        "marked in the card": sum_within(card, columns["marked"]),
        "struck in the card": sum_within(card, node_features(tree)["struck"][prices.nodes]),
    }
    return _options(tree, cards, card, prices, values, columns)


CONTENTS: dict[str, Callable[[RenderTree, Nodes], Options]] = {
    "url": address_options,
    "name": name_options,
    "price": price_options,
}


def _inside(tree: RenderTree, cards: Nodes, candidates: Candidates) -> tuple[Nodes, Candidates]:
    """The candidates that are in a card, and which one each is in. The cards are in order, and none holds another."""
    card = np.searchsorted(cards, candidates.nodes, side="right") - 1
    kept = np.flatnonzero((card >= 0) & (candidates.nodes < tree.end[cards[card]]))
    kept_amounts = [candidates.amounts[index] for index in kept] if candidates.amounts else []
    return card[kept], Candidates(candidates.nodes[kept], candidates.spans[kept], kept_amounts)


def _options(
    tree: RenderTree, cards: Nodes, card: Nodes, candidates: Candidates, values: list[Any], columns: Columns
) -> Options:
    """Adds what any content has: its look, its place in the card, and how the same place is filled in other cards."""
    page, by_node, elements = PageView.of(tree), node_features(tree), _elements(tree, candidates)
    starts, length = candidates.spans[:, 0], np.diff(candidates.spans)[:, 0]
    slot = numbered(_slot(tree, element) for element in elements.tolist())
    copies, earlier = count_alike(numbered(zip(card.tolist(), values, strict=True)))
    on_the_page = Counter(values)
    columns = columns | {name: by_node[name][candidates.nodes] for name in _OF_NODE}
    columns |= context.concepts(page, candidates) | {
        "length": length,
        "length against the card's longest": against_the_largest(card, length),
        "font size against the card's largest": against_the_largest(card, by_node["font size"][candidates.nodes]),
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
    words = hashed_contexts(tree, elements.tolist(), candidates.spans)
    return Options(card, candidates, values, Table.of(columns), words)


def _elements(tree: RenderTree, candidates: Candidates) -> Nodes:
    return PageView.of(tree).element[candidates.nodes]


def _slot(tree: RenderTree, element: int) -> tuple[str, ...]:
    """Cards come from one template, so the same content has the same tags and classes around it."""
    around = (element, tree.parents[element])
    return tuple(f"{tree.tag[node]}.{tree.attributes[node].get('class', '').partition(' ')[0]}" for node in around)


def _descriptions(tree: RenderTree, cards: Nodes) -> tuple[list[set[frozenset[str]]], list[set[frozenset[str]]]]:
    """For each card, the words of its pictures' and links' captions, and those of its addresses."""
    captions, slugs, addresses = [], [], link_addresses(tree)
    for card in cards.tolist():
        inside = range(card, tree.end[card])
        texts = {tree.attributes[node].get(key, "") for node in inside if tree.attributes[node] for key in _NAMING}
        paths = {addresses[node].partition("?")[0] for node in inside if node in addresses}
        captions.append({word_set(text[:LONGEST_TEXT]) for text in texts if text})
        slugs.append({word_set(unquote(max(re.split("[/.]", path), key=len))) for path in paths})
    return captions, slugs
