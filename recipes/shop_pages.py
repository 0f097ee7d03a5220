"""Labels for a few pages of each train shop, from its products' true values and the cards that link to them.

The shops are served on loopback, so that their pages have style sheets. Every other page is read
without a browser.
"""

import json
import random
import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pagesight.common.errors import PageError
from pagesight.common.progress import Track
from pagesight.fetching.options import Fetching
from pagesight.page import RenderTree, has_tag, storage
from pagesight.page.address import xpath
from pagesight.page.cards import in_linked_cards
from pagesight.reading.loader import Loader, render_all
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.labelling.matching import find_value
from pagesight.training.examples import MADE_UP, digest
from pagesight.values import FieldType

from .corpus_labels import NO_PRODUCT
from .shop_listings import items_of, main_lists

Row = dict[str, Any]

_PRODUCTS, _LISTINGS, _OTHERS = 8, 7, 2  # pages of each shop, so that large ones do not dominate
_LOOKED_AT = 60  # of its pages without a product
_HOME = "index.html"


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
        if known["split"] != "train":
            continue
        products, others = _shuffled_pages(shop, known, product_at)
        make, listings = main_lists(shop / "site", others[:_LOOKED_AT], product_at)
        others = [path for path in others[:_LOOKED_AT] if path not in listings]
        chosen = [*products[:_PRODUCTS], *listings[:_LISTINGS], *others[:_OTHERS], _HOME]
        for path, file in _saved_trees(shop, chosen).items():
            tree = storage.load_tree(file)
            row = {"file": str(file.relative_to(folder)), "shop": shop.name, "split": MADE_UP}
            if path not in product_at:
                items = items_of(tree, make, product_at, known["values"]) if path in listings else []
                yield row | {"kind": "other", "fields": NO_PRODUCT} | _type_of(path, items)
            elif fields := _fields(tree, known["values"].get(path, {})):
                yield row | {"page_type": "product", "fields": fields}


def _shuffled_pages(shop: Path, known: Row, product_at: dict[str, str]) -> tuple[list[str], list[str]]:
    """Its products', and the others. Two that are sold out come first, being rare."""
    files = (path for path in (shop / "site").rglob("*.html") if path.is_file())
    pages = sorted(path.relative_to(shop / "site").as_posix() for path in files)
    random.Random(shop.name).shuffle(pages)
    products = [path for path in pages if path in known["values"] and known["products"][product_at[path]][0] == path]
    sold_out = [path for path in products if known["values"][path].get("availability") == "OutOfStock"][:2]
    others = [path for path in pages if path not in product_at and path not in (*known["ignored"], _HOME)]
    return list(dict.fromkeys([*sold_out, *products])), others


def _type_of(path: str, items: list[Row]) -> Row:
    """It stays unknown for a page that may be a list of products that the copy lacks."""
    if path == _HOME:
        return {"page_type": "other"}
    return {"page_type": "listing", "items": items} if items else {}


def _saved_trees(shop: Path, paths: list[str]) -> dict[str, Path]:
    files = {path: shop / "trees" / f"{digest(path, number % 2)}{TREE_SUFFIX}" for number, path in enumerate(paths)}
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
