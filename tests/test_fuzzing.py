"""Seeded fuzzing of the parsers that are ours. For a long run, give pytest `--hypothesis-profile=thorough`."""

import json
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import archive, shop

from pagesight import Extractor, PagesightError
from pagesight.sources.lists import read_list


def jumbles(pieces, most=25):
    """Texts that are made of a format's parts, in any order, with some noise."""
    parts = st.sampled_from([*pieces.split(), " ", "\n"])
    return st.lists(st.one_of(parts, parts, parts, st.text(max_size=3)), max_size=most).map("".join)


@st.composite
def damaged(draw, content):
    """With some stretches replaced, and perhaps cut off."""
    fillings = st.binary(max_size=4) | st.sampled_from(
        [b"\r\n", b"\r\n\r\n", b"=", b'"', b";", b"----part--", b"base64"]
    )
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, 420) | st.integers(0, len(content)))  # the headers come first
        content = content[:start] + draw(fillings) + content[start + draw(st.integers(0, 30)) :]
    return content[: draw(st.none() | st.integers(0, len(content)))]


ARCHIVE = archive(shop(), css="p {color: red}")
LISTS = jumbles('https://a.example/jug www.b.example http://[x jug.html url sku , ; | " # sep= =HYPERLINK(" 12 \0', 40)
STYLES = jumbles(
    "p #price .a * > ~ + , { } : ; ( ) [ ] \\ ' /* */ @media :not( ::before !important display:none display: font-size:"
    " font: font-weight: opacity: width: text-decoration: line-through calc( var(--a) 0 -1 1e999 nan . 12 px em % bold"
)
AMOUNTS = jumbles(
    "$ € kr USD Rs. 円 万 0 1 999 1,299 . , ' - – / % k from Free ٣ ３ ² ½ 1e999 <sup> </sup> <s> </s> <b>", 12
)
KEYS = st.sampled_from(
    "@id @type @graph @value name offers price lowPrice priceCurrency priceSpecification availability image url sku"
    " gtin brand hasVariant variants options aggregateRating ratingValue bestRating reviewCount additionalProperty"
    " value itemListElement item position description".split()
)
TYPES = st.sampled_from(["Product", "ProductGroup", "Offer", "BreadcrumbList", "ItemList"])
LEAVES = TYPES | st.sampled_from(["#a", "http://[x", "46.00", "", None, True]) | st.floats() | st.integers() | AMOUNTS
DATA = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5))
ATTRIBUTES = st.sampled_from(
    "itemscope itemtype=https://schema.org/Product itemprop=offers itemprop=price itemprop=image itemprop=ratingValue"
    " itemref=a id=a typeof=Product property=price property=og:image content=NaN content=-1 href=http://[x"
    " src=//[ srcset=, data-price=1e999".split()
)
MICRODATA = st.lists(st.tuples(st.sampled_from(["div", "/div", "meta", "a", "img"]), st.lists(ATTRIBUTES, max_size=4)))


@pytest.fixture(scope="module")
def fault_in():
    """The code of a page's error, if it has one. Its record must also be fit to write."""
    with Extractor(browser=False, jobs=1) as extractor:

        def read(page):
            result = extractor.extract(page.encode() if isinstance(page, str) else page, base_url="https://a.example/")
            json.dumps([result.to_dict(), result.to_row(for_csv=True), result.to_zyte()], allow_nan=False)
            return result.error and result.error.code

        yield read


@given(LISTS, st.sampled_from(["a.txt", "a.csv"]), st.sampled_from(["utf-8", "utf-16"]))
def test_a_list_gives_rows_or_a_message(tmp_path_factory, text, name, encoding):
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(text.encode(encoding))
    with suppress(PagesightError):
        pages = [page for page, _ in read_list(path)]
        assert pages and all(page.replace('"', "").strip() in text.replace('"', "") for page in pages)


@given(damaged(ARCHIVE))
def test_a_damaged_archive(fault_in, content):
    fault = fault_in(content)
    assert fault in (None, "truncated", "not_html", "empty")
    if content.startswith(ARCHIVE[: ARCHIVE.index(b"\r\n\r\n") + 4]) and b"----part----" not in content:
        assert fault == "truncated"


@given(STYLES, STYLES)
def test_any_styles(fault_in, sheet, inline):
    assert not fault_in(shop(head=f"<style>{sheet} {{{inline}}}</style>", extra=f'<p class=a style="{inline}">$9</p>'))


@given(AMOUNTS, AMOUNTS)
@example(price="$9", other="\x08" * 9)  # control characters do not make a page binary data
def test_any_amounts(fault_in, price, other):
    assert not fault_in(shop(price=price, extra=f"<p>{other}</p>"))


@given(TYPES, st.dictionaries(KEYS, DATA, max_size=6), st.sampled_from(["ld+json", "json"]))
def test_any_embedded_data(fault_in, kind, item, form):
    data = json.dumps({"@type": kind, "name": "Walnut Salad Bowl"} | item).replace("</", r"<\/")
    assert not fault_in(shop(head=f'<script type="application/{form}">{data}</script>'))


@given(MICRODATA)
def test_any_microdata(fault_in, tags):
    assert not fault_in(shop(extra="".join(f"<{tag} {' '.join(attributes)}>4" for tag, attributes in tags)))
