"""The HTTP service with its playground, and the MCP server, each as a real process."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect
from support import COMMAND, DEMO, Site, archive, browsers, is_alive, serving, shop, wait_until

OWN_SHOP = ["--allow-address=127.0.0.2", "--host-rate=0", "--host-concurrency=8", "--retries=0"]


@pytest.fixture(scope="module")
def public():
    server = Site("127.0.0.2")
    server.add("/", shop())
    yield server
    server.stop()


@pytest.fixture(scope="module")
def service():
    with (
        serving("serve", *OWN_SHOP, "--queue=3", "--max-body=1") as (url, _),
        httpx2.Client(base_url=url, timeout=60) as client,
    ):
        yield client


def price(response):
    assert response.status_code == 200, response.text
    return response.json()["fields"]["price"]["value"]


def test_a_url_html_or_an_upload(service, public):
    declared = shop("Théière", head="<meta charset=koi8-r>")
    from_html = service.post("/extract", json={"html": declared, "url": "https://oakum.example/a"})
    assert [from_html.json()["fields"][name]["value"] for name in ("name", "image")] == [
        "Théière",
        "https://oakum.example/bowl.jpg",
    ]
    for request in (
        {"json": {"url": public.url}},
        {"files": {"file": ("bowl.mhtml", archive(shop()))}},
        {"content": shop(), "headers": {"Content-Type": "text/html"}},
    ):
        assert price(service.post("/extract", **request)) == "46.00"
    assert price(service.get("/extract", params={"url": public.url})) == "46.00"
    watched = service.get("/extract", params={"url": public.url, "fields": "price,sku"})
    assert watched.json() == {"price": "46.00", "sku": None}


def test_chosen_fields_and_other_forms(service, public):
    watched = service.get("/extract", params={"url": public.url, "fields": "price,variants,page_type"}).json()
    assert watched == {"price": "46.00", "variants": [], "page_type": "product"}
    assert service.get("/extract", params={"url": public.url, "schema": "zyte"}).json()["price"] == "46.00"
    row = service.post("/extract", json={"url": public.url, "schema": "row", "fields": ["price"]}).json()
    assert (row["price"], "name" in row, row["fetched_time"][:19]) == ("46.00", False, row["fetched_at"][:19])
    assert service.get("/extract", params={"url": public.url, "fields": "colour"}).status_code == 422


def test_wrong_requests_and_failed_pages(service, public, site):
    def outcome(**body):
        response = service.post("/extract", json=body)
        return response.status_code, (response.json().get("error") or {}).get("code")

    assert outcome() == outcome(address="a") == outcome(html="<p>", base_url="a") == (422, None)
    assert outcome(url=DEMO.as_uri()) == outcome(url=site.add("/", shop())) == (403, "forbidden_address")
    assert (outcome(url=str(DEMO)), outcome(url="-"), site.connections) == ((422, "bad_url"), (422, "bad_url"), 0)
    assert outcome(url=public.add("/ban", "<h1>Access denied</h1>")) == (502, "blocked")
    for headers in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
        assert service.post("/extract", json={"html": shop()}, headers=headers).status_code == 403
    large = b"<p>".ljust(2**20 + 1)
    assert [service.post("/extract", content=body).status_code for body in (large, iter([large]))] == [413, 413]


def test_a_full_queue_says_when_to_come_back(service, public):
    slow = public.add("/slow", shop(), delay=3)
    with ThreadPoolExecutor() as pool:
        held = [pool.submit(service.get, "/extract", params={"url": slow}) for _ in range(3)]
        wait_until(lambda: "pagesight_in_progress 3.0" in service.get("/metrics").text)
        refused = service.get("/extract", params={"url": public.url})
        assert (refused.status_code, refused.headers["Retry-After"], service.get("/healthz").status_code) == (
            429,
            "1",
            200,
        )
        assert [price(entry.result()) for entry in held] == ["46.00"] * 3
    assert 'pagesight_requests_total{status="429"} 1.0' in service.get("/metrics").text


def test_readiness_and_openapi(service):
    assert service.get("/readyz").json() == {"status": "ready"}
    described = service.get("/openapi.json").json()
    assert described["paths"]["/extract"].keys() == {"get", "post"}
    record = service.post("/extract", json={"html": shop()}).json()
    assert set(described["components"]["schemas"]["Record"]["required"]) <= record.keys()


@pytest.mark.browser
def test_an_api_key_and_a_clean_shutdown(public):
    with serving("serve", *OWN_SHOP, "--api-key=sesame") as (url, process), ThreadPoolExecutor() as pool:
        assert url.startswith("http://127.0.0.1:")
        assert [httpx2.get(f"{url}/{path}").status_code for path in ("extract", "metrics", "healthz")] == [
            401,
            401,
            200,
        ]
        asked = {"params": {"url": public.add("/last", shop(), delay=1)}, "headers": {"Authorization": "Bearer sesame"}}
        under_way = pool.submit(httpx2.get, f"{url}/extract", timeout=60, **asked)
        wait_until(lambda: "/last" in public.requests)
        started = browsers(process.pid)
        process.terminate()
        assert (price(under_way.result()), process.wait(30)) == ("46.00", 0)
        assert started and not any(map(is_alive, started))


def test_the_playground(service, public, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(url := str(service.base_url))
    page.get_by_label("A product page's address").fill(public.add("/odd", shop("Walnut &lt;img src=x&gt; Bowl")))
    page.keyboard.press("Enter")
    expect(page.locator("#fields")).to_contain_text("Walnut <img src=x> Bowl", timeout=30_000)
    expect(page.locator("#screenshot")).to_have_js_property("naturalWidth", 1366)

    dropped = page.evaluate_handle(
        "html => { const entry = new DataTransfer(); entry.items.add(new File([html], 'a.html')); return entry }",
        shop(price="$7.00"),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#fields")).to_contain_text("7.00", timeout=30_000)
    page.get_by_role("button", name="Copy JSON").click()
    assert json.loads(page.evaluate("navigator.clipboard.readText()"))["fields"]["price"]["value"] == "7.00"
    page.set_input_files("#file", {"name": "a.html", "mimeType": "text/html", "buffer": b"%PDF-1"})
    expect(page.get_by_role("status")).to_contain_text("not_html")
    assert {entry[: len(url)] for entry in requests if not entry.startswith("data:")} == {url}


def test_mcp_with_the_sdks_client(public, site):
    async def converse():
        async with Client(StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *OWN_SHOP])) as client:
            asked = [{"url": public.url}, {"html": shop()}, {"url": site.add("/", shop())}, {"url": str(DEMO)}]
            return (await client.list_tools()).tools, [await client.call_tool("extract", entry) for entry in asked]

    with ThreadPoolExecutor() as pool:
        [tool], (fetched, given, private, file) = pool.submit(asyncio.run, converse()).result()
    assert "fields" in tool.output_schema["properties"]
    for result in (fetched, given):
        fields = result.structured_content["fields"]
        assert (fields["price"]["value"], fields["add_to_cart"]["selector"]) == ("46.00", "button")
    assert private.is_error and "forbidden_address" in private.content[0].text and site.connections == 0
    assert file.is_error and "bad_url" in file.content[0].text
