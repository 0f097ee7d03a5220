"""The links of a page that are worth following, each with its kind."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pagesight.crawling.visit import Kind, Lead
from pagesight.page import RenderTree, has_tag
from pagesight.page.cards import in_linked_cards
from pagesight.page.naming import Naming, is_named, naming_attributes
from pagesight.record.keys import Field, Item
from pagesight.values import addresses
from pagesight.values.image import absolute
from pagesight.values.links import link_addresses
from pagesight.values.reading import label

_ACTING_LABEL = re.compile(
    r"\W*((add|move|save) (\w+ )?(to|for) .{0,25}|buy( it)? now|remove( .{0,20})?|delete|(log|sign) ?(in|out|off)"
    r"|(my )?wish ?list|compare|in den .{0,20}|abmelden|ajouter (au|à) .{0,25}|(se )?déconne\w+"
    r"|(añadir|agregar) a.{0,25}|cerrar sesión|aggiungi a.{0,25}|adicionar (ao|à) .{0,25}|(toevoegen aan|in) winkel\w+"
    r"|uitloggen|lägg i .{0,15}|(dodaj )?do koszyka|sepete ekle|в корзину|выйти|カートに.{0,6}|ログアウト|加入.{0,5}"
    r"|장바구니.{0,5})\W*",
    re.IGNORECASE,
)
_ACTING_NAME = re.compile(r"add[_-]?to[_-]?(cart|basket|bag|wish|compare)|log-?out", re.IGNORECASE)
_REFINING = re.compile(r"(?<![a-z])(filter|facet|layered|refine|sort(er|ing|by)?|orderby|calendar)s?(?![a-z])", re.I)
_MENU = re.compile(r"menu|nav|categor|breadcrumb|department", re.IGNORECASE)
_CATEGORY = re.compile(r"/(collections?|[\w-]*[ck]at[eé]gor\w+|catalog\w*|shop|store|products|c|brands?)(/|\.|$)", re.I)
_EDITORIAL = re.compile(r"/(blogs?|news|articles?|polic\w+|pages|tags?|author|search|20\d\d)(/|\.|$)", re.IGNORECASE)
_NEAR = 4  # ancestors whose names say what a link is for


def find_leads(
    tree: RenderTree, items: Iterable[Item], next_page: Field | None, passed: Iterable[str] = ()
) -> tuple[Lead, ...]:
    """Each address once, under its best kind. `passed` were linked while a list grew, and may since have gone."""
    listed = [Lead(str(link.value), Kind.ITEM) for item in items if (link := item.fields["url"])]
    listed += [Lead(str(next_page.value), Kind.NEXT_PAGE)] if next_page and next_page.value else []
    linked = set(link_addresses(tree).values())
    others = [*_links(tree, is_listing=bool(listed)), *(Lead(url, Kind.CARD) for url in passed if url not in linked)]
    best: dict[str, Lead] = {}
    for lead in sorted([*listed, *others], key=lambda lead: (lead.kind, lead.is_in_menu)):
        best.setdefault(lead.url, lead)
    return tuple(lead for lead in best.values() if is_harmless(lead))


def is_harmless(lead: Lead) -> bool:
    """A list that was sorted or filtered by whoever started the crawl keeps that in its items and next pages."""
    if not addresses.is_web_page(lead.url) or addresses.acts(lead.url):
        return False
    return lead.kind in (Kind.ITEM, Kind.NEXT_PAGE) or not addresses.is_a_view(lead.url)


def _links(tree: RenderTree, *, is_listing: bool) -> Iterator[Lead]:
    in_menu = ((tree.sum_down(has_tag(tree, "nav", "header")) > 0) | _is_near_a_name(tree, _MENU)).data
    in_footer, in_card = (tree.sum_down(has_tag(tree, "footer")) > 0).data, in_linked_cards(tree).data
    is_refining = _is_near_a_name(tree, _REFINING) if is_listing else None
    links = link_addresses(tree)
    unwanted = _translations(tree) | {url for node, url in links.items() if _acts(tree, node)}
    for node, url in links.items():
        if url in unwanted or not addresses.is_web_page(url):
            continue
        if is_refining is not None and (is_refining[node] or _narrows(url, tree.url or "")):
            kind = Kind.NARROWER
        elif (by_path := _kind_by_path(url)) == Kind.OTHER:
            kind = Kind.OTHER
        elif in_card[node] and not in_menu[node]:
            kind = Kind.CARD
        else:
            kind = Kind.CATEGORY if by_path or (in_menu[node] and not in_footer[node]) else Kind.OTHER
        yield Lead(url, kind, bool(in_menu[node] or in_footer[node]))


def _is_near_a_name(tree: RenderTree, pattern: re.Pattern[str]) -> NDArray[np.bool_]:
    """By node: whether it or a near ancestor has such a class or id."""
    found = is_named(tree, pattern)
    for _ in range(_NEAR):
        found = found | found[np.maximum(tree.parent, 0)]
    return found


def _acts(tree: RenderTree, link: int) -> bool:
    given = tree.attributes[link]
    if "data-method" in given or _is_an_act(label(tree, link)):
        return True
    return _names_an_act(" ".join(naming_attributes(tree, link, Naming.STYLE).values()))


@lru_cache(maxsize=8192)
def _is_an_act(text: str) -> bool:
    return bool(_ACTING_LABEL.fullmatch(text))


@lru_cache(maxsize=8192)
def _names_an_act(names: str) -> bool:
    """WooCommerce names "Select options" like its cart button, and that one is a plain link to the product."""
    return bool(_ACTING_NAME.search(names)) and "product_type_variable" not in names


@lru_cache(maxsize=8192)
def _kind_by_path(url: str) -> Kind | None:
    path = addresses.path_of(url)
    return Kind.OTHER if _EDITORIAL.search(path) else Kind.CATEGORY if _CATEGORY.search(path) else None


def _translations(tree: RenderTree) -> set[str | None]:
    """The same page in other languages, which would give each product once more."""
    marked = (tree.attributes[node] for tag in ("link", "a") for node in tree.find(tag))
    return {
        absolute(tree, given["href"])
        for given in marked
        if "hreflang" in given and "href" in given and (given["hreflang"][:2].lower() != tree.language[:2].lower())
    }


def _narrows(url: str, here: str) -> bool:
    is_same_list = addresses.path_of(url) == addresses.path_of(here)
    return is_same_list and set(addresses.parameters(url)) > set(addresses.parameters(here))
