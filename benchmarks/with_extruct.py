"""The free alternative: extruct on JSON-LD, microdata and OpenGraph, with price-parser. Writes pagesight's records.

Usage: python benchmarks/with_extruct.py DIR OUTPUT.jsonl
"""

import email
import json
import sys
from contextlib import suppress
from pathlib import Path

import extruct
from price_parser import Price


def first(value):
    value = value[0] if isinstance(value, list) and value else value
    return (value.get("url") or value.get("name")) if isinstance(value, dict) else value or None


def read(html):
    data = extruct.extract(html, syntaxes=["json-ld", "microdata", "opengraph"], uniform=True, errors="ignore")
    items = [
        entry for item in data.get("json-ld", []) + data.get("microdata", []) for entry in item.get("@graph", [item])
    ]
    product = next((entry for entry in items if "Product" in str(entry.get("@type"))), {})
    offer, graph = product.get("offers") or {}, next(iter(data.get("opengraph", [])), {})
    offer = offer[0] if isinstance(offer, list) else offer
    price = (
        offer.get("price") or offer.get("lowPrice") or graph.get("product:price:amount") or graph.get("og:price:amount")
    )
    return {
        "name": product.get("name") or graph.get("og:title"),
        "price": Price.fromstring(str(first(price) or "")).amount,
        "image": product.get("image") or graph.get("og:image"),
        "currency": offer.get("priceCurrency") or graph.get("product:price:currency") or graph.get("og:price:currency"),
        "availability": str(first(offer.get("availability")) or "").rpartition("/")[2],
        "sku": product.get("sku") or offer.get("sku"),
    }


with Path(sys.argv[2]).open("w", encoding="utf-8") as output:
    for path in sorted(Path(sys.argv[1]).glob("*.mhtml")):
        # Only the archive's first part is parsed, so that its pictures cost extruct nothing.
        content, found = path.read_bytes(), {}
        boundary = email.message_from_bytes(content[: content.index(b"\r\n\r\n")]).get_boundary().encode()
        part = email.message_from_bytes(content.split(b"--" + boundary, 2)[1].lstrip())
        with suppress(AttributeError, TypeError):  # markup of an unexpected shape
            found = read(part.get_payload(decode=True))
        fields = {name: {"value": str(first(value))} for name, value in found.items() if first(value)}
        print(json.dumps({"source": str(path), "fields": fields}), file=output)
