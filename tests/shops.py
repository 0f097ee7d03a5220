"""Whole shops on loopback: the demo shop, and others that are hard in one way each."""

import json
import threading
from contextlib import contextmanager

from examples.demo_shop import PAGE_SIZE, DemoShop


class Shop(DemoShop):
    """`overrides` has answers for single paths."""

    request_queue_size = 64

    def __init__(self, port=0):
        super().__init__(port)
        self.overrides = {}

    def answer(self, path, query):
        return self.overrides[path] if path in self.overrides else super().answer(path, query)

    def path_of(self, product):
        return f"/collections/{product.category}/products/{product.slug}"

    def handle_error(self, *_):
        pass  # a killed crawl hangs up


class Scripted(Shop):
    """Each page is an empty shell that a script fills."""

    def page(self, title, content):
        whole = json.dumps(super().page(title, content)).replace("</", "<\\/")
        fill = f"setTimeout(() => document.documentElement.innerHTML = {whole}, 20)"
        return f'<!DOCTYPE html><html lang="en"><title>Oakum</title><div id="app"></div><script>{fill}</script>'


class EndlessFilters(Shop):
    """Any list can be narrowed for ever, by parameters and by paths that no word gives away, and so can a calendar."""

    def answer(self, path, query):
        if path.startswith("/events/"):
            return self.page("Events", f'<h1>Events</h1><a href="/events/{int(path[8:]) + 1}">Later</a>')
        steps = path.split("/")
        if steps[1] != "collections" or "products" in steps:
            return super().answer(path, query)
        chosen = "".join(f"{key}=1&" for key in query if key != "page")
        links = [f"?{chosen}k{len(query)}x{n}=1" for n in range(5)] + [f"{path}/tone-{n}" for n in range(5)]
        choices = "".join(f'<a href="{link}">Choice</a> ' for link in [*links, "/events/1"])
        return self.listing_page(steps[2], int(query.get("page", ["1"])[0])).replace("</h1>", f"</h1><p>{choices}</p>")


class Growing(Shop):
    """Lists have no further pages. They grow when `trigger` says so."""

    trigger = "addEventListener('scroll', () => innerHeight + scrollY > document.body.offsetHeight - 300 && more())"
    control = '<div style="height: 600px"></div>'

    def listing_page(self, category, number):
        later = [self.card(product) for product in self.products if product.category == category][PAGE_SIZE:]
        script = f"""<script>const later = {json.dumps(later)};
function more() {{
  document.querySelector('.grid').insertAdjacentHTML('beforeend', later.splice(0, 2).join(''));
  if (!later.length) document.querySelector('.load-more')?.remove();
}}
{self.trigger}</script>"""
        return super().listing_page(category, 1).replace("</main>", f"</main>{script}")

    def pager(self, number, has_more):
        return self.control


class LoadMore(Growing):
    trigger = ""
    control = '<button class="load-more" onclick="more()">Load more</button>'


@contextmanager
def running(shop):
    threading.Thread(target=shop.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield shop
    finally:
        shop.shutdown()
        shop.server_close()
