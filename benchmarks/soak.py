"""A seeded mix of sound and faulty pages on loopback, while the command, its workers and its browser are killed.

Usage: PYTHONPATH=. python benchmarks/soak.py [PAGES]. A fiftieth of them are read with a browser.
"""

import gzip
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from measure import PAGESIGHT, megabytes
from shops import product_pages

PAGES = int(sys.argv[1]) if sys.argv[1:] else 50_000
HOSTS, TIMEOUT, FAULTS_OF_A_KIND, KILLS_OF_A_KIND = 10, 5, 4, 3
SOUND = [page for page, _ in product_pages(100)]
GZIP = {"Content-Encoding": "gzip"}
FAULTS = {  # the status, headers and body
    "endless-selector": (
        200,
        {},
        (f"<style>b {'div ' * 30}p {{display: none}}</style>" + "<div>" * 90 + "<p>A").encode(),
    ),
    "siblings": (200, {}, ("<style>" + "div .c ~ p {display: none}" * 150 + "</style><div>" + "<p>A" * 8000).encode()),
    "attributes": (200, {}, f"<p {' '.join(f'a{n}=1' for n in range(50_000))}>".encode()),
    "huge-text": (200, GZIP, gzip.compress(b"<p>" + b"a " * 10_000_000)),
    "bomb": (200, GZIP, gzip.compress(b"<p>" + b"a " * 2**28)),
    "cut-off": (200, GZIP, gzip.compress(SOUND[0])[:400]),
    "endless-script": (200, {}, b"<p>A<script>for (;;);</script>"),
    "greedy-script": (200, {}, b"<p>A<script>const a = []; for (;;) a.push(new Uint8Array(1 << 24).fill(1))</script>"),
    "pdf": (200, {"Content-Type": "application/pdf"}, b"%PDF-1.7\n\0"),
    "server-error": (500, {}, b"Sorry"),
    "circle": (302, {"Location": "#"}, b""),
    "silence": None,
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        kind, _, number = self.path[1:].partition("/")
        asked[f"http://{self.headers['Host']}{self.path}"] = time.monotonic()
        if kind == "silence":
            return time.sleep(60)
        status, headers, body = FAULTS.get(kind) or (200, {}, SOUND[int(number) % 100] if kind == "sound" else b"")
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def start_host():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # clients hang up
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def kill(command, victim):
    family = [(process, " ".join(process.cmdline())) for process in command.children(recursive=True)]
    workers = [process for process, line in family if "python" in line.partition(" ")[0]]
    browsers = [process for process, line in family if "--remote-debugging-pipe" in line and "--type=" not in line]
    for process in {"command": [command], "worker": workers, "browser": browsers}[victim][:1]:
        process.kill()


def watch(arguments, out, kills):
    """Runs the command to its end. Gives each record with the time that it came, and the memory on the way."""
    records, memory, read_to, sampled = [], [], 0, 0
    while True:
        with psutil.Popen(arguments) as command:
            has_ended = False
            while not has_ended:
                time.sleep(0.1)
                has_ended = command.poll() is not None
                with out.open("rb") as file:
                    file.seek(read_to)
                    lines = [line for line in file if line.endswith(b"\n")]
                read_to += sum(map(len, lines))
                records += [(json.loads(line), time.monotonic()) for line in lines]
                with suppress(psutil.Error):
                    if time.monotonic() > sampled + 1:
                        memory.append((len(records), megabytes(command)))
                        sampled = time.monotonic()
                    if kills and len(records) >= kills[0][0]:
                        kill(command, kills.pop(0)[1])
        if command.returncode >= 0:
            return records, memory


def soak(count, options, victims):
    kinds = [*FAULTS] * FAULTS_OF_A_KIND
    kinds += ["sound"] * (count - len(kinds))
    dice.shuffle(kinds)
    urls = [f"{dice.choice(hosts)}/{kind}/{number}" for number, kind in enumerate(kinds)]
    # The command itself is killed early, so that one process lives long enough to show a leak.
    lasts = {victim: count // 10 if victim == "command" else count for victim in victims}
    kills = sorted((dice.randrange(last), victim) for victim, last in lasts.items() for _ in range(KILLS_OF_A_KIND))
    with tempfile.TemporaryDirectory() as folder:
        listed, out = Path(folder, "urls.txt"), Path(folder, "out.jsonl")
        listed.write_text("\n".join(urls))
        out.touch()
        options = [*options, "--resume", "--unordered", "--host-rate=0", "--retries=0", f"--timeout={TIMEOUT}"]
        records, memory = watch([*PAGESIGHT, "extract", listed, "-o", out, *options], out, kills)
        written = Counter(json.loads(line)["source"] for line in out.open())

    print(f"{count:,} pages, {options[0]}: lost {len(set(urls) - written.keys())},", end=" ")
    print(f"doubled {written.total() - len(written)}")
    outcomes = Counter((one["source"].split("/")[3], (one["error"] or {}).get("code", "ok")) for one, _ in records)
    print(", ".join(f"{kind}: {number} {code}" for (kind, code), number in sorted(outcomes.items())))
    waits = [came - asked[record["source"]] for record, came in records if record["source"] in asked]
    print(f"from request to record: at most {max(waits):.1f} s, with a limit of {TIMEOUT} s;", end=" ")
    print(f"{sum(wait > TIMEOUT + 5 for wait in waits)} pages over it by more than 5 s")
    for share in (0.2, 0.5, 0.9):
        sizes = [size for done, size in memory if abs(done / count - share) < 0.1]
        print(f"median memory around {share:.0%} of the pages: {statistics.median(sizes):.0f} MB")
    print(f"most memory: {max(size for _, size in memory):.0f} MB", flush=True)


dice, asked, hosts = random.Random(0), {}, [start_host() for _ in range(HOSTS)]
soak(PAGES // 50, ["--browser=always"], ("command", "worker", "browser"))
soak(PAGES - PAGES // 50, ["--no-browser"], ("command", "worker"))
