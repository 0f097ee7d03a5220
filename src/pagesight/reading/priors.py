"""What the way to a page says about its being a product's, before the model looks at it."""

from collections.abc import Sequence
from dataclasses import replace

from pagesight.common.addresses import is_url
from pagesight.fields.page_type import says_not_found
from pagesight.layouts.checks.witnesses import Card
from pagesight.layouts.corrections.applying import PageCorrections
from pagesight.layouts.guide import Guide
from pagesight.layouts.paths import layout_name
from pagesight.layouts.rules import Rules
from pagesight.models.protocol import Prediction
from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.products.notices import notices
from pagesight.ranking.calibration import EVEN, log_odds
from pagesight.ranking.chances import logistic
from pagesight.reading.apologies import apologies, says_it_is_missing
from pagesight.reading.need_for_browser import is_short
from pagesight.record.keys import PageType
from pagesight.values import plain
from pagesight.values.addresses import is_home

ITEM_PRIOR = 3.0  # log odds, like the others: a listing's item is seldom anything but a product

VARIANT_PRIOR = 10.0  # for a product's page after a choice
_CORRECTED_PRIOR = 5.0  # for a page that has its name and price where a corrected product had them
_LAYOUT_PRIOR = 2.0
_SOLD_OUT_PRIOR = 1.5
_ONLY_WORDS_PRIOR = -7.0  # which outweighs that of an item
_HOME_PRIOR = -4.0  # a home page that features a product is not its page
_LED_HOME_PRIOR = -6.0  # still less where another address redirects to it
_PLAINLY = 0.9
_RIGHT_BELOW = 3  # characters after a name, within which its next line starts


def prior_of(asked: str, reached: str | None, of_link: float, is_crawled: bool, corrections: PageCorrections) -> float:
    """A removed product often redirects home. But a home page that a user names may be a shop of one product."""
    if is_home(reached or "") and is_url(asked) and not is_home(asked):
        return _LED_HOME_PRIOR
    if is_home(reached or "") and is_crawled:
        return _HOME_PRIOR
    return of_link + _CORRECTED_PRIOR * ({"name", "price"} <= corrections.corrected)


def prior_of_a_notice(tree: RenderTree, prediction: Prediction) -> float:
    """A product that is sold out may have neither a price nor a button, while the cards below it have both."""
    names = [name.span for name in prediction.candidates.get("name", ())[:1] if name.span]
    if not names or prediction.probability is None or _has_any(prediction, "price", "add_to_cart"):
        return 0
    below = notices(tree, names[0][1], names[0][1] + _RIGHT_BELOW)
    nodes = [Flow.of(tree).node_at(span[0]) for kind, span in below if kind == "sold out"]
    return _SOLD_OUT_PRIOR if nodes and not in_linked_cards(tree)[nodes[0]] and not apologies(tree) else 0


def prior_of_layouts(tree: RenderTree, prediction: Prediction, guide: Guide, alike: Sequence[Rules]) -> float:
    """A page that is made like those of a layout is likely of their kind. One unlike all products' is likely none."""
    if _is_only_words(tree, prediction, guide.card):
        return _ONLY_WORDS_PRIOR
    if guide.card and guide.card.price:
        return 0
    if alike:
        return _LAYOUT_PRIOR if alike[0].page_type == PageType.PRODUCT else -_LAYOUT_PRIOR
    if not guide.knows_products:
        return 0
    has_an_offer = _has_any(prediction, "price", "add_to_cart")
    names = [tree.element_of(name.node) for name in prediction.candidates["name"][:1] if name.node is not None]
    rules = guide.layout(layout_name(tree, PageType.PRODUCT, names[0])) if names else None
    if (rules and rules.is_ready) or (tree.has_layout and (has_an_offer or guide.card)):  # layouts know only HTML
        return 0
    return -_LAYOUT_PRIOR * (1 if has_an_offer else 2)


def with_its_word_on_being_missing(tree: RenderTree, prediction: Prediction) -> Prediction:
    """A page is "not found" only if it says so: a passing error looks the same, and would end a product's history.

    One that says so, and has nothing but a heading, is no product.
    """
    chance = prediction.other_types.get(PageType.NOT_FOUND)
    is_bare = (prediction.probability or 0) >= EVEN and not _has_any(prediction, "price", "add_to_cart", "image")
    if chance is None or not (is_bare or chance >= EVEN):
        return prediction
    text = f"{tree.title} {Flow.of(tree).text}"
    if is_bare and is_short(tree) and says_it_is_missing(text):
        return replace(prediction, probability=1 - _PLAINLY, other_types={PageType.NOT_FOUND: _PLAINLY})
    if chance < EVEN or says_not_found(text) or apologies(tree):
        return prediction
    return replace(prediction, other_types={**prediction.other_types, PageType.NOT_FOUND: 0})


def _is_only_words(tree: RenderTree, prediction: Prediction, card: Card | None) -> bool:
    """A short page without an offer, a picture or its card's name. In a shop, that is a notice."""
    if _has_any(prediction, "price", "add_to_cart", "image") or not is_short(tree):
        return False
    return not (card and card.name and plain(card.name) in plain(Flow.of(tree).text))


def _has_any(prediction: Prediction, *fields: str) -> bool:
    return any(one.score >= EVEN for field in fields for one in prediction.candidates.get(field, ()))


def with_prior(prediction: Prediction, prior: float) -> Prediction:
    """A page that looks like a listing or says "not found" is that, whatever led to it."""
    if not prior or prediction.probability is None or max(prediction.other_types.values(), default=0) >= _PLAINLY:
        return prediction
    return replace(prediction, probability=float(logistic(log_odds(prediction.probability) + prior)))
