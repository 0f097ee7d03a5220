"""A page's type. The page is the one candidate, and each question about it has a ranker."""

import math
import re
from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from pagesight.fields.features.concepts import CONCEPTS
from pagesight.fields.features.measures import overlap, word_set
from pagesight.fields.features.nodes import node_features
from pagesight.fields.features.view import PageView
from pagesight.fields.product.sku import CODE_CAPTION
from pagesight.fields.relations import TELLING_CONCEPTS, Choices, Outline, outline_of
from pagesight.page import RenderTree, has_tag
from pagesight.page.cards import leads_away
from pagesight.page.markup import Markup, canonical_address, types
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Table, places_by_name
from pagesight.ranking.words import Bag, bag_of
from pagesight.record.keys import PageType
from pagesight.values.amounts import amounts
from pagesight.values.wording import Wording

WANTED = "wanted"  # a page of the kind that the model reads
QUESTIONS = (WANTED, PageType.LISTING, PageType.NOT_FOUND)  # the last two are asked of a page that is not wanted

_OF_A_CHOICE = (
    *("in a card", "in a linked card", "leads away", "repeats", "top", "area", "h1", "text 2 up", "text 4 up", "words"),
    *("digits", "ends a sentence", "title precision", "title recall", "heading recall", "declared", "copies", "form"),
    *("declared name precision", "pictures with this text", "copies in any size", "product above", "listing above"),
)
_CLOSENESS = ("steps up", "elements around both", "text after", "distance")
_NOT_FOUND = Wording(
    r"(?<![\w.,-])404(?![\w.,])|not (be )?found|(can.?t|cannot|could ?n.?o?t|unable to|didn.?t) (seem to )?(find|locate"
    r"|be found)|(does ?n.?o?t|no longer) exists?|(has|have|been|was) (been )?(re)?moved|(is"
    r"|has) gone|looked everywhere|nothing (to see )?here|(page|link|product|item) (is |has )?(missing|broken"
    r"|unavailable|expired|vanished)|dead end|wrong turn|you.re lost|\bw?h?oops|nicht (ge)?f[iu]nden"
    r"|existiert (leider )?nicht|gibt es (leider )?nicht|introuvable|non trouvée?|n.existe (pas|plus)|pas (pu )?trouv"
    r"|no (se ha |hemos |se )?(pudo |podido |podemos )?enc(o|ue)ntr|no existe|não (foi )?encontr|não existe"
    r"|non (è stata )?trovat|non esiste|niet (ge)?v[io]nden|bestaat niet|(inte|ikke) (hitta|funnet|fundet|finde)"
    r"|hittades inte|finns inte|findes ikke|ei löy(dy|tynyt)|nie (została? )?(od|z)nalezion|nie istnieje|nenalezen"
    r"|nebyla nalezena|neexistuje|nem található|nu a fost găsit|bulunamadı|не найден|не существует|не знайден"
    r"|δεν βρέθηκε|không tìm thấy|tidak ditemukan|見つかりません|存在しません|不存在|找不到|未找到|走丢|찾을 수 없"
    r"|존재하지 않|غير موجود|لم يتم العثور|לא נמצא|ไม่พบ"
)
_CAPTIONED_CODE = re.compile(rf"(?:{CODE_CAPTION.pattern})\W{{1,4}}[a-z-]*\d")
_OF_A_CATEGORY = re.compile(r"/(collections?|[\w-]*[ck]at[eé]gor[\w-]+|page)/[^/]")
_OF_A_PRODUCT = re.compile(r"/produ[ck]t[os]?/[^/]")
_DECLARED_TYPES = {
    "a product": "product productgroup",
    "a list": "itemlist collectionpage searchresultspage offercatalog",
    "an article": "article newsarticle blogposting recipe review",
}


class Overview(NamedTuple):
    """What is needed of the whole page once the fields' candidates have been shortlisted."""

    outline: Outline
    table: Table
    words: Bag


def overview_of(tree: RenderTree) -> Overview:
    page = PageView.of(tree)
    return Overview(outline_of(page), _features(page), _words(page))


def page_shortlist(rankings: Mapping[str, Ranking], overview: Overview) -> Shortlist:
    table = (
        _row(_of_choices(Choices(rankings, overview.outline))).beside(overview.table) if rankings else overview.table
    )
    return Shortlist([Candidate()], table, [(overview.words,)])


def _row(features: Mapping[str, Any]) -> Table:
    return Table(tuple(features), np.array([list(features.values())], dtype=np.float32))


def _of_choices(choices: Choices) -> dict[str, Any]:
    """How clear each field's choice is, and where it stands beside the first field's, which is the page's subject."""
    positions, around, features = choices.positions, choices.beside(choices.best[0]), dict[str, Any]()
    for (field, ranking), first, chosen in zip(choices.rankings.items(), choices.firsts, choices.best, strict=True):
        is_found, places = len(ranking.scores) > 0, places_by_name(ranking.inputs.columns)
        row = ranking.inputs.rows[chosen - first] if is_found else np.zeros(len(places))
        measures = {
            "score": ranking.scores[chosen - first] if is_found else -20,
            "chance": choices.answer_chances[chosen],
            "font size": positions.font_sizes[chosen],
            "width": positions.boxes[chosen, 2],
            **{f"{name} word": said for name, said in zip(TELLING_CONCEPTS, positions.telling[chosen], strict=True)},
            **{name: row[places[name]] for name in _OF_A_CHOICE if name in places},
            **{f"{relation} the first": around[relation][chosen] for relation in _CLOSENESS},
        }
        features |= {f"{name} @{field}": amount for name, amount in measures.items()}
    return features


def _features(page: PageView) -> Table:
    tree, declared_type = page.tree, Markup.of(page.tree).meta.get("og:type", "").lower()
    before, after = page.words.shown_concepts.before(page.words.offsets.searchsorted(page.flow.span(page.heading)))
    in_heading, in_page = (
        dict(zip(CONCEPTS, counts, strict=True)) for counts in (after - before, page.words.shown_concepts.before(-1))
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
    return _row(columns | _declared_types(tree) | _address(tree) | _cards(page) | _prose(page) | _missing(page))


def _words(page: PageView) -> Bag:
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
    return bag_of(["page", *(f"{view} {word}" for view, text in views.items() for word in word_set(text))])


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
    return {
        "is the site's root": bool(address and is_root),
        "address names a category": bool(_OF_A_CATEGORY.search(path) and not _OF_A_PRODUCT.search(path)),
    }


def _cards(page: PageView) -> dict[str, Any]:
    """A listing is a long run of like elements with links, which starts soon after its heading."""
    tree, by_node, start = page.tree, node_features(page.tree).column, page.flow.start[page.heading]
    is_card = tree.displayed & tree.is_element & (by_node("repeats") >= 3) & (page.length > 8) & (page.length < 900)
    is_card &= (tree.sum_up(leads_away(tree)) > 0) & (by_node("images inside") > 0)
    cards = np.flatnonzero(is_card & (tree.sum_down(is_card) == 1))
    starts = page.flow.spans[:, 0][cards]
    offsets = np.array([amount.span[0] for amount in amounts(tree) if amount.mark])
    prices_in = np.searchsorted(offsets, starts + page.length[cards]) - np.searchsorted(offsets, starts)
    after, priced_after = starts[starts >= start] - start, starts[(starts >= start) & (prices_in > 0)] - start
    controls = " ".join(
        f"{given.get('name', '')} {given.get('id', '')} {given.get('class', '')}"
        for given in map(tree.attributes.__getitem__, tree.find("select"))
    ).lower()
    classes = tree.by_attribute["class"]
    of_blocks = compress(classes.values, has_tag(tree, "div", "nav", "ul").take(classes.nodes).tolist())
    named = " ".join(set(of_blocks)).lower()
    return {
        "cards": len(cards),
        "cards with a price": (prices_in > 0).sum(),
        "most like cards": by_node("repeats")[cards].max(initial=0),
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
    start, starts = flow.start[page.heading], flow.spans[:, 0]
    soon_after = np.flatnonzero(has_tag(tree, "a") & (start < starts) & (starts < start + 400)).tolist()
    frame = " ".join(tree.attributes[node].get("class", "") for node in tree.find("body")[:1])
    return {
        "title says that it is missing": says_not_found(tree.title),
        "heading says that it is missing": any(map(says_not_found, headings)),
        "text says that it is missing": says_not_found(
            flow.text[start : start + 400] if page.heading else flow.text[:2000]
        ),
        "leads home after the heading": any(tree.attributes[link].get("href") == "/" for link in soon_after),
        "frame says that it is missing": bool(re.search(r"(?<!\d)404(?!\d)|not-?found|no-?route", frame)),
    }


def says_not_found(text: str) -> bool:
    """
    >>> says_not_found("Seite nicht gefunden"), says_not_found("Peugeot 4040")
    (True, False)
    """
    return _NOT_FOUND.is_in(text)
