"""A record in other people's vocabularies. Each keeps the source, the status and a list's columns under `pagesight`."""

from collections.abc import Callable, Mapping
from typing import Any

from pagesight.record.result import MIN_PROBABILITY

Record = Mapping[str, Any]

_GTIN_TYPES = {8: "gtin8", 12: "upc", 13: "gtin13", 14: "gtin14"}


def zyte_product(record: Record) -> dict[str, Any]:
    """Zyte's `Product`, as zyte-common-items loads it."""
    value, url = _values(record), record["url"] or record["source"]
    product = {
        "url": url,
        **{key: value.get(key) for key in ("name", "price", "currency", "availability", "sku")},
        "regularPrice": value.get("regular_price"),
        "mainImage": value.get("image") and {"url": value["image"]},
        "gtin": value.get("gtin") and [{"type": _GTIN_TYPES[len(value["gtin"])], "value": value["gtin"]}],
        "brand": value.get("brand") and {"name": value["brand"]},
        "variants": [
            _filled({key: own[key] for key in ("name", "sku", "price", "availability")}) for own in record["variants"]
        ],
        "metadata": _filled(
            {"dateDownloaded": record["fetched_at"], "probability": 0 if record["error"] else record["probability"]}
        ),
    }
    return _filled(product) | _provenance(record)


def schema_org(record: Record) -> dict[str, Any]:
    """A `Product` in JSON-LD, or a bare `WebPage` where there is none."""
    value, page = _values(record), {"@context": "https://schema.org", "@type": "WebPage", "url": record["url"]}
    if not value or (record["probability"] is not None and record["probability"] < MIN_PROBABILITY):
        return _filled(page) | _provenance(record)

    def offer(own: Record) -> dict[str, Any]:
        state = own.get("availability") and f"https://schema.org/{own['availability']}"
        terms = {"price": own.get("price"), "priceCurrency": value.get("currency"), "availability": state}
        return {"@type": "Offer", **_filled(terms)} if own.get("price") or state else {}

    main = offer(value)
    if main and "regular_price" in value:
        former = {"priceType": "https://schema.org/StrikethroughPrice", "price": value["regular_price"]}
        main["priceSpecification"] = _filled(
            {"@type": "UnitPriceSpecification", **former, "priceCurrency": value.get("currency")}
        )
    others = [
        _filled({"@type": "Offer", "name": own["name"], "sku": own["sku"], **offer(own)})
        for own in record["variants"]
        if not own["selected"]
    ]
    product = {
        "@type": "Product",
        **{key: value.get(key) for key in ("name", "image", "sku", "gtin")},
        "brand": value.get("brand") and {"@type": "Brand", "name": value["brand"]},
        "offers": [*filter(None, [main]), *others] if others else main,
    }
    return _filled(page | product) | _provenance(record)


SCHEMAS: dict[str, Callable[[Record], dict[str, Any]]] = {
    "pagesight": dict,
    "zyte": zyte_product,
    "schema.org": schema_org,
}


def _values(record: Record) -> dict[str, Any]:
    return {name: field["value"] for name, field in record["fields"].items() if field}


def _provenance(record: Record) -> dict[str, Any]:
    return {"pagesight": {key: record[key] for key in ("version", "source", "status", "error", "input")}}


def _filled(item: Record) -> dict[str, Any]:
    return {key: value for key, value in item.items() if value not in (None, [], {})}
