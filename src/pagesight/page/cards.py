"""Links to other pages, and the cards that present one: what is in them is seldom about the page itself."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pagesight.page.flow import Flow, has_tag
from pagesight.page.tree import RenderTree, per_tree

_AWAY = re.compile(r"(?!#(?!!.|.*/.)|javascript|.*\.(jpe?g|png|webp))..", re.IGNORECASE)
_ADDRESS_NAME = re.compile(
    r"data-(?!.*(?:im(?:a)?ge?|src|thumb|zoom|video|share|cart)).*(href|url|link|route)$|routerlink"
)
_ADDRESS = re.compile(r"(https?://|\.{0,2}/|#!?/|\?|[\w-]+(/|\.(html?|php|aspx?)))\S*", re.IGNORECASE)
_NAVIGATES = re.compile(
    r"""(?:location(?:\.href)?\s*=|(?:location\.(?:assign|replace)|window\.open)\()\s*(['"])([^'"]+)\1(?!\s*\+)"""
)
_CARD_TEXT = 250  # characters


@per_tree
def leads_away(tree: RenderTree) -> NDArray[np.bool_]:
    """By node: whether it is a link to another page."""
    found = _are_anchors(tree)
    found[list(scripted_links(tree))] = True
    return found


@per_tree
def scripted_links(tree: RenderTree) -> dict[int, str]:
    """By node: the address in an `onclick` or a data attribute, on a card that has no link."""
    names = [name for name in tree.by_attribute if name == "onclick" or _ADDRESS_NAME.match(name)]
    written = {node: _address_in(tree.attributes[node]) for node in tree.having(*names)}
    if not (written := {node: address for node, address in written.items() if _AWAY.match(address)}):
        return {}
    in_a_card = tree.sum_down(_are_cards_without_anchors(tree)) > 0
    return {node: address for node, address in written.items() if in_a_card[node]}


def are_unlinked_cards(tree: RenderTree) -> NDArray[np.bool_]:
    """By node: whether it would be a card, had it any link."""
    return _are_cards_without_anchors(tree) & (tree.sum_up(leads_away(tree)) + tree.sum_down(leads_away(tree)) == 0)


def _address_in(attributes: Mapping[str, str]) -> str:
    if found := _NAVIGATES.search(attributes.get("onclick", "")):
        return found[2]
    named = (value.strip() for name, value in attributes.items() if _ADDRESS_NAME.match(name))
    return next(filter(_ADDRESS.fullmatch, named), "")


def _are_anchors(tree: RenderTree) -> NDArray[np.bool_]:
    found = np.zeros(len(tree), dtype=bool)
    found[[link for link in tree.find("a") if _AWAY.match(tree.attributes[link].get("href", ""))]] = True
    return found


def _are_cards_without_anchors(tree: RenderTree) -> NDArray[np.bool_]:
    anchors = _are_anchors(tree)
    return _are_short_with_a_picture(tree) & (tree.sum_up(anchors) + tree.sum_down(anchors) == 0)


def _are_short_with_a_picture(tree: RenderTree) -> NDArray[np.bool_]:
    length = Flow.of(tree).lengths
    has_picture, has_heading = (tree.sum_up(tree.displayed & has_tag(tree, tag)) > 0 for tag in ("img", "h1"))
    return has_picture & ~has_heading & (length > 0) & (length <= _CARD_TEXT)


@per_tree
def are_linked_cards(tree: RenderTree) -> NDArray[np.bool_]:
    """By node: whether it is a short text with a picture and a link to another page, and without a main heading."""
    return _are_short_with_a_picture(tree) & (tree.sum_up(tree.displayed & leads_away(tree)) > 0)


@per_tree
def in_linked_cards(tree: RenderTree) -> NDArray[np.bool_]:
    return tree.sum_down(are_linked_cards(tree)) > 0
