import csv
import subprocess
import sys

import pytest
from support import ROOT, read_lines, shop

from pagesight.page.browser.chromium import find_chromium

PLAIN = """
import scrapy
from pagesight.scrapy import Pagesight

class Spider(scrapy.Spider):
    name = "plain"

    async def start(self):
        self.pagesight = Pagesight(self.crawler)
        for url in %r:
            yield scrapy.Request(url)

    async def parse(self, response):
        yield self.pagesight.item(await self.pagesight.extract(response))
"""
RENDERING = """
import scrapy
from scrapy_playwright.page import PageMethod
from pagesight.scrapy import Pagesight

class Spider(scrapy.Spider):
    name = "rendering"
    custom_settings = {
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": %r},
    }

    async def start(self):
        self.pagesight = Pagesight(self.crawler)
        reading = PageMethod(self.pagesight.extract_page)
        meta = {"playwright": True, "playwright_page_methods": [reading]}
        yield scrapy.Request(self.url, meta=meta, cb_kwargs={"reading": reading})
        yield scrapy.Request(self.url + "?again", meta={"playwright": True, "playwright_include_page": True})

    async def parse(self, response, reading=None):
        yield (reading.result if reading else await self.pagesight.extract(response)).to_dict()
"""


def crawl(spider, tmp_path, *arguments):
    command = [sys.executable, "-m", "scrapy", "runspider", spider, "-O", tmp_path / "out.jsonl", *arguments]
    done = subprocess.run([*command, "-s", "TELNETCONSOLE_ENABLED=0"], capture_output=True, timeout=120)
    assert b"ERROR" not in done.stderr, done.stderr.decode()
    return read_lines(tmp_path / "out.jsonl"), done.stderr


def test_the_example_spider_crawls_a_shop(site, tmp_path):
    site.add("/jug", shop("Théière", "12,00 €").encode("cp1252"), kind="text/html; charset=iso-8859-1")
    site.add("/bowl", shop())
    site.add("/ban", "<h1>Access denied</h1>")
    start = site.add("/", "<h1>Oakum</h1><a href=/jug>Jug</a><a href=/bowl>Bowl</a><a href=/ban>More</a>")
    records, log = crawl(ROOT / "examples" / "spider.py", tmp_path, "-a", f"start={start}")
    assert {
        record["url"]: (record["fields"]["name"]["value"], record["fields"]["price"]["value"]) for record in records
    } == {
        f"{site.url}/jug": ("Théière", "12.00"),
        f"{site.url}/bowl": ("Walnut Salad Bowl", "46.00"),
    }
    assert f"1 page failed with blocked, such as {site.url}/ban".encode() in log


def test_odd_headers_encodings_and_files(site, tmp_path):
    misdeclared = shop("信楽焼の急須", "4,600円", head='<meta charset="iso-8859-1">', lang="ja").encode("cp932")
    urls = [
        site.add("/a", shop(), headers={"X-Shop": "Théière"}),
        site.add("/b", misdeclared, kind="text/html; charset=cp932"),
        site.add("/c", b"%PDF-1.7\n" + bytes(range(256)), kind="application/pdf"),
    ]
    (tmp_path / "spider.py").write_text(PLAIN % urls)
    records, _ = crawl(tmp_path / "spider.py", tmp_path)
    latin, japanese, pdf = sorted(records, key=lambda record: record["source"])
    assert [record["fields"]["name"]["value"] for record in (latin, japanese)] == ["Walnut Salad Bowl", "信楽焼の急須"]
    assert pdf["error"]["code"] == "not_html"


def test_the_spider_chooses_links_and_learns_layouts_as_the_command_does(whole_shop, tmp_path):
    for product in whole_shop.products:
        page = whole_shop.product_page(product).replace("</head>", '<link rel="stylesheet" href="/look.css"></head>')
        whole_shop.overrides[whole_shop.path_of(product)] = page.replace('"price">', '"price"><i class="f">$99.00</i> ')
    whole_shop.overrides["/look.css"] = 200, {"Content-Type": "text/css"}, ".f {text-decoration: line-through}"
    records, _ = crawl(ROOT / "examples" / "spider.py", tmp_path, "-a", f"start={whole_shop.url}")
    assert {record["fields"]["regular_price"]["value"] for record in records} == {"99.00"}
    assert whole_shop.requests.count("/look.css") == 1 and sum(bool(record["layout"]) for record in records) >= 15
    assert sorted(record["fields"]["name"]["value"] for record in records) == sorted(
        one.name for one in whole_shop.products
    )
    assert not [path for path in whole_shop.requests if "cart" in path or "sort" in path]


@pytest.mark.browser
def test_a_scrapy_playwright_page(site, tmp_path):
    (tmp_path / "spider.py").write_text(RENDERING % find_chromium())
    for path in ("/", "/?again"):
        site.add(path, shop(price="", extra="<script>price.textContent = '$12.00'</script>"))
    records, _ = crawl(tmp_path / "spider.py", tmp_path, "-a", f"url={site.url}/")
    assert [(record["fields"]["price"]["value"], len(record["fields"]["price"]["box"])) for record in records] == [
        ("12.00", 4)
    ] * 2


def test_a_csv_feed_has_a_column_for_each_field(site, tmp_path):
    start = site.add("/", shop("=1+1 Salad Bowl"))
    command = ["runspider", ROOT / "examples" / "spider.py", "-O", tmp_path / "out.csv", "-a", f"start={start}"]
    subprocess.run(
        [sys.executable, "-m", "scrapy", *command, "-s", "TELNETCONSOLE_ENABLED=0"], capture_output=True, check=True
    )
    [row] = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert (row["name"], row["price"], row["page_type"]) == ("'=1+1 Salad Bowl", "46.00", "product")


def test_the_spider_keeps_robots_txt_and_a_password_to_itself(site, other_site, tmp_path):
    site.add("/robots.txt", "User-agent: pagesight\nDisallow: /bowl\nCrawl-delay: 0.5", kind="text/plain")
    other_site.add("/robots.txt", status=503)
    for path in ("/jug", "/mug", "/bowl"):
        site.add(path, shop(f"Walnut {path[1:]}"))
    start = site.add("/", "<h1>Oakum</h1><a href=/jug>Jug</a><a href=/mug>Mug</a><a href=/bowl>Bowl</a>")
    starts = f"start={start.replace('://', '://ann:secret@')} {other_site.add('/', shop())}"
    records, log = crawl(ROOT / "examples" / "spider.py", tmp_path, "-a", starts, "-s", "RETRY_ENABLED=0")
    assert len(records) == 2 and "/bowl" not in site.requests and other_site.requests == ["/robots.txt"]
    assert abs(site.times_of("/jug")[0] - site.times_of("/mug")[0]) > 0.4 and site.headers["/jug"]["Authorization"]
    assert b"secret" not in log and b"'finish_reason': 'incomplete'" in log
