"""Pages, archives and a web server for the tests."""

import base64
import json
import quopri
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from pagesight import Extractor, Fetching, PagesightError
from pagesight.frontends.cli import app

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "examples" / "shop.html"
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "pagesight"]
HASTY = Fetching(robots=False, host_rate=0, host_concurrency=8, retries=0)


def shop(
    name="Walnut Salad Bowl",
    price="$46.00",
    *,
    head="",
    extra="",
    lang="en",
    image='src="/bowl.jpg"',
    button="Add to cart",
):
    return f"""<!DOCTYPE html>
<html lang="{lang}"><head><title>{name} - Oakum</title>{head}
<style>body {{margin: 0; font: 16px sans-serif}} header, main {{display: flex; gap: 40px; padding: 24px 60px}}
#price {{font-size: 24px; font-weight: bold}}
button {{padding: 14px 50px; background: #234; color: white}}</style></head>
<body>
<header><a href="/">Oakum</a><a href="/kitchen">Kitchen</a><a href="/cart" style="margin-left: auto">Cart</a></header>
<main><div><img {image} width="450" height="450" alt=""></div>
<div><h1>{name}</h1><p id="price">{price}</p><button>{button}</button>
<p>Turned from one piece of wood and finished with oil.</p>{extra}</div></main>
</body></html>"""


def archive(html, url="https://oakum.example/bowl", css=None):
    parts = [
        ("text/html; charset=utf-8", url, html),
        *([("text/css", "https://oakum.example/look.css", css)] if css else []),
    ]
    lines = [
        "From: <Saved by Blink>",
        f"Snapshot-Content-Location: {url}",
        "MIME-Version: 1.0",
        'Content-Type: multipart/related;\n\ttype="text/html";\n\tboundary="--part--"\n',
    ]
    for kind, location, content in parts:
        lines += ["----part--", f"Content-Type: {kind}", "Content-Transfer-Encoding: quoted-printable"]
        lines += [f"Content-Location: {location}\n", quopri.encodestring(content.encode()).decode()]
    return "\n".join([*lines, "----part----\n"]).replace("\n", "\r\n").encode()


def write_labels(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def by_id(tree, name):
    return next(node for node, attributes in enumerate(tree.attributes) if attributes.get("id") == name)


def cases():
    """Each hard page's name and its right values."""
    return json.loads((CASES / "expected.json").read_bytes()).items()


def outcome(result, names):
    """The values of these fields, among which `error` is the error's code."""
    found = {name: field and str(field.value) for name, field in result.fields.items()}
    assert "error" in names or result.error is None
    return {name: result.error and result.error.code if name == "error" else found.get(name) for name in names}


def marked(**product):
    return json_ld({"@type": "Product", "name": "Walnut Salad Bowl", **product})


def json_ld(item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def values(result):
    assert result.error is None
    return {name: field and str(field.value) for name, field in result.fields.items()}


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=300, **options)


def invoke(*arguments):
    """The command's output, from this process: a new one takes ten seconds to import PyTorch and Transformers."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def shipped(load):
    """For what needs an encoder from the model hub."""
    try:
        return load()
    except PagesightError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the model hub cannot be reached")


def browsers(parent=None):
    found = []
    for process in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] if "chrom" in process.name().lower() else []
    return found


def assert_a_stuck_worker_is_ended(model):
    """Its page times out. A stopped process stands for one that is stuck, whatever in."""
    others = set(psutil.Process().children())
    with Extractor(model, browser=False, jobs=1, timeout=3) as extractor:
        assert extractor.extract(shop().encode()).error is None
        (worker,) = set(psutil.Process().children()) - others
        worker.suspend()
        assert extractor.extract(shop().encode()).error.code == "timeout" and not is_alive(worker)
        assert extractor.extract(shop().encode()).error is None


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@contextmanager
def serving(*arguments):
    """Runs a command that listens on a free port. Gives its address and its process."""
    with subprocess.Popen([*COMMAND, *map(str, arguments), "--port=0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr.readline()
            assert said.startswith("Listening at "), said + process.stderr.read()
            threading.Thread(target=lambda: sys.stderr.writelines(process.stderr), daemon=True).start()
            yield said.split()[-1], process
        finally:
            process.terminate()


class Site(ThreadingHTTPServer):
    """Serves what a test adds, and records every connection and request. With `tls`, it is a proxy that opens TLS."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, address="127.0.0.1", port=0):
        super().__init__((address, port), _Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.routes, self.later, self.requests, self.times, self.headers = {}, {}, [], [], {}
        self.connections = self.most_at_once = 0
        self.waiting, self.tls, self.password = set(), None, None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, body="", *, status=200, kind="text/html; charset=utf-8", delay=0, headers=(), then=None):
        """`then` is the page from the second request on."""
        self.routes[path] = (body.encode() if isinstance(body, str) else body, status, kind, delay, dict(headers))
        if then:
            self.later[path] = then
        return self.url + path

    def times_of(self, path):
        return [moment for requested, moment in zip(self.requests, self.times, strict=True) if requested == path]

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        pass  # the browser hangs up on slow and oversized answers

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append(self.path)
        site.times.append(time.monotonic())
        site.headers[self.path] = self.headers
        body, status, kind, delay, headers = site.routes.get(self.path, (b"", 404, "text/html", 0, {}))
        if self.path in site.later:
            site.add(self.path, site.later.pop(self.path))
        if callable(body):
            body = body(self.rfile.read(int(self.headers.get("Content-Length", 0)))).encode()
        site.waiting.add(self)
        site.most_at_once = max(site.most_at_once, len(site.waiting))
        site.closing.wait(delay)
        site.waiting.remove(self)
        self.answer(status, {"Content-Type": kind, "Content-Length": len(body), **headers})
        self.wfile.write(body)

    do_POST = do_GET

    def do_CONNECT(self):
        if self.headers["Proxy-Authorization"] != f"Basic {base64.b64encode(self.server.password.encode()).decode()}":
            return self.answer(407, {"Proxy-Authenticate": 'Basic realm="test"', "Content-Length": 0})
        self.answer(200, {})
        with self.server.tls.wrap_socket(self.connection, server_side=True) as opened:
            _Handler(opened, self.client_address, self.server)

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def refusing_socket():
    """Holds a port on which nothing listens."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held
