"""Markup, read as schema.org defines it."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import json_ld, marked, shop

from pagesight.fields.product.availability import declared_states
from pagesight.fields.product.declaration import product_field
from pagesight.page.plain.parser import parse
from pagesight.products.declared import declared
from pagesight.products.variant_lists import declared_variants
from pagesight.sources.opening import open_source

BOWL = {"@type": "Product", "name": "Walnut Salad Bowl"}
SCOPE = 'itemscope itemtype="https://schema.org/{}"'.format


def tree_of(markup):
    return parse(open_source(shop(extra=markup).encode()))


def graph(*items):
    return json_ld({"@graph": items})


@pytest.mark.parametrize(
    "markup",
    [
        graph(
            BOWL | {"offers": {"@id": "#offer"}, "brand": {"@id": "#brand"}},
            {"@id": "#offer", "@type": "Offer", "price": 46, "availability": {"@id": "schema:SoldOut"}},
            {"@id": "#brand", "@type": "Brand", "name": "Oakum"},
        ),
        json_ld({"@type": "Offer", "price": 46, "availability": "Reserved", "itemOffered": BOWL | {"brand": "Oakum"}}),
        graph(
            BOWL | {"isVariantOf": {"@id": "#group"}, "offers": {"price": 46, "availability": "OutOfStock"}},
            {"@id": "#group", "@type": "ProductGroup", "name": "Bowls", "brand": "Oakum"},
        ),
        f"""<div {SCOPE("Product")} itemref="maker offer"><b itemprop=name>Walnut Salad Bowl</b></div>
        <p id=maker><a itemprop=brand href=/oakum>Oakum</a></p><p id=offer itemprop=offers {SCOPE("Offer")}>
        <i itemprop=price>46</i><a itemprop=availability href="https://schema.org/OutOfStock">Sorry</a></p>""",
    ],
    ids=["@id", "itemOffered", "isVariantOf", "itemref"],
)
def test_each_way_to_join_an_offer_and_a_brand_to_a_product(markup):
    said = declared(tree := tree_of(markup))
    assert (said.prices, set(said.values("brand")), declared_states(tree, None)) == ([46], {"Oakum"}, {"OutOfStock"})


def test_former_and_members_prices_are_no_variants():
    specifications = [
        {"price": 46},
        {"price": 60, "priceType": "https://schema.org/StrikethroughPrice"},
        {"price": 40, "validForMemberTier": {"@id": "#gold"}},
        {"price": 92, "referenceQuantity": {"value": 1, "unitCode": "KGM"}},
    ]
    said = declared(tree := tree_of(marked(offers={"sku": "B-1", "priceSpecification": specifications})))
    assert (said.prices, said.amounts("regular_price"), said.amounts("restricted_price")) == ([46], [60], [40, 92])
    assert [(entry.variant.price, entry.variant.regular_price) for entry in declared_variants(tree)] == [(46, 60)]


def test_products_of_one_group_are_its_variants():
    sizes = {"S": "32.00", "L": "46.00"}
    variants = [
        BOWL | {"size": size, "isVariantOf": {"@id": "#g"}, "offers": {"price": price}} for size, price in sizes.items()
    ]
    listed = declared_variants(tree_of(graph(BOWL | {"@type": "ProductGroup", "@id": "#g"}, *variants)))
    assert [(entry.variant.options, entry.variant.price) for entry in listed] == [
        ({"size": size}, Decimal(price)) for size, price in sizes.items()
    ]


def test_references_that_go_in_a_circle():
    circle = graph(BOWL | {"@id": "#a", "offers": [{"@id": "#a"}] * 50, "hasVariant": {"@id": "#a"}, "price": 46})
    inside_itself = (
        f"<div id=a itemprop=x {SCOPE('Thing')} itemref=b></div><div id=b itemprop=x {SCOPE('Thing')} itemref=a></div>"
    )
    assert set(declared(tree_of(circle + inside_itself)).prices) == {46}


KEYS = "@id @type name offers hasVariant isVariantOf itemOffered price priceSpecification priceType image brand"
KEYS += " aggregateRating additionalProperty value itemListElement item position description referenceQuantity"
LEAVES = st.sampled_from(["#a", "Product", "Offer", "BreadcrumbList", "", 4.5, None, True])
ANYTHING = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
)


OFFER = {"@type": "Offer", "price": "46.00"}
STATED = BOWL | {"brand": "Oakum", "image": "https://oakum.example/bowl.jpg", "description": "Oiled.", "offers": OFFER}


@given(st.dictionaries(st.sampled_from(KEYS.split()), ANYTHING))
def test_what_a_product_states_is_read_whatever_else_it_has(more):
    said = declared(tree := tree_of(json_ld(more | STATED)))
    assert (said.values("name")[0], said.values("brand")[0]) == ("Walnut Salad Bowl", "Oakum")
    assert 46 in said.prices and set(said.prices) <= {46, Decimal("4.5")}
    assert product_field("image").declared(tree) == STATED["image"]
    assert product_field("description").declared(tree) in ("Oiled.", "Product", "BreadcrumbList")


@pytest.mark.parametrize("price", ["-5", "1e25", "9" * 50, "NaN"])
def test_an_absurd_number_is_no_price(price):
    assert declared(tree_of(marked(offers={"price": price}))).prices == []


def test_a_description_in_html_becomes_plain_text():
    text = "<style>p {color: red}</style><p>Oiled &amp; waxed.</p><ul><li>Light</li><li>Strong</li></ul>"
    assert product_field("description").declared(tree_of(marked(description=text))) == "Oiled & waxed.\n\nLight\nStrong"


@pytest.mark.parametrize(
    ("quantity", "is_the_price"),
    [
        ({"referenceQuantity": {"value": 1, "unitCode": "C62"}}, True),
        ({"referenceQuantity": {"value": 1, "unitCode": "KGM"}}, False),
        ({"referenceQuantity": {"value": 100}}, False),
        ({"eligibleQuantity": {"minValue": 10}}, False),
    ],
)
def test_a_price_specification_counts_only_for_one_piece(quantity, is_the_price):
    offers = {"@type": "Offer", "priceSpecification": {"@type": "UnitPriceSpecification", "price": "46", **quantity}}
    markup = json_ld({"@type": "DietarySupplement", "name": "Fish Oil", "offers": offers})
    assert declared(tree_of(markup)).prices == [46] * is_the_price
