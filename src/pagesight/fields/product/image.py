"""The main picture. It is pointed at as any picture is, and the markup's stands in."""

from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.products.declared_details import marked_pictures
from pagesight.record.keys import Field
from pagesight.values.pictures import picture_key

_DOUBTFUL = 0.3  # a picture that is less likely than this gives way to another that the markup names


def _unless_doubtful(found: Field | None, others: OtherFields) -> Field | None:
    if not found or found.confidence >= _DOUBTFUL:
        return found
    marked = others.from_markup("image")
    return marked if marked and picture_key(str(marked.value)) != picture_key(str(found.value)) else found


FIELD = ProductField(declared=lambda tree: next(iter(marked_pictures(tree)), None), finish=_unless_doubtful)
