import gzip
import json
import re

import numpy as np
import pytest
from support import ROOT, by_id, values

from pagesight.common.errors import PageError
from pagesight.page import SEAM, WIERT_STYLES, Flow, css, storage
from pagesight.page.address import find_xpath, selector, xpath
from pagesight.page.markup import Markup, without_markup


def test_boxes_and_all_of_wierts_styles(render):
    tree = render(
        '<p id=a style="position:absolute;margin:0;left:30px;top:2000px;width:200px;height:50px;color:#f00">x'
    )
    node = by_id(tree, "a")
    assert tree.viewport == (1366, 900)
    assert tree.box[node].tolist() == [30, 2000, 200, 50]
    assert len(WIERT_STYLES) == 22
    assert all(tree.style(node, name) for name in WIERT_STYLES)
    assert tree.style(node + 1, "color") == "rgb(255, 0, 0)"


def test_running_text_is_what_a_reader_sees(render):
    tree = render(
        """<style>#a::before{content:"€"} #a::after{content:" each"}
        h1{text-transform:uppercase} h1::first-letter{color:red}</style>
        <h1>Jug</h1><p id=a>16<sup>48</sup></p><p hidden>no</p><p style="visibility:hidden">no</p>
        <div style="display:contents" id=b><b>one</b>   <i>two</i></div><br><input type=submit value=Buy class="">"""
    )
    flow = Flow.of(tree)
    assert flow.text == f"Jug\n€{SEAM}16{SEAM}48 each\none two\nBuy"
    assert flow.text_of(by_id(tree, "b")) == "one two"
    assert tree.displayed[by_id(tree, "b")] and tree.box[by_id(tree, "b"), 2] > 30
    assert tree.attributes[tree.find("input")[0]]["class"] == ""


def test_line_offsets_count_characters_not_utf16_units(render):
    tree = render('<p style="width:1px">😀😀 second third</p>')
    assert [tree.text[node][start:stop] for node, start, stop in tree.line_range][-2:] == ["second", "third"]
    assert (np.diff(tree.line_box[:, 1]) > 0).all()


def test_clipping_and_strike_through_reach_descendants(render):
    tree = render(
        """<div style="width:100px;overflow:hidden"><p id=half style="width:200px;height:9px;margin:0"></p></div>
        <p id=away style="position:absolute;left:-999px">x</p><del><b id=old>1</b></del>"""
    )
    assert css.unclipped_share(tree)[[by_id(tree, "half"), by_id(tree, "away")]].tolist() == [0.5, 0]
    assert css.struck_through(tree)[[by_id(tree, "old"), by_id(tree, "away")]].tolist() == [True, False]


AWKWARD = """<body>
<div id=same><b>a</b><b class="x:y 1st">b</b></div><div id=same><b class=Twin>c</b><b class=twin>d</b></div>
<svg><g></g><linearGradient></linearGradient><a><text>e</text></a></svg><fb:like><b>f</b></fb:like>
<shop-card><template shadowrootmode=open><div><slot name=top></slot><slot></slot></div><b>g</b>
  <inner-part><template shadowrootmode=open><b>h</b><p><slot></slot></p></template><b>i</b></inner-part>
</template><b>j</b><b slot=top>k</b><b>l</b><div><b>m</b></div></shop-card>"""


def test_every_selector_matches_its_element_alone(render, page):
    html = re.sub(r"<[\w:-]+", lambda tag: f"{tag[0]} data-n={tag.start()} ", AWKWARD)
    tree = render(html)
    page.goto("data:text/html," + html)
    marked = [node for node, attributes in enumerate(tree.attributes) if "data-n" in attributes]
    assert len(marked) > 25
    for node in marked:
        found = page.locator(selector(tree, node)).evaluate_all("all => all.map(one => one.dataset.n)")
        assert found == [tree.attributes[node]["data-n"]], selector(tree, node)
        assert find_xpath(tree, xpath(tree, node)) == node
        if not any(tree.tag[outer] == "shop-card" for outer in tree.ancestors(node)):
            assert page.locator(f"xpath={xpath(tree, node)}").get_attribute("data-n") == tree.attributes[node]["data-n"]


def test_a_closed_shadow_tree_is_read_but_has_no_selector(render):
    tree = render("<div><template shadowrootmode=closed><p id=a>inside</p></template></div>")
    assert Flow.of(tree).text == "inside"
    assert selector(tree, by_id(tree, "a")) is None


MARKED = """<title>Jug</title><meta property=og:title content=Jug>
<script type=application/ld+json>{"@type": "Product", "name": "Jug", "sku": "A1",}</script>
<div itemscope itemtype=https://schema.org/Product data-product='{"price": 5}'><b itemprop=name>Mug</b>
<p itemprop=offers itemscope itemtype=https://schema.org/Offer><meta itemprop=price content=5.50></p></div>
<div typeof=schema:Product><i property=schema:name>Cup</i></div>"""


def test_markup_of_every_syntax(render):
    markup = Markup.of(render(MARKED))
    assert markup.meta["og:title"] == "Jug"
    assert [item["name"] for item in markup.items] == ["Jug", ["Mug"], ["Cup"]]
    assert markup.items[1]["offers"][0]["price"] == ["5.50"]


def test_without_markup_keeps_the_title_and_the_text(render):
    tree = without_markup(render(MARKED))
    assert Markup.of(tree) == Markup([], {})
    assert not any(tree.attributes)
    assert (tree.title, Flow.of(tree).text) == ("Jug", "Mug\nCup")


def test_a_saved_tree_loses_nothing(render, tmp_path):
    tree = render(AWKWARD + MARKED, "https://oakum.example/a")
    storage.save_tree(tree, tmp_path / "a")
    loaded = storage.load_tree(tmp_path / "a")
    for name, field in tree.__dataclass_fields__.items():
        assert not field.init or np.array_equal(getattr(tree, name), getattr(loaded, name)), name


def test_a_tree_of_format_1_opens(extractor):
    found = values(extractor.extract(ROOT / "tests" / "stored" / "version-1" / "demo.tree.json.gz"))
    assert (found["name"], found["price"]) == ("Walnut Salad Bowl", "46.00")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 99}, "upgrade"), ({"tag": ["html"]}, "differ in length"), ({"box": "x"}, "damaged")],
)
def test_a_bad_tree_says_why(change, cause):
    stored = json.loads(gzip.decompress((ROOT / "tests" / "stored" / "version-1" / "demo.tree.json.gz").read_bytes()))
    with pytest.raises(PageError, match=cause):
        storage.parse_tree(json.dumps(stored | change).encode())


def test_half_an_emoji_can_be_saved(render, tmp_path):
    storage.save_tree(render("<p id=a></p><script>a.textContent = 'Jug 😀'.slice(0, 5)</script>"), tmp_path / "a")
    assert Flow.of(storage.load_tree(tmp_path / "a")).text == "Jug \ufffd"
