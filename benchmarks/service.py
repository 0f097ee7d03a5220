"""The service below its capacity against the batch command, and then at four times its capacity for a minute.

Usage: PYTHONPATH=. python benchmarks/service.py, on an idle machine.
"""

import asyncio
import statistics
import subprocess
import time
from collections import Counter

import httpx2
import psutil
from measure import PAGESIGHT, measure, megabytes
from shops import Shop, product_pages

PAGES, CLIENTS, OVERLOAD, SECONDS = 120, 10, 4, 60
UNLIMITED = ["--host-rate=0", "--host-concurrency=8"]

shop = Shop([page for page, _ in product_pages(40)])
urls = [f"{shop.url}/{n}" for n in range(PAGES)]


async def run(address: str, service: psutil.Process) -> None:
    async with httpx2.AsyncClient(base_url=address, timeout=120, limits=httpx2.Limits(max_connections=None)) as client:

        async def ask(url: str) -> int:
            return (await client.post("/extract", json={"url": url})).status_code

        async def latency() -> float:
            seconds = []
            for url in urls[:7]:
                began = time.perf_counter()
                assert await ask(url) == 200
                seconds.append(time.perf_counter() - began)
            return statistics.median(seconds)

        async def work(share: list[str]) -> None:
            for url in share:
                assert await ask(url) == 200

        before, began = await latency(), time.perf_counter()
        await asyncio.gather(*(work(urls[start::CLIENTS]) for start in range(CLIENTS)))
        rate, usual = PAGES / (time.perf_counter() - began), megabytes(service)
        print(
            f"{CLIENTS} clients: {rate:.1f} pages a second, {rate / batch_rate:.0%} of the batch command's"
            f" {batch_rate:.1f}"
        )

        asked, memory, began = [], [], time.perf_counter()
        for n in range(round(OVERLOAD * rate * SECONDS)):
            await asyncio.sleep(began + n / (OVERLOAD * rate) - time.perf_counter())
            asked.append(asyncio.ensure_future(ask(urls[n % PAGES])))
            if n % 50 == 0:
                memory.append(await asyncio.to_thread(megabytes, service))
        print(f"{OVERLOAD} times that for {SECONDS} s: {dict(Counter(await asyncio.gather(*asked)))}")
        print(f"memory: {usual:.0f} MB before, and at most {max(memory):.0f} MB")
        print(f"median latency: {before:.2f} s before, and {await latency():.2f} s after")


# Less its start-up, which the service has behind it.
batch_rate = (PAGES - 1) / (
    measure([*PAGESIGHT, "extract", *urls, *UNLIMITED], 60).seconds
    - measure([*PAGESIGHT, "extract", urls[0]], 60).seconds
)
command = [*PAGESIGHT, "serve", "--port=0", "--allow-address=127.0.0.1", *UNLIMITED]
with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as service:
    try:
        asyncio.run(run(service.stderr.readline().split()[-1], service))
    finally:
        service.terminate()
