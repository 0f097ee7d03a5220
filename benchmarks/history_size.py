"""The time of `changes` and the file's size, for 100,000 generated products of which 1,000 change in each run.

Usage: PYTHONPATH=.:tests python benchmarks/history_size.py
"""

import statistics
import tempfile
import timeit
from pathlib import Path

from histories import simulate
from measure import PAGESIGHT, measure

import pagesight

with tempfile.TemporaryDirectory() as folder:
    history = Path(folder, "shop.db")
    for days in (range(10), range(10, 365)):
        simulate(history, 100_000, days, 1000)
        call = statistics.median(timeit.repeat(lambda: pagesight.changes(history), number=1, repeat=9))
        command = statistics.median(measure([*PAGESIGHT, "changes", history]).seconds for _ in range(5))
        size = history.stat().st_size / 1e6
        print(f"{days.stop} runs: {size:.0f} MB; changes {1000 * call:.1f} ms, and {command:.2f} s as a command")
