"""The description. It is gathered as any long text is, and the markup's stands in."""

from pagesight.fields.product.declaration import ProductField
from pagesight.products.declared_details import declared_description

FIELD = ProductField(declared=declared_description)
