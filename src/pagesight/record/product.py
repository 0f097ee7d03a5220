"""The fields of a product, each declared once. A role is also its field's name in the record."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from pagesight.common.errors import PagesightError
from pagesight.record.schema import FieldSpec, FieldType, Schema


class Role(NamedTuple):
    type: FieldType
    meaning: str
    # Its place in other vocabularies. A dot goes into an object, and `[]` makes one object for each value of a list.
    zyte: str = ""
    schema_org: str = ""
    many: bool = False


_TEXT, _MONEY, _NUMBER, _IMAGE = FieldType.TEXT, FieldType.MONEY, FieldType.NUMBER, FieldType.IMAGE

ROLES = {
    "name": Role(_TEXT, "The product's name.", "name", "name"),
    "price": Role(_MONEY, "What anyone pays now, with tax.", "price", "offers.price"),
    "regular_price": Role(_MONEY, "The price before a reduction.", "regularPrice", "offers.priceSpecification.price"),
    "currency": Role(_TEXT, "The price's, as ISO 4217.", "currency", "offers.priceCurrency"),
    "image": Role(_IMAGE, "The main picture's address.", "mainImage.url", "image"),
    "add_to_cart": Role(FieldType.ELEMENT, "The button that buys the product, and its label."),
    "cart": Role(FieldType.ELEMENT, "The control that opens the cart, and its label."),
    "availability": Role(_TEXT, "InStock or OutOfStock.", "availability", "offers.availability"),
    "sku": Role(_TEXT, "The shop's code for the product.", "sku", "sku"),
    "gtin": Role(_TEXT, "Its barcode: an EAN, UPC or ISBN.", "gtin[].value", "gtin"),
    "brand": Role(_TEXT, "The brand's name.", "brand.name", "brand.name"),
    "mpn": Role(_TEXT, "The maker's part number.", "mpn", "mpn"),
    "rating": Role(
        _NUMBER, "The average, on a scale up to `best`.", "aggregateRating.ratingValue", "aggregateRating.ratingValue"
    ),
    "review_count": Role(
        _NUMBER, "How many reviews there are.", "aggregateRating.reviewCount", "aggregateRating.reviewCount"
    ),
    "canonical_url": Role(
        FieldType.LINK, "The address that the page names as its main one.", "canonicalUrl", "mainEntityOfPage"
    ),
    "description": Role(FieldType.LONG_TEXT, "Plain text, with its paragraphs.", "description", "description"),
    "images": Role(_IMAGE, "Each picture once, the main one first.", "images[].url", many=True),
    "breadcrumbs": Role(FieldType.NAMED_LINK, "Each step's `name` and `url`.", "breadcrumbs", many=True),
    "specifications": Role(
        FieldType.PAIR, "Each one's `name` and `value`.", "additionalProperties", "additionalProperty", many=True
    ),
    "stock_status": Role(
        _TEXT, "InStock, LimitedAvailability, PreOrder, BackOrder, InStoreOnly, OutOfStock or Discontinued."
    ),
}
PRODUCT = Schema({name: FieldSpec(role.type, role.many, name) for name, role in ROLES.items()})

POINTED_AT = {role: ROLES[role].type for role in ("name", "price", "regular_price", "image", "add_to_cart", "cart")}
DETAILS = tuple(role for role in ROLES if role not in POINTED_AT)  # read once those have been found
FIRST_DETAILS = ("currency", "availability", "sku", "gtin", "brand")  # those that the first release had
SECOND_DETAILS = (
    "mpn",
    "rating",
    "review_count",
    "canonical_url",
    "description",
    "images",
    "breadcrumbs",
    "specifications",
)
# These are found from each other alone, so that someone who only watches prices pays for no picture and no cart.
OFFER_FIELDS = ("name", "price", "regular_price", "currency", "add_to_cart", "availability", "stock_status")
SHOP_FIELDS = ("cart",)  # these belong to the shop, and so are also on pages that show no product


def is_newer(name: str) -> bool:
    """Whether it is a role that came after those of the second release. Its columns follow all of theirs."""
    return name in ROLES and name not in (*POINTED_AT, *FIRST_DETAILS, *SECOND_DETAILS)


def could_be_a_product(fields: Mapping[str, FieldType]) -> bool:
    return all(fields.get(name) == POINTED_AT[name] for name in ("name", "price"))


def product_schema(taught: Schema, details: Collection[str] = DETAILS) -> Schema:
    """The taught fields, in the roles that their names and types fit, and a product's details."""
    if not could_be_a_product({name: spec.type for name, spec in taught.items()}):
        raise PagesightError("A product needs the fields name, of the type text, and price, of the type money.")
    schema = Schema(
        {role: spec for role, spec in PRODUCT.items() if role in details or role in POINTED_AT.keys() & taught}
    )
    for name, spec in taught.items():
        fits = name in (*POINTED_AT, *details) and FieldSpec(spec.type, spec.many, name) == PRODUCT[name]
        schema[name] = PRODUCT[name] if fits else spec
    return schema


def inferred_schema(fields: Mapping[str, FieldType]) -> Schema:
    """For a model that was stored without a schema, when a name and a price made it a product's."""
    return product_schema(Schema.of(fields), FIRST_DETAILS) if could_be_a_product(fields) else Schema.of(fields)
