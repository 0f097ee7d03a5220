"""What a record says beyond its values: blocks, variants, controls, confidence and evidence."""

import json

import numpy as np
import pytest
from support import DEMO, HASTY, by_id, run, shop, values

from pagesight import Extractor
from pagesight.fields.product.price import with_chosen_first
from pagesight.models.store import load_model
from pagesight.ranking.calibration import calibrated
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.table import Table
from pagesight.training.calibration import Trial, fit_curve

MENU = "<a href=/kitchen>Kitchen</a> " * 9


@pytest.mark.parametrize(
    "html",
    [
        "<title>Access Denied</title><h1>Access Denied</h1>You don't have permission to access this server.",
        "<title>Just a moment...</title><h1>oakum.example</h1><p>Enable JavaScript and cookies to continue",
        "<title>Oakum</title><h4>Enter the characters you see below</h4><img src=c.jpg><input>"
        "<button>Continue</button>",
        "<title>oakum.example</title><iframe src='https://geo.captcha-delivery.example/captcha'></iframe>",
        "<form><div class=g-recaptcha></div><button>Weiter</button></form>",
        MENU + "<h1>Are you a robot?</h1>",
        MENU + "<h2>Einen Moment</h2><p>Bitte die Schaltfläche gedrückt halten.</p>",
        "<p>Solo un momento</p><p>Mantén pulsado el botón para seguir.</p>",
        "<h1>Zugriff verweigert</h1><p>Vorgang 18.4f2</p>",
        "<meta charset=utf-8><h1>アクセスが制限されています</h1>",
        "<h1>Before we continue</h1><p>Press &amp; Hold to confirm you are a human.</p>",
    ],
)
def test_a_block_page_with_status_200(extractor, html):
    assert extractor.extract(html.encode()).error.code == "blocked"


@pytest.mark.parametrize(
    "html",
    [
        shop("Access Denied T-shirt"),
        shop(extra="<form><div class=g-recaptcha></div></form><p>Are you a robot? Tick the box to leave a review."),
        "<h1>This product has gone</h1><p>Try our other bowls.",
        "<h1>Sign in</h1><input type=password><div class=g-recaptcha></div>",
        MENU + "<h1>No longer available</h1><form><input><label><input type=checkbox>I'm not a robot</label></form>",
        MENU + "<h1>Results for “access denied”</h1><p>Nothing was found.",
        "<h1>Our blog</h1><p>" + "We once saw an access denied page, and wrote about it. " * 40,
    ],
)
def test_a_shops_own_page_is_no_block_page(extractor, html):
    assert extractor.extract(html.encode()).error is None


@pytest.mark.parametrize("browser", [True, False])
def test_a_ban_by_status(site, browser):
    urls = [
        site.add("/a", status=403),
        site.add("/b", "<p>Slow down", status=429),
        site.add("/c", "<h1>Checking your browser</h1>", status=503),
        site.add("/d", "<h1>Back soon</h1>", status=503),
    ]
    with Extractor(browser=browser, fetching=HASTY) as extractor:
        found = [(result.error.code, result.http_status) for result in extractor.extract_many(urls)]
    assert found == [("blocked", 403), ("blocked", 429), ("blocked", 503), ("http_error", 503)]


def offer(name, sku, price, state):
    return {"name": name, "sku": sku, "offers": {"price": price, "availability": f"https://schema.org/{state}"}}


GROUP = {
    "@type": "ProductGroup",
    "name": "Walnut Salad Bowl",
    "hasVariant": [offer("Small", "B-1", "32.00", "OutOfStock"), offer("Large", "B-2", "46.00", "InStock")],
}
IN_CENTS = [
    {"id": 1, "title": "Small", "sku": "B-1", "price": 3200, "available": False},
    {"id": 2, "title": "Large", "sku": "B-2", "price": 4600, "available": True},
]
OTHERS = [{"id": n, "title": "Other", "price": 900 + n} for n in range(5)]
IN_ATTRIBUTE = [
    {"attributes": {"attribute_size": "Small"}, "sku": "B-1", "display_price": 32, "is_in_stock": False},
    {"attributes": {"attribute_size": "Large"}, "sku": "B-2", "display_price": 46, "is_in_stock": True},
]


@pytest.mark.parametrize(
    "data",
    [
        f'<script type="application/ld+json">{json.dumps(GROUP)}</script>',
        f'<script>var next = {{"variants": {json.dumps(OTHERS)}}}, main ='
        f' {{"variants": {json.dumps(IN_CENTS)}}}</script>',
        f"<form data-product_variations='{json.dumps(IN_ATTRIBUTE)}'></form>",
    ],
)
def test_variants_from_markup_and_embedded_data(extractor, data):
    result = extractor.extract(shop(extra=data).encode())
    assert [(entry.name, entry.sku, entry.price, entry.availability, entry.selected) for entry in result.variants] == [
        ("Small", "B-1", 32, "OutOfStock", False),
        ("Large", "B-2", 46, "InStock", True),
    ]
    assert result.fields["price"].variant == "Large"


@pytest.mark.parametrize(
    "control",
    [
        "<select><option>Ash<option selected>Oak</select><select name=quantity><option>1</select>",
        "<label><input type=radio name=w>Ash</label><input type=radio name=w id=o checked><label for=o>Oak</label>",
        "<span role=radio aria-checked=false>Ash</span><span role=radio aria-checked=true>Oak</span>",
    ],
)
def test_the_selected_variant_of_several_at_one_price(extractor, control):
    listed = json.dumps({"variants": [{"title": wood, "price": "46.00"} for wood in ("Ash", "Oak")]})
    html = shop().replace("<button>", f"{control}<button>")
    bare, with_data = extractor.extract_many(
        [html.encode(), f"{html}<script type=application/json>{listed}</script>".encode()]
    )
    assert bare.fields["price"].variant == "Oak"
    assert [(variant.name, variant.selected) for variant in bare.variants] == [("Ash", False), ("Oak", True)]
    assert [variant.selected for variant in with_data.variants] == [False, True]


@pytest.mark.parametrize(
    ("price", "expected"),
    [("$52.00 – $70.00", ["52.00", "70.00"]), ("ab 52,00 €", ["52.00", None]), ("<s>$70.00</s> $52.00", None)],
)
def test_a_range_is_flagged(extractor, price, expected):
    found = extractor.extract(shop(price=price).encode()).to_dict()["fields"]["price"]
    assert (found["value"], found.get("range")) == ("52.00", expected)


WALL = "<div style='position: fixed; inset: 0; background: #0008; {}'><p>We use cookies</p></div>"


@pytest.mark.parametrize(
    ("html", "enabled", "covered"),
    [
        (shop(), True, False),
        (shop().replace("<button>", "<button disabled>"), False, False),
        (shop().replace("<button>", "<button aria-disabled=true>"), False, False),
        (shop(extra=WALL.format("")), True, True),
        (shop(extra=WALL.format("")).replace("<button>", "<button style='margin-top: 900px'>"), True, True),
        (shop(extra=WALL.format("pointer-events: none")), True, False),
        (shop(extra=WALL.format("z-index: -1")), True, False),
        (shop(extra=WALL.format("top: 800px")), True, False),
    ],
    ids=range(8),
)
def test_a_button_says_whether_it_can_be_pressed(extractor, html, enabled, covered):
    result = extractor.extract(html.encode())
    button = result.fields["add_to_cart"]
    assert (values(result)["price"], button.enabled, button.covered) == ("46.00", enabled, covered)


def test_the_sku_is_the_selected_variants_and_the_stock_any_variants(extractor):
    group = GROUP | {
        "hasVariant": [offer("Ash", "B-1", "46.00", "InStock"), offer("Oak", "B-2", "46.00", "OutOfStock")]
    }
    html = shop(head=f'<script type="application/ld+json">{json.dumps(group)}</script>')
    found = values(
        extractor.extract(
            html.replace("<button>", "<select><option>Ash<option selected>Oak</select><button disabled>").encode()
        )
    )
    assert (found["sku"], found["availability"]) == ("B-2", "InStock")


def test_min_confidence_turns_the_rest_into_null(extractor):
    fields = extractor.extract(DEMO).fields
    middle = sorted(field.confidence for field in fields.values() if field)[5]
    found = json.loads(run("extract", DEMO, "--min-confidence", middle).stdout)["fields"]
    assert [name for name, field in found.items() if field] == [
        name for name, field in fields.items() if field and field.confidence >= middle
    ]
    assert None in found.values()


def test_calibration_tames_an_overconfident_model():
    def trials(seed):
        random = np.random.default_rng(seed)
        odds = random.normal(4, 3, 4000).clip(-7, 7)
        return list(zip(1 / (1 + np.exp(-odds)), random.random(4000) < 1 / (1 + np.exp(-0.8 * odds)), strict=True))

    curves = {"price": fit_curve([Trial("price", "browser", *trial) for trial in trials(0)])[0]}
    unseen = trials(1)
    assert np.mean([right for score, right in unseen if score >= 0.9]) < 0.975
    sure = [right for score, right in unseen if calibrated(curves, "price", score) >= 0.9]
    assert len(sure) > 1000 and np.mean(sure) >= 0.98


@pytest.mark.browser
def test_explain_shows_the_rivals_and_the_evidence():
    price = json.loads(run("explain", DEMO, "--json").stdout)["fields"]["price"]
    best, *others = price["candidates"]
    assert best["value"] == price["answer"]["value"] == "64.50" and len(others) == 2
    assert all(other["score"] <= best["score"] and other["evidence"] for other in others)
    shown = run("explain", DEMO, "--field", "regular_price", "--no-browser").stdout.decode()
    assert "regular_price: 79.00" in shown and "struck = 1" in shown and "add_to_cart" not in shown


def test_a_forests_contributions_add_up_to_its_output():
    forest = load_model("default").rankers["first", "price"].forest
    table = Table(forest.columns, np.random.default_rng(0).normal(size=(1, len(forest.columns))).astype(np.float32))
    start = forest.value[forest.roots].sum()
    assert start + forest.contributions(table, 0).sum() == pytest.approx(forest(table)[0], abs=1e-3)


@pytest.mark.parametrize(
    ("small", "large", "expected"),
    [
        ("<label><input type=radio name=s>", "<label><input type=radio name=s checked>", "large"),
        ("<label role=radio aria-checked=false>", "<label role=radio aria-checked=true>", "large"),
        ("<label><input type=radio name=s>", "<label><input type=radio name=warranty checked>", "small"),
        ("<label><input type=radio name=s>", "<label><input type=radio name=s>", "small"),
    ],
)
def test_the_chosen_options_price_comes_first(render, small, large, expected):
    tree = render(f"{small}<b id=small>$5</b></label>{large}<b id=large>$8</b></label>")
    prices = [Candidate(node=by_id(tree, "small"), score=0.7), Candidate(node=by_id(tree, "large"), score=0.1)]
    assert with_chosen_first(tree, prices)[0] == Candidate(node=by_id(tree, expected), score=0.7)
