"""A product's details, variants and page type, on pages that no model was trained on."""

import json
from decimal import Decimal

import pytest
from support import HASTY, json_ld, marked, shop, values

from pagesight import Extractor

STORY = [
    "Each bowl is turned from a single block of walnut, so that no two have the same grain.",
    "We finish it with food-safe oil, which you can renew at home whenever the wood looks dry.",
]
POINTS = ["Serves six people", "Wipe clean with a damp cloth"]
FACTS = {"Material": "Walnut", "Diameter": "28 cm", "Height": "11 cm", "Weight": "640 g"}
TEXT = "".join(f"<p>{line}</p>" for line in STORY) + f"<ul>{''.join(f'<li>{point}</li>' for point in POINTS)}</ul>"
TERMS = "<p>Orders leave our workshop within two working days, and you can return anything within thirty days.</p>"
TABLES = {
    "table": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "definitions": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "lines": ("<ul>{}</ul>", "<li><b>{}:</b> {}</li>"),
}
PANELS = {
    "table": "<section><h2>{}</h2><div>{}</div></section>",
    "definitions": "<details><summary>{}</summary><div>{}</div></details>",
    "lines": "<div class=accordion><button>{}</button><div hidden>{}</div></div>",
}
THUMBNAILS = "".join(
    f'<a href="/{name}.jpg"><img src="/{name}_90x.jpg" width=70 height=70></a>' for name in ("bowl", "side", "base")
)
RELATED = "<h2>You may also like</h2>" + "".join(
    f"<div><a href=/p/{number}><img src=/other-{number}0.jpg width=150 height=150>Spoon {number}</a> $9.00</div>"
    for number in range(3)
)


def full_page(form):
    holder, row = TABLES[form]
    table = holder.format("".join(row.format(*pair) for pair in FACTS.items()))
    panels = (("Description", TEXT), ("Specifications", table), ("Delivery and returns", TERMS))
    html = shop(head='<link rel=canonical href="/bowl">').replace(
        "<p>Turned from one piece of wood and finished with oil.</p>", "<p>MPN: OK-2811</p>"
    )
    html = html.replace(
        "<main>", '<nav><a href="/">Home</a> › <a href="/kitchen">Kitchen</a> › Walnut Salad Bowl</nav><main>'
    )
    html = html.replace("</h1>", "</h1><p>★★★★★ 4.6 out of 5 (38 reviews)</p>").replace(
        'alt="">', f'alt=""><div>{THUMBNAILS}</div>'
    )
    return html.replace("</main>", "</main>" + "".join(PANELS[form].format(*panel) for panel in panels) + RELATED)


@pytest.fixture(scope="module", params=["browser", "plain"])
def either(request, extractor):
    with Extractor(browser=False, fetching=HASTY) as plain:
        yield extractor if request.param == "browser" else plain


@pytest.mark.parametrize("form", TABLES)
def test_the_whole_record_without_markup(either, form):
    fields = either.extract(full_page(form).encode(), base_url="https://oakum.example/bowl?ref=1").to_dict()["fields"]
    found = {name: field and field["value"] for name, field in fields.items()}
    assert found["description"] == "\n\n".join([*STORY, "\n".join(POINTS)])
    assert {pair["name"]: pair["value"] for pair in found["specifications"]} == FACTS
    assert found["breadcrumbs"] == [
        {"name": "Home", "url": "https://oakum.example/"},
        {"name": "Kitchen", "url": "https://oakum.example/kitchen"},
        {"name": "Walnut Salad Bowl", "url": None},
    ]
    assert found["images"] == [f"https://oakum.example/{name}.jpg" for name in ("bowl", "side", "base")]
    assert (found["rating"], fields["rating"]["best"], found["review_count"]) == ("4.6", "5", 38)
    assert (found["mpn"], found["sku"], found["canonical_url"]) == ("OK-2811", None, "https://oakum.example/bowl")
    assert fields["breadcrumbs"]["xpath"] == "/html[1]/body[1]/nav[1]"


def test_nothing_is_invented(either):
    found = values(either.extract(shop(extra="<p>Use code SPRING20 at the checkout</p>").encode()))
    absent = ("sku", "gtin", "mpn", "brand", "rating", "review_count", "specifications", "canonical_url")
    assert {name: found[name] for name in absent} == dict.fromkeys(absent)


def test_markup_stands_in_for_what_the_page_does_not_show(either):
    steps = [{"position": 2, "name": "Bowls", "item": "https://oakum.example/bowls"}, {"position": 1, "name": "Start"}]
    head = marked(image=["https://cdn.example/front.jpg", "https://cdn.example/back.jpg"])
    html = shop(head=head + json_ld({"@type": "BreadcrumbList", "itemListElement": steps})).replace("<img", "<div")
    fields = either.extract(html.encode()).fields
    assert (fields["image"].value, fields["image"].origin) == ("https://cdn.example/front.jpg", "markup")
    assert fields["images"].value == ["https://cdn.example/front.jpg", "https://cdn.example/back.jpg"]
    assert [step["name"] for step in fields["breadcrumbs"].value] == ["Start", "Bowls"]


@pytest.mark.parametrize(
    ("extra", "url", "origin"),
    [
        ("", "https://market.example/item/7731904582.html", "address"),
        ("<input type=hidden name=sku value=7731904582>", None, "form"),
        ('<script>page = {"name": "Walnut Salad Bowl", "sku": "7731904582"}</script>', None, "script"),
    ],
)
def test_a_sku_that_is_not_displayed(either, extra, url, origin):
    sku = either.extract(shop(extra=extra).encode(), base_url=url).fields["sku"]
    assert (sku.value, sku.origin) == ("7731904582", origin)


def test_a_sku_that_is_a_barcode_gives_the_gtin(either):
    found = values(either.extract(shop(extra="<p>SKU: 4006381333931</p>").encode()))
    assert found["sku"] == found["gtin"] == "4006381333931"


@pytest.mark.parametrize(
    ("field", "page", "stale"),
    [
        ("price", {}, {"price": "52.00", "availability": "InStock"}),
        ("availability", {"button": "Sold out"}, {"price": "46.00", "availability": "InStock"}),
    ],
)
def test_stale_markup_gives_a_warning_and_less_confidence(either, field, page, stale):
    fresh = {"price": "46.00", "availability": "OutOfStock" if page else "InStock"}
    agreed, disputed = (either.extract(shop(head=marked(offers=offer), **page).encode()) for offer in (fresh, stale))
    assert (agreed.warnings, [(warning.code, warning.field) for warning in disputed.warnings]) == (
        (),
        [("markup_disagrees", field)],
    )
    assert disputed.fields[field].value == agreed.fields[field].value
    assert disputed.fields[field].confidence < agreed.fields[field].confidence


def with_controls(controls, **page):
    return shop(**page).replace("<button>", f"{controls}<button>").encode()


def test_variants_from_controls_alone(either):
    sizes = (
        "<label>Size <select><option value=''>Choose<option>Small – $32.00 (sold out)<option selected>Large – $46.00"
        "</select></label>"
    )
    small, large = either.extract(with_controls(sizes)).variants
    assert (small.options, small.price, small.availability, small.selected) == (
        {"Size": "Small"},
        32,
        "OutOfStock",
        False,
    )
    assert (large.name, large.price, large.selected) == ("Large", 46, True)

    woods = (
        "<fieldset><legend>Wood</legend><label><input type=radio name=w checked>Ash</label><label><input type=radio"
        " name=w>Oak</label></fieldset>"
    )
    variants = either.extract(with_controls(sizes + woods)).variants
    assert len(variants) == 4 and [variant.options for variant in variants if variant.selected] == [
        {"Size": "Large", "Wood": "Ash"}
    ]


def test_drop_downs_on_one_line_keep_their_names(either):
    controls = "<label>Wood</label><select><option selected>Ash<option>Oak</select>"
    controls += "<label>Size</label><select><option selected>S<option>L</select>"
    assert either.extract(with_controls(controls)).variants[1].options == {"Wood": "Ash", "Size": "L"}


@pytest.mark.parametrize("names", [["Wood"], [{"name": "Wood", "values": ["Ash", "Oak"]}]])
def test_numbered_options_get_the_products_names(either, names):
    product = {"variants": [{"option1": wood, "price": 4600} for wood in ("Ash", "Oak")], "options": names}
    variants = either.extract(shop(head=f"<script>p = {json.dumps(product)}</script>").encode()).variants
    assert [variant.options for variant in variants] == [{"Wood": "Ash"}, {"Wood": "Oak"}]


def test_a_variant_has_its_barcode_former_price_picture_and_options(either):
    large = {"barcode": "4006381333931", "compare_at_price": 6000, "featured_image": {"src": "//cdn.example/l.jpg"}}
    listed = [{"title": "Small", "price": 3200}, {"title": "Large", "price": 4600, **large}]
    control = "<label>Size <select><option>Small<option selected>Large</select></label>"
    variant = either.extract(
        with_controls(control, head=f"<script>p = {json.dumps({'variants': listed})}</script>")
    ).variants[1]
    assert (variant.gtin, variant.regular_price, variant.image) == (
        "4006381333931",
        Decimal(60),
        "https://cdn.example/l.jpg",
    )
    assert variant.options == {"Size": "Large"}


def test_a_price_is_not_tagged_with_a_variant_that_costs_something_else(either):
    offers = [{"name": "Pack of 50", "price": "23.00"}, {"name": "Pack of 100", "price": "41.00"}]
    control = "<select><option selected>Pack of 50<option>Pack of 100</select>"
    price = either.extract(with_controls(control, price="$0.46", head=marked(offers=offers))).fields["price"]
    assert (price.value, price.variant) == (Decimal("0.46"), None)


MENU = "<header><a href=/>Oakum</a> <a href=/kitchen>Kitchen</a> <a href=/cart>Cart</a></header>"
CARD = "<li><a href=/p/{0}><img src=/{0}.jpg width=200 height=200><h3>Bowl {0}</h3></a><span>${0}.00</span></li>"
PAGES = {
    "listing": f"<title>Bowls</title>{MENU}<h1>Bowls</h1><ul>{''.join(map(CARD.format, range(20, 32)))}</ul>",
    "not_found": f"<title>Oakum</title>{MENU}<h1>That page has wandered off</h1><p>It could not be found. <a"
    f" href=/>Start again</a>",
    "other": f"<title>Our story</title>{MENU}<article><h1>Our story</h1>{f'<p>{STORY[0]} {STORY[1]}</p>' * 6}"
    f"</article>",
    "product": f"""<title>Walnut Salad Bowl | Oakum</title><a href=/>Oakum</a><main style=display:flex>
        <img src=/bowl.jpg width=450 height=450>
        <div><h1>Walnut Salad Bowl</h1><p>Item no. WB-280</p>{TEXT}</div></main>""",
}


@pytest.mark.parametrize("kind", PAGES)
def test_a_pages_type(either, kind):
    for address in (None, "https://oakum.example/some/page"):
        result = either.extract(PAGES[kind].encode(), base_url=address)
        assert (result.page_type, result.fields["price"]) == (kind, None)
