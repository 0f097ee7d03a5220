"""What is chosen on one page, by the model or by a layout. A record is made from either in the same way."""

from collections.abc import Callable

from pagesight.fields.listing.choices import ListingChoices
from pagesight.fields.product.availability import button_that_sells
from pagesight.layouts.checks.stock_signs import lacks_its_button, plain_notices
from pagesight.layouts.corrections.applying import PageCorrections
from pagesight.layouts.guide import Guide
from pagesight.layouts.paths import layout_name
from pagesight.layouts.questions.details import STOCK
from pagesight.models.protocol import Prediction
from pagesight.page import RenderTree
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import PageType

_BY_THE_SHOP = 0.7  # an estimate of the score that such a sign deserves


class Choices:
    """The model's. It keeps what the rankers have chosen, for a layout to learn from."""

    def __init__(
        self, tree: RenderTree, prediction: Prediction, corrections: PageCorrections, guide: Guide | None = None
    ):
        self._guide = guide
        self.tree, self.prediction, self.corrections = tree, prediction, corrections
        self.subject: Subject | None = None  # of a product's page
        self.ranked: dict[str, Candidate | None] = {}  # by detail
        self.listed: ListingChoices | None = None
        self.currencies: dict[str, Candidate | None] = {}  # of a listing, by the mark beside a price

    def detail(self, name: str, rank: Callable[[], Candidate | None]) -> Candidate | None:
        chosen = self._choose(name, rank)
        if name != STOCK or (chosen and chosen.value == OUT_OF_STOCK):
            return chosen
        return self._sold_out() or chosen or self._in_stock()

    def listing(self, rank: Callable[[RenderTree], ListingChoices]) -> ListingChoices:
        self.listed = rank(self.tree)
        return self.listed

    def currency(self, mark: str, rank: Callable[[], Candidate | None]) -> Candidate | None:
        if mark not in self.currencies:
            self.currencies[mark] = rank()
        return self.currencies[mark]

    def _choose(self, name: str, rank: Callable[[], Candidate | None]) -> Candidate | None:
        self.ranked[name] = rank()
        return self.ranked[name]

    def _sold_out(self) -> Candidate | None:
        """By what the shop's other pages have shown."""
        subject, guide = self.subject, self._guide
        if not (subject and guide and "name" in subject.readings):
            return None
        for spot, node in plain_notices(subject).items() if guide.advice.telling_notices else ():
            if spot in guide.advice.telling_notices:
                return Candidate(OUT_OF_STOCK, node, score=_BY_THE_SHOP)
        rules = guide.layout(layout_name(self.tree, PageType.PRODUCT, subject.readings["name"].node))
        return Candidate(OUT_OF_STOCK, score=_BY_THE_SHOP) if rules and lacks_its_button(subject, rules) else None

    def _in_stock(self) -> Candidate | None:
        """A missing price is no sign against it, in a shop that shows none."""
        has_no_prices = self._guide and self._guide.advice.shows_no_prices
        button = button_that_sells(self.subject) if self.subject and has_no_prices else None
        return None if button is None else Candidate(IN_STOCK, button, score=_BY_THE_SHOP)
