"""The links of a page that are worth following, each with its kind."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pagesight.crawling.clues.bearings import translations
from pagesight.crawling.clues.extents import priced_cards
from pagesight.crawling.visit import Kind, Lead
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.cards import in_linked_cards
from pagesight.page.naming import Naming, is_named, naming_attributes
from pagesight.record.keys import PageType
from pagesight.record.result import Result
from pagesight.values import addresses, plain
from pagesight.values.acts import possible_cart, surely_acts
from pagesight.values.currency_marks import CODES
from pagesight.values.links import link_addresses, whole_address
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
_SWITCHING = re.compile(
    r"currenc|language|locale|branches|(?<![a-z])lang(?![a-z])|(store|branch|country|region|market)[_-]?(switch|select|pick"
    r"|choos)|währung|waehrung|sprach|filial|devise|langue|moneda|idioma|valuta",
    re.IGNORECASE,
)
_LONGEST_SWITCH, _LONGEST_LABEL = 400, 60  # characters
_NEAR = 4  # ancestors whose names say what a link is for


def find_leads(tree: RenderTree, result: Result, cart: int | None, passed: Iterable[str] = ()) -> tuple[Lead, ...]:
    """Each address once, under its best kind. `passed` were linked while it was explored, and may since have gone."""
    listed = [Lead(str(link.value), Kind.ITEM) for item in result.items if (link := item.fields["url"])]
    listed += [Lead(str(result.next_page.value), Kind.NEXT_PAGE)] if result.next_page and result.next_page.value else []
    priced = set() if result.page_type == PageType.PRODUCT else set(priced_cards(tree))
    gone = dict.fromkeys(whole_address(tree, url) for url in passed).keys() - link_addresses(tree).values()
    others = [
        *_links(tree, cart, priced, is_listing=bool(listed)),
        *(Lead(url, Kind.CARD) for url in sorted(filter(None, gone))),
    ]
    best: dict[str, Lead] = {}
    for lead in sorted([*listed, *others], key=lambda lead: (lead.kind, lead.is_a_switch, lead.is_in_menu)):
        best.setdefault(lead.url, lead)
    return tuple(lead for lead in best.values() if is_harmless(lead))


def is_harmless(lead: Lead) -> bool:
    """A list that was sorted or filtered by whoever started the crawl keeps that in its items and next pages."""
    if not addresses.is_web_page(lead.url) or surely_acts(lead.url):
        return False
    return lead.kind in (Kind.ITEM, Kind.NEXT_PAGE) or not addresses.is_a_view(lead.url)


def names_a_category(url: str) -> bool:
    return _kind_by_path(url) == Kind.CATEGORY


def _links(tree: RenderTree, cart: int | None, priced: set[str], *, is_listing: bool) -> Iterator[Lead]:
    in_menu = ((tree.sum_down(has_tag(tree, "nav", "header")) > 0) | _is_near_a_name(tree, _MENU)).data
    in_footer, in_card = (tree.sum_down(has_tag(tree, "footer")) > 0).data, in_linked_cards(tree).data
    is_refining = _is_near_a_name(tree, _REFINING) if is_listing else None
    in_switch = (tree.sum_down(is_named(tree, _SWITCHING) & (Flow.of(tree).lengths <= _LONGEST_SWITCH)) > 0).data
    links, here = link_addresses(tree), tree.url or ""
    translated = {url for language, url in translations(tree).items() if language[:2] != tree.language[:2].lower()}
    labels = {node: label(tree, node) for node, url in links.items() if addresses.is_web_page(url)}
    unwanted = _acting_addresses(tree, labels) | {links[node] for node in labels if _is_the_cart(tree, node, cart)}
    for node, said in labels.items():
        if (url := links[node]) in unwanted:
            continue
        if (is_refining is not None and is_refining[node]) or ("?" in url and _narrows(url, here, is_listing)):
            kind = Kind.NARROWER
        elif (by_path := _kind_by_path(url)) == Kind.OTHER:
            kind = Kind.OTHER
        elif in_card[node] and not in_menu[node]:
            kind = Kind.CARD
        else:
            kind = Kind.CATEGORY if by_path or (in_menu[node] and not in_footer[node]) else Kind.OTHER
        is_a_switch = bool(in_switch[node]) or url in translated or _names_a_currency(said)
        has_a_price = kind == Kind.CARD and url in priced
        yield Lead(url, kind, bool(in_menu[node] or in_footer[node]), _letters(said), is_a_switch, has_a_price)


def _acting_addresses(tree: RenderTree, labels: Mapping[int, str]) -> set[str]:
    """A card's picture may have a heart on it. Its address is still the product's if the name links there too."""
    links, acting = link_addresses(tree), {node for node, said in labels.items() if _acts(tree, node, said)}
    in_cards = [node for node in labels if in_linked_cards(tree)[node]] if acting else []
    pictures = tree.sum_up(has_tag(tree, "img"))
    pictured = {links[node] for node in in_cards if pictures[node]}
    named = {links[node] for node in in_cards if node not in acting and not pictures[node] and _letters(labels[node])}
    return {links[node] for node in acting} - (pictured & named)


def _is_the_cart(tree: RenderTree, link: int, cart: int | None) -> bool:
    """Of the links that are named like one. The others may be categories of baskets or bags."""
    links = link_addresses(tree)
    if not (path := possible_cart(links[link])):
        return False
    if cart is not None and (found := next((node for node in links if _are_related(tree, node, cart)), None)):
        return possible_cart(links[found]) == path
    said = plain(Flow.of(tree).text_of(link))
    return not said.isalpha() or said.endswith(addresses.slug(f"https://shop{path}"))


def _are_related(tree: RenderTree, first: int, second: int) -> bool:
    return tree.contains(first, second) or tree.contains(second, first)


@lru_cache(maxsize=8192)
def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:_LONGEST_LABEL])).casefold()


def _names_a_currency(text: str) -> bool:
    return len(text) <= 6 and text.strip("$€£¥ ()") in CODES


def _is_near_a_name(tree: RenderTree, pattern: re.Pattern[str]) -> NDArray[np.bool_]:
    """By node: whether it or a near ancestor has such a class or id."""
    found = is_named(tree, pattern)
    for _ in range(_NEAR):
        found = found | found[np.maximum(tree.parent, 0)]
    return found


def _acts(tree: RenderTree, link: int, said: str) -> bool:
    given = tree.attributes[link]
    if "data-method" in given or _is_an_act(said):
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


def _narrows(url: str, here: str, is_listing: bool) -> bool:
    """A home page may link to its categories in this way."""
    is_same_page = addresses.path_of(url) == addresses.path_of(here) and (is_listing or not addresses.is_home(here))
    return is_same_page and set(addresses.parameters(url)) > set(addresses.parameters(here))
