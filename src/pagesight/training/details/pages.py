"""A labelled page, with the elements that a model which never saw its shop has pointed at."""

from dataclasses import dataclass, replace

from pagesight.datasets.labels import Truth
from pagesight.extraction.answers import answer
from pagesight.models import ModelCard, Prediction
from pagesight.training.examples import Example
from pagesight.tree import RenderTree
from pagesight.values import Reading


@dataclass(frozen=True)
class PointedPage:
    index: int  # among all examples
    example: Example
    prediction: Prediction

    def teaches(self, field: str) -> bool:
        if field not in self.example.page.fields or not self.example.page.is_wanted:
            return False
        return not (self.is_labelled_from_markup(field) and self.example.has_markup)

    def is_labelled_from_markup(self, field: str) -> bool:
        return bool((truth := self.truth(field)) and truth.hide_markup)

    def truth(self, field: str) -> Truth | None:
        return self.example.page.fields[field]

    def read(self, card: ModelCard) -> tuple[RenderTree, dict[str, Reading]]:
        """As if the page had been taken for one of its kind, which it is."""
        tree = self.example.tree()
        return tree, answer(tree, card, replace(self.prediction, probability=None), raw=True).readings
