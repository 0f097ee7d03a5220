"""Reading without a browser."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, DEMO, HASTY, archive, by_id, cases, outcome, run, shop, values

from pagesight import Extractor
from pagesight.page import Flow
from pagesight.page.address import selector, xpath
from pagesight.page.plain.parser import parse
from pagesight.sources.opening import open_source


@pytest.fixture(scope="module")
def plain():
    with Extractor(browser=False, fetching=HASTY) as extractor:
        yield extractor


def xpaths(tree):
    return [xpath(tree, node) for node in range(len(tree)) if tree.is_element[node]]


def test_the_record_is_the_browsers_less_boxes(extractor):
    done = run("extract", DEMO, "--no-browser", env=os.environ | {"PAGESIGHT_CHROMIUM": "absent"})
    found, rendered = json.loads(done.stdout), extractor.extract(DEMO).to_dict()
    assert found.keys() == rendered.keys()
    assert found["fields"].keys() == rendered["fields"].keys()
    for name, field in found["fields"].items():
        field, rendered["fields"][name] = field or {}, rendered["fields"][name] or {}
        assert field.get("box") is None
        keys = ("value", "xpath", "selector", "enabled")
        assert [field.get(key) for key in keys] == [rendered["fields"][name].get(key) for key in keys]


@pytest.mark.parametrize(("case", "expected"), [case for case in cases() if not case[0].startswith("script-")])
def test_hard_cases(plain, case, expected):
    assert outcome(plain.extract(CASES / f"{case}.html"), expected) == expected


TAGS = "p div b a table tr td li select option svg form button h1 noscript template textarea x-y math br".split()


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from([*(f"<{end}{tag}>" for tag in TAGS for end in ("", "", "/")), "text"]), min_size=15, max_size=60
    )
)
def test_xpaths_agree_with_chromium_on_broken_html(render, soup):
    html = "<!DOCTYPE html><title>t</title>" + "".join(soup)
    assert xpaths(parse(open_source(html.encode()))) == xpaths(render(html))


@pytest.mark.parametrize("save", [str.encode, archive])
def test_noscript_and_shadow_trees_agree_with_chromium(render, save):
    mode = "shadowrootmode" if save is str.encode else "shadowmode"
    content = save(
        f"""<head><noscript><img src=a></noscript><title>t</title></head><x-card><template {mode}=open><h1>In</h1>
        <slot name=a></slot><slot>unused</slot></template><p id=p>second</p><b slot=a>first</b></x-card>"""
    )
    ours, theirs = parse(open_source(content)), render(content)
    assert xpaths(ours) == xpaths(theirs)
    assert selector(ours, by_id(ours, "p")) == selector(theirs, by_id(theirs, "p"))


def test_what_is_displayed():
    html = """<style>.gone {display: none} @media print {.shown {display: none}} p:bad( {font-size: 1px}</style>
    <p class=shown>a<b>b</b></p><p class=gone>1</p><p hidden>2</p><p style="DISPLAY:none">3</p><script>4</script>
    <details><summary>c</summary><p>5</p></details><dialog>6</dialog>
    <select><option>7</select><input type=submit value=d>"""
    assert Flow.of(parse(open_source(html.encode()))).text_of(0) == "ab c d"


@pytest.mark.parametrize(
    ("css", "style", "is_shown"),
    [
        ("#a {display: block} .b {display: none}", "", True),
        ("div p.b {display: none} .b {display: block}", "", False),
        ("i, #a {display: none} p.b {display: block}", "", False),
        ("#x, p {display: none} .b {display: block}", "", True),
        (".b {display: none !important} #a {display: block}", "display: block", False),
        ("#a {display: none}", "display: block", True),
    ],
)
def test_rules_cascade_as_in_the_browser(render, css, style, is_shown):
    html = f"<style>{css}</style><div><p id=a class=b style='{style}'>text</p></div>"
    for tree in (parse(open_source(html.encode())), render(html)):
        assert tree.displayed[by_id(tree, "a")] == is_shown


def test_a_url_is_fetched_over_plain_http(plain, site):
    body = shop("Théière émaillée", "46,00 €").encode("cp1252")
    final = site.add("/bowl", body, kind="text/html; charset=iso-8859-1")
    result = plain.extract(site.add("/old", status=301, headers={"Location": "/bowl"}))
    assert (result.url, result.http_status, result.transferred) == (final, 200, len(body))
    assert values(result).items() >= {"name": "Théière émaillée", "image": f"{site.url}/bowl.jpg"}.items()
    assert site.requests == ["/old", "/bowl"]


def test_bad_input_has_the_browsers_errors(plain, site):
    sources = {
        "too_deep": b"<div>" * 5000,
        "truncated": archive(shop())[:-40],
        "http_error": site.add("/a", shop(), status=404),
        "not_html": site.add("/b", "{}", kind="application/json"),
        "empty": site.add("/c"),
        "connection_failed": site.add("/d", status=302, headers={"Location": "/d"}),
        "bad_url": site.add("/e", status=302, headers={"Location": "file:///absent.html"}),
    }
    assert [result.error.code for result in plain.extract_many(sources.values())] == list(sources)


def test_jobs_change_neither_the_records_nor_their_order():
    one, three = (run("extract", CASES, "--no-browser", "--jobs", jobs) for jobs in (1, 3))
    assert one.stdout == three.stdout and len(one.stdout.splitlines()) == len(cases())


def test_an_attribute_with_several_words_stays_as_it_is_written():
    names = "class rel rev headers accesskey dropzone accept-charset archive sizes sandbox for ping itemprop".split()
    written = " ".join(f'{name}="a  b"' for name in names)
    tags = ("a", "link", "form", "object", "iframe", "output", "area")
    tree = parse(open_source(shop(extra="".join(f"<{tag} id=x {written} open></{tag}>" for tag in tags)).encode()))
    found = [attributes for attributes in tree.attributes if attributes.get("id") == "x"]
    assert found == [{"id": "x", **dict.fromkeys(names, "a  b"), "open": ""}] * len(tags)
