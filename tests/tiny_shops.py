"""Serves the tiny shops in `traps`, and compares a crawl of one with what it must give."""

import re
import runpy
from decimal import Decimal
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from _shop import Request, Response

FOLDER = Path(__file__).with_name("traps")
MOST_REQUESTS = 300  # after which a shop refuses, so that a crawl that would never end fails quickly
ASSET = re.compile(r"\.(svg|png|jpg|ico|css|js)$")


class Known(NamedTuple):
    name: str
    needs_a_browser: bool
    has_several_days: bool


def shops():
    for path in sorted(FOLDER.glob("[a-z]*.py")):
        has_several_days = len(runpy.run_path(str(path))["DAYS"]) > 1  # a second reading always uses a browser
        is_scripted = re.search("<script|onclick|<form", path.read_text(encoding="utf-8"))
        yield Known(path.stem, has_several_days or bool(is_scripted), has_several_days)


class TinyShop(ThreadingHTTPServer):
    daemon_threads, request_queue_size = True, 64

    def __init__(self, name=None, *, respond=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.module = runpy.run_path(str(FOLDER / f"{name}.py")) if name else {"respond": respond}
        self.url, self.day, self.requests = f"http://127.0.0.1:{self.server_port}/", 0, []

    def check_requests(self):
        assert len(self.requests) <= self.module.get("MOST_REQUESTS", MOST_REQUESTS - 1), self.requests
        assert not [line for line in self.requests if re.search(self.module.get("NEVER", "$^"), line)]

    def handle_error(self, *_):
        pass  # a browser hangs up on pictures that it no longer needs


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        shop, address = self.server, urlsplit(self.path)
        shop.requests += [f"{self.command} {self.path}"] * (not ASSET.search(address.path))
        form = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        request = Request(
            shop.day,
            self.command,
            address.path,
            *(dict(parse_qsl(pairs, keep_blank_values=True)) for pairs in (address.query, form)),
            {name: cookie.value for name, cookie in SimpleCookie(self.headers["Cookie"] or "").items()},
            f"http://{self.headers['Host']}",
            f"http://localhost:{shop.server_port}",
        )
        answer = shop.module["respond"](request) if len(shop.requests) < MOST_REQUESTS else Response("No", 403)
        self.send(Response(answer) if isinstance(answer, str) else answer or Response("<h1>Not found</h1>", 404))

    def do_POST(self):
        self.do_GET()

    def send(self, response):
        self.send_response(response.status)
        for name, value in {"Content-Type": response.content_type, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body.encode())

    def log_message(self, *_):
        pass


def check_catalogue(records, wanted):
    found = [{name: field and field["value"] for name, field in record["fields"].items()} for record in records]
    assert sorted(str(values["name"]) for values in found) == sorted(wanted)
    for values, record in zip(found, records, strict=True):
        offer = wanted[values["name"]]
        check_offer(values, offer)
        assert not offer.variants or len(record["variants"]) == len(offer.variants), record["variants"]
        for words, of_variant in offer.variants.items():
            (variant,) = (variant for variant in record["variants"] if has_words(variant["name"], words))
            check_offer(variant, of_variant)


def check_offer(values, offer):
    prices = [price and Decimal(price) for price in (values["price"], offer.price)]
    assert (prices[0], values["availability"]) == (prices[1], offer.availability), values["name"]


def check_changes(reported, wanted):
    def tells(report, change):
        is_after = change.after is None or report.after in (
            change.after,
            change.after[0].isdigit() and Decimal(change.after),
        )
        return (
            (report.kind, report.name) == (change.kind, change.name)
            and has_words(report.variant, change.variant)
            and is_after
        )

    assert len(reported) == len(wanted), reported
    assert all(any(tells(report, change) for report in reported) for change in wanted), reported


def has_words(name, words):
    return set(re.findall(r"\w+", words.casefold())) <= set(re.findall(r"\w+", (name or "").casefold()))
