"""The specifications. They are gathered as any list of pairs is, and the markup's stand in."""

from typing import Any

from pagesight.fields.product.declaration import ProductField
from pagesight.page import RenderTree
from pagesight.page.markup import Markup
from pagesight.products.declared import declared, text_of


def _declared(tree: RenderTree) -> list[dict[str, Any]]:
    markup = Markup.of(tree)
    entries = [entry for item in declared(tree).items for entry in markup.values(item, "additionalproperty")]
    pairs = [
        (text_of(entry), text_of(entry, ("value",)), text_of(entry, ("unittext",)))
        for entry in entries
        if isinstance(entry, dict)
    ]
    return [
        {"name": name, "value": f"{value} {unit}".strip()}
        for name, value, unit in dict.fromkeys(pairs)
        if name and value
    ]


FIELD = ProductField(declared=_declared)
