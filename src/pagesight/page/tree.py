"""`RenderTree`: an immutable, column-wise snapshot of one page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property, wraps
from itertools import chain
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from pagesight.page.attributes import Attributes

T = TypeVar("T")
P = ParamSpec("P")

TEXT = "#text"
# State that lives in the browser, kept among the attributes under names that HTML does not use.
CURRENT_SOURCE = "#current-src"
CHECKED = "#checked"
BUTTON_TYPES = ("submit", "button", "reset")  # of an <input>

# Table 1 of the WIERT paper.
WIERT_STYLES = (
    *("display", "visibility", "font-size", "font-weight", "font-style", "color", "background-color"),
    *("background-clip", "opacity", "text-align", "direction", "text-decoration-line", "text-decoration-style"),
    *("float", "outline-color", "outline-width", "outline-style", "caption-side", "border-collapse"),
    *("border-width", "box-sizing", "resize"),
)
STYLES = (*WIERT_STYLES, "position", "overflow", "background-image", "pointer-events", "z-index")


class Shadow(IntEnum):
    """The kind of shadow tree that a node was written in."""

    NONE = 0
    OPEN = 1
    CLOSED = 2


@dataclass(frozen=True, eq=False, repr=False)
class RenderTree:
    """The flattened DOM in preorder. A node is an index into each column; node 0 is `<html>`.

    `tag` is an element's name, `#text`, `::before` or `::after`. `text` is the content of a text node or
    pseudo-element, or the label of an input button. A text node has its element's styles.
    """

    parent: NDArray[np.int32]
    tag: Sequence[str]
    text: Sequence[str]
    attributes: Sequence[Mapping[str, str]]
    shadow: NDArray[np.int8]
    displayed: NDArray[np.bool_]
    box: NDArray[np.float32]  # (nodes, 4): x, y, width, height from the top left of the page
    style_ids: NDArray[np.int32]  # (nodes, styles): indices into style_values
    style_names: Sequence[str]
    style_values: Sequence[str]
    line_range: NDArray[np.int32]  # (lines, 3): node, start and end of each line fragment of a text
    line_box: NDArray[np.float32]  # (lines, 4)
    viewport: tuple[int, int]
    url: str | None = None
    base_url: str | None = None  # what relative addresses resolve against
    fetched_at: str | None = None
    http_status: int | None = None
    paint_order: NDArray[np.int32] | None = None  # higher is drawn later; None where that is unknown
    _derived: dict[Any, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for column in vars(self).values():
            if isinstance(column, np.ndarray):
                column.setflags(write=False)

    @staticmethod
    def empty() -> "RenderTree":
        """A page that displays nothing."""
        return RenderTree(
            parent=np.full(1, -1, dtype=np.int32),
            tag=["html"],
            text=[""],
            attributes=[{}],
            shadow=np.zeros(1, dtype=np.int8),
            displayed=np.zeros(1, dtype=bool),
            box=np.zeros((1, 4), dtype=np.float32),
            style_ids=np.zeros((1, len(STYLES)), dtype=np.int32),
            style_names=STYLES,
            style_values=[""],
            line_range=np.zeros((0, 3), dtype=np.int32),
            line_box=np.zeros((0, 4), dtype=np.float32),
            viewport=(1, 1),
        )

    def __len__(self) -> int:
        return len(self.tag)

    def __repr__(self) -> str:
        return f"RenderTree({len(self)} nodes, url={self.url!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """For worker processes, without what has been derived from it."""
        return RenderTree, tuple(getattr(self, column.name) for column in fields(self) if column.init)

    @cached_property
    def has_layout(self) -> bool:
        """Whether a browser drew it. Otherwise every box is zero."""
        return bool(self.box.any())

    @cached_property
    def parents(self) -> Sequence[int]:
        """`parent` in a form that Python loops read several times faster."""
        return self.parent.data

    @cached_property
    def up(self) -> NDArray[np.intp]:
        """`parent`, but that the root is its own, so that any number of steps up is safe."""
        return np.maximum(self.parent, 0, dtype=np.intp)

    @cached_property
    def is_element(self) -> NDArray[np.bool_]:
        return np.array([tag[0] not in "#:" for tag in self.tags]).take(self.tag_numbers)

    @cached_property
    def end(self) -> NDArray[np.int32]:
        """The subtree of `node` is `range(node, end[node])`."""
        last = np.arange(len(self))
        np.maximum.at(last, self.parent[1:], last[1:].copy())  # each node's last child, or itself
        while not np.array_equal(last, further := last.take(last)):
            last = further
        return last.astype(np.int32) + 1

    @cached_property
    def ends(self) -> Sequence[int]:
        """`end`, for Python loops."""
        return self.end.data

    @cached_property
    def _wide_end(self) -> NDArray[np.intp]:
        """In the width that NumPy would convert it to at each use."""
        return self.end.astype(np.intp)

    @cached_property
    def depth(self) -> NDArray[np.int32]:
        return self.sum_down(np.ones(len(self), dtype=np.int32)).astype(np.int32) - 1

    @cached_property
    def tags(self) -> dict[str, int]:
        """A number for each of the page's tags."""
        return {tag: number for number, tag in enumerate(dict.fromkeys(self.tag))}

    @cached_property
    def tag_numbers(self) -> NDArray[np.intp]:
        return np.fromiter(map(self.tags.__getitem__, self.tag), np.intp, len(self))

    @cached_property
    def by_attribute(self) -> Attributes:
        return Attributes(self.attributes)

    @cached_property
    def text_lengths(self) -> NDArray[np.intp]:
        """Of each node's own text."""
        return np.fromiter(map(len, self.text), np.intp, len(self))

    def having(self, *names: str) -> list[int]:
        """The nodes with any of these attributes."""
        return sorted(set(chain.from_iterable(self.by_attribute[name].nodes.tolist() for name in names)))

    def find(self, tag: str) -> list[int]:
        if (key := ("tag", tag)) not in self._derived:
            self._derived[key] = (self.tag_numbers == self.tags.get(tag, -1)).nonzero()[0].tolist()
        return self._derived[key]

    def children(self, node: int) -> Iterator[int]:
        child, end = node + 1, self.ends
        while child < end[node]:
            yield child
            child = end[child]

    def ancestors(self, node: int) -> Iterator[int]:
        """From the parent up to the root."""
        parents = self.parents
        while (node := parents[node]) >= 0:
            yield node

    def contains(self, outer: int, inner: int) -> bool:
        return bool(outer <= inner < self.ends[outer])

    def element_of(self, node: int) -> int:
        """The node itself, or the element that holds a text or pseudo-element."""
        return node if self.is_element.item(node) else self.parents[node]

    def common_ancestor(self, first: int, second: int) -> int:
        parents, ends = self.parents, self.ends
        while not first <= second < ends[first]:
            first = parents[first]
        return first

    def common_ancestors(self, anchor: int) -> NDArray[np.intp]:
        """For each node, the innermost that holds both it and the anchor."""
        found = np.zeros(len(self), dtype=np.intp)
        for outer in reversed([anchor, *self.ancestors(anchor)]):
            found[outer : self.ends[outer]] = outer
        return found

    def sum_down(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each node, the sum of `values` over itself and its ancestors."""
        if values.dtype == bool:  # few are set, and whole numbers add up faster
            steps = -np.bincount(self._wide_end[values], minlength=len(values) + 1)[:-1]
            return np.cumsum(steps + values, out=steps)
        leaving = np.bincount(self._wide_end, weights=values, minlength=len(self) + 1)
        return (values - leaving[:-1]).cumsum()

    def sum_up(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """For each node, the sum of `values` over its subtree."""
        running = np.zeros(len(values) + 1)
        running[1:] = values
        return running.cumsum(out=running).take(self._wide_end) - running[:-1]

    def style(self, node: int, name: str) -> str:
        return self.style_values[self.style_ids.item(node, self.style_names.index(name))]

    def map_style(self, name: str, read: Callable[[str], Any]) -> NDArray[Any]:
        """`read` of one style of every node. A node that was not drawn, or a tree saved without it, has ""."""
        if name not in self.style_names:
            return np.array([read("")] * len(self))
        if name not in self._derived:
            ids = self.style_ids[:, self.style_names.index(name)]
            is_used = np.bincount(ids) > 0
            used = [self.style_values[value] for value in is_used.nonzero()[0].tolist()]
            self._derived[name] = used, (is_used.cumsum() - 1).take(ids)
        used, places = self._derived[name]
        return np.array(list(map(read, used))).take(places, axis=0)

    def map_attribute(self, name: str, read: Callable[[str], Any], kind: type) -> NDArray[Any]:
        """`read` of one attribute of every node, or zero where a node lacks it."""
        found: NDArray[Any] = np.zeros(len(self), dtype=kind)
        found[self.by_attribute[name].nodes] = self.by_attribute[name].map(read, kind)
        return found

    def raw_text(self, node: int) -> str:
        """The subtree's text as the source has it, displayed or not."""
        return "".join(self.text[i] for i in range(node, self.ends[node]) if self.tag[i] == TEXT)

    @cached_property
    def title(self) -> str:
        titles = [node for node in self.find("title") if not any(self.tag[a] == "svg" for a in self.ancestors(node))]
        return " ".join(self.raw_text(titles[0]).split()) if titles else ""

    @property
    def language(self) -> str:
        """The declared language, such as `de-CH`, or the empty string."""
        return self.attributes[0].get("lang") or self.attributes[0].get("xml:lang", "")


def per_tree(derive: Callable[Concatenate[RenderTree, P], T]) -> Callable[Concatenate[RenderTree, P], T]:
    """Remember a function's results for as long as their tree lives. They must not refer to the tree.

    Its further arguments are given by position.
    """

    @wraps(derive)
    def remembered(tree: RenderTree, *arguments: Any) -> T:
        key = (derive, *arguments) if arguments else derive
        try:
            return tree._derived[key]
        except KeyError:
            pass
        found = tree._derived[key] = derive(tree, *arguments)  # type: ignore[call-arg]
        return found

    return remembered  # type: ignore[return-value]
