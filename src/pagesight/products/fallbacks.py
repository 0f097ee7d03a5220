"""Values that are taken from a page's declarations where a model finds none on the page."""

from collections.abc import Callable
from typing import Any

from pagesight.common.addresses import is_url
from pagesight.products.declared_details import (
    declared_breadcrumbs,
    declared_description,
    declared_specifications,
    marked_pictures,
)
from pagesight.tree import RenderTree
from pagesight.tree.markup import Markup
from pagesight.values.image import absolute
from pagesight.values.links import related_address

FROM_MARKUP: dict[str, Callable[[RenderTree], Any]] = {  # by role
    "image": lambda tree: next(iter(marked_pictures(tree)), None),
    "description": declared_description,
    "breadcrumbs": declared_breadcrumbs,
    "specifications": declared_specifications,
}


def canonical_link(tree: RenderTree) -> str | None:
    return _web_address(tree, related_address(tree, "canonical") or "")


def shared_address(tree: RenderTree) -> str | None:
    """The one that the page gives to social networks."""
    return _web_address(tree, Markup.of(tree).meta.get("og:url", ""))


def _web_address(tree: RenderTree, address: str) -> str | None:
    whole = absolute(tree, address.strip()) if address.strip() else None
    return whole if whole and is_url(whole) else None
