"""What every stage of training shares: its processes, and how much each page counts."""

import gc
import multiprocessing
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from pagesight.common.background import YOUNG_OBJECTS
from pagesight.common.progress import Track
from pagesight.reading.loader import cores
from pagesight.training.checkpoints import Checkpoints
from pagesight.training.examples import Example
from pagesight.training.fitting import Sample

FOLDS = 5

_MADE_UP_WEIGHT = 0.5
_MAX_WORKERS = 8

Run = Callable[..., list[Any]]  # takes a stage's name, a function and its inputs, and maps it over them


@contextmanager
def workers(pages: int, track: Track, checkpoints: Checkpoints | None = None) -> Iterator[Run]:
    count, context = min(_MAX_WORKERS, cores(), 1 + pages // 20), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count, context, _prepare_worker) as pool:

        def run(stage: str, work: Callable[..., Any], *inputs: Sequence[Any]) -> list[Any]:
            def results() -> list[Any]:
                count = len(inputs[0])
                return list(track(pool.map(work, *inputs, chunksize=1 + count // 100), count, stage))

            return checkpoints.next(stage, results) if checkpoints else results()

        yield run


def _prepare_worker() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    """Or a killed training would leave its workers waiting for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def sample_of(examples: Sequence[Example], seed: int) -> Sample:
    """A shop's pages resemble each other, so together they count as the square root of their number."""
    _, shop = np.unique([example.page.shop for example in examples], return_inverse=True)
    groups = [(example.page.shop, example.is_made_up) for example in examples]
    pages = Counter(
        group for group, _ in {(group, example.page.path) for group, example in zip(groups, examples, strict=True)}
    )
    views = Counter(example.page.path for example in examples)
    weight = np.array([pages[group] ** -0.5 for group in groups]) / [views[example.page.path] for example in examples]
    weight *= [_MADE_UP_WEIGHT if example.is_made_up else 1 for example in examples]
    # Generated shops share their words. Held out by language, they show how far new words can be trusted.
    real = {example.page.shop for example in examples if not example.is_made_up}
    families = [
        page.shop if page.shop in real or not page.language else page.language[:2]
        for page in (example.page for example in examples)
    ]
    _, family = np.unique(families if len(set(families)) >= FOLDS else shop, return_inverse=True)
    fold = np.random.default_rng(seed).permutation(family.max() + 1)[family] % FOLDS
    return Sample(shop, fold, weight / weight.mean(), seed)
