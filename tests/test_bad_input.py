import gzip
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import COMMAND, HASTY, ROOT, archive, browsers, is_alive, refusing_socket, shop, values, wait_until

from pagesight import Extractor

OVERSIZED = 64 * 1024 * 1024 + 1
ENDLESS = shop(extra="<script>navigator.sendBeacon('/started'); while (true);</script>")


def assert_fails(result, code, cause):
    assert (result.status, result.error.code, result.fields) == ("error", code, {})
    assert cause in result.error.message


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (lambda: b"", "empty", "empty"),
        (lambda: b"\xef\xbb\xbf \r\n", "empty", "empty"),
        (lambda: (ROOT / "docs" / "pictures" / "demo.png").read_bytes(), "not_html", "a picture"),
        (lambda: bytes(range(256)), "not_html", "binary"),
        (lambda: b"https://oakum.example/bowl", "not_html", "no HTML tags"),
        (lambda: archive(shop())[:-40], "truncated", "cut off"),
        (lambda: archive(shop())[:60], "truncated", "cut off"),
        (lambda: gzip.compress(shop().encode())[:-40], "truncated", "cut off"),
        (lambda: b"<p>".ljust(OVERSIZED), "too_large", "64 MB"),
        (lambda: gzip.compress(b"<p>".ljust(OVERSIZED), 1), "too_large", "once unzipped"),
        (lambda: b"<p>x" * 100_001, "too_many_nodes", "100,000"),
        (lambda: b"<div>" * 5000, "too_deep", "400"),
        (lambda: archive("<div>" * 450), "too_deep", "400"),
        (
            lambda: b"<p hidden id=a></p><script>a.innerHTML = '<i></i>'.repeat(200000)</script>",
            "too_many_nodes",
            "100,000",
        ),
    ],
)
def test_a_bad_file(extractor, tmp_path, content, code, cause):
    (tmp_path / "page.html").write_bytes(content())
    assert_fails(extractor.extract(tmp_path / "page.html"), code, cause)


def test_a_source_that_is_not_there(extractor, tmp_path):
    assert_fails(extractor.extract(tmp_path / "absent.html"), "not_found", "no such file")
    assert_fails(next(extractor.extract_many([tmp_path])), "not_found", "no saved page")
    assert_fails(extractor.extract("oakum:8080/bowl"), "not_found", "https://")
    assert_fails(extractor.extract(shop()), "not_found", ".encode()")
    assert_fails(extractor.extract(ROOT / "examples"), "not_found", "extract_many")
    assert_fails(extractor.extract("ftp://oakum.example/bowl"), "bad_url", "ftp")
    assert_fails(extractor.extract("http://"), "bad_url", "not a valid")


def test_a_refused_connection(extractor, site):
    with refusing_socket() as held:
        url = f"http://127.0.0.1:{held.getsockname()[1]}/"
        assert_fails(extractor.extract(url), "connection_failed", "refused")
        assert_fails(
            extractor.extract(site.add("/", f"<script>location = '{url}'</script>")), "connection_failed", "refused"
        )


@pytest.mark.parametrize(("status", "body"), [(404, shop()), (503, "")], ids=["with a page", "without"])
def test_an_http_error(extractor, site, status, body):
    result = extractor.extract(site.add("/", body, status=status))
    assert_fails(result, "http_error", str(status))
    assert (result.http_status, result.url) == (status, f"{site.url}/")


def test_an_address_that_gives_no_page(extractor, site):
    assert_fails(extractor.extract(site.add("/a", b"{}", kind="application/json")), "not_html", "application/json")
    assert_fails(extractor.extract(site.add("/b", b"PK", kind="application/zip")), "not_html", "application/zip")
    assert_fails(extractor.extract(site.add("/c", b"")), "empty", "no content")
    packed = gzip.compress(b"<!--".ljust(OVERSIZED + 99), 1)
    assert_fails(extractor.extract(site.add("/d", packed, headers={"Content-Encoding": "gzip"})), "too_large", "64 MB")


@pytest.mark.browser
def test_the_run_goes_on_after_time_outs(site):
    with Extractor(timeout=3) as hasty:
        script, server, good = hasty.extract_many(
            [site.add("/a", ENDLESS), site.add("/b", delay=600), site.add("/c", shop())]
        )
    assert_fails(script, "timeout", "3 s")
    assert_fails(server, "timeout", "3 s")
    assert values(good)["price"] == "46.00"


@pytest.mark.browser
@pytest.mark.parametrize(
    ("victim", "how", "times"),
    [
        ("--type=renderer", signal.SIGKILL, 1),
        ("--remote-debugging-pipe", signal.SIGKILL, 1),
        ("--remote-debugging-pipe", signal.SIGKILL, 2),
        ("--remote-debugging-pipe", signal.SIGSTOP, 1),
    ],
    ids=["tab", "browser", "browser twice", "hung browser"],
)
def test_a_page_is_tried_once_more_in_a_new_browser(site, victim, how, times):
    others, struck = set(browsers()), []
    site.add("/never", delay=600)
    with Extractor(timeout=6, fetching=HASTY) as extractor, ThreadPoolExecutor() as pool:
        reading = pool.submit(extractor.extract, site.add("/slow", shop(extra="<script src=/never></script>")))
        for time in range(1, times + 1):
            wait_until(lambda time=time: site.requests.count("/never") == time)
            if times == 1:
                site.add("/never")
            struck += [p for p in set(browsers()) - others if is_alive(p) and victim in " ".join(p.cmdline())]
            for process in filter(is_alive, struck):
                process.send_signal(how)
        if times == 1:
            assert values(reading.result())["price"] == "46.00"
        else:
            assert_fails(reading.result(), "browser_crashed", "crashed")
        assert site.requests.count("/slow") == 2 and not any(map(is_alive, struck))
        assert values(extractor.extract(site.add("/", shop())))["price"] == "46.00"


@pytest.mark.browser
def test_contexts_and_browsers_are_recycled_with_their_cookies(site, monkeypatch):
    monkeypatch.setattr("pagesight.page.browser.instance._CONTEXT_PAGES", 1)
    monkeypatch.setattr("pagesight.page.browser.renderer._BROWSER_PAGES", 2)
    site.add("/a.css", kind="text/css", headers={"Cache-Control": "max-age=600"})
    url = site.add("/", shop(head="<link rel=stylesheet href=/a.css>"), headers={"Set-Cookie": "visit=1"})
    others = set(browsers())
    with Extractor(fetching=HASTY) as extractor:
        assert extractor.extract(url).status == extractor.extract(url).status == "ok"
        assert (site.requests.count("/a.css"), site.headers["/"]["Cookie"]) == (2, "visit=1")
        first = set(browsers()) - others
        assert extractor.extract(url).status == "ok" and first and not any(map(is_alive, first))


@pytest.mark.browser
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_browser_outlives_an_interrupted_run(site, how):
    url = site.add("/", ENDLESS)
    with subprocess.Popen([*COMMAND, "extract", url], stderr=subprocess.PIPE) as command:
        wait_until(lambda: "/" in site.requests)
        started = browsers(command.pid)
        assert started
        command.send_signal(how)
        assert command.wait(20) in (128 + how, -how)
        wait_until(lambda: not any(map(is_alive, started)), 10)
        assert b"Traceback" not in command.stderr.read()
