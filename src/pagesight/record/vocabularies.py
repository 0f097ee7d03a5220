"""A record in other people's vocabularies. Each keeps the source, the status and a list's columns under `pagesight`."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from pagesight.record.keys import MIN_PROBABILITY
from pagesight.record.product import ROLES

Item = dict[str, Any]

_GTIN_TYPES = {8: "gtin8", 12: "upc", 13: "gtin13", 14: "gtin14"}
_SCHEMA_ORG_TYPES = {
    "brand": "Brand",
    "offers": "Offer",
    "priceSpecification": "UnitPriceSpecification",
    "aggregateRating": "AggregateRating",
    "additionalProperty": "PropertyValue",
}


def zyte_item(record: Mapping[str, Any]) -> Item:
    """As zyte-common-items loads it."""
    return _zyte_list(record) if record["items"] else _zyte_product(record)


def _zyte_list(record: Mapping[str, Any]) -> Item:
    products = []
    for item in record["items"]:
        product = {"url": item["fields"]["url"]["value"], **_zyte(_values(item))}
        product.pop("availability", None)  # `ProductFromList` has none
        products.append(product | {"metadata": {"probability": item["probability"]}})
    onward = record["next_page"] or {}
    listing = {
        "url": record["url"] or record["source"],
        "products": products,
        "paginationNext": _filled({"url": onward.get("value"), "text": onward.get("text") or None}),
        "metadata": _filled({"dateDownloaded": record["fetched_at"]}),
    }
    return _filled(listing) | _provenance(record)


def _zyte_product(record: Mapping[str, Any]) -> Item:
    values = _values(record)
    product = {"url": record["url"] or values.get("canonical_url") or record["source"], **_zyte(values)}
    if rating := _rating(record):
        product["aggregateRating"] |= {"ratingValue": float(rating["value"]), "bestRating": float(rating["best"])}
    product["variants"] = list(map(_zyte_variant, record["variants"]))
    probability = 0 if record["error"] else record["probability"]
    product["metadata"] = _filled({"dateDownloaded": record["fetched_at"], "probability": probability})
    return _filled(product) | _provenance(record)


def schema_org(record: Mapping[str, Any]) -> Item:
    """A `Product` in JSON-LD, or a bare `WebPage` where there is none."""
    values, page = _values(record), {"@context": "https://schema.org", "@type": "WebPage", "url": record["url"]}
    if not values or (record["probability"] is not None and record["probability"] < MIN_PROBABILITY):
        return _filled(page) | _provenance(record)

    product = {"@type": "Product", **_schema_org(values)}
    if rating := _rating(record):
        product["aggregateRating"]["bestRating"] = rating["best"]
    if others := [
        _variant_offer(variant, values.get("currency")) for variant in record["variants"] if not variant["selected"]
    ]:
        product["offers"] = [*filter(None, [product.get("offers")]), *others]
    product["subjectOf"] = _page_parts(values)
    return _filled(page | product) | _provenance(record)


VOCABULARIES: dict[str, Callable[[Mapping[str, Any]], Item]] = {
    "pagesight": dict,
    "zyte": zyte_item,
    "schema.org": schema_org,
}


def _zyte(values: Mapping[str, Any]) -> Item:
    item = _placed(values, "zyte")
    for barcode in item.get("gtin", ()):
        barcode["type"] = _GTIN_TYPES.get(len(barcode["value"]), "gtin14")
    return item


def _zyte_variant(variant: Mapping[str, Any]) -> Item:
    return _zyte(variant) | _zyte_options(variant["options"]) | _filled({"url": variant.get("url")})


def _zyte_options(options: Mapping[str, str]) -> Item:
    by_name = {name.lower().replace("colour", "color"): value for name, value in options.items()}
    pairs = [{"name": name, "value": value} for name, value in options.items()]
    return _filled({"size": by_name.get("size"), "color": by_name.get("color"), "additionalProperties": pairs})


def _schema_org(values: Mapping[str, Any]) -> Item:
    state = values.get("stock_status") or values.get("availability")
    item = _placed({**values, "availability": state and f"https://schema.org/{state}"}, "schema_org")
    if former := item.get("offers", {}).get("priceSpecification"):
        former |= _filled(
            {"priceType": "https://schema.org/StrikethroughPrice", "priceCurrency": values.get("currency")}
        )
    return _with_types(item)


def _variant_offer(variant: Mapping[str, Any], currency: str | None) -> Item:
    pairs = [{"name": name, "value": value} for name, value in variant["options"].items()]
    item = _schema_org({**variant, "currency": currency, "specifications": pairs})
    return {"@type": "Offer", **item.pop("offers", {}), **item, **_filled({"url": variant.get("url")})}


def _page_parts(values: Mapping[str, Any]) -> list[Item]:
    """schema.org gives a trail to a page, and `image` has always held one address here, so both stand apart."""
    steps = [
        _filled({"@type": "ListItem", "position": place, "name": step["name"], "item": step["url"]})
        for place, step in enumerate(values.get("breadcrumbs", ()), 1)
    ]
    trail = {"@type": "ItemPage", "breadcrumb": {"@type": "BreadcrumbList", "itemListElement": steps}}
    gallery = {"@type": "ImageGallery", "image": values.get("images")}
    return [part for part, content in ((trail, steps), (gallery, gallery["image"])) if content]


def _placed(values: Mapping[str, Any], vocabulary: str) -> Item:
    """Each value at the place that its role declares."""
    item: Item = {}
    for name, value in _filled(values).items():
        if name in ROLES and (place := getattr(ROLES[name], vocabulary)):
            *outer, key = place.split(".")
            if outer and outer[0].endswith("[]"):
                item[outer[0][:-2]] = [{key: entry} for entry in (value if isinstance(value, list) else [value])]
            else:
                reduce(lambda holder, step: holder.setdefault(step, {}), outer, item)[key] = value
    return item


def _with_types(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        return [_with_types(entry, key) for entry in value]
    if isinstance(value, dict):
        return _filled({"@type": _SCHEMA_ORG_TYPES.get(key)}) | {
            name: _with_types(entry, name) for name, entry in value.items()
        }
    return value


def _values(record: Mapping[str, Any]) -> Item:
    """Less those of taught fields that have a role's name but not its shape."""
    values = {name: field["value"] for name, field in record["fields"].items() if field}
    return {
        name: value for name, value in values.items() if name in ROLES and isinstance(value, list) == ROLES[name].many
    }


def _rating(record: Mapping[str, Any]) -> Item | None:
    rating = record["fields"].get("rating")
    return rating if rating and "best" in rating else None


def _provenance(record: Mapping[str, Any]) -> Item:
    """Also what neither vocabulary has a place for."""
    keys = ("version", "source", "status", "error", "input", "page_type", "warnings")
    variants = [{key: variant.get(key) for key in ("name", "stock_status", "steps")} for variant in record["variants"]]
    further = _filled({"stock_status": _values(record).get("stock_status"), "variants": variants})
    return {"pagesight": {key: record[key] for key in keys} | further}


def _filled(item: Mapping[str, Any]) -> Item:
    return {key: value for key, value in item.items() if value not in (None, [], {})}
