"""The address that the page names as its main one. It is read, and not chosen."""

from pagesight.common.addresses import is_url
from pagesight.fields.product.declaration import ProductField
from pagesight.page import RenderTree
from pagesight.page.markup import Markup
from pagesight.record.keys import Field
from pagesight.values.image import absolute
from pagesight.values.links import related_address

_LINKED, _SHARED = 0.999, 0.85  # estimates, for a canonical link and for the address given to social networks


def _stated(tree: RenderTree) -> Field | None:
    stated = ((related_address(tree, "canonical") or "", _LINKED), (Markup.of(tree).meta.get("og:url", ""), _SHARED))
    for address, confidence in stated:
        if address.strip() and is_url(whole := absolute(tree, address.strip()) or ""):
            return Field(value=whole, confidence=confidence, origin="markup")
    return None


FIELD = ProductField(finish=lambda found, others: found or _stated(others.subject.tree))
