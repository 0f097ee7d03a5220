"""Wall time and memory of a command with all its child processes."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

PAGESIGHT = [sys.executable, "-m", "pagesight"]

_SAMPLE_SECONDS = 1.0


@dataclass(frozen=True)
class Cost:
    seconds: float
    core_seconds: float
    megabytes: float


def megabytes(process: psutil.Process) -> float:
    """The sum of proportional set sizes, so that pages shared between Chromium's processes count once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            size = member.memory_full_info()
            total += getattr(size, "pss", size.uss)
    return total / 1e6


def measure(command: list[object], every: float = _SAMPLE_SECONDS, status: int = 0) -> Cost:
    began, worked, peak = time.perf_counter(), _busy_seconds(), 0.0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while True:
            try:
                _, said = process.communicate(timeout=every)
                break
            except subprocess.TimeoutExpired:
                with suppress(psutil.Error):
                    peak = max(peak, megabytes(process))
    if process.returncode != status:
        raise SystemExit(f"{command} failed: {said.decode()}")
    return Cost(time.perf_counter() - began, _busy_seconds() - worked, peak)


def _busy_seconds() -> float:
    """Of the whole machine, since the times of a process leave out Chromium's, for which nothing waits."""
    times = psutil.cpu_times()
    return times.user + times.system
