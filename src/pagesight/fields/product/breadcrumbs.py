"""The trail of categories. It is gathered as any list of named links is, and the markup's stands in."""

from typing import Any

from pagesight.fields.product.declaration import ProductField
from pagesight.page import RenderTree
from pagesight.page.markup import Markup, types
from pagesight.products.declared import text_of
from pagesight.values.image import absolute
from pagesight.values.numbers import parse_machine_number


def _declared(tree: RenderTree) -> list[dict[str, Any]]:
    markup = Markup.of(tree)
    trail = next((item for _, item in markup.walk() if "breadcrumblist" in types(item)), {})
    steps = [step for step in markup.values(trail, "itemlistelement") if isinstance(step, dict)]
    found = []
    for step in sorted(steps, key=lambda step: parse_machine_number(text_of(step, ("position",))) or 0):
        target = next(iter(markup.values(step, "item", "url")), "")
        name, address = (
            text_of(step) or text_of(target if isinstance(target, dict) else ""),
            text_of(target, ("url", "@id")),
        )
        if name:
            found.append({"name": name, "url": absolute(tree, address) if address else None})
    return found


FIELD = ProductField(declared=_declared)
