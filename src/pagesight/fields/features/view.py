"""What is worked out once for a page, and read by all its features."""

import weakref

import numpy as np

from pagesight.fields.features.measures import word_set
from pagesight.fields.features.words import PageWords
from pagesight.page import Flow, RenderTree
from pagesight.page.tree import per_tree
from pagesight.products.declared import declared


class PageView:
    def __init__(self, tree: RenderTree):
        self.tree: RenderTree = weakref.proxy(tree)  # the tree keeps its view, and a circle would keep both in memory
        self.flow = Flow.of(tree)
        self.words = PageWords.of(tree)
        self.length = self.flow.lengths
        self.element = np.where(tree.is_element, np.arange(len(tree)), tree.parent)
        self.shown_before = np.cumsum(tree.displayed & tree.is_element)
        self.size = tree.sum_up(tree.displayed & tree.is_element)
        self.title = word_set(tree.title)
        self.declared = declared(tree)
        self.declared_name = word_set(next(iter(self.declared.values("name")), ""))
        self.heading = self._heading()

    @staticmethod
    def of(tree: RenderTree) -> "PageView":
        return _view(tree)

    def _heading(self) -> int:
        """A first guess at the page's subject, to measure distances from."""
        tree = self.tree
        nodes = [node for tag in ("h1", "h2", "h3") for node in tree.find(tag)[:40] if 0 < self.length[node] < 300]
        wanted = self.title | self.declared_name
        return max(
            nodes,
            key=lambda node: len(word_set(self.flow.text_of(node)) & wanted) + 1.5 * (tree.tag[node] == "h1"),
            default=0,
        )


_view = per_tree(PageView)
