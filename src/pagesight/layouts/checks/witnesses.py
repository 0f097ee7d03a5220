"""What a product's card and its markup say of it, beside what its page shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from pagesight.fields.product.price import price_dispute
from pagesight.models.protocol import Prediction
from pagesight.page import Flow, RenderTree
from pagesight.products.declared import declared
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Field, Item
from pagesight.values import FieldType, plain, read_value

WITNESSES = "witnesses"  # in place of a field, for the votes on whether each one agrees

_ODDS = {"name": 10, "price": 3}  # how much likelier a candidate is if the card agrees. A card's price is often older
_KINDS = {"name": FieldType.TEXT, "price": FieldType.MONEY}
_SHORTEST_NAME = 4  # letters, for one name to agree with another that it is part of


class Card(NamedTuple):
    """What the listing that led to a page said."""

    name: str | None = None
    price: str | None = None
    availability: str | None = None

    @classmethod
    def of(cls, item: Item) -> "Card":
        return cls(*(str(field.value) if (field := item.fields.get(name)) else None for name in cls._fields))


def names_agree(first: object, second: object) -> bool:
    """A card may cut a name short, or add a brand to it.

    >>> names_agree("Walnut Salad Bo…", "Walnut salad bowl"), names_agree("Product", "Walnut Salad Bowl")
    (True, False)
    """
    shorter, longer = sorted((plain(first), plain(second)), key=len)
    return shorter in longer if len(shorter) >= _SHORTEST_NAME else shorter == longer


def testimony(tree: RenderTree, card: Card | None, fields: Mapping[str, Field | None]) -> Iterator[tuple[str, bool]]:
    """Each witness that speaks of one of these fields, and whether it agrees."""
    name, price, stock = (field.value if (field := fields.get(key)) else None for key in Card._fields)
    if card and card.name and name:
        yield "card's name", names_agree(card.name, name)
    if card and card.price and "price" in fields:
        yield "card's price", Decimal(card.price) == price
    if card and card.availability and "availability" in fields:
        yield "card's stock", card.availability == stock
    if (stated := declared(tree).product.get("name")) and name:
        yield "markup's name", any(names_agree(other, name) for other in stated)
    if any(declared(tree).prices) and "price" in fields:
        yield "markup's price", isinstance(price, Decimal) and not price_dispute(tree, price)


def with_card(tree: RenderTree, prediction: Prediction, card: Card | None) -> Prediction:
    """The card weighs in on the model's choice of a name and a price."""
    candidates = dict(prediction.candidates)
    for field in _ODDS:
        if (said := card and getattr(card, field)) and field in candidates:
            candidates[field] = _weighed(tree, field, candidates[field], said)
    return replace(prediction, candidates=candidates)


def _weighed(tree: RenderTree, field: str, ranking: Sequence[Candidate], said: str) -> Sequence[Candidate]:
    def agrees(candidate: Candidate) -> bool:
        reading = candidate.node is not None and read_value(tree, _KINDS[field], *candidate.place)
        return bool(
            reading and (reading.value == Decimal(said) if field == "price" else plain(reading.value) == plain(said))
        )

    if field == "name" and any(map(agrees, ranking)):
        ranking = _without_blocks(tree, ranking, said)
    factors = [_ODDS[field] if agrees(candidate) else 1 for candidate in ranking]
    chance = max((one.score for one, factor in zip(ranking, factors, strict=True) if factor > 1), default=0)
    total = 1 + (_ODDS[field] - 1) * chance
    weighed = (one.scored(one.score * factor / total) for one, factor in zip(ranking, factors, strict=True))
    return sorted(weighed, key=lambda candidate: -candidate.score)


def _without_blocks(tree: RenderTree, names: Sequence[Candidate], said: str) -> Sequence[Candidate]:
    """Several lines that are much longer than the card's name are no name. The others share their chance."""
    texts = (Flow.of(tree).text[slice(*name.span)] if name.span else "" for name in names)
    kept = [name for name, text in zip(names, texts, strict=True) if "\n" not in text or len(text) <= 2 * len(said)]
    left = 1 - max((name.score for name in names if name not in kept), default=0)
    return [name.scored(min(1, name.score / max(left, 1e-6))) for name in kept]
