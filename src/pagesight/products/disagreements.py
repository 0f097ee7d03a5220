"""Where a page's display and its markup say different things."""

from decimal import Decimal

from pagesight.products.availability import declared_states
from pagesight.products.declared import declared
from pagesight.record.keys import PageWarning
from pagesight.tree import RenderTree

_CODE = "markup_disagrees"
_ROUNDING = Decimal("0.01")


def about_price(tree: RenderTree, shown: Decimal) -> PageWarning | None:
    """Any offer's price agrees, and so does one within a declared range. Zero is no price."""
    stated, highest = list(filter(None, declared(tree).prices)), declared(tree).amounts("high_price")
    if (
        not stated
        or any(abs(price - shown) < _ROUNDING for price in stated)
        or (highest and min(stated) < shown <= max(highest))
    ):
        return None
    return PageWarning(_CODE, "price", f"The page shows {shown:f}, and its markup says {stated[0]:f}.")


def about_stock(tree: RenderTree, price: Decimal | None, answer: str, shown: str | None) -> PageWarning | None:
    """`shown` is what a notice beside the product says, which the answer may have overruled."""
    stated = declared_states(tree, price)
    if not stated or not (other := next((state for state in (answer, shown) if state and state not in stated), None)):
        return None
    return PageWarning(_CODE, "availability", f"The page shows {other}, and its markup says {min(stated)}.")
