import codecs
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import archive, shop, values

from pagesight import Extractor
from pagesight.sources.encoding import decode
from pagesight.sources.opening import expand

FRENCH = shop("Théière émaillée à thé", "46,00 €", lang="fr", button="Ajouter au panier", head="<meta>")


def declaring(charset):
    return FRENCH.replace("<meta>", f'<meta charset="{charset}">')


@pytest.mark.parametrize(
    "content",
    [
        declaring("utf-8").encode("utf-8-sig"),
        declaring("windows-1251").encode("utf-8-sig"),
        declaring("utf-8").encode("utf-16"),
        codecs.BOM_UTF16_BE + FRENCH.encode("utf-16-be"),
        FRENCH.encode("utf-16-le"),
        declaring("utf-16").encode(),
        declaring("iso-8859-1").encode("cp1252"),
        FRENCH.encode("cp1252"),
        FRENCH.replace("\n", "\r\n").encode(),
        gzip.compress(FRENCH.encode()),
    ],
    ids=range(10),
)
def test_any_encoding_gives_the_same_result(extractor, content):
    expected = extractor.extract(FRENCH.encode())
    assert values(expected)["name"] == "Théière émaillée à thé"
    assert extractor.extract(content) == expected


@given(st.text(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]))
def test_unicode_is_decoded_unchanged(text, codec):
    assert decode(f"<html><body>{text}".encode(codec)) == f"<html><body>{text}"


@given(st.binary())
def test_any_bytes_decode(content):
    assert decode(b"<p>x" + content).startswith("<p>x")


def test_a_declaration_in_a_comment_does_not_count():
    assert decode('<!-- <meta charset="koi8-r"> --><p>é'.encode()).endswith("é")


def test_a_letter_cut_in_half_spoils_no_other():
    assert decode("<h1>Größe für 5 €</h1><p>é".encode()[:-1] + b"</p>") == "<h1>Größe für 5 €</h1><p>\ufffd</p>"


def test_an_undeclared_legacy_encoding_is_detected():
    assert "Чайник заварочный" in decode("<h1>Чайник заварочный стеклянный с ситечком</h1>".encode("cp1251"))


@pytest.mark.parametrize(
    "resave",
    [
        bytes,
        gzip.compress,
        lambda b: b.replace(b"\r\n", b"\n"),
        lambda b: codecs.BOM_UTF8 + b,
        lambda b: b.decode().encode("utf-16"),
    ],
)
def test_an_archive_has_its_address_and_its_styles(extractor, tmp_path, resave):
    html = shop(head='<link rel="stylesheet" href="/look.css">')
    (tmp_path / "bowl.mht").write_bytes(resave(archive(html, css="h1 {height: 123px}")))
    result = extractor.extract(tmp_path / "bowl.mht")
    assert (result.url, result.http_status, result.fetched_at) == ("https://oakum.example/bowl", None, None)
    assert result.fields["name"].box[3] == 123
    assert values(result)["image"] == "https://oakum.example/bowl.jpg"


def test_a_page_saved_with_its_folder(extractor, tmp_path):
    (tmp_path / "my bowl_files").mkdir()
    (tmp_path / "my bowl_files" / "look.css").write_text("h1 {height: 123px}")
    (tmp_path / "my bowl_files" / "frame.html").write_text("<p>An advert")
    html = shop(
        head='<link rel="stylesheet" href="./my bowl_files/look.css">',
        image='src="my bowl_files/a.jpg"',
        extra="<script>document.body.remove()</script>",
    )
    (tmp_path / "my bowl.html").write_text(f"<!-- saved from url=(0026)https://oakum.example/bowl -->{html}")
    [result] = extractor.extract_many([tmp_path])
    assert (result.url, result.fields["name"].box[3]) == ("https://oakum.example/bowl", 123)
    assert values(result)["image"] == (tmp_path / "my bowl_files" / "a.jpg").as_uri()

    result = extractor.extract(tmp_path / "my bowl.html", base_url="https://other.example/p/bowl?size=2")
    assert (result.url, result.fields["name"].box[3]) == ("https://other.example/p/bowl?size=2", 123)
    assert values(result)["image"] == (tmp_path / "my bowl_files" / "a.jpg").as_uri()


def test_a_directory_gives_its_pages_in_order(tmp_path):
    names = ["a.HTM", "b.html.gz", "c.mhtml", "a_shoes/d.tree.json.gz"]
    (tmp_path / "a_shoes").mkdir()
    for name in (*reversed(names), "notes.txt", "._a.html"):
        (tmp_path / name).touch()
    assert list(expand([tmp_path])) == [str(tmp_path / name) for name in names]


def test_a_saved_page_runs_its_scripts_but_stays_in_place(extractor):
    script = "<script>setTimeout(() => { price.textContent = '$12.00'; location = '/elsewhere' }, 300)</script>"
    assert values(extractor.extract(shop(price="", extra=script).encode()))["price"] == "12.00"


def reaching_for(site):
    styles = site.add("/a.css", "h1 {height: 123px}", kind="text/css")
    return shop(
        head=f'<link rel=preconnect href="{site.url}"><link rel=stylesheet href="{styles}">',
        extra=f"""<iframe src="{site.url}/frame"></iframe><script>fetch("{site.url}/fetch"); open("{site.url}/window");
        new WebSocket("{site.url.replace("http", "ws")}/socket"); navigator.sendBeacon("{site.url}/beacon")</script>""",
    )


@pytest.mark.parametrize("save", [str.encode, archive])
def test_a_saved_page_has_no_network(extractor, site, save):
    assert values(extractor.extract(save(reaching_for(site)), base_url=site.url))["price"] == "46.00"
    assert site.connections == 0


@pytest.mark.browser
def test_the_network_can_be_allowed(site):
    with Extractor(allow_network=True) as online:
        for base_url in (None, site.url):
            assert online.extract(reaching_for(site).encode(), base_url=base_url).fields["name"].box[3] == 123
    assert {"/frame", "/fetch", "/socket", "/window"} <= set(site.requests)


@pytest.mark.parametrize(
    "address", ["../outside.css", "%2e%2e%2foutside.css", "link.css", "{uri}", "{path}", "/{path}"]
)
def test_a_saved_page_reads_nothing_outside_its_folder(extractor, tmp_path, address):
    outside = tmp_path / "outside.css"
    outside.write_text("h1 {height: 123px}")
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / "link.css").symlink_to(outside)
    html = shop(head=f'<link rel=stylesheet href="{address.format(uri=outside.as_uri(), path=outside)}">')
    for name, content in (
        ("a.html", html.encode()),
        ("a.mhtml", archive(html, (tmp_path / "saved" / "a.html").as_uri())),
    ):
        (tmp_path / "saved" / name).write_bytes(content)
        assert extractor.extract(tmp_path / "saved" / name).fields["name"].box[3] != 123


def test_an_archive_that_declares_no_encoding(extractor):
    assert (
        values(extractor.extract(archive(FRENCH).replace(b"; charset=utf-8", b"")))["name"] == "Théière émaillée à thé"
    )
