"""No page stalls a run, and no row is lost."""

import gc
import gzip
import io
import multiprocessing
import os
import resource
import signal
import socket
import subprocess
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import brotli
import httpx2
import openpyxl
import psutil
import pyarrow
import pytest
from support import COMMAND, HASTY, assert_a_stuck_worker_is_ended, read_lines, run, serving, shop, values, wait_until
from warcio import StatusAndHeaders, WARCWriter

from pagesight import Extractor, PagesightError
from pagesight.common.addresses import origin_of
from pagesight.papers.training.recipe import Recipe
from pagesight.sources.lists import read_list
from pagesight.sources.requests import as_request

A, B = "https://a.example/jug", "https://b.example/mug"


@pytest.fixture(scope="module")
def plain():
    with Extractor(browser=False, timeout=3, fetching=HASTY) as extractor:
        yield extractor


def codes(results):
    return [result.error and result.error.code for result in results]


def test_a_page_that_is_never_read_times_out_and_the_next_is_read():
    assert_a_stuck_worker_is_ended("default")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_that_is_stuck_in_a_page(tmp_path, stop):
    (page := tmp_path / "a.html").write_text(shop())
    command = [*COMMAND, "extract", *[page] * 2000, "--no-browser", "-j2", "--timeout=200", "-o", tmp_path / "out"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: any(child.cpu_times().user > 0.3 for child in process.children()))
        for worker in (workers := process.children()):
            worker.suspend()
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert workers and not any(worker.is_running() for worker in workers)


def test_many_siblings_and_many_attributes(plain):
    rules = "".join(f"div .c{n} ~ p {{display: none}}" for n in range(150))
    classes = " ".join(f"c{n}" for n in range(150))
    siblings = shop(head=f"<style>{rules}</style>", extra=f"<div>{'<p>A' * 2000}</div><b class='{classes}'></b>")
    attributes = shop(extra=f"<p {' '.join(f'a{n}=1' for n in range(50_000))}>")
    script = shop(extra=f"<script>if (a<b) {{{'c = 1; ' * 9000}}}</script>")
    pages = [page.encode() for page in (siblings, attributes, script)]
    assert codes(plain.extract_many(pages)) == [None, "too_many_nodes", None]


@pytest.mark.parametrize(("hidden", "code"), [("", "too_large"), ("hidden", None)])
def test_a_huge_text_is_too_large_or_left_unread(hidden, code):
    with Extractor(browser=False, jobs=1) as extractor:
        page = shop(extra=f"<div {hidden}>{'a<br>' * 100}{'é ' * 10_000_000}</div>").encode()
        result = extractor.extract(page)
        assert codes([result]) == [code]
        assert codes([extractor.extract(shop().encode())]) == [None]


def test_a_script_that_takes_all_memory_is_too_large(extractor):
    hog = "<script>const kept = []; for (;;) kept.push(new Uint8Array(1 << 24).fill(1))</script>"
    result = extractor.extract(shop(extra=hog).encode())
    assert result.error.code == "too_large" and "memory" in result.error.message
    assert values(extractor.extract(shop().encode()))["price"] == "46.00"


def test_a_gzip_bomb_is_too_large(site, extractor, plain):
    url = site.add("/", gzip.compress(b"<p>" + b"a " * 2**27), headers={"Content-Encoding": "gzip"})
    assert codes([plain.extract(url), extractor.extract(url)]) == ["too_large"] * 2


def test_a_failed_page_is_freed_without_the_garbage_collector(site, plain):
    url = site.add("/", gzip.compress(b"<p>" + b"a " * 2**26), headers={"Content-Encoding": "gzip"})
    gc.disable()
    tracemalloc.start()
    try:
        assert codes([plain.extract(url)]) == ["too_large"]
        assert tracemalloc.get_traced_memory()[0] < 20_000_000
    finally:
        tracemalloc.stop()
        gc.enable()


def test_a_full_temporary_folder_is_named(tmp_path):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (tmp_path / "a.txt").write_text("".join(f"{tmp_path}/{n}.html\n" for n in range(50_000)))
    done = run("extract", tmp_path / "a.txt", "--no-browser", preexec_fn=allow_only_small_files)
    assert done.returncode == 2 and b"temporary folder" in done.stderr and b"Traceback" not in done.stderr


def test_a_killed_worker_loses_no_page():
    before = set(psutil.Process().children())
    with Extractor(browser=False, jobs=1) as extractor:
        for _ in range(2):
            assert values(extractor.extract(shop().encode()))["price"] == "46.00"
            (worker,) = set(psutil.Process().children()) - before
            worker.kill()


@pytest.mark.parametrize("browser", [True, False])
def test_a_cut_off_compressed_answer_is_an_error(site, extractor, plain, browser):
    packed, headers = gzip.compress(shop().encode()), {"Content-Encoding": "gzip"}
    without_an_end = gzip.compress(shop().partition("</body>")[0].encode())
    urls = [site.add(f"/{n}", body, headers=headers) for n, body in enumerate((packed[:380], packed, without_an_end))]
    assert codes((extractor if browser else plain).extract_many(urls)) == ["truncated", None, None]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("top", ["", "url\n", "Jugs to watch\nurl\n"])
@pytest.mark.parametrize("faulty", ["htp://a.example/x", "a.example/x", "a.example", f"{A}, blue"])
def test_a_faulty_first_row_is_kept(tmp_path, name, top, faulty):
    (tmp_path / name).write_text(f"{top}{faulty}\n{A}\n{B}\n")
    assert [page for page, _ in read_list(tmp_path / name)] == [faulty, A, B]


def test_a_mistyped_scheme_is_no_missing_file(plain):
    assert codes(plain.extract_many(["htp://a.example", "http:/a.example", "https//a.example"])) == ["bad_url"] * 3


def test_a_row_without_an_address_is_no_header(tmp_path):
    (tmp_path / "a.csv").write_text(f"7,none yet\n8,{A}\n")
    assert [page for page, _ in read_list(tmp_path / "a.csv")] == ["none yet", A]


def test_an_address_may_leave_out_its_scheme(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "saved.pages").mkdir()
    (tmp_path / "saved.pages" / "jug.html").touch()
    typed = ["shop.example/jug", "www.shop.example", "jug.html", "saved.pages/jug.html"]
    assert [as_request(name).source for name in typed] == [*(f"https://{name}" for name in typed[:2]), *typed[2:]]


def test_a_workbook_is_a_list(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in (["Jugs to watch"], [], ["sku", "URL", "limit"], [4006381333931, A, 19.9], ["007", B]):
        sheet.append(row)
    workbook.save(path := tmp_path / "a.xlsx")
    assert list(read_list(path)) == [(A, {"sku": "4006381333931", "limit": "19.9"}), (B, {"sku": "007", "limit": ""})]
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(PagesightError, match="as a workbook"):
        list(read_list(path))


def test_a_warc_with_brotli_zstd_and_revisits(plain, tmp_path):
    html, writer = shop().encode(), WARCWriter(content := io.BytesIO(), gzip=True)
    for coding, body in (
        ("br", brotli.compress(html)),
        ("zstd", pyarrow.compress(html, "zstd", asbytes=True)),
        ("br", b"damaged"),
    ):
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html"), ("Content-Encoding", coding)], "HTTP/1.1")
        record = writer.create_warc_record(A, "response", io.BytesIO(body), http_headers=headers)
        writer.write_record(record)
        if coding == "zstd":
            digest = record.rec_headers.get_header("WARC-Payload-Digest")
    writer.write_record(writer.create_revisit_record(B, digest, A, "2026-01-01T00:00:00Z"))
    writer.write_record(writer.create_revisit_record(B, "sha1:OTHER", A, "2026-01-01T00:00:00Z", headers))
    (tmp_path / "a.warc.gz").write_bytes(content.getvalue())
    results = list(plain.extract_many([tmp_path / "a.warc.gz"]))
    assert codes(results) == [None, None, "truncated", None, "not_found"]
    assert [(result.url, values(result)["price"]) for result in results if not result.error] == [
        (url, "46.00") for url in (A, A, B)
    ]


@pytest.mark.browser
def test_a_bad_child_of_a_sitemap_gets_a_record_and_other_origins_get_no_headers(site, other_site, tmp_path):
    pages = [site.add("/jug", shop()), other_site.add("/jug", shop())]
    children = [f"{site.url}/absent.xml", site.add("/sitemap.txt", "\n".join(pages), kind="text/plain")]
    entries = "".join(f"<sitemap><loc>{child}</loc></sitemap>" for child in children)
    index = site.add("/xmlsitemap.php", f"<sitemapindex>{entries}</sitemapindex>", kind="text/xml")
    sources, out = [index, children[1], site.add("/sitemap", shop())], tmp_path / "out.jsonl"
    assert run("extract", *sources, "--header=X-Key: secret", "--host-rate=0", "-o", out).returncode == 1
    found = [(record["source"], record["status"]) for record in read_lines(out)]
    assert found == [(children[0], "error"), *((url, "ok") for url in (*pages, *pages, sources[2]))]
    assert site.headers["/jug"]["X-Key"] == "secret"
    assert {headers["X-Key"] for headers in other_site.headers.values()} == {None}


def test_a_name_is_spelt_as_browsers_spell_it():
    assert origin_of("https://Straße.test/") == "https://xn--strae-oqa.test"


@pytest.mark.parametrize("browser", [True, False])
def test_robots_txt_holds_for_a_redirect_and_must_be_reachable(site, other_site, browser):
    site.add("/robots.txt", "User-agent: *\nDisallow: /private", kind="text/plain")
    other_site.add("/robots.txt", headers={"Content-Encoding": "identity", "Content-Length": "99"})
    moved = [
        site.add(f"/to{path}", status=302, headers={"Location": site.add(path, shop())}) for path in ("/private", "/a")
    ]
    with Extractor(browser=browser, fetching=replace(HASTY, robots=True)) as extractor:
        results = extractor.extract_many([*moved, other_site.add("/jug", shop())])
        assert codes(results) == ["disallowed", None, "connection_failed"]
    assert "/private" not in site.requests and other_site.requests == ["/robots.txt"]


def test_an_expired_cookie_is_not_sent(site, tmp_path):
    lines = [f"127.0.0.1\tFALSE\t/\tFALSE\t{expiry}\t{name}\t1" for name, expiry in (("old", 1000), ("new", 4e9))]
    (tmp_path / "cookies.txt").write_text("\n".join(lines))
    with Extractor(browser=False, fetching=replace(HASTY, cookies=tmp_path / "cookies.txt")) as extractor:
        extractor.extract(site.add("/", shop()))
    assert site.headers["/"]["Cookie"] == "new=1"


def test_an_extractor_from_before_a_fork_says_so_and_stays_whole(plain):
    def in_the_child():
        with pytest.raises(PagesightError, match="forked"):
            plain.extract(shop().encode())
        os._exit(7)

    child = multiprocessing.get_context("fork").Process(target=in_the_child)
    child.start()
    child.join(30)
    assert child.exitcode == 7 and values(plain.extract(shop().encode()))["price"] == "46.00"


@pytest.mark.parametrize("browser", [True, False])
def test_closing_during_another_threads_page_says_so(site, browser):
    extractor = Extractor(browser=browser, fetching=HASTY)
    with ThreadPoolExecutor() as threads:
        reading = threads.submit(extractor.extract, site.add("/", shop(), delay=20))
        wait_until(lambda: site.requests)
        extractor.close()
        with pytest.raises(PagesightError, match="closed"):
            reading.result()


def test_slow_and_departed_clients_hold_no_place_in_the_service(capfd):
    def send(head, body):
        client = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
        client.sendall(f"POST /extract HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n{body}".encode())
        return client

    def in_progress():
        return float(httpx2.get(f"{url}/metrics").text.partition("\npagesight_in_progress ")[2].split()[0])

    with serving("serve", "--no-browser", "--queue=1", "-j1", "--timeout=200") as (url, process):
        for worker in psutil.Process(process.pid).children():
            worker.suspend()
        with send("Content-Length: 999", "<p>"), send(f"Content-Length: {len(shop())}", shop()):
            wait_until(in_progress)
            time.sleep(0.3)
        wait_until(lambda: not in_progress())
        with send("Content-Length: 999", "<p>"):
            assert httpx2.post(f"{url}/extract", json={"html": shop()}, timeout=30).status_code == 200
        assert httpx2.post(f"{url}/extract", json={"html": shop(), "base_url": "http://[x"}).status_code == 422
    assert "Traceback" not in capfd.readouterr().err


def test_more_layers_than_the_encoder_has(tiny_encoders):
    with pytest.raises(PagesightError, match="at most the encoder's 2"):
        Recipe("wiert", changes={"encoder": tiny_encoders["Bert"], "layers": "99"}).settings()


def test_a_huge_drop_down_is_read_and_a_huge_nest_is_too_deep():
    options = "".join(f"<option value={number}>Size {number}</option>" for number in range(32_000))
    pages = [shop().replace("<button>", f"<select name=size>{options}</select><button>"), "<div>a" * 99_000]
    with Extractor(browser=False) as extractor:
        assert codes([extractor.extract(page.encode()) for page in pages]) == [None, "too_deep"]
