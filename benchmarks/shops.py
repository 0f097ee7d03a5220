"""Generated shops on loopback, for the benchmarks that fetch."""

import mimetypes
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from recipes.generated_pages import generate


def product_pages(count: int) -> list[tuple[bytes, str]]:
    """Each with its price. Their pictures are on their own server."""
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for row in generate(Path(folder), 2 * count) if row["fields"]["price"]][:count]
        pages = (Path(folder, row["file"]).read_bytes().replace(b"https://cdn.example", b"") for row in rows)
        return list(zip(pages, (row["fields"]["price"]["values"][0] for row in rows), strict=True))


class Shop(ThreadingHTTPServer):
    """`/N` is a page. Other files are small, unless `files` has them."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, pages: list[bytes], files: dict[str, bytes] | None = None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.pages, self.files, self.sent = f"http://127.0.0.1:{self.server_port}", pages, files or {}, 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: object) -> None:
        pass  # browsers hang up


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Shop

    def do_GET(self) -> None:
        name, pages = self.path.rpartition("/")[2], self.server.pages
        body = pages[int(name) % len(pages)] if name.isdecimal() else self.server.files.get(name, b"")
        self.server.sent += len(body)
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(name)[0] or "text/html")
        self.send_header("Cache-Control", "no-store" if name.isdecimal() else "max-age=3600")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
