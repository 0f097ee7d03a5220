"""One record, in each of its forms and from each front end."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from pyarrow import parquet
from support import DEMO, json_ld, run, shop
from zyte_common_items import Product

import pagesight
from pagesight.frontends.service.records import Record
from pagesight.page.plain.parser import parse
from pagesight.page.rendering import Rendered
from pagesight.reading.reader import Reader
from pagesight.reading.wanted import Wanted
from pagesight.record.product import OFFER_FIELDS, ROLES
from pagesight.sources.opening import open_source

EVERYTHING = {
    "@type": "Product",
    "name": "Walnut Salad Bowl",
    **{"sku": "WB-1", "mpn": "OK-2811", "gtin13": "4006381333931", "brand": "Oakum"},
    "image": ["https://oakum.example/bowl.jpg", "https://oakum.example/side.jpg"],
    "aggregateRating": {"ratingValue": "4.6", "reviewCount": "38"},
    "additionalProperty": [{"name": "Diameter", "value": "28 cm"}],
    "offers": [{"name": size, "size": size, "price": price} for size, price in (("S", "32.00"), ("L", "46.00"))],
}
TRAIL = {"@type": "BreadcrumbList", "itemListElement": [{"name": "Bowls", "item": "https://oakum.example/bowls"}]}
HEAD = json_ld([EVERYTHING, TRAIL]) + '<link rel=canonical href="https://oakum.example/bowl">'
PAGE = shop(price="$46.00 <del>$60.00</del>", head=HEAD, extra="<p>4.6 out of 5 (38 reviews)</p>").encode()


@pytest.fixture(scope="module")
def result(extractor):
    found = extractor.extract(PAGE, base_url="https://oakum.example/bowl")
    assert [name for name in ROLES if not found.fields[name]] == []
    return found


def test_zytes_library_loads_every_field(result):
    product = Product.from_dict(json.loads(json.dumps(result.to_zyte())))
    assert product._unknown_fields_dict.keys() == {"pagesight"}
    assert (product.mpn, product.canonicalUrl, product.description) == (
        "OK-2811",
        "https://oakum.example/bowl",
        result.fields["description"].value,
    )
    assert [image.url for image in product.images] == EVERYTHING["image"]
    assert [(step.name, step.url) for step in product.breadcrumbs] == [("Bowls", "https://oakum.example/bowls")]
    assert [(pair.name, pair.value) for pair in product.additionalProperties] == [("Diameter", "28 cm")]
    rating = product.aggregateRating
    assert (rating.ratingValue, rating.bestRating, rating.reviewCount) == (4.6, 5, 38)
    assert [(variant.size, variant.price, variant._unknown_fields_dict) for variant in product.variants] == [
        ("S", "32.00", {}),
        ("L", "46.00", {}),
    ]


def test_schema_org_has_the_details(result):
    item = result.to_schema_org()
    assert item["aggregateRating"] == {
        "@type": "AggregateRating",
        "ratingValue": "4.6",
        "reviewCount": 38,
        "bestRating": "5",
    }
    assert item["additionalProperty"] == [{"@type": "PropertyValue", "name": "Diameter", "value": "28 cm"}]
    assert [offer["price"] for offer in item["offers"]] == ["46.00", "32.00"]


def test_the_published_schema_describes_the_record(result):
    record = result.to_dict()
    assert Record.model_validate(record).model_dump(mode="json", exclude_unset=True) == record
    assert list(Record.model_json_schema()["properties"]) == list(record)


def test_a_data_frame_has_the_same_columns_for_a_failed_page(result, extractor):
    failed = extractor.extract("absent.html")
    table = pagesight.to_dataframe([failed, result])
    assert list(table) == list(failed.to_row()) == list(result.to_row())
    assert (table["price"].sum(), table["review_count"][1], table["error_code"][0]) == (46, 38, "not_found")
    assert json.loads(table["images"][1]) == EVERYTHING["image"]


def test_parquet_has_a_typed_time_and_a_lists_columns_keep_their_names(site, tmp_path):
    (tmp_path / "list.csv").write_text(f"url,description\n{site.add('/', PAGE)},ours\n")
    assert run("extract", tmp_path / "list.csv", "-o", tmp_path / "out.parquet", "--no-browser").returncode == 0
    [row] = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert row["fetched_time"] == datetime.fromisoformat(row["fetched_at"]) <= datetime.now(UTC)
    assert (row["description"], row["field_description"][:6], row["rating"]) == ("ours", "Turned", Decimal("4.6"))


def test_only_the_chosen_fields_are_worked_out(monkeypatch):
    reader, page = Reader("default", markup=True, min_confidence=0), Rendered(parse(open_source(PAGE)))
    monkeypatch.delitem(reader.model.rankers, ("fact", "brand"))
    found = reader.read("page", page, Wanted(["price", "sku"])).result
    assert (found.error, list(found.fields), found.variants) == (None, ["price", "sku"], ())
    assert reader.read("page", page, Wanted(["brand"])).result.error.code == "internal"


def test_an_offer_is_the_same_without_the_work_for_the_picture_and_the_cart(monkeypatch):
    reader, page = Reader("default", markup=True, min_confidence=0), Rendered(parse(open_source(PAGE)))
    whole = reader.read("page", page, Wanted(reader.choose_fields(None))).result
    for name in ("image", "cart"):
        monkeypatch.delitem(reader.model.rankers, ("first", name))
    offer = reader.read("page", page, Wanted(OFFER_FIELDS)).result
    assert (offer.fields, offer.probability) == ({name: whole.fields[name] for name in OFFER_FIELDS}, whole.probability)


def test_fields_on_the_command_line():
    header = (
        run("extract", DEMO, "--fields", "sku, rating", "--format=csv", "--no-browser").stdout.decode().splitlines()[0]
    )
    assert '"sku"' in header and '"rating_best"' in header and '"name"' not in header
    refused = run("extract", DEMO, "--fields", "price,colour")
    assert refused.returncode == 2 and b"no field 'colour'" in refused.stderr
