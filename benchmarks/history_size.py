"""The time of `changes` and the file's size, for 100,000 generated products of which 1,000 change in each run.

Usage: PYTHONPATH=.:tests python benchmarks/history_size.py
"""

import shutil
import statistics
import tempfile
import timeit
from functools import partial
from pathlib import Path

from histories import simulate
from measure import PAGESIGHT, measure

import pagesight

with tempfile.TemporaryDirectory() as folder:
    short, long = Path(folder, "10 runs.db"), Path(folder, "365 runs.db")
    simulate(short, 100_000, range(10), 1000)
    shutil.copy(short, long)
    simulate(long, 100_000, range(10, 365), 1000)
    for history in (short, long):
        call = statistics.median(timeit.repeat(partial(pagesight.changes, history), number=1, repeat=9))
        command = statistics.median(measure([*PAGESIGHT, "changes", history]).seconds for _ in range(5))
        size = history.stat().st_size / 1e6
        print(f"{history.stem}: {size:.0f} MB; changes {1000 * call:.1f} ms, and {command:.2f} s as a command")
