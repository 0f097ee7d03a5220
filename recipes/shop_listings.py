"""Labels for the cards on a train shop's listings, from the products that they link to.

A shop's main list is the make of card that presents the most products over all its pages. Teasers in menus and
sidebars are of other makes, and show the same few everywhere.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pagesight.layouts.paths import Paths
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.address import xpath
from pagesight.page.plain.parser import parse
from pagesight.sources.documents import SavedHtml
from pagesight.values import plain
from pagesight.values.addresses import is_web_page
from pagesight.values.amounts import amounts_in
from pagesight.values.links import link_addresses

Row = dict[str, Any]
Make = tuple[int, str]  # the path of a card's parent, and its tag
Cards = dict[int, list[str]]  # by element, its product's addresses

_MOST_ALIKE = 3  # pages with the same products, as one category may have several addresses


def page_of(url: str) -> str:
    path = unquote(urlsplit(url).path)
    return (path + "index.html" * path.endswith("/")).lstrip("/")


def cards_by_make(tree: RenderTree, product_at: Mapping[str, str]) -> dict[Make, Cards]:
    """A card is the outermost element that has a picture, and links to one product only."""
    links = {node: url for node, url in link_addresses(tree).items() if page_of(url) in product_at}
    products, pictures = defaultdict[int, set[str]](set), tree.sum_up(has_tag(tree, "img"))
    for node, url in links.items():
        for outer in (node, *tree.ancestors(node)):
            products[outer].add(product_at[page_of(url)])
    found = defaultdict[Make, Cards](dict)
    for node, url in links.items():
        card = [outer for outer in (node, *tree.ancestors(node)) if len(products[outer]) == 1][-1]
        if card and pictures[card] and tree.displayed[node]:
            found[_make_of(tree, card)].setdefault(card, []).append(url)
    return found


def main_lists(site: Path, paths: Sequence[str], product_at: Mapping[str, str]) -> tuple[Make | None, list[str]]:
    """The make of the main list's cards, and those of these pages that have such a list."""
    shown = defaultdict[Make, dict[str, frozenset[str]]](dict)  # by make and page, its products
    for path in paths:
        page = SavedHtml((site / path).read_text("utf-8", "replace"), None, None)
        for make, cards in cards_by_make(parse(page, f"http://shop.example/{quote(path)}"), product_at).items():
            shown[make][path] = frozenset(page_of(urls[0]) for urls in cards.values())
    lists = {make: _unless_repeated(by_page) for make, by_page in shown.items()}
    best = max(lists, key=lambda make: _count_in_lists(lists[make].values()), default=None)
    return best, list(lists.get(best, ()))


def _unless_repeated(by_page: Mapping[str, frozenset[str]]) -> dict[str, frozenset[str]]:
    pages = Counter(by_page.values())
    return {path: products for path, products in by_page.items() if pages[products] <= _MOST_ALIKE}


def _count_in_lists(lists: Iterable[frozenset[str]]) -> int:
    return len({product for products in lists if len(products) > 1 for product in products})


def items_of(tree: RenderTree, make: Make, product_at: Mapping[str, str], values: Mapping[str, Row]) -> list[Row]:
    """With the cards of products that the copy lacks."""
    cards = cards_by_make(tree, product_at).get(make, {})
    steps, pictures = {Paths.of(tree)[card] for card in cards}, tree.sum_up(has_tag(tree, "img"))
    for card in (card for card in Paths.of(tree).at_any(steps) if pictures[card] and tree.displayed[card]):
        inside = Counter(url for node, url in link_addresses(tree).items() if tree.contains(card, node))
        if card not in cards and (urls := [url for url, _ in inside.most_common() if is_web_page(url)]):
            cards[card] = urls
    return [_item(tree, card, urls, values.get(page_of(urls[0]), {})) for card, urls in sorted(cards.items())]


def _make_of(tree: RenderTree, card: int) -> Make:
    return Paths.of(tree)[tree.parents[card]], tree.tag[card]


def _item(tree: RenderTree, card: int, urls: list[str], values: Row) -> Row:
    """What a card does not show as its product's page does is unknown."""
    flow, item = Flow.of(tree), {"xpath": xpath(tree, card), "urls": list(dict.fromkeys(urls))}
    texts = (plain(flow.text_of(node)) for node in range(card, tree.end[card]))
    if values.get("name") and plain(values["name"]) in texts:
        item["name"] = {"values": [values["name"]]}
    if values.get("price") and Decimal(values["price"]) in (one.value for one in amounts_in(tree, flow.span(card))):
        item["price"] = {"values": [values["price"]]}
    return item
