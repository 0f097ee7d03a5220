"""Correcting one shop."""

import json

import httpx2
import pytest
from support import HASTY, invoke, run, serving, shop

from pagesight import Extractor

HOME = "https://oakum.example/bowl"


def with_trade_price(price, trade, *, name="Walnut Salad Bowl", before=""):
    """The model takes the prominent price, where this user wants the other."""
    box = f'<div class="trade-box"><span>Trade:</span> {before}<span class="trade-amount">{trade}</span></div>'
    return shop(
        name, price, extra=f"{box}<p class='postage'>Delivery $4.90</p><p>Cat. entry <i>Q7-{trade[1:3]}</i></p>"
    )


@pytest.fixture(scope="module")
def corrections(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrections")
    (folder / "bowl.html").write_text(with_trade_price("$46.00", "$31.00"))
    values, file = ["price=31", "cart=none", "currency=CAD", "mpn=Q7-31"], folder / "shops.json"
    invoke("correct", folder / "bowl.html", *values, "--base-url", HOME, "--corrections", file)
    return file


@pytest.fixture(scope="module", params=[True, False], ids=["browser", "plain"])
def read(request, corrections):
    with Extractor(corrections=corrections, browser=request.param, fetching=HASTY) as extractor:
        yield lambda html, url="https://www.oakum.example/jug": extractor.extract(html.encode(), base_url=url)


def test_its_like_is_preferred_on_the_shops_other_pages(read):
    result = read(with_trade_price("$80.00", "$55.00", name="Moss Jug"))
    found = {name: field.value for name, field in result.fields.items() if field and field.corrected}
    assert found == {"price": 55, "currency": "CAD", "mpn": "Q7-55"}
    assert result.fields["cart"] is None and result.fields["name"].value == "Moss Jug" and not result.warnings
    assert result.to_dict()["fields"]["price"]["corrected"] is True


def test_it_survives_renamed_classes_and_a_sale(read):
    renamed = with_trade_price("$80.00", "$55.00").replace("trade-box", "x9f").replace("trade-amount", "k2a")
    on_sale = with_trade_price("$80.00", "$49.00", before='<s class="trade-amount">$55.00</s> ')
    assert [read(page).fields["price"].value for page in (renamed, on_sale)] == [55, 49]


def test_where_it_does_not_fit_the_model_answers_with_a_warning(read):
    result = read(shop())
    assert result.fields["price"].value == 46 and not result.fields["price"].corrected
    assert ("correction_does_not_fit", "price") in [(warning.code, warning.field) for warning in result.warnings]


def test_other_hosts_results_are_identical(corrections):
    page, records = with_trade_price("$80.00", "$55.00").encode(), []
    for file in (corrections, None):
        with Extractor(corrections=file, browser=False) as extractor:
            records.append(extractor.extract(page, base_url="https://elm.example/jug").to_dict())
    assert records[0] == records[1] and records[0]["fields"]["price"]["value"] == "80.00"


def test_the_service_applies_them(corrections):
    with serving("serve", "--no-browser", "--corrections", corrections) as (url, _):
        asked = {"html": with_trade_price("$80.00", "$55.00"), "base_url": HOME}
        price = httpx2.post(f"{url}/extract", json=asked, timeout=30).json()["fields"]["price"]
    assert (price["value"], price["corrected"]) == ("55.00", True)


def test_they_are_listed_and_removed(corrections, tmp_path):
    (file := tmp_path / "shops.json").write_text(corrections.read_text().replace("\n", "\r\n"), "utf-8-sig")
    assert "CAD" in invoke("corrections", file)
    assert "CAD" not in invoke("corrections", file, "--remove", "www.oakum.example", "--field", "currency")
    invoke("corrections", file, "--remove", HOME)
    assert json.loads(file.read_text())["corrections"] == []


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("price=999", "does not show '999'"),
        ("price=", "price=none"),
        ("hue=red", "cannot be corrected"),
        ("sold_out=Gone", "does not show 'Gone'"),
        ("page_type=product", "its name and its price"),
        ("name=/html/body/nav", "no possible name"),
    ],
)
def test_a_value_that_cannot_be_learnt_changes_nothing(corrections, value, message):
    before, options = corrections.read_bytes(), ["--base-url", HOME, "--corrections", corrections, "--no-browser"]
    done = run("correct", corrections.with_name("bowl.html"), value, *options, text=True)
    assert done.returncode == 2 and message in done.stderr and corrections.read_bytes() == before


def correct(folder, html, *values):
    (folder / "page.html").write_text(html)
    options = ["--base-url", HOME, "--no-browser", "--corrections", folder / "shops.json"]
    invoke("correct", folder / "page.html", *values, *options)
    return Extractor(corrections=folder / "shops.json", browser=False)


def test_pages_like_a_corrected_one_are_no_products(tmp_path):
    def course(name):
        return shop(name).replace("<h1>", '<section class="course"><h1>').replace("</button>", "</button></section>")

    with correct(tmp_path, course("Bowl Turning Day"), "page_type=other") as extractor:
        like, unlike = (extractor.extract(html.encode(), base_url=HOME) for html in (course("Spoon Day"), shop()))
    assert (like.page_type, like.fields["price"], unlike.page_type) == ("other", None, "product")


def test_a_text_can_mean_sold_out(tmp_path):
    texts = (
        "Resting until 3 March",
        "Resting until 14 March.",
        "Resting until sold, it gains a patina that lasts for many years.",
    )
    pages = [*(shop(extra=f"<p>{text}</p>") for text in texts), shop()]
    with correct(tmp_path, pages[0], "sold_out=resting until") as extractor:
        found = [extractor.extract(html.encode(), base_url=HOME).fields["availability"] for html in pages]
    assert [(one.value, one.corrected) for one in found] == [("OutOfStock", True)] * 2 + [("InStock", None)] * 2


def test_an_xpath_says_which_of_two_like_buttons_is_meant(tmp_path):
    extra, xpath = "<button>Add to cart</button>", "/html[1]/body[1]/main[1]/div[2]/button[2]"
    with correct(tmp_path, shop(extra=extra), f"add_to_cart={xpath}") as extractor:
        assert (
            extractor.extract(shop("Moss Jug", extra=extra).encode(), base_url=HOME).fields["add_to_cart"].xpath
            == xpath
        )
