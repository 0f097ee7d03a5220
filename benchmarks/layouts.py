"""How far the records that layouts give agree with the model's, on copies of whole shops.

Usage: python benchmarks/layouts.py SHOP..., where each is a folder with its pages in `site`.
"""

import sys
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pagesight import Extractor, Fetching
from pagesight.crawling.scope import Scope
from pagesight.record.schema import FieldType
from pagesight.training.datasets.labels import Truth
from pagesight.training.datasets.scoring import RIGHT_ENOUGH, member_f1


class Files(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "text/html; charset=utf-8" if path.endswith((".html", "/")) else "text/css"

    def list_directory(self, _):
        self.send_error(404)

    def log_message(self, *_):
        pass


def readings(engine, shop):
    """Each product that a layout has read, with the model's reading of the same page and style sheets."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=shop / "site")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        scheduler = engine.scheduler(Scope.of(f"http://127.0.0.1:{server.server_port}/"))
        found = [result for result in engine.crawl(scheduler) if result.layout]
        yield from zip(
            found, engine.read_again([one.url for one in found], scheduler.named, scheduler.second_opinion), strict=True
        )
        server.shutdown()


def is_near(spec, first, second):
    """As a list or a long text is scored against its label."""
    if not (first and second and spec.has_members):
        return False
    members = [second] if spec.type == FieldType.LONG_TEXT else second
    return member_f1(spec.type, first, Truth(members=tuple(members))) >= RIGHT_ENOUGH


if __name__ == "__main__":
    pages, same, near = 0, Counter(), Counter()
    with Extractor(browser=False, fetching=Fetching(host_rate=0)) as extractor:
        schema = extractor.engine.schema
        for shop in map(Path, sys.argv[1:]):
            for pair in readings(extractor.engine, shop):
                pages += 1
                for name, spec in schema.items():
                    first, second = (result.fields.get(name) and result.fields[name].value for result in pair)
                    same[name] += first == second
                    near[name] += first == second or is_near(spec, first, second)
    print(f"{pages} products were read by layouts. The share that is the same, and that has an F1 of {RIGHT_ENOUGH}:")
    for name in schema:
        print(f"{name:15} {same[name] / pages:.3f} {near[name] / pages:.3f}")
