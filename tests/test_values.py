from decimal import Decimal

import pytest
from babel import Locale, localedata
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st
from support import marked, shop, values

from pagesight.values import FieldType, read_value
from pagesight.values.amounts import amounts
from pagesight.values.barcodes import is_gtin
from pagesight.values.image import largest_in_srcset
from pagesight.values.numbers import parse_machine_number, parse_number
from pagesight.values.pictures import distinct_pictures
from pagesight.values.tiers import tiers


@given(st.integers(0, 10**11), st.sampled_from(sorted(localedata.locale_identifiers())), st.booleans())
def test_numbers_in_any_locale(cents, locale, with_cents):
    number = Decimal(cents).scaleb(-2) if with_cents else Decimal(cents)
    pattern = Locale.parse(locale).decimal_formats[None].pattern.partition(".")[0] + (".00" if with_cents else "")
    assert parse_number(format_decimal(number, pattern, locale, numbering_system="default")) == number


@given(st.text("0123456789.,' ٣٫-e\xa0²", max_size=12))
def test_a_number_has_just_the_digits_of_its_text(text):
    digits = "".join(str(int(sign)) for sign in text if sign.isdecimal())
    if (number := parse_number(text)) is not None:
        assert number.scaleb(-number.as_tuple().exponent) == int(digits)
    if (number := parse_machine_number(text)) is not None:
        assert f"{number:f}".replace(".", "").lstrip("0") in digits and number >= 0


@given(st.lists(st.integers(1, 5000), min_size=1, unique=True), st.sampled_from([",", ", ", " ,\n"]))
def test_the_widest_of_a_srcset(widths, comma):
    assert largest_in_srcset(comma.join(f"/c_fit,w_{w}/a.jpg {w}w" for w in widths)) == f"/c_fit,w_{max(widths)}/a.jpg"


@given(st.text("0123456789", min_size=12, max_size=12).filter(int))
def test_one_check_digit_fits(body):
    assert sum(is_gtin(f"{body}{digit}") for digit in range(10)) == 1


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("$1,299.50", "1299.50 $"),
        ("1.299,50&nbsp;€", "1299.50 €"),
        ("1&#8239;299 Kč", "1299 Kč"),
        ("CHF 1’299.–", "1299 CHF"),
        ("₹1,29,999", "129999 ₹"),
        ("١٬٢٩٩٫٥٠ ر.س", "1299.50 ر.س"),
        ("۱۲۹,۰۰۰ تومان", "129000 تومان"),
        ("１，２９９円", "1299 円"),
        ("1.2万円", "12000 円"),
        ("KWD 12.500", "12.500 KWD"),
        ("Rp 12.500", "12500 Rp"),
        ("Rs.499", "499 Rs."),
        ("299,- kr", "299 kr"),
        ("$20.00 CAD", "20.00 CAD"),
        ("379€99", "379.99 €"),
        ("<b>379</b><sup>€99</sup>", "379.99 €"),
        ("<sup>$</sup>1,016<sup>48</sup>", "1016.48 $"),
        ("<b>1.016</b> <small>48</small> €", "1016.48 €"),
        ("<i>24</i><i>,</i><i>95</i> <i>€</i>", "24.95 €"),
        ("<i>1</i> <i>299</i><i>,00</i> zł", "1299.00 zł"),
        ("<div>£</div><div>39</div><div>.</div><div>99</div>", "39.99 £"),
        ("$<i>1</i><i>2</i><i>9</i>", "129 $"),
        ("<style>b::before{content:'€'}</style><b>12,50</b>", "12.50 €"),
        ("<del>$79</del><b>$39</b>", "79 $; 39 $"),
        ("<del>79 €</del> <b>39 €</b>", "79 €; 39 €"),
        ("<del>499</del> <b>399 kr</b>", "499; 399 kr"),
        ("2 $15.00", "2; 15.00 $"),
        ("$10 – $20", "10 $; 20 $"),
        ("<b>$16</b> <small>20% off</small>", "16 $; 20"),
        ("-,79 €", "0.79 €"),
        ("$.99", "0.99 $"),
        ("now .750 KWD, or call .25", "0.750 KWD; 25"),
        ("€ 74 <sup>95</sup>", "74.95 €"),
        ("5,- € -.50 €", "5 €; 0.50 €"),
        ("Router EP-R8, R5AC: R120", "8; 5; 120 R"),
        ("try 5 km on 25.12.2026", "5"),
    ],
)
def test_amounts(render, html, expected):
    assert (
        "; ".join(f"{found.value} {found.mark}".strip() for found in amounts(render(f"<div>{html}</div>"))) == expected
    )


@pytest.mark.parametrize(
    ("html", "first", "later"),
    [
        ("<p>1 – 9: $5.00<p>10 – 49: $4.50<p>50+: $4.00", {5}, {4.5, 4}),
        ("<p>ab 50 Stück 4,00 €<p>ab 1 Stück 5,00 €", {5}, {4}),
        ("<table><tr><td>1<td>10<td>50<tr><td>$5.00<td>$4.50<td>$4.00</table>", {5}, {4.5, 4}),
        ("<p>$4.00 for 50+<p>$4.50 for 10–49<p>$5.00 for 1–9<p>1 pack: $6.00", {5}, {4.5, 4}),
        ("<p>500 g $4.00<p>1 kg $7.00", set(), set()),
        ("<p>Size 3 $4.00<p>Size 4 $4.50<p>Size 5 $5.00", set(), set()),
        ("<p>Was $5.00<p>20% off: $4.00", set(), set()),
    ],
)
def test_only_prices_that_fall_with_the_quantity_are_tiers(render, html, first, later):
    assert tiers(render(html)) == (first, later)


@pytest.mark.parametrize(
    ("page", "url", "expected"),
    [
        ({"price": "$5"}, None, "USD"),
        ({"price": "$5"}, "https://oakum.com.au/a", "AUD"),
        ({"price": "$5"}, "https://oakum.example/en-ca/a", "CAD"),
        ({"price": "$5", "lang": "es-MX"}, None, "MXN"),
        ({"price": "$5", "extra": "<p>All prices are in NZD"}, None, "NZD"),
        ({"price": "$5", "head": '<script>shop = {"currency": "SGD"}</script>'}, None, "SGD"),
        ({"price": "$5", "head": marked(offers={"priceCurrency": "CAD"})}, None, "CAD"),
        ({"price": "5 €", "head": marked(offers={"priceCurrency": "USD"})}, None, "EUR"),
        ({"price": "5,00", "head": marked(offers={"priceCurrency": "PLN"})}, None, "PLN"),
        ({"price": "£5.00", "head": marked(offers={"priceCurrency": "FKP"})}, None, "FKP"),
        ({"price": "Rs 500", "head": marked(offers={"priceCurrency": "SCR"})}, None, "SCR"),
        ({"price": "5 kr.", "lang": "da"}, None, "DKK"),
        ({"price": "kr 5", "lang": "nb"}, None, "NOK"),
        ({"price": "5 kr"}, "https://oakum.se/", "SEK"),
        ({"price": "¥5", "lang": "zh-Hans"}, None, "CNY"),
        ({"price": "¥5 送料込み", "lang": ""}, None, "JPY"),
        ({"price": "¥5 包邮", "lang": ""}, None, "CNY"),
        ({"price": "5.00"}, None, None),
    ],
    ids=range(18),
)
def test_currency_from_context(extractor, page, url, expected):
    found = values(extractor.extract(shop(**page).encode(), base_url=url))
    assert found["price"] and found["currency"] == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<img src="a b.jpg">', "https://oakum.example/p/a%20b.jpg"),
        ('<base href="//cdn.example/x/"><img src=a.jpg>', "https://cdn.example/x/a.jpg"),
        ('<img src="data:image/gif;base64,R0lG" data-src="/a.jpg">', "https://oakum.example/a.jpg"),
        ('<img src="/blurred.jpg" data-lazy-src="/a.jpg">', "https://oakum.example/a.jpg"),
        ('<img src="/s.jpg" srcset="/s.jpg 200w, /a.jpg 900w">', "https://oakum.example/a.jpg"),
        ('<img data-srcset="/s.jpg 1x, /a.jpg 2x">', "https://oakum.example/a.jpg"),
        ('<picture><source data-srcset="/a.webp"><img src="/spacer.gif"></picture>', "https://oakum.example/a.webp"),
        ('<div><img src="data:,"><noscript><img src="/a.jpg"></noscript></div>', "https://oakum.example/a.jpg"),
        ('<img src="data:image/gif;base64,R0lG">', None),
    ],
)
def test_image_address(render, html, expected):
    tree = render(html, "https://oakum.example/p/bowl")
    found = read_value(tree, FieldType.IMAGE, tree.find("img")[0])
    assert (found and found.value) == expected


@given(st.lists(st.sampled_from(["jug", "jug-2", "jug_back", "10412", "mug"]), min_size=1), st.randoms())
def test_each_picture_once_at_its_largest(names, random):
    sizes = (
        "//a.example/{}_200x.jpg?v=1",
        "https://b.example/x/{}-600x600.webp",
        "/{}.jpg?width=320",
        "/thumbs/{}.png",
    )
    small = [random.choice(sizes).format(name) for name in names]
    originals = [f"/{name}.jpg" for name in dict.fromkeys(names)]
    assert distinct_pictures([*small, *reversed(originals)]) == originals


def switched_off(html):
    return html.replace("<button", "<button disabled").encode()


def test_markup_alone_does_not_make_a_product_surely_sold_out(extractor):
    result = extractor.extract(shop(head=marked(offers={"availability": "OutOfStock"})).encode())
    stock = result.fields["availability"]
    assert (stock.value == "InStock" and result.warnings) or stock.confidence < 0.9


def test_identifiers_from_markup(extractor):
    head = marked(
        sku="WB-1",
        gtin13="4006381333931",
        brand={"name": "Oak &amp; Ash"},
        offers={"availability": "https://schema.org/OutOfStock"},
    )
    result = extractor.extract(switched_off(shop(head=head)))
    assert (
        values(result).items()
        >= {"sku": "WB-1", "gtin": "4006381333931", "brand": "Oak & Ash", "availability": "OutOfStock"}.items()
    )
    assert result.fields["sku"].origin == "markup"


def test_identifiers_from_the_page(extractor):
    table = "<p>Art.-Nr.: WB-17</p><table><tr><th>EAN<td>4006381333931<tr><th>Brand<td>Oakum</table>"
    result = extractor.extract(shop(extra=table).encode())
    assert values(result).items() >= {"sku": "WB-17", "gtin": "4006381333931", "brand": "Oakum"}.items()
    assert result.fields["gtin"].xpath.endswith("/tr[1]/td[1]")


def test_nothing_is_invented(extractor):
    found = values(
        extractor.extract(shop(head=marked(gtin13="4006381333932"), extra="<p>Reference guide</p>").encode())
    )
    assert [found[name] for name in ("sku", "gtin", "brand", "regular_price")] == [None] * 4


def test_price_and_code_are_the_shown_variants_and_stock_is_any_variants(extractor):
    offers = [
        {"price": "30", "sku": "S-1", "availability": "InStock"},
        {"price": "46", "sku": "L-1", "availability": "OutOfStock"},
    ]
    found = values(extractor.extract(switched_off(shop(head=marked(offers=offers)))))
    assert (found["price"], found["sku"], found["availability"]) == ("46.00", "L-1", "InStock")


@pytest.mark.parametrize("change", [{"button": "Sold out"}, {"price": "$46.00</p><p>Out of stock"}])
def test_the_display_decides_availability(extractor, change):
    html = shop(head=marked(offers={"availability": "InStock"}), **change)
    assert values(extractor.extract(html.encode()))["availability"] == "OutOfStock"


@pytest.mark.parametrize(("former", "expected"), [("$60.00", "60.00"), ("$46.00", None), ("$30.00", None)])
def test_a_regular_price_is_above_the_price(extractor, former, expected):
    found = values(extractor.extract(shop(price=f'$46.00 <del style="font:16px serif">{former}</del>').encode()))
    assert (found["price"], found["regular_price"]) == ("46.00", expected)


@pytest.mark.parametrize(
    "html",
    [shop(button="Email me when available"), shop(price="Call us")],
    ids=range(2),
)
def test_what_cannot_be_bought_is_not_in_stock(extractor, html):
    assert values(extractor.extract(html.encode()))["availability"] != "InStock"
