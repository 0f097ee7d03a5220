"""From a chosen element to a typed value. Nothing here knows a model or a product."""

from pagesight.record.schema import FieldType
from pagesight.values.reading import Reading, plain, read_value

__all__ = ["FieldType", "Reading", "plain", "read_value"]
