"""A labelled page, with the elements that a model which never saw its shop has pointed at."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from pagesight.datasets.labels import Truth
from pagesight.extraction.answers import answer
from pagesight.models import ModelCard, Prediction
from pagesight.models.taught.exemplars import Exemplars
from pagesight.training.examples import Example
from pagesight.tree import RenderTree
from pagesight.values import Reading


@dataclass(frozen=True)
class PointedPage:
    index: int  # among all examples
    example: Example
    prediction: Prediction
    exemplars: Mapping[str, Exemplars] = field(default_factory=dict)  # of the taught lists

    def teaches(self, name: str) -> bool:
        if name not in self.example.page.fields or not self.example.page.is_wanted:
            return False
        return not (self.is_labelled_from_markup(name) and self.example.has_markup)

    def is_labelled_from_markup(self, name: str) -> bool:
        return bool((truth := self.truth(name)) and truth.hide_markup)

    def truth(self, name: str) -> Truth | None:
        return self.example.page.fields[name]

    def read(self, card: ModelCard) -> tuple[RenderTree, dict[str, Reading]]:
        """As if the page had been taken for one of its kind, which it is."""
        tree = self.example.tree()
        return tree, answer(tree, card, replace(self.prediction, probability=None), raw=True).readings
