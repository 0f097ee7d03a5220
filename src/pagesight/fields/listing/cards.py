"""The elements that could each present one product, and what tells the main list from menus and recommendations."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features import context
from pagesight.fields.features.measures import count_alike, each, mean_within, numbered, sum_within, variety
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.view import PageView
from pagesight.fields.features.words import named_words
from pagesight.fields.parts import Parts
from pagesight.page import RenderTree, has_tag
from pagesight.page.css import are_painted
from pagesight.page.embedded import embedded_texts
from pagesight.page.markup import Markup, types
from pagesight.page.naming import is_named
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.chances import logistic
from pagesight.ranking.decoders import Claim, some_of
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Columns, Table
from pagesight.values.amounts import amounts
from pagesight.values.links import link_addresses

_LONGEST, _MOST_LINKS = 2500, 60  # of a card
_OF_NODE = (
    *("left", "top", "top share", "width", "height", "aspect", "unclipped", "fixed", "absolute", "has layout"),
    *("header", "nav", "footer", "main", "list item", "table", "form", "elements inside", "images inside", "repeats"),
    *("width 2 up", "width 4 up"),
)
_OF_CONCEPTS = tuple(name for name in context.CONCEPT_COLUMNS if "after" not in name)
_LANDMARKS = {"pager": re.compile("pagin|pager|paging|load-?more", re.I), "sorter": re.compile("sort|orderby", re.I)}
_LIKELY = 0.4  # a card that is missed costs a crawl more than one too many
_NEARLY = 0.5  # of the best card's chance, on a listing where none is likely
_FAR = 99_999
_TOKEN = re.compile(r"[\w-]{5,}")


class Cards:
    """A page's candidates. Each has a link, and a picture or a price."""

    def __init__(self, tree: RenderTree):
        self._tree, self._page = tree, PageView.of(tree)
        self._links = list(link_addresses(tree))
        self._counts = _counts(tree)
        links, length = self._counts["links"], self._page.length
        is_card = tree.displayed & tree.is_element & (length > 2) & (length <= _LONGEST) & (tree.depth > 1)
        is_card &= (links > 0) & (links <= _MOST_LINKS) & (self._counts["pictures"] + self._counts["prices"] > 0)
        # Of wrappers around the same content, the outermost stands for all.
        contents = (length, links, self._counts["pictures"])
        is_card &= np.any([count != count[tree.up] for count in contents], axis=0)
        self.nodes = np.flatnonzero(is_card)
        self._addresses = [Counter(map(link_addresses(tree).get, self.links_in(node))) for node in self.nodes.tolist()]
        self.main_addresses = [str(counted.most_common(1)[0][0]) for counted in self._addresses]

    def links_in(self, node: int) -> list[int]:
        return self._links[bisect_left(self._links, node) : bisect_left(self._links, self._tree.end[node])]

    @cached_property
    def groups(self) -> dict[str, NDArray[np.intp]]:
        """Three ways in which cards are alike."""
        tree, nodes = self._tree, self.nodes.tolist()
        paths = [tuple(tree.tag[step] for step in (node, *tree.ancestors(node))) for node in nodes]
        classes = [(tree.tag[node], *tree.attributes[node].get("class", "").split()[:1]) for node in nodes]
        return {
            "siblings": numbered((tree.parents[node], tree.tag[node]) for node in nodes),
            "cousins": numbered(paths),
            "namesakes": numbered(zip(classes, tree.depth[self.nodes].tolist(), strict=True)),
        }

    @cached_property
    def shortlist(self) -> Shortlist:
        nodes = self.nodes.tolist()
        candidates = [Candidate(node=node) for node in nodes]
        return Shortlist(candidates, self._table(), [named_words(self._tree, node) for node in nodes])

    def _table(self) -> Table:
        page, nodes, parts = self._page, self.nodes, Parts.of_nodes(self._tree, self.nodes)
        placed = context.place(page, parts)
        columns: Columns = {}
        for name, count in (self._counts | {"text": page.length}).items():
            columns[f"{name} inside"] = count[nodes]
            columns[f"share of the parent's {name}"] = count[nodes] / np.maximum(1, count[self._tree.up[nodes]])
        columns |= self._of_addresses() | self._beside_landmarks()
        columns |= self._of_groups(columns, placed.column("text after the heading"))
        near = context.concepts(page, parts).only(_OF_CONCEPTS)
        return node_features(self._tree).take(nodes).only(_OF_NODE).beside(placed, near, Table.of(columns))

    def second_round(self, first: Ranking) -> Shortlist:
        """With what the first round made of each card and of those like it."""
        scores = first.scores
        chances, nodes = logistic(scores), self.nodes
        by_node = np.bincount(nodes, chances, len(self._tree))
        columns = {
            "first score": scores,
            "first chances inside": self._tree.sum_up(by_node)[nodes] - chances,
            "first chances around": self._tree.sum_down(by_node)[nodes] - chances,
            "first chances before": np.cumsum(chances) / max(0.01, chances.sum()),
        }
        for name, groups in self.groups.items():
            mean, total = mean_within(groups, chances), sum_within(groups, chances)
            columns |= {
                f"first mean of its {name}": mean,
                f"first mean of its {name} against the best": mean - mean.max(initial=0),
                f"first sum of its {name} against the best": total / total.max(initial=0.01),
            }
        return Shortlist(first.shortlist.candidates, first.inputs.beside(Table.of(columns)))

    def likely(self, ranking: Ranking) -> dict[int, float]:
        """Each item's element, with its chance.

        Of likely elements within each other, the outermost has all of the card, unless it is a row of cards.
        """
        nodes, ends, scores = self.nodes.tolist(), self._tree.end[self.nodes], ranking.scores
        chances = logistic((scores + mean_within(self.groups["siblings"], scores)) / 2)  # a list counts as a whole
        best_inside = [chances[place:after].max() for place, after in enumerate(self.nodes.searchsorted(ends))]
        needed = np.maximum(min(_LIKELY, _NEARLY * chances.max(initial=0)), _NEARLY * np.array(best_inside))
        claims = [Claim(None, subtree) for subtree in zip(nodes, ends.tolist(), strict=True)]
        return {nodes[place]: float(chances[place]) for place in some_of(claims, np.flatnonzero(chances >= needed))}

    def _of_addresses(self) -> Columns:
        on_the_page, main = Counter(link_addresses(self._tree).values()), self.main_addresses
        inside = each(lambda counted: max(counted.values()), self._addresses)
        slugs = list(map(_slug, main))
        listed = _listed_slugs(self._tree)
        embedded = {token for text in embedded_texts(self._tree) for token in _TOKEN.findall(text)}
        return {
            "addresses": each(len, self._addresses),
            "links to its main address": inside,
            "links to its main address elsewhere": each(on_the_page.__getitem__, main) - inside,
            "is in a declared list": each(listed.__contains__, slugs) - (not listed),
            "is in embedded data": each(embedded.__contains__, slugs) - (not embedded),
            "length of its slug": each(len, slugs),
            "digits in its slug": each(lambda slug: sum(map(str.isdecimal, slug)), slugs),
        }

    def _beside_landmarks(self) -> Columns:
        """The main list lies between the control that sorts it and the one that turns its pages."""
        tree, nodes, starts, columns = self._tree, self.nodes, self._page.flow.spans[:, 0], {}
        for landmark, pattern in _LANDMARKS.items():
            is_mark = is_named(tree, pattern) & (self._page.length < 400)
            marks = np.concatenate([[-_FAR], starts[is_mark], [starts[-1] + _FAR]])
            place = np.searchsorted(np.flatnonzero(is_mark), nodes)
            columns[f"text since a {landmark}"] = starts[nodes] - marks[place]
            columns[f"text until a {landmark}"] = marks[place + 1] - starts[nodes]
            columns[f"steps up to a {landmark}"] = tree.sum_down(tree.sum_up(is_mark) == 0)[nodes]
        return columns

    def _of_groups(self, columns: Columns, after_heading: NDArray[Any]) -> Columns:
        is_priced, text = columns["prices inside"] > 0, columns["text inside"]
        found: Columns = {}
        for name, groups in self.groups.items():
            size, priced = sum_within(groups, 1), sum_within(groups, is_priced & (columns["addresses"] < 12))
            found |= {
                name: size,
                f"earlier {name}": count_alike(groups)[1] / size,
                f"priced {name} against the most": priced / priced.max(initial=1),
                f"share of priced {name}": priced / size,
                f"share of the text in its {name}": sum_within(groups, text) / max(1, len(self._page.flow.text)),
                f"text against its {name}": text / mean_within(groups, text),
                f"variety of its {name}": variety(groups, self.main_addresses),
                f"{name} in a declared list": mean_within(groups, columns["is in a declared list"]),
                f"{name} in embedded data": mean_within(groups, columns["is in embedded data"]),
                f"distance of its {name} from the heading": _least(groups, np.abs(after_heading)),
            }
        return found


def _counts(tree: RenderTree) -> Columns:
    """By node: how many of each thing it holds."""

    def holding(nodes: list[int]) -> NDArray[Any]:
        return tree.sum_up(np.bincount(np.array(nodes, dtype=np.intp), minlength=len(tree)))

    prices = [amount.node for amount in amounts(tree) if amount.mark or amount.value.as_tuple().exponent == -2]
    return {
        "links": holding(list(link_addresses(tree))),
        "pictures": tree.sum_up(has_tag(tree, "img", "picture") | are_painted(tree)),
        "prices": holding(prices),
        "headings": tree.sum_up(has_tag(tree, "h1", "h2", "h3", "h4", "h5", "h6")),
        "buttons": tree.sum_up(has_tag(tree, "button")),
    }


def _least(groups: NDArray[np.intp], values: NDArray[Any]) -> NDArray[np.float64]:
    least = np.full(groups.max(initial=0) + 1, np.inf)
    np.minimum.at(least, groups, values)
    return least[groups]


def _slug(address: str) -> str:
    """The part of an address that names a product, wherever the shop files it.

    >>> _slug("https://shop.example/jugs/blue-jug.html?from=list")
    'blue-jug'
    """
    return unquote(address.partition("?")[0].rstrip("/").rpartition("/")[2]).partition(".")[0]


def _listed_slugs(tree: RenderTree) -> set[str]:
    """Of the entries of an `ItemList`, and of the products that the markup declares."""
    markup, addresses = Markup.of(tree), []
    for _, item in markup.walk():
        if "product" in types(item):
            addresses += markup.values(item, "url")
        elif "itemlist" in types(item):
            entries = [entry for entry in markup.values(item, "itemlistelement") if isinstance(entry, dict)]
            addresses += (address for entry in entries for address in markup.values(entry, "url", "item"))
    return {_slug(address) for address in addresses if isinstance(address, str)}
