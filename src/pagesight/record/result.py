"""A page's record as Python sees it, with each of its forms."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.record.keys import Item, PageType, Record, as_json, keys_of
from pagesight.record.parsing import record_keys
from pagesight.record.row import Columns
from pagesight.record.schema import Schema
from pagesight.record.vocabularies import schema_org, zyte_item


@dataclass(frozen=True, kw_only=True)
class Result(Record):
    """What was found on one page. It has the record's keys as attributes, with money as `Decimal`."""

    screenshot: bytes | None = field(default=None, repr=False, compare=False)  # an annotated PNG, if asked for
    _schema: Schema = field(default_factory=Schema, repr=False, compare=False)  # gives a failed page its columns
    _is_sold_out_beside_a_button: bool = field(default=False, repr=False, compare=False)  # one that sells anything

    def has_warning(self, code: str) -> bool:
        return any(warning.code == code for warning in self.warnings)

    def to_dict(self) -> dict[str, Any]:
        """The record as `pagesight extract` writes it."""
        return {key.name: as_json(getattr(self, key.name)) for key in keys_of(Record)}

    def to_row(self, *, for_csv: bool = False) -> dict[str, Any]:
        """One flat row, with the columns of Parquet output. With `for_csv`, each cell is text and no formula."""
        columns = Columns(self._schema, self.input)
        row = columns.row(self.to_dict())
        return columns.for_csv(row) if for_csv else columns.typed(row)

    def to_zyte(self) -> dict[str, Any]:
        """Zyte's `Product`, or for a listing its `ProductList`, as zyte-common-items loads it."""
        return zyte_item(self._product())

    def to_schema_org(self) -> dict[str, Any]:
        """A `Product` in JSON-LD, or a bare `WebPage` where there is none."""
        return schema_org(self._product())

    def _product(self) -> dict[str, Any]:
        if self._schema and not self._schema.is_product:
            raise PagesightError(f"This form describes a product, and the model {self.model} has other fields.")
        return self.to_dict()


FORMS: dict[str, Callable[[Result], dict[str, Any]]] = {
    "pagesight": Result.to_dict,
    "row": Result.to_row,
    "zyte": Result.to_zyte,
    "schema.org": Result.to_schema_org,
}


def result_from(record: Mapping[str, Any], schema: Schema) -> Result:
    """The reverse of `to_dict`."""
    return Result(**record_keys(record, schema), _schema=schema)


def item_result(listing: Result, item: Item) -> Result:
    """A product's record from its card alone. Its `source` is the listing, to which its places refer."""
    link = item.fields["url"]
    return replace(
        listing,
        url=str(link.value) if link else None,
        page_type=PageType.PRODUCT,
        probability=item.probability,
        fields={name: item.fields.get(name) for name in listing.fields},
        items=(),
        next_page=None,
        transferred=None,
        read_with="card",
        screenshot=None,
    )


def to_dataframe(results: Iterable[Result]) -> Any:
    """A pandas `DataFrame` with a row for each result. Amounts are floats in it, so that it can do sums."""
    require("pandas", "A DataFrame")
    import pandas

    table = pandas.DataFrame([result.to_row() for result in results])
    amounts = [column for column in table if any(isinstance(cell, Decimal) for cell in table[column])]
    return table.astype(dict.fromkeys(amounts, float))
