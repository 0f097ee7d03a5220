"""The elements that could each present one product, and what tells the main list from menus and recommendations."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.features import context
from pagesight.models.boosted.features.measures import Columns, count_alike, each
from pagesight.models.boosted.features.nodes import node_features
from pagesight.models.boosted.features.view import PageView
from pagesight.models.boosted.words import hashed_names
from pagesight.models.forest import Table
from pagesight.models.listings.options import mean_within, numbered, sum_within, variety, whole_elements
from pagesight.models.ranking import logistic
from pagesight.tree import RenderTree, has_tag
from pagesight.tree.embedded import embedded_texts
from pagesight.tree.markup import Markup, types
from pagesight.values.amounts import amounts
from pagesight.values.links import link_addresses

_LONGEST, _MOST_LINKS = 2500, 60  # of a card
_OF_NODE = (
    *("left", "top", "top share", "width", "height", "aspect", "unclipped", "fixed", "absolute", "has layout"),
    *("header", "nav", "footer", "main", "list item", "table", "form", "elements inside", "images inside", "repeats"),
    *("width 2 up", "width 4 up"),
)
_LANDMARKS = {"pager": re.compile("pagin|pager|paging|load-?more", re.I), "sorter": re.compile("sort|orderby", re.I)}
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
        is_card &= np.any([count != count[self._page.up] for count in contents], axis=0)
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
    def words(self) -> list[NDArray[np.uint32]]:
        return [hashed_names(self._tree, node) for node in self.nodes.tolist()]

    @cached_property
    def table(self) -> Table:
        page, nodes, by_node = self._page, self.nodes, node_features(self._tree)
        candidates = whole_elements(self._tree, nodes)
        columns = {name: by_node[name][nodes] for name in _OF_NODE} | context.place(page, candidates)
        columns |= {name: column for name, column in context.concepts(page, candidates).items() if "after" not in name}
        for name, count in (self._counts | {"text": page.length}).items():
            columns[f"{name} inside"] = count[nodes]
            columns[f"share of the parent's {name}"] = count[nodes] / np.maximum(1, count[page.up[nodes]])
        columns |= self._of_addresses() | self._beside_landmarks()
        return Table.of(columns | self._of_groups(columns))

    def with_verdicts(self, scores: NDArray[Any]) -> Table:
        """The features, and what a first round made of each card and of those like it."""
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
        return self.table.beside(Table.of(columns))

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
        names = [f"{given.get('class', '')} {given.get('id', '')}" if given else "" for given in tree.attributes]
        for landmark, pattern in _LANDMARKS.items():
            matching = {name for name in set(names) if pattern.search(name)}
            is_mark = np.array([name in matching for name in names]) & (tree.depth > 1) & (self._page.length < 400)
            marks = np.concatenate([[-_FAR], starts[is_mark], [starts[-1] + _FAR]])
            place = np.searchsorted(np.flatnonzero(is_mark), nodes)
            columns[f"text since a {landmark}"] = starts[nodes] - marks[place]
            columns[f"text until a {landmark}"] = marks[place + 1] - starts[nodes]
            columns[f"steps up to a {landmark}"] = tree.sum_down(tree.sum_up(is_mark) == 0)[nodes]
        return columns

    def _of_groups(self, columns: Columns) -> Columns:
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
                f"distance of its {name} from the heading": _least(groups, np.abs(columns["text after the heading"])),
            }
        return found


def _counts(tree: RenderTree) -> Columns:
    """By node: how many of each thing it holds."""

    def holding(nodes: list[int]) -> NDArray[Any]:
        return tree.sum_up(np.bincount(np.array(nodes, dtype=np.intp), minlength=len(tree)))

    is_painted = tree.map_style("background-image", lambda value: value.startswith("url(")) & tree.is_element
    prices = [amount.node for amount in amounts(tree) if amount.mark or amount.value.as_tuple().exponent == -2]
    return {
        "links": holding(list(link_addresses(tree))),
        "pictures": tree.sum_up(has_tag(tree, "img", "picture") | is_painted),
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
