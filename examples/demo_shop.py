"""A made-up pottery shop on this computer, to try a crawl on. It needs only the standard library.

python examples/demo_shop.py [--port 8300] [--day N]

Each day changes a few prices and sells a few things out.
"""

import argparse
import random
from dataclasses import dataclass
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

GLAZES = ("Moss", "Ember", "Slate", "Chalk", "Indigo", "Ochre", "Birch", "Rust", "Fern", "Dune", "Plum", "Frost")
WARES = ("Jug", "Mug", "Bowl")
PAGE_SIZE = 8
STYLE = """body {margin: 0; font: 16px sans-serif} header {display: flex; gap: 32px; padding: 24px 60px}
main {padding: 0 60px} .product {display: flex; gap: 48px} .grid {display: flex; flex-wrap: wrap; gap: 24px; padding: 0}
.card {width: 270px; list-style: none} .product .price {font-size: 24px; font-weight: bold}
button {padding: 14px 50px; background: #234; color: white} footer {padding: 40px 60px}"""


@dataclass
class Product:
    name: str
    category: str
    sku: str
    price: int
    in_stock: bool = True

    @property
    def slug(self):
        return self.name.lower().replace(" ", "-")


class DemoShop(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, port=0, day=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url, self.requests = f"http://127.0.0.1:{self.server_port}", []
        names = [(f"{glaze} Stoneware {ware}", f"{ware.lower()}s") for ware in WARES for glaze in GLAZES]
        self.products = [Product(*named, f"OK-{1000 + n}", 18 + 7 * n % 40) for n, named in enumerate(names)]
        for dice in map(random.Random, range(day)):
            for product in dice.sample(self.products, 4):
                product.price = max(9, product.price + dice.choice((-6, -3, 2, 4)))
            for product in dice.sample(self.products, 2):
                product.in_stock = not product.in_stock

    def answer_visitor(self, path, query, _cookies):
        return self.answer(path, query)

    def answer(self, path, query):
        """The page, or its status and headers with it. None is "not found"."""
        section, _, name = path.strip("/").rpartition("/")
        if section.endswith("products"):
            return next((self.product_page(product) for product in self.products if product.slug == name), None)
        if section == "collections":
            return self.listing_page(name, int(query.get("page", ["1"])[0]))
        if path in ("/", "/about"):
            story = "<p>We have thrown, glazed and fired every piece in our workshop by the river since 1998.</p>"
            return self.page("Handmade pottery" if path == "/" else "About us", f"<h1>Oakum</h1>{story * 6}")
        return None

    def page(self, title, content):
        categories = dict.fromkeys(product.category for product in self.products)
        menu = " ".join(f'<a href="/collections/{name}">{name.title()}</a>' for name in categories)
        return f"""<!DOCTYPE html><html lang="en-US"><head><title>{title} - Oakum</title><style>{STYLE}</style></head>
<body><header><a href="/">Oakum</a><nav>{menu}</nav><a href="/cart" style="margin-left: auto">Cart</a></header>
<main>{content}</main><footer><a href="/about">About us</a> <a href="/logout">Log out</a></footer></body></html>"""

    def product_page(self, product):
        button = "<button>Add to cart</button>" if product.in_stock else "<button disabled>Sold out</button>"
        content = f"""<div class="product"><div>{self.picture(product, 450)}</div><div><h1>{product.name}</h1>
<p class="price">${product.price}.00</p><p>SKU: {product.sku}</p>{button}
<p>Thrown by hand from local clay, and safe in the dishwasher.</p></div></div>"""
        return self.page(product.name, content)

    def listing_page(self, category, number):
        products = [product for product in self.products if product.category == category]
        cards = "".join(map(self.card, products[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]))
        content = f"""<h1>{category.title()}</h1><p>Sort by <a href="?sort=price">price</a></p>
<ul class="grid">{cards}</ul>{self.pager(number, has_more=number * PAGE_SIZE < len(products))}"""
        return self.page(category.title(), content) if products else None

    def card(self, product):
        link = f"/collections/{product.category}/products/{product.slug}"
        action = f'<a href="/cart/add?sku={product.sku}">Add to cart</a>' if product.in_stock else "<p>Sold out</p>"
        return f"""<li class="card"><a href="{link}">{self.picture(product, 270)}<h3>{product.name}</h3></a>
<p class="price">${product.price}.00</p>{action}</li>"""

    def pager(self, number, has_more):
        back = f'<a href="?page={number - 1}">Previous</a>' if number > 1 else ""
        onward = f'<a href="?page={number + 1}">Next</a>' if has_more else ""
        return f'<nav class="pagination">{back} <span class="current">{number}</span> {onward}</nav>'

    def picture(self, product, size):
        return f'<img src="/pictures/{product.sku}.jpg" width="{size}" height="{size}" alt="{product.name}">'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        address = urlsplit(self.path)
        cookies = {name: cookie.value for name, cookie in SimpleCookie(self.headers["Cookie"] or "").items()}
        answer = self.server.answer_visitor(address.path, parse_qs(address.query), cookies)
        answer = answer or (404, {}, "<h1>Not found</h1>")
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8300)
    parser.add_argument("--day", type=int, default=0)
    with DemoShop(**vars(parser.parse_args())) as shop:
        print(f"The shop is at {shop.url}/", flush=True)
        shop.serve_forever()
