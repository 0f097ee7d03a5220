"""Manners, credentials, proxies and the address guard. Every server here is the test's own, on loopback."""

import base64
import json
import os
import signal
import ssl
import subprocess
import time
from dataclasses import replace
from itertools import pairwise

import psutil
import pytest
import trustme
from playwright.sync_api import sync_playwright
from support import HASTY, Site, refusing_socket, run, shop, values, wait_until

from pagesight import Extractor, Fetching, PagesightError
from pagesight.fetching import guard
from pagesight.page.browser.chromium import find_chromium

either_way = pytest.mark.parametrize("browser", [True, False], ids=["browser", "plain"])


def read(urls, browser=False, ordered=True, timeout=30, **changes):
    with Extractor(browser=browser, timeout=timeout, jobs=2, fetching=replace(HASTY, **changes)) as extractor:
        return list(extractor.extract_many(urls, ordered=ordered))


def codes(results):
    return [result.error and result.error.code for result in results]


def test_robots_txt_is_obeyed_by_default(site):
    site.add(
        "/robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: pagesight\nDisallow: /private", kind="text/plain"
    )
    urls = [site.add("/private/a", shop()), site.add("/b", shop())]
    with Extractor(browser=False) as extractor:
        assert codes(extractor.extract_many(urls)) == ["disallowed", None]
    assert site.requests == ["/robots.txt", "/b"]


def test_a_hosts_concurrency_rate_and_crawl_delay(site, other_site):
    read([site.add(f"/{n}", shop(), delay=0.3) for n in range(6)], host_concurrency=2)
    assert site.most_at_once == 2
    for robots, changes in (("", {"host_rate": 2}), ("User-agent: *\nCrawl-delay: 0.5", {})):
        other_site.add("/robots.txt", robots)
        read([other_site.add("/", shop())] * 4, robots=True, **changes)
        assert other_site.times[-1] - other_site.times[-4] > 1.2


@either_way
def test_retries_honour_retry_after(site, browser):
    url = site.add("/", status=429, headers={"Retry-After": "2"}, then=shop())
    assert codes(read([url, f"{site.url}/absent"], browser, retries=2)) == [None, "http_error"]
    (first, second), asked = site.times_of("/"), site.requests.count("/absent")
    assert second - first >= 2 and asked == 1


def test_retries_back_off_and_a_long_pause_spares_the_host(site, other_site):
    assert codes(read([site.add("/", status=502)], retries=2)) == ["http_error"]
    first, second = (later - earlier for earlier, later in pairwise(site.times))
    assert first >= 1 and second >= 2
    urls = [other_site.add("/", status=429, headers={"Retry-After": "3600"})] * 3
    assert sorted(codes(read(urls, retries=2, host_concurrency=1))) == ["blocked", *["host_unavailable"] * 2]
    assert len(other_site.requests) == 1


def test_a_host_that_keeps_failing_is_given_up():
    with refusing_socket() as held:
        results = read([f"http://127.0.0.1:{held.getsockname()[1]}/"] * 12, host_concurrency=1)
    assert sorted(codes(results)) == ["connection_failed"] * 8 + ["host_unavailable"] * 4


def test_unordered_lets_no_slow_host_hold_up_another(site, other_site):
    slow, quick = site.add("/", shop(), delay=600), other_site.add("/", shop())
    with Extractor(browser=False, jobs=1, timeout=600, fetching=replace(HASTY, host_concurrency=2)) as extractor:
        results = extractor.extract_many([slow] * 100 + [quick] * 5, ordered=False)
        assert [next(results).source for _ in range(5)] == [quick] * 5
        results.close()


@either_way
def test_one_sites_cookies_and_headers_never_reach_another(site, other_site, browser, tmp_path):
    (tmp_path / "cookies.txt").write_text(
        "127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tsecret\n.b.example\tTRUE\t/\tFALSE\t0\tb\tb"
    )
    site.add("/again", shop(image=f'src="{other_site.url}/picture"'))
    urls = [site.add("/", shop(), headers={"Set-Cookie": "visit=1"}), f"{site.url}/again", other_site.add("/", shop())]
    away = site.add("/away", status=302, headers={"Location": other_site.add("/landing", shop())})
    options = {
        "headers": {"X-Token": "secret"},
        "cookies": tmp_path / "cookies.txt",
        "user_agent": "Watcher",
        "locale": "de-CH",
    }
    with Extractor(browser=browser, fetching=replace(HASTY, **options)) as extractor:
        results = [extractor.extract(url) for url in (*urls, away.replace("://", "://ann:secret@"))]
    sent = site.headers["/again"]
    assert (sorted(sent["Cookie"].split("; ")), sent["X-Token"]) == (["login=secret", "visit=1"], "secret")
    assert (sent["User-Agent"], sent["Accept-Language"][:5]) == ("Watcher", "de-CH")
    assert other_site.headers["/"]["Cookie"] == "login=secret"
    assert site.headers["/away"]["Authorization"] == f"Basic {base64.b64encode(b'ann:secret').decode()}"
    for path in ("/landing", *["/picture"] * browser):
        assert not {"x-token", "authorization"} & set(map(str.lower, other_site.headers[path]))
    assert codes(results) == [None] * 4 and "secret" not in repr([result.to_dict() for result in results])


@pytest.mark.browser
def test_login_state_viewport_and_a_selector_to_wait_for(site, tmp_path):
    state = {"cookies": [], "origins": [{"origin": site.url, "localStorage": [{"name": "price", "value": "$12.00"}]}]}
    (tmp_path / "state.json").write_text(json.dumps(state))
    # No timer or request shows that this price is still to come.
    script = """<script>document.body.animate([], 1500).onfinish = () =>
        price.innerHTML = `<b>${localStorage.price}</b>`;
        document.querySelector("h1").append(" " + innerWidth)</script>"""
    urls = [site.add("/", shop(price="", extra=script)), site.add("/none", shop())]
    found, missing = read(
        urls, True, timeout=6, cookies=tmp_path / "state.json", viewport=(1000, 700), wait_for="#price b"
    )
    assert (values(found)["price"], values(found)["name"]) == ("12.00", "Walnut Salad Bowl 1000")
    assert missing.error.code == "not_shown"


@pytest.mark.browser
def test_waste_is_not_loaded_and_the_cache_is_kept(site, monkeypatch):
    """The site is its own proxy, so that it also stands in for a tracker."""
    monkeypatch.setattr("pagesight.page.browser.waste.TRACKERS", ["tracker.example"])
    head = """<link rel=stylesheet href=/a.css><script src="http://www.tracker.example/a.js"></script>"""
    css = "@font-face {font-family: shop; src: url(/a.woff2)} h1 {font-family: shop; height: 123px}" + " " * 50_000
    site.add("http://oakum.example/a.css", css, kind="text/css", headers={"Cache-Control": "max-age=600"})
    site.add("http://oakum.example/", shop(head=head, extra="<video src=/a.mp4 autoplay muted></video>"))
    waste = {"http://oakum.example/a.woff2", "http://oakum.example/a.mp4", "http://www.tracker.example/a.js"}
    first, second = read(["http://oakum.example/"] * 2, True, proxy=site.url, host_concurrency=1)
    assert not waste & set(site.requests) and site.requests.count("http://oakum.example/a.css") == 1
    assert first.fields == second.fields and first.fields["name"].box[3] == 123
    assert min(first.transferred, second.transferred) < 5000 < 50_000 < max(first.transferred, second.transferred)
    read(["http://oakum.example/"], True, proxy=site.url, load_everything=True)
    assert waste <= set(site.requests)


@either_way
def test_a_proxy_with_a_password_and_its_own_authority(site, tmp_path, browser):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site.tls, site.password = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), "ann:secret"
    authority.issue_cert("oakum.example").configure_cert(site.tls)
    site.add("/bowl", shop())
    proxy = site.url.replace("://", "://ann:secret@")
    [trusted] = read(["https://oakum.example/bowl"], browser, proxy=proxy, proxy_ca=tmp_path / "ca.pem")
    assert values(trusted)["price"] == "46.00"
    done = run("extract", "https://oakum.example/bowl", "--proxy", proxy, *["--no-browser"] * (not browser))
    assert b"certificate is not trusted" in done.stdout and b"secret" not in done.stdout + done.stderr


def downloaded_chromium():
    """Playwright tells where its headless build lies only by starting it."""
    with sync_playwright() as playwright, playwright.chromium.launch() as browser:
        processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        return psutil.Process(next(one["id"] for one in processes if one["type"] == "browser")).exe()


@pytest.mark.browser
def test_a_remote_browser(site, tmp_path):
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--disable-background-networking"]
    port_file = tmp_path / "DevToolsActivePort"
    with subprocess.Popen(
        [find_chromium() or downloaded_chromium(), *flags, f"--user-data-dir={tmp_path}"],
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as remote:
        try:
            wait_until(lambda: port_file.exists() and "\n" in port_file.read_text())
            address = f"http://127.0.0.1:{port_file.read_text().split()[0]}"
            results = read([site.add("/", shop()), shop().encode()], True, cdp_url=address)
            assert [values(result)["price"] for result in results] == ["46.00"] * 2 and remote.poll() is None
        finally:
            os.killpg(remote.pid, signal.SIGTERM)  # the program may be a script that starts the browser
    with refusing_socket() as held, pytest.raises(PagesightError, match="No browser answers") as raised:
        read([site.url], True, cdp_url=f"ws://127.0.0.1:{held.getsockname()[1]}/?token=secret")
    assert "secret" not in str(raised.value)


def test_which_addresses_are_public():
    """Only classified: nothing connects to them."""
    private = (
        "127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fc00::1"
    )
    private += " ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:a00:1::"
    assert not any(map(guard.Guard().allows, private.split()))
    assert all(map(guard.Guard().allows, ("11.0.0.1", "2600::1", "::ffff:11.0.0.1")))
    assert guard.Guard(["10.1.0.0/16"]).allows("10.1.2.3")


@pytest.fixture
def public():
    """Stands for the internet: the guard is told to let this one loopback address through."""
    server = Site("127.0.0.2")
    yield server
    server.stop()


GUARDED = {"guard": True, "allow_addresses": ["127.0.0.2"], "robots": True}


@either_way
def test_the_guard_refuses_private_addresses_by_every_road(site, public, browser):
    secret = site.add("/", shop())
    reaching = f"""<img src="{secret}"><iframe src="{secret}"></iframe><link rel=preconnect href="{secret}">
    <script>fetch("{secret}"); new WebSocket("{secret.replace("http", "ws")}"); open("{secret}")</script>"""
    urls = [
        secret,
        secret.replace("127.0.0.1", "localhost"),
        public.add("/moved", status=302, headers={"Location": secret}),
    ]
    results = read([*urls, public.add("/", shop(extra=reaching))], browser, **GUARDED)
    assert codes(results) == ["forbidden_address"] * 3 + [None] and site.connections == 0
    if browser:  # without the guard, that page does reach it
        read([f"{public.url}/"], browser)
        assert site.connections > 0


@either_way
def test_the_guard_connects_to_the_address_that_it_checked(public, monkeypatch, browser):
    private, answers = Site("127.0.0.1", public.server_port), iter(["127.0.0.2"])

    async def rebinding(name):
        assert name == "oakum.example"
        return [next(answers, "127.0.0.1")]

    monkeypatch.setattr(guard, "resolve", rebinding)
    public.add("/", shop())
    results = read(
        [f"http://oakum.example:{public.server_port}/"] * 2, browser, host_concurrency=1, **GUARDED | {"robots": False}
    )
    private.stop()
    assert set(codes(results)) == {None, "forbidden_address"} and private.connections == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"proxy": "ann:secret@host"}, "proxy must be like"),
        ({"headers": {"X": "secret\r\nY: 1"}}, "on one line"),
        ({"proxy": "http://ann:secret@host", "guard": True}, "cannot see"),
        ({"host_concurrency": 0}, "at least 1"),
    ],
)
def test_wrong_options(options, cause):
    with pytest.raises(PagesightError, match=cause) as raised:
        Fetching(**options)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("status", [429, 503])
def test_a_robots_txt_that_refuses_forbids_all_pages(site, status):
    site.add("/robots.txt", status=status)
    with Extractor(browser=False, fetching=replace(HASTY, robots=True)) as extractor:
        assert codes([extractor.extract(site.add("/", shop()))]) == ["disallowed"] and site.requests == ["/robots.txt"]


def test_cookies_keep_to_their_host_and_expire(site, tmp_path):
    expiries = {"stale": 1000 * (time.time() - 60), "fresh": 1000 * (time.time() + 600)}
    cookies = [
        {"name": name, "value": "1", "domain": ".shop.test", "expirationDate": at} for name, at in expiries.items()
    ]
    cookies += [{"name": "alone", "value": "1", "domain": "shop.test"}]
    cookies += [{"name": "shared", "value": "1", "domain": "shop.test", "hostOnly": False}]
    (tmp_path / "cookies.json").write_text(json.dumps(cookies))
    site.add("http://shop.test/", status=302, headers={"Location": "http://eu.shop.test/", "Set-Cookie": "set=1"})
    site.add("http://eu.shop.test/", shop())
    with Extractor(
        browser=False, fetching=replace(HASTY, proxy=site.url, cookies=tmp_path / "cookies.json")
    ) as extractor:
        assert extractor.extract("http://shop.test/").error is None
    sent = [sorted(site.headers[f"http://{host}/"]["Cookie"].split("; ")) for host in ("shop.test", "eu.shop.test")]
    assert sent == [["alone=1", "fresh=1", "shared=1"], ["fresh=1", "shared=1"]]


def test_a_crawls_header_stays_behind_when_its_start_redirects(site, other_site, tmp_path):
    other_site.add("/", "<h1>Oakum</h1><a href=/jug>Jug</a>")
    start = site.add("/", status=302, headers={"Location": f"{other_site.url}/"})
    for price in ("$46.00", "$12.00"):  # the second is read again
        other_site.add("/jug", shop(price=price))
        run("crawl", start, "--history", tmp_path / "h.db", "--header=X-Token: secret", "--no-browser", "--host-rate=0")
        assert not any(headers["X-Token"] for headers in other_site.headers.values())
    assert site.headers["/"]["X-Token"] == "secret" and other_site.requests.count("/jug") == 3


@pytest.mark.parametrize(("command", "path"), [("crawl", "/"), ("extract", "/jug")])
def test_a_second_reading_has_the_password(site, tmp_path, command, path):
    start = site.add("/", "<h1>Oakum</h1><a href=/jug>Jug</a>")[:-1].replace("://", "://ann:secret@") + path
    for price in ("$46.00", "$12.00"):
        site.add("/jug", shop(price=price))
        run(command, start, "--history", tmp_path / "h.db", "--no-browser", "--host-rate=0")
    assert site.requests.count("/jug") == 3 and site.headers["/jug"]["Authorization"]


def test_the_service_sends_a_header_only_to_named_hosts(site, other_site):
    assert b"--header-host" in run("serve", "--header=X-Token: secret").stderr
    fetching = replace(HASTY, headers={"X-Token": "secret"}, header_hosts=[site.url.removeprefix("http://")])
    with Extractor(browser=False, fetching=fetching) as extractor:
        assert codes([extractor.extract(one.add("/", shop())) for one in (site, other_site)]) == [None, None]
    assert [one.headers["/"]["X-Token"] for one in (site, other_site)] == ["secret", None]
