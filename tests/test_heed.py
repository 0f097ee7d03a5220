import gzip
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import by_id, invoke, read_lines, run, shop, write_labels

from pagesight import PagesightError
from pagesight.page.address import xpath
from pagesight.page.storage import load_tree
from pagesight.papers.moeef.spans import candidates
from pagesight.reading.answers import best_field
from pagesight.training.datasets.entities import entity_spans
from pagesight.training.datasets.heed import FORMAT, heed_page, heed_row
from pagesight.training.datasets.hypertext import FEATURES, Hypertext
from pagesight.training.datasets.labels import LabelledPage, Truth
from pagesight.training.datasets.load import load_pages
from pagesight.training.datasets.scoring import is_right
from pagesight.values import FieldType


@pytest.fixture
def read(render):
    def hypertext(body):
        html = f"<!DOCTYPE html><meta charset=utf-8><body style='margin: 0; font: 20px/30px monospace'>{body}"
        return Hypertext.of(render(html, "https://oakum.example/"))

    return hypertext


def features(text, token):
    return dict(zip(FEATURES, text.features[text.tokens.index(token)].tolist(), strict=True))


def test_a_colour_is_the_same_in_any_space(read):
    reds = ["rgb(255 0 0 / 0.2)", "oklch(0.628 0.2577 29.23 / 0.2)", "lab(54.29 80.8 69.89 / 0.2)"]
    text = read("".join(f"<p style='color: {red}'>a" for red in [*reds, "color(display-p3 1 0 0 / 0.2)"]))
    assert text.features[:, FEATURES.index("red") : FEATURES.index("alpha") + 1].tolist() == [[255, 0, 0, 51]] * 4


def flagged(text, name):
    return [token for token, flag in zip(text.tokens, text.flag(name), strict=True) if flag]


def test_the_twenty_features_on_a_page_of_known_geometry(read):
    text = read(
        """<p style="position: absolute; margin: 0; left: 100px; top: 50px; width: 300px; height: 90px;
        font-weight: 700; color: rgba(200, 10, 30, 0.4)">ab cdef<br>gh</p>"""
    )
    first, second, third = (features(text, token) for token in ("ab", "cdef", "gh"))
    assert len(FEATURES) == 20
    assert list(second.values())[:10] == [20, 700, 200, 10, 30, 102, 100, 50, 300, 90]
    assert list(second.values())[14:] == [0, 0, 0, 1, 0, 1]
    assert (first["token_x"], first["token_width"]) == (100, 24)  # a monospaced letter is 0.6 em wide
    assert (second["token_x"], second["token_width"], second["token_y"]) == (136, 48, first["token_y"])
    assert first["token_y"] + first["token_height"] / 2 == pytest.approx(65, abs=1)
    assert (third["token_x"], third["token_y"], third["after_line_break"]) == (100, first["token_y"] + 30, 1)


def test_a_wrapped_word_has_its_own_line(read):
    text = read("<p style='width: 100px; margin: 0'>  one\n  two three</p>")
    assert [features(text, word)["token_x"] for word in ("one", "two", "three")] == [0, 48, 0]
    assert features(text, "three")["token_y"] == features(text, "one")["token_y"] + 30


def test_tokens_follow_the_layout_not_the_source(read):
    text = read(
        """<footer style="position: absolute; top: 500px">last</footer>
        <div style="display: flex; flex-direction: row-reverse">
        <div><p>right1<p>right2</div><div><p>left1<p>left2</div></div>
        <div style="display: flex; flex-direction: column-reverse"><p>lower<p>upper</div>"""
    )
    assert text.tokens == ["left1", "left2", "right1", "right2", "upper", "lower", "last"]


def test_inputs_are_skipped_and_addresses_kept(read):
    text = read(
        """<form role=search>Find <input value=shoes><button>Go</button></form><textarea>note</textarea><input value=1>
        <a href="/cart">My cart</a> <img src="jug big.jpg" width=40 height=30> <input type=submit value=Buy>"""
    )
    cart, picture = "https://oakum.example/cart", "https://oakum.example/jug%20big.jpg"
    assert text.tokens == [cart, "My", "cart", picture, "Buy"]
    assert (flagged(text, "is_anchor"), flagged(text, "is_image")) == ([cart, "My", "cart"], [picture])
    assert (features(text, picture)["token_width"], features(text, picture)["token_height"]) == (40, 30)


def test_what_precedes_a_token(read):
    text = read("<p>$<b>16</b><sup>48</sup> each</p><p>next</p>")
    assert (flagged(text, "after_line_break"), flagged(text, "after_space")) == (["$", "next"], ["each"])


def test_clipped_and_visible(read):
    text = read(
        """<p>plain</p><div style="opacity: 0"><p>clear</p></div><p style="visibility: hidden">hidden</p>
        <p hidden>gone</p>
        <div style="width: 30px; overflow: hidden">halfway</div><p style="margin-left: -900px">away</p>"""
    )
    assert "gone" not in text.tokens
    assert (flagged(text, "is_visible"), flagged(text, "is_clipped")) == (["plain", "halfway"], ["halfway", "away"])


def test_scripts_without_spaces(read):
    text = read("<p>急須1,280円</p><p>ราคา฿450บาท</p>")
    assert text.tokens == ["急", "須", "1,280", "円", "ราคา", "฿450", "บาท"]
    assert flagged(text, "after_space") == []


def test_right_to_left(read):
    text = read("<div dir=rtl style='display: flex; gap: 50px'><p>قدر نحاس</p><p>120 ريال</p></div>")
    assert text.tokens == ["قدر", "نحاس", "120", "ريال"]
    places = [features(text, token)["token_x"] for token in text.tokens]
    assert places == sorted(set(places), reverse=True)


def test_a_label_becomes_the_tokens_of_its_value(render, tmp_path):
    tree = render("<h1 id=name>New: Stone Jug</h1><p id=price>Only 1 299,50 € today</p><a id=image><img src=a.jpg></a>")
    values = {"name": ("Stone Jug",), "price": ("1299.5",), "image": ()}
    fields = {name: Truth((xpath(tree, by_id(tree, name)),), texts) for name, texts in values.items()}
    page, tokens = LabelledPage(tmp_path, fields | {"cart": None}, "oakum"), Hypertext.of(tree).tokens

    def spelt(name, kind):
        return [tokens[start:stop] for start, stop in entity_spans(page, tree, name, FieldType(kind))]

    assert spelt("name", "text") == [["Stone", "Jug"]]
    assert spelt("price", "money") == [["1", "299,50", "€"]]
    assert spelt("image", "image") == [["a.jpg"]]
    assert spelt("cart", "element") == []
    assert entity_spans(page, tree, "sku", FieldType.TEXT) is None


@pytest.fixture(scope="module")
def exported(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("heed") / "pages.jsonl"
    done = run("dataset", "export", corpus, "--format", "heed", "--split", "test", "--out", path)
    assert done.returncode == 0, done.stderr
    return path


def test_export_and_import_lose_nothing(exported, tmp_path):
    assert run("dataset", "export", exported, "--out", tmp_path / "again.jsonl").returncode == 0
    assert (tmp_path / "again.jsonl").read_bytes() == exported.read_bytes()
    named = [row for row in read_lines(exported) if row["fields"].get("name")]
    assert len(named) > 5
    for row in named:
        (start, stop), *_ = row["fields"]["name"]["spans"]
        assert "".join(row["tokens"][start:stop]) == row["fields"]["name"]["values"][0].replace(" ", "")


@pytest.fixture
def labelled(tmp_path):
    """Labels that give XPaths alone, and no language."""
    (tmp_path / "a.html").write_text(shop(price="46,00 €", lang="de-CH"), encoding="utf-8")
    steps = {"name": "div[2]/h1", "price": "div[2]/p", "image": "div/img", "add_to_cart": "div[2]/button"}
    fields = {name: {"xpaths": [f"/html/body/main/{step}"]} for name, step in steps.items()}
    return write_labels(tmp_path / "a.jsonl", [{"file": "a.html", "fields": fields | {"sku": {"values": ["7"]}}}])


@pytest.mark.browser
def test_a_span_is_scored_as_its_element_would_be(labelled, tmp_path):
    invoke("dataset", "export", labelled, "--out", tmp_path / "heed.jsonl")
    [page] = load_pages(tmp_path / "heed.jsonl")
    tree, kinds = load_tree(page.path), {"name": "text", "price": "money", "image": "image", "add_to_cart": "element"}

    def is_scored_right(name, span):
        probabilities = np.zeros(len(Hypertext.of(tree)))
        probabilities[slice(*span)] = 1
        kind = FieldType(kinds[name])
        return is_right(kind, best_field(tree, kind, candidates(tree, kind, probabilities, 1)), page.fields[name])

    assert [is_scored_right(name, *page.fields[name].spans) for name in kinds] == [True] * 4
    assert not is_scored_right("name", *page.fields["add_to_cart"].spans)
    assert not is_scored_right("add_to_cart", *page.fields["name"].spans)
    with pytest.raises(PagesightError, match=r"no elements.* not boosted"):
        invoke("eval", tmp_path / "heed.jsonl")


@pytest.mark.browser
def test_an_export_takes_the_pages_language_and_names_labels_without_a_span(labelled, tmp_path):
    done = run("dataset", "export", labelled, "--out", tmp_path / "heed.jsonl")
    assert done.returncode == 0 and done.stderr.rstrip().endswith(b"are not learnt: sku 1")
    assert read_lines(tmp_path / "heed.jsonl")[0]["language"] == "de-CH"


@pytest.mark.browser
@pytest.mark.parametrize("name", ["a.jsonl", "a.html"])
def test_an_export_overwrites_no_source(labelled, name):
    before = (source := labelled.with_name(name)).read_bytes()
    with pytest.raises(PagesightError, match="another file"):
        invoke("dataset", "export", labelled, "--out", source)
    assert source.read_bytes() == before


def test_a_stray_byte_is_reported_with_its_line_and_a_compressed_file_as_such(tmp_path):
    line = '{"file": "Größe €", "fields": {}}\r\n'
    (tmp_path / "a.jsonl").write_bytes(2 * line.encode() + b'{"file": "th\xe9"}\r\n' + line.encode())
    with pytest.raises(PagesightError, match=r"a\.jsonl:3: the line is not utf-8"):
        load_pages(tmp_path / "a.jsonl")
    (tmp_path / "a.jsonl").write_bytes(gzip.compress(line.encode()))
    with pytest.raises(PagesightError, match="compressed"):
        load_pages(tmp_path / "a.jsonl")


@st.composite
def rows(draw):
    tokens = draw(st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1, max_size=8))
    vector = st.tuples(*[st.integers(-999, 9999)] * 14, *[st.integers(0, 1)] * 6).map(list)
    vectors = [draw(vector) for _ in tokens]
    start = draw(st.integers(0, len(tokens) - 1))
    label = {"spans": [[start, draw(st.integers(start + 1, len(tokens)))]], "values": ["x"]}
    return {
        **{
            "format": FORMAT,
            "version": 1,
            "file": "a",
            "shop": "b",
            "split": "",
            "kind": "",
            "language": "",
            "url": None,
        },
        "fields": {"name": label, "price": None},
        "tokens": tokens,
        "links": [place for place, features in enumerate(vectors) if not features[14] and draw(st.booleans())],
        "features": vectors,
    }


@settings(max_examples=40)
@given(rows())
def test_any_row_comes_back_as_it_was(row):
    page = heed_page(row, "")
    assert heed_row(page, load_tree(page.path), {}) == row


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"features": [[1]]}, "20 whole numbers"),
        ({"tokens": ["two words"]}, "white space"),
        ({"tokens": ["\ud83d"]}, "surrogate"),
        ({"tokens": ["a"], "features": [[7] * 20]}, "must be 0 or 1"),
        ({"format": "heed"}, 'needs "format"'),
        ({"fields": {"name": {"span": [[0, 1]]}}}, "the field name"),
        ({"fields": {"name": {"spans": [[0, 10**6]]}}}, "the field name"),
    ],
)
def test_a_faulty_row_is_reported_with_its_line(exported, tmp_path, change, message):
    first = read_lines(exported)[0]
    with pytest.raises(PagesightError, match=f"bad.jsonl:2: .*{message}"):
        load_pages(write_labels(tmp_path / "bad.jsonl", [first, first | change]))


def test_training_reads_the_same_from_a_heed_file_as_from_the_pages(corpus, exported, tiny_encoders, tmp_path):
    import safetensors.torch
    import torch

    from pagesight.papers.training.recipe import Recipe, train
    from pagesight.training.examples import check_examples, make_examples

    recipe = Recipe("base", changes={"encoder": tiny_encoders["Bert"], "epochs": 1, "visits": 1, "precision": "no"})
    for name, labels in (("pages", corpus), ("heed", exported)):
        examples = make_examples(load_pages(labels, splits=["test"]))
        train(recipe, examples, check_examples(examples), tmp_path / name)
    weights = (safetensors.torch.load_file(tmp_path / name / "weights.safetensors") for name in ("pages", "heed"))
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    with pytest.raises(PagesightError, match="no elements"):
        train(replace(recipe, architecture="wiert"), examples, {}, tmp_path)


def test_statistics(tmp_path):
    def row(shop, language, length, start):
        label = {"name": {"spans": [[start, start + 1]]}}
        tokens = {"tokens": ["a"] * length, "features": [[0] * 20] * length}
        return {"format": FORMAT, "file": "", "shop": shop, "language": language, "fields": label, **tokens}

    path = write_labels(
        tmp_path / "a.jsonl", [row("a", "de-CH", 100, 10), row("a", "de", 300, 250), row("b", "", 500, 40)]
    )
    found = json.loads(run("dataset", "stats", path, "--json").stdout)
    assert found["languages"] == {"de": {"pages": 2, "shops": 1}, "undeclared": {"pages": 1, "shops": 1}}
    assert (found["lengths"]["mean"], found["positions"]["name"]["median"]) == (300, 40)
    assert found["positions"]["name"]["under 200"] == 0.667
    assert b"67%" in run("dataset", "stats", path).stdout
