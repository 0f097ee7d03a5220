"""The price. It is pointed at as any money is, and checked against the chosen option and the page's data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from pagesight.fields import mentions
from pagesight.fields.features.conditions import FREER
from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.page import SEAM, Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.page.embedded import embedded_objects
from pagesight.products.declared import declared
from pagesight.products.option_labels import ends_in_a_sign
from pagesight.products.unshown_prices import PRICE_WORD, has_an_empty_price_box, says_it_has_no_price
from pagesight.products.variant_lists import embedded_variants, scalar_of
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.ranker import Ranking
from pagesight.record.keys import MARKUP_DISAGREES, Field, PageWarning
from pagesight.values import plain
from pagesight.values.amounts import amounts_in
from pagesight.values.controls import is_chosen, radio_labels
from pagesight.values.qualifiers import caption_verdict

_ROUNDING = Decimal("0.01")
_DOUBTFUL, _NEAR = 0.02, 600  # the least score of such a price, and its most characters from the name
_OF_THE_FREER = 1.5  # log odds, which leave the cross-validation of real pages as it is
_CAPTION = 30  # characters
_KEY = re.compile(r"(?:current|final|sale|selling)?_?price")
_NEGOTIABLE = re.compile(r"\W*(vh?b|o\.?[nb]\.?o|negotiable|à débattre|negociable|trattabili|do negocjacji)\b", re.I)
_IN_MARKUP, _IN_A_SCRIPT = 0.85, 0.6  # estimates of the confidence of a price that is not displayed


def favouring_the_freer(ranking: Ranking) -> Ranking:
    """The forests learn the words of the few pages that show a condition, and so weigh an unseen one too little."""
    if FREER not in ranking.inputs.columns:
        return ranking
    return ranking._replace(scores=ranking.scores + _OF_THE_FREER * ranking.inputs.column(FREER))


def with_chosen_first(tree: RenderTree, prices: Sequence[Candidate]) -> Sequence[Candidate]:
    """If the best price is an unchosen option's, the chosen one's takes its place and its score.

    The model weighs this too, but too few real pages have it for that to be enough.
    """
    prices = [price for price in prices if not _is_a_surcharge(tree, price)]
    best = _radio_around(tree, prices[0].node) if prices else None
    if best is None or is_chosen(tree, best):
        return prices
    for price in prices:
        radio = _radio_around(tree, price.node)
        if radio is not None and is_chosen(tree, radio) and _group(tree, radio) == _group(tree, best):
            return [price.scored(prices[0].score), *prices]
    return prices


def likeliest_with_a_caption(tree: RenderTree, prices: Sequence[Candidate], name: int) -> Sequence[Candidate]:
    """Of prices that are all doubtful, the best one near the name, if its caption says that it is the price.

    One that ends the name's line needs no caption.
    """
    flow, in_cards = Flow.of(tree), in_linked_cards(tree)
    ending = [one for one in prices if one.span and flow.start[name] < one.span[0] and one.span[1] == flow.stop[name]]
    if ending and any(amount.mark for amount in amounts_in(tree, flow.span(name))[-1:]):
        return () if says_it_has_no_price(tree, name) else ending
    best = next((price for price in prices if in_cards[price.node or 0] <= in_cards[name]), None)
    if not (best and best.span and best.score >= _DOUBTFUL and 0 <= best.span[0] - flow.start[name] <= _NEAR):
        return ()
    before = flow.text[max(0, best.span[0] - _CAPTION) : best.span[0]].rstrip().rpartition("\n")[2]
    after = flow.text[best.span[1] : best.span[1] + _CAPTION].partition("\n")[0]
    is_captioned = PRICE_WORD.fullmatch(before.strip(" :：")) or caption_verdict(after) > 0 or _NEGOTIABLE.match(after)
    return [best] if is_captioned and not says_it_has_no_price(tree, name) else ()


def _is_a_surcharge(tree: RenderTree, price: Candidate) -> bool:
    if not price.span or _radio_around(tree, price.node) is None:
        return False
    return ends_in_a_sign(Flow.of(tree).text[max(0, price.span[0] - 4) : price.span[0]].replace(SEAM, ""))


def _radio_around(tree: RenderTree, node: int | None) -> int | None:
    labels = radio_labels(tree)
    for element in () if node is None else (node, *tree.ancestors(node)):
        if element in labels or tree.attributes[element].get("role") == "radio":
            return labels.get(element, element)
    return None


def _group(tree: RenderTree, radio: int) -> str | int:
    return tree.attributes[radio].get("name") or tree.parents[radio]


def price_dispute(tree: RenderTree, shown: Decimal) -> PageWarning | None:
    """Any offer's price agrees, and so does one within a declared range. Zero is no price."""
    stated, highest = list(filter(None, declared(tree).prices)), declared(tree).amounts("high_price")
    if (
        not stated
        or any(abs(price - shown) < _ROUNDING for price in stated)
        or (highest and min(stated) < shown <= max(highest))
    ):
        return None
    return PageWarning(MARKUP_DISAGREES, "price", f"The page shows {shown:f}, and its markup says {stated[0]:f}.")


def _with_its_variant(found: Field | None, others: OtherFields) -> Field | None:
    return found and replace(found, variant=others.subject.variants.of_price)


def _from_data(others: OtherFields) -> Field | None:
    """A page without a way to buy may keep its prices from its visitors on purpose."""
    subject = others.subject
    can_be_bought = {"name", "add_to_cart"} <= subject.readings.keys()
    if can_be_bought and has_an_empty_price_box(subject.tree, subject.readings["name"].node):
        return price_in_data(subject.tree, subject.name)
    return None


def price_in_data(tree: RenderTree, name: str) -> Field | None:
    if stated := list(filter(None, declared(tree).prices)):
        return Field(
            value=min(stated) if declared(tree).offers[1:] else stated[0], confidence=_IN_MARKUP, origin="markup"
        )
    stored = _only_price(_under_the_name(tree, name)) or _only_price(_near_the_name(tree, name))
    stored = stored or _lowest_of_variants(tree, name)
    return Field(value=stored, confidence=_IN_A_SCRIPT, origin="script") if stored else None


def _only_price(texts: Iterable[str]) -> Decimal | None:
    """A whole number in a script may count cents, so it is left alone."""
    prices = {Decimal(text) for text in texts if re.fullmatch(r"\d{1,9}\.\d{1,2}", text)} - {0}
    return prices.pop() if len(prices) == 1 else None


def _under_the_name(tree: RenderTree, name: str) -> Iterator[str]:
    wanted = plain(name)
    for entry in embedded_objects(tree):
        if wanted in (plain(scalar_of(entry.get(key))) for key in ("name", "title")):
            yield from (scalar_of(value) for key, value in entry.items() if _KEY.fullmatch(key.lower()))


def _near_the_name(tree: RenderTree, name: str) -> Iterator[str]:
    near = (one for one in mentions.in_json(tree, _KEY, name) if one.features["near the name"])
    return (one.text for one in near if _KEY.fullmatch(one.key.lower()))


def _lowest_of_variants(tree: RenderTree, name: str) -> Decimal | None:
    listed = next(iter(embedded_variants(tree, name, None)), [])
    return min(filter(None, (entry.variant.price for entry in listed)), default=None)


FIELD = ProductField(implied=_from_data, finish=_with_its_variant)
