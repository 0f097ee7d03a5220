"""The names on a page that could be the product's brand."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pagesight.fields import mentions
from pagesight.fields.facts import merge
from pagesight.fields.mentions import Mention
from pagesight.fields.product.declaration import ProductField
from pagesight.page import SEAM, Flow, RenderTree, has_tag
from pagesight.page.cards import in_linked_cards
from pagesight.page.markup import Markup, site_of
from pagesight.products.declared import declared
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.values import plain
from pagesight.values.addresses import is_home
from pagesight.values.links import link_addresses
from pagesight.values.wording import Wording

_CAPTION = re.compile(
    r"(?<!\w)(?:brand(?: name)?|manufacturer|vendor|designer|maker|publisher|marke|hersteller|marque|fabricant|marca"
    r"|fabricante|produttore|marchio|merk|fabrikant|varumärke|märke|mærke|merke|merkki|marka|márka|gyártó|producent"
    r"|značka|výrobce|proizvođač|бренд|производитель|виробник|торговая марка|марка|thương hiệu|nhà cung cấp"
    r"|merek|μάρκα|κατασκευαστής|מותג|יצרן"
    r"|hãng sản xuất|الماركة|العلامة التجارية)(?!\w)|品牌|ブランド|メーカー|브랜드|제조사|แบรนด์|ยี่ห้อ"
    r"|^(?:by|von|visita la \w+ de|visit the|more from)(?= )",
    re.MULTILINE,
)
_KEY = re.compile(r"brand(?:_?name)?|vendor|manufacturer(?:_?name)?|marca|designer")
_NAMED = re.compile(r"brand|vendor|manufactur|\bmaker|designer|byline|marca|marke\b|hersteller|marque")
_BRAND_PAGE = Wording(r"brand|vendor|manufactur|designer|marca|marke\b|marken|merk|hersteller|marque|producent")
_TITLE_PARTING = re.compile(r" [-–—|:·•»]+ |\|")
_PLACEHOLDERS = {
    plain(words)
    for words in (
        ",n/a,null,none,undefined,false,true,unknown,default,other,others,generic,no brand,unbranded,not specified"
        ",brand,vendor,my store,0,no name,does not apply,unbekannt,keine angabe,sonstige,markenlos,ohne marke"
        ",sans marque,inconnu,générique,non spécifié,sin marca,genérico,genérica,sem marca,não informado,senza marca"
        ",merkloos,onbekend,bez marki,brak,inna,diğer,markasız,не указан,без бренда,нет бренда,đang cập nhật,khác"
        ",tidak ada merek,ノーブランド,なし,不明,无品牌,無品牌,其他,없음,기타,غير محدد"
    ).split(",")
}
_LOGO = re.compile(
    r"(?i)^logo(?:tipo)?(?: (?:de|di|van|von))?[- :]+|[- ](?:store|logo)$| ?(?:ロゴ|로고)$|^(?:логотип|شعار) "
)
_OF_A_LOGO = ("alt", "title", "aria-label")
_LONGEST, _MOST_WORDS, _MOST = 48, 5, 60
_BESIDE = 200  # characters from the name


def _names(subject: Subject) -> list[tuple[str, Mention]]:
    named = ((_cleaned(mention.text), mention) for mention in _mentions(subject))
    return [(name, mention) for name, mention in named if _could_be_a_brand(name)]


def _candidates(subject: Subject) -> list[Candidate]:
    tree = subject.tree
    options = merge(tree, _names(subject), subject.anchors)[:_MOST]
    name, title, host, text = plain(subject.name), plain(tree.title), plain(site_of(tree)), mentions.lower_text(tree)
    shops = {plain(mention.text) for mention in _shop_names(tree)} - {""}
    brands, logos = (
        [plain(option.value) for option in options],
        {plain(_cleaned(one.text)) for one in subject.remembered(_logos)},
    )
    for option, brand in zip(options, brands, strict=True):
        option.features |= {
            "length": len(option.value),
            "words": len(option.value.split()),
            "digits": sum(map(str.isdecimal, brand)),
            "capitals": sum(map(str.isupper, option.value)) / len(brand),
            "starts with a capital": option.value[0].isupper(),
            "starts the name": name.startswith(brand),
            "share of the name": len(brand) / len(name) if brand in name else 0,
            "has a logo": brand in logos,
            "has a logo, and is in the name": brand in logos and brand in name,
            "in the title": brand in title,
            "in the host": brand in host,
            "is the shop": brand in shops,
            "in the shop's name": any(brand in shop for shop in shops),
            "times on the page": text.count(option.value.lower()),
            "times in lower case": Flow.whole(tree).text.count(f" {option.value.lower()} "),  # as an ordinary word is
            "starts another": any(other != brand and other.startswith(brand) for other in brands),
        }
        option.words |= {f"is {word}" for word in option.value.lower().split()}
    return options


def _mentions(subject: Subject) -> Iterator[Mention]:
    tree = subject.tree
    yield from (Mention("markup", "brand", name) for name in declared(tree).values("brand")[:4])
    yield from _in_the_name(subject)
    yield from _shop_names(tree)
    yield from (_or_its_logo(tree, one) for one in list(mentions.after_captions(tree, _CAPTION))[:12])
    yield from (one for one in _beside_the_name(subject) if not _leads_home(tree, one.node or 0))
    yield from subject.remembered(_logos)
    yield from mentions.in_json(tree, _KEY, subject.name)
    yield from mentions.in_attributes(tree, _KEY)
    yield from mentions.in_forms(tree, _KEY)
    for mention in mentions.in_named_elements(tree, _NAMED):
        yield replace(mention, text=mention.text or _logo_text(tree, mention.node or 0))


def _or_its_logo(tree: RenderTree, captioned: Mention) -> Mention:
    """A picture between the caption and the next text is what the caption is about."""
    flow = Flow.whole(tree)
    start = flow.start[captioned.node or 0]
    between = (image for image in tree.find("img") if start - 2 <= flow.start[image] <= start)
    logo = next((image for image in between if image < (captioned.node or 0) and _logo_text(tree, image)), None)
    if logo is None or not captioned.features["caption is on the line above"]:
        return captioned
    return replace(captioned, text=_logo_text(tree, logo), node=logo)


def _in_the_name(subject: Subject) -> Iterator[Mention]:
    words, node = subject.name.split(), subject.anchors.get("name")
    for count in range(1, min(4, len(words))):
        yield Mention("text", "", " ".join(words[:count]), node, {"first words of the name": count})
    for place, word in enumerate(words[1:7], 2):
        if word[0].isupper():
            yield Mention("text", "", word, node, {"word of the name": place})


def _shop_names(tree: RenderTree) -> Iterator[Mention]:
    """A maker's shop seldom names the brand of each product."""
    if name := Markup.of(tree).meta.get("og:site_name"):
        yield Mention("context", "site name", name)
    if len(parts := _TITLE_PARTING.split(tree.title)) > 1:
        yield Mention("context", "end of the title", parts[-1], None, {"ends the title": True})


def _beside_the_name(subject: Subject) -> Iterator[Mention]:
    """Short lines, links and logos."""
    if (name := subject.anchors.get("name")) is None:
        return
    tree, flow = subject.tree, Flow.whole(subject.tree)
    for span in mentions.lines_around(tree, subject.name_span, 40, 60):
        if span[1] - span[0] <= _LONGEST:
            node = tree.element_of(flow.node_at(span[0]))
            yield Mention("label", tree.attributes[node].get("class", ""), flow.read(span), node)
    distances = flow.spans[:, 0] - flow.start[name]
    for link in np.flatnonzero(has_tag(tree, "a") & (distances > -150) & (distances < 1500)).tolist():
        address = tree.attributes[link].get("href", "")[:200]
        leads_to_a_brand = _BRAND_PAGE.is_in(address)
        if leads_to_a_brand or distances[link] < 250:
            features = {"is a link": True, "leads to a brand": leads_to_a_brand, "is a logo": not flow.text_of(link)}
            text = flow.text_of(link) or _logo_text(tree, link)
            features["leads to this brand"] = leads_to_a_brand and bool(plain(text)) and plain(text) in plain(address)
            yield Mention("label", tree.attributes[link].get("class", ""), text, link, features)


def _logos(subject: Subject) -> list[Mention]:
    """The pictures near the name that say something else than it does, and are on no other product's card."""
    if (name := subject.anchors.get("name")) is None:
        return []
    logos, tree, starts = list[Mention](), subject.tree, Flow.whole(subject.tree).spans[:, 0]
    is_near = has_tag(tree, "img", "svg") & (np.abs(starts - starts[name]) < _BESIDE) & ~in_linked_cards(tree)
    for picture in np.flatnonzero(is_near)[:_MOST].tolist():
        text = "" if _leads_home(tree, picture) else _logo_text(tree, picture)
        if text and plain(subject.name) not in plain(text):
            logos.append(
                Mention("label", tree.attributes[picture].get("class", ""), text, picture, {"is a logo": True})
            )
    return logos


def _leads_home(tree: RenderTree, node: int) -> bool:
    """That is the shop's logo, which says nothing of this product."""
    links = (outer for outer in (node, *tree.ancestors(node)) if "href" in tree.attributes[outer])
    return any(tree.attributes[link]["href"] == "/" or is_home(link_addresses(tree).get(link, "")) for link in links)


def _logo_text(tree: RenderTree, element: int) -> str:
    inside = (tree.attributes[node] for node in range(element, min(element + 6, tree.end[element])))
    return next((text for attributes in inside for key in _OF_A_LOGO if (text := attributes.get(key))), "")


def _cleaned(text: str) -> str:
    """Without a caption before it, or the next one after it."""
    caption = _CAPTION.match(text.lower())
    text = text[caption.end() :].lstrip(f" :：{SEAM}") if caption else text
    text = re.split(rf"{SEAM}| [|•·/] |\|", text)[0]
    return re.sub("[®™©]", "", _LOGO.sub("", " ".join(text.split()))).strip(" :,-–")


def _could_be_a_brand(name: str) -> bool:
    is_short = 1 < len(name) <= _LONGEST and len(name.split()) <= _MOST_WORDS
    return (
        is_short
        and plain(name) not in _PLACEHOLDERS
        and any(map(str.isalpha, name))
        and not re.search(r"[:{}<>]", name)
    )


FIELD = ProductField(_candidates, _names)
