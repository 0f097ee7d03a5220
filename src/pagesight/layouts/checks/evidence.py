"""What a product's page shows that only the shop's other pages can judge."""

from collections.abc import Mapping
from typing import NamedTuple

from pagesight.fields.product.availability import declared_states, shown_notices
from pagesight.layouts.checks.neighbours import Neighbour, neighbours_of
from pagesight.layouts.checks.overlooked_prices import overlooked_price
from pagesight.layouts.checks.stock_signs import is_said_to_be_in_stock, plain_notices
from pagesight.layouts.checks.witnesses import Card, names_agree
from pagesight.layouts.paths import Paths, Spot, spot_of
from pagesight.products.declared import declared
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK, STATES
from pagesight.products.subject import Subject
from pagesight.record.keys import Field
from pagesight.values import addresses, plain
from pagesight.values.controls import is_enabled


class Evidence(NamedTuple):
    name: Spot
    is_name_borne_out: bool  # by its card, its markup or its address
    is_name_in_title: bool  # and no card gives another
    product: str  # differs between two products, even if they are given one name
    is_vouched_for: bool  # as a product's page, by a card or by its markup
    has_a_price: bool
    overlooked_price: int | None  # its path
    is_for_sale: bool  # it has a price or a button, or its markup or its card has a price
    neighbours: tuple[Neighbour, ...]
    notices: frozenset[int]  # the paths of those that say that it cannot be bought
    overruled: frozenset[Spot]  # plain notices of that kind, in spite of which it was called in stock
    can_be_bought: bool  # by its button, and no witness says otherwise
    is_said_to_be_in_stock: bool  # by its card, its markup or another notice


def evidence_of(
    subject: Subject, fields: Mapping[str, Field | None], card: Card | None, hidden: frozenset[int]
) -> Evidence:
    """`hidden` are the paths of the notices that the page has, and was read without."""
    tree, button, on_card = subject.tree, subject.readings.get("add_to_cart"), card or Card()
    values = {name: field.value for name, field in fields.items() if field}
    marked = declared(tree).product.get("name", ())
    names = filter(None, [*marked, on_card.name, addresses.slug(tree.url or "")])
    sold_out = (
        node for kind, node, stands in shown_notices(subject) if STATES[kind] == OUT_OF_STOCK and stands["stands alone"]
    )
    is_denied = OUT_OF_STOCK in {*declared_states(tree, subject.price), on_card.availability}
    return Evidence(
        name=spot_of(tree, subject.readings["name"].node),
        is_name_borne_out=any(names_agree(subject.name, name) for name in names),
        is_name_in_title=not on_card.name and plain(subject.name) in plain(tree.title),
        product=on_card.name or f"{values.get('price')} {values.get('image')}",
        is_vouched_for=bool(card) or plain(subject.name) in map(plain, marked),
        has_a_price=subject.price is not None,
        overlooked_price=overlooked_price(subject, card),
        is_for_sale=bool(button or on_card.price or declared(tree).prices) or subject.price is not None,
        neighbours=tuple(dict.fromkeys(neighbours_of(subject))),
        notices=hidden.union(map(Paths.of(tree).__getitem__, sold_out)),
        overruled=frozenset(plain_notices(subject) if values.get("availability") == IN_STOCK else ()),
        can_be_bought=bool(button and is_enabled(tree, button.node) and not is_denied),
        is_said_to_be_in_stock=on_card.availability == IN_STOCK or is_said_to_be_in_stock(subject),
    )
