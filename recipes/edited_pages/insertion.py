"""New lines of text in a tree, in the looks of the page's price and of the text around it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pagesight.page import TEXT, RenderTree, css

_LINE_HEIGHT, _LETTER_WIDTH = 1.4, 0.55  # in font sizes


class Piece(NamedTuple):
    text: str
    look: str = ""  # none is bare text. Otherwise "plain", "bold", "named" like the price, "loud" like it, or "struck"
    is_the_price: bool = False


class Line(NamedTuple):
    pieces: Sequence[Piece]
    attributes: Mapping[str, str] = {}


class _Node(NamedTuple):
    parent: int
    tag: str
    text: str
    attributes: Mapping[str, str]
    styles: dict[str, str]
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Insertion:
    lines: Sequence[Line]
    beside: int
    place: str
    loud: int  # the element whose styles the price's digits have
    named: int  # the one with the price's class

    def into(self, tree: RenderTree) -> tuple[RenderTree, Callable[[int], int], list[int]]:
        """With where each earlier node has moved to, and the elements that show the price."""
        at = self.beside if self.place == "before" else int(tree.end[self.beside])
        nodes, prices = self._nodes(tree, at)
        top, bottom = nodes[0].box[1], max(node.box[1] + node.box[3] for node in nodes)
        values = list(dict.fromkeys([*tree.style_values, *(value for node in nodes for value in node.styles.values())]))
        numbers = {value: number for number, value in enumerate(values)}
        old_styles = np.array([numbers[value] for value in tree.style_values], dtype=np.int32)[tree.style_ids]
        boxes, line_boxes, ranges = tree.box.copy(), tree.line_box.copy(), tree.line_range.copy()
        ranges[:, 0] += len(nodes) * (ranges[:, 0] >= at)
        if self.place != "inside":
            for moving, is_later in ((boxes, np.arange(len(tree)) >= at), (line_boxes, ranges[:, 0] >= at)):
                moving[is_later & (moving[:, 1] >= top) & (moving[:, 3] > 0), 1] += bottom - top
        texts = [(at + n, node) for n, node in enumerate(nodes) if node.tag == TEXT and tree.has_layout]
        first_line = int((ranges[:, 0] < at).sum())

        def spliced(column, new, place=at):
            new = np.array(new, dtype=column.dtype).reshape(-1, *column.shape[1:])
            return np.concatenate([column[:place], new, column[place:]])

        edited = replace(
            tree,
            parent=spliced(tree.parent + np.int32(len(nodes)) * (tree.parent >= at), [node.parent for node in nodes]),
            **{
                name: [*getattr(tree, name)[:at], *(getattr(node, name) for node in nodes), *getattr(tree, name)[at:]]
                for name in ("tag", "text", "attributes")
            },
            shadow=spliced(tree.shadow, [tree.shadow[self.beside]] * len(nodes)),
            displayed=spliced(tree.displayed, [True] * len(nodes)),
            box=spliced(boxes, [node.box for node in nodes]),
            style_ids=spliced(
                old_styles, [[numbers[node.styles[name]] for name in tree.style_names] for node in nodes]
            ),
            style_values=values,
            line_range=spliced(ranges, [(number, 0, len(node.text)) for number, node in texts], first_line),
            line_box=spliced(line_boxes, [node.box for _, node in texts], first_line),
            paint_order=None
            if tree.paint_order is None
            else spliced(tree.paint_order, [tree.paint_order[self.loud]] * len(nodes)),
        )
        return edited, lambda node: node + len(nodes) * (node >= at), prices

    def _nodes(self, tree: RenderTree, at: int) -> tuple[list[_Node], list[int]]:
        parent = self.beside if self.place == "inside" else tree.parents[self.beside]
        left, top, _, height = tree.box[self.beside].tolist()
        top += height * (self.place == "after")
        nodes, prices, sizes = list[_Node](), [], css.font_sizes(tree)
        for line in self.lines:
            looks = [self.loud if piece.look == "loud" else parent for piece in line.pieces]
            height, holder, x = _LINE_HEIGHT * float(sizes[looks].max()), at + len(nodes), left
            widths = [
                _LETTER_WIDTH * float(sizes[like]) * len(one.text) for like, one in zip(looks, line.pieces, strict=True)
            ]
            tag, display = ("span", "inline") if self.place == "inside" else ("div", "block")
            plain = _styles(tree, parent, display)
            nodes.append(_Node(parent, tag, "", line.attributes, plain, (left, top, max(sum(widths), 200), height)))
            for piece, like, width in zip(line.pieces, looks, widths, strict=True):
                box, styles, inside = (x, top, width, height), plain, holder
                if piece.look:
                    styles, inside = _styles(tree, like, "inline") | _FURTHER.get(piece.look, {}), at + len(nodes)
                    named = (
                        {"class": tree.attributes[self.named].get("class", "")}
                        if piece.look in ("loud", "named")
                        else {}
                    )
                    nodes.append(
                        _Node(holder, {"bold": "b", "struck": "del"}.get(piece.look, "span"), "", named, styles, box)
                    )
                nodes.append(_Node(inside, TEXT, piece.text, {}, styles, box))
                prices += [inside] * piece.is_the_price
                x += width
            top += height
        return [node._replace(box=node.box if tree.has_layout else (0, 0, 0, 0)) for node in nodes], prices


_FURTHER = {"bold": {"font-weight": "700"}, "struck": {"text-decoration-line": "line-through"}}


def _styles(tree: RenderTree, like: int, display: str) -> dict[str, str]:
    return {name: tree.style(like, name) for name in tree.style_names} | {"display": display, "position": "static"}
