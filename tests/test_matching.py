"""The same product in two shops."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagesight.history.catalogue import Product
from pagesight.history.matching import match_products
from pagesight.products.names import parse_name
from recipes.generated_pairs import generate


def evidence(*described):
    products = [Product(number, f"shop{min(number, 1)}", "", **given) for number, given in enumerate(described)]
    return [match.evidence for match in match_products(products)]


def test_codes_come_before_names():
    jug, pitcher = {"name": "Halden Moss Jug 1 l", "brand": "Halden"}, {"name": "Pitcher", "brand": "HALDEN"}
    assert evidence(jug | {"gtin": "0036000291452"}, pitcher | {"gtin": "036000291452"}) == ["GTIN 0036000291452"]
    assert evidence(jug | {"mpn": "HJ-1"}, pitcher | {"mpn": "hj1"}) == ["brand Halden and MPN HJ-1"]
    assert evidence(jug, jug) == ["name (halden moss jug), volume agrees"]
    assert evidence(jug | {"gtin": "0036000291452"}, jug | {"gtin": "4006381333931"}) == []


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ("FIG AND CEDAR CANDLE BY HALDEN (227g)", True),
        ("Halden Fig & Cedar Candle 16 oz", False),
        ("Halden Fig & Cedar Candle 8 oz, pack of 2", False),
        ("Halden Fig & Cedar Candle Refill 8 oz", False),
        ("Halden Fig & Cedar Candle", False),
    ],
)
def test_size_and_pack_must_agree(other, is_same):
    assert bool(evidence({"name": "Halden Fig & Cedar Candle 8 oz"}, {"name": other})) == is_same


def test_two_that_fit_equally_give_no_match():
    assert evidence(*[{"name": "Halden Fig & Cedar Candle 8 oz"}] * 3) == []


def test_generated_pairs_without_codes():
    matched = [
        is_same
        for *pair, is_same in generate(300)
        if evidence(*({"name": name, "brand": brand} for name, brand in pair))
    ]
    assert sum(matched) / len(matched) >= 0.98 and sum(matched) / 300 >= 0.8


@given(
    st.lists(st.text("bcdfghklmnprtvw", min_size=6, max_size=9), min_size=1, max_size=4),
    st.integers(1, 999),
    st.sampled_from([("g", "weight", 1), (" kg", "weight", 1000), ("-ml", "volume", 1), (" Litres", "volume", 1000)]),
    st.integers(2, 48),
    st.sampled_from(["{name} {size}, pack of {pack}", "{pack} x {size} {name}", "{name} ({size}) {pack}-pack"]),
)
def test_a_name_is_taken_apart_in_any_order(words, amount, unit, pack, order):
    spelling, measure, factor = unit
    name = order.format(name=" ".join(words).title(), size=f"{amount}{spelling}", pack=pack)
    assert parse_name(name) == (tuple(words), ((measure, amount * factor),), pack)
