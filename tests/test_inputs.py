"""Lists, sitemaps and WARC files."""

import csv
import gzip
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shop, values
from warcio import StatusAndHeaders, WARCWriter

from pagesight import Extractor, PagesightError
from pagesight.sources.backlog import Backlog
from pagesight.sources.lists import read_list
from pagesight.sources.requests import requests_for

A, B = "https://a.example/jug?size=1,5", "https://b.example/thé"
ROWS = [(A, {"sku": "007", "note": "größer, blau"}), (B, {"sku": "8", "note": ""})]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", ["", "Prices to watch{0}{0}\n{0}{0}\n", "sep={0}\nExported today\n\n"])
def test_a_csv_as_spreadsheets_save_it(tmp_path, codec, separator, top):
    text = io.StringIO()
    rows = [["sku", "URL", "note"], ["007", A, "größer, blau"], ["", "", ""], [], ["8", f" {B} ", ""]]
    csv.writer(text, delimiter=separator).writerows(rows)
    (tmp_path / "a.csv").write_bytes((top.format(separator) + text.getvalue()).encode(codec))
    assert list(read_list(tmp_path / "a.csv")) == ROWS


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("top", ["", "url\r\n", "# for tonight\r\n\r\n"])
def test_one_address_a_line(tmp_path, name, top):
    (tmp_path / name).write_text(f"{top}{A}\r\n\r\n{B}", encoding="utf-8")
    assert list(read_list(tmp_path / name)) == [(A, {}), (B, {})]


@given(
    st.lists(
        st.text(st.characters(categories=["L", "N", "P"], include_characters=" \n"), max_size=12),
        min_size=1,
        max_size=5,
    )
)
def test_any_cells_pass_through(tmp_path_factory, notes):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["url", "note"], *([B, note] for note in notes)])
    assert list(read_list(path)) == [(B, {"note": note.strip()}) for note in notes]


def test_the_column_of_pages_is_never_guessed_among_equals(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "ours,theirs,photo\nhttps://a.example,https://b.example,https://a.example/1.jpg"
    )
    with pytest.raises(PagesightError, match=r"ours, theirs\. Choose one with --url-column"):
        list(read_list(path))
    assert [page for page, _ in read_list(path, "theirs")] == ["https://b.example"]
    path.write_text("sku,name\n1,Jug")
    with pytest.raises(PagesightError, match="names no page"):
        list(read_list(path))


def test_a_faulty_list_stops_the_run(tmp_path):
    (tmp_path / "a.csv").write_text(f'url,name\n{B},"Big jug\n{B},Bowl\n{B},TV 55"\n')
    for name, cause in (("a.csv", "a.csv:4: .* quotation mark"), ("typo.csv", "no such file")):
        with pytest.raises(PagesightError, match=cause):
            list(requests_for([tmp_path / name], None))


def test_memory_does_not_grow_with_a_list(tmp_path):
    def peak(count):
        (tmp_path / "a.txt").write_text(
            "".join(f"https://shop-{n // 500}.example/{'x' * 80}/{n}\n" for n in range(count))
        )
        tracemalloc.start()
        assert sum(1 for _ in Backlog(requests_for([tmp_path / "a.txt"], None))) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3000) * 1.3 > peak(7000)


def sitemap(root, entry, addresses):
    entries = "".join(
        f"<{entry}><loc> {address} </loc><i:image><i:loc>https://a.example/1.jpg</i:loc></i:image></{entry}>"
        for address in addresses
    )
    spaces = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="i"'
    return f'\n<?xml version="1.0"?><{root} {spaces}>{entries}</{root}>'


def test_a_sitemap_index(site):
    pages = [site.add(f"/{n}", shop(price=f"${n}.00")) for n in (11, 12)]
    packed = site.add(
        "/b.xml.gz", gzip.compress(sitemap("urlset", "url", [*pages, __file__]).encode()), kind="application/gzip"
    )
    index = site.add(
        "/sitemap.xml", sitemap("sitemapindex", "sitemap", [packed, f"{site.url}/sitemap.xml"]), kind="text/xml"
    )
    with Extractor(browser=False) as extractor:
        assert [(result.source, values(result)["price"]) for result in extractor.extract_many([index])] == [
            (pages[0], "11.00"),
            (pages[1], "12.00"),
        ]
        with pytest.raises(PagesightError, match=r"absent.xml cannot be read: .*404"):
            list(extractor.extract_many([f"{site.url}/absent.xml"]))


def warc(origin, packed):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="410" height="390"/>'
    html = shop(head="<link rel=stylesheet href=/old.css>").replace(
        'src="/bowl.jpg" width="450" height="450"', "src=/a.svg"
    )
    writer = WARCWriter(content := io.BytesIO(), gzip=packed)
    for path, status, headers, body in [
        ("/bowl", "200 OK", {"Content-Type": "text/html", "Content-Encoding": "gzip"}, gzip.compress(html.encode())),
        ("/old.css", "301 Moved", {"Location": "/look.css"}, b""),
        ("/look.css", "200 OK", {"Content-Type": "text/css"}, b"h1 {height: 123px}"),
        ("/a.svg", "200 OK", {"Content-Type": "image/svg+xml"}, picture.encode()),
        ("/favicon.ico", "404 Not Found", {"Content-Type": "text/html"}, b"<p>No"),
        ("/jug", "200 OK", {"Content-Type": "text/html"}, shop(price="$7.00").encode()),
    ]:
        http = StatusAndHeaders(status, list(headers.items()), "HTTP/1.1")
        warc_headers = {"WARC-Date": "2025-03-04T05:06:07Z", "WARC-Record-ID": f"<urn:test:{path[1:]}>"}
        writer.write_record(
            writer.create_warc_record(
                origin + path, "response", io.BytesIO(body), http_headers=http, warc_headers_dict=warc_headers
            )
        )
    return content.getvalue()


@pytest.mark.parametrize("form", ["plain", "by record", "as a whole"])
def test_a_warc_serves_its_pages_styles_and_pictures(extractor, site, tmp_path, form):
    path, content = tmp_path / ("a.warc" if form == "plain" else "a.warc.gz"), warc(site.url, form == "by record")
    path.write_bytes(gzip.compress(content) if form == "as a whole" else content)
    bowl, jug = extractor.extract_many([path])
    assert (bowl.source, bowl.url, bowl.fetched_at) == (
        f"{path}#urn:test:bowl",
        f"{site.url}/bowl",
        "2025-03-04T05:06:07Z",
    )
    assert (bowl.fields["name"].box[3], bowl.fields["image"].box[2:]) == (123, (410, 390))
    assert (values(bowl)["image"], values(jug)["price"], site.connections) == (f"{site.url}/a.svg", "7.00", 0)


@pytest.mark.parametrize("packed", [False, True])
def test_a_cut_off_warc_gives_its_whole_pages_and_says_so(extractor, tmp_path, packed):
    (tmp_path / "a.warc").write_bytes(warc("https://oakum.example", packed)[:-200])
    results = extractor.extract_many([tmp_path / "a.warc"])
    assert [result.error and result.error.code for result in results] == [None, "truncated"]


def test_a_page_that_the_crawler_cut_short_is_an_error(extractor, tmp_path):
    content = warc("https://oakum.example", False).replace(b"WARC-Date", b"WARC-Truncated: length\r\nWARC-Date", 1)
    (tmp_path / "a.warc").write_bytes(content)
    results = extractor.extract_many([tmp_path / "a.warc"])
    assert [result.error and result.error.code for result in results] == ["truncated", None]
