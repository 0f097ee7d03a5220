"""Every variant's price and stock, and how to choose it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import pytest
from histories import record, sighting
from hypothesis import given
from hypothesis import strategies as st
from shops import Shop, running
from support import HASTY, marked, shop, values

from pagesight import Extractor, changes
from pagesight.history.health import read_health
from pagesight.history.sightings import Offer, sighting_of
from pagesight.products.option_labels import read_label

PRICES = {"Small / Red": 46, "Small / Blue": 47, "Large / Blue": 59}
# Like WooCommerce above 30 variations: each choice narrows the other control, and a whole one asks the shop.
ASKING = f"""<script>const prices = {json.dumps(PRICES)};
for (const control of [size, colour]) control.onchange = async () => {{
  for (const option of [...colour.options].slice(1))
    option.disabled = size.value && !prices[size.value + ' / ' + option.value];
  if (!size.value || !colour.value) return;
  await fetch('/variation', {{method: 'POST', body: 'size=' + size.value}});
  price.textContent = '$' + prices[size.value + ' / ' + colour.value] + '.00';
}};
document.querySelector('button').onclick = () => fetch('/cart/add?' + size.value + colour.value);</script>"""


def select(name, *labels):
    options = "".join(f"<option>{label}</option>" for label in labels)
    return f'<p>{name} <select id="{name.lower()}"><option value="">Choose one</option>{options}</select></p>'


def with_options(options, **parts):
    return shop(**parts).replace("<button>", f"{options}<button>")


TWO_CONTROLS = with_options(select("Size", "Small", "Large") + select("Colour", "Red", "Blue"), extra=ASKING)


def offers(result):
    return {variant.name: (variant.price, variant.stock_status) for variant in result.variants}


@pytest.fixture(scope="module")
def plain():
    with Extractor(browser=False, fetching=HASTY) as extractor:
        yield extractor


@given(
    st.sampled_from(["{} ({})", "{} {}", "{} [ {} ]"]),
    st.sampled_from(["${}", "{} €", "£{}"]),
    st.integers(-9999, 9999),
)
def test_a_surcharge_is_read_with_its_sign(form, money, cents):
    amount = Decimal(cents).scaleb(-2)
    label = read_label(form.format("Extra large", "+-"[cents < 0] + money.format(abs(amount))))
    assert (label.name, label.price, label.surcharge) == ("Extra large", None, amount)


@pytest.mark.parametrize(
    ("label", "price", "status"),
    [
        *((label, 50, "InStock") for label in ("L [Add $4.00]", "L (plus $4)", "L ($4.00 extra)", "L - $4 more")),
        *((label, 50, "InStock") for label in ("L (Aufpreis: $4.00)", "L ($4.00)", "L (+$4.00) (3 left)")),
        *(("L (deduct $4.00)", 42, "InStock"), ("L (+10%)", Decimal("50.60"), "InStock")),
        *(("L - $40.00", 40, "InStock"), ("L - $80.00 (save $12.00)", 80, "InStock"), ("L ($3 off)", 46, "InStock")),
        *((f"L {remark}", 46, "OutOfStock") for remark in ("(0 available)", "[In stock: 0]", "(0 left)")),
        *(("L - Coming soon", 46, "OutOfStock"), ("L (+$4.00) - Notify me when available", 50, "OutOfStock")),
    ],
)
def test_what_a_label_says_of_its_price_and_stock_is_no_part_of_its_name(plain, label, price, status):
    assert offers(plain.extract(with_options(select("Size", "S", label)).encode()))["L"] == (price, status)


@pytest.mark.parametrize("name", ["Plus", "Extra", "Pro Plus", "Fast Saver"])
def test_a_name_is_not_taken_for_the_words_of_a_surcharge(name):
    assert read_label(f"{name} $24.00")[:3] == (name, 24, None)


def test_a_surcharge_never_becomes_the_products_price(plain):
    labels = ("Small (-$2.00)", "Medium", "Large (+$4.50)")
    radios = "".join(
        f'<label><input type="radio" name="size" {"checked" * (not n)}>{label}</label>'
        for n, label in enumerate(labels)
    )
    result = plain.extract(with_options(radios).encode())
    assert values(result)["price"] == "46.00" and [variant.price for variant in result.variants] == [
        44,
        46,
        Decimal("50.50"),
    ]


@pytest.mark.parametrize(
    "options",
    [
        '<div>Size: <button type="button">S</button> <button type="button" disabled>M</button></div>',
        '<ul class="swatches"><li data-value="S"></li><li data-value="m" title="M" class="soldout"></li></ul>',
    ],
)
def test_buttons_and_swatches_are_options(plain, options):
    assert offers(plain.extract(with_options(options).encode())) == {"S": (46, "InStock"), "M": (46, "OutOfStock")}


def test_a_listed_variant_that_stands_for_any_size_gives_each(plain):
    rows = [
        {"attributes": {"attribute_colour": name, "attribute_size": ""}, "display_price": price, "is_in_stock": True}
        for name, price in (("red", 46), ("blue", 50))
    ]
    controls = select("Colour", "Red", "Blue") + select("Size", "S", "M")
    form = f"<form data-product_variations='{json.dumps(rows)}'>{controls}</form>"
    found = offers(plain.extract(with_options(form).encode()))
    assert {name: price for name, (price, _) in found.items()} == {
        "Red / S": 46,
        "Red / M": 46,
        "Blue / S": 50,
        "Blue / M": 50,
    }


@pytest.mark.parametrize(
    ("parts", "status", "availability"),
    [
        ({"button": "Pre-order"}, "PreOrder", "InStock"),
        ({"price": "$46.00</p><p>Available on backorder"}, "BackOrder", "InStock"),
        ({"price": "$46.00</p><p>Only 2 left"}, "LimitedAvailability", "InStock"),
        ({"price": "$46.00</p><p>0 in stock"}, "OutOfStock", "OutOfStock"),
        ({"price": "$46.00</p><p>Stock: 0"}, "OutOfStock", "OutOfStock"),
        ({"price": "$46.00</p><p>10 in stock"}, "InStock", "InStock"),
        ({"button": "Discontinued"}, "Discontinued", "OutOfStock"),
        ({"head": marked(offers={"price": "46.00", "availability": "BackOrder"})}, "BackOrder", "InStock"),
        ({}, "InStock", "InStock"),
    ],
)
def test_the_stock_status_is_in_every_form(plain, parts, status, availability):
    result = plain.extract(shop(**parts).replace("<button>Disc", "<button disabled>Disc").encode())
    assert (values(result)["stock_status"], values(result)["availability"]) == (status, availability)
    assert result.to_row()["stock_status"] == result.to_zyte()["pagesight"]["stock_status"] == status
    assert result.to_schema_org()["offers"]["availability"] == f"https://schema.org/{status}"


def test_a_product_is_in_stock_if_any_variant_is_unless_its_address_selects_one(plain, site):
    rows = [{"id": 7 + n, "title": name, "price": "46.00", "available": bool(n)} for n, name in enumerate("SM")]
    data = f"<script type='application/json'>{json.dumps({'variants': rows})}</script>"
    page = with_options("<select><option selected>S</option><option>M</option></select>", extra=data)
    page = page.replace("<button>Add to cart", "<button disabled>Sold out")
    states = [values(plain.extract(site.add(path, page)))["availability"] for path in ("/bowl", "/bowl?variant=7")]
    assert states == ["InStock", "OutOfStock"]


@pytest.mark.browser
def test_each_combination_that_is_sold_is_chosen_at_the_hosts_rate_and_its_steps_buy_it(site, page):
    site.add("/variation")
    with Extractor(fetching=replace(HASTY, host_rate=2)) as extractor:
        result = extractor.extract(site.add("/bowl", TWO_CONTROLS))
        assert offers(result) == {name: (price, "InStock") for name, price in PRICES.items()} and not result.warnings
        first, *later = site.times_of("/variation")
        assert later[-1] - first > 0.4 * len(later)
        assert not [path for path in site.requests if "cart" in path]

        page.goto(result.url)
        asked = len(site.requests)
        assert extractor.extract(page).variants[0].price is None and len(site.requests) == asked
    for step in next(variant for variant in result.variants if variant.name == "Large / Blue").steps:
        page.locator(step["selector"]).select_option(step["value"])
    with page.expect_request("**/cart/add?LargeBlue"):
        page.locator(result.fields["add_to_cart"].selector).click()


def test_without_a_browser_it_says_that_the_combinations_are_unchecked(plain, site):
    result = plain.extract(site.add("/bowl", TWO_CONTROLS))
    assert set(offers(result).values()) == {(None, None)} and result.warnings[0].code == "variants_incomplete"


@pytest.mark.browser
def test_what_the_time_limit_cuts_off_is_a_warning_and_a_choice_that_would_buy_is_stopped(site):
    site.add("/slow", delay=1)
    sizes = select("Size", *(f"{number} cm" for number in range(20, 40)))
    scripts = [
        f"<script>size.onchange = () => fetch('{path}', {{method: 'POST'}})</script>" for path in ("/slow", "/cart/add")
    ]
    with Extractor(fetching=HASTY, timeout=4) as extractor:
        results = list(
            extractor.extract_many(
                site.add(f"/{n}", with_options(sizes, extra=script)) for n, script in enumerate(scripts)
            )
        )
    assert [(result.error, result.warnings[0].code) for result in results] == [(None, "variants_incomplete")] * 2
    assert 0 < len(results[0].variants) < 20 and "/cart/add" not in site.requests


class Asking(Shop):
    """Its one product asks for each choice, and the first answers fail."""

    def __init__(self, failures):
        super().__init__()
        self.failures, self.products = failures, self.products[:1]

    def answer(self, path, query):
        if path != "/variation":
            return super().answer(path, query)
        self.failures -= 1
        return 500 if self.failures >= 0 else 200, {}, "{}"

    def product_page(self, product):
        script = "<script>size.onchange = () => fetch('/variation')</script>"
        return super().product_page(product).replace("<button>", f"{select('Size', 'S', 'M')}{script}<button>")


@pytest.mark.browser
def test_choices_that_the_shop_fails_twice_make_a_crawl_and_a_watch_incomplete(tmp_path):
    with running(Asking(failures=1)) as server, Extractor(fetching=HASTY) as extractor:
        url = server.url + server.path_of(server.products[0])
        assert not extractor.extract(url).warnings
        server.failures = 1000
        crawl = extractor.crawl(server.url)
        [product] = crawl
    assert crawl.summaries[0].gaps == (f"the shop failed to send the variants of 1 product, such as {url}",)
    for day in (1, 2):
        record(tmp_path / "h.db", [sighting_of(product, f"2030-01-0{day}T00:00:00Z")])
        with closing(sqlite3.connect(tmp_path / "h.db")) as database:
            assert read_health(database)[0].gaps == [f"1 page failed with variants_failed, such as {url}"]


@pytest.mark.browser
def test_a_layout_remembers_that_choosing_reveals_nothing():
    class Sized(Shop):
        def product_page(self, product):
            return (
                super()
                .product_page(product)
                .replace("<button>", f"{select('Size', 'S', 'M')}<script>1</script><button>")
            )

    with running(Sized()) as server, Extractor(fetching=HASTY) as extractor:
        found = list(extractor.crawl(server.url))
    assert (
        all(set(offers(one).values()) == {(one.fields["price"].value, "InStock")} for one in found) and len(found) == 36
    )
    assert sum(server.requests.count(server.path_of(product)) == 1 for product in server.products) >= 18


class WithChildren(Shop):
    """The first product is a parent, which only lists the pages of its sizes."""

    def __init__(self):
        super().__init__()
        parent = self.products[0]
        sizes = {
            size: replace(parent, name=f"{parent.name}, {size}", price=price, sku=f"OK-{size}")
            for size, price in (("S", 18), ("L", 25))
        }
        links = "".join(f'<a href="/size-{size}">{child.name}</a><br>' for size, child in sizes.items())
        self.overrides = {f"/size-{size}": self.product_page(child) for size, child in sizes.items()}
        self.overrides[self.path_of(parent)] = self.product_page(parent).replace("<button>Add to cart</button>", links)


def test_variants_with_pages_of_their_own_belong_to_one_product(plain):
    with running(WithChildren()) as server:
        found = list(plain.crawl(server.url))
    (parent,) = (result for result in found if result.variants)
    assert len(found) == 36 and offers(parent) == {"S": (18, "InStock"), "L": (25, "InStock")}
    assert parent.variants[1].url == f"{server.url}/size-L" and server.requests.count("/size-L") == 1


def test_only_two_whole_readings_of_one_kind_show_that_a_variant_has_come_or_gone(tmp_path):
    days = [("SM", None), ("SML", "page"), ("SL", None), ("SL", "page"), ("SMX", "page"), ("S", "script")]
    told = []
    for day, (sizes, origin) in enumerate(days):
        sold = tuple(Offer(size, f"{day}{size}", "20.00", "InStock") for size in sizes)
        record(tmp_path / "h.db", [replace(sighting(1, day, 20), offers=sold, has_variants=True, variants_from=origin)])
        told.append({(change.kind, change.variant) for change in changes(tmp_path / "h.db")})
    assert told[1:] == [set(), set(), {("gone", "M")}, {("back", "M"), ("new", "X"), ("gone", "L")}, set()]


def test_the_last_variant_outlives_the_others(plain, tmp_path):
    def priced(*sizes):
        return with_options(select("Size", *(f"{size} (+$0.00)" for size in sizes)))

    days = [priced("Small", "Large"), priced("Small"), priced("Small"), priced("Small", "Large"), priced("Gift box")]
    told = []
    for day, page in enumerate(days):
        result = plain.extract(page.encode(), base_url="https://shop.example/jug")
        record(tmp_path / "h.db", [replace(sighting_of(result, ""), at=f"2026-03-0{day + 1}T06:00:00Z")])
        told.append({(change.kind, change.variant) for change in changes(tmp_path / "h.db")})
    assert told[1:] == [{("gone", "Large")}, set(), {("back", "Large")}, set()]


def told_on(days, history):
    """Each day has its sizes' prices, and their origin."""
    for day, (prices, origin) in enumerate(days):
        sold = tuple(Offer(size, None, price, "InStock") for size, price in prices.items())
        record(history, [replace(sighting(1, day, 20), offers=sold, has_variants=bool(origin), variants_from=origin)])
        yield {(change.kind, change.variant) for change in changes(history)}


def test_a_reading_of_another_kind_only_delays_the_news_of_a_variant(tmp_path):
    days = [("SML", "feed"), ("SM", "markup"), ("S", "feed"), ("S", "feed"), ("SM", "markup")]
    told = list(told_on([(dict.fromkeys(sizes, "20"), origin) for sizes, origin in days], tmp_path / "h.db"))
    assert told[1:] == [set(), {("gone", "M"), ("gone", "L")}, set(), {("back", "M")}]


def test_a_variant_keeps_its_price_while_the_page_offers_no_choice(tmp_path):
    days = [({"S": "53", "M": "55", "L": "57"}, "markup"), ({None: "55"}, None), ({"S": "53", "M": "80"}, "markup")]
    assert list(told_on(days, tmp_path / "h.db"))[1:] == [set(), {("price", "M"), ("gone", "L")}]
