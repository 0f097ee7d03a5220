"""Labels for a few pages of each train shop, from its products' true values and the cards that link to them.

The shops are served on loopback, so that their pages have style sheets. Every other page is read
without a browser.
"""

import json
import random
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pagesight.common.errors import PageError
from pagesight.common.progress import Track
from pagesight.fetching.options import Fetching
from pagesight.page import Flow, RenderTree, has_tag, storage
from pagesight.page.address import xpath
from pagesight.page.cards import in_linked_cards
from pagesight.reading.loader import Loader, render_all
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.labelling.matching import find_value
from pagesight.training.examples import MADE_UP
from pagesight.values import FieldType, plain
from pagesight.values.amounts import amounts_in
from pagesight.values.links import link_addresses

from .corpus_labels import NO_PRODUCT

Row = dict[str, Any]

_PRODUCTS, _CATEGORIES, _OTHERS = 8, 4, 2  # pages of each shop, so that large ones do not dominate
_CATEGORY = re.compile(r"collection|categor|catalog|danh-muc|^(shop|tienda|loja)/(page|index)")
_FEWEST_ITEMS = 3


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path: object) -> str:
        return "text/html; charset=utf-8" if str(path).endswith((".html", "/")) else "text/css"

    def log_message(self, *_: object) -> None:
        pass


def generate(folder: Path, track: Track) -> Iterator[Row]:
    """A listing's row also has its `items`. Their labels are by rule, so they stay out of calibration."""
    shops = sorted(path.parent for path in folder.glob("*/products.json"))
    for shop in track(shops, len(shops), "Labelling the shops' pages"):
        known = json.loads((shop / "products.json").read_bytes())
        product_at = {path: key for key, paths in known["products"].items() for path in paths}
        for path, file in (
            _saved_trees(shop, _chosen(shop, known, product_at)).items() if known["split"] == "train" else ()
        ):
            tree, row = (
                storage.load_tree(file),
                {"file": str(file.relative_to(folder)), "shop": shop.name, "split": MADE_UP},
            )
            if path not in product_at:
                yield row | {"kind": "other", "fields": NO_PRODUCT} | _as_another_page(tree, path, known, product_at)
            elif fields := _fields(tree, known["values"].get(path, {})):
                yield row | {"page_type": "product", "fields": fields}


def _chosen(shop: Path, known: Row, product_at: dict[str, str]) -> list[str]:
    """Those that are sold out come first, being rare."""
    pages = sorted(path.relative_to(shop / "site").as_posix() for path in (shop / "site").rglob("*.html"))
    random.Random(shop.name).shuffle(pages)
    products = [path for path in pages if path in known["values"] and known["products"][product_at[path]][0] == path]
    sold_out = [path for path in products if known["values"][path].get("availability") == "OutOfStock"][:2]
    others = [path for path in pages if path not in product_at and path not in known["ignored"]]
    categories = list(filter(_CATEGORY.search, others))[:_CATEGORIES]
    others = [path for path in others if not _CATEGORY.search(path)][:_OTHERS]
    return list(dict.fromkeys([*sold_out, *products]))[:_PRODUCTS] + list(
        dict.fromkeys([*categories, *others, "index.html"])
    )


def _saved_trees(shop: Path, paths: list[str]) -> dict[str, Path]:
    files = {path: shop / "trees" / f"{number}{TREE_SUFFIX}" for number, path in enumerate(paths)}
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=str(shop / "site"))) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for turn, has_browser in enumerate((True, False)):
            missing = [path for path in paths[turn::2] if not files[path].exists()]
            urls = (
                f"http://127.0.0.1:{server.server_port}/{quote(path.removesuffix('index.html'))}" for path in missing
            )
            with closing(
                render_all(Loader(browser=has_browser, fetching=Fetching(host_rate=0, robots=False)), urls)
            ) as trees:
                for path, tree in zip(missing, trees, strict=True):
                    if not isinstance(tree, PageError):
                        storage.save_tree(tree, files[path])
        server.shutdown()
    return {path: file for path, file in files.items() if file.exists()}


def _fields(tree: RenderTree, values: Row) -> Row | None:
    """The name is the copy in the highest heading, and a price the copy that is nearest to it."""
    names = find_value(tree, FieldType.TEXT, values.get("name") or "")
    headed = (one.node for tag in ("h1", "h2", "h3") for one in names if tree.sum_down(has_tag(tree, tag))[one.node])
    if (name := next((node for node in headed if not in_linked_cards(tree)[node]), None)) is None:
        return None
    fields: Row = {"name": {"xpaths": [xpath(tree, name)], "values": [values["name"]]}}
    for key in ("price", "regular_price"):
        shown = (
            [one for one in find_value(tree, FieldType.MONEY, values[key]) if one.node >= name]
            if values.get(key)
            else []
        )
        if shown:
            fields[key] = {"xpaths": [xpath(tree, shown[0].node)], "values": [values[key]]}
        elif values.get(key, True) is None:
            fields[key] = None
    return fields | ({"availability": {"values": [values["availability"]]}} if values.get("availability") else {})


def _as_another_page(tree: RenderTree, path: str, known: Row, product_at: dict[str, str]) -> Row:
    """Its type stays unknown where it may be a list of products that the copy lacks."""
    if path == "index.html":
        return {"page_type": "other"}
    cards = _cards(tree, product_at) if _CATEGORY.search(path) else {}
    if len(cards) < _FEWEST_ITEMS:
        return {}
    items = [_item(tree, card, urls, known["values"].get(_page_of(urls[0]), {})) for card, urls in cards.items()]
    kinds = {(tree.parents[card], tree.tag[card]) for card in cards}
    alike = sum(
        (parent, tree.tag[child]) in kinds and Flow.of(tree).lengths[child] > 0
        for parent, _ in kinds
        for child in tree.children(parent)
    )
    return {"page_type": "listing"} | ({"items": items} if alike == len(cards) else {})


def _cards(tree: RenderTree, product_at: dict[str, str]) -> dict[int, list[str]]:
    """The most of one make, with their addresses. A card is the outermost element that links to one product only."""
    links = {
        node: url for node, url in link_addresses(tree).items() if _page_of(url) in product_at and tree.displayed[node]
    }
    products = defaultdict[int, set[str]](set)
    for node, url in links.items():
        for outer in (node, *tree.ancestors(node)):
            products[outer].add(product_at[_page_of(url)])
    by_make = defaultdict[tuple[str, ...], dict[int, list[str]]](dict)
    for node, url in links.items():
        card = [outer for outer in (node, *tree.ancestors(node)) if len(products[outer]) == 1][-1]
        if any(tree.tag[inner] == "img" for inner in range(card, tree.end[card])):
            by_make[tuple(tree.tag[outer] for outer in tree.ancestors(card))].setdefault(card, []).append(url)
    return max(by_make.values(), key=len, default={})


def _item(tree: RenderTree, card: int, urls: list[str], values: Row) -> Row:
    """What a card does not show as its product's page does is unknown."""
    flow, item = Flow.of(tree), {"xpath": xpath(tree, card), "urls": list(dict.fromkeys(urls))}
    if plain(values.get("name")) in (plain(flow.text_of(node)) for node in range(card, tree.end[card])):
        item["name"] = {"values": [values["name"]]}
    if values.get("price") and Decimal(values["price"]) in (one.value for one in amounts_in(tree, flow.span(card))):
        item["price"] = {"values": [values["price"]]}
    return item


def _page_of(url: str) -> str:
    path = unquote(urlsplit(url).path)
    return (path + "index.html" * path.endswith("/")).lstrip("/")
