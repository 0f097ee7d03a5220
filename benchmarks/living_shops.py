"""Copies of real shops whose products can change, and a receiver of alerts, on loopback."""

import json
import mimetypes
import random
import re
import threading
import time
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

SHOPIFY_PRICES = re.compile(  # in JSON-LD, in a meta tag, in microdata, on the page, and in the drop-down
    r'("price" ?: ?"|og:price:amount" content="|itemprop="price" content="|(?<=\d">)\s+\$|Default Title - \$)[\d.]+'
)
NOT_FOUND = "<title>404 Not Found</title><h1>Page not found</h1><p><a href='/'>Continue shopping</a></p>"
OOPS = "<title>Error</title><h1>Oops, something went wrong</h1><p><a href='/'>Continue shopping</a></p>"
CAPTCHA = "<title>Just a moment</title><h1>Verify you are human</h1>"
APOLOGY = "<p>Sorry, that item is no longer available.</p>"
ODD_NOTICE = "Resting for a while"
RENAMED = "-renamed"


@dataclass(eq=False)
class Product:
    paths: list[str]
    first_name: str
    first_price: Decimal
    prices: list[Decimal] = field(default_factory=list)  # since the first
    name: str | None = None
    stock: str = "InStock"
    removal: str | None = None
    is_replaced: bool = False  # by another product at its address
    has_moved: bool = False
    has_an_odd_notice: bool = False

    @property
    def price(self):
        return self.prices[-1] if self.prices else self.first_price


class Server(ThreadingHTTPServer):
    daemon_threads, request_queue_size = True, 64

    def __init__(self, host, handler):
        super().__init__((host, 0), handler)
        self.url = f"http://{host}:{self.server_port}/"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        pass  # a killed crawl hangs up


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if answer := self.server.answer(page_of(self.path)):
            self.send(*answer)

    def do_POST(self):
        self.send(self.server.take(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]), "")

    def send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Receiver(Server):
    def __init__(self):
        super().__init__("127.0.0.1", Handler)
        self.address, self.messages = self.url.replace("http", "json"), []
        self.is_down, self.refused, self.delay = False, (), 0

    def take(self, message):
        if self.is_down or any(words in message for words in self.refused):
            return 500
        self.messages.append(message)
        time.sleep(self.delay)
        return 200


class LivingShop(Server):
    def __init__(self, folder, host):
        super().__init__(host, Handler)
        known = json.loads((folder / "products.json").read_bytes())
        self.site, self.is_shopify = folder / "site", known["platform"] == "shopify"
        self.all_paths = {path: paths[0] for paths in known["products"].values() for path in paths}
        found = (self._product(paths, known["values"].get(paths[0], {})) for paths in known["products"].values())
        self.products = list(filter(None, found))  # those that can be changed
        self.trouble, self.day, self.served, self.is_redesigned = None, 0, 0, False

    def first_path(self, url):
        return self.all_paths.get(page_of(url).replace(RENAMED, ""), url)

    def address_of(self, product):
        return self.url + quote(product.paths[0].removesuffix("index.html"))

    def answer(self, asked):
        path, self.served = asked.replace(RENAMED, ""), self.served + 1
        product = next((product for product in self.products if path in product.paths), None)
        is_hit = path in self.all_paths and random.Random(f"{self.day} {self.all_paths[path]}").random() < 0.2
        if self.trouble == "resets" and is_hit:
            return None
        if self.trouble == "outage" or (self.trouble == "blocks" and self.served > 20):
            return 503 if self.trouble == "outage" else 403, "<h1>Sorry</h1>"
        if self.trouble in ("captchas", "oops") and is_hit:
            return 200, OOPS if self.trouble == "oops" else CAPTCHA
        if not (self.site / path).is_file() or (self.trouble == "not found" and path in self.all_paths):
            return 404, NOT_FOUND
        if product and product.removal:
            return self._removed(product.removal)
        if product and product.has_moved and asked == path:
            moved = re.sub(r"(/index)?\.html$", rf"{RENAMED}\g<0>", path).removesuffix("index.html")
            return 301, "", {"Location": f"/{quote(moved)}"}
        if not path.endswith(".html"):
            return 200, self._read(path), {"Content-Type": mimetypes.guess_type(path)[0] or "text/css"}
        return 200, self._in_todays_look(self._as_it_is(product, path) if product else self._read(path))

    def _read(self, path):
        return (self.site / path).read_text("utf-8", "replace")

    def _product(self, paths, values):
        """Only one that is in stock, and has one price that is plain to see."""
        html, price = self._read(paths[0]), values.get("price")
        has_no_separators = str(price).isdecimal() and int(price) < 1000
        is_plain = "Default Title - $" in html if self.is_shopify else has_no_separators and "<select" not in html
        is_for_sale = price and values.get("availability", "InStock") == "InStock"
        return Product(paths, values["name"], Decimal(price)) if is_plain and is_for_sale else None

    def _removed(self, way):
        if way == "apology":
            listing = re.sub(r"(?s)<h1.*?</h1>", "", self._read("index.html"))
            return 200, re.sub(r"<body[^>]*>", rf"\g<0>{APOLOGY}", listing).replace("<head>", '<head><base href="/">')
        return (301, "", {"Location": "/"}) if way == "redirect" else (200 if way == "page" else int(way), NOT_FOUND)

    def _as_it_is(self, product, path):
        html = self._read(path)
        if product.name:
            html = html.replace(product.first_name, escape(product.name))
        if product.is_replaced:
            html = re.sub(r"\.(jpe?g|png|webp)", r"-another\g<0>", html, flags=re.IGNORECASE)
            html = re.sub(r"(?<=>)[a-z]+-\d+(?=<)", r"z\g<0>", html)  # its code
        if product.has_an_odd_notice:
            html = html.replace("</h1>", f'</h1><p class="state">{ODD_NOTICE}</p>', 1)
        if not self.is_shopify:
            return re.sub(rf"(?<![\w.,/#-]){product.first_price}(?![\w%/-])", str(product.price), html)
        head, mark, rest = html.partition('id="AddToCartText">')  # what follows is about other products
        head = SHOPIFY_PRICES.sub(rf"\g<1>{product.price:.2f}", head).replace("/InStock", f"/{product.stock}")
        if product.stock == "OutOfStock":
            head = head.replace('id="AddToCart"', 'id="AddToCart" disabled')
            rest = rest.replace("Add to Cart", "Sold Out", 1)
        return head + mark + rest

    def _in_todays_look(self, html):
        if self.trouble == "currency":
            html = re.sub(r"\$|&#0?36;", "€", html).replace("USD", "EUR")
        if self.is_redesigned:
            html = re.sub(r'(<div[^>]* class=")', r"\1fresh ", html)
            html = re.sub(r"(?s)<h1.*?</h1>", r'<section class="headline">\g<0></section>', html)
        return html


def page_of(url):
    path = unquote(urlsplit(url).path)
    return (path + "index.html" * path.endswith("/")).lstrip("/")
