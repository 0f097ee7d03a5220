"""A control, such as a button, that a field points at for its own sake."""

import re
from collections.abc import Hashable

import numpy as np

from pagesight.fields.features.concepts import CONCEPTS
from pagesight.fields.features.measures import count_alike, each
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import LONGEST_LABEL, LONGEST_TEXT, Parts, are_visible
from pagesight.fields.types.value_type import Search, ValueType
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.cards import in_linked_cards
from pagesight.ranking.table import Columns

CONTROLS = ("a", "button", "summary")

_CART_PAGE = re.compile(r"(?i)[/=](cart|basket|bag|warenkorb|panier|carrito|carrinho|carrello|koszyk)(\.\w+|/)?$")


def _parts(tree: RenderTree, _: Search) -> Parts:
    """A control stands for all that is inside it, and for the wrappers around it."""
    is_control = has_tag(tree, *CONTROLS)
    encloses = is_control | has_tag(tree, "svg", "select")
    is_pressed = (is_control | has_tag(tree, "input")) & tree.displayed
    chosen = are_visible(tree) & tree.is_element & ~has_tag(tree, "br", "hr", "html", "body", "select")
    chosen &= is_control | (tree.sum_down(encloses) == encloses)
    chosen &= is_pressed | (tree.sum_up(is_pressed) == 0)
    chosen &= Flow.of(tree).lengths <= np.where(is_control, LONGEST_TEXT, LONGEST_LABEL)
    chosen &= np.logical_or(*tree.box.T[2:]) if tree.has_layout else True
    return Parts.of_nodes(tree, np.flatnonzero(chosen))


def _answers(tree: RenderTree, parts: Parts) -> list[Hashable]:
    """Links to one address are one answer."""
    addresses = {node: tree.attributes[node].get("href", "") for node in parts.nodes.tolist()}
    return [href if len(href) > 1 and not href.startswith("javascript") else node for node, href in addresses.items()]


def _quick_features(page: PageView, parts: Parts) -> Columns:
    named_inside = page.words.named_concepts.between(parts.nodes + 1, page.tree.end.take(parts.nodes))
    return {
        "is a control": has_tag(page.tree, *CONTROLS, "input").take(parts.nodes),
        "cart named inside": named_inside[:, CONCEPTS.index("cart")],
    }


def control_features(page: PageView, parts: Parts) -> Columns:
    tree, nodes = page.tree, parts.nodes
    texts = parts.texts(page.flow)
    copies, earlier = count_alike(np.array(list(map(hash, texts))))
    controls = has_tag(tree, "a", "button", "input") & tree.displayed
    return _among_controls(page, parts) | {
        **{f"is {tag}": has_tag(tree, tag)[nodes] for tag in ("a", "button", "input", "img", "li")},
        "submits": each(
            lambda node: tree.attributes[node].get("type") in ("submit", "image", "button"), nodes.tolist()
        ),
        "acts": each(
            lambda node: "onclick" in tree.attributes[node] or tree.attributes[node].get("role") == "button",
            nodes.tolist(),
        ),
        "controls inside": (tree.sum_up(controls) - controls)[nodes],
        "icons inside": tree.sum_up(has_tag(tree, "svg", "i", "::before"))[nodes],
        "fields nearby": tree.sum_up(has_tag(tree, "input", "select"))[page.tree.up[page.tree.up[nodes]]],
        "has a number": each(lambda text: any(map(str.isdecimal, text)), texts),
        "copies": copies,
        "earlier copies": earlier,
    }


def _among_controls(page: PageView, parts: Parts) -> Columns:
    """Whether another control says more plainly what this one might do, and whether it comes first."""
    tree, nodes = page.tree, parts.nodes
    says = page.words.shown_concepts.between(*page.words.offsets.searchsorted(parts.spans.T)) > 0
    named = page.words.named_concepts.between(nodes, tree.end[nodes]) > 0
    add, cart = CONCEPTS.index("add"), CONCEPTS.index("cart")
    is_eligible = has_tag(tree, "a", "button", "input")[nodes] & ~in_linked_cards(tree)[nodes]
    adds = is_eligible & says[:, add] & says[:, cart] & (nodes > page.heading)
    opens = is_eligible & (says | named)[:, cart] & ~(says | named)[:, add]
    return {
        "other controls that add to the cart": adds.sum() - adds,
        "earlier controls that add to the cart": np.cumsum(adds) - adds,
        "other controls of the cart": opens.sum() - opens,
        "earlier controls of the cart": np.cumsum(opens) - opens,
        "leads to the cart": each(
            lambda node: bool(_CART_PAGE.search(tree.attributes[node].get("href", "")[:200])), nodes.tolist()
        ),
        "asks a question": each(
            lambda stop: page.flow.text[stop - 1 : stop] in ("?", "？"), parts.spans[:, 1].tolist()
        ),
    }


TYPE = ValueType(_parts, control_features, _quick_features, _answers)
