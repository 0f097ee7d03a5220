"""What is chosen on one page, by the model or by a layout. A record is made from either in the same way."""

from collections.abc import Callable

from pagesight.fields.listing.choices import ListingChoices
from pagesight.layouts.corrections import PageCorrections
from pagesight.models.protocol import Prediction
from pagesight.page import RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate


class Choices:
    """The model's. It keeps what the rankers have chosen, for a layout to learn from."""

    def __init__(self, tree: RenderTree, prediction: Prediction, corrections: PageCorrections):
        self.tree, self.prediction, self.corrections = tree, prediction, corrections
        self.subject: Subject | None = None  # of a product's page
        self.ranked: dict[str, Candidate | None] = {}  # by detail
        self.listed: ListingChoices | None = None

    def detail(self, name: str, rank: Callable[[], Candidate | None]) -> Candidate | None:
        self.ranked[name] = rank()
        return self.ranked[name]

    def listing(self, rank: Callable[[RenderTree], ListingChoices]) -> ListingChoices:
        self.listed = rank(self.tree)
        return self.listed
