"""How long a listing says that its list is."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from pagesight.crawling.clues.page_menus import page_menus
from pagesight.crawling.visit import Extent
from pagesight.fields.listing.next_page import PAGER_WORDS, number_in, page_number, pager_names, row_around
from pagesight.page import SEAM, Flow, RenderTree, has_tag
from pagesight.page.cards import are_linked_cards
from pagesight.page.tree import per_tree
from pagesight.values import plain
from pagesight.values.acts import acts
from pagesight.values.amounts import amounts
from pagesight.values.links import link_addresses
from pagesight.values.reading import label

_BEFORE, _AFTER = 2500, 500  # characters around the cards
_LONGEST_LINE = 90
_NUMBER = r"(?<![\d.,])(\d{1,3}(?:[.,\s]\d{3})+|\d+)(?![.,]?\d)"
_OF = r"(?:of|out of|von|sur|de|di|su|van|av|af|z|ze|из|din|/)(?: (?:a )?total(?: of| de)?| insgesamt| un total de)?"
_GOODS = (
    r"products?|items?|results?|articles?|produkte?[rn]?|produktów|produkty|artikeln?|artikelen|ergebnisse?n?|treffer"
    r"|produits?|résultats?|productos?|artículos?|resultados?|produtos?|itens|prodotti|articoli|risultati|producten"
    r"|resultaten|varor|varer|tuotetta|produktů|ürün|товар\w*|sản phẩm|produk|件|个商品|個商品|개"
)
_PAGE = r"page|seite|p[áa]gina|sida|side|strona|strana|sayfa|страница|trang"
_RANGE = re.compile(rf"{_NUMBER} ?(?:[-–—]|to|bis|à|a|al|tot|t/m|till|по) ?{_NUMBER}\D{{1,25}}{_NUMBER}", re.IGNORECASE)
_SHARE = re.compile(rf"{_NUMBER}(?: (?:{_GOODS}))?(?: \w+)? ?{_OF} ?{_NUMBER}", re.IGNORECASE)
_TOTAL = re.compile(rf"{_NUMBER} ?(?:{_GOODS})(?!\w)|(?:{_GOODS})(?: \w+)?: ?{_NUMBER}", re.IGNORECASE)
_PAGES = re.compile(rf"(?:{_PAGE}):? ?\d+ ?{_OF} ?(\d+)", re.IGNORECASE)
_IN_BRACKETS = re.compile(rf"\({_NUMBER}\)$")
_NO_TOTAL = re.compile(
    rf"(?:per|pro|par|por|/) ?(?:{_PAGE})|\b(?:over|more than|über|mehr als|plus de|más de|oltre|meer dan|buy|any|left"
    r"|cart|basket|warenkorb|panier|carrito|compar\w+|max\w*|min\w*)\b|[+%$€£]",
    re.IGNORECASE,
)


def extent_of(tree: RenderTree, addresses: Collection[str]) -> Extent:
    """`addresses` are those of its items."""
    flow, shown = Flow.of(tree), len(addresses)
    links = [node for node, url in link_addresses(tree).items() if url in addresses and tree.displayed[node]]
    heading = next(filter(None, map(flow.text_of, tree.find("h1"))), tree.title)
    if not links:
        return Extent(_name_in(heading), shown)
    lines = list(_lines_around(tree, flow.start[links[0]], flow.stop[links[-1]]))
    last_page = max([_last_number(tree), *(int(found[1]) for line in lines if (found := _PAGES.search(line)))])
    counted = [_PAGES.sub("", line) for line in lines]
    if not (stated := _range_in(counted, shown)):
        return Extent(_name_in(heading), shown, _total_in(counted, heading, shown), last_page)
    first, last, total = stated
    # "1–12 of 48" counts cards, where "12 of 48" may count variants.
    if first == 1 and any(map(_RANGE.search, counted)):
        last_page = max(last_page, math.ceil(total / last))
    size = max(shown, last - first + 1)
    return Extent(_name_in(heading), size, total, last_page, last == total, before=max(0, first - 1))


@per_tree
def priced_cards(tree: RenderTree) -> tuple[str, ...]:
    """The address of each card with a price. A very short list may not pass for a listing."""
    is_a_card, links = are_linked_cards(tree), link_addresses(tree)
    prices = (amount.node for amount in amounts(tree) if amount.mark)
    cards = dict.fromkeys(next((outer for outer in tree.ancestors(price) if is_a_card[outer]), 0) for price in prices)
    linked = ((links[node] for node in range(card, tree.ends[card]) if node in links) for card in cards if card)
    first = (next((url for url in addresses if not acts(url)), "") for addresses in linked)
    return tuple(dict.fromkeys(filter(None, first)))


def links_onward(tree: RenderTree) -> bool:
    return any(PAGER_WORDS["next"].search(label(tree, link)[:20]) for link in link_addresses(tree))


def _name_in(heading: str) -> str:
    """What all pages of one list have in common.

    >>> _name_in("Jugs – Page 2"), _name_in("Jugs page 2"), _name_in("Jugs (48)")
    ('jugs', 'jugs', 'jugs')
    """
    return plain(re.split(rf" [-–—|] |[(:,]|\b(?:{_PAGE}) ?\d|\d", heading, flags=re.IGNORECASE)[0])


def _lines_around(tree: RenderTree, start: int, stop: int) -> Iterator[str]:
    """Without those of links, menus and filters, which count other lists."""
    flow = Flow.of(tree)
    is_elsewhere = tree.sum_down(has_tag(tree, "a", "aside", "label", "footer")) > 0
    for begin, end in ((max(0, start - _BEFORE), start), (stop, stop + _AFTER)):
        for line in re.finditer(r"[^\n]+", flow.text[begin:end]):
            digit = re.search(r"\d", line[0]) if len(line[0]) <= _LONGEST_LINE else None
            if digit and not is_elsewhere[flow.node_at(begin + line.start() + digit.start())]:
                yield line[0].replace(SEAM, " ").replace("  ", " ")


def _range_in(lines: Sequence[str], shown: int) -> tuple[int, int, int] | None:
    """From "13–24 of 48" or "12 of 48", if that fits the page: its first item, its last, and the total."""
    for line in lines:
        if found := _RANGE.search(line):
            first, last, total = map(_whole_number, found.groups())
            if first <= last <= total and abs(last - first + 1 - shown) <= 1 + shown // 5:
                return first, last, total
        elif found := _SHARE.search(line):
            last, total = map(_whole_number, found.groups())
            if last <= total and abs(last - shown) <= shown // 5:
                return 1, last, total
    return None


def _total_in(lines: Sequence[str], heading: str, shown: int) -> int:
    """Zero, unless the page states one number only."""
    matches = [*(_TOTAL.search(line) for line in lines if not _NO_TOTAL.search(line)), _IN_BRACKETS.search(heading)]
    stated = {_whole_number(found[found.lastindex or 0]) for found in matches if found}
    possible = {total for total in stated if total >= shown}
    return possible.pop() if len(possible) == 1 else 0


def _whole_number(written: str) -> int:
    return int(re.sub(r"\D", "", written)[:9])


def _last_number(tree: RenderTree) -> int:
    """The highest in a row or a drop-down of page numbers."""
    flow, last = Flow.of(tree), max(map(len, page_menus(tree).values()), default=0)
    for control in (node for tag in ("a", "button") for node in tree.find(tag)):
        if flow.stop[control] - flow.start[control] > 4 or (number := number_in(flow.text_of(control))) <= last:
            continue
        row = {number_in(flow.text_of(piece)) for piece in row_around(tree, control)}
        is_named = PAGER_WORDS["paging"].search(pager_names(tree, [control, *islice(tree.ancestors(control), 4)]))
        is_a_page = is_named or page_number(tree.attributes[control].get("href", "")) in (number, number - 1)
        if is_a_page and any(other and other + 1 in row for other in row):
            last = number
    return last
