"""The controls without an address that may show more of a list: buttons, drop-downs, forms and scripted links."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from pagesight.crawling.clues.page_menus import option_after, page_menus
from pagesight.crawling.clues.risks import has_a_risky_name, has_risky_words
from pagesight.fields.listing.next_page import PAGER_WORDS, current_page, is_usable, number_in, pager_names, row_around
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.address import selector
from pagesight.page.cards import are_linked_cards, are_unlinked_cards
from pagesight.page.naming import is_named
from pagesight.page.scripts import has_scripts
from pagesight.page.tree import per_tree
from pagesight.values import reading
from pagesight.values.addresses import path_of
from pagesight.values.amounts import amounts, amounts_in
from pagesight.values.image import absolute
from pagesight.values.links import link_addresses

_LONGEST_LABEL, _LONGEST_BLOCK = 45, 300  # characters
_NEAR = 500  # characters after the last card
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "legend")
_CAPTION = 12  # letters beside a control, from which on they must be about pages
_TYPED_IN = ("", "text", "email", "password", "tel", "radio", "checkbox", "file")
_PAGE_FIELD = re.compile(r"pag|^p$|pg|offset|start|skip|cursor|after|from|seite|side|sida|stron|sayfa|blad", re.I)


class Sign(IntEnum):
    """Why a control may lead on, the surest first."""

    NUMBER = 0
    NEXT = 1
    MORE = 2
    DOTS = 3


class Pager(NamedTuple):
    sign: Sign
    node: int
    is_safe: bool  # or else it posts a form of which nothing is known


def pagers_to_press(tree: RenderTree, pressed: Sequence[str], label: str = "") -> list[str]:
    """Their selectors. `pressed` has the texts of those that have worked: a list that grows gets no numbers later."""
    found = [pager for pager in pagers(tree, len(pressed), label) if pager.is_safe]
    if pressed and PAGER_WORDS["more"].search(pressed[0]):
        found = [pager for pager in found if pager.sign == Sign.MORE]
    return list(filter(None, (selector(tree, pager.node) for pager in found)))


@per_tree
def pagers(tree: RenderTree, presses: int, label: str) -> list[Pager]:
    """`label` is that of the control which the model has taken for the next page, if any."""
    controls = list(_controls(tree))
    wanted = max(current_page(tree, controls), presses + 1) + 1  # a pager may not mark its current page
    signs = ((_sign_of(tree, control, wanted, label), control) for control in controls)
    possible = sorted((sign, control) for sign, control in signs if sign is not None and is_usable(tree, control))
    of_the_list = ((sign, node) for sign, node in possible if _belongs_to_the_list(tree, node))
    found = [
        Pager(sign, node, _posts_a_page(tree, node)) for sign, node in of_the_list if _only_pages(tree, node, sign)
    ]
    menus = (options for menu, options in page_menus(tree).items() if _only_pages(tree, menu, Sign.NUMBER))
    return found + [
        Pager(Sign.NUMBER, node, True) for options in menus if (node := option_after(tree, options, presses))
    ]


def _controls(tree: RenderTree) -> Iterator[int]:
    flow, linked, runs_scripts = Flow.of(tree), link_addresses(tree), has_scripts(tree)
    in_a_pager = tree.sum_down(is_named(tree, PAGER_WORDS["paging"]) & (flow.lengths <= _LONGEST_BLOCK)) > 0
    is_named_more = is_named(tree, PAGER_WORDS["more"]) & (flow.lengths <= _LONGEST_LABEL)
    holds_a_control = tree.sum_up(has_tag(tree, "a", "button", "input")) > 0
    is_plain = (in_a_pager & has_tag(tree, "li", "span", "div") | is_named_more) & ~holds_a_control
    by_script = {*tree.find("a"), *tree.having("role", "tabindex", "data-page"), *is_plain.nonzero()[0].tolist()}
    inputs = (node for node in tree.find("input") if tree.attributes[node].get("type") in ("submit", "button", "image"))
    found = {*tree.find("button"), *inputs, *tree.having("onclick"), *(by_script if runs_scripts else ())}
    found |= {node for node in tree.find("a") if tree.attributes[node].get("href", "").startswith("javascript:")}
    holds_a_link = tree.sum_up(has_tag(tree, "a")) > has_tag(tree, "a")
    for node in sorted(found - linked.keys()):
        is_short = flow.stop[node] - flow.start[node] <= _LONGEST_LABEL
        is_dead = tree.tag[node] in ("button", "input") and not (runs_scripts or _acts_by_itself(tree, node))
        is_in_a_link = any(outer in linked for outer in islice(tree.ancestors(node), 3))
        if tree.displayed[node] and is_short and not (is_dead or is_in_a_link or holds_a_link[node]):
            yield node


def _acts_by_itself(tree: RenderTree, button: int) -> bool:
    return "onclick" in tree.attributes[button] or _form_of(tree, button) is not None


def _sign_of(tree: RenderTree, control: int, wanted: int, chosen: str) -> Sign | None:
    text, said = Flow.of(tree).text_of(control), reading.label(tree, control)
    if number := number_in(text):
        row = (number_in(Flow.of(tree).text_of(piece)) for piece in row_around(tree, control))
        return Sign.NUMBER if number == wanted and wanted - 1 in row else None
    around = pager_names(tree, islice(tree.ancestors(control), 4))
    names = pager_names(tree, [*range(control, min(tree.ends[control], control + 4)), tree.parents[control]])
    if any(PAGER_WORDS[other].search(f"{names} {around}") for other in ("sliding", "filtering")):
        return None
    if PAGER_WORDS["more"].search(said) or PAGER_WORDS["more"].search(names):
        return Sign.MORE
    if any(PAGER_WORDS[other].search(said) for other in ("previous", "an end")):
        return None
    is_in_a_pager = PAGER_WORDS["paging"].search(f"{names} {around}")
    if PAGER_WORDS["next"].search(said) or (text in ("›", ">", "»", "→")):
        return Sign.NEXT
    if is_in_a_pager and (PAGER_WORDS["next"].search(names) or PAGER_WORDS["an arrow"].search(f"{said} {names}")):
        return Sign.NEXT
    if chosen and re.sub(r"\d+", "", chosen) == re.sub(r"\d+", "", said):
        return Sign.NEXT
    return Sign.DOTS if text in ("…", "...") and tree.contains(control, row_around(tree, control)[-1]) else None


def _belongs_to_the_list(tree: RenderTree, control: int) -> bool:
    """It is named a pager, or follows the cards before any other section begins."""
    if PAGER_WORDS["paging"].search(pager_names(tree, [control, *islice(tree.ancestors(control), 4)])):
        return True
    flow, prices = Flow.of(tree), [amount.node for amount in amounts(tree) if amount.mark and amount.node < control]
    last = max(prices or [picture for picture in tree.find("img") if picture < control], default=None)
    if last is None or flow.start[control] - flow.stop[last] > _NEAR:
        return False
    headings = (node for node in range(last, control) if tree.tag[node] in _HEADINGS and flow.lengths[node])
    return all(_is_in_a_card(tree, heading) for heading in headings)


def _only_pages(tree: RenderTree, control: int, sign: Sign) -> bool:
    """By the smallest block around it that has other words or fields. A poll's "Next" has its question there."""
    flow, block = Flow.of(tree), _block_around(tree, control)
    inside = range(block, tree.ends[block])
    names = (
        tree.attributes[node].get(name, "") for node in inside for name in ("class", "id", "name", "onclick", "href")
    )
    if has_a_risky_name(" ".join(names)) or has_risky_words(flow.text_of(block)) or _is_in_a_card(tree, control):
        return False
    if any(_is_for_typing(tree, node) for node in inside) or any(
        one.mark for one in amounts_in(tree, flow.span(block))
    ):
        return False
    caption = flow.read((flow.start[block], flow.start[control])) + flow.read((flow.stop[control], flow.stop[block]))
    if re.search(r"\d", caption) or PAGER_WORDS["previous"].search(caption):
        return True
    return sum(map(str.isalpha, caption)) < _CAPTION or (sign == Sign.MORE and tree.tag[block] != "form")


def _block_around(tree: RenderTree, control: int) -> int:
    flow, block = Flow.of(tree), control
    for outer in tree.ancestors(control):
        if flow.lengths[outer] > _LONGEST_BLOCK or _holds_cards(tree)[outer]:
            break
        block = outer
        if tree.tag[outer] == "form" or flow.lengths[outer] > flow.lengths[control]:
            break
    return block


@per_tree
def _holds_cards(tree: RenderTree) -> list[bool]:
    return (tree.sum_up(has_tag(tree, "img")) > 1).tolist()


def _is_in_a_card(tree: RenderTree, control: int) -> bool:
    flow, is_a_card = Flow.of(tree), _are_single_cards(tree)
    cards = (outer for outer in tree.ancestors(control) if is_a_card[outer])
    return any(amount.mark for card in cards for amount in amounts_in(tree, flow.span(card)))


@per_tree
def _are_single_cards(tree: RenderTree) -> list[bool]:
    """A short list with its pager looks like a card too, but for its pictures."""
    return ((are_linked_cards(tree) | are_unlinked_cards(tree)) & (tree.sum_up(has_tag(tree, "img")) == 1)).tolist()


def _is_for_typing(tree: RenderTree, node: int) -> bool:
    given = tree.attributes[node]
    is_a_field = tree.tag[node] == "textarea" or (tree.tag[node] == "input" and given.get("type", "") in _TYPED_IN)
    return is_a_field and bool(tree.displayed[node]) and not given.get("value", "").isdecimal()


def _form_of(tree: RenderTree, control: int) -> int | None:
    if name := tree.attributes[control].get("form"):
        return next((form for form in tree.find("form") if tree.attributes[form].get("id") == name), None)
    return next((outer for outer in tree.ancestors(control) if tree.tag[outer] == "form"), None)


def _posts_a_page(tree: RenderTree, control: int) -> bool:
    """Whether all that it can send is a request for a page: to the list's address, or with a page's number."""
    form, given = _form_of(tree, control), tree.attributes[control]
    if form is None or tree.tag[control] not in ("button", "input") or given.get("type") == "button":
        return True
    action = absolute(tree, given.get("formaction") or tree.attributes[form].get("action") or tree.url or "") or ""
    if path_of(action) == path_of(tree.url or ""):
        return True
    fields = (tree.attributes[node].get("name", "") for node in (control, *range(form, tree.ends[form])))
    return any(map(_PAGE_FIELD.search, fields)) and not has_risky_words(path_of(action))
