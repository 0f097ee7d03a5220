"""The controls that could lead to a listing's next page."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.features.measures import each, numbered
from pagesight.fields.features.words import named_words
from pagesight.page import Flow, RenderTree
from pagesight.page.naming import Naming, naming_attributes
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.table import Table
from pagesight.values.controls import is_enabled
from pagesight.values.links import link_addresses, related_address
from pagesight.values.reading import label

NEXT_PAGE = "next_page"

_MEANINGS = {
    "next": r"next|forward|weiter\b|nächst|\bvor\b|suivant|siguiente|pr[óo]xim|seguinte|successiv|avanti|prossim"
    r"|volgende|nästa|næste|neste|seuraava|następn|dalej|další|ďalš|következő|următo|sonraki|ileri|след|впер[её]д"
    r"|дал(ее|ьше|і)|наступн|επόμεν|tiếp|\bsau\b|berikut|selanjut|ถัดไป|次|下一?[页頁]|다음|التالي|بعدی|הבא|older",
    "more": r"(load|show|view|see)\W*(\w+ )?more|more (products|results|items)|(mehr|weitere)\W*(\w+ )?(laden|anzeigen)"
    r"|(voir|afficher|charger) plus|plus de produits|(ver|cargar|mostrar|carregar) m(ás|ais)"
    r"|(carica|mostra) (altr|di più)|(toon|laad) meer|meer (laden|tonen)|(visa|ladda|vis|se|indlæs) (fler|mer)"
    r"|näytä lisää|(pokaż|załaduj) więcej|(načíst|zobrazit) (další|více)|daha fazla|(показать|загрузить) (ещ|больше)"
    r"|xem thêm|もっと|さらに|更多|더 ?보기|المزيد",
    "previous": r"prev|\bback\b|zurück|vorherig|précédent|anterior|precedent|vorige|föregående|forrige|poprzedn"
    r"|předchoz|önceki|назад|пред|前|上一|이전|السابق|[<‹«←❮]|left",
    "an end": r"last|first|letzte|erste|derni|premi|últim|ultim|laatste|sista|ostatn|послед|最後|末[页頁]|>>|>\|"
    r"|double",
    "an arrow": r"[>›»→❯▶►⟩〉＞⟶]|right",
    "paging": r"pagin|pager|paging|page-?(num|link|item|nav)|pages",
    "sliding": r"slick|swiper|owl|carousel|slide|splide|flickity|gallery|glide",
    "filtering": r"filter|facet|refine|sidebar|sort|limit|per-?page",
    "current": r"current|active|selected",
}
PAGER_WORDS = {meaning: re.compile(pattern, re.IGNORECASE) for meaning, pattern in _MEANINGS.items()}
_PAGE_NUMBER = re.compile(
    r"(?:\b|_)(?:p|pg|pn|pgn|page[a-z_]{0,7}|pagina|seite|side|sida|strona|sayfa|currentpage"
    r"|pagen_\d)[=/_-]?(\d{1,4})(?![\w-])",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"[?&](?:offset|start|from|skip|nao|no|first)=(\d+)", re.IGNORECASE)
_LONGEST_LABEL = 45
_FAR, _NO_NUMBER = 99_999, -99


@lru_cache(maxsize=8192)
def page_number(address: str) -> int | None:
    """
    >>> page_number("/jugs/page/3/"), page_number("/jugs?sort=1&p=2"), page_number("/p/123456")
    (3, 2, None)
    """
    numbers = _PAGE_NUMBER.findall(unquote(address))
    return int(numbers[-1]) if numbers else None


def onward_controls(tree: RenderTree, cards: NDArray[np.intp]) -> list[int]:
    flow, in_card = Flow.of(tree), tree.sum_down(np.bincount(cards, minlength=len(tree))) > 0
    controls = (node for node in _controls(tree) if not in_card[node] and _is_short(flow, node))
    return [node for node in controls if _could_lead_on(tree, node)]


def steps_ahead(tree: RenderTree, controls: list[int]) -> list[int | None]:
    """For each control with a number in its label or address: how many pages after this one that is."""
    flow, addresses, current = Flow.of(tree), link_addresses(tree), current_page(tree, controls)
    numbers = (number_in(flow.text_of(node)) or page_number(addresses.get(node, "")) for node in controls)
    return [number - current if number else None for number in numbers]


def next_page_shortlist(tree: RenderTree, cards: NDArray[np.intp]) -> Shortlist:
    flow, addresses = Flow.of(tree), link_addresses(tree)
    nodes = onward_controls(tree, cards)
    targets = [addresses.get(node) for node in nodes]
    labels = [label(tree, node)[:_LONGEST_LABEL] for node in nodes]
    shown_numbers = [number_in(flow.text_of(node)) for node in nodes]
    target_numbers = [page_number(target or "") or 0 for target in targets]
    current = current_page(tree, nodes)
    list_end = flow.stop[cards[-1]] if len(cards) else -_FAR
    declared = related_address(tree, "next")

    views = {
        "says": labels,
        "is named": [pager_names(tree, range(node, min(tree.end[node], node + 6))) for node in nodes],
        "has a parent named": [pager_names(tree, [tree.parents[node]]) for node in nodes],
        "is in": [pager_names(tree, islice(tree.ancestors(node), 5)) for node in nodes],
    }
    columns = {
        f"{view} {meaning}": each(lambda text, pattern=pattern: bool(pattern.search(text)), texts)  # type: ignore[misc]
        for view, texts in views.items()
        for meaning, pattern in PAGER_WORDS.items()
    }
    says_next = columns["says next"] + columns["is named next"] + columns["has a parent named next"] > 0
    next_targets = {target for target, says in zip(targets, says_next, strict=True) if says and target}
    columns |= {
        "means next": says_next,
        "means more": columns["says more"] + columns["is named more"],
        "leads where a next link does": each(next_targets.__contains__, targets),
        "is the declared next page": each(lambda target: target == declared if declared else -1, targets),
        "has an address": each(bool, targets),
        "has an offset": each(lambda target: bool(_OFFSET.search(target or "")), targets),
        "its number after the current": each(lambda number: number - current if number else _NO_NUMBER, shown_numbers),
        "its page after the current": each(lambda number: number - current if number else _NO_NUMBER, target_numbers),
        "a later page is linked": np.full(len(nodes), max([0, *shown_numbers, *target_numbers]) > current),
        "numbers beside it": each(lambda node: _numbers_beside(tree, node), nodes),
        "is enabled": each(lambda node: is_usable(tree, node), nodes),
        "is displayed": tree.displayed[nodes],
        "length": each(len, labels),
        "text after the list": each(lambda node: flow.start[node] - list_end, nodes),
        "text before the list": each(
            lambda node: flow.start[cards[0]] - flow.start[node] if len(cards) else _FAR, nodes
        ),
        "items": np.full(len(nodes), len(cards)),
    }
    candidates = [Candidate(target, node, flow.span(node)) for target, node in zip(targets, nodes, strict=True)]
    return Shortlist(candidates, Table.of(columns), [named_words(tree, node) for node in nodes], numbered(targets))


def leads_back(features: Table, row: int) -> bool:
    """Whether a candidate's label or address has the number of an earlier page."""
    steps = (features.column(f"its {what} after the current")[row] for what in ("number", "page"))
    return any(_NO_NUMBER != step < 0 for step in steps)


def _controls(tree: RenderTree) -> list[int]:
    as_buttons = (node for node in tree.having("role") if tree.attributes[node]["role"] == "button")
    return sorted({*tree.find("a"), *tree.find("button"), *tree.having("onclick"), *as_buttons})


def _is_short(flow: Flow, node: int) -> bool:
    return flow.stop[node] - flow.start[node] <= _LONGEST_LABEL


def _could_lead_on(tree: RenderTree, node: int) -> bool:
    text, href = Flow.of(tree).text_of(node), tree.attributes[node].get("href", "")
    return bool(page_number(href)) or _hints_at_more(text, pager_names(tree, [node, tree.parents[node]]))


@lru_cache(maxsize=8192)
def _hints_at_more(text: str, names: str) -> bool:
    hints = ("next", "more", "paging") if len(text) > 3 else ("next", "more", "paging", "an arrow")
    return bool(number_in(text) or any(PAGER_WORDS[hint].search(f"{text} {names}") for hint in hints))


def pager_names(tree: RenderTree, nodes: Iterable[int]) -> str:
    """An address counts only where it names an icon."""
    named = ((node, *pair) for node in nodes for pair in naming_attributes(tree, node, Naming.PAGER).items())
    return " ".join(value[:200] for node, name, value in named if value and (tree.tag[node], name) != ("a", "href"))


def number_in(text: str) -> int:
    """
    >>> number_in("Page 2"), number_in("2 litres")
    (2, 0)
    """
    found = re.fullmatch(r"(?:(?:page|seite|página|pagina) ?)?\[?(\d{1,4})\]?", text, re.IGNORECASE)
    return int(found[1]) if found else 0


def row_around(tree: RenderTree, node: int) -> list[int]:
    """The pieces of text in the largest short element around a control, which for a pager are its numbers."""
    flow = Flow.of(tree)
    for outer in islice(tree.ancestors(node), 4):
        if flow.stop[outer] - flow.start[outer] > 120:
            break
        node = outer
    return flow.pieces[np.searchsorted(flow.pieces, node) : np.searchsorted(flow.pieces, tree.end[node])]


def _numbers_beside(tree: RenderTree, node: int) -> int:
    return sum(bool(number_in(Flow.of(tree).text_of(piece))) for piece in row_around(tree, node))


def current_page(tree: RenderTree, controls: list[int]) -> int:
    """The number in a pager that is marked or is no link; or else the one in the page's address; or else 1."""
    flow = Flow.of(tree)
    for control in (control for control in controls if number_in(flow.text_of(control))):
        numbers = {piece: number_in(flow.text_of(piece)) for piece in row_around(tree, control)}
        for piece, number in numbers.items():
            around = list(islice(tree.ancestors(piece), 3))
            is_marked = any(tree.attributes[node].get("aria-current", "false") != "false" for node in around)
            is_marked |= bool(PAGER_WORDS["current"].search(pager_names(tree, around[:2])))
            is_control = any(tree.tag[node] in ("a", "button") for node in around)
            if number and (is_marked or not is_control) and {number - 1, number + 1} & (set(numbers.values()) - {0}):
                return number
    return page_number(tree.url or "") or 1


def is_usable(tree: RenderTree, control: int) -> bool:
    is_named_disabled = re.search("disabled(?!:)|inactive", pager_names(tree, [control, tree.parents[control]]))
    return is_enabled(tree, control) and not is_named_disabled
