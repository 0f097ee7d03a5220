"""What tells one page from another at a similar address, and one edition of a shop from another."""

from collections import Counter
from collections.abc import Callable, Sequence

from pagesight.crawling.habits.address_parts import parts_of
from pagesight.crawling.visit import Bearings
from pagesight.page import Flow, RenderTree
from pagesight.products.identity import digest
from pagesight.record.keys import Field, PageType
from pagesight.record.result import Result
from pagesight.values import plain
from pagesight.values.addresses import first_step, site_name
from pagesight.values.image import absolute
from pagesight.values.links import link_addresses
from pagesight.values.pictures import picture_key

_NEARLY_ALL, _FEWEST_LINKS = 0.75, 3
_SAMPLE = 40  # links


def bearings_of(tree: RenderTree, result: Result, field: Callable[[str], Field | None]) -> Bearings:
    language = tree.language.strip().lower().replace("_", "-")
    return Bearings(_content(tree, result, field), language, translations(tree), _riders(tree))


def translations(tree: RenderTree) -> dict[str, str]:
    """By language: the address of this page in it."""
    marked = (tree.attributes[node] for node in tree.having("hreflang") if tree.tag[node] in ("link", "a"))
    found = {given["hreflang"].lower(): absolute(tree, given["href"]) for given in marked if given.get("href")}
    return {language: url for language, url in found.items() if url}


def _content(tree: RenderTree, result: Result, field: Callable[[str], Field | None]) -> bytes:
    if result.page_type == PageType.PRODUCT:
        name, code, price, picture = (found and found.value for found in map(field, ("name", "sku", "price", "image")))
        return digest((plain(name), code, price, picture and picture_key(str(picture))))
    names: Sequence[object] = sorted(str(name.value) for item in result.items if (name := item.fields["name"]))
    return digest((tree.title, [Flow.of(tree).text_of(node) for node in tree.find("h1")[:1]], names))


def _riders(tree: RenderTree) -> dict[str, str]:
    """The parts that nearly all of its links to the shop have, with one value. The first step is the part "/"."""
    site = site_name(tree.url or "")
    links = [url for url in dict.fromkeys(link_addresses(tree).values()) if site_name(url) == site]
    sample = links[:: 1 + len(links) // _SAMPLE]
    counts = Counter(pair for url in sample for pair in (*parts_of(url), ("/", first_step(url))) if pair[1])
    values = Counter(name for name, _ in counts)
    needed = max(_FEWEST_LINKS, _NEARLY_ALL * len(sample))
    return {
        name: value for (name, value), count in counts.items() if count >= needed and (values[name] == 1 or name == "/")
    }
