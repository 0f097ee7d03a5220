"""The product's stock, more finely than `availability`, with which it always agrees."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from pagesight.fields.product.availability import shown_notices
from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.page import Flow
from pagesight.products.declared import declared
from pagesight.products.stock_words import availability_of, declared_status, status_in
from pagesight.products.subject import Subject
from pagesight.record.keys import Field

_AROUND = 150  # characters beyond the product's name, price and button
_BY_RULE = 0.9  # of the availability's confidence, since no labels cover the finer states


def _from_availability(_found: Field | None, others: OtherFields) -> Field | None:
    if not (state := others.field("availability")):
        return None
    fitting = (status for status in _stated(others.subject) if status != state.value == availability_of(status))
    if finer := next(fitting, None):
        return replace(state, value=finer, confidence=round(state.confidence * _BY_RULE, 3))
    return state


def _stated(subject: Subject) -> Iterator[str | None]:
    """On the page first, then for the selected variant, then in the markup."""
    tree, flow = subject.tree, Flow.of(subject.tree)
    spans = [subject.readings[role].span for role in ("name", "price", "add_to_cart") if role in subject.readings]
    of_choices = {element for _, element, measures in shown_notices(subject) if not measures["stands alone"]}
    start, stop = (min(spans)[0], max(spans)[1] + _AROUND) if spans else (0, 0)
    for piece in flow.pieces[slice(*(bisect_left(flow.piece_starts, offset) for offset in (start, stop)))]:
        is_the_name = "name" in subject.readings and tree.contains(subject.readings["name"].node, piece)
        if not is_the_name and tree.element_of(piece) not in of_choices:
            yield status_in(flow.text_of(piece))
    if selected := subject.variants.selected:
        yield selected.stock_status
    if len(statuses := set(map(declared_status, declared(tree).values("availability", subject.price)))) == 1:
        yield statuses.pop()


FIELD = ProductField(finish=_from_availability)
