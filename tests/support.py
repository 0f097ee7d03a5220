"""Pages, archives and a web server for the tests."""

import json
import quopri
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from pagesight import PagesightError

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "examples" / "shop.html"
COMMAND = [sys.executable, "-m", "pagesight"]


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


def values(result):
    assert result.error is None
    return {name: field and str(field.value) for name, field in result.fields.items()}


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=300, **options)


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


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class Site(ThreadingHTTPServer):
    """Serves what a test adds, and records every connection and request."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests, self.connections = {}, [], 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, body="", *, status=200, kind="text/html; charset=utf-8", delay=0, headers=()):
        self.routes[path] = (body.encode() if isinstance(body, str) else body, status, kind, delay, dict(headers))
        return self.url + path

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
        self.server.requests.append(self.path)
        body, status, kind, delay, headers = self.server.routes.get(self.path, (b"", 404, "text/html", 0, {}))
        if callable(body):
            body = body(self.rfile.read(int(self.headers.get("Content-Length", 0)))).encode()
        self.server.closing.wait(delay)
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def refusing_socket():
    """Holds a port on which nothing listens."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held
