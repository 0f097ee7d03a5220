"""Paper: "WIE Problem Definition". The render tree in preorder, as text, start-tag, end-tag and self-closing tokens."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pagesight.page import Flow, RenderTree
from pagesight.papers.neural.tags import TAGS, tag_id


class TokenType(IntEnum):
    TEXT = 0
    START = 1
    END = 2
    SELF_CLOSING = 3


_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_WRAPPERS = frozenset("div span li section center font picture figure".split())
_LONGEST_TEXT = 20_000  # characters of one text node


@dataclass(frozen=True)
class Serialised:
    """Arrays by token."""

    types: NDArray[np.int8]
    ids: NDArray[np.int32]  # of a word piece for text, and otherwise of a tag token
    elements: NDArray[np.int32]  # the element that a token opens, closes or is the text of
    merged: dict[int, int]  # for each pruned element, the one that stands for it


def tag_token(tag: str, kind: TokenType) -> int:
    return (kind - 1) * len(TAGS) + tag_id(tag)


def serialise(
    tree: RenderTree, tokenise: Callable[[Sequence[str]], list[list[int]]], *, prune: bool = False, text_limit: int = 0
) -> Serialised:
    """Only what is displayed is in a render tree. `prune` and `text_limit` depart from the paper, to save tokens."""
    flow = Flow.of(tree)
    longest = 12 * text_limit or _LONGEST_TEXT
    pieces = dict(zip(flow.pieces, tokenise([flow.text_of(node)[:longest] for node in flow.pieces]), strict=True))
    merged = _prune(tree, pieces.keys()) if prune else {}

    tokens: list[tuple[int, int, int]] = []
    open_elements: list[int] = []

    def close_before(node: int) -> None:
        while open_elements and tree.end[open_elements[-1]] <= node:
            closed = open_elements.pop()
            tokens.append((TokenType.END, tag_token(tree.tag[closed], TokenType.END), closed))

    for node in np.flatnonzero(tree.displayed).tolist():
        close_before(node)
        element, tag = tree.element_of(node), tree.tag[node]
        if element in merged:
            continue
        if node == element:
            kind = TokenType.SELF_CLOSING if tag in _VOID else TokenType.START
            tokens.append((kind, tag_token(tag, kind), node))
            if kind == TokenType.START:
                open_elements.append(node)
        tokens += ((TokenType.TEXT, piece, element) for piece in pieces.get(node, [])[: text_limit or None])
    close_before(len(tree))
    types, ids, elements = np.array(tokens, dtype=np.int32).reshape(-1, 3).T
    return Serialised(types.astype(np.int8), ids, elements, merged)


def _prune(tree: RenderTree, texts: Collection[int]) -> dict[int, int]:
    """A drawing's parts and empty spacers merge into their parent, and a mere wrapper into its one child."""
    shown = np.flatnonzero(tree.displayed & tree.is_element).tolist()
    has_text = {tree.element_of(node) for node in texts}
    children: dict[int, list[int]] = {}
    merged: dict[int, int] = {}
    for node in reversed(shown[1:]):
        parent, kept_children = tree.parents[node], children.get(node, [])
        if tree.tag[node] in _WRAPPERS and node not in has_text and len(kept_children) <= 1:
            merged[node] = kept_children[0] if kept_children else parent
            children.setdefault(parent, []).extend(kept_children)
        elif tree.tag[node] == "br":
            merged[node] = parent
        else:
            children.setdefault(parent, []).append(node)
    for drawing in tree.find("svg"):
        merged |= dict.fromkeys(range(drawing + 1, tree.end[drawing]), drawing)
    for node, other in merged.items():
        while other in merged:
            other = merged[other]
        merged[node] = other
    return merged
