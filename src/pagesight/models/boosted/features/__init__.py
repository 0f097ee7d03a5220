"""What the trees see of a candidate.

A change in this package is a new `FEATURE_VERSION`, since saved models count on the columns.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.candidates import NUMERIC, Candidates
from pagesight.models.boosted.concepts import CONCEPTS
from pagesight.models.boosted.features import amounts, by_type, context
from pagesight.models.boosted.features.measures import Columns, overlap, word_set
from pagesight.models.boosted.features.nodes import looks, structure
from pagesight.models.boosted.features.view import PageView
from pagesight.tree import RenderTree
from pagesight.tree.markup import Markup
from pagesight.values import FieldType

FEATURE_VERSION = 1

_BY_TYPE = {
    FieldType.TEXT: by_type.of_text,
    FieldType.MONEY: amounts.of_amount,
    FieldType.NUMBER: amounts.of_amount,
    FieldType.DATE: by_type.of_date,
    FieldType.LINK: by_type.of_link,
    FieldType.IMAGE: by_type.of_image,
    FieldType.ELEMENT: by_type.of_control,
}


class PageFeatures(PageView):
    def __init__(self, tree: RenderTree):
        super().__init__(tree)
        self._by_node = looks(self) | structure(self)
        self.names: dict[FieldType, tuple[str, ...]] = {}  # of the columns of each matrix that has been made

    def matrix(self, kind: FieldType, candidates: Candidates) -> NDArray[np.float32]:
        columns = self.columns(kind, candidates)
        self.names[kind] = tuple(map(sys.intern, columns))
        return np.ascontiguousarray(np.array(list(columns.values()), dtype=np.float32).T)

    def columns(self, kind: FieldType, candidates: Candidates) -> Columns:
        nodes = candidates.nodes
        columns = {name: column[nodes] for name, column in self._by_node.items()}
        if kind in NUMERIC:  # a split price has the look of its whole part, not of the element around it
            digits = np.array([self.flow.node_at(amount.digits[0]) for amount in candidates.amounts], dtype=np.intp)
            columns |= {
                name: self._by_node[name][digits] for name in ("font size", "weight", "struck", "redness", "lightness")
            }
        columns |= context.place(self, candidates) | context.concepts(self, candidates)
        columns |= _BY_TYPE[kind](self, candidates)
        for name in ("font size", "area"):
            columns[f"{name} against the largest"] = columns[name] / columns[name].max(initial=1)
            columns[f"{name} rank"] = np.searchsorted(np.sort(-columns[name]), -columns[name])
        return columns

    def of_page(self) -> list[float]:
        """For the decision whether the page shows one product."""
        tree, kind = self.tree, Markup.of(self.tree).meta.get("og:type", "").lower()
        heading = self.words.shown_concepts[np.searchsorted(self.words.offsets, self.flow.span(self.heading))]
        return [
            *(
                self.declared.product_count,
                len(self.declared.prices),
                "product" in kind,
                kind in ("website", "article"),
            ),
            *(math.log1p(len(self.flow.text)), math.log1p(self.size[0]), len(tree.find("h1")), len(self.title)),
            *(overlap(word_set(self.flow.text_of(self.heading)), self.title)[0], self.length[self.heading]),
            *(heading[1] - heading[0])[[CONCEPTS.index(name) for name in ("cart", "checkout", "account")]],
            *self.words.shown_concepts[-1, [CONCEPTS.index(name) for name in ("cart", "add", "checkout", "related")]],
        ]

    def telling_words(self, spans: NDArray[np.intp]) -> NDArray[np.bool_]:
        _, line_start, _, last, _, _ = self.words.reach(spans)
        counts = self.words.shown_concepts[:, [CONCEPTS.index(name) for name in ("cart", "checkout", "add", "buy")]]
        return counts[last] > counts[line_start]
