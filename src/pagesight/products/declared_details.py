"""The rating, description and pictures that a page's markup and embedded JSON declare for its product."""

import html
import json
import re
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

import turbohtml
from turbohtml import PlainText

from pagesight.page import RenderTree
from pagesight.page.embedded import embedded_texts
from pagesight.page.flow import readable
from pagesight.page.markup import Item, Markup, types
from pagesight.page.tree import per_tree
from pagesight.products.declared import declared, text_of
from pagesight.values.image import absolute
from pagesight.values.numbers import parse_machine_number
from pagesight.values.pictures import PICTURE_FILE, distinct_pictures, picture_key

_PICTURE_LIST = re.compile(r"""(?:[iI]mages|[mM]edia|[gG]allery|[pP]hotos|[pP]ictures)["']?\s*[:=]\s*(?=\[\s*["{])""")
_MOST_LISTS = 30  # of one script


@per_tree
def declared_ratings(tree: RenderTree) -> list[tuple[Item, bool]]:
    """Each aggregate rating, and whether it is the main product's."""
    markup = Markup.of(tree)
    of_product = [value for item in declared(tree).items for value in markup.values(item, "aggregaterating")]
    everything = [markup.resolved(item) for _, item in markup.walk() if "aggregaterating" in types(item)]
    others = [item for item in everything if item not in of_product]
    return [(item, item in of_product) for item in (*of_product, *others[:5]) if isinstance(item, dict)]


def rating_and_count(rating: Item) -> tuple[Decimal | None, Decimal | None]:
    value, count = text_of(rating, ("ratingvalue",)), text_of(rating, ("reviewcount", "ratingcount"))
    return parse_machine_number(value), parse_machine_number(count)


@per_tree
def declared_description(tree: RenderTree) -> str:
    """As plain text, although shops often leave HTML in it."""
    markup = Markup.of(tree)
    texts = [value for item in declared(tree).items for value in markup.values(item, "description")]
    text = html.unescape(max((value for value in texts if isinstance(value, str)), key=len, default=""))
    shown = turbohtml.parse(text.replace("\n", "<br>") if "</" not in text else text).to_text(PlainText(bullet=""))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(readable(" ".join(line.split())) for line in shown.splitlines())).strip()


@per_tree
def marked_pictures(tree: RenderTree) -> list[str]:
    """Those of the product's markup. Meta tags often name a logo, so they are left out."""
    return _whole_addresses(tree, declared(tree).product.get("image", []))


def declared_pictures(tree: RenderTree, main: str | None) -> list[str]:
    """With the embedded list that has the main picture or a marked one, as other products' lists have not."""
    marked = marked_pictures(tree)
    known = {picture_key(address) for address in (*marked, main) if address}
    fitting = [listed for listed in _embedded_pictures(tree) if known & set(map(picture_key, listed))]
    return distinct_pictures([*max(fitting, key=len, default=[]), *marked])


@per_tree
def _embedded_pictures(tree: RenderTree) -> list[list[str]]:
    lists = []
    for text in embedded_texts(tree):
        for found in islice(_PICTURE_LIST.finditer(text), _MOST_LISTS):
            with suppress(ValueError, RecursionError):
                entries = json.JSONDecoder(strict=False).raw_decode(text, found.end())[0]
                lists.append(_whole_addresses(tree, [address for entry in entries for address in _picture_in(entry)]))
    return lists


def _picture_in(entry: Any) -> list[str]:
    """An entry's sizes of one picture. That of a video or a model has only a preview, which is left out."""
    if isinstance(entry, dict) and any("video" in str(entry.get(key)).lower() for key in ("media_type", "type")):
        return []
    values = entry.values() if isinstance(entry, dict) else [entry]
    addresses = [value for value in values if isinstance(value, str) and "/" in value and PICTURE_FILE.search(value)]
    return distinct_pictures(addresses)[:1]


def _whole_addresses(tree: RenderTree, addresses: list[str]) -> list[str]:
    whole = (
        absolute(tree, address) for address in addresses if not address.lower().startswith(("data:", "javascript:"))
    )
    return distinct_pictures(filter(None, whole))
