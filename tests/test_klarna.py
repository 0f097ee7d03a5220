import json

import pytest
from support import archive, invoke

from pagesight import PagesightError
from pagesight.page import Flow
from pagesight.page.storage import load_tree
from pagesight.training.datasets.labels import Truth
from pagesight.training.datasets.load import load_pages

HTML = """<html><head><title>Jug</title></head><body wtl-uid="0">
<a wtl-uid="1" href="/bag" klarna-ai-label="Cart">Bag</a><h1 wtl-uid="2" klarna-ai-label="Name">Blå kanna</h1>
<p wtl-uid="3">Hidden by CSS</p><div wtl-uid="4" klarna-ai-label="Price">1 299 kr</div>
<img wtl-uid="5" src="/a.jpg" klarna-ai-label="Main picture"><script>document.body.remove()</script></body></html>"""
LABELS = {
    "name": Truth(("/html[1]/body[1]/h1[1]",), ("Blå kanna",)),
    "price": Truth(("/html[1]/body[1]/div[1]",), ("1299",)),
    "image": Truth(("/html[1]/body[1]/img[1]",)),
    "add_to_cart": None,
    "cart": Truth(("/html[1]/body[1]/a[1]",)),
}


def write_wtl(folder):
    elements = [
        {
            "wtl_uid": n,
            "attributes": {"wtl-uid": str(n)},
            "location": {"x": 5, "y": 100 * n},
            "size": {"width": 300, "height": 40},
            "display": "none" if n == 3 else "block",
            "visibility": "visible",
            "font_size": f"{10 + n}px",
            "font_weight": "400",
        }
        for n in range(6)
    ]
    (folder / "source.html").write_text(HTML, encoding="utf-8")
    (folder / "elements_metadata.json").write_text(json.dumps(elements))
    (folder / "page_metadata.json").write_text(
        json.dumps({"url": "https://a.example/jug", "full_page_size": [375, 2000]})
    )


@pytest.fixture(scope="module")
def klarna(tmp_path_factory):
    root = tmp_path_factory.mktemp("klarna")
    for name in (
        "train/US/a.example/1",
        "train/GB/b.example/2",
        "train/SE/c.example/3",
        "test/US/d.example/4",
        "test/US/d.example/5",
    ):
        (folder := root / name).mkdir(parents=True)
        if name.endswith("2"):
            write_wtl(folder)
        else:
            (folder / f"page {name[-1]}.mhtml").write_bytes(b"" if name.endswith("5") else archive(HTML))
    return root


@pytest.mark.browser
def test_markets_and_the_official_split(klarna):
    pages = load_pages(klarna, markets=["us", "GB"])
    assert [(page.split, page.shop) for page in pages] == [
        *[("test", "d.example")] * 2,
        ("train", "b.example"),
        ("train", "a.example"),
    ]
    assert {page.split for page in load_pages(klarna, skip=["test"])} == {"train"}
    with pytest.raises(PagesightError, match=r"no market FR\. It has: GB, SE, US"):
        load_pages(klarna, markets=["FR"])


@pytest.mark.browser
@pytest.mark.parametrize("market", ["US", "GB"], ids=["mhtml", "wtl"])
def test_labels_are_read_and_never_reach_a_model(klarna, market):
    [page] = load_pages(klarna, splits=["train"], markets=[market])
    assert page.fields == LABELS
    assert "klarna" not in repr(vars(load_tree(page.path)))


@pytest.mark.browser
def test_the_wtl_form_has_the_recorded_layout(klarna):
    tree = load_tree(load_pages(klarna, markets=["GB"])[0].path)
    [heading] = tree.find("h1")
    assert Flow.of(tree).text == "Bag\nBlå kanna\n1 299 kr"
    assert (tree.box[heading].tolist(), tree.style(heading + 1, "font-size"), tree.style(heading, "color")) == (
        [5, 200, 300, 40],
        "12px",
        "",
    )
    assert (tree.url, tree.viewport[0]) == ("https://a.example/jug", 375)


def test_the_paper_is_rerun_with_one_command_and_an_empty_page_is_a_miss(klarna, tiny_encoders, tmp_path):
    changes = [
        f"--set=encoder={tiny_encoders['BigBird']}",
        "--set=segment=256",
        "--set=batch=1",
        "--set=learning_rate=0.005",
        "--set=decay=1",
    ]
    options = ["--market=US", "--market=GB", "--preset=paper", "--row=wiert", "--set=precision=no", "--out", tmp_path]
    invoke("table", "wiert-3", klarna, *options, *changes)
    [row] = json.loads((tmp_path / "wiert-3.json").read_text())["rows"]
    assert row["exact"]["name"]["value"] == row["accuracy"]["name"]["value"] == 0.5
