"""The maker's part number. Its ranker chooses among all of the page's codes."""

from pagesight.fields.product.declaration import ProductField
from pagesight.fields.product.sku import code_candidates, code_mentions

FIELD = ProductField(code_candidates, code_mentions)
