"""Features of the whole page, for telling its type."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.concepts import CONCEPTS
from pagesight.models.boosted.features.measures import overlap, word_set
from pagesight.models.boosted.features.nodes import node_features
from pagesight.models.boosted.features.view import PageView
from pagesight.models.forest import Table
from pagesight.models.lexicon import hashed
from pagesight.products.captions import CODE_CAPTION
from pagesight.products.missing import says_not_found
from pagesight.tree import RenderTree
from pagesight.tree.cards import leads_away
from pagesight.tree.markup import Markup, canonical_address, types
from pagesight.values.amounts import amounts

_CAPTIONED_CODE = re.compile(rf"(?:{CODE_CAPTION.pattern})\W{{1,4}}[a-z-]*\d")
_DECLARED_TYPES = {
    "a product": "product productgroup",
    "a list": "itemlist collectionpage searchresultspage offercatalog",
    "an article": "article newsarticle blogposting recipe review",
}


def page_features(page: PageView) -> Table:
    tree, declared_type = page.tree, Markup.of(page.tree).meta.get("og:type", "").lower()
    before, after = page.words.shown_concepts[np.searchsorted(page.words.offsets, page.flow.span(page.heading))]
    in_heading, in_page = (
        dict(zip(CONCEPTS, counts, strict=True)) for counts in (after - before, page.words.shown_concepts[-1])
    )
    columns = {
        "declared products": page.declared.product_count,
        "declared prices": len(page.declared.prices),
        "declared as a product": "product" in declared_type,
        "declared as a site or article": declared_type in ("website", "article"),
        "text length": math.log1p(len(page.flow.text)),
        "elements": math.log1p(page.size[0]),
        "h1 headings": len(tree.find("h1")),
        "title words": len(page.title),
        "heading in the title": overlap(word_set(page.flow.text_of(page.heading)), page.title)[0],
        "heading length": page.length[page.heading],
        **{f"{concept} in the heading": in_heading[concept] for concept in ("cart", "checkout", "account")},
        **{f"{concept} words": in_page[concept] for concept in ("cart", "add", "checkout", "related")},
    }
    return Table.of(columns | _declared_types(tree) | _address(tree) | _cards(page) | _prose(page) | _missing(page))


def page_words(page: PageView) -> NDArray[np.uint32]:
    """Those of the page's frame and controls, which name its type on many platforms."""
    tree, flow = page.tree, page.flow
    frame = [*tree.find("body")[:1], *tree.find("main")[:1]]
    start = flow.stop[page.heading]
    views = {
        "frame": " ".join(tree.attributes[node].get(key, "")[:400] for node in frame for key in ("class", "id")),
        "around": " ".join(
            tree.attributes[node].get("class", "")[:100] for node in (page.heading, *tree.ancestors(page.heading))
        ),
        "heading": flow.text_of(page.heading)[:100],
        "below": flow.text[start : start + 300],
        "controls": " ".join(
            flow.text_of(node)[:30] for node in tree.find("button")[:200] if start <= flow.start[node] < start + 1500
        ),
    }
    return hashed(["page", *(f"{view} {word}" for view, text in views.items() for word in word_set(text))])


def _declared_types(tree: RenderTree) -> dict[str, Any]:
    found = {
        kind for key, item in Markup.of(tree).walk() if key in ("", "@graph", "mainentity") for kind in types(item)
    }
    return {f"declares {name}": bool(found & set(kinds.split())) for name, kinds in _DECLARED_TYPES.items()}


def _address(tree: RenderTree) -> dict[str, Any]:
    """From the canonical link, which a saved page keeps, or else from the page's address."""
    address = canonical_address(tree) or tree.url or ""
    path = re.sub(r"^\w+://[^/?]*|[?#].*", "", address).lower()
    is_root = re.fullmatch(r"(/[a-z]{2}([-_][a-z]{2})?)?/?(index\w*\.\w+)?", path)
    return {"is the site's root": bool(address and is_root)}


def _cards(page: PageView) -> dict[str, Any]:
    """A listing is a long run of like elements with links, which starts soon after its heading."""
    tree, by_node, start = page.tree, node_features(page.tree), page.flow.start[page.heading]
    is_card = tree.displayed & tree.is_element & (by_node["repeats"] >= 3) & (page.length > 8) & (page.length < 900)
    is_card &= (tree.sum_up(leads_away(tree)) > 0) & (by_node["images inside"] > 0)
    cards = np.flatnonzero(is_card & (tree.sum_down(is_card) == 1))
    starts = page.flow.spans[:, 0][cards]
    offsets = np.array([amount.span[0] for amount in amounts(tree) if amount.mark])
    prices_in = np.searchsorted(offsets, starts + page.length[cards]) - np.searchsorted(offsets, starts)
    after, priced_after = starts[starts >= start] - start, starts[(starts >= start) & (prices_in > 0)] - start
    controls = " ".join(
        f"{given.get('name', '')} {given.get('id', '')} {given.get('class', '')}"
        for given in map(tree.attributes.__getitem__, tree.find("select"))
    ).lower()
    classes = {tree.attributes[node].get("class", "") for tag in ("div", "nav", "ul") for node in tree.find(tag)}
    named = " ".join(classes).lower()
    return {
        "cards": len(cards),
        "cards with a price": (prices_in > 0).sum(),
        "most like cards": by_node["repeats"][cards].max(initial=0),
        "share of the text in cards": page.length[cards].sum() / max(1, len(page.flow.text)),
        "text before the first card": after.min(initial=99_999),
        "text before the first priced card": priced_after.min(initial=99_999),
        "cards soon after the heading": (after < 1500).sum(),
        "prices": len(offsets),
        "prices outside cards": len(offsets) - prices_in.sum(),
        "can be sorted": bool(re.search("sort|orderby", controls)),
        **{
            f"named {word}": named.count(word)
            for word in ("paginat", "filter", "facet", "gallery", "quantity", "tab", "post")
        },
    }


def _prose(page: PageView) -> dict[str, Any]:
    tree, start = page.tree, page.flow.start[page.heading]
    lengths = np.diff(page.words.line_starts)
    soon = (page.words.line_starts[:-1] >= start) & (page.words.line_starts[:-1] < start + 2000)
    areas = tree.box[tree.find("img"), 2:].prod(axis=1)
    return {
        "share of the text in long lines": lengths[lengths > 150].sum() / lengths.sum(),
        "long lines soon after the heading": lengths[soon & (lengths > 150)].sum(),
        "text before the heading": start,
        "text after the heading": len(page.flow.text) - start,
        "heading is an h1": tree.tag[page.heading] == "h1",
        "subheadings": len(tree.find("h2")) + len(tree.find("h3")),
        "times": len(tree.find("time")),
        "pictures": len(areas),
        "largest picture": areas.max(initial=0),
        "has layout": tree.has_layout,
        "codes after the heading": len(_CAPTIONED_CODE.findall(page.flow.text[start : start + 1500].lower())),
    }


def _missing(page: PageView) -> dict[str, Any]:
    """Where the page says that what was asked for is not there."""
    tree, flow = page.tree, page.flow
    headings = [flow.text_of(node)[:200] for tag in ("h1", "h2") for node in tree.find(tag)[:4]]
    start = flow.start[page.heading]
    frame = " ".join(tree.attributes[node].get("class", "") for node in tree.find("body")[:1])
    return {
        "title says that it is missing": says_not_found(tree.title),
        "heading says that it is missing": any(map(says_not_found, headings)),
        "text says that it is missing": says_not_found(
            flow.text[start : start + 400] if page.heading else flow.text[:2000]
        ),
        "leads home after the heading": any(
            0 < flow.start[link] - start < 400 and tree.attributes[link].get("href") == "/" for link in tree.find("a")
        ),
        "frame says that it is missing": bool(re.search(r"(?<!\d)404(?!\d)|not-?found|no-?route", frame)),
    }


def telling_words(page: PageView, spans: NDArray[np.intp]) -> Table:
    """Whether each span, or its line before it, has words that tell a product from a cart."""
    _, line_start, _, last, _, _ = page.words.reach(spans.reshape(-1, 2))
    found = (page.words.shown_concepts[last] > page.words.shown_concepts[line_start]).reshape(
        *spans.shape[:-1], len(CONCEPTS)
    )
    return Table.of({f"{name} word": found[..., CONCEPTS.index(name)] for name in ("cart", "checkout", "add", "buy")})
