"""A shop's style sheets without a browser, and the places in a template that layouts go by."""

from urllib.parse import quote, urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagesight.layouts.paths import Paths
from pagesight.page import Flow
from pagesight.page.css import struck_through
from pagesight.page.plain.linked_styles import SheetsMissing, shortened
from pagesight.page.plain.parser import parse
from pagesight.page.scripts import refresh_target
from pagesight.sources.documents import Fetched, SavedHtml
from pagesight.values.image import absolute

PAGE, SHEET = "https://oakum.example/shop/jug", "https://oakum.example/look.css"
BODY = '<div id="buy" class="box"><p class="a b">One</p><p class="a">Two</p></div><p class="b">Three</p>'


def tree_of(body, sheet="", url=PAGE):
    html = f'<!DOCTYPE html><link rel="stylesheet" href="{SHEET}">{body}'
    return parse(SavedHtml(html, None, None, Fetched(url, None, 200)), sheets={SHEET: shortened(sheet)})


def shown(tree):
    flow = Flow.of(tree)
    return [(flow.text_of(piece), bool(struck_through(tree)[piece])) for piece in flow.pieces]


@pytest.mark.browser
@pytest.mark.parametrize(
    "sheet",
    [
        ".a{display:none} .b{display:block}",
        ".b{display:block} .a{display:none}",
        "#buy .a{display:none} .a.b{display:block}",
        ".a{display:none!important} #buy .b{display:block}",
        ".a{display:none} @media screen and (min-width:750px){.b{display:block}}",
        "@media (max-width:749px){.a{display:none}} .b{display:none} @media print{.b{display:block}}",
        "@supports (display:grid){@media (min-width:40em){.box>p:not(.b){display:none}}}",
        "/* .a{display:none} */ .a:hover,.b::before{display:none} p:-nonsense{display:none} .box+p{display:none}",
        ".a{text-decoration:line-through red} .box .b{text-decoration:none}",
    ],
)
def test_the_same_texts_are_shown_and_struck_as_in_the_browser(render, sheet):
    expected = shown(render(f"<!DOCTYPE html><style>{sheet}</style>{BODY}"))
    assert shown(tree_of(BODY, sheet)) == expected != shown(tree_of(BODY))


def test_what_a_script_would_show_is_not_hidden():
    body = '<div class="x"><h1>Jug</h1></div><div class="x"><img src="a.jpg">Picture</div><p v-cloak>Price</p>'
    assert len(shown(tree_of(body, ".x,[v-cloak]{display:none}"))) == 3


def test_sheets_that_are_missing_are_named_once():
    links = '<base href="/theme/"><link rel="Stylesheet" href="a.css#top"><link rel=stylesheet href="a.css">'
    with pytest.raises(SheetsMissing) as missing:
        tree_of(f'{links}<link rel=stylesheet media=print href="b.css"><link rel=stylesheet href="file:///c.css">')
    assert missing.value.addresses == ("https://oakum.example/theme/a.css",)


PIECES = ["@media", "(min-width:9px)", "{", "}", ".a", "#", ",", "display:none", ";", "/*", "*/", '"', "\\", "\n", "["]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join))
def test_no_sheet_is_an_error_or_shows_more(sheet):
    assert {text for text, _ in shown(tree_of(BODY, sheet))} <= {"One", "Two", "Three"}


STEPS = st.lists(st.sampled_from(["", ".", "..", "a", "b.html", ".c", "d;e", "?f=/g", "#h", "i:j"]), max_size=5).map(
    "/".join
)


@given(STEPS, STEPS)
def test_addresses_are_joined_as_the_standard_library_joins_them(path, address):
    base = f"http://oakum.example:81/{path}"
    if not address.startswith("//"):
        assert absolute(tree_of("", url=base), address) == quote(urljoin(base, address), safe="%/:?#;=")


def test_a_path_ignores_numbers_and_states_and_never_changes():
    def path(markup):
        tree = tree_of(f"{markup}<h1>Jug</h1>")
        return Paths.of(tree)[tree.find("h1")[0]]

    first = path('<body class="jugs"><div id="product-12" class="product post-12 instock">')
    assert (
        first == path('<body class="mugs"><div id="product-345" class="product post-345 outofstock">') == 3648771798673
    )
    assert len({first, path('<div class="product">'), path('<div id="product-12" class="product post-12"><div>')}) == 3


@pytest.mark.parametrize(
    ("content", "target"),
    [("0;url=/a", "/a"), (" 2.5 , URL = 'b c' ", "/shop/b c"), ("3; /d", "/d"), ("600; url=/e", None), ("5", None)],
)
def test_a_meta_refresh_is_read_as_people_write_it(content, target):
    found = refresh_target(tree_of(f'<meta http-equiv="REFRESH" content="{content}"><p>{"Pottery. " * 50}'))
    assert found == (target and f"https://oakum.example{target}")


@pytest.mark.parametrize(
    "meta",
    [
        '<meta http-equiv=refresh content="60;url=/a">',
        "<noscript><meta http-equiv=refresh content=0;url=/a></noscript>",
    ],
)
def test_a_late_or_scriptless_refresh_counts_only_on_a_page_that_has_nothing_else(meta):
    found = [refresh_target(tree_of(f"{meta}<p>{text}")) for text in ("One moment", "Pottery. " * 50)]
    assert found == ["https://oakum.example/a", None]
