"""A daily crawl asks only whether a page has changed, where the shop can tell."""

import zlib
from contextlib import contextmanager

from shops import Shop, running
from support import invoke, read_lines

from examples.demo_shop import Handler
from pagesight import changes


class Validating(Handler):
    def send_response(self, status):
        self.server.statuses.append(status)
        super().send_response(status)

    def do_GET(self):
        shop = self.server
        product = next((product for product in shop.products if shop.path_of(product) == self.path), None)
        if not product:
            return super().do_GET()
        page = shop.product_page(product)
        tag = f'"{zlib.crc32((page if shop.is_honest else product.sku).encode())}"'
        has_changed = self.headers["If-None-Match"] != tag
        shop.overrides[self.path] = (200 if has_changed else 304, {"ETag": tag}, page * has_changed)
        return super().do_GET()


class Unpriced(Shop):
    """Its cards tell nothing of prices."""

    def card(self, product):
        return super().card(product).replace(f"${product.price}.00", "")


@contextmanager
def validating(shop, *, is_honest):
    shop.RequestHandlerClass, shop.is_honest, shop.statuses = Validating, is_honest, []
    with running(shop):
        yield shop


def crawl(shop, folder):
    shop.statuses.clear()
    options = ["--host-rate=0", "--no-browser", "-j1", "-o", folder / "out.jsonl"]
    invoke("crawl", shop.url, "--history", folder / "shop.db", *options)
    return {record["url"]: record["fields"] for record in read_lines(folder / "out.jsonl")}


def new_prices(folder):
    return {change.name: change.after for change in changes(folder / "shop.db")}


def test_unchanged_pages_give_their_records_without_being_sent(tmp_path):
    with validating(Unpriced(), is_honest=True) as shop:
        first = crawl(shop, tmp_path)
        (changed := shop.products[5]).price += 1
        second = crawl(shop, tmp_path)
    assert new_prices(tmp_path) == {changed.name: changed.price}
    assert shop.statuses.count(304) >= 0.8 * len(shop.products)
    differing = [url for url in first if first[url]["price"]["value"] != second[url]["price"]["value"]]
    assert differing == [shop.url + shop.path_of(changed)]


def test_an_audit_finds_out_a_shop_whose_304_means_nothing(tmp_path):
    with validating(Unpriced(), is_honest=False) as shop:
        crawl(shop, tmp_path)
        for product in shop.products:
            product.price += 1
        crawl(shop, tmp_path)
        assert new_prices(tmp_path) == {product.name: product.price for product in shop.products}

        (changed := shop.products[5]).price += 1
        crawl(shop, tmp_path)
    assert new_prices(tmp_path) == {changed.name: changed.price} and 304 not in shop.statuses


def test_a_card_with_another_price_has_its_page_read(tmp_path):
    with validating(Shop(), is_honest=False) as shop:
        crawl(shop, tmp_path)
        (changed := shop.products[5]).price += 1
        crawl(shop, tmp_path)
        assert new_prices(tmp_path) == {changed.name: changed.price}
        crawl(shop, tmp_path)
    assert 304 not in shop.statuses
